import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro import urls
from aro.errors import AroError

PAGE = "https://example.com/docs/guide/page.html"
PIECES = ["%", "%25", "%2e", "%2F", "%7e", "%34", "%31", "%c3", "4", "a", "/", ".", "?", "#", " ", "é", "\\"]


@pytest.mark.parametrize(
    ("href", "base", "resolved"),
    [
        ("\n  https://example.org/next\n", PAGE, "https://example.org/next"),
        ("./sheet.csv", PAGE, "https://example.com/docs/guide/sheet.csv"),
        ("/app?/board/7&z=1&print", PAGE, "https://example.com/app?/board/7&z=1&print"),
        ("about", "https://example.com", "https://example.com/about"),
        ("//bücher.example", PAGE, "https://xn--bcher-kva.example/"),
        ("https://example.org\\@example.com/", PAGE, "https://example.org/@example.com/"),
        ("", PAGE, PAGE),
        ("app:/x/..//example.org", None, "app:/.//example.org"),
        ("http://[broken/", PAGE, None),
        ("relative", None, None),
        ("/\ud800", PAGE, None),
    ],
)
def test_resolve(href, base, resolved):
    assert urls.resolve(href, base) == resolved


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("HTTPS://EXAMPLE.COM:443", "https://example.com/"),
        ("https://example.com/v/aB3?B=1&a", "https://example.com/v/aB3?B=1&a"),
        ("https://example.com/lang/f%23/intro#top", "https://example.com/lang/f%23/intro"),
        ("https://example.com/%7eu/%c3%a9%2f?%41", "https://example.com/~u/%C3%A9%2F?A"),
        ("https://example.com/a%20b%", "https://example.com/a%20b%"),
        ("https://example.com/%%34%31", "https://example.com/%%34%31"),
        ("app:/.//example.org/%7e", "app:/.//example.org/~"),
    ],
)
def test_normalize(url, key):
    assert urls.normalize(url) == key


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_normalizing_twice_changes_nothing(path):
    key = urls.normalize(urls.resolve(f"https://example.com/{path}"))
    assert urls.normalize(key) == key
    assert urls.host(key) == "example.com"


def test_parts_leaves_out_what_is_absent():
    assert urls.parts("https://example.com") == {"scheme": "https", "host": "example.com", "path": "/"}
    assert list(urls.parts("http://example.com:81/a?b#c").values()) == [
        "http",
        "example.com",
        81,
        "/a",
        "b",
        "c",
    ]
    with pytest.raises(AroError, match="not an absolute URL"):
        urls.parts("/a")


def test_pieces_of_a_resolved_address():
    url = urls.resolve("https://me:p@ss@[2001:db8::1]:8443/a@b?c=//d#e")
    assert urls.is_web(url) and not urls.is_web("mailto:me@example.com")
    assert urls.origin(url) == "https://[2001:db8::1]:8443"
    assert urls.hostname(url) == "2001:db8::1"
    assert urls.hostname("http://example.com:81/") == "example.com"
    assert urls.defragment(urls.redact(url)) == "https://[2001:db8::1]:8443/a@b?c=//d"
    assert urls.redact("https://example.com/@me") == "https://example.com/@me"


def test_domains():
    assert urls.registrable_domain("shop.example.co.uk") == "example.co.uk"
    assert urls.registrable_domain("www.practice.test") == "practice.test"
    for name in ("localhost", "co.uk", "192.0.2.1", "2001:db8::1"):
        assert urls.registrable_domain(name) == name
    assert all(map(urls.is_public_suffix, ["com", "co.uk", "github.io"]))
    assert not any(map(urls.is_public_suffix, ["example.com", "localhost", "192.0.2.1", ""]))


TOKEN = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("/a?utm_source=nav&UTM_medium=x", "/a"),
        ("/a?z=1&gclid=9&print&fbclid=", "/a?z=1&print"),
        (f"/a?sid={TOKEN}&p=2", "/a?p=2"),
        ("/a?PHPSESSID=x", "/a"),
        ("/a;jsessionid=1A.node2?p=2", "/a?p=2"),
        (f"/(S({'a1' * 12}))/a.aspx", "/a.aspx"),
        ("/a?CFID=1&CFTOKEN=2", "/a"),
        ("/a?%75tm_source=x#digest", "/a#digest"),
        *((same, same) for same in ("/a?sid=4", f"/a?id={TOKEN}", "/a?ref=main", "/a?cfid=1", "/a;v=2?")),
        *((same, same) for same in ("/a?q=utm_source=x", "/a?to=/b?gclid=1", "/utm_source=x", "/a?x=&&y")),
    ],
)
def test_tracking_and_session_ids_are_no_part_of_a_key(written, key):
    assert urls.key(f"https://a.test{written}") == f"https://a.test{key}"


@given(st.lists(st.sampled_from([*"?&;=/a", "utm_x", "gclid=", "jsessionid=", "cfid=", "%75"])).map("".join))
def test_a_key_is_its_own_key(rest):
    key = urls.key(f"https://a.test/{rest}")
    assert urls.key(key) == key
