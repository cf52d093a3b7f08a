"""The links that a Follow with `check` took, and the fragments that their pages have."""

import sqlite3
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from aro import urls
from aro.store.frontier import MOST_HOPS, Frontier, Outcome, Page

NO_FRAGMENT = "no such fragment"
_BATCH = 1000


class CheckedLinks:
    def __init__(self, database: sqlite3.Connection, frontier: Frontier) -> None:
        self._database = database
        self._frontier = frontier

    def add(self, page: int, links: Iterable[tuple[str, str]], anchors: Iterable[str]) -> None:
        """Each link is a kind and a URL."""
        query = "INSERT OR IGNORE INTO checked_links (page, kind, url) VALUES (?, ?, ?)"
        self._database.executemany(query, [(page, *link) for link in links])
        query = "INSERT OR IGNORE INTO anchors VALUES (?, ?)"
        self._database.executemany(query, [(page, name) for name in anchors])

    def broken(self) -> Iterator[tuple[Page, Outcome]]:
        """Each broken link that is not reported yet, as its target page with the link's URL and referrer."""
        execute, last = self._database.execute, 0
        query = f"""SELECT links.rowid, page.id, coalesce(page.url, key), links.kind, links.url
            FROM checked_links links CROSS JOIN pages page ON page.id = links.page
            WHERE links.rowid > ? AND reported IS NULL ORDER BY links.rowid LIMIT {_BATCH}"""
        while rows := execute(query, (last,)).fetchall():
            for last, holder, referrer, kind, url in rows:
                if found := self._fault(holder, kind, url):
                    target, outcome = found
                    execute("UPDATE checked_links SET reported = ? WHERE rowid = ?", (target, last))
                    yield replace(self._frontier.page(target), url=url, referrer=referrer), outcome

    def forget_failed(self) -> None:
        """Before failed pages are tried again, and their records are deleted."""
        failed = "SELECT id FROM pages WHERE fate IN ('failed', 'raised')"
        self._database.execute(f"UPDATE checked_links SET reported = NULL WHERE reported IN ({failed})")

    def rewind(self) -> None:
        for table in ("checked_links", "anchors"):
            self._database.execute(f"DELETE FROM {table} WHERE page NOT IN (SELECT id FROM pages)")

    def _fault(self, holder: int, kind: str, url: str) -> tuple[int, Outcome] | None:
        address, _, fragment = url.partition("#")
        query = """SELECT id, referrer, fate, reason, detail, status, hint, cause, taken
            FROM pages WHERE key = ? AND kind = ?"""
        for _hop in range(MOST_HOPS):
            if not (row := self._database.execute(query, (urls.key(address), kind)).fetchone()):
                break
            target, referrer, outcome = row[0], row[1], Outcome(*row[2:])
            if outcome.page_status == "failed" and outcome.taken:
                # The first link to a page was reported when that failed.
                return None if referrer == holder else (target, outcome)
            if outcome.page_status == "handled" and self._lacks(target, fragment):
                return target, Outcome("failed", NO_FRAGMENT, status=outcome.status)
            if outcome.page_status != "redirected" or not outcome.detail:
                break
            address = outcome.detail
        return None

    def _lacks(self, page: int, fragment: str) -> bool:
        """As a browser looks for it. `#!x` and `#/x` are for the page's scripts, and `:~:` quotes text."""
        name = fragment.partition(":~:")[0]
        if name.lower() in ("", "top") or name.startswith(("!", "/")):
            return False
        # A page that is no HTML has no anchors, not even the empty one.
        query = "SELECT name FROM anchors WHERE page = ? AND name IN ('', ?, ?)"
        return self._database.execute(query, (page, name, unquote(name))).fetchall() == [("",)]
