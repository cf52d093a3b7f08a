"""Plugins that wrap the wire in an httpx transport."""

import gzip

import httpx
import pytest

import aro as api
from tests.support.command import crawler, entry
from tests.support.server import Reply, links

PLUGIN = """
import httpx
from aro import Registry

registry = Registry()

@registry.transport
def marking(inner):
    async def handle(request):
        request.headers["X-Mark"] = "yes"
        return await inner.handle_async_request(request)
    return httpx.MockTransport(handle)
"""


@pytest.fixture
def through(tmp_path):
    """Requests a URL through a transport, and gives the response's URL and body."""

    def request(wrap, url, options="{}", **flags):
        registry = api.Registry()
        registry.transport(wrap)
        statements = f"""
            Request the <r> from "{url}" with {options}.
            Return an <OK: status> with [<r: url>, <r: body>].
        """
        (script := tmp_path / "script.aro").write_text(entry(statements))
        return api.run(script, plugin=registry, **{"ignore_robots": True, "retries": 0} | flags).value

    return request


def around(handle):
    """`handle` takes the request, and the function that sends one on."""

    class Wrapper(httpx.AsyncBaseTransport):
        def __init__(self, inner):
            self.inner = inner

        async def handle_async_request(self, request):
            return await handle(request, self.inner.handle_async_request)

    return Wrapper


def test_changes_to_a_request_take_effect(serve, through):
    asked, mirror = serve(), serve({"*": "mirrored"})

    def change(request, send):
        request.url, request.method = request.url.copy_with(port=mirror.port, path="/b"), "PUT"
        request.stream = httpx.ByteStream(b"a longer body")
        request.headers["x-key"] = "k"
        del request.headers["Accept"]
        return send(request)

    got = through(around(change), f"{asked.url}/a", '{ method: "POST", body: "x" }')
    assert got == [f"{asked.url}/a", "mirrored"]
    (seen,) = mirror.requests
    assert (seen.method, seen.path, seen.body) == ("PUT", "/b", b"a longer body")
    assert [seen.headers[name] for name in ("Host", "X-Key", "Accept")] == [
        f"127.0.0.1:{mirror.port}",
        "k",
        None,
    ]
    assert asked.requests == []


def test_a_new_request_is_sent_but_only_where_the_guard_allows(serve, through):
    site = serve({"/new": lambda request: request.body})

    def to(url):
        return around(lambda request, send: send(httpx.Request("POST", url, content=b"sent")))

    assert through(to(f"{site.url}/new"), site.url)[1] == "sent"
    for url, reason in {
        f"http://localhost:{site.port}/": "private address",
        "file:///none": "bad URL",
    }.items():
        with pytest.raises(api.AroError, match=reason):
            through(to(url), site.url)
    assert site.paths == ["/new"]


def test_the_guard_holds_for_a_transport_with_its_own_connections(serve, through):
    site = serve({"/": "home"})
    site.pages["/out"] = Reply("", 302, {"Location": f"http://localhost:{site.port}/inner"})
    assert through(lambda inner: httpx.AsyncHTTPTransport(), site.url)[1] == "home"
    with pytest.raises(api.AroError, match="private address"):
        through(lambda inner: httpx.AsyncHTTPTransport(), f"{site.url}/out")
    assert site.paths == ["/", "/out"]


def test_a_transport_may_read_and_replace_a_compressed_body_within_the_limit(serve, through, tmp_path):
    def packed(body):
        return Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"})

    async def shout(request, send):
        response = await send(request)
        return httpx.Response(200, headers=response.headers, content=(await response.aread()).upper())

    site, recording = serve({"/": packed(b"hi"), "/bomb": packed(bytes(2**23))}), str(tmp_path / "a.warc.gz")
    assert through(around(shout), site.url, record=recording)[1] == "HI"
    assert through(around(shout), site.url, replay=recording)[1] == "HI"
    with pytest.raises(api.AroError, match="body too large"):
        through(around(shout), f"{site.url}/bomb", max_size=1000)


def test_httpx_s_exceptions_pass_both_ways(serve, through):
    site, errors = serve({"/": lambda request: None}), [httpx.ReadTimeout("slow")]

    def flaky(request):
        if errors:
            raise errors.pop()
        return httpx.Response(200, text="at last")

    assert through(lambda inner: httpx.MockTransport(flaky), site.url, retries=1)[1] == "at last"

    async def fall_back(request, send):
        try:
            return await send(request)
        except httpx.TransportError:
            return httpx.Response(200, text="stand-in")

    assert through(around(fall_back), site.url)[1] == "stand-in"
    with pytest.raises(api.AroError, match="connection lost"):
        through(lambda inner: inner, site.url)


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (lambda inner: httpx.BaseTransport(), "returned a synchronous transport"),
        (lambda inner: None, "returned no transport"),
        (
            lambda inner: httpx.MockTransport(lambda request: 1 / 0),
            "transport plugin failed .ZeroDivisionError",
        ),
    ],
)
def test_a_broken_transport_is_named(through, wrap, message):
    with pytest.raises(api.AroError, match=message):
        through(wrap, "https://practice.test/")


@pytest.mark.parametrize("command", ["run", "workers", "fetch", "batch", "repl"])
def test_every_command_uses_it(aro, serve, command):
    site = serve({"/": "<p>home" + links(*"abcdefgh"), "*": "leaf"})
    aro.write("script.aro", crawler())
    arguments, typed = {
        "run": (["run", "script.aro", "--url", site.url], None),
        "workers": (["run", "script.aro", "--url", site.url, "--workers", 2], None),
        "fetch": (["fetch", site.url], None),
        "batch": (["batch", "-"], site.url),
        "repl": (["repl"], f'Request the <r> from "{site.url}".\n'),
    }[command]
    aro(*arguments, "--plugin", aro.write("mark.py", PLUGIN), input=typed)
    assert site.asked("/")
    assert {request.headers["X-Mark"] for request in site.requests} == {"yes"}
