import resource
import threading

import pytest

from tests.support.command import entry
from tests.support.server import Reply, links, redirect

SAVE_LINKS = """
    (Start: Crawler takes <url>) {
        Download the <logo> from "${url}logo.txt" to "out/".
        Crawl the <Page> from <url>.
    }
    (Save: Page Handler) {
        Parse the <files: select> from the <response> with "img@src".
        for each <link> in <files> {
            Download the <file> from <link> to "out/".
            Store the <file> into the <file-repository>.
        }
        Follow the <Page> from the <response>.
    }
"""


def file(body, **headers):
    return Reply(body, headers={"Content-Type": "text/plain", **headers})


def send_half(request):
    request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n" + b"x" * 50000)


def saved(aro):
    return {path.name: path.read_text() for path in (aro.folder / "out").glob("*")}


def test_into_a_folder_or_as_a_file(aro, serve):
    named = file("named", **{"Content-Disposition": 'attachment; filename="../up.txt"'})
    site = serve({"/old": redirect("/notes"), "/notes": file("hello"), "/named": named, "/empty": file("")})
    aro.write("out/notes.txt", "mine")
    result = aro.value(
        f"""Download the <a> from "{site.url}/old" to "out/".
        Download the <b> from "{site.url}/named" with {{ headers: {{ "X-Key": "k" }} }} to "out".
        Download the <c> from "{site.url}/empty" to "out/chosen.bin".""",
        "[<a>, <b: path>, <c: path>]",
    )
    path = result[0].pop("path")
    assert result == [
        {"url": f"{site.url}/notes", "size": 5, "type": "text/plain"},
        "out/up.txt",
        "out/chosen.bin",
    ]
    assert saved(aro) == {"notes.txt": "mine", path[4:]: "hello", "up.txt": "named", "chosen.bin": ""}
    assert site.asked("/named")[0].headers["X-Key"] == "k"


@pytest.mark.parametrize(
    ("page", "place", "message"),
    [
        (Reply("gone", 404), "out/", "status 404"),
        (Reply("oops", 500), "out/kept.txt", "status 500"),
        (send_half, "out/", "truncated body"),
        (send_half, "out/kept.txt", "truncated body"),
        (file("x" * 200_000), "out/", "body too large"),
        (file("x"), "out/kept.txt/", "cannot write out/kept.txt"),
    ],
)
def test_a_failure_leaves_no_file(aro, serve, page, place, message):
    site = serve({"*": page})
    aro.write("out/kept.txt", "mine")
    options = '{ retries: 0, max-size: "100 kB" }'
    result = aro.run(
        entry(f'Download the <f> from "{site.url}/a?key=k" with {options} to "{place}".'), code=1
    )
    assert message in result.stderr.splitlines()[0]
    assert "key=k" not in result.stderr.splitlines()[0]
    assert saved(aro) == {"kept.txt": "mine"}


def test_a_retry_starts_the_file_again(aro, serve):
    site = serve({"/a.txt": lambda request: send_half(request) if len(site.paths) == 1 else file("whole")})
    assert aro.value(f'Download the <f> from "{site.url}/a.txt" to "out/".', "<f: size>") == 5
    assert saved(aro) == {"a.txt": "whole"}


def test_a_page_cannot_choose_the_folder(aro, serve):
    site = serve({"/": "../away/"})
    script = f'Request the <p> from "{site.url}/".\nDownload the <f> from <p: url> to "out/${{<p: body>}}".'
    assert "leaves the folder" in aro.run(entry(script), code=1).stderr


def test_pages_that_download_files_of_one_name_at_once(aro, serve):
    pages = {f"/{n}/": '<img src="a.txt"><img src="/shared.txt">' for n in range(12)}
    site = serve({"/": links(*pages), **pages, "*": lambda request: file(request.path * 9000)})
    aro.crawl(site, script=SAVE_LINKS)
    assert len(saved(aro)) == 14
    assert len(aro.records()) == 24
    for record in aro.records():
        assert aro.read(record["path"]) == record["url"].removeprefix(site.url) * 9000


def test_a_kill_in_mid_download_leaves_no_draft_and_no_double(aro, serve):
    halfway, killed = threading.Event(), threading.Event()

    def stalls_once(request):
        if killed.is_set():
            return file("last")
        send_half(request)
        halfway.set()
        return killed.wait(30) and None

    page = '<img src="1/a.txt"><img src="2/a.txt"><img src="slow.txt">'
    site = serve({"/": page, "/slow.txt": stalls_once, "*": lambda request: file(request.path)})
    aro.write("script.aro", SAVE_LINKS)
    with aro.start("run", "script.aro", "--url", site.url + "/", "-o", "out.jsonl") as process:
        assert halfway.wait(30)
        while process.poll() is None and not list(aro.folder.glob("out/*.part")):
            killed.wait(0.01)
        process.kill()
    killed.set()
    assert "slow.txt" not in saved(aro)
    aro.crawl(site, script=SAVE_LINKS)
    assert sorted(saved(aro).values()) == ["/1/a.txt", "/2/a.txt", "/logo.txt", "last"]
    assert len(aro.records()) == 3


def test_a_full_disk_stops_the_crawl_and_it_carries_on(aro, serve):
    site = serve({"/": '<img src="big.txt">', "/big.txt": file("x" * 40_000_000), "/logo.txt": file("logo")})

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))

    assert "Free some space" in aro.crawl(site, script=SAVE_LINKS, code=1, preexec_fn=small_disk).stderr
    assert list(saved(aro)) == ["logo.txt"]
    aro.crawl(site, script=SAVE_LINKS)
    assert [record["size"] for record in aro.records()] == [40_000_000]  # more than a page may have


LOGIN = "<title>Log in</title><form><input name=user><input type=password></form>"


@pytest.mark.parametrize("place", ["out/", "out/f.pdf"])
@pytest.mark.parametrize(
    ("page", "message"),
    [
        (LOGIN, "answered with a login page"),
        (redirect("/login"), "answered with a login page at"),
        ("<h1>Checking your browser</h1>", "answered with a bot check"),
        (Reply("", 202, {"x-amzn-waf-action": "challenge"}), "answered with a bot check"),
        ("<!-- a -->\n<!DOCTYPE html><p>Back soon", "an HTML page in place of f.pdf"),
        (Reply("<html>Oops", headers={"Content-Type": "application/pdf"}), "an HTML page in place of f.pdf"),
    ],
)
def test_a_page_never_replaces_a_file(aro, serve, page, message, place):
    site = serve({"/f.pdf": "%PDF-1.4 good", "/login": LOGIN})
    script = entry(f'Download the <file> from "{site.url}/f.pdf" to "{place}".')
    aro.run(script)
    site.pages["/f.pdf"] = page
    assert message in aro.run(script, code=1).stderr
    assert saved(aro) == {"f.pdf": "%PDF-1.4 good"}


def test_html_that_was_asked_for_is_saved(aro, serve):
    table = Reply("<html><table>", headers={"Content-Type": "application/vnd.ms-excel"})
    site = serve({"/t.xls": table, "/login": LOGIN, "*": "<html>Hello"})
    pairs = [("t.xls", ""), ("login", ""), ("a.php", ""), ("b", "b.txt"), ("File:c.pdf", "c.html")]
    lines = (f'Download the <f{n}> from "{site.url}/{a}" to "out/{b}".' for n, (a, b) in enumerate(pairs))
    aro.run(entry("\n".join(lines)))
    assert saved(aro).keys() == {"t.xls", "login.html", "a.html", "b.txt", "c.html"}
