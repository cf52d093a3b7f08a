"""The row that each sitemap has among the pages: for the summary, for `aro why` and for resuming."""

import sqlite3

from aro.store.frontier import Cause, PageStatus

_KIND = "a sitemap"  # which no script can name
_WHOLE = "all its pages were noted"


class SitemapRows:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def unqueue(self) -> None:
        self._execute("UPDATE pages SET fate = 'read' WHERE fate = 'queued' AND kind = ?", (_KIND,))

    def starts(self, keys: list[str], kind: str, phase: int) -> list[tuple[int, PageStatus, str]]:
        """The id, fate and URL of where the start URLs led, with those that an earlier Crawl has visited."""
        select = "SELECT id, fate, coalesce(url, key) FROM pages WHERE"
        rows = list(self._execute(f"{select} depth = 0 AND phase = ? AND fate != 'redirected'", (phase,)))
        for key in keys:
            rows += self._execute(f"{select} key = ? AND kind = ? AND phase < ?", (key, kind, phase))
        return rows

    def add(self, key: str, url: str, referrer: int, phase: int) -> int:
        query = """INSERT INTO pages (key, url, kind, host, depth, referrer, phase, fate)
            VALUES (?1, nullif(?2, ?1), ?3, '', 1, ?4, ?5, 'read')
            ON CONFLICT (key, kind) DO UPDATE SET phase = ?5"""
        self._execute(query, (key, url, _KIND, referrer, phase))
        return int(
            self._execute("SELECT id FROM pages WHERE key = ? AND kind = ?", (key, _KIND)).fetchone()[0]
        )

    def set_status(
        self,
        row: int,
        page_status: PageStatus,
        reason: str | None = None,
        cause: Cause | None = None,
        *,
        whole: bool = False,
    ) -> None:
        """A sitemap is `whole` once all its pages are noted, and need not be read again."""
        query = "UPDATE pages SET fate = ?, reason = ?, detail = ?, cause = ? WHERE id = ?"
        self._execute(query, (page_status, reason, _WHOLE if whole else None, cause, row))

    def is_whole(self, key: str, phase: int) -> bool:
        query = "SELECT 1 FROM pages WHERE key = ? AND kind = ? AND phase = ? AND detail = ?"
        return self._execute(query, (key, _KIND, phase, _WHOLE)).fetchone() is not None
