"""Reads each origin's robots.txt once, and applies it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from copy import copy
from typing import TYPE_CHECKING

from msgspec import Struct

from aro import urls
from aro.http.errors import BadRedirect, FetchError, HostUnavailable, Skipped
from aro.http.response import Response
from aro.settings import Settings

if TYPE_CHECKING:
    from aro.http.robots_rules import RobotsRules

FORBIDDEN = "disallowed by robots.txt"
MAX_BYTES = 512 * 1024
_KEEP_RULES = 24 * 3600
_KEEP_ERROR = 60


class RobotsFile(Struct, frozen=True):
    rules: "RobotsRules | None" = None
    error: FetchError | None = None  # the file cannot be read, so nothing may be fetched
    seconds: float = _KEEP_RULES  # until it is read again


Source = Callable[[str, Settings], Awaitable[RobotsFile]]


class Robots:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, tuple[RobotsFile, float]] = {}  # with the time at which each expires
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def known(self, origin: str) -> RobotsFile | None:
        entry = self._files.get(origin)
        return entry[0] if entry and entry[1] > time.monotonic() else None

    async def read(self, origin: str, settings: Settings) -> RobotsFile:
        async with self._locks[origin]:
            if not (file := self.known(origin)):
                file = await self._source(origin, settings)
                if file.error and origin in self._files and (earlier := self._files[origin][0]).rules:
                    file = earlier
                self._files[origin] = (file, time.monotonic() + file.seconds)
            return file

    async def sitemaps(self, origin: str, settings: Settings) -> list[str]:
        """The sitemaps that the file names, if it can be read."""
        rules = (await self.read(origin, settings)).rules
        named = (urls.resolve(href, origin) for href in (rules.sitemaps if rules else ()))
        return [urls.redact(urls.defragment(url)) for url in named if url and urls.is_web(url)]


def admit(file: RobotsFile, url: str, user_agent: str) -> float:
    """Raise unless the URL may be fetched, and give the site's Crawl-delay."""
    if file.error:
        raise copy(file.error)
    if file.rules is None:
        return 0
    if not file.rules.allows(url, user_agent):
        hint = "The site asks crawlers to stay out. If it is your own, --ignore-robots overrides that."
        raise Skipped(FORBIDDEN, f"see {urls.origin(url)}/robots.txt", hint)
    return file.rules.crawl_delay(user_agent)


async def parsed(download: Awaitable[Response]) -> RobotsFile:
    """What an attempt to download the file means, by RFC 9309."""
    try:
        response = await download
    except BadRedirect:
        return RobotsFile()
    except FetchError as error:
        kind = Skipped if isinstance(error, Skipped) else HostUnavailable
        return RobotsFile(error=kind(error.reason, error.detail, error.hint), seconds=_KEEP_ERROR)
    if response.status >= 500 or response.status == 429:
        hint = (
            f"Nothing is fetched from {urls.host(response.url)} until that file can be read. Try again later."
        )
        detail = f"{response.url} answered {response.status}"
        return RobotsFile(
            error=HostUnavailable("robots.txt is unavailable", detail, hint), seconds=_KEEP_ERROR
        )
    if not (response.ok and (content := response.content)):
        return RobotsFile()
    from aro.http.robots_rules import RobotsRules

    if len(content) > MAX_BYTES:
        content = content[:MAX_BYTES].rpartition(b"\n")[0]  # half a rule would be another rule
    return RobotsFile(RobotsRules(content.decode("utf-8-sig", errors="replace")))
