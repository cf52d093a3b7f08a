import asyncio
import threading

import pytest

from aro.app.reading import Fetcher
from aro.errors import FatalError
from aro.render.blocklist import BLOCKED, Blocked, blocklist
from tests.support.command import entry
from tests.support.server import Reply, redirect


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    blocklist.cache_clear()
    yield
    blocklist.cache_clear()


def frames(*sources):
    return "".join(f'<iframe src="{source}"></iframe>' for source in sources)


def read(url, **options):
    async def get():
        async with Fetcher({"iframes": True, "retries": 0} | options, [url]) as fetcher:
            return await fetcher.get(url)

    return asyncio.run(get())


def reasons(response):
    return sorted(remark.removeprefix("frames left out (").removesuffix(")") for remark in response.remarks)


def test_frames_are_inlined_on_request(aro, serve):
    inner = '<title>T</title><p>é<a href="b#c">b</a><img srcset="s.png 1x, t.png 2x"><form></form>' + frames(
        "deep"
    )
    page = f"""<p>one</p>{frames("/moved")}<iframe src=/no srcdoc="<a href=d>doc</a>"></iframe><p>two"""
    latin = Reply(inner.encode("latin-1"), headers={"Content-Type": "text/html; charset=latin1"})
    site = serve({"/": page, "/moved": redirect("/in/a"), "/in/a": latin, "/in/deep": "<b>deep"})
    plain, whole = aro.value(
        f'Request the <a> from "{site.url}". Request the <b> from "{site.url}" with {{ iframes: true }}.',
        "[<a: body>, <b: body>]",
    )
    assert plain == page
    assert whole.replace(site.url, "") == (
        '<p>one</p><div data-frame="/in/a"><p>é<a href="/in/b#c">b</a>'
        '<img srcset="/in/s.png 1x, /in/t.png 2x">'
        '</p><form action="/in/a"></form><div data-frame="/in/deep"><b>deep</b></div></div>'
        '<div data-frame="/"><a href="/d">doc</a></div><p>two'
    )
    assert f'href="{site.url}/in/b#c"' in whole


def test_what_is_left_out_is_counted_and_spoils_nothing(serve):
    other = serve({"*": "foreign"})
    hidden = """<iframe src=/h style=display:none></iframe><iframe src=/h width=0></iframe>
        <iframe src=/h style="height: 0px"></iframe><div hidden><iframe src=/h></iframe></div>"""
    sources = [
        "/",
        "/back",
        "/lost",
        "/pdf",
        "/secret",
        other.url,
        "/away",
        "about:blank",
        "",
        "/good",
    ]
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": hidden + frames(*sources),
            "/back": redirect("/"),
            "/away": redirect(other.url),
            "/pdf": Reply("%PDF", headers={"Content-Type": "application/pdf"}),
            "/good": "<p>good",
        }
    )
    page = read(site.url)
    assert "<p>good</p>" in page.text
    assert reasons(page) == [
        "HTTP 404",
        *["a page that frames itself"] * 2,
        *["another origin; see --iframe-scope"] * 2,
        "disallowed by robots.txt",
        *["hidden"] * 4,
        "not HTML",
    ]
    assert not other.requests and not site.asked("/h")


def test_a_frame_that_never_comes_is_given_up(serve, monkeypatch):
    monkeypatch.setattr("aro.render.inline_frames.MAX_SECONDS", 0.05)
    over = threading.Event()
    site = serve(
        {"/": frames("/slow") + "<iframe srcdoc=good></iframe>", "/slow": lambda _: over.wait() and ""}
    )
    try:
        page = read(site.url)
    finally:
        over.set()
    assert ">good</div>" in page.text
    assert reasons(page) == ["timed out"]


def test_frames_are_bounded(serve):
    site = serve(
        {
            "/many": frames(*["/leaf"] * 25),
            "/leaf": "x" * 3000,
            "/heavy": frames("/leaf", "/leaf", "/wide"),
            "/wide": f"<base href=/{'x' * 500}/>" + "<a href=a>a</a>" * 50,
            "*": lambda request: frames(request.path + "x"),
        }
    )
    assert reasons(read(site.url + "/many")) == ["too many or too deep"] * 5
    assert read(site.url + "/deep").text.count("data-frame") == 3
    assert reasons(read(site.url + "/heavy", max_size=5000)) == ["body too large"] * 2


def test_data_that_is_served_as_html_is_left_alone(serve):
    frame = "<iframe src=/in></iframe>"
    site = serve(
        {"/json": f'{{"a": "{frame}"}}', "/feed": f'<?xml version="1.0"?><rss>{frame}</rss>', "/in": "x"}
    )
    assert [read(site.url + path).text for path in site.pages] == list(site.pages.values())


def test_credentials_stay_with_their_origin(aro, serve):
    site, other = serve({"*": "own"}), serve({"*": "foreign"})
    page = frames("/own", "/away", f"{other.url}/direct")
    site.pages |= {"/": Reply(page, headers={"Set-Cookie": "id=1"}), "/away": redirect(f"{other.url}/led")}
    other.pages["/direct"] = frames(f"{site.url}/forged")
    request = f'Request the <page> from "{site.url}" with {{ headers: {{ X-Key: "k" }} }}.'
    body = aro.value(request, "<page: body>", "--iframes", "--iframe-scope", "any", "--header", "X-Flag: f")
    assert "foreign" in body

    def sent(request):
        return [request.headers[name] for name in ("Cookie", "X-Key", "X-Flag")]

    assert sent(*site.asked("/own")) == ["id=1", "k", "f"]
    for anonymous in (other.asked("/led"), other.asked("/direct"), site.asked("/forged")):
        assert sent(*anonymous) == [None] * 3


def test_the_guard_applies_to_frames(serve):
    other = serve({"*": "private"}, host="127.0.0.2")
    assert reasons(read(serve({"/": frames(other.url)}).url, iframe_scope="any")) == ["private address"]
    assert not other.requests


def test_scripts_may_write_frames_and_each_document_has_its_own_global(aro, serve):
    pytest.importorskip("quickjs")
    writer = "setTimeout(() => document.write('<ifr' + 'ame src=/in></iframe>'), 50)"
    page = f"<script>var n = 1; {writer}</script><script>oops</script><iframe sandbox src=/in></iframe>"
    site = serve({"/": page, "/in": "<p><script>document.write(typeof n)</script>"})
    request = f'Request the <page> from "{site.url}" with {{ javascript: true, wait: 50, iframes: true }}.'
    assert aro.value(request, "<page: body>").count("<p>undefined</p>") == 1
    assert read(site.url, javascript=True).remarks == ["scripts that failed and were skipped"]


def test_the_blocklist_stops_frames_but_no_page_that_was_asked_for(aro, serve):
    aro.write("config/aro/blacklist.txt", "127.0.0.1/ads\n")
    aro.write("more.txt", "/pixel*")
    site = serve(
        {"/ads": frames("/ads/1", "/pixel.html", "/led", "/adsorb"), "/led": redirect("/ads/2"), "*": "x"}
    )
    assert read(site.url + "/ads", blacklist_file="more.txt").remarks == [BLOCKED] * 3
    assert sorted(site.paths) == ["/ads", "/adsorb", "/led"]
    result = aro.run(entry(f'Request the <page> from "{site.url}".'), "--blacklist-file", "mor.txt", code=1)
    assert "cannot read mor.txt" in result.stderr


def test_the_lines_of_a_blocklist(aro):
    lines = "\ufeff# ads\r\n Ads.test # why\r\n*.wild.test\r\n0.0.0.0\ta.test b.test"
    aro.write(
        "list.txt", f"{lines}\n::1 localhost\nbücher.test\nhttps://c.test/x/*.js\nd.test:81\ne.test/p?id=1"
    )

    def blocks(address, page="https://page.test/"):
        try:
            blocklist("list.txt").admit(f"https://{address}", page)
        except Blocked:
            return True
        return False

    listed = "ads.test/ x.ads.test.:8/a wild.test/ b.test/ xn--bcher-kva.test/ c.test/x/y/%7A.js?v d.test:81/"
    free = "bads.test/ ads.test.org/ localhost/ c.test/x/y.json d.test/ e.test/p?id=12 f.test/ads.test"
    assert all(map(blocks, [*listed.split(), "e.test/p?id=1&x", "ad.doubleclick.net/"]))
    assert not any(map(blocks, free.split()))
    assert not blocks("static.hotjar.com/", page="https://www.hotjar.com/")
    aro.write("bad.txt", "a.test\n||b.test^")
    with pytest.raises(FatalError, match=r"bad\.txt, line 2"):
        blocklist("bad.txt")
