"""Servers that reset, drip, truncate, loop and throttle."""

import gzip
import json
import os
import socket
import struct
import sys
import threading
import time
import zlib
from email.utils import formatdate

import brotli
import pytest

from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
LOG_FAILURES = '(F: CrawlFailure Handler) { Log "${<event: url>} ${<event: reason>}" to the <console>. }'


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(request.connection.detach())


def raw(data):
    return lambda request: request.connection.sendall(data)


def drip(request):
    request.connection.sendall(HEAD + b"\r\n")
    while True:  # until the client hangs up
        request.connection.sendall(b"x")
        time.sleep(0.1)


def in_turn(*replies):
    """Gives each reply once, and the last for ever."""
    waiting = list(replies)

    def page(request):
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(request) if callable(reply) else reply

    return page


def chain(finished):
    """Thirty pages, each linked from the one before. The last sets `finished`."""
    return lambda request: links(request.path + "x") if len(request.path) < 30 else finished.set() or ""


def encoded(name, body):
    return Reply(body, headers={"Content-Encoding": name})


def test_each_fault_costs_its_page_and_is_counted_by_reason(aro, serve):
    faults = {
        "/reset": (reset, "connection lost"),
        "/cut-off": (
            lambda request: raw(HEAD + b"\r\n<p>half")(request) or time.sleep(0.5) or reset(request),
            "truncated body",
        ),
        "/part": (Reply("<p>half", 206), "truncated body"),
        "/short": (raw(HEAD + b"Content-Length: 99\r\n\r\n<p>half"), "truncated body"),
        "/chunk": (raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"), "truncated body"),
        "/cut": (encoded("gzip", gzip.compress(b"<p>" + bytes(range(256)))[:-20]), "truncated body"),
        "/garbled": (encoded("gzip", b"not gzip at all"), "bad compression"),
        "/bomb": (encoded("gzip", gzip.compress(bytes(40 * 2**20), 1)), "body too large"),
        "/brotli-bomb": (encoded("br", brotli.compress(bytes(40 * 2**20), quality=1)), "body too large"),
        "/babble": (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), "bad response"),
        "/loop": (redirect("/loop"), "too many redirects"),
        "/mail": (redirect("mailto:shop@example.com"), "bad redirect"),
        "/nowhere": (Reply("", 302), "bad redirect"),
    }
    site = serve(
        {"/": links(*faults, "/fine"), "/fine": "leaf"} | {path: page for path, (page, _) in faults.items()}
    )
    result = aro.crawl(site, "--retries", 0, script=crawler() + LOG_FAILURES)
    assert result.paths == ["/", "/fine"]
    assert set(result.stdout.splitlines()) == {f"{site.url}{path} {why}" for path, (_, why) in faults.items()}
    assert "Failed: 13" in result.stderr


def test_a_page_nested_without_end_is_refused_and_the_crawl_goes_on(aro, serve):
    site = serve({"/": links("/deep", "/fine"), "/deep": "<div>" * 160_000, "/fine": "leaf"})
    result = aro.crawl(site, code=3)
    assert result.paths == ["/", "/fine"]
    assert "1  HTML too costly to parse" in result.stderr


def test_traps_end_at_a_named_limit(aro, serve):
    site = serve({"*": lambda request: links("again/", "/" + "x" * 5000)})
    said = aro.crawl(site).stderr
    assert "1  URL repeats a part over 10 times" in said
    assert "1  URL longer than 4096 characters" in said


def test_compression(aro, serve):
    large = b"<p>" + b"tide " * 200_000
    bodies = [
        (encoded("deflate", zlib.compress(b"<p>hi")), "<p>hi"),
        (encoded("deflate", zlib.compress(b"<p>hi", wbits=-15)), "<p>hi"),
        (encoded("x-gzip", gzip.compress(b"<p>a") + gzip.compress(b"<p>b")), "<p>a<p>b"),
        (encoded("zstd", zstd.compress(b"<p>a") + zstd.compress(b"<p>b")), "<p>a<p>b"),
        (encoded("gzip, br", brotli.compress(gzip.compress(b"<p>hi"))), "<p>hi"),
        (encoded("zstd", b""), ""),
        *((encoded(name, pack(large)), large.decode()) for name, pack in PACKERS.items()),
    ]
    site = serve({f"/{n}": reply for n, (reply, _) in enumerate(bodies)})
    requests = "".join(f'Request the <r{n}> from "{site.url}/{n}".\n' for n in range(len(bodies)))
    requests += f'Request the <head> from "{site.url}/3" with {{ method: "HEAD" }}.'
    got = aro.value(requests, "[" + "".join(f"<r{n}: body>, " for n in range(len(bodies))) + "<head: body>]")
    assert got == [*(text for _, text in bodies), ""]


PACKERS = {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress}


def test_passing_faults_are_retried_and_lasting_ones_are_not(aro, serve):
    site = serve({"/": links("/flaky", "/gone", "/down"), "/flaky": in_turn(reset, Reply("", 502), "leaf")})
    site.pages["/down"] = Reply("", 500)
    assert aro.crawl(site, "--retries", 2, code=3).paths == ["/", "/flaky"]
    assert [len(site.asked(path)) for path in ("/gone", "/down")] == [1, 3]


def test_a_post_is_never_sent_twice(aro, serve):
    site = serve({"/busy": Reply("", 503), "/reset": reset})
    assert aro.value(f'Request the <r> to "{site.url}/busy" with "x".', "<r: status>") == 503
    aro.run(entry(f'Request the <r> to "{site.url}/reset" with "x".'), code=1)
    assert site.paths == ["/busy", "/reset"]


@pytest.mark.parametrize("header", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_retry_after_is_waited_for(aro, serve, header):
    site = serve({"/": in_turn(lambda request: Reply("", 429, {"Retry-After": header()}), "home")})
    assert aro.crawl(site).paths == ["/"]
    refused, again = site.asked("/")
    assert again.time - refused.time >= 1.95


def test_retry_after_holds_that_host_while_others_go_on(aro, serve):
    refused, finished = threading.Event(), threading.Event()
    busy = serve({"/": lambda request: refused.set() or Reply("", 429, {"Retry-After": "500"})})
    calm = serve({"*": lambda request: refused.wait(60) and chain(finished)(request)})
    aro.write("script.aro", crawler().replace("from <url>", f'from [<url>, "{calm.url}"]'))
    with aro.start("run", "script.aro", "--url", busy.url) as process:
        went_on = finished.wait(60)
        process.kill()
    assert went_on
    assert busy.paths == ["/"]


def test_a_site_that_holds_us_back_leaves_the_run_unfinished(aro, serve):
    site = serve({"/": links(*"abcdefghijkl"), "*": Reply("", 503, {"Retry-After": "7200"})})
    assert "host asks for a long wait" in aro.crawl(site, "--concurrency", 1, code=1).stderr
    site.pages |= {"*": "leaf", "/robots.txt": Reply("", 500)}
    assert "run the same command" in aro.crawl(site, "--retries", 0, code=1).stderr
    assert site.paths == ["/", "/a"]
    del site.pages["/robots.txt"]
    assert len(aro.crawl(site).paths) == 13


def test_a_stalled_host_starves_no_other(aro, serve):
    finished = threading.Event()
    stalled = serve(
        {"/": links(*map(str, range(30))), "*": lambda request: "leaf" if finished.wait(60) else None}
    )
    quick = serve({"*": chain(finished)})
    script = crawler().replace("from <url>", f'from [<url>, "{quick.url}"]')
    assert len(aro.crawl(stalled, "--retries", 0, "--timeout", 60, script=script).paths) == 61


def test_a_dripping_page_times_out_and_uses_up_no_connection(aro, serve):
    site = serve({"/": "home", "/last": "leaf", "*": drip})
    dripping = [f"{site.url}/{n}" for n in range(12)]
    crawls = f"""
        Crawl the <Page> from <url>.
        Crawl the <Page> from {json.dumps(dripping)} with {{ timeout: 0.3 }}.
        Crawl the <Page> from "{site.url}/last".
    """
    script = crawler().replace("Crawl the <Page> from <url> with {}.", crawls) + LOG_FAILURES
    result = aro.crawl(site, "--concurrency", 2, "--retries", 0, script=script)
    assert result.paths == ["/", "/last"]
    assert set(result.stdout.splitlines()) == {f"{url} timed out" for url in dripping}


def test_crawl_delay_and_user_agent(aro, serve):
    site = serve(
        {"/robots.txt": "User-agent: shopbot\nCrawl-delay: 0.4", "/": links("/a", "/b"), "*": "leaf"}
    )
    aro.crawl(site, "--user-agent", "shopbot/2 (+https://example.com/bot)")
    # A request may arrive late, but the three pages all start after robots.txt has arrived.
    assert site.requests[3].time - site.asked("/robots.txt")[0].time >= 2 * 0.4
    assert {request.headers["User-Agent"] for request in site.requests} == {
        "shopbot/2 (+https://example.com/bot)"
    }
    aro.crawl(site)
    assert site.requests[-1].headers["User-Agent"].startswith("aro/")


def test_only_the_start_of_a_huge_robots_file_is_read(aro, serve):
    rules = (
        "User-agent: *\n" + ("#" * 99 + "\n") * 5000 + "Disallow: /a\n" + "#\n" * 500_000 + "Disallow: /b\n"
    )
    assert aro.crawl(serve({"/robots.txt": rules, "/": links("/a", "/b"), "*": "leaf"})).paths == ["/", "/b"]


def test_nofollow_is_an_option(aro, serve):
    site = serve(
        {
            "/": '<a href="/ad" rel="Nofollow noopener">x</a>' + links("/meta", "/header", "/theirs"),
            "/meta": '<meta name="ROBOTS" content="noindex, nofollow">' + links("/1"),
            "/header": Reply(links("/2"), headers={"X-Robots-Tag": "none"}),
            "/theirs": Reply(links("/3"), headers={"X-Robots-Tag": "otherbot: noindex, nofollow"}),
            "*": "leaf",
        }
    )
    assert len(aro.crawl(site).paths) == 8
    result = aro.crawl(site, "--nofollow")
    assert result.paths == ["/", "/3", "/header", "/meta", "/theirs"]
    assert "3  marked nofollow" in result.stderr


def test_redirects(aro, serve):
    def door(request):
        return "inside" if request.headers["Cookie"] else redirect("/door", **{"Set-Cookie": "ok=1"})

    site = serve(
        {
            "/": links("/door", "/utf8", "/latin", "/docs/guide/old"),
            "/door": door,
            "/utf8": redirect("/caf\xc3\xa9"),
            "/latin": redirect("/caf\xe9"),
            "/docs/guide/old": """<meta content="0; URL='../moved.html'" http-equiv="Refresh">""",
            "*": "leaf",
        }
    )
    assert aro.crawl(site).paths == ["/", "/caf%C3%A9", "/caf%E9", "/docs/moved.html", "/door"]
