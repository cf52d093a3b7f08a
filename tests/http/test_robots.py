import pytest

from tests.support.command import entry
from tests.support.server import Reply, links, redirect


@pytest.mark.parametrize(
    ("rules", "blocked", "allowed"),
    [
        (b"\xef\xbb\xbfUser-agent: *\nDisallow: /staff", "/staff/list", "/shop"),
        (b"# caf\xe9\nUser-agent: *\nDisallow: /tmp", "/tmp/a", "/a"),
        (b"User-agent: *\nDisallow: /*sid=", "/list?sid=4", "/sid/"),
        (b"User-agent: *\nUser-agent: otherbot\nDisallow: /drafts", "/drafts", "/a"),
        (b"User-agent: *\nDisallow: /a\n\nUser-agent: ARO\nDisallow: /b", "/b", "/a"),
        (b"User-agent: a\nDisallow: /a\n\nUser-agent: *\nDisallow: /b", "/b", "/a"),
        (b"User-agent: crawler\nDisallow: /a\n\nUser-agent: *\nDisallow: /b", "/b", "/a"),
        (b"User-agent: *\r\nDisallow: /a\r\nAllow: /a/open$\r\n", "/a/opened", "/a/open"),
    ],
)
def test_rules(aro, serve, rules, blocked, allowed):
    site = serve({"/robots.txt": rules, "/": links(blocked, allowed), "*": "leaf"})
    assert "1  disallowed by robots.txt" in aro.crawl(site).stderr
    assert site.paths == ["/", allowed]
    assert len(site.asked("/robots.txt")) == 1


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_missing_file_allows_everything(aro, serve, status):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", status), "/": links("/a"), "/a": "leaf"})
    assert aro.crawl(site).paths == ["/", "/a"]


@pytest.mark.parametrize("reply", [redirect("/robots.txt"), Reply("", 302)])
def test_so_does_a_redirect_that_leads_to_no_file(aro, serve, reply):
    assert aro.crawl(serve({"/robots.txt": reply, "/": "home"})).paths == ["/"]


def test_a_server_error_holds_the_site_back_and_says_so(aro, serve):
    site = serve({"/robots.txt": Reply("<h1>Back soon</h1>", 503), "/": "home"})
    result = aro.crawl(site, "--retries", 0, code=1)
    assert "robots.txt is unavailable" in result.stderr
    assert "503" in result.stderr
    assert site.paths == []


def test_the_file_may_redirect_and_rules_hold_on_every_hop(aro, serve):
    rules = "User-agent: *\nDisallow: /secret"
    site = serve(
        {"/robots.txt": redirect("/rules"), "/rules": rules, "/": links("/a"), "/a": redirect("/secret")}
    )
    aro.crawl(site)
    assert site.paths == ["/rules", "/", "/a"]


def test_a_single_request_obeys_too_unless_told_not_to(aro, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /", "/": "home"})
    script = entry(f'Request the <page> from "{site.url}".')
    assert "--ignore-robots" in aro.run(script, code=1).stderr
    assert site.paths == []
    aro.run(script, "--ignore-robots")
    assert site.paths == ["/"]
