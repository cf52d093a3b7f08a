"""Attach adds a page's fields to the records that link to it."""

import json
import threading

import pytest

from tests.support.server import Reply, links, redirect

SCRIPT = """
(Start: Crawler takes <url>) { Crawl the <Listing> from <url>. }
(List: Listing Handler) {
    Parse the <rows: records> from the <response> with {
        each: "a:not(.next)", fields: { url: "@href | url" }
    }.
    Store the <rows> into the <row-repository>.
    for each <row> in <rows> { Follow the <Detail> from <row: url>. }
    Follow the <Listing> from the <response> with "a.next".
}
(Detail: Detail Handler) {
    Parse the <details: record> from the <response> with { name: "h1" }.
    Attach the <details> to the <row-repository>.
    Throw a <Failure> for "on purpose" when <details: name> == "bad".
}
"""
PAGES = {"/a": "<h1>A</h1>", "/b": "<h1>B</h1>"}


def names(aro, site, *flags, script=SCRIPT, **options):
    aro.run(script, "--url", site.url, "-o", "out.jsonl", *flags, **options)
    return [row.get("name") for row in aro.records()]


@pytest.mark.parametrize("workers", ["1", "2"])
def test_rows_keep_their_order_and_outlive_their_pages(aro, serve, workers):
    site = serve({"/": links("/b", "/gone", "/bad", "/a", "/b"), "/bad": "<h1>bad</h1>", **PAGES})
    assert names(aro, site, "--workers", workers, code=3) == ["B", None, None, "A", "B"]


@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize("field", ["@href | url", "@href"])
def test_every_link_that_leads_to_the_page_counts(aro, serve, workers, field):
    spellings = ("/a#top", "/a?utm_source=list", "/a", "/old", "/older", "/moved", "b")
    moves = {"/old": redirect("/a"), "/older": redirect("/old"), "/moved": redirect("/b")}
    site = serve({"/": links(*spellings), **moves, **PAGES})
    script = SCRIPT.replace("@href | url", field)
    assert names(aro, site, "--workers", workers, script=script) == list("AAAAABB")


def test_a_row_that_comes_after_its_page_was_read(aro, serve):
    lists = {f"/{n}": f"{links('/a')}<a class=next href=/{n + 1}>Next</a>" for n in range(1, 5)}
    site = serve({"/": lists["/1"], **lists, "/5": links("/a"), **PAGES})
    assert names(aro, site, "--concurrency", "1") == ["A"] * 5
    assert site.paths.count("/a") == 1


def test_a_record_may_link_to_two_pages(aro, serve):
    site = serve({"/": "<h1>Home</h1>", **PAGES})
    script = """
    (Start: Crawler takes <url>) {
        Store { url: "${url}/a", author: "${url}/b" } into the <row-repository>.
        Crawl the <Book> from "${url}/a".
        Crawl the <Author> from "${url}/b".
    }
    (Book: Book Handler) {
        Attach { pages: 9 } to the <row-repository>.
        Attach { year: 1 } to the <row-repository>.
    }
    (Author: Author Handler) { Attach { name: "B" } to the <row-repository> with { by: "author" }. }
    """
    assert names(aro, site, script=script) == ["B"]
    assert aro.records()[0].items() >= {"pages": 9, "year": 1}.items()


def test_a_retry_takes_back_what_a_failure_attached(aro, serve):
    answers = [Reply("", 500)]
    site = serve({"/": links("/a", "/c"), "/c": lambda request: answers[0], **PAGES})
    script = SCRIPT + "(Lost: CrawlFailure Handler) { Attach { lost: true } to the <row-repository>. }"
    names(aro, site, "--retries", "0", script=script, code=None)
    assert [row.get("lost") for row in aro.records()] == [None, True]
    answers[0] = "<h1>C</h1>"
    assert names(aro, site, "--retries", "0", "--retry-failed", script=script) == ["A", "C"]
    assert not any("lost" in row for row in aro.records())


def test_a_retry_takes_back_a_failure_s_record_that_got_fields(aro, serve):
    answers = [Reply("", 500)]
    site = serve({"/": links("/a", "/c"), "/c": lambda request: answers[0], **PAGES})
    failure = """(Lost: CrawlFailure Handler) {
        Store { url: <event: url> } into the <row-repository>.
        Attach { lost: true } to the <row-repository>.
    }"""
    assert len(names(aro, site, "--retries", "0", script=SCRIPT + failure)) == 3
    answers[0] = "<h1>C</h1>"
    assert names(aro, site, "--retries", "0", "--retry-failed", script=SCRIPT + failure) == ["A", "C"]


def test_a_relative_link_keeps_its_meaning_in_a_second_crawl(aro, serve):
    site = serve({"/": "<a href=books/1 title=b>A</a>", "/books/1": "<h1>A</h1>", **PAGES})
    script = SCRIPT.replace('"@href | url"', '"@href", author: "@title"').replace(
        "from <url>. }", 'from <url>. Crawl the <Author> from "${url}/b". }'
    )
    script += (
        '(Author: Author Handler) { Attach { name: "B" } to the <row-repository> with { by: "author" }. }'
    )
    assert names(aro, site, script=script) == ["B"]


def test_an_unfinished_run_is_exported_with_its_fields_so_far(aro, serve):
    release = threading.Event()

    def slow(request):
        release.wait(60)
        return "<h1>C</h1>"

    def exported():
        result = aro("export", "script.aro", "-o", "-", code=None)
        return [json.loads(line).get("name") for line in result.stdout.splitlines()]

    site = serve({"/": links("/a", "/c"), "/c": slow, **PAGES})
    aro.write("script.aro", SCRIPT)
    with aro.start("run", "script.aro", "--url", site.url) as process:
        was_seen = any(exported() == ["A", None] for _ in range(40))
        unfinished = aro("diff", "script.aro").stdout
        release.set()
        process.communicate()
    assert was_seen and exported() == ["A", "C"]
    assert "name: A" in unfinished


def test_a_lost_page_is_not_a_change(aro, serve):
    answers = {"/c": "<h1>C</h1>", "/d": "<h1>D</h1>"}
    pages = {path: lambda request, path=path: answers[path] for path in answers}
    site = serve({"/": links("/a", "/b", "/c", "/d"), **pages, **PAGES})
    names(aro, site, "--retries", "0")
    answers.update({"/c": Reply("", 500), "/d": "<p>No name</p>"})
    names(aro, site, "--retries", "0", code=3)
    changes = map(json.loads, aro("diff", "script.aro", "-o", "-").stdout.splitlines())
    assert [(each["key"][-1], each["change"]) for each in changes] == [("c", "unknown"), ("d", "changed")]


def test_a_record_stored_between_crawls_gets_what_an_earlier_one_read(aro, serve):
    start = """for each <path> in ["a", "b", "a"] {
        Store { url: "${url}/${path}" } into the <row-repository>.
        Crawl the <Detail> from "${url}/${path}".
    }"""
    script = SCRIPT.replace("Crawl the <Listing> from <url>.", start)
    assert names(aro, serve(PAGES), script=script) == ["A", "B", "A"]


def test_pages_that_disagree_on_a_field_are_counted(aro, serve):
    script = """
    (Start: Crawler takes <url>) { Crawl the <Listing> from <url>. }
    (List: Listing Handler) {
        for each <n> in [1, 2] {
            Store { n: <n>, url: "/a" } into the <row-repository>.
            Follow the <Detail> from "/a" with { form: { n: <n> }, carry: { n: <n> } }.
        }
    }
    (Detail: Detail Handler) { Attach { name: <event: n> } to the <row-repository>. }
    """
    result = aro.run(script, "--url", serve({"/": "<h1>Home</h1>", **PAGES}).url)
    assert "several pages attached one field (only one value is kept): 2" in result.stderr


def test_the_script_hears_of_no_change_when_a_detail_selector_dies(aro, serve):
    tag = ["h1"]
    pages = {f"/{n}": lambda request, n=n: f"<{tag[0]}>Item {n}</{tag[0]}>" for n in range(8)}
    site = serve({"/": links(*pages), **pages})
    report = """Retrieve the <news: changes> from the <row-repository>.
        for each <item> in <news> { Log <item: change> to the <console>. } }"""
    script = SCRIPT.replace("from <url>. }", f"from <url>. {report}")
    names(aro, site, script=script)
    tag[0] = "h2"
    assert aro.run(script, "--url", site.url, "-o", "out.jsonl", code=4).stdout.split() == ["unknown"] * 8


def test_observers_hear_of_real_changes(aro, serve):
    site = serve({"/": links("/a", "/gone"), **PAGES})
    observer = "(Watch: row-repository Observer) { Log <event: changeType> to the <console>. }"
    result = aro.run(SCRIPT + observer, "--url", site.url, code=None)
    assert result.stdout.split() == ["created", "created", "updated"]


def test_only_finished_records_are_printed(aro, serve):
    printed = aro.run(SCRIPT, "--url", serve({"/": links("/a"), **PAGES}).url, "-o", "-").stdout
    assert len(printed.splitlines()) == 1 and '"name"' in printed


def test_a_miss_is_counted(aro, serve):
    site = serve({"/": links("/a"), **PAGES})
    script = SCRIPT.replace(
        "to the <row-repository>.\n    Throw", 'to the <row-repository> with { by: "link" }. Throw'
    )
    assert "Attach found no record" in aro.run(script, "--url", site.url).stderr


def test_a_test_sees_what_a_handler_attached(aro):
    test = """(It reads the name: Detail Test) {
        When the <result> from the <Detail> with { html: "<h1>A</h1>" }.
        Then the <result: attached> with [{ name: "A" }].
    }"""
    aro.write("script.aro", SCRIPT + test)
    assert "Passed: 1" in aro("test", "script.aro").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Attach the <details>", "Attach { id: 2 }", "cannot change a record's `id`"),
        ("Attach the <details>", "Attach 3", "needs an object"),
        ("<details> to the <row-repository>", "<details> to the <row-repository: last>", "not take `: last`"),
        (
            "<details> to the <row-repository>",
            "<details> to the <row-repository> where <n> == 1",
            "a `where`",
        ),
        ("from <row: url>", "from <row: url> with { once: true }", "does not go with `once`"),
        ("Crawl the", "Attach { a: 1 } to the <row-repository>. Crawl the", "belongs in a handler"),
    ],
)
def test_mistakes_are_explained(aro, serve, old, new, message):
    result = aro.run(SCRIPT.replace(old, new), "--url", serve({"/": links("/a"), **PAGES}).url, code=None)
    assert result.returncode and message in result.stderr


def test_a_null_does_not_wipe_out_the_value_of_a_row(aro, serve):
    site = serve({"/": "<a href=/a>Row A</a><a href=/c>Row C</a>", "/c": "<p>No name</p>", **PAGES})
    script = SCRIPT.replace('url: "@href | url"', 'url: "@href | url", name: ":scope"')
    assert names(aro, site, script=script) == ["A", "Row C"]


def test_a_run_that_lost_most_details_leaves_the_output_as_it_was(aro, serve):
    down = set()
    paths = [f"/p{n}" for n in range(10)]
    site = serve(
        {"/": links(*paths), "*": lambda asked: Reply("", 403) if asked.path in down else "<h1>P</h1>"}
    )
    assert names(aro, site) == ["P"] * 10
    down.update(paths[:6])
    result = aro.run(SCRIPT, "--url", site.url, "-o", "out.jsonl", code=None)
    assert "has the details of 4 pages, and had 10" in result.stderr
    assert [row.get("name") for row in aro.records()] == ["P"] * 10


@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize("source", ["<row: url>", 'the <response> with "a"'])
def test_a_raw_link_is_relative_to_the_base_of_its_page(aro, serve, workers, source):
    site = serve({"/": f"<base href=/shop/>{links('a', '/a')}", "/shop/a": "<h1>In the shop</h1>", **PAGES})
    script = SCRIPT.replace("@href | url", "@href").replace("<row: url>", source)
    assert names(aro, site, "--workers", workers, script=script) == ["In the shop", "A"]


def with_query(query):
    return SCRIPT.replace("<row: url>", f"<row: url> with {{ query: {query} }}")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_page_that_is_followed_with_a_query(aro, serve, workers):
    home = links("/p?id=1", "/p?id=2&view=short#top", "/old")
    site = serve({"/": home, "/old?view=full": redirect("/a"), "*": lambda asked: f"<h1>{asked.path}</h1>"})
    script = with_query('{ view: "full" }')
    found = names(aro, site, "--workers", workers, script=script)
    assert found == ["/p?id=1&view=full", "/p?id=2&view=full", "/a"]


def test_a_secret_in_the_query_is_not_stored(aro, serve, tmp_path):
    site = serve({"/": links("/a"), "*": "<h1>A</h1>"})
    script = with_query("{ key: <env: API_KEY> }")
    assert names(aro, site, script=script, env={"API_KEY": "hunter2hunter2"}) == ["A"]
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_rows_that_only_the_query_tells_apart_do_not_get_each_others_fields(aro, serve):
    site = serve({"/": "<a href=/p>1</a><a href=/p>2</a>", "*": lambda asked: f"<h1>{asked.path}</h1>"})
    script = with_query("{ id: <row: n> }").replace('"@href | url"', '"@href | url", n: ":scope"')
    assert "Attach found no record" in aro.run(script, "--url", site.url, "-o", "out.jsonl").stderr
    assert not any("name" in row for row in aro.records())
