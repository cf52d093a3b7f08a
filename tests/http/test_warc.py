import gzip
import io
import itertools
import threading
import zlib
from base64 import b32encode
from hashlib import sha1

from hypothesis import given
from hypothesis import strategies as st

from aro.http.warc.format import whole_length
from tests.support.command import crawler, entry
from tests.support.server import Reply, links, redirect

FILE = "site.warc.gz"
WITH_BODIES = crawler().replace("{ url:", "{ body: <response: body>, url:")
WITH_FAILURES = f"{WITH_BODIES}(Note: CrawlFailure Handler) {{ Store <event> into the <page-repository>. }}"


def read_warc(path):
    """Each record's fields and block, read without warcio, with its framing and digests checked."""
    data, records = path.read_bytes(), []
    while data:
        member = zlib.decompressobj(31)
        head, _, rest = member.decompress(data).partition(b"\r\n\r\n")
        version, *lines = head.decode().split("\r\n")
        fields = dict(line.split(": ", 1) for line in lines)
        block, data = rest[:-4], member.unused_data
        assert member.eof and version == "WARC/1.1" and rest.endswith(b"\r\n\r\n")
        assert len(block) == int(fields["Content-Length"])
        assert fields["WARC-Block-Digest"] == digest(block)
        if fields["WARC-Type"] == "response":
            assert fields["WARC-Payload-Digest"] == digest(block.partition(b"\r\n\r\n")[2])
        records.append((fields, block))
    return records


def digest(data):
    return f"sha1:{b32encode(sha1(data).digest()).decode()}"


def responses(aro, site):
    return {
        fields["WARC-Target-URI"].removeprefix(site.url): (fields, block)
        for fields, block in read_warc(aro.folder / FILE)
        if fields["WARC-Type"] == "response"
    }


def outcome(aro):
    return sorted(aro.read("out.jsonl").splitlines())


def foreign(kind, url, block, **fields):
    lines = {"WARC-Type": kind, "WARC-Target-URI": f"<{url}>", "Content-Length": len(block)}
    lines |= {f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in lines.items())
    return f"WARC/1.0\r\n{head}\r\n{block}\r\n\r\n".encode()


def test_replay_gives_what_the_live_run_gave(aro, serve):
    def chunked(request):
        request.connection.sendall(
            b"HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        request.connection.sendall(b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")

    flaky, over = iter([Reply("busy", 503)]), threading.Event()
    pages = {
        "/chunked": chunked,
        "/zipped": Reply(gzip.compress(b"zipped"), headers={"Content-Encoding": "gzip"}),
        "/moved": redirect("/caf\xe9"),
        "/flaky": lambda request: next(flaky, "at last"),
        "/picture": Reply("png", headers={"Content-Type": "image/png"}),
        "/large": "x" * 10**7,
        "/cut": Reply("half", headers={"Content-Length": 99, "Connection": "close"}),
        "/reset": lambda request: None,
        "/gone": Reply("", 404),
        "/barred": "barred",
    }
    robots = "User-agent: *\nDisallow: /barred"
    site = serve({**pages, "/": links(*pages), "/caf%E9": "café", "/robots.txt": robots})
    site.pages["/silent"] = lambda request: over.wait(600) and None
    impatient = 'Crawl the <Page> from "${url}silent" with { timeout: 0.3 }.'
    script = WITH_FAILURES.replace("with {}.", f"with {{}}. {impatient}")
    flags = ("--max-size", 1000, "--retries", 1)
    aro.crawl(site, *flags, "--record", FILE, script=script)
    over.set()
    live, recorded = outcome(aro), responses(aro, site)
    assert len(live) == 10
    assert read_warc(aro.folder / FILE)[0][0]["WARC-Type"] == "warcinfo"
    assert recorded["/chunked"][1].endswith(b"\r\n\r\nabc") and b"chunked" not in recorded["/chunked"][1]
    assert recorded["/zipped"][1].endswith(pages["/zipped"].body)
    truncated = {path for path, (fields, _) in recorded.items() if "WARC-Truncated" in fields}
    assert truncated == {"/picture", "/large", "/cut"}

    site.requests.clear()
    aro.crawl(site, *flags, "--replay", FILE, script=script)
    assert outcome(aro) == live
    assert site.requests == []
    for url, reason in [
        ("https://practice.test/", "not in the recording"),
        (f"{site.url}/large", "truncated"),
    ]:
        assert reason in aro.run(entry(f'Request the <r> from "{url}".'), "--replay", FILE, code=1).stderr


def test_a_login_and_a_paged_api_replay_without_their_secrets(aro, serve):
    site = serve(
        {
            "/me": lambda request: "ann" if "id=" in request.headers["Cookie"] else "nobody",
            "/login": redirect("/me", **{"Set-Cookie": "id=hush1; Path=/", "X-Key": "hush2"}),
            "/api": lambda request: f"page {request.body.decode()}",
            "*": "got",
        }
    )

    def session(first, second, *flags, **options):
        statements = f"""
            Request the <before> from "{site.url.replace("//", "//ann:hush3@")}/me".
            Request the <login> to "{site.url}/login" with {{ form: {{ password: "hush4" }} }}.
            Request the <after> from "{site.url}/me".
            Request the <get> from "{site.url}/in?user=ann&password=hush5".
            Request the <a> to "{site.url}/api" with {{ body: "{first}" }}.
            Request the <b> to "{site.url}/api" with {{ body: "{second}" }}.
        """
        result = "[<before: body>, <after: body>, <get: body>, <a: body>, <b: body>]"
        flags = (*flags, "--header", "X-Key: hush2", "--cookie", "own=hush6")
        return aro.value(statements, result, *flags, **options)

    assert session(1, 2, "--record", FILE) == ["nobody", "ann", "got", "page 1", "page 2"]
    text = gzip.decompress((aro.folder / FILE).read_bytes())
    assert b"hush" not in text and b"Basic" not in text
    site.requests.clear()
    assert session(2, 1, "--replay", FILE) == ["nobody", "ann", "got", "page 2", "page 1"]
    other = entry(f'Request the <r> to "{site.url}/api" with {{ body: "3" }}.')
    assert "no POST of it with this body" in aro.run(other, "--replay", FILE, code=1).stderr
    assert site.requests == []


def test_a_cached_response_is_recorded_in_full(aro, serve):
    full = Reply("text", headers={"ETag": '"1"'})
    site = serve({"/": lambda request: Reply("", 304) if request.headers["If-None-Match"] else full})
    aro.crawl(site, "--cache")
    aro.crawl(site, "--cache", "--record", FILE)
    block = responses(aro, site)["/"][1]
    assert site.requests[-1].headers["If-None-Match"]
    assert block.startswith(b"HTTP/1.1 200 OK") and block.endswith(b"text")


def test_a_resumed_run_appends_and_a_new_run_starts_over(aro, serve):
    visits, reached, killed = itertools.count(), threading.Event(), threading.Event()

    def page(request):
        number = int(request.path[1:])
        if number == 5:
            reached.set()
            killed.wait(30)
        return f"visit {next(visits)} {links(f'/{min(number + 1, 8)}')}"

    site = serve({"*": page})
    aro.write("script.aro", WITH_BODIES)
    with aro.start("run", "script.aro", "--url", f"{site.url}/0", "--record", FILE, "--delay", 0.1) as run:
        assert reached.wait(30)
        run.kill()
    killed.set()
    aro.write(FILE, (aro.folder / FILE).read_bytes() + gzip.compress(b"WARC/1.1\r\n" * 9)[:-9])

    def crawl(*flags, **options):
        return aro.crawl(site, *flags, script=WITH_BODIES, start="/0", **options)

    assert "Resuming" in crawl("--record", FILE).stderr
    live = outcome(aro)
    assert len(live) == 9 and len(responses(aro, site)) == 10
    crawl("--replay", FILE)
    assert outcome(aro) == live

    crawl("--record", FILE)
    assert len(read_warc(aro.folder / FILE)) == 21
    recording = (aro.folder / FILE).read_bytes()
    site.pages["/robots.txt"] = lambda request: None
    crawl("--record", FILE, "--retries", 0, code=1)
    assert (aro.folder / FILE).read_bytes() == recording


def test_files_from_other_tools(aro):
    site, ok = "http://site.invalid", "HTTP/1.1 200 OK\r\n"
    chunked = f"{ok}Transfer-Encoding: chunked\r\n\r\n"
    records = [
        foreign("resource", "metadata://log", "noise"),
        foreign("response", site, f"{ok}\r\n{links('a', 'b', 'c', 'cut', 'short', 'junk', 'lacking')}"),
        foreign("response", f"{site}/a", f"{ok}\r\nposted", Record_ID="<1>"),
        foreign("request", f"{site}/a", "POST /a HTTP/1.1\r\n\r\nx", Concurrent_To="<1>"),
        foreign(
            "response", f"{site}/a", f"{chunked}1;x=y\r\na\r\n1\r\n!\r\n0\r\nA: b\r\n\r\n", Payload_Digest="d"
        ),
        foreign("revisit", f"{site}/b", f"{ok}\r\n", Payload_Digest="d"),
        foreign("response", f"{site}/c", f"{chunked}plain text"),
        foreign("response", f"{site}/cut", f"{chunked}9\r\nhalf"),
        foreign("response", f"{site}/short", f"{ok}Content-Length: 9\r\n\r\nhalf"),
        foreign("response", f"{site}/junk", "junk"),
    ]
    for name, parts in [("a.warc", records), ("a.warc.gz", map(gzip.compress, records))]:
        aro.write(name, b"".join(parts))
        result = aro.run(WITH_BODIES, "--url", site, "--replay", name, "-o", "out.jsonl", code=3)
        found = {record["url"].removeprefix(site): record["body"] for record in aro.records()}
        assert found == {"/": found["/"], "/a": "a!", "/b": "a!", "/c": "plain text"}
        assert all(reason in result.stderr for reason in ("truncated body", "bad response", "not in the rec"))
    post = f'Request the <r> to "{site}/a" with {{ body: "x" }}.'
    assert aro.value(post, "<r: body>", "--replay", "a.warc") == "posted"


def test_an_unusable_file_is_one_clear_error(aro):
    record = foreign("response", "http://site.invalid/", "HTTP/1.1 200 OK\r\n\r\ntext")
    packed = gzip.compress(record)
    contents = [
        (b"", "it is empty"),
        (b"<html>", "not a WARC"),
        (gzip.compress(b"<html>"), "not a WARC"),
        (packed + packed[:-3], "cut short"),
        (record + record[:-8], "cut short"),
        (packed[:-8] + b"\0" * 8, "damaged"),
        (gzip.compress(record * 2), "gzipped as a whole"),
    ]
    cases = [(["--replay", aro.write(f"{n}.gz", data)], words) for n, (data, words) in enumerate(contents)]
    cases += [
        (["--replay", "none.warc.gz"], "no such file"),
        (["--replay", "1.gz", "--record", "./1.gz"], "both name"),
        (["--record", "notes.txt"], ".warc.gz"),
        (["--record", "1.gz/a.warc.gz"], "cannot write"),
    ]
    for flags, words in cases:
        error = aro.run(crawler(), "--url", "https://practice.test/", *flags, code=2).stderr
        assert words in error and error.count("error:") == 1


@given(st.lists(st.tuples(st.binary(max_size=20), st.integers(1, 30_000)), min_size=1, max_size=5), st.data())
def test_a_torn_file_is_whole_up_to_its_last_member(parts, data):
    members = [gzip.compress(text * times, times % 2) for text, times in parts]
    ends = [0, *itertools.accumulate(map(len, members))]
    cut = data.draw(st.sampled_from(ends) | st.integers(0, ends[-1]))
    assert whole_length(io.BytesIO(b"".join(members)[:cut])) == max(end for end in ends if end <= cut)


def test_a_fault_record_has_no_payload_digest(aro, serve):
    site = serve({"/": lambda request: None})
    aro.run(entry(f'Request the <r> from "{site.url}".'), "--record", FILE, "--retries", 0, code=1)
    [(fields, block)] = [each for each in read_warc(aro.folder / FILE) if each[0]["WARC-Type"] == "metadata"]
    assert "WARC-Payload-Digest" not in fields
    assert b"connection lost" in block


def test_a_url_is_found_however_another_tool_escaped_it(aro):
    url = "http://wget.test/caf%C3%A9%20a%7Cb%5E?q=%7C%7B[1]"
    aro.write("wget.warc", foreign("response", url, "HTTP/1.1 200 OK\r\n\r\nfound"))
    request = 'Request the <r> from "http://wget.test/café a|b^?q=|{[1]".'
    assert aro.value(request, "<r: body>", "--replay", "wget.warc") == "found"
