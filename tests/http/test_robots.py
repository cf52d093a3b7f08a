import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.http.robots_rules import RobotsRules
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


BAN = "\nDisallow: /"


@pytest.mark.parametrize(
    ("text", "user_agent", "allowed"),
    [
        ("User-agent: aro/0.1.0" + BAN, "aro/0.2 (a crawler)", False),
        ("User-agent: aro\nContent-Signal: search=yes\nUser-agent: other" + BAN, "aro/1", False),
        ("User-agent: aro\nCrawl-delay: 2\nUser-agent: other" + BAN, "aro/1", False),
        ("User-agent: aro\nSitemap: /map.xml\n\nUser-agent: other" + BAN, "aro/1", False),
        ("User-agent: aro\nDisallow:\nUser-agent: *" + BAN, "aro/1", True),
        ("User-agent: aro\nDisallow: /b\nUser-agent: x\nAllow: /\nUser-agent: aro" + BAN, "aro/1", False),
        ("useragent aro\rdissallow /", "aro/1", False),
        ("User-agent: MyBot" + BAN, "Mozilla/5.0 (compatible; MyBot/1.0)", False),
        ("User-agent: MyBot" + BAN, "Mozilla/5.0 (X11) Chrome/120 Safari/537.36 MyBot/2", False),
        ("User-agent: Bot" + BAN, "Mozilla/5.0 (compatible; MyBot/1.0; +https://a.test/bot/)", True),
    ],
)
def test_which_group_applies(text, user_agent, allowed):
    assert RobotsRules(text).allows("http://a.test/page", user_agent) == allowed


def test_a_crawl_delay_is_for_the_names_above_it():
    rules = RobotsRules("User-agent: slow\nCrawl-delay: 9.5\nUser-agent: *\nDisallow: /a\nSitemap: /map.xml")
    assert (rules.crawl_delay("slow"), rules.crawl_delay("aro"), rules.sitemaps) == (9.5, 0, ["/map.xml"])


@pytest.mark.parametrize(
    ("pattern", "path", "allowed"),
    [("/é", "/%c3%a9", False), ("/%7Eu", "/~u", False), ("/a%2Fb", "/a/b", True), ("/a%2A", "/a*", False)],
)
def test_a_rule_matches_any_spelling_of_its_path(pattern, path, allowed):
    assert RobotsRules(f"User-agent: *\nDisallow: {pattern}").allows(f"http://a{path}", "aro") == allowed


@given(
    st.lists(st.tuples(st.booleans(), st.from_regex(r"/(\*?[ab/]){0,3}\$?", fullmatch=True))), st.text("ab/")
)
def test_the_longest_matching_rule_wins(rules, path):
    text = "User-agent: *\n" + "".join(f"{'Allow' if yes else 'Disallow'}: {rule}\n" for yes, rule in rules)
    matching = [(len(rule), yes) for yes, rule in rules if re.match(rule.replace("*", ".*"), f"/{path}")]
    assert RobotsRules(text).allows(f"https://a.test/{path}", "aro") == max(matching, default=(0, True))[1]
