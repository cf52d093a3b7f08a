"""Which addresses a crawl requests."""

from tests.support.command import crawler
from tests.support.server import Reply, links, redirect


def test_links_resolve_as_in_a_browser(aro, serve):
    site = serve(
        {
            "/": redirect("/v2/manual/page.html"),
            "/v2/manual/page.html": links(
                "intro", "./sheet.html", "\n  /spaced\n", "http://[broken/", "/based"
            ),
            "/based": '<base href="/assets/">' + links("terms"),
            "*": "leaf",
        }
    )
    result = aro.crawl(site)
    assert result.paths == [
        "/assets/terms",
        "/based",
        "/spaced",
        "/v2/manual/intro",
        "/v2/manual/page.html",
        "/v2/manual/sheet.html",
    ]
    assert "links that could not be parsed: 1" in result.stderr


def test_links_that_depend_on_the_whole_address_do_not_mix_pages_up(aro, serve):
    site = serve({"/": links("/a", "/b"), "/a": links("?p=2", " ?p=3", ""), "/b": links("?p=2"), "*": "leaf"})
    assert aro.crawl(site).paths == ["/", "/a", "/a?p=2", "/a?p=3", "/b", "/b?p=2"]


def test_spellings_of_one_address_are_fetched_once(aro, serve):
    site = serve({"*": "leaf"})
    site.pages["/"] = links("/v/aB3", "/v/Ab3", f"{site.url.upper()}/v/aB3", "/v/%61B3#top", "/x/../v/aB3")
    aro.crawl(site)
    assert sorted(site.paths) == ["/", "/v/Ab3", "/v/aB3"]


def test_the_address_is_requested_as_the_page_wrote_it(aro, serve):
    written = ["/app?/board/7&z=1&print", "/lang/f%23/intro", "/%7Eu/a|b?x=[1]^", "/100%"]
    site = serve({"/": links(*written), "*": "leaf"})
    aro.crawl(site)
    assert sorted(site.paths) == sorted(["/", *written])


def test_redirects_to_one_page_handle_it_once(aro, serve):
    site = serve({"/": links("/a", "/b", "/c"), "/a": redirect("/c"), "/b": redirect("/c"), "/c": "leaf"})
    assert aro.crawl(site).paths == ["/", "/c"]


def test_each_kind_handles_a_page_once(aro, serve):
    site = serve({"/": links("/a", "/a"), "/a": links("/a")})
    script = crawler("Follow the <Other> from the <response>.")
    script += "(More: Other Handler) { Store { url: <response: url> } into the <page-repository>. }"
    assert aro.crawl(site, script=script).paths == ["/", "/a", "/a"]


def test_page_links_are_handled_only_if_html_but_given_urls_always(aro, serve):
    data = Reply("[1]", headers={"Content-Type": "application/json"})
    site = serve({"/": links("/linked", "mailto:shop@example.com"), "/linked": data, "/given": data})
    result = aro.crawl(site, script=crawler('Follow the <Page> from ["/given"].'))
    assert result.paths == ["/", "/given"]
    assert "1  not HTML" in result.stderr
    assert "1  not a web address" in result.stderr


def test_follow_selects_filters_and_carries(aro, serve):
    site = serve({"/": '<img src="/a"><img src="/b"><img src="/c"><a href="/d">', "*": "leaf"})
    options = '{ select: "img@src", include: /[ab]$/, exclude: "b$", carry: { shelf: 7 } }'
    script = crawler(follow=f"Follow the <Item> from the <response> with {options}.")
    script += "(Item: Item Handler) { Store <event> into the <page-repository>. }"
    result = aro.crawl(site, script=script)
    assert aro.records()[1:] == [{"url": f"{site.url}/a", "depth": 1, "referrer": f"{site.url}/", "shelf": 7}]
    assert "1  excluded" in result.stderr
    assert "1  not included" in result.stderr


def test_a_growing_query_ends_at_a_named_limit(aro, serve):
    site = serve({"*": lambda request: links(request.path + "&t=1")})
    result = aro.crawl(site, start="/list?p=1")
    assert len(result.paths) == 11
    assert "URL repeats a part over 10 times" in result.stderr


def test_a_link_that_is_also_asked_for_by_url_is_handled_whatever_its_type(aro, serve):
    site = serve({"/": links("/f.pdf"), "/f.pdf": Reply("%PDF", headers={"Content-Type": "application/pdf"})})
    script = crawler(follow='Follow the <Page> from the <response>. Follow the <Page> from "/f.pdf".')
    assert aro.crawl(site, script=script).paths == ["/", "/f.pdf"]


def test_following_a_body_takes_its_links(aro, serve):
    site = serve({"/": "Notice: stray words " + links("/a"), "/a": "leaf"})
    assert aro.crawl(site, script=crawler(follow="Follow the <Page> from <response: body>.")).paths == [
        "/",
        "/a",
    ]


def test_a_query_is_escaped_in_the_encoding_of_its_page(aro, serve):
    page = Reply(
        b'<a href="/caf\xe9?w=caf\xe9">', headers={"Content-Type": "text/html; charset=windows-1252"}
    )
    assert aro.crawl(serve({"/": page, "*": "leaf"})).paths == ["/", "/caf%C3%A9?w=caf%E9"]


def test_empty_javascript_shells_are_pointed_out(aro):
    assert "try --render): 1" in aro.run(crawler(follow=""), "--url", "https://practice.test/app/").stderr
