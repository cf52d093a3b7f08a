"""A key that a site echoes in its links stays out of the state, and goes nowhere else."""

import threading

from tests.http.test_secrets import API, KEY, LONG, OTHER_KEY, WORKERS, api, crawl, leaks
from tests.support.command import crawler
from tests.support.server import links


@WORKERS
def test_an_echoed_key_is_stored_nowhere(aro, serve, workers):
    site = serve(api({KEY}))
    result = crawl(aro, site, KEY, "--cache", "--record", "a.warc.gz", "--report", "r.html", *workers)
    assert len(aro.records()) == 3
    why = aro("why", "script.aro", f"{site.url}/3?appid={KEY}", env={"KEY": KEY})
    assert "handled" in why.stdout
    assert not leaks(aro, KEY, result, why)


@WORKERS
def test_an_error_that_quotes_a_key_is_stored_without_it(aro, serve, workers):
    script = crawler("Compute the <n> from <env: KEY> * 2.")
    result = aro.crawl(serve({"/": "hi"}), *workers, script=script, env={"KEY": LONG}, code=None)
    assert "error" in result.stderr
    assert not leaks(aro, LONG, result)


@WORKERS
def test_a_run_resumes_with_a_new_key_that_only_a_handler_reads(aro, serve, workers):
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if request.path.startswith("/2"):
            killed.wait(1)  # time for a commit
            reached.set()
            killed.wait(30)

    keys = {"Zq81xWv7Lm4Tt9Rb"}
    site = serve(api(keys, stall) | {"/": "home"})
    follow = """Follow the <Page> from "/list?appid=${<env: KEY>}" when <event: depth> == 0.
        Follow the <Page> from the <response>."""
    aro.write("script.aro", crawler(follow=follow))
    command = ("run", "script.aro", "--url", site.url, "-o", "out.jsonl", *workers)
    with aro.start(*command, env={"KEY": min(keys)}) as process:
        assert reached.wait(30)
        process.kill()
    killed.set()
    assert not leaks(aro, keys.pop())
    keys.add(OTHER_KEY)
    assert "KEY" in aro(*command, code=None).stderr
    site.requests.clear()
    aro(*command, env={"KEY": OTHER_KEY})
    assert [path[:2] for path in site.paths] == ["/2", "/3"]
    assert len(aro.records()) == 4
    assert not leaks(aro, OTHER_KEY)


@WORKERS
def test_a_link_cannot_ask_for_the_key(aro, serve, workers):
    other = serve({"*": "hi"})
    site = serve({"*": links(f"{other.url}/?appid=__secret_KEY__", "/away?to=__secret_KEY__")})
    script = API.replace("from the <response>.", 'from the <response> with { scope: "any" }.')
    aro.run(script, "--url", site.url, *workers, env={"KEY": KEY})
    assert (len(site.paths), len(other.paths)) == (2, 1)
    assert [path[:5] for path in site.paths + other.paths if KEY[:8] in path] == ["/list"]
