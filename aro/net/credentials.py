"""Cookies and private headers, each bound to the origin that it is meant for."""

import base64
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from aro import urls

if TYPE_CHECKING:
    from aiohttp import CookieJar

_PLACE = re.compile(r";\s*(domain|path)\s*=\s*([^;\s]*)", re.I)


def may_share(given: str, other: str) -> bool:
    """Whether what was meant for one origin may go to another: only to its own https form."""
    return other == given or other == given.replace("http:", "https:", 1)


def basic_authorization(url: str) -> dict[str, str]:
    """The header that a URL's `user:password@` stands for."""
    login, at, _ = urlsplit(url).netloc.rpartition("@")
    pair = unquote_to_bytes(login if ":" in login else f"{login}:")
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"} if at else {}


class Credentials:
    def __init__(self) -> None:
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
        if bare != url:
            headers = {**basic_authorization(url), **headers}
        if headers:
            origin = urls.origin(bare)
            for target in {origin, origin.replace("http:", "https:", 1)}:
                self._granted[target] = {**headers, **self._granted.get(target, {})}
        return bare

    def headers(self, url: str, origin: str, own: Mapping[str, str]) -> dict[str, str]:
        headers = {**self._granted.get(origin, {}), **own}
        if self._jars and (jar := self._jars.get(_port(origin))):
            from yarl import URL

            by_hand = (pair.strip().partition("=") for pair in headers.get("Cookie", "").split(";"))
            cookies = {name: value for name, _, value in by_hand if name}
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
        if restoring and name in self._received:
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


def _port(origin: str) -> str:
    port = origin.rpartition(":")[2]
    return port if port.isdecimal() else ""
