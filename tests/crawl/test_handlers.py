"""What a page's handlers may do, and what their errors cost."""

import json

from tests.support.command import EXAMPLES, crawler
from tests.support.server import links


def test_the_bookshop(aro):
    aro("run", EXAMPLES / "books.aro", "--url", "https://practice.test/books/", "-o", "out.jsonl")
    books = aro.records()
    assert len({book["title"] for book in books}) == len(books) == 60
    assert list(books[0]) == ["title", "price", "cover", "tags"]
    assert [book["price"] for book in books].count(None) == 3
    assert 1299 in [book["price"] for book in books]


def test_an_error_costs_its_page_alone_and_all_of_its_effects(aro, serve):
    site = serve({"/": links("/bad", "/good"), "/bad": links("/behind"), "*": "leaf"})
    effects = """
        Compute the <name: hash> from <response: url>.
        Write "x" to "files/${name}.txt".
        Read the <back> from "files/${name}.txt".
        Follow the <Page> from the <response>.
        Throw a <Problem> for "on purpose" when <response: url> contains "bad".
    """
    result = aro.crawl(site, script=crawler(follow=effects), code=3)
    assert result.paths == ["/", "/good"]
    assert len(list((aro.folder / "files").iterdir())) == 2
    assert "Problem: on purpose" in result.stderr
    assert f"page: {site.url}/bad" in result.stderr


def test_a_broken_link_is_counted_and_is_no_error(aro, serve):
    site = serve({"/": links("/gone")})
    assert f"1  HTTP 404: {site.url}/gone" in aro.crawl(site).stderr


def test_handlers_that_read_a_repository_lose_no_update(aro, serve):
    site = serve({"/": links(*map(str, range(12))), "*": "leaf"})
    script = """
        (Start: Crawler takes <url>) {
            Store { id: "total", n: 0 } into the <count-repository>.
            Crawl the <Page> from <url>.
        }
        (Count: Page Handler) {
            Retrieve the <old> from the <count-repository> where <id> is "total".
            Request the <pause> from <response: url>.
            Store { id: "total", n: <old: n> + 1 } into the <count-repository>.
            Throw a <Problem> for "undone" when <response: url> matches /\\/7$/.
            Follow the <Page> from the <response>.
        }
    """
    aro.run(script, "--url", site.url, "-o", "out.jsonl", code=3)
    assert aro.records() == [{"id": "total", "n": 12}]


def test_the_entry_set_sees_the_records_and_handlers_see_its_names(aro, serve):
    script = """
        (Start: Crawler takes <url>) {
            Create the <shop> with "north".
            Crawl the <Page> from <url>.
            Retrieve the <all> from the <page-repository>.
            Return an <OK: status> with <all>.
        }
        (Save: Page Handler) { Store { shop: <shop> } into the <page-repository>. }
    """
    assert json.loads(aro.run(script, "--url", serve({"/": "home"}).url).stdout) == [{"shop": "north"}]


def test_selectors_that_never_matched_are_named_with_their_line(aro, serve):
    site = serve({"/": links("/a"), "/a": "<h1>Here</h1>"})
    script = crawler('Parse the <r: record> from the <response> with { a: "h1",\n b: ".prize | number" }.')
    warnings = [
        line for line in aro.crawl(site, script=script).stderr.splitlines() if "never matched" in line
    ]
    assert warnings == ['Warning: the selector ".prize | number" never matched (script.aro:5)']
