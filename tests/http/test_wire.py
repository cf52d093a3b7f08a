"""Odd but readable responses, TLS, proxies and connections, against servers on loopback."""

import asyncio
import gzip
import selectors
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import h2.config
import h2.connection
import h2.events
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from aro.http.compression import Decompressor
from aro.http.errors import FetchError, Skipped
from aro.http.guard import Guard
from aro.http.message import header_bytes, header_text
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.transport import Network
from aro.http.wire import multi, routes
from aro.settings import Settings
from tests.support.server import Reply, redirect

OK = b"HTTP/1.1 200 OK\r\n"
PAGE = b"<p>the page"
LENGTH = b"Content-Length: 11\r\n"
CHUNKS = b"b\r\n" + PAGE + b"\r\n0\r\n"
ANYWHERE = Guard(lambda hostname: True)


def raw(data):
    return lambda request: request.connection.sendall(data)


def send(network, url, method="GET", fields=None, body=None, seconds=20, proxy=None):
    prepared = PreparedRequest(method, url, fields or {}, body, Settings(), proxy)
    return network.send(prepared, Request(url, method), seconds)


def run(steps, guard=ANYWHERE, **options):
    async def main():
        network = Network(guard, **options)
        try:
            return await steps(network)
        finally:
            await network.close()

    return asyncio.run(main())


@pytest.fixture(params=["direct", "through a layer", "as on Windows"])
def get(request, monkeypatch):
    if request.param == "as on Windows":
        monkeypatch.setattr("aro.http.wire.open_multi", multi.ThreadMulti)
    archives = [lambda inner: inner] if request.param == "through a layer" else []
    return lambda url, **details: run(lambda network: send(network, url, **details), archives=archives)


def fetch(url, guard=ANYWHERE, **details):
    return run(lambda network: send(network, url, **details), guard)


@pytest.fixture
def listen():
    """Starts a TCP server that calls a function with each connection, and gives its port."""
    with ExitStack() as servers:

        def start(talk):
            handler = type("Handler", (BaseRequestHandler,), {"handle": lambda self: talk(self.request)})
            server = servers.enter_context(ThreadingTCPServer(("127.0.0.1", 0), handler))
            servers.callback(server.shutdown)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            return server.server_address[1]

        yield start


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA(key_type=trustme.KeyType.RSA)
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return trusted


def tls(authority, name="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name, key_type=trustme.KeyType.RSA).configure_cert(context)
    return context


ODD = {
    "excess": OK + LENGTH + b"\r\n" + PAGE + b"\r\nmore",
    "space-before-colon": OK + b"X-A : a\r\n" + LENGTH + b"\r\n" + PAGE,
    "space-in-name": OK + b"X A: a\r\n" + LENGTH + b"\r\n" + PAGE,
    "length-twice": OK + LENGTH * 2 + b"\r\n" + PAGE,
    "length-list": OK + b"Content-Length: 11, 11\r\n\r\n" + PAGE,
    "length-and-chunks": OK + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKS + b"\r\n",
    "identity": OK + b"Transfer-Encoding: identity\r\n" + LENGTH + b"\r\n" + PAGE,
    "many-headers": OK + b"".join(b"X-%d: a\r\n" % n for n in range(300)) + LENGTH + b"\r\n" + PAGE,
    "long-header": OK + b"X-A: " + b"a" * 70_000 + b"\r\n" + LENGTH + b"\r\n" + PAGE,
    "bare-line-feeds": b"HTTP/1.0 200\nX-A: a\n\n" + PAGE,
    "folded": OK + b"X-A: a\r\n b\r\n" + LENGTH + b"\r\n" + PAGE,
    "interim": b"HTTP/1.1 103 Early Hints\r\nContent-Encoding: gzip\r\n\r\n" + OK + LENGTH + b"\r\n" + PAGE,
    "trailer": OK + b"Transfer-Encoding: chunked\r\n\r\n" + CHUNKS + b"Content-Encoding: gzip\r\n\r\n",
    "text-after-gzip": OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE) + b"<!-- cached -->",
}


def test_odd_responses_are_read(serve, get):
    site = serve({f"/{name}": raw(data) for name, data in ODD.items()})
    assert {name: get(f"{site.url}/{name}").content for name in ODD} == dict.fromkeys(ODD, PAGE)
    assert get(f"{site.url}/folded").fields["x-a"] == "a b"


@pytest.mark.parametrize("rest", [b"Content-Length: 99\r\n\r\n", b"Content-Encoding: gzip\r\n\r\nplain"])
def test_a_redirect_needs_no_body(serve, get, rest):
    site = serve({"/": raw(b"HTTP/1.1 302 Found\r\nLocation: /next\r\n" + rest)})
    assert get(f"{site.url}/").fields["location"] == "/next"
    assert site.paths == ["/"]


def test_a_large_body_arrives_whole_and_a_silent_server_times_out(serve, get):
    body, over = bytes(range(256)) * 50_000, threading.Event()
    site = serve({"/": Reply(body), "/silent": lambda request: over.wait(20) and None})
    assert get(f"{site.url}/").content == body
    with pytest.raises(FetchError, match="timed out"):
        get(f"{site.url}/silent", seconds=0.1)
    over.set()


def test_a_url_is_sent_as_written(serve):
    site, paths = serve({"*": "page"}), ["/a?", "/a//b%2f%zz?x=[1]|{2}", "/a??"]

    async def steps(network):
        for path in paths:
            await send(network, site.url + path)

    run(steps)
    assert site.paths == paths


def test_nothing_of_one_request_stays_for_the_next(serve):
    site = serve({"*": "page"})
    asked = [
        ("POST", {"X-A": "", "X-B": "é"}, b"a\0b"),
        ("GET", {}, None),
        ("HEAD", {}, None),
        ("PUT", {}, bytes(2**21)),
        ("DELETE", {}, None),
        ("GET", {}, b"query"),
        ("POST", {}, None),
        ("GET", {}, None),
    ]

    async def steps(network):
        return [(await send(network, f"{site.url}/", *each)).content for each in asked]

    assert run(steps) == [b"" if method == "HEAD" else b"page" for method, _, _ in asked]
    assert [(seen.method, seen.body) for seen in site.requests] == [(m, body or b"") for m, _, body in asked]
    assert [set(seen.headers) - {"Host", "Content-Length"} for seen in site.requests] == [
        set(fields) for _, fields, _ in asked
    ]
    assert len({seen.connection for seen in site.requests}) == 1


def test_a_post_is_not_repeated_when_a_reused_connection_closes(serve):
    site = serve({"/": "page", "/order": lambda request: None})

    async def steps(network):
        await send(network, f"{site.url}/")
        await send(network, f"{site.url}/order", "POST", body=b"one")

    with pytest.raises(FetchError, match="connection lost"):
        run(steps)
    assert site.paths == ["/", "/order"]


def test_a_cancelled_request_frees_its_connection(serve):
    arrived, closed = threading.Event(), threading.Event()
    site = serve({"/": "page", "/slow": lambda r: arrived.set() or r.connection.recv(1) or closed.set()})

    async def steps(network):
        slow = asyncio.ensure_future(send(network, f"{site.url}/slow"))
        await asyncio.to_thread(arrived.wait, 20)
        slow.cancel()
        return await asyncio.to_thread(closed.wait, 20), (await send(network, f"{site.url}/")).content

    assert run(steps) == (True, b"page")


def test_a_header_cannot_add_a_line(serve):
    site = serve()
    with pytest.raises(FetchError, match="line break"):
        fetch(f"{site.url}/", fields={"X-A": "a\r\nX-B: b"})
    assert site.requests == []


def test_netrc_is_not_read(serve, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login me password word")
    monkeypatch.setenv("HOME", str(tmp_path))
    site = serve({"/": "page"})
    fetch(f"{site.url}/")
    assert "Authorization" not in site.requests[0].headers


def test_idle_connections_are_capped(serve, monkeypatch):
    monkeypatch.setattr(multi, "MAX_CONNECTIONS", 3)
    sites = [serve({"/": "page"}) for _ in range(8)]

    def is_open(connection):
        with suppress(OSError):
            return connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1) == b"\1"
        return False

    async def steps(network):
        for site in sites:
            await send(network, f"{site.url}/")
        return sum(is_open(site.requests[0].connection) for site in sites)

    if not hasattr(socket, "TCP_INFO"):
        pytest.skip("needs Linux")
    assert run(steps) == 3


def test_the_guard_judges_each_connection_whatever_was_resolved_before(serve, monkeypatch):
    async def unjudged(self, hostname):
        return [hostname]

    site = serve({"/": "secret"})
    monkeypatch.setattr(routes.Routes, "_resolve", unjudged)
    with pytest.raises(Skipped, match="private address"):
        fetch(f"http://localhost:{site.port}/", Guard(lambda hostname: False))
    assert site.requests == []


def test_each_address_of_a_name_is_tried(serve, monkeypatch):
    site = serve({"/": "page"})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.2", site.port))
        answer = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (f"127.0.0.{n}", 0)) for n in (2, 1)]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: answer)
        assert fetch(f"http://shop.localhost:{site.port}/").content == b"page"


@pytest.mark.parametrize("cipher", ["ECDHE-RSA-AES128-SHA", "AES128-GCM-SHA256"])
def test_older_ciphers(serve, authority, cipher):
    context = tls(authority)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(cipher)
    assert fetch(serve({"/": "page"}, tls=context).url + "/").content == b"page"


def test_a_tls_failure_names_its_cause(serve, authority, tmp_path):
    leaf, incomplete = (
        authority.create_child_ca().issue_cert("127.0.0.1"),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
    )
    (tmp_path / "leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    incomplete.load_cert_chain(tmp_path / "leaf.pem")
    causes = {
        serve(tls=incomplete).url: "did not send its intermediate certificate",
        serve(tls=tls(authority, "other.test")).url: "no alternative certificate subject name",
        serve().url.replace("http:", "https:"): "use http://",
    }
    for url, cause in causes.items():
        with pytest.raises(FetchError) as caught:
            fetch(f"{url}/")
        assert cause in f"{caught.value.message} {caught.value.hint}"


def test_http_2(listen, authority, get):
    context = tls(authority)
    context.set_alpn_protocols(["h2"])

    def talk(plain):
        server = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        server.initiate_connection()
        with suppress(OSError), context.wrap_socket(plain, server_side=True) as secure:
            while data := secure.recv(2**16):
                for event in server.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        server.send_headers(event.stream_id, [(":status", "200"), ("x-a", "b")])
                        server.send_data(event.stream_id, PAGE, end_stream=True)
                secure.sendall(server.data_to_send())

    response = get(f"https://127.0.0.1:{listen(talk)}/")
    assert (response.status, response.fields, response.content) == (200, {"x-a": "b"}, PAGE)


def relay(client, port):
    with socket.create_connection(("127.0.0.1", port)) as server, selectors.DefaultSelector() as both:
        both.register(client, selectors.EVENT_READ, server)
        both.register(server, selectors.EVENT_READ, client)
        with suppress(OSError):
            while data := (ready := both.select()[0][0]).fileobj.recv(2**16):
                ready.data.sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_and_the_guard_behind_it(serve, listen, scheme):
    site, ports = serve({"/": "page"}), []

    def talk(client):
        client.recv(300)
        client.sendall(b"\5\0")
        ports.append(int.from_bytes(client.recv(300)[-2:]))
        client.sendall(b"\5\0\0\1" + bytes(6))
        relay(client, site.port)

    proxy = f"{scheme}://127.0.0.1:{listen(talk)}"
    assert fetch(f"{site.url}/", proxy=proxy).content == b"page"
    with pytest.raises(Skipped, match="private address"):
        fetch(f"http://localhost:{site.port}/", Guard(lambda hostname: False), proxy=proxy)
    assert ports == [site.port]


def test_a_tunnel_s_own_answer_is_never_the_response(serve, listen, authority):
    site = serve({"/": Reply("gone", 404)}, tls=tls(authority))

    def answering(status):
        def talk(client):
            client.recv(2**16)
            client.sendall(b"HTTP/1.1 %d X\r\nLocation: /proxy\r\n\r\n" % status)
            if status == 200:
                relay(client, site.port)

        return f"127.0.0.1:{listen(talk)}"

    response = fetch(f"{site.url}/", proxy=answering(200))
    assert (response.status, response.fields.get("location")) == (404, None)
    with pytest.raises(FetchError, match=r"proxy refused \(it answered 302"):
        fetch(f"{site.url}/", proxy=answering(302))


@pytest.mark.parametrize(
    ("no_proxy", "body"), [("a.test, 127.0.0.0/8", b"direct"), ("*", b"direct"), ("10.0.0.0/8", b"proxied")]
)
def test_no_proxy(serve, monkeypatch, no_proxy, body):
    monkeypatch.setenv("http_proxy", serve({"*": "proxied"}).url)
    monkeypatch.setenv("no_proxy", no_proxy)
    assert fetch(serve({"/": "direct"}).url + "/").content == body


def test_a_proxy_is_sent_the_whole_url_as_written(serve):
    proxy, url = serve({"*": "page"}), f"{serve().url}/a%2fb"
    fetch(url, proxy=proxy.url)
    assert proxy.paths == [url]


def test_each_request_may_have_its_own_proxy(serve):
    site, first, second = (serve({"*": name}) for name in ("direct", "first", "second"))

    async def steps(network):
        proxies = (first.url, None, second.url)
        return [(await send(network, f"{site.url}/", proxy=proxy)).content for proxy in proxies]

    assert run(steps) == [b"first", b"direct", b"second"]


def test_a_login_on_one_port_holds_on_another(aro, serve):
    inside = serve({"/": lambda request: request.headers["Cookie"].encode("latin-1").hex()})
    door = serve({"/": redirect(inside.url, **{"Set-Cookie": "name=Ren\xe9"})})
    got = aro.value(f'Request the <r> from "{door.url}".', "<r: body>", "--cookie", "mine=1")
    assert bytes.fromhex(got) == b"name=Ren\xe9"


def test_a_plain_request_imports_neither_httpx_nor_aiohttp(serve):
    program = (
        "import sys, aro.cli\ntry: aro.cli.main()\nfinally: print({'httpx', 'aiohttp'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "fetch", serve({"/": "<p>the page"}).url]
    assert subprocess.run(command, capture_output=True, text=True).stdout.split() == ["the", "page", "set()"]


@given(st.binary() | st.text(st.characters(min_codepoint=0xF770, max_codepoint=0xF810)).map(str.encode))
def test_any_cookie_can_be_stored_as_text_and_sent_back(value):
    assert header_bytes(header_text(value).encode().decode()) == value


@given(
    st.lists(st.binary(), min_size=1, max_size=3),
    st.sampled_from([b"", b"\n", b"<!-- -->"]),
    st.integers(1, 40),
)
def test_gzip_reads_the_same_however_it_is_cut_into_chunks(members, after, size):
    data, decompressor = b"".join(map(gzip.compress, members)) + after, Decompressor("gzip")
    pieces = [piece for at in range(0, len(data), size) for piece in decompressor.feed(data[at : at + size])]
    decompressor.finish()
    assert b"".join(pieces) == b"".join(members)
