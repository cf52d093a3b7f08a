"""Secrets stay out of messages, state, recordings and the cache."""

import gzip
import json
import random
import string
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.errors import shorten
from aro.placeholders import SPELLINGS, Placeholders, is_secret_name
from aro.secrets import Secrets
from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect

KEY, OTHER_KEY = "Zq81xWv7Lm+4Tt/9Rb=", "Hy52pQc3Nd+6Ss/0Ka="
LONG = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=700))
WORKERS = pytest.mark.parametrize("workers", [(), ("--workers", 2)], ids=["alone", "workers"])
API = """
    (Start: Crawler takes <url>) { Crawl the <Page> from "${<url>}/list?appid=${<key>}". }
    (Save: Page Handler) {
        Store { url: <response: url>, via: <response: redirects>, queued: <event: url>,
            by: <event: referrer> } into the <page-repository>.
        Follow the <Page> from the <response>.
    }
""".replace("Crawl the", "Compute the <key: url-encode> from <env: KEY>. Crawl the")


def leaks(aro, secret, *results):
    """The files and messages that hold the start of a secret."""
    found = {"output": "".join(result.stdout + result.stderr for result in results).encode()}
    for path in aro.folder.rglob("*"):
        if path.is_file():
            data = path.read_bytes()
            found[path.name] = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    return [name for name, data in found.items() if secret[:8].encode() in data]


def api(keys, seen=lambda request: None):
    """A site that wants a key, and echoes it in a redirect and in compressed pages."""

    def answer(request):
        seen(request)
        address = urlsplit(request.path)
        (key,) = parse_qs(address.query).get("appid", [""])
        if key not in keys:
            return Reply("wrong key", 401)
        query = f"appid={quote(key, safe='')}"
        if address.path == "/list":
            return redirect(f"/1?{query}", 301)
        number = int(address.path[1:])
        page = links(f"/{number + 1}?{query}") if number < 3 else "the end"
        return Reply(gzip.compress(page.encode()), headers={"Content-Encoding": "gzip"})

    return {"*": answer}


def crawl(aro, site, key, *flags, **options):
    return aro.run(API, "--url", site.url, "-o", "out.jsonl", *flags, env={"KEY": key}, **options)


@pytest.mark.parametrize("path", ["/services/T01/B02/Xy7pQ2mN8vR4", "/hook/swordfish", "/send?to=swordfish"])
@pytest.mark.parametrize(
    "statements",
    [
        'Request the <r> to <env: HOOK> with { body: "hi" }. Log <r: body> to the <console>.',
        "Crawl the <Page> from <env: HOOK>.",
        'Download the <file> from <env: HOOK> to "files/".',
    ],
)
def test_a_webhook_is_hidden_after_its_host(aro, serve, path, statements):
    site = serve({})
    script = entry(statements) + '(Save: Page Handler) { Log "page" to the <console>. }'
    result = aro.run(script, "--trace", "--report", "r.html", env={"HOOK": site.url + path}, code=1)
    assert site.paths == [path]
    assert f"{site.url}/•••" in result.stderr
    assert path[-9:] not in result.stderr + aro.read("r.html")


def test_a_plain_start_url_from_the_environment_hides_nothing(aro, serve):
    site = serve({"/books/": links("gone.html", "a.html"), "/books/a.html": "a"})
    script = crawler().replace(" takes <url>", "").replace("from <url>", "from <env: SITE>")
    result = aro.run(script, env={"SITE": f"{site.url}/books/"}, code=None)
    assert f"{site.url}/books/gone.html" in result.stderr
    assert f"{site.url}/books/a.html" in result.stderr
    assert "•••" not in result.stderr


@WORKERS
@pytest.mark.parametrize("name", ["TOKEN", "INNOCENT"])
@pytest.mark.parametrize(
    ("start", "handler"),
    [("/gone?t=${<env: NAME>}", ""), ("/", "Compute the <n> from <env: NAME> * 2.")],
)
def test_a_secret_that_is_cut_short_is_hidden(aro, serve, workers, name, start, handler):
    site = serve({"/": "hi"})
    script = crawler(handler).replace("from <url>", f'from "${{<url>}}{start}"').replace("NAME", name)
    result = aro.run(script, "--url", site.url, "--report", "r.html", *workers, env={name: LONG}, code=None)
    assert result.returncode
    assert "error" in result.stderr
    assert LONG[:5] not in result.stderr + aro.read("r.html")


def test_replay_and_the_cache_hold_no_key_and_replay_takes_another(aro, serve):
    site = serve(api({KEY}))
    flags = ("--cache-ttl", 600, "--record", "site.warc.gz")
    crawl(aro, site, KEY, *flags)
    records = aro.records()
    assert [record["url"] for record in records] == [f"{site.url}/{n}?appid=__secret_KEY__" for n in "123"]
    assert not [name for name in leaks(aro, KEY) if "sqlite" not in name and name != "out.jsonl"]
    site.requests.clear()
    crawl(aro, site, KEY, *flags)
    assert [record["url"] for record in aro.records()] == [record["url"] for record in records]
    crawl(aro, site, OTHER_KEY, "--replay", "site.warc.gz")
    assert [record["url"] for record in aro.records()] == [record["url"] for record in records]
    assert site.paths == []


@pytest.mark.parametrize("options", ["query: { k: K }", "form: { k: K }", "body: { k: K }"])
@pytest.mark.parametrize("variable", ["<env: API_KEY>", "<parameter: api-key>"])
def test_a_request_is_replayed_with_another_key(aro, serve, options, variable):
    site = serve({"*": lambda request: json.dumps([request.path, request.body.decode()])})
    statements = f'Request the <r> from "{site.url}/" with {{ {options.replace("K", variable)} }}.'

    def echo(key, *flags):
        given = ("--api-key", key) if "parameter" in variable else ()
        return aro.value(statements, "<r: body>", *flags, *given, env={"API_KEY": key})

    first = echo(KEY, "--record", "site.warc.gz")
    assert not leaks(aro, KEY)
    assert echo(KEY, "--replay", "site.warc.gz") == first
    assert echo(OTHER_KEY, "--replay", "site.warc.gz") == echo(OTHER_KEY) != first


def test_a_recording_that_holds_the_key_itself_is_replayed(aro, serve):
    site = serve(api({KEY}))
    aro.run(
        API.replace("env: KEY", "env: PLAIN"), "--url", site.url, "--record", "a.warc.gz", env={"PLAIN": KEY}
    )
    assert "a.warc.gz" in leaks(aro, KEY)
    crawl(aro, site, KEY, "--replay", "a.warc.gz")
    assert len(aro.records()) == 3


def test_a_redirect_cannot_send_the_key_elsewhere(aro, serve):
    other = serve({"*": "hi"})
    site = serve({"*": redirect(f"{other.url}/?appid=__secret_KEY__")})
    aro.value(f'Request the <r> from "{site.url}/?appid=${{<env: KEY>}}".', "<r: url>", env={"KEY": KEY})
    assert site.paths == [f"/?appid={KEY}"]
    assert [parse_qs(urlsplit(path).query) for path in other.paths] == [{"appid": ["__secret_KEY__"]}]


@pytest.mark.parametrize("value", ["1", "test", "2024"])
def test_a_short_key_leaves_other_urls_alone(aro, serve, value):
    paths = ["/", f"/a?page={value}", f"/b/{value}/"]
    site = serve({"*": links(*paths)})
    assert (
        aro.crawl(site, script=crawler("Create the <k> with <env: KEY>."), env={"KEY": value}).paths == paths
    )


def test_names():
    secret = ["KEY", "API_KEY", "APIKEY", "api-key", "GITHUB_TOKEN", "PASSWORD", "SESSION_ID", "DB_PWD"]
    assert all(map(is_secret_name, secret))
    assert not any(
        map(is_secret_name, ["SITE", "KEYWORD", "MONKEY", "PWD", "sort-key", "max-tokens", "KEY_FILE"])
    )


SECRETS = st.text(string.ascii_letters + string.digits + "+/=\"'\\ é%", min_size=12, max_size=300).map(
    "k{}z".format
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(SECRETS, st.sampled_from(SPELLINGS), st.integers(11, 200))
def test_no_cut_shows_the_start_of_a_secret(secret, spell, width):
    secrets = Secrets()
    secrets.add_variable("TOKEN", secret)
    assert secrets.hide(shorten(f"(got: {spell(secret)}", width)).removesuffix("…") == "(got: •••"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    SECRETS, st.lists(st.sampled_from([*SPELLINGS, b"__secret_KEY__", b"__secret_!", b"__secret_", b"\xff"]))
)
def test_what_is_packed_comes_back(secret, parts):
    placeholders = Placeholders.of({"KEY": secret})
    data = b"|".join(part if type(part) is bytes else part(secret).encode() for part in parts)
    assert secret.encode() not in placeholders.pack(data)
    assert placeholders.unpack(placeholders.pack(data)) == data


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["__secret_KEY__", "__secret_", "secret_", "KEY", "_", "__", "?k=", "&k=", "/"]))
)
def test_a_written_placeholder_is_never_filled_in_for_another_origin(parts):
    placeholders = Placeholders.of({"KEY": KEY})
    assert placeholders.reveal(placeholders.conceal(f"http://a.test/?k={KEY}")) == f"http://a.test/?k={KEY}"
    queued = placeholders.conceal("http://b.test/" + "".join(parts))
    placeholders.trust(queued)
    assert KEY[:8] not in placeholders.reveal(queued)
