import subprocess
import sys

import pytest

from tests.extract.article.pages import ENGLISH, news_page
from tests.support.command import entry


def test_a_response_and_an_element_as_articles(aro, serve):
    site = serve({"/": news_page(ENGLISH)})
    whole, trimmed, part, untouched = aro.value(
        f"""
        Request the <page> from "{site.url}/".
        Parse the <whole: article> from the <page>.
        Parse the <trimmed: article> from the <page> with {{ exclude: ["h1", ".story p:first-child"] }}.
        Parse the <boxes: elements> from the <page> with ".related".
        Extract the <box> from <boxes>[0].
        Parse the <part: article> from the <box>.
        Parse the <untouched: text> from the <page> with "h1".
        """,
        "[<whole>, <trimmed: text>, <part: markdown>, <untouched>]",
    )
    assert len(whole) == 19
    assert (whole["url"], whole["title"]) == (f"{site.url}/", "Headline")
    assert whole["markdown"].startswith("# Headline") and whole["text"].endswith(ENGLISH[-1])
    assert ENGLISH[1] in trimmed and ENGLISH[0] not in trimmed and "Headline" not in trimmed
    assert f"[Related story 1]({site.url}/1)" in part and "harbour" not in part
    assert untouched == ["Headline"]


@pytest.mark.parametrize(
    ("css", "cause"), [('["p", "a["]', "not a valid selector"), ('"a@href"', "not attributes")]
)
def test_a_bad_selector_is_found_before_the_run(aro, css, cause):
    aro.write("script.aro", entry(f'Parse the <a: article> from "<p>x" with {{ exclude: {css} }}.'))
    result = aro("check", "script.aro", code=None)
    assert result.returncode and cause in result.stdout + result.stderr


def test_a_field_loads_only_what_it_needs():
    code = f"""if True:
        import sys
        from aro.extract.article import Article, Document
        page = Document({news_page(ENGLISH)!r})
        Article(page, {{}}).title, Article(page, {{}}, main=False).text
        print({{"numpy", "aro.html.markdown", "aro.extract.article.fingerprint"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
