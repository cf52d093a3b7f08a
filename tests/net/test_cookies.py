import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.net.cookies import MAX_PER_DOMAIN, Jar, parse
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
    kept = ["s=1", 't="a b"', "my name=1", "caf\xc3\xa9=\xc3\xa9", "nameless", LONG]
    others = ["bell=\x01", "gone=1", "gone=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"]
    site = serve({"/": Reply(links("/b"), headers={"Set-Cookie": kept + others}), "/b": "leaf"})
    assert aro.crawl(site).stderr.startswith("Done")
    assert site.asked("/b")[0].headers["Cookie"].split("; ") == kept


@pytest.mark.parametrize(
    ("attributes", "reached", "spared"),
    [
        ("", f"{SHOP}/cart", f"{SHOP}/cartoon"),
        ("path=elsewhere", f"{SHOP}/cart/a?b", f"{SHOP}/?/cart"),
        (" PATH = /a/ ", f"{SHOP}/a/b", f"{SHOP}/a"),
        ("Path=/", f"{SHOP}/", "https://deep.www.shop.example.co.uk/"),
        ("Path=/", "http://www.shop.example.co.uk/", f"{SHOP}:8443/"),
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


def test_the_stalest_cookies_make_room():
    pairs = [f"c{n}=1" for n in range(MAX_PER_DOMAIN + 5)]
    assert sent(pairs, f"{SHOP}/cart").split("; ") == pairs[5:]


@given(st.text(), st.sampled_from(["Domain", "Path", "Expires", "Max-Age"]), st.text())
def test_no_cookie_can_spoil_a_request_or_reach_another_site(pair, attribute, value):
    header = [f"{pair}; Path=/; {attribute}={value}"]
    assert not set(sent(header, f"{SHOP}/")) & set("\0\r\n\x01\x7f;")
    assert sent(header, "https://other.co.uk/") == ""
