import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.http.cookies import MAX_PER_DOMAIN, Jar, parse
from aro.http.credentials import Credentials
from tests.support.server import Reply, links

SHOP = "https://www.shop.example.co.uk"
LONG = "long=" + "+/" * 2000


def sent(set_cookies, url):
    """The Cookie header for a URL, after the page /cart/view has set these."""
    jar = Jar()
    for cookie in filter(None, (parse(f"{SHOP}/cart/view?x=/y/", header) for header in set_cookies)):
        jar.add(cookie)
    return "; ".join(jar.pairs(url))


def test_a_crawl_sends_cookies_back_as_they_came(aro, serve):
    kept = ["s=1", 't="a b"', "my name=1", "caf\xc3\xa9=\xc3\xa9", "latin=\xe9\xff", "nameless", LONG]
    others = ["bell=\x01", "gone=1", "gone=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"]
    site = serve({"/": Reply(links("/b"), headers={"Set-Cookie": kept + others}), "/b": "leaf"})
    assert aro.crawl(site).stderr.startswith("Complete")
    assert site.asked("/b")[0].headers["Cookie"].split("; ") == kept


@pytest.mark.parametrize(
    ("attributes", "reached", "spared"),
    [
        ("", f"{SHOP}/cart", f"{SHOP}/cartoon"),
        ("path=elsewhere", f"{SHOP}/cart/a?b", f"{SHOP}/?/cart"),
        (" PATH = /a/ ", f"{SHOP}/a/b", f"{SHOP}/a"),
        ("Path=/", f"{SHOP}/", "https://deep.www.shop.example.co.uk/"),
        ("Path=/", "http://www.shop.example.co.uk/", "https://shop.example.co.uk/"),
        ("Path=/", f"{SHOP}:8443/", "https://example.co.uk:8443/"),
        ("Path=/; Secure", f"{SHOP}/", "http://www.shop.example.co.uk/"),
        ("Path=/; Domain=.Example.co.uk", "https://a.example.co.uk/", "https://anexample.co.uk/"),
    ],
)
def test_where_a_cookie_goes(attributes, reached, spared):
    assert [sent([f"a=1;{attributes}"], url) for url in (reached, spared)] == ["a=1", ""]


@pytest.mark.parametrize(
    ("second", "header"),
    [
        (" a = 2 ", "a=2"),
        ("a=2; Path=/", "a=1; a=2"),
        ("a=2; Path=/cart/view", "a=2; a=1"),
        ("a=2; Max-Age=0", ""),
        ("a=2; Expires=Sun, 06-Nov-94 08:49:37 GMT", ""),
        ("a=2; Expires=Sun, 06 Nov 1994 08:49:37 GMT; Max-Age=" + "9" * 400, "a=2"),
        ("a=2; Expires=soon; Max-Age=long", "a=2"),
        ("b=2; Domain=co.uk", "a=1"),
        ("b=2; Domain=other.co.uk", "a=1"),
        ("a=" + "x" * 4096, "a=1"),
    ],
)
def test_what_a_second_cookie_does(second, header):
    assert sent(["a=1", second], f"{SHOP}/cart/view") == header


def test_a_cookie_ends_in_its_time(monkeypatch):
    jar = Jar()
    jar.add(cookie := parse(f"{SHOP}/", "a=1; Max-Age=600"))
    assert jar.pairs(f"{SHOP}/") == ["a=1"]
    monkeypatch.setattr("time.time", lambda: cookie.expires)
    assert jar.pairs(f"{SHOP}/") == []


def test_an_address_has_no_domain_above_it():
    assert parse("http://10.0.0.1/", "a=1; Domain=0.0.1") is None


@pytest.mark.parametrize("suffix", ["lan", "com.", "co.uk."])
def test_no_cookie_is_for_all_the_sites_under_a_suffix(suffix):
    assert parse(f"http://shop.{suffix}/", f"a=1; Domain={suffix}") is None


def test_a_host_of_one_word_may_name_itself():
    assert parse("http://localhost/", "a=1; Domain=localhost").host_only


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("Thursday, 02-Jan-70 03:04:05 GMT", 1970),
        ("Wed, 02-Jan-69 03:04:05 GMT", 2069),
        ("02-Jan-1999 03:04:05", 1999),
        ("Sat, 02/JANUARY/1999 3:4:5GMT", 1999),
        ("Sat Jan  2 03:04:05 1999", 1999),
        ("Sat Jan  2 03:04:05.678 1999", None),
        ('"Sat Jan 02 1999 03:04:05 GMT+0100 (CET)"', 1999),
        ("Sat, 02 Jan 1999", None),
        ("Sat, 30 Feb 1999 03:04:05 GMT", None),
        ("-1", None),
    ],
)
def test_the_forms_of_a_date(date, year):
    expected = datetime(year, 1, 2, 3, 4, 5, tzinfo=UTC).timestamp() if year else float("inf")
    assert parse(f"{SHOP}/", f"a=1; Expires={date}").expires == expected


def test_ended_cookies_make_room_and_then_the_stalest():
    pairs = [f"c{n}=1" for n in range(MAX_PER_DOMAIN + 5)]
    assert sent([*pairs, "gone=; Max-Age=0"], f"{SHOP}/cart").split("; ") == pairs[5:]


def test_a_login_outlasts_a_cookie_from_every_page_and_the_state_keeps_no_more_than_the_jar(aro, serve):
    paths = [f"/{n}/" for n in range(MAX_PER_DOMAIN + 50)]
    home = Reply(links(*paths), headers={"Set-Cookie": "sid=1"})
    site = serve({"/": home, "*": Reply("leaf", headers={"Set-Cookie": "seen=1"})})
    aro.crawl(site)
    assert {site.asked(path)[0].headers["Cookie"] for path in paths} == {"sid=1"}
    with closing(sqlite3.connect(*aro.folder.glob(".aro/*.sqlite"))) as state:
        saved = [header for (header,) in state.execute("SELECT header FROM cookies")]
    assert sorted(saved) == ["seen=1"] * (MAX_PER_DOMAIN - 1) + ["sid=1"]


def test_restored_cookies_undo_no_login_and_no_deletion():
    credentials = Credentials({})
    for header in ("new=1", "gone=; Max-Age=0"):
        credentials.receive(f"{SHOP}/", header)
    credentials.unsaved.clear()
    for header in ("new=0", "gone=0", *(f"c{n}=1; Path=/else" for n in range(MAX_PER_DOMAIN))):
        credentials.receive(f"{SHOP}/", header, restoring=True)
    assert credentials.headers(f"{SHOP}/", SHOP, {}) == {"Cookie": "new=1"}


@given(st.text(), st.sampled_from(["Domain", "Path", "Expires", "Max-Age"]), st.text())
def test_no_cookie_can_spoil_a_request_or_reach_another_site(pair, attribute, value):
    header = [f"{pair}; Path=/; {attribute}={value}"]
    assert not set(sent(header, f"{SHOP}/")) & set("\0\r\n\x01\x7f;")
    assert sent(header, "https://other.co.uk/") == ""
