"""robots.txt, as RFC 9309 reads it."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from aro import urls
from aro.http.errors import FetchError, HostUnavailable, Skipped
from aro.http.response import Response
from aro.settings import Settings

if TYPE_CHECKING:
    from protego import Protego

MAX_BYTES = 512 * 1024
_KEEP_RULES = 24 * 3600
_KEEP_FAULT = 60


class _Site:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.expires = float("-inf")
        self.rules: Protego | None = None
        self.agents: set[str] = set()
        self.fault: FetchError | None = None


class Robots:
    def __init__(self, fetch: Callable[[str, Settings], Awaitable[Response]]) -> None:
        self._fetch = fetch
        self._sites: defaultdict[str, _Site] = defaultdict(_Site)

    async def admit(self, url: str, origin: str, settings: Settings) -> float:
        """Raise unless the URL may be fetched, and give the site's Crawl-delay."""
        site = self._sites[origin]
        if site.expires < time.monotonic():
            await self._refresh(site, origin, settings)
        if fault := site.fault:
            kind = Skipped if isinstance(fault, Skipped) else HostUnavailable
            raise kind(fault.reason, fault.detail, fault.hint)
        if site.rules is None:
            return 0
        product = re.split(r"[/\s]", settings.user_agent, maxsplit=1)[0].lower()
        if product not in site.agents:  # protego would also take a group whose name is only a part of ours
            product = "*"
        if not site.rules.can_fetch(url, product):
            hint = "The site asks crawlers to stay out. If it is your own, --ignore-robots overrides that."
            raise Skipped("disallowed by robots.txt", f"see {origin}/robots.txt", hint)
        return site.rules.crawl_delay(product) or 0

    async def sitemaps(self, origin: str, settings: Settings) -> list[str]:
        """The sitemaps that the file names, if it can be read."""
        site = self._sites[origin]
        await self._refresh(site, origin, settings)
        named = (urls.resolve(href, origin) for href in (site.rules.sitemaps if site.rules else ()))
        return [urls.redact(urls.defragment(url)) for url in named if url and urls.is_web(url)]

    async def _refresh(self, site: _Site, origin: str, settings: Settings) -> None:
        async with site.lock:
            if site.expires < time.monotonic():
                await self._read(site, origin, settings)

    async def _read(self, site: _Site, origin: str, settings: Settings) -> None:
        site.fault = None
        try:
            text = _text(await self._fetch(f"{origin}/robots.txt", settings))
        except FetchError as error:
            if error.reason in ("too many redirects", "bad redirect"):  # there is no such file
                site.rules = None
            elif site.rules is None:  # rules from an earlier reading still serve
                site.fault = error
        else:
            site.rules = _parsed(text) if text else None
            site.agents = set(re.findall(r"user[- ]?agent[ \t]*:?[ \t]*([^\s#*]+)", text.lower()))
        site.expires = time.monotonic() + (_KEEP_FAULT if site.fault else _KEEP_RULES)


def _parsed(text: str) -> "Protego":
    from protego import Protego

    return Protego.parse(text)


def _text(response: Response) -> str:
    if response.status >= 500 or response.status == 429:
        hint = (
            f"Nothing is fetched from {urls.host(response.url)} until that file can be read. Try again later."
        )
        raise FetchError("robots.txt is unavailable", f"{response.url} answered {response.status}", hint)
    if not response.ok:
        return ""
    content = response.content
    if len(content) > MAX_BYTES:
        content = content[:MAX_BYTES].rpartition(b"\n")[0]  # half a rule would be another rule
    return content.decode("utf-8-sig", errors="replace")
