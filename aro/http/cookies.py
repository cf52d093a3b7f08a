"""The cookies that servers set, as RFC 6265 keeps and sends them.

Libraries' jars rewrite quoted values, refuse names that browsers take, or miss a deletion dated 1970.
"""

import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct

from aro import urls
from aro.http.message import header_bytes
from aro.values.dates.standard import MONTHS

MAX_BYTES = 4096  # of a name and value. Both limits are Chromium's
MAX_PER_DOMAIN = 180
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_DATE_PARTS = {
    "clock": "[0-9]{1,2}:[0-9]{1,2}:[0-9]{1,2}(?![0-9])",
    "day": "[0-9]{1,2}(?![0-9])",
    "month": "|".join(MONTHS),
    "year": "[0-9]{2,4}(?![0-9])",
}


class Cookie(Struct):
    pair: str  # as the server wrote it
    domain: str
    path: str
    host_only: bool
    secure: bool
    expires: float
    used: float  # when it was last set or sent
    http_only: bool = False
    same_site: str = ""

    @property
    def identity(self) -> str:
        """A later cookie with the same one takes this one's place. 0.1.0 began it with a port."""
        return f";{self.domain};{self.host_only};{self.path};{name_of(self.pair)}"


class Jar:
    """A cookie that has ended stays until its room is needed, so that its deletion is remembered."""

    def __init__(self) -> None:
        self._cookies: defaultdict[str, dict[str, Cookie]] = defaultdict(dict)

    def __contains__(self, cookie: Cookie) -> bool:
        return cookie.identity in self._cookies.get(cookie.domain, ())

    def add(self, cookie: Cookie) -> Cookie | None:
        """Gives the one that made room: one that has ended, or else the longest unused."""
        kept, now = self._cookies[cookie.domain], time.time()
        kept[cookie.identity] = cookie
        if len(kept) <= MAX_PER_DOMAIN:
            return None
        return kept.pop(min(kept.values(), key=lambda each: (each.expires > now, each.used)).identity)

    def of_site(self, site: str) -> dict[str, Cookie]:
        """Those of a domain and of the hosts under it, by identity."""
        domains = (domain for domain in self._cookies if f".{domain}".endswith(f".{site}"))
        return {identity: cookie for domain in domains for identity, cookie in self._cookies[domain].items()}

    def pairs(self, url: str) -> list[str]:
        """What goes in the Cookie header of a request, longest path first."""
        if not self._cookies:
            return []
        hostname, path, now = urls.hostname(url), _path(url), time.time()
        found = [
            cookie
            for domain in _domains(hostname)
            for cookie in self._cookies.get(domain, {}).values()
            if cookie.expires > now
            and (domain == hostname or not cookie.host_only)
            and (url.startswith("https:") or not cookie.secure)
            and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
        ]
        for cookie in found:
            cookie.used = now
        return [cookie.pair for cookie in sorted(found, key=lambda cookie: -len(cookie.path))]


def parse(url: str, set_cookie: str) -> Cookie | None:
    """None for a header that a browser would ignore."""
    first, *rest = set_cookie.split(";")
    pair = "=".join(part.strip(" \t") for part in first.split("=", 1)).removeprefix("=")
    if not pair or len(header_bytes(pair)) > MAX_BYTES + len("=") or _CONTROL.search(set_cookie):
        return None
    attributes = {name.strip().lower(): value.strip() for name, _, value in (a.partition("=") for a in rest)}
    hostname, domain = urls.hostname(url), attributes.get("domain", "").removeprefix(".").lower()
    if domain and _has_many_owners(domain):
        if domain != hostname:
            return None
        domain = ""
    if domain and domain not in _domains(hostname):
        return None
    if not (path := attributes.get("path", "")).startswith("/"):
        path = _path(url).rpartition("/")[0] or "/"
    secure, expires = "secure" in attributes, _expiry(attributes)
    for_browser = "httponly" in attributes, attributes.get("samesite", "").lower()
    return Cookie(pair, domain or hostname, path, not domain, secure, expires, time.time(), *for_browser)


def name_of(pair: str) -> str:
    return pair.partition("=")[0] if "=" in pair else ""


def _expiry(attributes: dict[str, str]) -> float:
    if re.fullmatch("-?[0-9]+", seconds := attributes.get("max-age", "")):
        return time.time() + float(seconds)
    with suppress(KeyError, ValueError):
        return _date(attributes["expires"]).timestamp()
    return float("inf")


def _date(text: str) -> datetime:
    """By section 5.1.1, which is more lenient than the standard library's readers."""
    found: dict[str, str] = {}
    for token in re.findall("[0-9a-z:]+", text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := re.match(pattern, token)):
                found[part] = match[0]
                break
    if (year := int(found["year"])) < 100:
        year += 1900 if year >= 70 else 2000
    if year < 1601:
        raise ValueError(text)
    hour, minute, second = map(int, found["clock"].split(":"))
    return datetime(year, MONTHS[found["month"]], int(found["day"]), hour, minute, second, tzinfo=UTC)


def _has_many_owners(domain: str) -> bool:
    """A top-level name counts even if it is not listed, as `lan` is not."""
    name = domain.removesuffix(".")
    return "." not in name or urls.is_public_suffix(name)


def _domains(hostname: str) -> list[str]:
    """The host, and each domain above it."""
    labels = hostname.split(".")
    is_address = labels[-1].isdecimal()
    return [hostname] if is_address else [".".join(labels[start:]) for start in range(len(labels))]


def _path(url: str) -> str:
    return "/" + url.partition("?")[0].partition("//")[2].partition("/")[2]
