import gzip
import os
import select
import signal
import socket
import tempfile
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.command import entry
from tests.support.isolated import isolated
from tests.support.server import Reply, links, redirect

READER = """
(Start: Crawler takes <url>) { Crawl the <Index> from <url>. }
(List: Index Handler) { Follow the <Page> from the <response>. }
(Save: Page Handler) {
    Parse the <seen: record> from the <response> with { text: "body" }.
    Store { url: <response: url>, text: <seen: text> } into the <page-repository>.
}
"""


def in_chromium(test):
    if not find_spec("playwright"):
        return pytest.mark.skip("Playwright is not installed")(test)
    from aro.render.chromium import installed

    return isolated(test) if installed() else pytest.mark.skip("no Chromium on PATH")(test)


@pytest.fixture(autouse=True)
def temporary(monkeypatch):
    """The commands' temporary folder. Its path is short, since Chromium puts a socket in it."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def app(code):
    """A page that shows what its code returns."""
    return f"""<body><script>
        const get = (...request) => fetch(...request).then(answer => answer.text(), () => "refused");
        (async () => {{ {code} }})().then(text => text && (document.body.innerHTML = `<p>${{text}}</p>`));
    </script>"""


def patient(code):
    """An app that is not taken for finished while its code waits for another thread of the browser."""
    return app(f"""let text;
        (async () => {{ {code} }})().then(result => text = result);
        while (!text) await get('/slow');
        return text""")


def script(code, **headers):
    return Reply(code, headers={"Content-Type": "text/javascript", **headers})


def read(aro, site, paths, *arguments, code=0):
    """Renders some pages. The result has their `texts` by final path."""
    site.pages["/"] = f"<p>{links(*paths)}"
    result = aro.crawl(
        site, "--render", "--retries", 0, "--timeout", 80, *arguments, script=READER, code=code
    )
    result.texts = {record["url"].removeprefix(site.url): record["text"] for record in aro.records()}
    return result


def why(aro, url):
    return aro("why", "script.aro", url).stdout


def processes(argument=b""):
    """The others in this test's own network namespace: those that its command started."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            ours = (folder / "ns/net").readlink() == Path("/proc/self/ns/net").readlink()
            if ours and int(folder.name) != os.getpid() and argument in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found


def all_end():
    for _ in range(300):
        if not processes():
            return True
        time.sleep(0.1)
    return False


@in_chromium
def test_pages_are_read_as_a_browser_shows_them(aro, serve):
    shared = '<body><link rel=stylesheet href="/s.css"><script src="/s.js"></script><noscript>Off</noscript>'
    pages = {
        "/one": shared,
        "/two": shared,
        "/late": app("await get('/slow'); return get('/echo', {method: 'POST', body: 'posted'})"),
        "/module": app("return (await import('/old.js')).name"),
        "/worker": patient("return new Promise(done => new Worker('/w.js').onmessage = e => done(e.data))"),
        "/cookies": Reply(app("document.cookie = 'b=2'; return get('/jar')"), headers={"Set-Cookie": "a=1"}),
        "/moves": app("location = '/hop'"),
        "/again": app("if (sessionStorage.seen) return 'twice'; sessionStorage.seen = 1; location.reload()"),
        "/pushes": app("history.pushState(0, '', '/pushed'); alert('hello'); return 'pushed'"),
        "/form": "<form method=post action=/echo><input name=a value=1></form>"
        + app("document.forms[0].submit()"),
        "/latin": Reply(
            "<meta charset=latin1><p>smør".encode("latin-1"), headers={"Content-Type": "text/html"}
        ),
        "/utf8": Reply("<p>smør €", headers={"Content-Type": "text/html"}),
        "/media": "<p>plain<img src=/i.png onerror='document.body.append(1)'><video src=/v.mp4></video>",
    }
    others = {
        "/s.js": script(gzip.compress(b"document.body.append('shared')"), **{"Content-Encoding": "gzip"}),
        "/s.css": Reply("p {}", headers={"Content-Type": "text/css"}),
        "/slow": lambda request: time.sleep(1) or "slow",
        "/echo": lambda request: request.body,
        "/old.js": redirect("/lib/new.js"),
        "/lib/new.js": script("export { name } from './name.js'"),
        "/lib/name.js": script("export const name = 'module'"),
        "/w.js": script("fetch('/slow').then(answer => answer.text()).then(postMessage)"),
        "/jar": lambda request: " ".join(sorted(request.headers["Cookie"].split("; "))),
        "/hop": redirect("/arrived"),
        "/arrived": app("return 'arrived'"),
    }
    site = serve(pages | others)
    result = read(aro, site, pages, "--cookie", "c=3")
    assert result.texts == {
        "/one": "shared",
        "/two": "shared",
        "/late": "posted",
        "/module": "module",
        "/worker": "slow",
        "/cookies": "a=1 b=2 c=3",
        "/arrived": "arrived",
        "/again": "twice",
        "/pushes": "pushed",
        "/echo": "a=1",
        "/latin": "smør",
        "/utf8": "smør €",
        "/media": "plain",
    }, result.stderr
    assert [len(site.asked(path)) for path in ("/one", "/arrived", "/s.js", "/s.css")] == [1, 1, 1, 1]
    assert set(site.paths) == {"/", *pages, *others}
    assert all(request.headers["User-Agent"].startswith("aro/") for request in site.requests)
    assert all_end()


@in_chromium
def test_a_page_has_no_way_round_the_client(aro, serve):
    private = serve({"*": "private"}, host="127.0.0.2")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        stream, datagram = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (tcp, udp))
        pages = {
            "/guarded": app(f"return await get('{private.url}/a') + ' ' + await get('/out')"),
            "/leaves": app(f"location = '{private.url}/b'"),
            "/robots": "<h1>Shop</h1>" + app("return get('/secret/data', {method: 'POST'})"),
            "/sockets": f"""<link rel=preconnect href="http://{stream}"><link rel=prefetch href="http://{stream}/">
                <iframe src="http://{stream}/"></iframe>
                <script type=speculationrules>{{"prefetch": [{{"urls": ["/secret/next"]}}]}}</script>"""
            + patient(f"""
                new WebSocket('ws://{stream}/');
                new WebTransport('https://{datagram}/').ready.catch(() => 0);
                window.open('http://{stream}/');
                navigator.sendBeacon('http://{stream}/');
                navigator.serviceWorker.register('/secret/worker.js');
                const turn = {{urls: 'turn:{stream}?transport=tcp', username: 'a', credential: 'b'}};
                const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{datagram}'}}, turn]}});
                peer.createDataChannel('x');
                await peer.setLocalDescription();
                return get('/slow')"""),
        }
        others = {
            "/out": redirect(f"{private.url}/c"),
            "/slow": lambda request: time.sleep(2) or "done",
            "/robots.txt": "User-agent: *\nDisallow: /secret/",
        }
        site = serve(pages | others)
        assert read(aro, site, pages, "--scope", "any", code=3).texts == {
            "/guarded": "refused refused",
            "/sockets": "done",
        }
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert private.requests == []
    assert not [path for path in site.paths if path.startswith("/secret/")]
    assert "/secret/data: disallowed by robots.txt" in why(aro, f"{site.url}/robots")
    assert "private address" in why(aro, f"{site.url}/leaves")


@in_chromium
def test_credentials_serve_only_the_page_of_their_origin(aro, serve, monkeypatch):

    def account(**headers):
        return lambda seen: Reply(
            seen.headers["Authorization"] or seen.headers["Cookie"] or "nobody", 200, headers
        )

    bank = serve(
        {
            "/": Reply(app("return get('/closed')"), headers={"Set-Cookie": "session=1"}),
            "/closed": account(),
            "/open": account(**{"Access-Control-Allow-Origin": "*"}),
        },
        host="127.0.0.2",
    )
    code = f"""return [
        await get('{bank.url}/closed', {{credentials: 'include'}}), await get('/bounce'),
        await get('{bank.url}/open'),
        await get('{bank.url}/open', {{method: 'DELETE'}}), await get('/own')].join(' ')"""
    other = serve({"/": app(code), "/bounce": redirect(f"{bank.url}/closed"), "/own": account()})
    statements = f"""
        Request the <a> from "{bank.url}/" with {{ wait-for: "p" }}.
        Request the <b> from "{other.url}/" with {{ wait-for: "p", headers: {{ Authorization: "other" }} }}.
        Parse the <x: select> from <a> with "p".
        Parse the <y: select> from <b> with "p".
    """
    seen = aro.value(statements, "[<x>, <y>]", "--header", "Authorization: secret")
    assert seen == [["secret"], ["refused refused nobody refused other"]]
    assert [request.method for request in bank.asked("/open")] == ["GET", "OPTIONS"]
    assert not [seen for seen in bank.requests if seen.headers["Origin"] and seen.headers["Cookie"]]


@in_chromium
def test_a_bad_page_costs_that_page_alone(aro, serve):
    reasons = {
        "/flood": (app("for (let n = 0; n < 600; n++) get('/n?' + n)"), "too many requests"),
        "/gone": (app("location = '/nowhere'"), "HTTP 404"),
        "/broken": ('<div id=app></div><script src="/lost.js"></script>', "/lost.js: HTTP 404"),
        "/huge": (app("return 'x'.repeat(200000)"), "body too large"),
    }
    site = serve({path: page for path, (page, _) in reasons.items()} | {"/good": app("return 'good'")})
    assert read(aro, site, [*reasons, "/good"], "--max-size", 100000, code=3).texts == {"/good": "good"}
    for path, (_, reason) in reasons.items():
        assert reason in why(aro, site.url + path)


@in_chromium
def test_a_page_that_never_settles_costs_that_page_alone(aro, serve):
    site = serve({"/endless": app("for (;;);"), "/good": app("return 'good'")})
    statements = f"""
        Request the <_first> from "{site.url}/good".
        Crawl the <Page> from "{site.url}/endless" with {{ render: true, timeout: 5 }}.
        Crawl the <Page> from "{site.url}/good" with {{ render: true }}.
    """
    result = aro.run(
        entry(statements) + "(Show: Page Handler) { Log <response: body> to the <console>. }", code=3
    )
    assert "<p>good</p>" in result.stdout
    assert "1  page never settled" in result.stderr


@in_chromium
def test_wait_for(aro, serve):
    late = "get('/lost'); await new Promise(done => setTimeout(done, 1500)); return 'late'"
    site = serve({"/": app(late), "/loop": app("location.reload()")})

    def request(css, url=site.url, timeout=80):
        return f'Request the <page> from "{url}" with {{ wait-for: "{css}", timeout: {timeout} }}.'

    body, missed = aro.value(request("p"), "[<page: body>, <page: missed>]")
    assert "<p>late</p>" in body
    assert missed == [f"{site.url}/lost: HTTP 404"]
    hopeless = request("blink", "https://practice.test/", timeout=1)  # that site's answer cannot time out
    assert 'wait-for "blink" never matched' in aro.run(entry(hopeless), code=1).stderr
    assert '"p[" is not a valid selector' in aro.run(entry(request("p[")), code=2).stderr
    assert "too many redirects" in aro.run(entry(request("p", f"{site.url}/loop")), code=1).stderr


@in_chromium
def test_pacing_does_not_use_up_the_time_of_a_page(aro, serve):
    site = serve({"/": app("for (const n of 'abcdefghijkl') await get('/' + n); return 'whole'"), "*": "x"})
    statement = f'Request the <page> from "{site.url}/" with {{ render: true, delay: 1, timeout: 10 }}.'
    assert "<p>whole</p>" in aro.value(statement, "<page: body>")


@pytest.mark.parametrize("part", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
@in_chromium
def test_the_crawl_goes_on_after_a_crash(aro, serve, part):
    def crash(request):
        for process in processes(part.encode()):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        return "x"

    site = serve({"/bad": app("return get('/crash')"), "/crash": crash, "/good": app("return 'good'")})
    statements = f"""
        Crawl the <Page> from ["{site.url}/", "{site.url}/bad"] with {{ render: true, retries: 0 }}.
        Request the <page> from "{site.url}/good" with {{ render: true }}.
    """
    site.pages["/"] = redirect("/text")
    site.pages["/text"] = Reply("text", headers={"Content-Type": "text/plain"})
    handler = '(Skip: Page Handler) { Log "handled" to the <console>. }'
    result = aro.run(entry(statements + "Log <page: body> to the <console>.") + handler, code=3)
    assert "<p>good</p>" in result.stdout
    assert "crashed" in why(aro, f"{site.url}/bad")


@in_chromium
def test_no_chromium_outlives_the_command(aro, serve, temporary):
    running = threading.Event()
    site = serve(
        {"/": app("await get('/running'); for (;;);"), "/running": lambda seen: running.set() or "x"}
    )
    aro.write("script.aro", entry(f'Request the <page> from "{site.url}/" with {{ render: true }}.'))
    for send, number in [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL)]:
        running.clear()
        with aro.start("run", "script.aro", start_new_session=True) as process:
            assert running.wait(60)
            assert processes(b"--type=renderer")
            send(process.pid, number)
            assert process.communicate(timeout=60)[1].strip() in ("", "Interrupted.")
        assert all_end()
        if (send, number) != (os.killpg, signal.SIGKILL):  # which leaves no one to tidy up
            assert list(temporary.iterdir()) == []


def test_a_missing_extra_stops_the_run(aro, serve):
    aro.write("hidden/playwright.py", "raise ImportError('No module named playwright')")
    result = aro.crawl(serve({"/": "x"}), "--render", env={"PYTHONPATH": str(aro.folder / "hidden")}, code=1)
    assert result.stderr.count('pip install "PATH[browser]"') == 1


@pytest.mark.skipif(not find_spec("playwright"), reason="Playwright is not installed")
def test_a_missing_or_broken_browser_stops_the_run(aro, serve):
    site = serve({"/": "x"})
    env = {"PATH": str(aro.folder), "PLAYWRIGHT_BROWSERS_PATH": str(aro.folder)}
    assert aro.crawl(site, "--render", env=env, code=1).stderr.count("needs Chromium") == 1
    aro.write("chromium", "#!/bin/sh\nexit 1").chmod(0o755)
    assert aro.crawl(site, "--render", env=env, code=1).stderr.count("cannot start") == 1


@in_chromium
def test_a_rendered_page_obeys_the_blocklist_and_can_have_its_frames(aro, serve):
    page = "<p>page<script src=/track.js></script><iframe src=/frame></iframe>"
    site = serve({"/a": page, "/frame": "<p>frame", "/track.js": script("")})
    aro.write("list.txt", "127.0.0.1/track.js")
    texts = read(aro, site, ["/a"], "--iframes", "--blacklist-file", "list.txt").texts
    assert texts["/a"].split() == ["page", "frame"]
    assert not site.asked("/track.js")
