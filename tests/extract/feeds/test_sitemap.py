import gzip
import threading

import pytest

from aro.errors import AroError
from aro.extract.feeds.sitemap import MAX_BYTES, Sitemap
from tests.support.command import crawler
from tests.support.server import Reply, links, redirect

A, B = "https://example.com/a", "https://example.com/b"


def urlset(*addresses):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in addresses)}</urlset>"


def index(*addresses):
    return (
        f"<sitemapindex>{''.join(f'<sitemap><loc>{at}</loc></sitemap>' for at in addresses)}</sitemapindex>"
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f'\n<?xml version="1.0"?>{urlset(A)}', [A]),
        (gzip.compress(f"{A}\r\n\n{B}\nthe end".encode(), mtime=0), [A, B]),
        (urlset(f" <![CDATA[{A}?a=1&b=2]]> ", f"{B}?a=1&b=2&amp;c"), [f"{A}?a=1&b=2", f"{B}?a=1&b=2&c"]),
        (urlset(A).replace("</url>", f"<image:image><loc>{B}</loc></image:image></url>"), [A]),
        (f'<s:urlset xmlns:s="urn:s"><s:url><s:loc>{A}</s:loc></s:url></s:urlset>', [A]),
        (urlset("file:///notes.txt", "", "https://user:word@example.com/a"), [A]),
        (f"<rss><channel><item><link>{A}</link></item></channel></rss>", [A]),
    ],
)
def test_one_document(source, expected):
    assert [page["url"] for page in Sitemap(source, None)] == expected


def test_odd_entries_are_counted():
    sitemap = Sitemap(f"<urlset><url><loc>{A}</loc></url><url>{B}</url><loc>{B}</loc></urlset>", None)
    assert (len(list(sitemap)), sitemap.unusable) == (1, 2)


def test_a_comment_after_the_end_holds_no_entries():
    assert [entry["url"] for entry in Sitemap(urlset(A) + "<!-- 1 <url> cached -->", None)] == [A]


def test_faults_are_named():
    for source, message in [
        (b"", "is empty"),
        (urlset(A, B)[:-20], "truncated"),
        (urlset(A) + f"<url><loc>{B}</loc></url>", "entries after its </urlset>"),
        (urlset(f"<![CDATA[{A}", f"<![CDATA[{B}]]>"), "CDATA .* has no end"),
        (gzip.compress(urlset(A).encode())[:-9], "gzip data"),
        (gzip.compress(bytes(MAX_BYTES + 1), 1), "limit of 50 MiB"),
        ("<urlset>" + "<a>" * 200, "nested over 100"),
        ('<!DOCTYPE urlset [<!ENTITY x SYSTEM "notes.txt">]>' + urlset("&x;"), "entity `x`"),
    ]:
        with pytest.raises(AroError, match=message):
            list(Sitemap(source, None))


def test_the_command_follows_indexes_and_warns(aro, serve):
    site = serve(
        {
            "/": '<link rel="alternate" type="application/rss+xml" href="/rss">',
            "/robots.txt": "Sitemap: /index.xml",
            "/index.xml": index("/index.xml", "/empty.xml", "/map?part=2", "/more.gz"),
            "/empty.xml": "",
            "/map?part=2": urlset(A),
            "/more.gz": gzip.compress(urlset(A, B).encode()),
        }
    )
    result = aro("sitemap", site.url, "--feeds")
    assert result.stdout.split() == [A, B, f"{site.url}/rss"]
    assert result.stderr == f"Warning: cannot read {site.url}/empty.xml: the sitemap is empty\n"
    assert len(site.requests) == len(site.pages)
    assert aro("sitemap", f"{site.url}/map?part=2").stdout.split() == [A]


def test_the_commands_save_records_by_extension(aro, serve):
    site = serve({"/sitemap.xml": urlset(A, B)})
    for file in ("pages.txt", "pages.jsonl"):
        aro("sitemap", f"{site.url}/sitemap.xml", "-o", file)
    assert aro.read("pages.txt").split() == [page["url"] for page in aro.records("pages.jsonl")] == [A, B]
    aro.write("feed.xml", "<rss><channel><item><title>Tides</title></item></channel></rss>")
    aro("feed", "feed.xml", "-o", "entries.jsonl")
    assert [entry["title"] for entry in aro.records("entries.jsonl")] == ["Tides"]


def test_a_page_stands_for_its_site_and_no_sitemap_is_an_error(aro, serve):
    site = serve({"/about": "<p>Us"})
    assert "/sitemap.xml: HTTP 404" in aro("sitemap", f"{site.url}/about", code=1).stderr


def test_endless_indexes_stop_at_a_named_limit(aro, serve):
    site = serve({"*": lambda request: index(f"{request.path}x")})
    assert "limit of 10 levels" in aro("sitemap", site.url, code=1).stderr
    assert len(site.paths) == 10


def test_scripts(aro):
    statements = """Discover the <all> from "https://practice.test/".
        Request the <answer> from "https://practice.test/sitemap.xml".
        Parse the <one: sitemap> from <answer>."""
    last, one = aro.value(statements, "[<all>[-1], <one>]")
    assert last == {"url": "https://practice.test/books/the-way-back/", "lastmod": "2025-07-05"}
    assert (one["urls"], len(one["sitemaps"])) == ([], 2)


def test_a_crawl_treats_listed_pages_as_links(aro, serve):
    site, other = serve({"*": ""}), serve({"*": ""})
    other.pages["/map"] = urlset(
        *(site.url + path for path in ("/lone", "/secret", "/no", "/pdf")), other.url
    )
    site.pages |= {
        "/robots.txt": f"User-agent: *\nDisallow: /secret\nSitemap: {other.url}/map\nSitemap: /gone",
        "/lone": links("/next", f"{other.url}/linked"),
        "/pdf": Reply("%PDF-", headers={"Content-Type": "application/pdf"}),
        "/gone": Reply("", 404),
    }
    flags = ("--sitemap", "--exclude", "/no$", "--header", "X-Key: k")
    result = aro.crawl(site, *flags)
    assert result.paths == ["/", "/lone", "/next"]
    assert f"sitemap: HTTP 404: {site.url}/gone" in result.stderr
    assert other.paths == ["/map"]
    assert not any("X-Key" in request.headers for request in other.requests)
    assert f"linked from {other.url}/map" in aro("why", "script.aro", f"{site.url}/lone").stdout

    site.pages["/gone"] = urlset("/back")
    assert aro.crawl(site, *flags, "--retry-failed").paths == ["/", "/back", "/lone", "/next"]


def test_a_private_host_that_only_the_site_names_is_refused(aro, serve):
    other = serve({"*": ""}, host="127.0.0.2")
    site = serve({"/": "", "/sitemap.xml": index(f"{other.url}/map", "/map"), "/map": urlset(other.url)})
    assert aro.crawl(site, "--sitemap", "--scope", "any").stderr.count("private address") == 2
    assert not other.requests


def test_the_start_may_redirect_or_be_a_sitemap(aro, serve):
    site = serve({"*": links("/deeper"), "/sitemap.xml": urlset("/a", "/b"), "/b": redirect("/c")})
    old = serve({"*": lambda request: redirect(site.url + request.path)})
    script = crawler(options="{ sitemap: true, depth: 0 }")
    assert aro.crawl(old, script=script).paths == [site.url + path for path in ("/", "/a", "/c")]
    assert aro.crawl(site, script=script, start="/sitemap.xml").paths == ["/a", "/c"]
    assert len(site.asked("/sitemap.xml")) == 2


def test_max_pages_ends_the_walk(aro, serve):
    maps = {f"/{n}.xml": urlset(f"/{n}a", f"/{n}b") for n in range(9)}
    site = serve({"*": "", "/sitemap.xml": index(*maps), **maps})
    assert aro.crawl(site, "--sitemap", "--max-pages", 3).paths == ["/", "/0a", "/0b"]
    assert not site.asked("/2.xml")


def test_a_killed_walk_carries_on(aro, serve):
    reached, killed = threading.Event(), threading.Event()

    def second(request):
        reached.set()
        killed.wait(60)
        return urlset("/b", "/far")

    pages = {"/sitemap.xml": index("/1.xml", "/2.xml"), "/1.xml": urlset("/a"), "/2.xml": second}
    site = serve({"*": "", "/a": links("/far"), **pages})
    script = crawler('Log "${<event: depth>} ${<event: url>}" to the <console>.', "{ sitemap: true }")
    aro.write("script.aro", script)
    with aro.start("run", "script.aro", "--url", f"{site.url}/") as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    result = aro.crawl(site, script=script)
    assert result.paths == ["/", "/a", "/b", "/far"]
    assert f"1 {site.url}/far" in result.stdout
    assert len(site.asked("/1.xml")) == 1
