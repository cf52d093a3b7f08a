"""What a report asks of a run's pages. Rows come one at a time, so a crawl of any size fits in memory."""

import sqlite3
from collections.abc import Iterator

from aro.store.frontier import PageStatus


class ReportQueries:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def statuses(self) -> list[tuple[int, int]]:
        """Each final HTTP status, and how many pages had it."""
        return self._execute("SELECT status, count(*) FROM pages WHERE status NOT NULL GROUP BY 1").fetchall()

    def failed_without_status(self) -> int:
        query = "SELECT count(*) FROM pages WHERE fate IN ('failed', 'raised') AND status IS NULL"
        return int(self._execute(query).fetchone()[0])

    def site(self) -> Iterator[tuple[str, PageStatus]]:
        """The key and fate of each page that was not skipped, in the order of the keys."""
        return self._execute(
            "SELECT key, fate FROM pages WHERE fate NOT IN ('skipped', 'earlier') ORDER BY key"
        )

    def cases(
        self, page_status: PageStatus, reason: str | None
    ) -> Iterator[tuple[str, str | None, str | None]]:
        """The URL, referrer and detail of each page that ended this way."""
        query = """SELECT coalesce(page.url, page.key), coalesce(source.url, source.key), page.detail
            FROM pages page LEFT JOIN pages source ON source.id = page.referrer
            WHERE page.fate = ? AND page.reason IS ? ORDER BY page.id"""
        return self._execute(query, (page_status, reason))
