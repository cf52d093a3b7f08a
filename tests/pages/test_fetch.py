import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.http.response import Response
from aro.pages.batch import file_stem
from aro.pages.presentation import NothingToShow, Presentation
from tests.cli.test_help import on_a_terminal
from tests.support.command import entry
from tests.support.server import Reply, links, redirect

PAGE = """<html lang="en-GB"><title>=Tides</title><nav><a href="/menu">Menu</a></nav>
<main><h1>Tides</h1><p>The sea comes <b>in</b> twice a day, as the <a href="/table">table</a> shows.</p>
<ul><li>Spring<li>Neap</ul><img src="/sea.png" alt="Sea"><p class="ad">Buy boats</p></main>"""


def test_markdown_from_a_url_a_file_and_stdin(aro, serve):
    site = serve({"/": PAGE})
    from_web = aro("fetch", site.url).stdout
    assert from_web.startswith(
        f"# Tides\n\nThe sea comes **in** twice a day, as the [table]({site.url}/table)"
    )
    assert "Menu" not in from_web
    assert "sea.png" not in from_web
    aro.write("page.html", PAGE.encode("utf-16"))
    assert aro("fetch", "page.html", "--base", site.url).stdout == from_web
    trimmed = aro("fetch", "-", "--exclude", ".ad", "--exclude", "ul", "--images", input=PAGE).stdout
    assert trimmed.endswith("shows.\n\n![Sea](/sea.png)\n")


def test_formats(aro):
    aro.write("page.html", PAGE)

    def fetched(kind):
        return aro("fetch", "page.html", "--format", kind).stdout

    assert "The sea comes in twice a day" in fetched("text")
    assert json.loads(fetched("json"))["language"].startswith("en")
    (row,) = csv.DictReader(io.StringIO(fetched("csv")))
    assert not row["title"].startswith("=")
    assert "twice a day" in row["text"]
    assert "twice a day" in ElementTree.fromstring(fetched("xml")).findtext("text")
    assert [item.text for item in ElementTree.fromstring(fetched("tei")).iterfind(".//{*}item")] == [
        "Spring",
        "Neap",
    ]


def test_a_file_s_ending_sets_the_format_unless_one_is_given(aro):
    aro("fetch", "-", "-o", "page.json", input=PAGE)
    aro("fetch", "-", "-o", "page.xml", "--format", "tei", input=PAGE)
    assert json.loads(aro.read("page.json"))["word_count"]
    assert ElementTree.fromstring(aro.read("page.xml")).tag.endswith("TEI")


PIECES = st.sampled_from(
    ["<p>", "<pre>", "<b>", "</b>", "<li>", "<table><tr><td>", "<a href='\"&<'>", "]]>", "&#1;"]
)


@given(st.lists(PIECES | st.text(max_size=5), max_size=20).map("".join), st.sampled_from(["xml", "tei"]))
def test_xml_is_well_formed_whatever_the_page_holds(html, kind):
    response, shown = Response("https://shop.test/?a&b", 200, []), Presentation(kind)
    response.content = f"<meta charset=utf-8><title>{html}</title>word {html}".encode()
    try:
        piece = shown.piece(shown.article(response))
    except NothingToShow:
        return
    assert len(ElementTree.fromstring("\n".join(shown.joined([("", piece)] * 2)))) >= 2


def test_on_a_terminal_it_is_styled_and_the_page_cannot_steer(aro):
    aro.write("page.html", PAGE.replace("Spring", "Spring\x1b]0;owned\x07"))
    shown = on_a_terminal(aro, ["fetch", "page.html"])
    assert "\x1b[1min\x1b[0m" in shown
    assert "\x07" not in shown


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["{}/pdf"], 1, "application/pdf"),
        (["{}/mislabelled"], 1, "it is an image, not a page"),
        (["{}/empty"], 1, "holds no text"),
        (["{}/gone"], 1, "HTTP 404"),
        (["{}/", "--lang", "de"], 1, "its language is en"),
        (["{}/", "--format", "pdf"], 2, "markdown"),
        (["{}/", "--exclude", "a["], 2, "not a valid selector"),
        (["absent.html"], 1, "no such file"),
        (["practice.test/docs"], 2, "https://practice.test/docs"),
    ],
)
def test_what_cannot_be_read(aro, serve, arguments, code, said):
    pdf = Reply("%PDF-1.7", headers={"Content-Type": "application/pdf"})
    site = serve({"/": PAGE, "/pdf": pdf, "/mislabelled": b"\x89PNG\r\n", "/empty": ""})
    result = aro("fetch", *(argument.format(site.url) for argument in arguments), code=code)
    assert said in result.stderr
    assert result.stdout == ""


def test_a_crawl_into_files_that_never_collide(aro, serve):
    twins = ["/a", "/a/", "/A", "/a.html", "/a?x=1", "/..%2F..%2Fa"]
    site = serve({"/": links(*twins), "*": lambda request: f"<p>page {request.path}</p>" + links("/deeper")})
    aro("fetch", site.url, "--depth", 1, "-o", "pages")
    names = {path.name.lower() for path in (aro.folder / "pages").iterdir()} - {"index.md"}
    assert len(names) == 7
    assert all(name.startswith("127.0.0.1-") and name.endswith(".md") for name in names)


@given(st.text())
def test_a_file_stem_is_one_safe_name(path):
    stem = file_stem(f"https://shop.test/{path}")
    assert stem.startswith("shop.test")
    assert len(stem.encode()) < 140
    assert not set(stem) & set('/\\:*?"<>|\0 ')


def test_a_batch_keeps_its_order_and_one_failure_spoils_nothing(aro, serve):
    pdf = Reply("%PDF-1.7", headers={"Content-Type": "application/pdf"})
    site = serve({"/moved": redirect("/b"), "/a": "<p>Ash", "/b": "<p>Elm", "/pdf": pdf})
    lines = [
        "\ufeffurl",
        "# a comment",
        f"{site.url}/moved  # why",
        "",
        f"{site.url}/gone",
        f"{site.url}/pdf",
    ]
    aro.write("urls.txt", "\r\n".join([*lines, f'"{site.url}/a#top",']))
    result = aro("batch", "urls.txt", "--format", "json")
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["Elm", "Ash"]
    for said in ("line 1 of urls.txt", "/gone: HTTP 404", "/pdf: it is a PDF"):
        assert said in result.stderr
    assert len(list(csv.DictReader(io.StringIO(aro("batch", "urls.txt", "--format", "csv").stdout)))) == 2
    assert "Wrote 2 files" in aro("batch", "urls.txt", "-o", "pages").stderr
    assert sorted(path.read_text().split()[-1] for path in aro.folder.glob("pages/127*")) == ["Ash", "Elm"]


def test_a_login_is_not_sent_to_every_site_of_a_list(aro, serve):
    first, second = serve(), serve()
    assert (
        "all 2 sites"
        in aro("batch", "-", "--cookie", "s=1", input=f"{first.url}\n{second.url}", code=2).stderr
    )
    assert first.requests == second.requests == []


def test_browse(aro, serve):
    site = serve({"/": PAGE, "/table": "<h1>High water</h1>" + links("/gone"), "/menu": "<h1>All pages</h1>"})
    result = aro(site.url, input="1\n1\n9\n0000000015\nb\nf\nb\nl\n2\nf\nq\n")
    assert "table[1]" in result.stdout
    headings = [
        word for line in result.stdout.splitlines() for word in ("Tides", "High", "All pages") if word in line
    ]
    assert headings == ["Tides", "High", "Tides", "High", "Tides", "All pages"]
    for said in ("HTTP 404", "no link 9", "no link 0000000015", "no later page"):
        assert said in result.stderr


def test_browse_goes_through_a_long_page_a_screen_at_a_time(aro, serve):
    site = serve({"/": "".join(f"<p>Line <a href=/{n}>{n}</a>" for n in range(1, 201)), "/200": "<p>The end"})
    shown = on_a_terminal(aro, ["browse", site.url], "\n" * 20 + "u\n200\n")
    *screens, last, above, linked = shown.split("\x1b[2J")[1:]
    assert re.findall(r"\[(\d+)\]", "".join(screens)) == [str(n) for n in range(1, 201)]
    read = [int(re.search(r"\((\d+)%\)", screen)[1]) for screen in screens]
    assert all(abs(percent - 5 * number) <= 1 for number, percent in enumerate(read, 1))
    assert "[200]" in last and "[190]" in above and "The end" in linked


def test_a_file_s_inline_scripts_run_on_request(aro):
    page = "<p>Tides<script>setTimeout(() => document.write(' turn'), 50)</script><script>oops()</script>"
    result = aro("fetch", "-", "--javascript", "--wait", 100, "--format", "text", input=page)
    assert result.stdout.split() == ["Tides", "turn"]
    assert "Note:" in result.stderr


def test_a_batch_in_which_all_fails_names_each_failure_and_no_script(aro, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /no"})
    listed = "\n".join(site.url + path for path in ("/a\tHome", "/b", "/no/1", "/no/2"))
    said = aro("batch", "-", input=listed, code=1).stderr
    assert f"skipped {site.url}/no/1: disallowed by robots.txt" in said
    assert f"skipped {site.url}/no/2: disallowed by robots.txt" in said
    assert f"failed {site.url}/a: HTTP 404" in said
    assert f"failed {site.url}/b: HTTP 404" in said
    assert "Crawl the" not in said


def test_a_text_file_is_shown_as_it_is(aro):
    aro.write("notes.txt", "a <b> [1]\n  c")
    assert aro("fetch", "notes.txt", "--format", "text", "-o", "-").stdout == "a <b> [1]\n  c\n"


def test_a_script_cannot_take_a_pdf_for_a_page(aro, serve):
    site = serve({"/": "%PDF-1.4 stream"})
    script = entry(f'Request the <r> from "{site.url}". Parse the <a: article> from <r>.')
    assert "is a PDF, not a page" in aro.run(script, code=1).stderr


@pytest.mark.parametrize("status", [200, 403])
def test_a_wall_is_never_given_as_the_page(aro, serve, status):
    check = "<title>Just a moment...</title><p>Checking your browser before you go on.</p>"
    site = serve({"/": Reply(check, status)})
    aro.write("page.md", "yesterday")
    for command in [("fetch", site.url, "-o", "page.md"), ("feed", site.url), ("browse", site.url)]:
        result = aro(*command, code=1)
        assert "the site answered with a bot check" in result.stderr
        assert not result.stdout
    assert aro.read("page.md") == "yesterday"
    assert "Checking your browser" in aro("fetch", "-", input=check).stdout
