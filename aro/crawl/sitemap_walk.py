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


class SitemapFile:
    """One sitemap on a walk. Once its `pages` have been taken, `error` says whether those were all."""

    def __init__(self, url: str, index: "SitemapFile | None" = None) -> None:
        self.url = url
        self.index = index
        self.depth: int = index.depth + 1 if index else 1
        self.sitemap: Sitemap | None = None
        self.is_index = False
        self.unusable = 0
        self.error: AroError | None = None

    def pages(self) -> Iterator[Listed]:
        sitemap, self.sitemap = self.sitemap, None
        if sitemap:
            try:
                yield from sitemap
            except AroError as error:
                self.error = error
            self.unusable = sitemap.unusable


class Walk:
    """Each sitemap is read once, and one is in memory at a time."""

    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        # The usual limit on a body is below what the protocol allows.
        size = MAX_BYTES if settings.max_size == Settings().max_size else min(settings.max_size, MAX_BYTES)
        self._settings = replace(settings.as_served(), max_size=size)
        self._seen: set[str] = set()

    async def of_site(self, url: str) -> list[SitemapFile]:
        origin = urls.origin(url)
        named = await self._client.robots.sitemaps(origin, self._settings)
        return [SitemapFile(address) for address in named or [f"{origin}/sitemap.xml"]]

    async def at(self, url: str) -> list[SitemapFile]:
        """The sitemap at this address, or if it is a page, those of its site."""
        if url == f"{urls.origin(url)}/":
            return await self.of_site(url)
        file, response = SitemapFile(url), None
        try:
            response = await self._fetch(url)
            file.sitemap = Sitemap(response.content, response.url)
        except AroError as error:
            if response and response.is_html and isinstance(error, OtherKind):
                return await self.of_site(response.url)
            file.error = error
        return [file]

    async def files(
        self, first: list[SitemapFile], done: Callable[[str], bool] = lambda url: False
    ) -> AsyncGenerator[SitemapFile, None]:
        """These sitemaps and all that they lead to, less those that an earlier process has `done`."""
        waiting = deque(file for file in first if self._is_new(file.url))
        count = 0
        while waiting:
            file, count = waiting.popleft(), count + 1
            if count > MAX_SITEMAPS:
                file.error = AroError(f"the limit of {MAX_SITEMAPS:,} sitemaps was reached")
                waiting.clear()
            elif done(file.url):
                continue
            elif not (file.sitemap or file.error):
                await self._open(file)
            if file.sitemap and file.sitemap.is_index:
                file.is_index = True
                for listed in file.pages():
                    if file.depth == MAX_DEPTH:
                        file.error = AroError(f"the limit of {MAX_DEPTH} levels of sitemaps was reached")
                    elif count + len(waiting) <= MAX_SITEMAPS and self._is_new(listed["url"]):
                        url = self._client.placeholders.conceal(urls.defragment(listed["url"]))
                        waiting.append(SitemapFile(url, file))
            yield file

    def _is_new(self, url: str) -> bool:
        known = len(self._seen)
        self._seen.add(urls.normalize(url))
        return len(self._seen) > known

    async def _open(self, file: SitemapFile) -> None:
        try:
            response = await self._fetch(file.url)
            file.sitemap = Sitemap(response.content, response.url)
        except AroError as error:
            file.error = error.with_traceback(None)  # which would keep the body in memory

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
    sitemaps = Walk(client, settings)
    first = await sitemaps.at(url)
    found_pages = False
    with closing(sqlite3.connect("")) as seen:  # a temporary file, so that memory stays flat
        seen.execute("CREATE TABLE seen (url TEXT PRIMARY KEY) WITHOUT ROWID")
        async for file in sitemaps.files(first):
            for page in file.pages():
                found_pages = True
                if seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (page["url"],)).rowcount:
                    yield page
            if file.unusable:
                warn(f"entries of {shorten(file.url, 200)} that are not web addresses: {file.unusable:,}")
            if not file.error:
                found_pages = found_pages or not file.is_index
                continue
            message = f"cannot read {shorten(file.url, 200)}: {file.error.message}"
            if first == [file] and not (found_pages or file.is_index):
                hint = "If the site has a sitemap elsewhere, give its address." if file.url != url else None
                raise AroError(message, file.error.hint or hint)
            warn(message)
    if not found_pages:
        raise AroError(f"found no sitemap of pages at {shorten(url, 200)}")
