import gzip
import json

import pytest

from tests.support.command import entry
from tests.support.server import Reply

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
