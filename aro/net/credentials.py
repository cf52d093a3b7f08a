"""Cookies and private headers, each bound to the origin that it is meant for."""

import base64
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from aro import urls

if TYPE_CHECKING:
    from aiohttp import CookieJar

_PLACE = re.compile(r";\s*(domain|path)\s*=\s*([^;\s]*)", re.I)


def _forms(origin: str) -> tuple[str, str]:
    """What is meant for an origin may go to its https form too."""
    return origin, origin.replace("http:", "https:", 1)


def may_share(given: str, other: str) -> bool:
    return other in _forms(given)


def basic_authorization(url: str) -> dict[str, str]:
    """The header that a URL's `user:password@` stands for."""
    login, at, _ = urlsplit(url).netloc.rpartition("@")
    pair = unquote_to_bytes(login if ":" in login else f"{login}:")
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"} if at else {}


class Credentials:
    def __init__(self, first_headers: Mapping[str, str]) -> None:
        """`first_headers` are for the first URL that the script names."""
        self._first_headers = first_headers
        self._lent: dict[str, Mapping[str, str]] = {}
        self._granted: dict[str, dict[str, str]] = {}
        # A jar for each port: two servers on one machine are two origins.
        self._jars: dict[str, CookieJar] = {}
        self._received: set[str] = set()
        self.unsaved: dict[str, tuple[str, str]] = {}

    def grant(self, url: str, headers: Mapping[str, str]) -> str:
        """Send `headers`, and any login in the URL, to its origin from now on. Gives the URL without the
        login.
        """
        bare = urls.redact(url)
        headers, self._first_headers = {**headers, **self._first_headers}, {}
        if bare != url:
            headers = {**basic_authorization(url), **headers}
        if headers:
            for origin in _forms(urls.origin(bare)):
                self._granted[origin] = {**self._granted.get(origin, {}), **headers}
        return bare

    @contextmanager
    def lending(self, sites: list[str], headers: Mapping[str, str]) -> Iterator[None]:
        """Send `headers` to the origins of these URLs, for the length of a crawl."""
        self._lent = {origin: headers for url in sites if headers for origin in _forms(urls.origin(url))}
        try:
            yield
        finally:
            self._lent = {}

    def headers(self, url: str, origin: str, own: Mapping[str, str]) -> dict[str, str]:
        headers = {**self._lent.get(origin, {}), **self._granted.get(origin, {}), **own}
        if self._jars and (jar := self._jars.get(_port(origin))):
            from yarl import URL

            cookies = _by_hand(headers)
            cookies |= {
                name: unquote(kept.value) for name, kept in jar.filter_cookies(URL(url, encoded=True)).items()
            }
            if cookies:
                headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return headers

    def receive(self, url: str, set_cookie: str, *, restoring: bool = False) -> None:
        """Take a Set-Cookie header. One restored from an earlier process yields to a newer login."""
        from aiohttp import CookieJar
        from yarl import URL

        origin = urls.origin(url)
        place = {name.lower(): value for name, value in _PLACE.findall(set_cookie)}
        domain = place.get("domain", "").lstrip(".").lower()
        if domain and domain != urls.hostname(url) and urls.is_public_suffix(domain):
            return
        path = place.get("path") or urlsplit(url).path.rpartition("/")[0] or "/"
        name = f"{origin} {domain} {path} {set_cookie.partition('=')[0]}"
        by_hand = set_cookie.partition("=")[0].strip() in _by_hand(self._granted.get(origin, {}))
        if restoring and (by_hand or name in self._received):
            return
        self._received.add(name)
        self.unsaved[name] = (url, set_cookie)
        if (port := _port(origin)) not in self._jars:
            self._jars[port] = CookieJar(unsafe=True, quote_cookie=False)
        # The jar would add or drop quotes. Escaped, a value comes back just as the server wrote it.
        pair, semicolon, attributes = set_cookie.partition(";")
        key, equals, value = pair.partition("=")
        escaped = f"{key}{equals}{quote(value.strip(), safe='')}{semicolon}{attributes}"
        self._jars[port].update_cookies_from_headers([escaped], URL(url, encoded=True))


def _by_hand(headers: Mapping[str, str]) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in headers.get("Cookie", "").split(";"))
    return {name: value for name, _, value in pairs if name}


def _port(origin: str) -> str:
    port = origin.rpartition(":")[2]
    return port if port.isdecimal() else ""
