"""What must be the same in one process, in several, and on a Ray cluster (see test_cluster.py)."""

import os
import threading
import time

import pytest

from tests.support.command import Aro, crawler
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
            Write [<shelf: name>, <env: SHOP>] to "files/${<found: title>}.json".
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
