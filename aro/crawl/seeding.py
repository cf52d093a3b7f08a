"""Queues the pages in a site's sitemaps, as if its start page linked to them."""

from collections.abc import AsyncGenerator
from itertools import islice

from aro import urls
from aro.crawl.admission import Admission
from aro.diagnostics import AroError
from aro.effects import HTML, Links
from aro.feeds.sitemap import Sitemap
from aro.net.client import Client
from aro.net.errors import Declined
from aro.net.response import Response
from aro.net.sitemaps import Stop, Walk
from aro.settings import Settings
from aro.store.frontier import Outcome
from aro.store.state import State

KIND = "a sitemap"  # which no script can name
_WHOLE = "all its pages were noted"
_BATCH = 2000


class Seeding:
    """Each sitemap has a row among the pages, for the summary, for `aro why` and for carrying on."""

    def __init__(self, state: State, client: Client, settings: Settings) -> None:
        self._state = state
        self._execute = state.database.execute
        self._walk = Walk(client, settings)
        self._in_hand: dict[str, Sitemap] = {}  # one start URL's, which need not be fetched again
        # --retry-failed queues these rows too, but it is the walk that tries them again.
        self._execute("UPDATE pages SET fate = 'read' WHERE fate = 'queued' AND kind = ?", (KIND,))

    def as_sitemap(self, response: Response) -> Outcome | None:
        """The outcome of a start URL that is itself a sitemap, and so is for no handler."""
        try:
            sitemap = Sitemap(response.content, response.url)
        except AroError:
            return None
        self._in_hand = self._in_hand or {response.url: sitemap}
        return Outcome("read")

    async def steps(self, starts: Links, admission: Admission) -> AsyncGenerator[None, None]:
        """Queues one sitemap's pages at each step. The start URLs must have been visited."""
        for start, fate, url in self._start_rows(starts):
            first = [Stop(url)] if fate == "read" else await self._walk.of_site(url)
            first[0].sitemap = self._in_hand.pop(first[0].url, None)
            rows: dict[Stop | None, int] = {None: start}
            async for stop in self._walk.stops(first, self._is_done):
                row = rows[stop] = self._note(stop, rows[stop.index])
                listed = (urls.defragment(page["url"]) for page in stop.pages())
                while batch := list(islice(listed, _BATCH)):
                    admission.admit(Links(starts.kind, batch, HTML, carry=starts.carry), 1, row, listed=True)
                self._settle(stop, row)
                yield

    def _start_rows(self, starts: Links) -> list[tuple[int, str, str]]:
        """Where the start URLs led, with those that an earlier Crawl has visited."""
        select, phase = "SELECT id, fate, coalesce(url, key) FROM pages WHERE", self._state.phase
        rows = self._execute(
            f"{select} depth = 0 AND phase = ? AND fate != 'redirected'", (phase,)
        ).fetchall()
        for url in starts.urls:
            rows += self._execute(
                f"{select} key = ? AND kind = ? AND phase < ?", (urls.key(url), starts.kind, phase)
            )
        return rows

    def _is_done(self, url: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key = ? AND kind = ? AND phase = ? AND detail = ?"
        return bool(self._execute(query, (urls.key(url), KIND, self._state.phase, _WHOLE)).fetchone())

    def _note(self, stop: Stop, referrer: int) -> int:
        query = """INSERT INTO pages (key, url, kind, host, depth, referrer, phase, fate)
            VALUES (?1, nullif(?2, ?1), ?3, '', 1, ?4, ?5, 'read')
            ON CONFLICT (key, kind) DO UPDATE SET phase = ?5 RETURNING id"""
        values = (urls.key(stop.url), stop.url, KIND, referrer, self._state.phase)
        return int(self._execute(query, values).fetchall()[0][0])

    def _settle(self, stop: Stop, row: int) -> None:
        if stop.fault:
            fate = "skipped" if isinstance(stop.fault, Declined) else "failed"
            outcome: tuple[str | None, ...] = (fate, f"sitemap: {stop.fault.message}", None)
        else:
            outcome = ("read", None, None if stop.is_index else _WHOLE)
            self._state.count_notes(["sitemap entries that are no web address"] * stop.unusable)
        self._execute("UPDATE pages SET fate = ?, reason = ?, detail = ? WHERE id = ?", (*outcome, row))
