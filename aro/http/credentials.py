"""Cookies and private headers, each bound to the origin that it is meant for."""

import base64
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from aro import urls
from aro.http import cookies
from aro.http.storage import Storage
from aro.placeholders import Placeholders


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
    def __init__(self, first_headers: Mapping[str, str], placeholders: Placeholders | None = None) -> None:
        """`first_headers` are for the first URL that the script names."""
        self._first_headers = first_headers
        self.placeholders = Placeholders() if placeholders is None else placeholders
        self.logged_in = False  # by a request of the script
        # Told of each change, as a method and its arguments, so that other processes can make it too.
        self.on_change: Callable[[str, tuple[Any, ...]], object] | None = None
        self._lent: dict[str, Mapping[str, str]] = {}
        self._granted: dict[str, dict[str, str]] = {}
        self._jar = cookies.Jar()
        self.storage = Storage()
        self._has_cookies = False
        self.unsaved: dict[str, tuple[str, str] | None] = {}  # None for a cookie that is not kept

    def grant(self, url: str, headers: Mapping[str, str]) -> str:
        """Send `headers`, and any login in the URL, to its origin from now on. Gives the URL without the
        login, and with placeholders for its secrets.
        """
        bare = urls.redact(url)
        headers, self._first_headers = {**headers, **self._first_headers}, {}
        if bare != url:
            headers = {**basic_authorization(url), **headers}
        if headers:
            for origin in _forms(urls.origin(bare)):
                self._granted[origin] = {**self._granted.get(origin, {}), **headers}
            self._changed("grant", bare, headers)
        return self.placeholders.conceal(bare)

    def note_login(self) -> None:
        self.logged_in = True
        self._changed("note_login")

    def store(self, origin: str, changes: Mapping[str, str | None]) -> None:
        """What a rendered page has changed in its localStorage and sessionStorage."""
        self.storage.update(origin, changes)
        self._changed("store", origin, changes)

    def store_databases(self, origin: str, databases: object) -> None:
        self.storage.databases = self.storage.databases | {origin: databases}
        self._changed("store_databases", origin, databases)

    def cookies_of(self, site: str) -> dict[str, cookies.Cookie]:
        return self._jar.of_site(site)

    def apply(self, method: str, arguments: tuple[Any, ...]) -> None:
        """Make a change that another process has made."""
        listener, self.on_change = self.on_change, None
        try:
            getattr(self, method)(*arguments)
        finally:
            self.on_change = listener

    def _changed(self, method: str, *arguments: Any) -> None:
        if self.on_change:
            self.on_change(method, arguments)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_change": None, "unsaved": {}}

    @contextmanager
    def lending(self, sites: list[str], headers: Mapping[str, str]) -> Iterator[None]:
        """Send `headers` to the origins of these URLs, for the length of a crawl."""
        self._lent = {origin: headers for url in sites if headers for origin in _forms(urls.origin(url))}
        try:
            yield
        finally:
            self._lent = {}

    def headers(self, url: str, origin: str, own: Mapping[str, str]) -> dict[str, str]:
        if not (self._lent or self._granted or own or self._has_cookies):
            return {}
        headers = {**self._lent.get(origin, {}), **self._granted.get(origin, {}), **own}
        if pairs := self._jar.pairs(self.placeholders.reveal(url)):
            names = set(map(cookies.name_of, pairs))
            by_hand = [pair for name, pair in _by_hand(headers).items() if name not in names]
            headers["Cookie"] = "; ".join(by_hand + pairs)
        return headers

    def has_any(self, url: str) -> bool:
        return bool(self.headers(url, urls.origin(url), {}))

    def receive(self, url: str, set_cookie: str, saved: bool = True, *, restoring: bool = False) -> None:
        """Take a Set-Cookie header. One restored from an earlier process yields to a newer login."""
        if not (cookie := cookies.parse(self.placeholders.reveal(url), set_cookie)):
            return
        if restoring:
            by_hand = cookies.name_of(cookie.pair) in _by_hand(self._granted.get(urls.origin(url), {}))
            if by_hand or cookie in self._jar or cookie.identity in self.unsaved:
                return
            cookie.used = 0
        self.unsaved[cookie.identity] = (url, set_cookie) if saved else None
        self._changed("receive", url, set_cookie, saved)
        self._has_cookies = True
        if dropped := self._jar.add(cookie):
            self.unsaved[dropped.identity] = None


def _by_hand(headers: Mapping[str, str]) -> dict[str, str]:
    """The pairs of a Cookie header, by name."""
    pairs = map(str.strip, headers.get("Cookie", "").split(";"))
    return {cookies.name_of(pair): pair for pair in pairs if pair}
