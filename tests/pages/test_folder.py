import threading
from html import escape

import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aro.pages.folder import front_matter
from tests.support.server import links

HOSTILE = '](x) <img src=x> "a": *b* `c` &amp; \\ # --- [d'


def listed(aro, name="pages/index.md"):
    """The text of each line of the index, by the file that it links to."""
    lines = [token.children for token in MarkdownIt().parse(aro.read(name)) if token.type == "inline"][1:]
    assert all(token.type in ("text", "link_open", "link_close") for line in lines for token in line)
    return {line[0].attrs["href"]: "".join(token.content for token in line) for line in lines}


@given(st.none() | st.text(max_size=40))
@example("a\n---\nb: \x85\u2028\ufffe\x7f")
@example("007")
def test_a_title_stays_text(title):
    start, *fields, end, blank = front_matter("https://a.test/", title).splitlines()
    assert (start, end, blank) == ("---", "---", "")
    assert yaml.safe_load("\n".join(fields)) == {"url": "https://a.test/", "title": title}


def test_the_index_lists_the_whole_folder_and_spares_the_users_own(aro, serve):
    site = serve({"/": f"<title>{escape(HOSTILE)}</title><p>Ash" + links("/a"), "*": "<p>Elm"})
    aro.write("pages/index.md", "Mine")
    aro("fetch", site.url, "--depth", 1, "-o", "pages")
    aro("fetch", f"{site.url}/b?token=hunter2hunter2", "-o", "pages/")
    assert aro.read("pages/index.md") == "Mine"
    (front, line), (_, untitled), (last, hidden) = listed(aro, "pages/index-2.md").items()
    assert (line, untitled) == (f"{HOSTILE}: {site.url}/", f"{site.url}/a: {site.url}/a")
    assert next(yaml.safe_load_all(aro.read(f"pages/{front}"))) == {"url": f"{site.url}/", "title": HOSTILE}
    assert "hunter2" not in hidden + aro.read(f"pages/{last}")


def test_the_index_is_whole_after_a_resume(aro, serve):
    reached, gate = threading.Event(), threading.Event()

    def slow(request):
        reached.set()
        gate.wait(60)
        return "<title>Last</title><p>Oak"

    site = serve({"/": "<title>First</title><p>Ash" + links("/z"), "/z": slow})
    command = ("fetch", site.url, "--depth", 1, "-o", "pages")
    with aro.start(*command) as process:
        assert reached.wait(60)
        process.kill()
    gate.set()
    aro(*command)
    assert list(listed(aro).values()) == [f"First: {site.url}/", f"Last: {site.url}/z"]
