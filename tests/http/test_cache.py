import gzip
import random
import stat
from hashlib import sha256

from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect

DATE = "Mon, 01 Jan 2024 00:00:00 GMT"


def tagged(body, sent, **headers):
    """A page with an ETag. Each time that it is sent in full, its path is added to `sent`."""

    def page(request):
        content = body(request) if callable(body) else body
        tag = f'"{sha256(repr(content).encode()).hexdigest()[:8]}"'
        if request.headers["If-None-Match"] == tag:
            return Reply("", 304, {"X-Answer": "unchanged", "Content-Type": "image/png"})
        sent.append(request.path)
        return Reply(content, headers={"ETag": tag, "X-Answer": "full", **headers})

    return page


def bodies(aro, site, requests, *flags):
    """The bodies of requests, each a path or a path and its options."""
    pairs = [(request, "{}") if isinstance(request, str) else request for request in requests]
    statements = [
        f'Request the <r{n}> from "{site.url}{path}" with {options}.'
        for n, (path, options) in enumerate(pairs)
    ]
    return aro.value(
        "\n".join(statements), f"[{', '.join(f'<r{n}: body>' for n in range(len(pairs)))}]", *flags
    )


def files(aro):
    return list((aro.folder / ".aro/cache").glob("*/*/*"))


def test_a_second_crawl_downloads_only_what_changed(aro, serve):
    sent = []

    def dated(request):
        if request.headers["If-Modified-Since"] == DATE:
            return Reply("", 304)
        sent.append("/dated")
        return Reply("dated", headers={"Last-Modified": DATE})

    site = serve(
        {
            "/": tagged(links("/news", "/zipped", "/dated", "/secret", "/star"), sent),
            "/news": tagged("old", sent),
            "/zipped": tagged(gzip.compress(b"zipped"), sent, **{"Content-Encoding": "gzip"}),
            "/dated": dated,
            "/secret": tagged("secret", sent, **{"Cache-Control": "private, No-Store"}),
            "/star": tagged("star", sent, Vary="*"),
        }
    )
    script = crawler().replace("{ url:", "{ body: <response: body>, headers: <response: headers>, url:")
    aro.crawl(site, "--cache", script=script)
    sent.clear()
    site.pages["/news"] = tagged("new", sent)
    aro.crawl(site, "--cache", "--fresh", script=script)
    assert sorted(sent) == ["/news", "/secret", "/star"]
    records = {record["body"]: record["headers"] for record in aro.records()}
    assert records.keys() > {"new", "zipped", "dated", "secret", "star"}
    assert records["zipped"]["x-answer"] == "unchanged"
    assert records["zipped"]["content-type"].startswith("text/html")
    cache = aro.folder / ".aro/cache"
    for path in [cache, *cache.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)
    assert b"secret" not in [path.read_bytes() for path in files(aro)]


def test_within_the_ttl_the_server_is_not_asked(aro, serve):
    site = serve({"/": links("/moved"), "/moved": redirect("/a", 301), "/a": "a"})
    assert aro.crawl(site, "--cache-ttl", 600).paths == ["/", "/a"]
    site.requests.clear()
    assert aro.crawl(site, "--cache-ttl", 600).paths == ["/", "/a"]
    assert site.requests == []
    aro.crawl(site, "--cache-ttl", 0.001)
    assert site.paths == ["/", "/moved", "/a"]


def test_an_answer_serves_only_the_same_headers(aro, serve):
    names = ("Cookie", "Authorization", "Accept-Language", "X-Key")
    site = serve({"/": lambda request: "".join(request.headers.get(name, "") for name in names) or "nobody"})
    values = ["u=ann", "u=ann", "u=bob"]
    asks = [("/", f'{{ headers: {{ "{name}": "{value}" }} }}') for name in names for value in values]
    assert bodies(aro, site, ["/", *asks, "/"], "--cache-ttl", 600) == ["nobody", *values * 4, "nobody"]
    assert len(site.paths) == 9
    entries = [path.read_bytes() for path in files(aro) if not path.suffix]
    assert not any(value.encode() in entry for value in values for entry in entries)


def test_a_stored_cookie_is_not_set_again(aro, serve):
    site = serve(
        {
            "/": Reply("hi", headers={"Set-Cookie": "id=hush"}),
            "*": lambda seen: f"is {seen.headers['Cookie']}",
        }
    )
    assert bodies(aro, site, ["/", "/a"], "--cache-ttl", 600) == ["hi", "is id=hush"]
    assert bodies(aro, site, ["/", "/a"], "--cache-ttl", 600) == ["hi", "is None"]
    assert site.paths == ["/", "/a", "/a"]


def test_other_requests_go_past_the_cache(aro, serve):
    site = serve({"/": lambda request: f"answer {len(site.paths)}"})
    own = [("/", '{ headers: { Range: "bytes=0-" } }'), ("/", '{ headers: { "If-Match": "*" } }')] * 2
    found = bodies(aro, site, ["/", *own, "/", ("/", '{ body: "x" }'), "/"], "--cache-ttl", 600)
    assert found == [f"answer {n}" for n in (1, 2, 3, 4, 5, 1, 6, 7)]


def test_only_whole_good_bodies_are_kept(aro, serve):
    site = serve(
        {
            "/": links("/picture", "/large", "/cut", "/torn", "/busy"),
            "/picture": Reply("png", headers={"Content-Type": "image/png"}),
            "/large": "x" * 10**6,
            "/cut": Reply("half", headers={"Content-Length": 99, "Connection": "close"}),
            "/torn": Reply(gzip.compress(b"text")[:-6], headers={"Content-Encoding": "gzip"}),
            "/busy": Reply("busy", 500),
        }
    )
    for _ in range(2):
        site.requests.clear()
        assert aro.crawl(site, "--cache-ttl", 600, "--max-size", 1000, "--retries", 0, code=3).paths == ["/"]
    # After failures in a row, the start page may be requested to see whether the site is up.
    assert sorted(set(site.paths) - {"/"}) == ["/busy", "/cut", "/large", "/picture", "/torn"]
    assert len(list(aro.folder.glob(".aro/cache/*/*/*.body"))) == 2  # the start page and robots.txt
    assert list((aro.folder / ".aro/cache/drafts").iterdir()) == []


def test_a_damaged_entry_is_a_miss(aro, serve):
    chance, paths = random.Random(1), [f"/{n}" for n in range(30)]
    site = serve({"*": tagged(lambda request: f"page {request.path}", [])})
    for flags in (["--cache"], ["--cache"], ["--cache-ttl", 600]):
        assert bodies(aro, site, paths, *flags) == [f"page {path}" for path in paths]
        for path in chance.sample(sorted(files(aro)), 30):
            data = path.read_bytes()
            at = chance.randrange(len(data))
            path.write_bytes(data[:at] + chance.choice([b"", bytes([data[at] ^ 1]) + data[at + 1 :]]))


def test_runs_share_a_cache(aro, serve):
    site = serve({"/": lambda request: random.choice("abc") * 200_000})
    aro.write(
        "script.aro", entry(f'Request the <r> from "{site.url}/".\nReturn an <OK: status> with <r: body>.')
    )
    for run in [aro.start("run", "script.aro", "--cache-ttl", ttl) for ttl in (0, 0, 600, 600)]:
        body = run.communicate()[0].strip().strip('"')
        assert (run.returncode, body) == (0, body[0] * 200_000)


def test_the_guard_holds_for_cached_pages(aro, serve):
    inside = serve({"/": "private"}, host="127.0.0.2")
    site = serve({"/": links(f"{inside.url}/")})
    flags = ("--cache-ttl", 600, "--scope", "any", "--ignore-robots")
    assert len(aro.crawl(site, *flags, "--allow-private").paths) == 2
    result = aro.crawl(site, *flags)
    assert result.paths == ["/"]
    assert "private address" in result.stderr


def test_a_stored_response_says_when_it_was_fetched(aro, serve):
    def undated(request):
        request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")

    site = serve({"/": undated})
    asking = (f'Request the <r> from "{site.url}".', '<r: headers.date> or ""')
    assert aro.value(*asking, "--cache-ttl", 600, "--record", "a.warc.gz") == ""
    assert aro.value(*asking, "--cache-ttl", 600).endswith(" GMT")
    assert aro.value(*asking, "--replay", "a.warc.gz").endswith(" GMT")
    assert len(site.paths) == 1
