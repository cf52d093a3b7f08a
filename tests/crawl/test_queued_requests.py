"""Pages that are queued with a method, a body, headers or a form."""

import json
from urllib.parse import parse_qs

import pytest

from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect

GRAPHQL = """
(Start: Crawler takes <url>) {
    Crawl the <Batch> from <url> with { body: { after: 0 }, headers: { "X-Token": <env: TOKEN> } }.
}
(Save: Batch Handler) {
    Store { n: <response: body.n> } into the <item-repository>.
    Follow the <Batch> from <url> with { body: { after: <response: body.n> % 4 } }.
}
"""
TOKEN = {"TOKEN": "t0ps3cret-t0ken"}


def batch(request):
    if request.headers["X-Token"] != TOKEN["TOKEN"] or request.headers["Content-Type"] != "application/json":
        return Reply("", 400)
    answer = json.dumps({"n": json.loads(request.body)["after"] + 1})
    return Reply(answer, headers={"Content-Type": "application/json"})


def crawl_batches(aro, site, *flags, **options):
    result = aro.run(GRAPHQL, "--url", site.url + "/api", "-o", "out.jsonl", *flags, env=TOKEN, **options)
    result.numbers = [record["n"] for record in aro.records()]
    return result


@pytest.mark.parametrize("workers", [1, 2])
def test_each_body_is_a_page_of_its_own_and_is_sent_once(aro, serve, workers):
    site = serve({"/api": batch})
    assert crawl_batches(aro, site, "--workers", workers).numbers == [1, 2, 3, 4]
    assert [request.method for request in site.asked("/api")] == ["POST"] * 4
    assert aro("why", "script.aro", site.url + "/api").stdout.count("as Batch by POST") == 4
    stored = b"".join(path.read_bytes() for path in aro.folder.rglob("*") if path.is_file())
    assert TOKEN["TOKEN"].encode() not in stored


def test_a_queued_post_is_retried_and_outlasts_its_run(aro, serve):
    failures = iter(range(2))
    site = serve({"/api": lambda r: Reply("", 500) if b"2" in r.body and next(failures, 9) < 9 else batch(r)})
    assert crawl_batches(aro, site, "--retries", 1, code=3).numbers == [1, 2]
    assert crawl_batches(aro, site, "--retries", 1, "--retry-failed").numbers == [1, 2, 3, 4]


def test_robots_txt_holds_for_a_queued_post(aro, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /api", "*": "text"})
    aro.crawl(site, script=crawler(follow='Follow the <Page> from "/api" with { form: { a: 1 } }.'))
    assert site.paths == ["/"]


@pytest.mark.parametrize("workers", [1, 2])
def test_postbacks_turn_the_pages_of_a_grid(aro, serve, workers):
    def grid(request):
        sent = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        page = int(sent.get("__EVENTARGUMENT", 1))
        if "search" in sent or sent.get("__VIEWSTATE", "v0") != f"v{page - 1}":
            return Reply("", 400)
        return f"""<h1>{page}</h1><form method=post><input type=hidden name=__VIEWSTATE value=v{page}>
            <input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT>
            <input type=submit name=search value=Go></form>"""

    script = """
    (Start: Crawler takes <url>) { Crawl the <Grid> from <url>. }
    (Save: Grid Handler) {
        Parse the <row: record> from the <response> with { page: "h1 | number" }.
        Store the <row> into the <row-repository>.
        Parse the <f: form> from the <response>.
        Follow the <Grid> from the <f>
            with { fields: { "__EVENTTARGET": "grid", "__EVENTARGUMENT": <row: page> + 1 } }
            when <row: page> < 3.
    }"""
    aro.run(script, "--url", serve({"/": grid}).url, "-o", "out.jsonl", "--workers", workers)
    assert aro.records() == [{"page": 1}, {"page": 2}, {"page": 3}]


def test_headers_and_the_full_referer_stay_with_their_origin(aro, serve):
    other = serve({"*": "text"})
    pages = {"/?q=1": links("/a", "/go", other.url + "/b"), "/a": "text", "/go": redirect(other.url + "/c")}
    site = serve(pages)
    follow = 'Follow the <Page> from the <response> with { headers: { "X-Key": "k" }, scope: "any" }.'
    aro.crawl(site, script=crawler(follow=follow), start="/?q=1")
    sent = {r.path: (r.headers["X-Key"], r.headers["Referer"]) for r in site.requests + other.requests}
    assert sent["/?q=1"] == (None, None)
    assert sent["/a"] == ("k", site.url + "/?q=1")
    assert sent["/b"] == sent["/c"] == (None, site.url + "/")


def test_a_password_is_never_queued(aro, serve):
    site = serve({"/": "<p>News. " * 500 + "<form method=post><input type=password name=p></form>"})
    follow = """Parse the <f: form> from the <response>.
        Follow the <Page> from the <f> with { fields: { p: "x" } }."""
    assert "Log in with Submit" in aro.crawl(site, script=crawler(follow=follow), code=None).stderr
    assert site.paths == ["/"]


def test_submit_adds_a_field_on_request(aro, serve):
    site = serve({"/": "<form method=post action=/go><input name=a value=1></form>", "/go": "ok"})
    statements = f"""Request the <page> from "{site.url}". Parse the <f: form> from the <page>.
        Submit the <reply> from the <f> with {{ a: 2, add: {{ b: 3 }} }}."""
    aro.run(entry(statements))
    assert site.asked("/go")[0].body == b"a=2&b=3"


@pytest.mark.parametrize(
    "source",
    ['"${url}export" with { form: { year: 2020 } }', "the <f> with { fields: { year: 2020 } }", "<r>"],
)
def test_download_takes_options_a_form_or_a_response(aro, serve, source):
    site = serve(
        {
            "/": "<form method=post action=/export><input name=year></form>",
            "/export": lambda request: Reply(request.body, headers={"Content-Type": "text/csv"}),
        }
    )
    script = f"""(Start: Demo takes <url>) {{
        Request the <page> from <url>. Parse the <f: form> from the <page>.
        Request the <r> from "${{url}}export" with {{ form: {{ year: 2020 }} }}.
        Download the <file> from {source} to "got.csv".
    }}"""
    aro.run(script, "--url", site.url + "/")
    assert aro.read("got.csv") == "year=2020"
    assert len(site.asked("/export")) == (1 if source == "<r>" else 2)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_crawl_and_a_request_take_a_proxy(aro, serve, workers):
    site, first, second = serve({}), serve({"*": "first"}), serve({"*": "second"})
    handler = f'Request the <r> from "{site.url}/api" with {{ proxy: "{second.url}" }}.'
    aro.crawl(site, "--workers", workers, script=crawler(handler, f'{{ proxy: "{first.url}" }}'))
    assert not site.requests
    assert site.url + "/" in first.paths
    assert site.url + "/api" in second.paths
