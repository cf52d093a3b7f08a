"""The examples and commands that need Chromium, on the practice site."""

import struct

import pytest

from aro.practice.catalogue import books
from tests.render.test_browser import in_chromium, temporary  # noqa: F401
from tests.support.command import EXAMPLES
from tests.support.server import Reply, links, redirect

APP = "https://practice.test/app/"
LOGIN = {"SITE_USER": "reader", "SITE_PASSWORD": "practice"}
TITLES = [book.title for book in books()]
ENDLESS = """<!doctype html><style>p { height: 500px }</style><body><main><h1>Feed</h1></main><script>
    let rows = 0;
    const add = () => document.querySelector("main").insertAdjacentHTML(
        "beforeend", `<p>Row ${++rows}.</p><p>Row ${++rows}.</p><p>Row ${++rows}.</p>`);
    onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 50 && add();
    add();
</script>"""


def png_size(path):
    content = path.read_bytes()
    assert content.startswith(b"\x89PNG")
    return struct.unpack(">II", content[16:24])


@pytest.mark.parametrize(
    ("name", "corner", "count"),
    [
        ("javascript-shop", "", 12),
        ("load-more", "more/", 60),
        ("endless-scroll", "scroll/", 60),
        ("click-pager", "pager/", 60),
        ("token-login", "club/", 12),
    ],
)
@in_chromium
def test_example(aro, name, corner, count):
    example = EXAMPLES / f"{name}.aro"
    assert len(example.read_text().splitlines()) < 20
    result = aro("run", example, "--url", APP + corner, "-o", "out.jsonl", env=LOGIN)
    assert "Warning" not in result.stderr
    assert sorted(book["title"] for book in aro.records()) == sorted(TITLES[:count])


@in_chromium
def test_fetch_scrolls_and_takes_a_picture_of_the_whole_page(aro):
    shown = aro("fetch", "--scroll", f"{APP}scroll/", "--screenshot", "shelf.png", "--format", "text").stdout
    assert [title for title in TITLES if title not in shown] == []
    width, height = png_size(aro.folder / "shelf.png")
    assert height > 2 * width


@in_chromium
def test_a_crawl_scrolls_each_page_as_far_as_it_is_told(aro, serve):
    site = serve({"/": ENDLESS + links("/", "/next", "/old"), "/next": ENDLESS, "/old": redirect("/next")})
    shown = aro(
        "fetch", site.url, "--depth", 1, "--max-scrolls", 2, "--screenshot", aro.folder / "shots"
    ).stdout
    assert (shown.count("Row 9."), shown.count("Row 10.")) == (2, 0)
    # The first picture must leave the size of its tab as it was.
    assert [png_size(path)[0] for path in (aro.folder / "shots").iterdir()] == [1280, 1280]


@in_chromium
def test_the_notes_of_a_command_name_its_flags(aro, serve):
    site = serve(
        {
            "/": ENDLESS + "<script>add()</script>",
            "/stuck": "<p>Text<script>onscroll = () => { for (;;); }</script><hr style=margin:999px>",
        }
    )
    assert "(to read all, add --scroll)" in aro("fetch", site.url, "--depth", 0, "--render").stderr
    said = aro("fetch", f"{site.url}/stuck", "--depth", 0, "--scroll", "--timeout", 8, code=1).stderr
    assert 'scroll "end": the page never settled' in said


def test_text_needs_no_scrolling_and_has_no_picture(aro, serve):
    site = serve({"/": Reply("Just text.", headers={"Content-Type": "text/plain"})})
    assert "Just text." in aro("fetch", site.url, "--scroll").stdout
    assert "Just text." in aro("batch", "-", "--scroll", input=site.url).stdout
    assert "it is not an HTML page" in aro("fetch", site.url, "--screenshot", "a.png", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((APP, "--screenshot"), "it needs a value"),
        ((APP, "--screenshot", "page.jpg"), "needs a .png file or a folder"),
        ((APP, "--screenshot", "page.html/a.png"), "is not a folder"),
        ((APP, "--screenshot", "page.png", "--depth", 1), "needs a folder for several pages"),
        ((APP, "--max-scrolls", 0), "--max-scrolls"),
        (("page.html", "--scroll"), "need a URL, not a file"),
    ],
)
def test_a_mistake_in_the_flags(aro, arguments, message):
    aro.write("page.html", "<p>Saved.")
    assert message in aro("fetch", *arguments, code=2).stderr
