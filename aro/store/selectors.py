"""How often each selector of a script has matched."""

import sqlite3
from collections.abc import Iterator, Mapping
from copy import copy

from msgspec import Struct

from aro.effects import EVERY_LINK, NEXT_PAGE, Unfollowed

_MOST_SAMPLES = 6


class SelectorCount(Struct, gc=False):
    tries: int = 0
    hits: int = 0
    pages: int = 0  # with a hit
    hint: str = ""  # what it may have been meant to be
    is_pager: bool = False  # it leads to the next page of a list, so it misses when the list gets short
    samples: tuple[tuple[str | None, bytes], ...] = ()  # until it matches: the URL and HTML of a few pages

    def add(self, other: "SelectorCount") -> None:
        self.tries += other.tries
        self.hits += other.hits
        self.pages += other.pages
        self.hint = self.hint or other.hint
        self.is_pager = other.is_pager
        self.samples = () if self.hits else (*self.samples, *other.samples)[:_MOST_SAMPLES]

    def take(self) -> "SelectorCount":
        """The counts so far, after which they start from zero."""
        taken = copy(self)
        self.tries = self.hits = self.pages = 0
        self.samples = ()
        return taken


SelectorCounts = dict[tuple[str, str], SelectorCount]  # by place and text


class Selectors:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def save(self, counts: Mapping[tuple[str, str], SelectorCount], process: int) -> None:
        self._database.executemany(
            "INSERT OR REPLACE INTO selectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (*key, process, count.tries, count.hits, count.pages, count.hint, count.is_pager)
                for key, count in counts.items()
            ],
        )

    def unmatched(self) -> list[tuple[str, str, str]]:
        """The place, text and hint of each selector that never matched."""
        query = """SELECT place, selector, max(hint) FROM selectors WHERE selector != ?
            GROUP BY 1, 2 HAVING NOT sum(hits) ORDER BY min(rowid)"""
        return self._database.execute(query, (EVERY_LINK,)).fetchall()

    def missed(self) -> list[tuple[str, str, int]]:
        """The place, text and tries of each selector but a pager that had no match in some sitting.

        A site can be redesigned while a run is stopped, so a match in another sitting proves nothing.
        """
        query = """SELECT place, selector, max(tries) FROM selectors
            WHERE NOT hits AND tries AND NOT is_pager AND selector != ? GROUP BY 1, 2 ORDER BY min(rowid)"""
        return self._database.execute(query, (EVERY_LINK,)).fetchall()

    def totals(self) -> dict[str, SelectorCount]:
        """By the selector alone, since an edit may move it or change its operations."""
        totals: dict[str, SelectorCount] = {}
        query = "SELECT selector, coalesce(tries, 1), hits, coalesce(pages, 0) FROM selectors"
        for selector, *counts in self._database.execute(query):
            totals.setdefault(without_operations(selector), SelectorCount()).add(SelectorCount(*counts))
        return totals

    def add_unfollowed(self, page: int, miss: Unfollowed) -> None:
        rows = [(page, miss.place, miss.selector, key, miss.kind) for key in miss.keys]
        self._database.executemany("INSERT INTO unfollowed VALUES (?, ?, ?, ?, ?)", rows)

    def unfollowed(self) -> Iterator[tuple[str, str, str, str, str]]:
        """Links that no Follow took: the place and selector that missed, the page, the link and its kind."""
        return self._database.execute(
            """SELECT place, selector, page.key, link.key, link.kind
            FROM unfollowed link JOIN pages page ON page.id = link.page
            WHERE NOT EXISTS (SELECT 1 FROM pages WHERE key = link.key AND link.kind IN (kind, ?)
                AND fate != 'earlier')""",
            (NEXT_PAGE,),
        )

    def accept_unfollowed(self) -> None:
        """Detach the pages that `once` carried over from the pages on which no Follow takes them now."""
        self._database.execute(
            """UPDATE pages SET referrer = NULL, once = 1
            WHERE fate = 'earlier' AND (referrer, key, kind) IN (SELECT page, key, kind FROM unfollowed)"""
        )


def without_operations(selector: str) -> str:
    return selector.partition(" | ")[0]
