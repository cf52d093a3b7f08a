"""Every URL that a run has met, and what became of it. It is the queue and the seen set in one."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from aro.effects import Links

# `raised` is a page whose handler raised an error; `redirected`, one handled under its final URL;
# `read`, a sitemap.
Fate = Literal["queued", "handled", "read", "redirected", "skipped", "failed", "raised"]


class Page(Struct, frozen=True, gc=False):
    id: int
    key: str
    kind: str
    url: str
    host: str
    depth: int
    referrer: str | None
    accept: str
    scope: str | None
    carry: bytes | None


class Outcome(Struct, frozen=True, gc=False):
    fate: Fate
    reason: str | None = None
    detail: str | None = None
    status: int | None = None
    hint: str | None = None  # kept for start URLs, to explain a run that read nothing


class Visit(Struct, frozen=True):
    kind: str
    url: str
    depth: int
    referrer: str | None
    outcome: Outcome


_URL = "coalesce(page.url, page.key)"
_REFERRER = "(SELECT coalesce(url, key) FROM pages WHERE id = page.referrer)"

_WIDER = "accept != '' AND (excluded.accept = '' OR NOT instr(accept, excluded.accept))"

# A URL that is met again counts anew only if it was passed over before, is now nearer to a start,
# or is now wanted in more media types.
_ADD = f"""
INSERT INTO pages (key, url, host, fate, reason, kind, depth, referrer, phase, accept, scope, carry)
VALUES (?1, nullif(?2, ?1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key, kind) DO UPDATE SET
    url = excluded.url, fate = 'queued', reason = NULL, detail = NULL, referrer = excluded.referrer,
    phase = excluded.phase, scope = excluded.scope, carry = excluded.carry,
    depth = iif(fate = 'queued', min(depth, excluded.depth), excluded.depth),
    accept = iif({_WIDER}, iif(excluded.accept = '', '', accept || ',' || excluded.accept), accept)
WHERE excluded.fate = 'queued' AND (
    fate = 'queued' AND (excluded.depth < depth OR {_WIDER})
    OR fate = 'skipped' AND (detail IS NULL OR excluded.phase > phase OR {_WIDER})
)"""


class Frontier:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._execute_many = database.executemany

    def add(
        self,
        links: Links,
        rows: list[tuple[str, str, str, Fate, str | None]],
        depth: int,
        referrer: int | None,
        phase: int,
    ) -> None:
        """Note URLs, each as its key, address, host, fate and reason."""
        shared = (links.kind, depth, referrer, phase, ",".join(links.accept), links.scope, links.carry)
        self._execute_many(_ADD, [row + shared for row in rows])

    def queued(self, host: str, most: int) -> list[Page]:
        """A host's waiting pages, nearest first."""
        query = f"""SELECT id, key, kind, {_URL}, host, depth, {_REFERRER}, accept, scope, carry
            FROM pages page WHERE fate = 'queued' AND host = ? ORDER BY depth, id LIMIT ?"""
        return [Page(*row) for row in self._execute(query, (host, most))]

    def queued_hosts(self) -> list[str]:
        return [host for (host,) in self._execute("SELECT DISTINCT host FROM pages WHERE fate = 'queued'")]

    def counts(self) -> Counter[Fate]:
        return Counter(dict(self._execute("SELECT fate, count(*) FROM pages GROUP BY 1")))

    def starts(self, phase: int) -> list[str]:
        """The keys of a crawl's start URLs, and of where they led."""
        return [
            key for (key,) in self._execute("SELECT key FROM pages WHERE depth = 0 AND phase = ?", (phase,))
        ]

    def handled_in(self, phase: int) -> int:
        query = "SELECT count(*) FROM pages WHERE phase = ? AND fate IN ('handled', 'raised')"
        return int(self._execute(query, (phase,)).fetchone()[0])

    def is_handled(self, key: str, kind: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key = ? AND kind = ? AND fate IN ('handled', 'raised')"
        return self._execute(query, (key, kind)).fetchone() is not None

    def has_backlog(self) -> bool:
        return (
            self._execute("SELECT 1 FROM pages WHERE fate = 'queued' LIMIT 1 OFFSET 100").fetchone()
            is not None
        )

    def has_handled(self, origin: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key >= ?1 || '/' AND key < ?1 || '0' AND fate = 'handled' LIMIT 1"
        return self._execute(query, (origin,)).fetchone() is not None

    def accept_of(self, page: int) -> str:
        return str(self._execute("SELECT accept FROM pages WHERE id = ?", (page,)).fetchone()[0])

    def settle(self, page: int, outcome: Outcome) -> None:
        self._execute(
            """UPDATE pages SET fate = ?, reason = ?, detail = ?, status = ?, hint = iif(depth, NULL, ?)
            WHERE id = ? AND fate NOT IN ('handled', 'raised')""",
            (outcome.fate, outcome.reason, outcome.detail, outcome.status, outcome.hint, page),
        )

    def redirect(self, page: int, key: str, url: str, host: str) -> int:
        """Note where a page led, and give the id under which it is handled."""
        self.settle(page, Outcome("redirected", None, url))
        query = """
            INSERT INTO pages (key, url, host, fate, kind, depth, referrer, phase, accept, scope, carry)
            SELECT ?1, nullif(?2, ?1), ?3, 'queued', kind, depth, referrer, phase, accept, scope, carry
            FROM pages WHERE id = ?4
            ON CONFLICT (key, kind) DO UPDATE SET depth = min(depth, excluded.depth), phase = excluded.phase
            RETURNING id"""
        return int(self._execute(query, (key, url, host, page)).fetchall()[0][0])

    def skip_queued(self, reason: str) -> None:
        self._execute("UPDATE pages SET fate = 'skipped', reason = ? WHERE fate = 'queued'", (reason,))

    def census(self) -> list[tuple[Fate, str | None, int, str]]:
        """For each fate and reason: how many URLs, and the first of them."""
        query = (
            f"SELECT fate, reason, count(*), {_URL}, min(id) FROM pages page GROUP BY 1, 2 ORDER BY 3 DESC"
        )
        return [row[:4] for row in self._execute(query)]

    def visits(self, key: str) -> list[Visit]:
        return list(self._visits("key = ?", key))

    def failures(self) -> Iterator[Visit]:
        return self._visits("fate IN ('failed', ?)", "raised")

    def first_unread_start(self) -> Visit | None:
        """If no page at all has been read, the start URL to blame."""
        if self._execute("SELECT 1 FROM pages WHERE fate IN ('handled', 'raised') LIMIT 1").fetchone():
            return None
        return next(self._visits("depth = ? AND fate IN ('failed', 'skipped')", 0), None)

    def _visits(self, condition: str, value: str | int) -> Iterator[Visit]:
        query = f"""SELECT kind, {_URL}, depth, {_REFERRER}, fate, reason, detail, status, hint
            FROM pages page WHERE {condition} ORDER BY id"""
        for kind, url, depth, referrer, *outcome in self._execute(query, (value,)).fetchall():
            yield Visit(kind, url, depth, referrer, Outcome(*outcome))
