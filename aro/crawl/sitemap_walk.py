"""Finds a site's sitemaps, and follows their indexes."""

import sqlite3
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import closing

from msgspec.structs import replace

from aro import urls
from aro.errors import AroError, shorten
from aro.extract.feeds.sitemap import MAX_BYTES, Listed, Sitemap
from aro.extract.feeds.source import OtherKind
from aro.http.client import Client
from aro.http.errors import StatusError
from aro.http.request import Request, web_address
from aro.http.response import Response
from aro.settings import Settings

MAX_DEPTH = 10
MAX_SITEMAPS = 10_000


class Stop:
    """One sitemap on a walk. Once its `pages` have been taken, `fault` says whether those were all."""

    def __init__(self, url: str, index: "Stop | None" = None) -> None:
        self.url = url
        self.index = index
        self.depth: int = index.depth + 1 if index else 1
        self.sitemap: Sitemap | None = None
        self.is_index = False
        self.unusable = 0
        self.fault: AroError | None = None

    def pages(self) -> Iterator[Listed]:
        sitemap, self.sitemap = self.sitemap, None
        if sitemap:
            try:
                yield from sitemap
            except AroError as error:
                self.fault = error
            self.unusable = sitemap.unusable


class Walk:
    """Each sitemap is read once, and one is in memory at a time."""

    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        # The usual limit on a body is below what the protocol allows.
        size = MAX_BYTES if settings.max_size == Settings().max_size else min(settings.max_size, MAX_BYTES)
        self._settings = replace(settings.as_served(), max_size=size)
        self._seen: set[str] = set()

    async def of_site(self, url: str) -> list[Stop]:
        origin = urls.origin(url)
        named = await self._client.robots.sitemaps(origin, self._settings)
        return [Stop(address) for address in named or [f"{origin}/sitemap.xml"]]

    async def at(self, url: str) -> list[Stop]:
        """The sitemap at this address, or if it is a page, those of its site."""
        if url == f"{urls.origin(url)}/":
            return await self.of_site(url)
        stop, response = Stop(url), None
        try:
            response = await self._fetch(url)
            stop.sitemap = Sitemap(response.content, response.url)
        except AroError as error:
            if response and response.is_html and isinstance(error, OtherKind):
                return await self.of_site(response.url)
            stop.fault = error
        return [stop]

    async def stops(
        self, first: list[Stop], done: Callable[[str], bool] = lambda url: False
    ) -> AsyncGenerator[Stop, None]:
        """These sitemaps and all that they lead to, less those that an earlier process has `done`."""
        waiting = deque(stop for stop in first if self._is_new(stop.url))
        count = 0
        while waiting:
            stop, count = waiting.popleft(), count + 1
            if count > MAX_SITEMAPS:
                stop.fault = AroError(f"the limit of {MAX_SITEMAPS:,} sitemaps was reached")
                waiting.clear()
            elif done(stop.url):
                continue
            elif not (stop.sitemap or stop.fault):
                await self._open(stop)
            if stop.sitemap and stop.sitemap.is_index:
                stop.is_index = True
                for listed in stop.pages():
                    if stop.depth == MAX_DEPTH:
                        stop.fault = AroError(f"the limit of {MAX_DEPTH} levels of sitemaps was reached")
                    elif count + len(waiting) <= MAX_SITEMAPS and self._is_new(listed["url"]):
                        url = self._client.placeholders.conceal(urls.defragment(listed["url"]))
                        waiting.append(Stop(url, stop))
            yield stop

    def _is_new(self, url: str) -> bool:
        known = len(self._seen)
        self._seen.add(urls.normalize(url))
        return len(self._seen) > known

    async def _open(self, stop: Stop) -> None:
        try:
            response = await self._fetch(stop.url)
            stop.sitemap = Sitemap(response.content, response.url)
        except AroError as error:
            stop.fault = error.with_traceback(None)  # which would keep the body in memory

    async def _fetch(self, url: str) -> Response:
        response = await self._client.fetch(Request(url, refresh=False), self._settings)
        if not response.ok:
            raise StatusError(response.status)
        return response


async def walk(
    client: Client, settings: Settings, url: str, warn: Callable[[str], None]
) -> AsyncGenerator[Listed, None]:
    """Each page, once, in the sitemap at `url` or in those of its site. Raises if none can be read."""
    url = urls.redact(web_address(url))
    route = Walk(client, settings)
    first = await route.at(url)
    is_fruitful = False
    with closing(sqlite3.connect("")) as seen:  # a temporary file, so that memory stays flat
        seen.execute("CREATE TABLE seen (url TEXT PRIMARY KEY) WITHOUT ROWID")
        async for stop in route.stops(first):
            for page in stop.pages():
                is_fruitful = True
                if seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (page["url"],)).rowcount:
                    yield page
            if stop.unusable:
                warn(f"entries of {shorten(stop.url, 200)} that are no web address: {stop.unusable:,}")
            if not stop.fault:
                is_fruitful = is_fruitful or not stop.is_index
                continue
            message = f"cannot read {shorten(stop.url, 200)}: {stop.fault.message}"
            if first == [stop] and not (is_fruitful or stop.is_index):
                hint = "If the site has a sitemap elsewhere, give its address." if stop.url != url else None
                raise AroError(message, stop.fault.hint or hint)
            warn(message)
    if not is_fruitful:
        raise AroError(f"found no sitemap of pages at {shorten(url, 200)}")
