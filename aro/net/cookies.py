"""The cookies that servers set, as RFC 6265 keeps and sends them, and each only to the port that set it.

aiohttp's jar would rewrite quoted values, refuse names that browsers take, and miss a deletion dated 1970.
"""

import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from aro import urls

MAX_BYTES = 4096  # of a name and value. Both limits are Chromium's
MAX_PER_DOMAIN = 180
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class Cookie(NamedTuple):
    pair: str  # as the server wrote it
    port: str
    domain: str
    path: str
    host_only: bool
    secure: bool
    expires: float

    @property
    def identity(self) -> str:
        """A later cookie with the same one takes this one's place."""
        return f"{self.port};{self.domain};{self.host_only};{self.path};{name_of(self.pair)}"


class Jar:
    def __init__(self) -> None:
        self._cookies: defaultdict[tuple[str, str], dict[str, Cookie]] = defaultdict(dict)

    def add(self, cookie: Cookie) -> None:
        kept = self._cookies[cookie.port, cookie.domain]
        kept.pop(cookie.identity, None)  # so that the stalest comes first
        if cookie.expires > time.time():
            kept[cookie.identity] = cookie
        if len(kept) > MAX_PER_DOMAIN:
            del kept[next(iter(kept))]

    def pairs(self, url: str) -> list[str]:
        """What goes in the Cookie header of a request, longest path first."""
        if not self._cookies:
            return []
        hostname, port, path, now = urls.hostname(url), _port(url), _path(url), time.time()
        found = [
            cookie
            for domain in _domains(hostname)
            for cookie in self._cookies.get((port, domain), {}).values()
            if cookie.expires > now
            and (domain == hostname or not cookie.host_only)
            and (url.startswith("https:") or not cookie.secure)
            and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
        ]
        return [cookie.pair for cookie in sorted(found, key=lambda cookie: -len(cookie.path))]


def parse(url: str, set_cookie: str) -> Cookie | None:
    """None for a header that a browser would ignore."""
    first, *rest = set_cookie.split(";")
    pair = "=".join(part.strip(" \t") for part in first.split("=", 1)).removeprefix("=")
    if not pair or len(pair.encode()) > MAX_BYTES + len("=") or _CONTROL.search(set_cookie):
        return None
    attributes = {name.strip().lower(): value.strip() for name, _, value in (a.partition("=") for a in rest)}
    hostname, domain = urls.hostname(url), attributes.get("domain", "").removeprefix(".").lower()
    if domain and urls.is_public_suffix(domain):
        if domain != hostname:
            return None
        domain = ""
    if domain and domain not in _domains(hostname):
        return None
    if not (path := attributes.get("path", "")).startswith("/"):
        path = _path(url).rpartition("/")[0] or "/"
    secure = "secure" in attributes
    return Cookie(pair, _port(url), domain or hostname, path, not domain, secure, _expiry(attributes))


def name_of(pair: str) -> str:
    return pair.partition("=")[0] if "=" in pair else ""


def _expiry(attributes: dict[str, str]) -> float:
    if re.fullmatch("-?[0-9]+", seconds := attributes.get("max-age", "")):
        return time.time() + float(seconds)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(attributes.get("expires", "")).replace(tzinfo=UTC).timestamp()
    return float("inf")


def _domains(hostname: str) -> list[str]:
    """The host, and each domain above it."""
    labels = hostname.split(".")
    is_address = labels[-1].isdecimal()
    return [hostname] if is_address else [".".join(labels[start:]) for start in range(len(labels))]


def _port(url: str) -> str:
    port = urls.host(url).rpartition(":")[2]
    return port if port.isdecimal() else ""


def _path(url: str) -> str:
    return "/" + url.partition("?")[0].partition("//")[2].partition("/")[2]
