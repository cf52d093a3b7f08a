"""Queues the pages in a site's sitemaps, as if its start page linked to them."""

from collections.abc import AsyncGenerator
from itertools import islice

from aro import urls
from aro.crawl.admission import Admission
from aro.crawl.failures import cause_of
from aro.crawl.sitemap_walk import SitemapFile, Walk
from aro.effects import HTML, Links
from aro.errors import AroError
from aro.extract.feeds.sitemap import Sitemap
from aro.http.client import Client
from aro.http.errors import FetchError, Skipped, StatusError
from aro.http.response import Response
from aro.settings import Settings
from aro.store.frontier import Cause, Outcome, Page
from aro.store.sitemaps import SitemapRows
from aro.store.state import State

_BATCH = 2000


class SitemapSeeder:
    def __init__(self, state: State, client: Client, settings: Settings) -> None:
        self._state = state
        self._rows = SitemapRows(state.database)
        self._walk = Walk(client, settings)
        self._fetched: dict[str, Sitemap] = {}  # one start URL's, which need not be fetched again
        # --retry-failed queues these rows too, but it is the walk that tries them again.
        self._rows.unqueue()

    def as_sitemap(self, page: Page, response: Response) -> Outcome | None:
        """The outcome of a start URL that is itself a sitemap, and so is for no handler."""
        try:
            sitemap = Sitemap(response.content, response.url)
        except AroError:
            return None
        self._fetched = self._fetched or {response.url: sitemap}
        return Outcome("read")

    async def steps(self, starts: Links, admission: Admission) -> AsyncGenerator[None, None]:
        """Queues one sitemap's pages at each step. The start URLs must have been visited."""
        phase = self._state.phase
        for start, page_status, url in self._rows.starts([*map(urls.key, starts.urls)], starts.kind, phase):
            first = [SitemapFile(url)] if page_status == "read" else await self._walk.of_site(url)
            first[0].sitemap = self._fetched.pop(first[0].url, None)
            rows: dict[SitemapFile | None, int] = {None: start}
            async for file in self._walk.files(first, self._is_done):
                row = rows[file] = self._rows.add(urls.key(file.url), file.url, rows[file.index], phase)
                listed = (urls.defragment(page["url"]) for page in file.pages())
                while batch := list(islice(listed, _BATCH)):
                    admission.add(Links(starts.kind, batch, HTML, carry=starts.carry), 1, row, listed=True)
                    admission.flush()
                self._set_status(file, row)
                yield

    def _is_done(self, url: str) -> bool:
        return self._rows.is_whole(urls.key(url), self._state.phase)

    def _set_status(self, file: SitemapFile, row: int) -> None:
        if file.error:
            skipped = isinstance(file.error, Skipped)
            error = file.error
            cause: Cause | None = None
            if isinstance(error, FetchError) and not skipped:  # or else the address holds no sitemap
                cause = cause_of(error.status) if isinstance(error, StatusError) else "lost"
            self._rows.set_status(row, "skipped" if skipped else "failed", f"sitemap: {error.message}", cause)
        else:
            self._rows.set_status(row, "read", whole=not file.is_index)
            self._state.notes.add(["sitemap entries that are not web addresses"] * file.unusable)
