"""Every URL that a run has seen, and its status. It is both the queue and the seen set."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import starmap
from typing import Literal

from msgspec import Struct

from aro import urls
from aro.effects import Links

# `raised` is a page whose handler raised an error; `redirected`, one handled under its final URL;
# `read`, a sitemap; `held`, a failure that may turn out to be the whole site's; `earlier`, a page of an
# earlier run that `once` carries along.
PageStatus = Literal[
    "queued", "handled", "read", "redirected", "skipped", "failed", "raised", "held", "earlier"
]
# What a failure means: the page no longer exists, is not for this visitor, or could not be read.
Cause = Literal["gone", "denied", "lost"]
MAX_PAGES_REASON = "max-pages was reached"
AFTER_FAILURE = ", after "  # in the reason of a page whose CrawlFailure Handler raised an error


NewPage = tuple[
    str, str, str, str, int, int
]  # key, URL, host, the reason to skip it or "", depth, referrer or 0


class Page(Struct, frozen=True, gc=False, array_like=True):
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
    request: bytes | None
    is_mirrored: bool = False  # its site has been met under another origin too


class Outcome(Struct, frozen=True, gc=False):
    page_status: PageStatus
    reason: str | None = None
    detail: str | None = None
    status: int | None = None
    hint: str | None = None  # kept for start URLs, to explain a run that read nothing
    cause: Cause | None = None
    taken: bool = False  # by a CrawlFailure Handler
    transient: bool = False

    @property
    def was_read(self) -> bool:
        """Whether the page reached its handlers, and so counts towards max-pages."""
        return self.page_status in ("handled", "raised") and AFTER_FAILURE not in (self.reason or "")


class Visit(Struct, frozen=True):
    kind: str
    url: str
    depth: int
    referrer: str | None
    outcome: Outcome
    request: bytes | None
    method: str


_URL = "coalesce(page.url, page.key)"
_REFERRER = "(SELECT coalesce(url, key) FROM pages WHERE id = page.referrer)"
_AT_URL = "key = ?1 OR key > ?1 || '#0' AND key < ?1 || '$'"

MOST_HOPS = 4  # a redirect, and then a twin
_NEAR = 5000  # pages
_WIDER = "accept != '' AND (excluded.accept = '' OR NOT instr(accept, excluded.accept))"

# A URL that is met again is queued again only if it was skipped before, is now nearer to a start,
# or is now wanted in more media types.
_ADD = f"""
INSERT INTO pages (
    key, url, host, fate, reason, kind, depth, referrer, phase, accept, scope, carry, once, request
)
VALUES (
    ?1, nullif(?2, ?1), ?3, iif(?4 = '', 'queued', 'skipped'), nullif(?4, ''), ?7, ?5, nullif(?6, 0), ?8, ?9,
    nullif(?10, ''), nullif(?11, ''), nullif(?12, 0), nullif(?13, '')
)
ON CONFLICT (key, kind) DO UPDATE SET
    url = excluded.url, fate = 'queued', reason = NULL, detail = NULL, referrer = excluded.referrer,
    cause = NULL, once = excluded.once, request = excluded.request,
    phase = excluded.phase, scope = excluded.scope, carry = excluded.carry,
    depth = iif(fate = 'queued', min(depth, excluded.depth), excluded.depth),
    accept = iif({_WIDER}, iif(excluded.accept = '', '', accept || ',' || excluded.accept), accept)
WHERE excluded.fate = 'queued' AND (
    fate = 'queued' AND (excluded.depth < depth OR {_WIDER})
    OR fate = 'earlier'
    OR fate = 'skipped' AND (detail IS NULL OR excluded.phase > phase OR {_WIDER})
)"""


class Frontier:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._execute_many = database.executemany

    def add(self, links: Links, pages: list[NewPage], phase: int) -> None:
        # sqlite3 binds None and booleans several times more slowly than text and numbers.
        shared = (
            links.kind,
            phase,
            ",".join(links.accept),
            links.scope or "",
            links.carry or "",
            int(links.once),
            links.request or "",
        )
        self._execute_many(_ADD, [page + shared for page in pages])

    def queued(self, host: str, most: int, after: tuple[int, int] = (-1, 0)) -> list[Page]:
        """A host's waiting pages, nearest first, from `after` a depth and id."""
        waiting, (depth, last) = "fate = 'queued' AND host = ?", after
        pages = self._pages(
            f"{waiting} AND depth = ? AND id > ? ORDER BY id LIMIT ?", host, depth, last, most
        )
        if rest := most - len(pages):
            pages += self._pages(f"{waiting} AND depth > ? ORDER BY depth, id LIMIT ?", host, depth, rest)
        return pages

    def queued_samples(self, host: str, count: int) -> list[Page]:
        """Some of a host's waiting pages, spread evenly up to the last. Each is a plain GET."""
        waiting = "fate = 'queued' AND host = ? AND request IS NULL"
        (total,) = self._execute(f"SELECT count(*) FROM pages WHERE {waiting}", (host,)).fetchone()
        query = f"{waiting} ORDER BY depth, id LIMIT 1 OFFSET ?"
        places = {(total - 1) * part // count for part in range(1, count + 1)}
        return [page for place in sorted(places) for page in self._pages(query, host, place)]

    def handled_near(self, page: Page, most: int, *, later: bool = False) -> list[Page]:
        """Pages of the same host and kind that were read, and queued not long before this one or `later`."""
        read = "fate = 'handled' AND host = ?1 AND kind = ?2"
        near = f"?3 AND ?3 + {_NEAR} ORDER BY id" if later else f"?3 - {_NEAR} AND ?3 ORDER BY id DESC"
        return self._pages(f"{read} AND id BETWEEN {near} LIMIT ?4", page.host, page.kind, page.id, most)

    def handled_at(self, origin: str) -> list[Page]:
        """A page of this origin that was read: a start page, if there is one."""
        read = "key >= ?1 || '/' AND key < ?1 || '0' AND fate = 'handled'"
        return self._pages(f"{read} ORDER BY depth LIMIT 1", origin)

    def _pages(self, condition: str, *values: object) -> list[Page]:
        query = f"""SELECT id, key, kind, {_URL}, host, depth, {_REFERRER}, accept, scope, carry, request
            FROM pages page WHERE {condition}"""
        return list(starmap(Page, self._execute(query, values)))

    def page(self, page: int) -> Page:
        return self._pages("id = ?", page)[0]

    def has_met(self, *origins: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key >= ?1 || '/' AND key < ?1 || '0' LIMIT 1"
        return any(self._execute(query, (origin,)).fetchone() for origin in origins)

    def handled_with(self, digest: bytes, kind: str) -> str | None:
        """The URL of the page that was handled with this digest."""
        query = f"SELECT {_URL} FROM pages page WHERE digest = ? AND kind = ? AND fate = 'handled'"
        row = self._execute(query, (digest, kind)).fetchone()
        return str(row[0]) if row else None

    def set_digest(self, page: int, digest: bytes) -> None:
        self._execute("UPDATE pages SET digest = ? WHERE id = ?", (digest, page))

    def set_url(self, page: int, url: str) -> None:
        self._execute("UPDATE pages SET url = nullif(?, key) WHERE id = ?", (url, page))

    def id_of(self, key: str, kind: str) -> int:
        """0 for a page that has not been met."""
        row = self._execute("SELECT id FROM pages WHERE key = ? AND kind = ?", (key, kind)).fetchone()
        return int(row[0]) if row else 0

    def destinations(self, key: str, hops: int = MOST_HOPS) -> list[int]:
        """The pages that a URL led to, of any kind and whatever was sent to it."""
        found: list[int] = []
        for page, fate, target in self._execute(
            f"SELECT id, fate, detail FROM pages WHERE {_AT_URL}", (key,)
        ):
            is_moved = fate == "redirected" and target and hops
            found += self.destinations(urls.key(target), hops - 1) if is_moved else [page]
        return found

    def queued_hosts(self) -> list[str]:
        return [host for (host,) in self._execute("SELECT DISTINCT host FROM pages WHERE fate = 'queued'")]

    def counts(self) -> Counter[PageStatus]:
        return Counter(
            dict(
                self._execute(
                    "SELECT iif(fate = 'held', 'queued', fate), count(*) FROM pages"
                    " WHERE fate != 'earlier' GROUP BY 1"
                )
            )
        )

    def starts(self, phase: int) -> list[str]:
        """The keys of a crawl's start URLs, and of where they led."""
        return [
            key for (key,) in self._execute("SELECT key FROM pages WHERE depth = 0 AND phase = ?", (phase,))
        ]

    def start_hosts(self) -> set[str]:
        query = "SELECT host FROM pages WHERE depth = 0 AND fate NOT IN ('redirected', 'skipped', 'earlier')"
        return {host for (host,) in self._execute(query)}

    def handled_in(self, phase: int) -> int:
        query = """SELECT count(*) FROM pages
            WHERE phase = ? AND (fate = 'handled' OR fate = 'raised' AND NOT instr(reason, ?))"""
        return int(self._execute(query, (phase, AFTER_FAILURE)).fetchone()[0])

    def is_handled(self, key: str, kind: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key = ? AND kind = ? AND fate IN ('handled', 'raised')"
        return self._execute(query, (key, kind)).fetchone() is not None

    def has_queued(self, count: int) -> bool:
        """Whether more than this many pages are waiting or leased."""
        return bool(
            self._execute("SELECT 1 FROM pages WHERE fate = 'queued' LIMIT 1 OFFSET ?", (count,)).fetchone()
        )

    def accept_of(self, page: int) -> str:
        return str(self._execute("SELECT accept FROM pages WHERE id = ?", (page,)).fetchone()[0])

    def set_handled(self, pages: list[int]) -> None:
        """`set_status` for the usual outcome, in bulk."""
        query = """UPDATE pages SET fate = 'handled', status = 200, reason = NULL, detail = NULL, cause = NULL
            WHERE id = ?"""
        self._execute_many(query, zip(pages))

    def set_status(self, page: int, outcome: Outcome) -> None:
        self._execute(
            """UPDATE pages
            SET fate = ?, reason = ?, detail = ?, status = ?, hint = iif(depth, NULL, ?), cause = ?, taken = ?
            WHERE id = ? AND fate NOT IN ('handled', 'raised')""",
            (
                outcome.page_status,
                outcome.reason,
                outcome.detail,
                outcome.status,
                outcome.hint,
                outcome.cause,
                outcome.taken,
                page,
            ),
        )

    def redirect(self, page: Page, key: str, url: str, host: str) -> int:
        """Note where a page led, and give the id under which it is handled."""
        self.set_status(page.id, Outcome("redirected", None, url))
        query = """
            INSERT INTO pages (
                key, url, host, fate, kind, depth, referrer, phase, accept, scope, carry, once, request
            )
            SELECT ?1, nullif(?2, ?1), ?3, 'queued', kind, depth, referrer, phase, accept, scope,
                carry, once, ?5
            FROM pages WHERE id = ?4
            ON CONFLICT (key, kind) DO UPDATE
            SET depth = min(depth, excluded.depth), phase = excluded.phase"""
        self._execute(query, (key, url, host, page.id, page.request if urls.sent_part(key) else None))
        return self.id_of(key, page.kind)

    def requeue(self, *statuses: PageStatus) -> int:
        query = f"""UPDATE pages
            SET fate = 'queued', reason = NULL, detail = NULL, status = NULL, cause = NULL
            WHERE fate IN ({", ".join("?" * len(statuses))})"""
        return self._execute(query, statuses).rowcount

    def skip(self, pages: list[int]) -> None:
        self._execute_many("UPDATE pages SET fate = 'skipped' WHERE id = ?", ((page,) for page in pages))

    def skip_queued(self) -> int:
        query = "UPDATE pages SET fate = 'skipped', reason = ? WHERE fate = 'queued'"
        return self._execute(query, (MAX_PAGES_REASON,)).rowcount

    def lost(self) -> Counter[str]:
        """How many pages were lost for each reason, without those that the script took care of."""
        query = "SELECT reason, count(*) FROM pages WHERE cause = 'lost' AND taken IS NOT 1 GROUP BY 1"
        return Counter(dict(self._execute(query)))

    def denied(self) -> Iterator[tuple[int, str, str, str]]:
        """The id, key, kind and reason of each denied page that the script did not take care of."""
        return self._execute(
            "SELECT id, key, kind, reason FROM pages WHERE cause = 'denied' AND taken IS NOT 1"
        )

    def unread(self) -> Iterator[tuple[str, str, str]]:
        """The key, kind and reason of each page that was asked for and not read, though it may exist."""
        return self._execute(
            """SELECT key, kind, reason FROM pages
            WHERE cause IN ('lost', 'denied') OR fate = 'skipped' AND cause IS NULL AND detail NOT NULL"""
        )

    def answered(self, kind: str) -> int:
        query = """SELECT count(*) FROM pages
            WHERE kind = ? AND (fate IN ('handled', 'raised') OR cause IN ('denied', 'earlier'))"""
        return int(self._execute(query, (kind,)).fetchone()[0])

    def was_read(self, key: str, kind: str) -> bool:
        query = "SELECT 1 FROM pages WHERE key = ? AND kind = ? AND fate IN ('handled', 'redirected')"
        return self._execute(query, (key, kind)).fetchone() is not None

    def led_to(self, page: str, link: str, kind: str) -> bool:
        """Whether a link was followed from a page. Both are given by their keys."""
        query = """SELECT 1 FROM pages link JOIN pages page ON page.id = link.referrer
            WHERE link.key = ? AND link.kind = ? AND page.key = ?
            AND (link.fate != 'skipped' OR link.cause = 'earlier')"""
        return self._execute(query, (link, kind, page)).fetchone() is not None

    def followed_from(self, page: str, kind: str) -> list[str]:
        """The keys of the pages of a kind that were first found on the page with this key."""
        query = "SELECT key FROM pages WHERE kind = ? AND referrer IN (SELECT id FROM pages WHERE key = ?)"
        return [key for (key,) in self._execute(query, (kind, page))]

    def counts_by_reason(self) -> list[tuple[PageStatus, str | None, int, str]]:
        """For each fate and reason: how many URLs, and the first of them."""
        query = (
            f"SELECT fate, reason, count(*), {_URL}, min(id) FROM pages page GROUP BY 1, 2 ORDER BY 3 DESC"
        )
        return [row[:4] for row in self._execute(query)]

    def visits(self, key: str) -> list[Visit]:
        """Those of a URL, whatever was sent to it."""
        return list(self._visits(_AT_URL, key))

    def failures(self) -> Iterator[Visit]:
        return self._visits("fate IN ('failed', ?)", "raised")

    def first_unread_start(self) -> Visit | None:
        """If no page at all has been read, the start URL to blame."""
        if self._execute("SELECT 1 FROM pages WHERE fate IN ('handled', 'raised') LIMIT 1").fetchone():
            return None
        return next(self._visits("depth = ? AND fate IN ('failed', 'skipped')", 0), None)

    def _visits(self, condition: str, value: str | int) -> Iterator[Visit]:
        query = f"""SELECT key, kind, {_URL}, depth, {_REFERRER}, request, fate, reason, detail, status, hint
            FROM pages page WHERE {condition} ORDER BY id"""
        for key, kind, url, depth, referrer, request, *outcome in self._execute(query, (value,)).fetchall():
            yield Visit(
                kind,
                url,
                depth,
                referrer,
                Outcome(*outcome),
                request,
                urls.sent_part(key).partition("-")[0] or "GET",
            )
