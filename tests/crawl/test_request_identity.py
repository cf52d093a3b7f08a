"""Requests to one URL that must stay apart, and what of a request may go to another origin."""

import pytest

from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect


def texts(follow):
    return f"""
    (Start: Crawler takes <url>) {{ Crawl the <Page> from <url>. }}
    (Start page: Page Handler) {{ {follow} }}
    (Save: Item Handler) {{ Store {{ text: <response: body> }} into the <item-repository>. }}
    """


def stored(aro, site, script, *flags):
    aro.run(script, "--url", site.url + "/", "-o", "out.jsonl", *flags)
    return sorted(record["text"] for record in aro.records())


@pytest.mark.parametrize("workers", [1, 2])
def test_headers_that_choose_the_content_make_pages_of_their_own(aro, serve, workers):
    site = serve({"/": "start", "/api": lambda request: request.headers["Accept-Language"]})
    follow = """for each <n> in [1, 2] { for each <language> in ["de", "fr"] {
        Follow the <Item> from "/api" with { headers: {
            "Accept-Language": <language>, Referer: "http://a.test/${n}", "X-CSRF-Token": "t${n}" } }.
    } }"""
    assert stored(aro, site, texts(follow), "--workers", workers) == ["de", "fr"]


def test_downloads_that_differ_in_a_header_are_both_kept(aro, serve):
    site = serve({"/a.csv": lambda r: Reply(r.headers["X-Year"], headers={"Content-Type": "text/csv"})})
    download = (
        f'Download the <file> from "{site.url}/a.csv" with {{ headers: {{ "X-Year": <y> }} }} to "got/".'
    )
    aro.run(entry(f'for each <y> in ["1", "2"] {{ {download} }}'))
    assert sorted(path.read_text() for path in (aro.folder / "got").iterdir()) == ["1", "2"]


def test_the_cache_does_not_answer_for_the_page_that_a_post_leads_to(aro, serve):
    last = []
    site = serve(
        {"/q": lambda r: last.append(r.body) or redirect("/found", 303), "/found": lambda r: last[-1]}
    )
    request = f'Request the <r> from "{site.url}/q" with {{ body: <q> }}. Log <r: body> to the <console>.'
    result = aro.run(entry(f'for each <q> in ["a", "b"] {{ {request} }}'), "--cache", "--cache-ttl", 600)
    assert result.stdout.split() == ["a", "b"]


@pytest.mark.parametrize("status", [303, 307])
def test_posts_that_lead_to_one_url_and_the_same_bytes_stay_apart(aro, serve, status):
    site = serve({"/": "start", "/q": redirect("/found/", status), "/found/": "same"})
    follow = 'for each <n> in [1, 2, 2] { Follow the <Item> from "/q" with { form: { n: <n> } }. }'
    assert stored(aro, site, texts(follow)) == ["same", "same"]


@pytest.mark.parametrize("option", ["body", "form"])
def test_the_order_of_fields_makes_no_other_page(aro, serve, option):
    bodies = ["{ a: 1, b: [1, 2] }", "{ b: [1, 2], a: 1 }", "{ a: 1, b: [2, 1] }"]
    follow = " ".join(f'Follow the <Item> from "/q" with {{ {option}: {body} }}.' for body in bodies)
    assert stored(aro, serve({"*": "text"}), texts(follow)) == ["text", "text"]


def test_links_followed_with_a_header_are_handled_once(aro, serve):
    follow = 'Follow the <Page> from the <response> with { headers: { "X-Client": "me" } }.'
    assert aro.crawl(serve({"*": links("/", "/a")}), script=crawler(follow=follow)).paths == ["/", "/a"]


def test_query_replaces_a_parameter_of_the_same_name(aro, serve):
    follow = "Follow the <Page> from <response: url> with { query: { page: 2 } }."
    result = aro.crawl(serve({"*": "text"}), script=crawler(follow=follow), start="/?page=1&q=a%20b")
    assert result.paths == ["/?page=1&q=a%20b", "/?q=a%20b&page=2"]


def test_a_pages_link_or_form_takes_no_query_or_header_to_another_origin(aro, serve):
    other = serve({"*": Reply("a,b", headers={"Content-Type": "text/csv"})})
    site = serve({"/": links("/a", other.url + "/b") + f"<form method=post action={other.url}/c></form>"})
    follow = """Follow the <Item> from the <response> with { query: { key: "k" }, scope: "any" }.
        Parse the <f: form> from the <response>.
        Follow the <Item> from the <f> with { headers: { "X-Key": "k" }, scope: "any" }.
        Download the <file> from the <f> with { headers: { "X-Key": "k" } } to "c.csv"."""
    stored(aro, site, texts(follow))
    assert site.paths == ["/", "/a?key=k"]
    assert sorted(other.paths) == ["/b", "/c", "/c"]
    assert not any(request.headers["X-Key"] for request in other.requests)


def test_a_start_post_sets_the_scope_as_a_get_does(aro, serve):
    site = serve({"/docs": links("/docs/a", "/blog"), "*": "text"})
    result = aro.crawl(site, script=crawler(options='{ form: { a: 1 }, scope: "path" }'), start="/docs")
    assert result.paths == ["/docs", "/docs/a"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_start_post_may_lead_to_another_host(aro, serve, workers):
    other = serve({"/found": links("/a"), "/a": "text"})
    site = serve({"/": redirect(other.url + "/found", 303)})
    aro.run(crawler(options="{ form: { a: 1 } }"), "--url", site.url + "/", "--workers", workers)
    assert other.paths == ["/found", "/a"]


def test_why_tells_the_posts_to_one_url_apart(aro, serve):
    site = serve({"*": "text"})
    follow = 'for each <n> in [1, 2] { Follow the <Item> from "/q" with { form: { state: S, n: <n> } }. }'
    stored(aro, site, texts(follow.replace("S", f'"{"s" * 2000}"')))
    told = aro("why", "script.aro", site.url + "/q").stdout
    assert "&n=1\n" in told
    assert "&n=2\n" in told


@pytest.mark.parametrize("workers", [1, 2])
def test_a_crawl_starts_from_a_table_of_searches(aro, serve, workers):
    site = serve({"*": lambda request: f"{request.method} {request.body.decode()}"})
    script = """(Start: Crawler takes <url>) {
        Map the <searches> from [1, 2, 2] to { url: <url>, form: { n: <item> }, carry: { n: <item> } }.
        Add <url> to the <searches>.
        Crawl the <Item> from <searches> with { carry: { n: 0 } }.
    }
    (Save: Item Handler) {
        Store { text: "${<event: n>} ${<response: body>}" } into the <item-repository>.
    }"""
    assert stored(aro, site, script, "--workers", workers) == ["0 GET ", "1 POST n=1", "2 POST n=2"]


@pytest.mark.parametrize(
    "statement",
    [
        'Crawl the <Page> from <f> with { headers: { "X-Key": "k" } }.',
        'Download the <file> from <f> with { query: { key: "k" } } to "c.csv".',
    ],
)
def test_a_form_cannot_take_a_key_to_another_origin(aro, serve, statement):
    other = serve({"*": "text"})
    site = serve({"/": f"<form method=post action={other.url}/c></form>"})
    script = entry(f'Request the <r> from "{site.url}/". Parse the <f: form> from <r>. {statement}')
    result = aro.run(script + '(Page: Page Handler) { Log "page" to the <console>. }', code=1)
    assert "another origin" in result.stderr
    assert not other.requests
