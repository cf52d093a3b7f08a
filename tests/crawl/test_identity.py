"""When two addresses are one page."""

import sqlite3
import tarfile
import uuid

import pytest

from aro.crawl.twins import Twins, digest_of
from aro.effects import Links
from aro.store.diff import changes
from aro.store.state import State
from aro.values import to_json
from tests.runs.make_released import ARCHIVES
from tests.support.command import crawler
from tests.support.server import Reply, links


def with_session(request):
    return links(*(f"{path}?sid={uuid.uuid4().hex}" for path in ("/s", "/t")))


@pytest.mark.parametrize("workers", [1, 2])
def test_one_page_gives_one_record(aro, serve, workers):
    folders = [f"/{number}/{name}" for number in range(20) for name in ("", "index.html")]
    tracked = ["/a?utm_source=nav", "/a", "/a?gclid=9", "/b?fbclid=1", "/b", "/s"]
    site = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /*fbclid"),
            "/": links(*folders, *tracked, "/c?sid=4", "/c?sid=5", "/d/", "/d/index.php"),
            "/d/index.php": "other bytes",
            "*": lambda request: with_session(request) if request.path[1] in "st" else "leaf",
        }
    )
    paths = aro.crawl(site, "--workers", workers).paths
    assert sorted(path.removesuffix("index.html") for path in paths[1:21]) == sorted(folders[::2])
    assert paths[21:-1] == ["/a?utm_source=nav", "/b", "/c?sid=4", "/c?sid=5", "/d/", "/d/index.php", "/s"]
    assert paths[-1].startswith("/t?sid=")
    assert "handled" in aro("why", "script.aro", f"{site.url}/a?utm_medium=x").stdout
    twin = "/0/index.html" if "/0/" in paths else "/0/"
    assert f"the same page as {site.url}/0/" in aro("why", "script.aro", site.url + twin).stdout


def test_once_knows_twins_and_new_session_ids(aro, serve):
    site = serve({"/": lambda request: with_session(request) + links("/d/", "/d/index.html"), "*": "leaf"})
    script = crawler(follow="Follow the <Page> from the <response> with { once: true }.")
    first = aro.crawl(site, script=script).paths
    site.requests.clear()
    assert aro.crawl(site, script=script).paths == first
    assert (len(first), site.paths) == (4, ["/"])


def test_a_twin_is_known_after_a_resume_and_under_another_origin(tmp_path):
    state = State(tmp_path / "state")
    addresses = ["https://a.test/x", "https://www.a.test/x", "https://b.test/x"]
    state.frontier.add(Links("Page", []), [(url, url, url.split("/")[2], "", 1, 0) for url in addresses], 1)
    state.frontier.set_digest(1, digest_of(addresses[0], b"same"))
    state.frontier.set_handled([1])
    state.commit()
    state.close()
    state = State(tmp_path / "state")
    twins = Twins(state.frontier)
    (page,), (other,) = (twins.marked([state.frontier.page(row)]) for row in (2, 3))
    assert (page.is_mirrored, other.is_mirrored) == (True, False)
    assert twins.claim(page, page.url, digest_of(page.key, b"same")) == addresses[0]
    assert twins.claim(page, page.url, digest_of(page.key, b"not the same")) is None
    state.close()


def test_another_spelling_of_its_url_does_not_change_a_record():
    def records(*pages):
        return [to_json({"url": f"https://a.test{path}", "n": n}) for path, n in pages]

    before = records(("/a?PHPSESSID=1", 1), ("/b?PHPSESSID=1", 1), ("/c/", 1))
    after = records(("/a?PHPSESSID=2", 1), ("/b?PHPSESSID=2", 2), ("/c/index.html", 1))
    found = [(each["change"], each["key"]) for each in changes(before, after, missing="removed")]
    assert found == [("changed", "https://a.test/b?PHPSESSID=2")]


def test_an_unfinished_run_of_the_first_release_gets_the_new_keys(tmp_path):
    with tarfile.open(ARCHIVES / "killed.tar.xz") as archive:
        archive.extraction_filter = lambda member, path: member
        archive.extractall(tmp_path)
    (path,) = tmp_path.rglob("*.sqlite")
    rows = {"a": "queued", "a?gclid=1": "handled", "b?gclid=1": "queued", "b?gclid=2": "queued"}
    rows |= {"c?gclid=1": "handled", "c": "handled"}
    with sqlite3.connect(path) as database:
        insert = "INSERT INTO pages (key, kind, host, depth, phase, fate) VALUES (?, 'New', 'x', 1, 1, ?)"
        database.executemany(insert, [(f"http://x/{name}", fate) for name, fate in rows.items()])
    database.close()
    state = State(path)
    assert [(page.key, page.url) for page in state.frontier.queued("x", 9)] == [
        ("http://x/b", "http://x/b?gclid=1")
    ]
    assert all(state.frontier.is_handled(f"http://x/{name}", "New") for name in "ac")
    state.close()
