import gzip
import json

import pytest

from tests.support.command import entry
from tests.support.server import Reply, redirect

TOKEN = "k7Qz/9xW+pL2mN4vB8cD1fG="
CLAIMS = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ."
SIGNATURE = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
PLAIN = {"token_type": "bearer_token", "session_expires": "2030-01-01T00:00:00Z", "key": "PROJECT-1234"}


def as_json(value):
    body = gzip.compress(json.dumps(value).replace("/", r"\/").encode())
    return Reply(body, headers={"Content-Type": "application/json", "Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("answer", "token", "secret", "kept"),
    [
        (
            as_json({"data": {"accessToken": TOKEN}, **PLAIN}),
            "<login: body.data.accessToken>",
            TOKEN,
            PLAIN.values(),
        ),
        (as_json({"access": CLAIMS + SIGNATURE}), "<login: body.access>", SIGNATURE, [CLAIMS]),
        (Reply(TOKEN, headers={"Content-Type": "text/plain"}), "<login: body>", TOKEN, []),
        (
            Reply("Authenticated", headers={"X-Auth-Token": TOKEN}),
            "<login: headers.x-auth-token>",
            TOKEN,
            ["Authenticated"],
        ),
    ],
    ids=["JSON", "JWT", "text", "header"],
)
def test_a_recording_replays_without_the_token_of_its_login(aro, serve, answer, token, secret, kept):
    site = serve({"/login": answer, "*": lambda seen: as_json({"name": "Ann", "echo": seen.body.decode()})})
    script = entry(f"""
        Request the <login> from "{site.url}/login" with {{ form: {{ password: "opensesame" }} }}.
        Request the <me> from "{site.url}/me" with {{ query: {{ t: {token} }}, body: {{ t: {token} }} }}.
        Log <me: body.name> to the <console>.""")
    assert aro.run(script, "--record", "site.warc.gz").stdout == "Ann\n"
    recorded = gzip.decompress((aro.folder / "site.warc.gz").read_bytes())
    assert secret[-14:-1].encode() in site.requests[-1].body
    assert secret[-14:-1].encode() not in recorded
    assert all(text.encode() in recorded for text in (*kept, '"echo"'))
    asked = len(site.requests)
    assert aro.run(script, "--replay", "site.warc.gz").stdout == "Ann\n"
    assert len(site.requests) == asked


def test_a_renewed_token_is_hidden_and_a_list_of_tokens_is_data(aro, serve):
    coins = [{"token": f"0x1f9840a85d5af5bf1d{number}"} for number in range(2)]
    site = serve({"/auth/refresh": as_json({"access_token": SIGNATURE}), "/tokens": as_json(coins)})
    requests = f"""Request the <new> from "{site.url}/auth/refresh" with {{ method: "POST" }}.
        Request the <coins> from "{site.url}/tokens"."""
    bodies = "[<new: body.access_token>, <coins: body>]"
    assert aro.value(requests, bodies, "--record", "site.warc.gz") == [SIGNATURE, coins]
    token, replayed = aro.value(requests, bodies, "--replay", "site.warc.gz")
    assert token.startswith("redacted")
    assert replayed == coins


def recording(aro):
    return gzip.decompress((aro.folder / "site.warc.gz").read_bytes()).decode()


@pytest.mark.parametrize(
    "markup",
    [
        "<script>localStorage.setItem('token', '%s')</script>",
        '<script>window["apiKey"] = "%s"</script>',
        r'<script>push("{\"accessToken\":\"%s\"}")</script>',
        '<div data-page="{&quot;auth_token&quot;:&quot;%s&quot;}">',
        "<body data-token='%s'>",
        '<meta content="%s" name="api-token">',
        "<input type=hidden name=access_token value=%s>",
    ],
)
def test_a_token_in_the_page_after_a_login_is_hidden(aro, serve, markup):
    site = serve(
        {"/login": redirect("/home", 303), "/home": f"<h1>Hello</h1>{markup % SIGNATURE}", "*": "Ann"}
    )
    script = entry(f"""
        Request the <home> from "{site.url}/login" with {{ form: {{ password: "opensesame" }} }}.
        Compute the <token: find> from <home: body> by /dBj[\\w-]+|redacted\\w+/.
        Request the <me> from "{site.url}/me" with {{ query: {{ t: <token> }} }}.
        Log <me: body> to the <console>.""")
    assert aro.run(script, "--record", "site.warc.gz").stdout == "Ann\n"
    assert SIGNATURE in site.requests[-1].path
    assert SIGNATURE not in recording(aro)
    assert aro.run(script, "--replay", "site.warc.gz").stdout == "Ann\n"


def test_with_a_cookie_only_the_secrets_of_a_page_are_hidden(aro, serve):
    session, kept = "f3a9c1d87be24650aa17", ["0x1f9840a85d5af5bf1d1762f925", "Zm9yZ2VyeS1ndWFyZDEyMzQ1"]
    page = f"""<meta name="csrf-token" content="{kept[1]}"><a href="/cart?s={session}">Cart</a>
        <script>state = {{ token: "{kept[0]}", user: {{ refreshToken: "{SIGNATURE}" }} }}</script>"""
    url = serve({"/": page}).url
    aro("fetch", url, "--cookie", f"PHPSESSID={session}", "--record", "site.warc.gz")
    assert [text in recording(aro) for text in (session, SIGNATURE, *kept)] == [False, False, True, True]
    aro("fetch", url, "--record", "site.warc.gz")
    assert page in recording(aro)


def test_a_page_that_repeats_a_token_of_its_own_address_replays(aro, serve):
    url = serve({"*": f"<h1>Shared</h1><p data-access-token='{SIGNATURE}'>"}).url + f"/?share={SIGNATURE}"
    aro("fetch", url, "--cookie", "theme=dark", "--record", "site.warc.gz")
    assert "Shared" in aro("fetch", url, "--replay", "site.warc.gz").stdout


FOLLOWING = """(Start: Demo) { Crawl the <Page> from "%s". }
(Read: Page Handler) {
    Parse the <page: record> from the <response> with { id: "h1" }.
    Store the <page> into the <page-repository>.
    Follow the <Page> from the <response> with "a".
}"""


def assert_replays(aro, url, count, *flags):
    for mode in ("--record", "--replay"):
        aro.run(FOLLOWING % url, mode, "site.warc.gz", "--concurrency", 1, "-o", "out.jsonl", *flags)
        assert len(aro.records("out.jsonl")) == count


@pytest.mark.parametrize("cookie", ["PHPSESSID", "theme"])
def test_a_token_that_was_seen_before_the_first_cookie_replays(aro, serve, cookie):
    first = f'<h1>Home</h1><a href="/a">A</a><a href="/b?s={SIGNATURE}">B</a>'
    site = serve(
        {
            "/": Reply(first, headers={"Set-Cookie": f"{cookie}={SIGNATURE}"}),
            "/a": f'<h1>A</h1><script>start({{ accessToken: "{SIGNATURE}" }})</script>',
            "*": "<h1>B</h1>",
        }
    )
    assert_replays(aro, site.url, 3)
    assert (SIGNATURE in recording(aro)) is (cookie == "theme")


def test_links_with_tokens_replay_long_after_their_page(aro, serve):
    def page(request):
        if "?" in request.path or request.path == "/robots.txt":
            return f"<h1>{request.path[:6]}</h1>"
        tokens = [f"{SIGNATURE}{request.path[1:]}{number:03}" for number in range(150)]
        marks = "".join(f"<p data-access-token='{token}'>" for token in tokens)
        return f'<h1>{request.path}</h1>{marks}<a href="{request.path}x?t={tokens[0]}">File</a>'

    start = '<h1>Home</h1><a href="/a">A</a><a href="/b">B</a><a href="/c">C</a>'
    assert_replays(aro, serve({"/": start, "*": page}).url, 7, "--cookie", "theme=dark")
    assert SIGNATURE not in recording(aro)
