from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aro
from aro import urls
from aro.html.decoding import as_utf8, decode
from aro.html.document import Document
from aro.html.page import ParsedPage
from aro.html.resolving import Resolver

URL = "https://example.com/a/b.html?q=/1"
HTML = b"""<base href=/v2/><nav><a href=menu>Menu</a></nav><template><a href=unused></a></template>
<main><h1>Tea<a href=#tea>#</a></h1><table><a href=first></a><tr><td><a href>Here</a></table></main>"""


def test_both_trees_have_the_same_links():
    page = ParsedPage(HTML, URL)
    assert "Tea" in page.markdown.markdown
    for tree in (page.markdown, page.document):
        assert (tree.hrefs, tree.base) == (["menu", "#tea", "first", ""], "https://example.com/v2/")


@pytest.mark.parametrize("first", ["markdown", "document"])
@pytest.mark.parametrize("prefer_markdown", [False, True])
def test_links_come_from_the_tree_that_exists(first, prefer_markdown):
    page = ParsedPage(HTML, URL)
    assert getattr(page, first) is page.any_tree(prefer_markdown=prefer_markdown)


@pytest.mark.parametrize("order", [1, -1])
def test_markdown_and_follow_share_one_tree(order, tmp_path, monkeypatch):
    statements = ["Parse the <page: markdown> from the <response>.", "Follow the <Page> from the <response>."]
    (tmp_path / "docs.aro").write_text(
        '(Docs: Crawler) { Crawl the <Page> from "https://practice.test/docs/" with { scope: "path" }. }\n'
        f"(Read: Page Handler) {{ {' '.join(statements[::order])} Store <page> into the <page-repository>. }}"
    )
    monkeypatch.chdir(tmp_path)
    uses = Mock(wraps=ParsedPage.document.fget)
    monkeypatch.setattr(ParsedPage, "document", property(uses))
    assert len(aro.run("docs.aro").repositories["page"]) > 3
    assert uses.call_count == (order == -1)  # Only the first page is followed before any Markdown is made.


@given(
    st.lists(st.sampled_from([*"a/.?# \t\\%:é`", "..", "//", "http:", "https://", "mailto:"])).map("".join),
    st.sampled_from([URL, "http://a/", "http://u@a:8/b/#c", "file:///a/b", "about:blank"]),
)
def test_cached_links_resolve_as_any_other(href, base):
    assert Resolver(base).target(href) == urls.resolve(href, base)


@pytest.mark.parametrize(
    "base", [URL, "http://a/", "HTTP://A:80/b/../c/d", "http://u@a:8/b/c", "about:blank"]
)
@pytest.mark.parametrize(
    "href", ["c.html", "/c-1/d_2/", "c/d.e", "c/../d", "c/.", "c//d", "//c/d", "c..", "é"]
)
def test_plain_paths_resolve_as_any_other(href, base):
    assert Resolver(base).target(href) == urls.resolve(href, base)


@given(
    st.sampled_from([b"", b"\xef\xbb\xbf", b"<meta charset=utf-8>", b"<meta charset=latin1>"]),
    st.lists(st.sampled_from([b"a", b"<b>", b"\xc3", b"\xa9", b"\xe2\x82", b"\xff", b"&amp;"])).map(b"".join),
    st.sampled_from([None, "utf-8", "shift_jis"]),
)
def test_parsing_bytes_gives_what_parsing_their_text_does(start, rest, charset):
    body = start + rest
    assert Document(as_utf8(body, charset)).root.html == Document(decode(body, charset)).root.html
