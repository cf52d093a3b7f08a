"""What a page cannot make aro do."""

import asyncio
import base64
import socket
import ssl

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.http.client import Client
from aro.http.errors import Skipped
from aro.http.guard import Guard, is_private
from aro.http.request import Request
from aro.http.transport import Network
from aro.settings import Settings
from aro.trusted import TrustedInputs
from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect


def test_tls_is_verified(aro, serve):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = serve({"/": "home"}, tls=context)
    assert "TLS certificate not trusted" in aro.crawl(site, code=1).stderr
    trusted = aro.write("ca.pem", authority.cert_pem.bytes())
    assert aro.crawl(site, env={"SSL_CERT_FILE": str(trusted)}).paths == ["/"]


def test_a_page_cannot_lead_to_a_private_host_that_the_user_did_not_name(aro, serve):
    inner = serve({"*": "secret"})
    hidden = f"http://localhost:{inner.port}"
    site = serve({"/": links(f"{hidden}/a", "/hop"), "/hop": redirect(f"{hidden}/b")})
    assert "2  private address" in aro.crawl(site, "--scope", "any").stderr
    assert inner.requests == []
    assert len(aro.crawl(site, "--scope", "any", "--allow-private").paths) == 3


def test_hosts_in_the_script_or_in_a_list_are_named(aro, serve):
    site = serve({"/": "home"})
    aro.write("urls.txt", f"http://LOCALHOST:{site.port}/")
    assert aro.value('Read the <url> from "urls.txt". Request the <r> from <url>.', "<r: body>") == "home"
    assert aro.value(f'Request the <r> from "http://localhost:${{{site.port}}}/".', "<r: body>") == "home"


@pytest.mark.parametrize("host", ["innocent.example", "127.0.0.1"])
def test_the_guard_judges_the_address_and_not_the_name(serve, monkeypatch, host):
    site = serve({"*": "secret"})
    answer = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", site.port))]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **options: answer)

    async def fetch():
        client = Client(Network(Guard(lambda hostname: False)), {})
        try:
            await client.fetch(Request(f"http://{host}:{site.port}/"), Settings())
        finally:
            await client.close()

    with pytest.raises(Skipped, match="private address"):
        asyncio.run(fetch())
    assert site.requests == []


def test_which_addresses_are_private():
    private = "10.1.2.3 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::"
    private += " fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    assert all(map(is_private, private.split()))
    assert not any(map(is_private, ["1.2.3.4", "2600::1", "::ffff:1.2.3.4"]))


def test_credentials_stay_with_their_origin_and_out_of_messages(aro, serve):
    other = serve({"*": "elsewhere"})
    home = Reply(links("/me", "/out", "/gone", f"{other.url}/linked"), headers={"Set-Cookie": "jar=secret-4"})
    site = serve({"/": home, "/me": redirect("/me/"), "/me/": "me", "/out": redirect(other.url)})
    script = crawler(options='{ scope: "any", headers: { x-own: "secret-3" } }')
    url = site.url.replace("://", "://reader:secret-0@")
    flags = ["--cookie", "s=secret-1", "--header", "X-Key: secret-2", "-o", "out.jsonl"]
    result = aro.run(script, "--url", url, *flags)
    (seen,) = site.asked("/me/")
    assert seen.headers["Cookie"] == "s=secret-1; jar=secret-4"
    assert (seen.headers["X-Key"], seen.headers["X-Own"]) == ("secret-2", "secret-3")
    assert seen.headers["Authorization"] == f"Basic {base64.b64encode(b'reader:secret-0').decode()}"
    assert len(other.paths) == 2
    sent = {name for request in other.requests for name in request.headers}
    assert sent == {"Host", "User-Agent", "Accept", "Accept-Encoding", "Cookie", "Referer"}
    assert {request.headers["Referer"] for request in other.requests} == {site.url + "/", None}
    assert {request.headers["Cookie"] for request in other.requests} == {"jar=secret-4"}  # the same host
    assert "secret" not in result.stdout + result.stderr + aro.read("out.jsonl")


def test_a_request_s_own_headers_and_body_do_not_follow_a_redirect_away(aro, serve):
    other = serve({"*": "elsewhere"})
    site = serve({"/out": redirect(other.url), "/post": redirect(other.url, 307)})
    script = entry(f"""
        Request the <a> from "{site.url}/out" with {{ headers: {{ x-key: "k" }} }}.
        Request the <b> to "{site.url}/post" with {{ form: {{ password: "p" }} }}.
    """)
    assert "would send the request's body" in aro.run(script, code=1).stderr
    assert [(request.method, request.headers["X-Key"]) for request in other.asked("/")] == [("GET", None)]


def test_a_cookie_for_localhost_is_sent(aro, serve):
    site = serve({"/": "home"})
    aro.run(crawler(), "--url", f"http://localhost:{site.port}", "--cookie", "k=v")
    assert site.asked("/")[0].headers["Cookie"] == "k=v"


def test_a_secret_from_the_environment_is_hidden_in_messages(aro, serve):
    script = crawler('Follow the <Page> from "/gone?key=${<env: KEY>}".')
    said = aro.crawl(serve({"/": "home"}), script=script, env={"KEY": "hush-hush"}).stderr
    assert "/gone?key=•••" in said


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_proxy(aro, serve, by_flag):
    proxy = serve({"*": "through the proxy"})
    target = serve()
    address = f"http://me:word@localhost:{proxy.port}"
    flags, env = (["--proxy", address], {}) if by_flag else ([], {"http_proxy": address})
    request = f'Request the <r> from "{target.url}/a".'
    assert aro.value(request, "<r: body>", *flags, env=env) == "through the proxy"
    assert proxy.paths[-1] == f"{target.url}/a"
    assert proxy.requests[-1].headers["Proxy-Authorization"].startswith("Basic ")
    assert target.requests == []


@pytest.mark.parametrize("path", ['"out/${name}.txt"', '"out" ++ "/" ++ <name>', "<name>", "<absolute>"])
def test_a_page_cannot_steer_a_write(aro, serve, tmp_path_factory, path):
    outside = tmp_path_factory.mktemp("outside") / "file"
    site = serve({"/": f"<h1>../escaped</h1><h2>{outside}</h2>"})
    handler = f"""
        Parse the <found: record> from the <response> with {{ name: "h1", absolute: "h2" }}.
        Extract the <name> from <found: name>. Extract the <absolute> from <found: absolute>.
        Write "x" to {path}.
    """
    assert "leaves the folder" in aro.crawl(site, script=crawler(handler), code=3).stderr
    assert not outside.exists()
    assert not list(aro.folder.parent.glob("escaped*")) + list(aro.folder.glob("escaped*"))


@pytest.mark.parametrize("path", ['"${{name}}{}"', '<name> ++ "{}"', '<body> when <body> contains "{}"'])
def test_only_the_start_of_a_path_names_a_folder(aro, serve, tmp_path_factory, path):
    outside = tmp_path_factory.mktemp("outside") / "file"
    statements = f"""
        Request the <page> from "{serve({"/": str(outside)}).url}". Extract the <body> from <page: body>.
        Create the <name> with "". Write "x" to {path.format(outside)}.
    """
    assert "leaves the folder" in aro.run(entry(statements), code=1).stderr
    assert not outside.exists()


def test_the_user_may_name_any_folder(aro, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    script = entry(f'Write 1 to "../{outside.name}/${{1}}.txt". Write 2 to <parameter: dir> ++ "/2.txt".')
    aro.run(script, "--dir", outside)
    assert sorted(path.name for path in outside.iterdir()) == ["1.txt", "2.txt"]


@given(st.sampled_from(["out/", "../out/", "/srv/out/"]), st.text("./ao", min_size=1, max_size=12))
def test_no_name_leaves_its_folder(folder, name):
    user = TrustedInputs()
    for written in (folder, "/", "."):
        user.add(written)
    try:
        path = user.writable(folder + name)
    except AroError:
        assert ".." in name
    else:
        assert path.resolve().is_relative_to(user.writable(folder).resolve())


def test_a_page_cannot_steer_the_terminal(aro, serve):
    site = serve({"/": "<h1>a\x1b[2J\x07\u009bb</h1>"})
    handler = """
        Parse the <found: record> from the <response> with { title: "h1" }.
        Log <found> to the <console>.
        Store <found> into the <page-repository>.
    """
    for flags in [(), ("-o", "-")]:
        result = aro.run(crawler(handler), "--url", site.url, *flags)
        assert "[2J" in result.stdout
        assert not set("\x1b\x07\x9b") & set(result.stdout + result.stderr)


def test_a_flag_s_headers_stay_home_when_a_run_starts_in_the_middle(aro, serve):
    other = serve({"/": Reply("", 500)})
    site = serve({"/": Reply(links(other.url, "/closed"), headers={"Set-Cookie": "sid=old"})})
    script = crawler(options='{ scope: "any", retries: 0 }').replace("from <url>", f'from "{site.url}"')
    script = script.replace(" takes <url>", "")
    aro.run(script, "--header", "X-Key: secret", code=3)
    aro.run(script, "--header", "X-Key: secret", "--cookie", "sid=new", "--retry-failed", code=3)
    assert [request.headers["X-Key"] for request in other.asked("/")] == [None, None]
    assert [request.headers["Cookie"] for request in site.asked("/closed")] == ["sid=old", "sid=new"]


def test_a_crawl_s_headers_end_with_it(aro, serve):
    site = serve({"*": "page"})
    crawls = "".join(
        f'Crawl the <Page> from "{site.url}/{x}" with {{ headers: {{ lang: "{x}" }} }}.' for x in "ab"
    )
    aro.run(entry(f'{crawls} Request the <r> from "{site.url}/c".') + "(Read: Page Handler) { }")
    assert [site.asked(path)[0].headers["Lang"] for path in ("/a", "/b", "/c")] == ["a", "b", None]


def test_a_number_in_a_flag_names_no_host():
    user = TrustedInputs()
    for value in ("0", "2130706433", "localhost:8000"):
        user.add_host(value)
    assert [user.names_host(name) for name in ("0.0.0.0", "127.0.0.1", "localhost")] == [False, False, True]


def test_a_downloaded_list_names_no_host(aro, serve):
    inner = serve({"*": "secret"})
    site = serve({"/list.txt": f"http://localhost:{inner.port}/"})
    script = entry(f"""
        Download the <file> from "{site.url}/list.txt" to "got/".
        Read the <url> from <file: path>.
        Request the <r> from <url>.
    """)
    assert "private address" in aro.run(script, code=1).stderr


def test_a_download_that_is_not_repeated_still_takes_the_flag_s_headers_and_gives_its_login(aro, serve):
    files, other = serve({"/list.txt": "text", "/": Reply("", 500)}), serve({"/": Reply("", 500)})
    script = entry(f"""
        Download the <_file> from "{files.url.replace("//", "//me:hunter2@")}/list.txt" to "files/".
        Crawl the <Page> from ["{other.url}", "{files.url}", "{files.url}/list.txt"] with {{ retries: 0 }}.
    """)
    for flags in [(), ("--retry-failed",)]:
        aro.run(script + "(Rest: Page Handler) { }", "--header", "X-Key: secret", *flags, code=None)
    assert [request.headers["X-Key"] for request in other.asked("/")] == [None, None]
    assert [bool(request.headers["Authorization"]) for request in files.asked("/")] == [True, True]
    assert not any(b"hunter2" in file.read_bytes() for file in aro.folder.glob(".aro/*.sqlite*"))
