"""Each example does its job on the practice site."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.support.command import EXAMPLES
from tests.test_tutorial import TUTORIAL

SITE = "https://practice.test"
LOGIN = {"SITE_USER": "reader", "SITE_PASSWORD": "practice"}


def run(aro, name, start, output="out.jsonl", **options):
    result = aro("run", EXAMPLES / f"{name}.aro", "--url", SITE + start, "-o", output, **options)
    assert "Warning" not in result.stderr
    return result


def by_path(aro):
    return {record["url"].removeprefix(SITE): record for record in aro.records()}


def test_every_example_is_short_and_has_a_test():
    for path in EXAMPLES.glob("*.aro"):
        script = path.read_text()
        assert len(script.splitlines()) < 40
        needs_browser = any(option in script for option in ("render:", "wait-for:", "steps:"))
        taught = "```aro\n" + script.partition("*)\n\n")[2] + "```" in TUTORIAL
        assert needs_browser or taught or f"test_{path.stem.replace('-', '_')}" in globals()


def test_books(aro):
    run(aro, "books", "/books/")
    books = {book["title"]: book for book in aro.records()}
    assert len(books) == 60
    assert books["The Salt Road"]["cover"] == f"{SITE}/covers/the-salt-road.svg"


def test_crawl(aro):
    run(aro, "crawl", "/")
    assert by_path(aro)["/login"]["title"] == "Log in | Practice Books"
    assert "/private/" not in by_path(aro)


def test_login(aro):
    run(aro, "login", "/members/", env=LOGIN)
    assert sorted(by_path(aro)) == ["/members/", "/members/offers.html", "/members/orders.html"]
    assert "Night Trains" in by_path(aro)["/members/orders.html"]["text"]


def test_login_with_a_wrong_or_missing_password(aro):
    for password, message in (("wrong", "the site answered 401"), ("", "set SITE_USER and SITE_PASSWORD")):
        result = run(aro, "login", "/members/", env=LOGIN | {"SITE_PASSWORD": password}, code=1)
        assert message in result.stderr


def test_api_pages(aro):
    run(aro, "api-pages", "/api/", "out.sqlite")
    with closing(sqlite3.connect(aro.folder / "out.sqlite")) as database:
        books = dict(database.execute("SELECT id, tags FROM book"))
        at_sea = {found for (found,) in database.execute("SELECT id FROM sea")}
    assert len(books) == 60
    assert len(at_sea) > 5
    assert at_sea == {number for number, tags in books.items() if '"sea"' in tags}


def test_queued_post(aro):
    run(aro, "queued-post", "/api/search")
    assert len(aro.records()) > 5
    assert all("sea" in book["tags"] for book in aro.records())


def test_embedded_data(aro):
    run(aro, "embedded-data", "/branch/")
    hours = {"Mon": "9-17", "Sat": "10-14"}
    assert aro.records() == [{"name": "Practice Books - Harbour", "town": "Saltby", "hours": hours}]


def test_link_check(aro):
    run(aro, "link-check", "/links/")
    found = [(link["url"], link["status"], link["referrer"]) for link in aro.records()]
    assert sorted(found) == [
        ("https://elsewhere.practice.test/missing", 404, f"{SITE}/links/"),
        (f"{SITE}/docs/plans.html#discounts", 200, f"{SITE}/links/more.html"),
        (f"{SITE}/links/lost-picture", 404, f"{SITE}/links/more.html"),
        (f"{SITE}/links/missing", 404, f"{SITE}/links/"),
        (f"{SITE}/links/missing", 404, f"{SITE}/links/more.html"),
        (f"{SITE}/links/old-offer", 404, f"{SITE}/links/more.html"),
        (f"{SITE}/links/withdrawn", 410, f"{SITE}/links/more.html"),
    ]


def test_download_files(aro):
    for _ in range(2):
        run(aro, "download-files", "/files/")
        on_disk = {f"downloads/{path.name}": path.stat().st_size for path in aro.folder.glob("downloads/*")}
        assert on_disk == {file["path"]: file["size"] for file in aro.records()}
        assert len(on_disk) == 5
        assert by_path(aro)["/files/latest"]["path"] == "downloads/catalogue.csv"


def test_feed_digest(aro):
    for _ in range(2):
        run(aro, "feed-digest", "/feed.xml")
    entries, digest = aro.records(), aro.read("digest.md")
    assert len(entries) == digest.count("\n## ") == 10
    assert entries[0]["published"] == "2025-07-05T09:00:00Z"
    assert digest.startswith(f"# New at Practice Books\n\n## {entries[0]['title']}\n")


def test_shop_to_csv(aro):
    run(aro, "shop-to-csv", "/books/", "out.csv")
    rows = aro.read("out.csv").splitlines()
    assert len(set(rows)) == 61
    assert 'An Atlas of Lost Islands,"$1,299.00"' in rows


def watch(aro, day, trouble="", code=0):
    env = {"ARO_PRACTICE_DAY": str(day), "ARO_PRACTICE_TROUBLE": trouble}
    result = aro("run", EXAMPLES / "price-watch.aro", "-o", "out.jsonl", env=env, code=code)
    return Counter(line.partition(":")[0] for line in result.stdout.splitlines())


def test_price_watch(aro):
    assert watch(aro, 1) == {"added": 24}
    assert watch(aro, 1) == {}
    assert watch(aro, 2) == {"added": 1, "changed": 4, "removed": 1}
    assert watch(aro, 2, "broken-page", code=3) == {"unknown": 8}


@pytest.mark.parametrize(
    ("trouble", "code"), [("bot-check", 1), ("outage", 1), ("expired-login", 1), ("redesign", 4)]
)
def test_price_watch_keeps_its_records_on_a_bad_day(aro, trouble, code):
    watch(aro, 1)
    good = aro.records()
    assert not {"removed", "changed"} & set(watch(aro, 2, trouble, code))
    assert aro.records() == good
    assert watch(aro, 2) == {"added": 1, "changed": 4, "removed": 1}


def test_table_to_csv(aro):
    run(aro, "table-to-csv", "/tables/", "out.csv")
    header, *rows = aro.read("out.csv").splitlines()
    assert header.endswith("Region,Service,Days,Price")
    assert (len(rows), rows[1]) == (8, 'Town,Bicycle,"1",$2.50')


def test_docs_to_markdown(aro):
    run(aro, "docs-to-markdown", "/docs/")
    assert len(list(aro.folder.glob("manual/*.md"))) == 5
    assert "\n# Writing a plan\n" in aro.read(by_path(aro)["/docs/plans.html"]["file"])


def test_docs_to_markdown_gives_pages_of_one_name_a_file_each(aro, serve):
    paths = ["/a/index.html", "/b/index.html", "/a/Index.html", "/a/index.html?v=2", "/a:*", "/" + "x" * 300]
    home = "".join(f'<a href="{path}">link</a>' for path in paths)
    site = serve({"/": home} | {path: f"<p>Page {n}" for n, path in enumerate(paths)})
    aro("run", EXAMPLES / "docs-to-markdown.aro", "--url", site.url, "-o", "out.jsonl")
    files = {page["url"].removeprefix(site.url): page["file"] for page in aro.records()}
    assert len({file.lower() for file in files.values()}) == len(paths) + 1
    assert [aro.read(files[path]).strip() for path in paths] == [f"Page {n}" for n in range(len(paths))]
