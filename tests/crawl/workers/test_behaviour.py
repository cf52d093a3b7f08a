"""What must be the same in one process, in several, and on a Ray cluster (see test_cluster.py)."""

import itertools
import os
import shutil
import sys
import threading
import time
from importlib.util import find_spec

import pytest

from tests.support.command import Aro, crawler
from tests.support.isolated import isolated
from tests.support.server import Reply, links, redirect

CLUSTER = os.environ.get("ARO_TEST_CLUSTER")
SPREADS = (
    {"ray": ("--cluster", CLUSTER, "--workers", 2)}
    if CLUSTER
    else {"one": ("--workers", 1), "two": ("--workers", 2)}
)

PLUGIN = """
import os
from aro import Registry

registry = Registry()
registry.operation("pid")(lambda value: os.getpid())
"""


@pytest.fixture(params=SPREADS)
def aro(request, tmp_path):
    return Aro(tmp_path, SPREADS[request.param])


def fan(count):
    return links(*(f"/{number}" for number in range(count)))


def test_records_files_logs_and_the_summary(aro, serve):
    other = serve({"*": "secret"})
    site = serve(
        {
            "/": links(
                "/a", "/again", "/old", "/bad", "/gone", "/pdf", "/flaky", f"http://localhost:{other.port}"
            ),
            "/a": "<h1>Ash</h1>" + links("/", "http://["),
            "/again": redirect("/a"),
            "/old": '<meta http-equiv=refresh content="0; url=/new">',
            "/new": "<h1>New</h1>",
            "/bad": "<h1>Bad</h1>",
            "/pdf": Reply("%PDF", headers={"Content-Type": "application/pdf"}),
            "/flaky": lambda request: "<h1>Flaky</h1>" if len(site.asked("/flaky")) > 1 else Reply("", 502),
        }
    )
    script = """
        (Start: Crawler takes <url>) {
            Create the <shelf> with { name: "north" }.
            Crawl the <Page> from <url> with { scope: "any" }.
        }
        (Save: Page Handler) {
            Parse the <found: record> from the <response> with { title: "h1", never: ".absent" }.
            Store { url: <response: url> } into the <page-repository>.
            Throw a <Problem> for "on purpose" when <found: title> == "Bad".
            Write [<shelf: name>, <env: SHOP>] to "files/${<found: title> or 'untitled'}.json".
            Log <found: title> to the <console>.
            Follow the <Page> from the <response>.
        }
        (Broken: CrawlFailure Handler) { Store { url: <event: url> } into the <page-repository>. }
    """
    result = aro.crawl(site, script=script, code=3, env={"SHOP": "corner"})
    assert result.paths == ["/", "/a", "/flaky", "/gone", "/new"]
    assert sorted(result.stdout.split()) == ["Ash", "Flaky", "New", "null"]
    assert aro.read("files/Ash.json").split() == ["[", '"north",', '"corner"', "]"]
    assert not (aro.folder / "files/Bad.json").exists()
    for said in (
        "script.aro:9:13",
        "1  not HTML",
        "1  private address",
        "parsed: 1",
        '".absent" never matched',
    ):
        assert said in result.stderr
    assert '"h1" never' not in result.stderr
    assert other.requests == []


def test_limits_and_pace_are_exact(aro, serve):
    site = serve({"/": fan(50), "*": lambda request: time.sleep(0.15) or "leaf"})
    assert len(aro.crawl(site, "--max-pages", 13, "--concurrency", 3).paths) == len(site.paths) == 13
    assert site.busiest == 3


def test_a_login_and_later_cookies_reach_every_page(aro, serve):
    site = serve(
        {
            "/login": Reply("in", headers={"Set-Cookie": "user=1"}),
            "/": Reply(fan(12), headers={"Set-Cookie": "seen=2"}),
            "*": "leaf",
        }
    )
    script = crawler().replace("{ Crawl", '{ Request the <in> to "${url}login" with "x". Crawl')
    assert len(aro.crawl(site, script=script).paths) == 13
    assert {request.headers["Cookie"] for request in site.requests[-12:]} == {"user=1; seen=2"}


def test_repository_reads_observers_and_requests_in_handlers(aro, serve):
    site = serve({"/": fan(12), "*": "leaf"})
    handler = "Request the <more> from <response: url>. Store <more: body> into the <body-repository>."
    observer = """(Count: page-repository Observer) {
        Store { id: "pages", n: <page-repository: count> } into the <total-repository>.
    }"""
    aro.run(
        crawler(handler) + observer, "--url", site.url, "-o", "total=out.jsonl", "-o", "body=bodies.jsonl"
    )
    assert aro.records() == [{"id": "pages", "n": 13}]
    assert aro.records("bodies.jsonl") == [fan(12), "leaf"]


def test_plugins_run_where_the_handlers_do(aro, serve):
    site = serve({"/": fan(60), "*": lambda request: time.sleep(0.1) or "leaf"})
    aro.write("mine.py", PLUGIN)
    log = "Compute the <mine: pid> from 1. Log <mine> to the <console>."
    script = crawler(log).replace("{ Crawl", f"{{ {log.replace('mine', 'own')} Crawl")
    owner, *handlers = aro.crawl(site, "--plugin", "mine.py", script=script).stdout.split()
    assert len(handlers) == 61
    assert (owner in handlers) == (aro.flags == ("--workers", 1))


def test_a_killed_run_carries_on(aro, serve):
    halfway = threading.Event()

    def page(request):
        time.sleep(0.1)
        if len(site.requests) > 40:
            halfway.set()
        return "leaf"

    site = serve({"/": fan(80), "*": page})
    aro.write("script.aro", crawler())
    with aro.start("run", "script.aro", "--url", site.url + "/") as process:
        assert halfway.wait(80)
        process.kill()
    result = aro.crawl(site)
    assert "Resuming" in result.stderr
    assert result.paths == sorted(["/", *(f"/{number}" for number in range(80))])
    assert len(site.asked("/")) == 1


def test_guards_and_secrets_hold(aro, serve):
    inner, proxy = serve({"*": "secret"}), serve({"*": "<h1>through the proxy</h1>"})
    site = serve({"/": f"<h1>http://localhost:{inner.port}/</h1>"})
    handler = """
        Parse the <found: record> from the <response> with { title: "h1" }.
        Write <found: title> to "found.txt".
        Emit a <Slip: event> with <env: TOKEN>.
    """
    script = crawler(handler) + "(Fail: Slip Handler) { Throw a <X> for <event>. }"
    after = (
        'with {}. Read the <next> from "found.txt". Request the <r> from <next> when <next> contains "local".'
    )
    script = script.replace("with {}.", after)
    said = aro.crawl(site, script=script, env={"TOKEN": "hush-hush"}, code=1).stderr
    assert "private address" in said
    assert "•••" in said
    assert "hush" not in said
    aro.crawl(site, script=script, env={"http_proxy": proxy.url}, code=3)
    assert aro.read("found.txt") == "through the proxy"


def with_pids(aro, script):
    """The script, which then also stores the process of each handler and logs the owner's."""
    aro.write("mine.py", PLUGIN)
    own = "{ Compute the <own: pid> from 1. Log <own> to the <console>. Crawl"
    script = script.replace("{ Crawl", own).replace("Store { url:", "Store { pid: <pid>, url:")
    return script.replace("Page Handler) {", "Page Handler) { Compute the <pid: pid> from 1.")


def assert_ran_where_asked(aro, result):
    in_owner = {record["pid"] for record in aro.records()} == {int(result.stdout.split()[0])}
    assert in_owner == (aro.flags == ("--workers", 1)), result.stderr


def test_requests_downloads_frames_and_the_cache_go_along(aro, serve):
    big = bytes(range(256)) * 10_000
    site = serve(
        {
            "/": fan(6),
            "/frame": "<p>framed",
            "/api": Reply('{"n": 7}', headers={"Content-Type": "application/json"}),
            **{
                f"/files/{n}/data.bin": Reply(big + bytes([n]), headers={"Content-Type": "x/y"})
                for n in range(6)
            },
            "*": lambda request: f"<h1>{request.path[1:]}</h1><iframe src=/frame></iframe>",
        }
    )
    handler = """
        Parse the <found: record> from the <response> with { n: "h1", frame: "p" }.
        Request the <api> from "${url}api".
        Download the <file> from "/files/${<found: n>}/data.bin" to "files/" when <found: n>.
        Store { n: <api: n>, frame: <found: frame> } into the <seen-repository> when <found: n>.
    """
    flags = [
        "--plugin",
        "mine.py",
        "--iframes",
        "--cache-ttl",
        600,
        "-o",
        "page=out.jsonl",
        "-o",
        "seen=seen.jsonl",
    ]
    script = with_pids(aro, crawler(handler))
    assert_ran_where_asked(aro, aro.run(script, "--url", site.url + "/", *flags))
    assert aro.records("seen.jsonl") == [{"n": 7, "frame": "framed"}] * 6
    saved = sorted(path.read_bytes() for path in (aro.folder / "files").iterdir())
    assert saved == [big + bytes([n]) for n in range(6)]
    assert len(site.asked("/robots.txt")) == 1
    asked = len(site.requests)
    aro.run(script, "--url", site.url + "/", *flags)
    assert len(site.requests) == asked


@pytest.mark.skipif(not (find_spec("playwright") and shutil.which("chromium")), reason="needs Chromium")
@isolated
def test_a_rendered_crawl(aro, serve):
    def app(html):
        return f"<body><script>document.body.innerHTML = {html!r}</script>"

    site = serve({"/": app(fan(4)), "*": lambda request: app(f"<h1>{request.path}</h1>")})
    handler = 'Parse the <f: record> from the <response> with { h: "h1" }. Log <f: h> to the <console>.'
    result = aro.crawl(site, "--plugin", "mine.py", "--render", script=with_pids(aro, crawler(handler)))
    assert sorted(result.stdout.split()[1:]) == ["/0", "/1", "/2", "/3", "null"]
    assert_ran_where_asked(aro, result)


def test_a_delay_and_a_retry_after_hold_for_every_worker(aro, serve):
    def page(request):
        return Reply("", 429, {"Retry-After": "1"}) if len(site.paths) == 4 else "leaf"

    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2", "/": fan(7), "*": page})
    assert len(aro.crawl(site).paths) == 8
    times = [request.time for request in site.requests[1:]]
    assert times[4] - times[3] > 0.9
    assert times[-1] - times[0] > 1 + 6 * 0.2


def test_many_redirects_to_one_page_handle_it_once(aro, serve):
    site = serve({"/": fan(40) + links("/end"), "/end": "end", "*": redirect("/end")})
    result = aro.crawl(site, script=crawler("Log <response: url> to the <console>."))
    assert result.paths == ["/", "/end"]
    assert result.stdout.count("/end") == 1


def test_a_page_whose_file_cannot_be_written_hides_no_link(aro, serve):
    def later(request):
        time.sleep(0.5)
        return "<h1>b</h1>" + links("/shared")

    site = serve(
        {"/": links("/a", "/b"), "/a": "<h1>taken</h1>" + links("/shared"), "/b": later, "*": "leaf"}
    )
    (aro.folder / "out/_taken.txt").mkdir(parents=True)
    handler = 'Parse the <f: record> from the <response> with { h: "h1" }. Write "x" to "out/_${<f: h>}.txt".'
    assert aro.crawl(site, script=crawler(handler), code=3).paths == ["/", "/b", "/shared"]


def moving(request):
    """Each /old-N redirects to /new-N."""
    return redirect(request.path.replace("old", "new")) if "old" in request.path else "leaf"


def test_a_second_crawl_follows_redirects_on_its_own_site(aro, serve):
    first, second = (serve({"/": links("/old-1", "/old-2"), "*": moving}) for _ in range(2))
    script = crawler().replace("with {}.", f'with {{}}. Crawl the <Page> from "{second.url}/".')
    stored = aro.crawl(first, script=script).paths
    assert stored[3:] == [second.url + path for path in ("/", "/new-1", "/new-2")]
    assert "Referer" not in second.asked("/")[0].headers


def test_a_start_url_that_redirects_widens_the_scope_for_a_sitemap(aro, serve):
    def sitemap(request):
        entries = "".join(f"<url><loc>{home.url}/old-{n}</loc></url>" for n in range(2))
        return Reply(f"<urlset>{entries}</urlset>", headers={"Content-Type": "application/xml"})

    def start(request):
        time.sleep(2 * (request.path == "/"))  # until the workers have their copy of the rules
        return redirect(home.url + request.path)

    home = serve({"/sitemap.xml": sitemap, "*": moving})
    script = crawler().replace("with {}.", "with { sitemap: true }.")
    stored = aro.crawl(serve({"*": start}), script=script).paths
    assert stored == [home.url + path for path in ("/", "/new-0", "/new-1")]


def test_links_below_a_secret_path_that_a_handler_requested_are_followed(aro, serve):
    key = "abcd1234efgh5678"
    items = [f"item{n}" for n in range(8)]
    site = serve({"/": "home", f"/{key}/list": links(*items), **{f"/{key}/{item}": "leaf" for item in items}})
    handler = """
        Request the <list> from "${url}${<env: API_KEY>}/list".
        Follow the <Page> from the <list>.
    """
    result = aro.crawl(site, script=crawler(handler), env={"API_KEY": key})
    assert [path.rpartition("/")[2] for path in result.paths] == ["", *items]
    assert key not in result.stderr


def test_a_page_that_opens_only_through_a_redirect_is_handled(aro, serve):
    asked_directly = threading.Event()

    def go(request):
        asked_directly.wait(20)
        return Reply("", 302, {"Location": "/doc", "Set-Cookie": "ok=1"})

    def doc(request):
        if request.headers.get("Cookie"):
            return "doc"
        asked_directly.set()
        time.sleep(0.5)
        return Reply("no", 403)

    site = serve({"/": links("/go", "/doc"), "/go": go, "/doc": doc})
    script = crawler() + "(Broken: CrawlFailure Handler) { Log <event: url> to the <console>. }"
    result = aro.crawl(site, script=script)
    assert (result.paths, result.stdout) == (["/", "/doc"], "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_need_not_be_utf8(aro, serve):
    site = serve({"/": fan(4), "*": "leaf"})
    script = crawler('Write "x" to "${<env: NAME>}.txt".')
    assert len(aro.crawl(site, script=script, env={"NAME": "caf\udce9"}).paths) == 5
    assert aro.read("caf\udce9.txt") == "x"


def test_broken_links_whose_handler_raises_do_not_use_up_max_pages(aro, serve):
    site = serve({"/": links("/gone1", "/gone2", "/a", "/b", "/c"), "/a": "a", "/b": "b", "/c": "c"})
    script = crawler() + '(Broken: CrawlFailure Handler) { Throw a <Problem> for "on purpose". }'
    assert aro.crawl(site, "--max-pages", 3, script=script, code=3).paths == ["/", "/a", "/b"]


def test_cookies_that_are_set_at_once_end_as_one(aro, serve):
    numbers, together = itertools.count(), threading.Barrier(4)

    def first(request):
        together.wait(20)
        return Reply(links("/last"), headers={"Set-Cookie": f"id={next(numbers)}"})

    def last(request):
        time.sleep(0.5)
        return links(*(f"/leaf{n}" for n in range(12)))

    site = serve({"/": fan(4), **{f"/{n}": first for n in range(4)}, "/last": last, "*": "leaf"})
    aro.crawl(site, "--concurrency", 8)
    assert len({request.headers["Cookie"] for request in site.requests[-12:]}) == 1
