"""`once: true`: pages that an earlier good run handled are skipped, and their records are carried over."""

from aro import urls
from aro.store.state import State

REASON = "handled by an earlier run"
_TRUSTED_PAGES = 10  # a selector that matched on fewer may only be rare

# Skipping a page also skips those that only it leads to.
_TO_CARRY = """
WITH RECURSIVE below(id) AS (
    SELECT id FROM pages WHERE once OR cause = 'earlier' OR id IN skipped
    UNION SELECT page.id FROM below JOIN temp.links page ON page.referrer = below.id
)
SELECT id, key, kind, url, host, depth, referrer FROM pages
WHERE id IN below AND (fate = 'handled' OR cause = 'earlier') AND phase <= ? ORDER BY id"""
_CARRY = """
INSERT INTO pages (key, kind, url, host, depth, referrer, phase, fate, cause)
VALUES (?, ?, ?, ?, ?, (SELECT id FROM pages WHERE key = ? AND kind = ?), ?, 'earlier', 'earlier')
ON CONFLICT (key, kind) DO UPDATE SET cause = 'earlier' WHERE fate = 'skipped' AND cause IS NULL"""
_ABOVE_LOSSES = """
WITH RECURSIVE above(id) AS (
    SELECT referrer FROM pages WHERE cause = 'lost'
    UNION SELECT referrer FROM pages JOIN above USING (id)
) SELECT id FROM above"""


def _is_outdated(earlier: State, state: State) -> bool:
    """Whether the earlier records lack something that reading their pages again would give."""
    if state.repositories.sizes().keys() - earlier.repositories.sizes().keys():
        return True
    dead, totals = earlier.info.dead_selectors, earlier.selectors.totals()
    if dead and earlier.info.script != state.info.script:
        return True
    return any(
        pages >= _TRUSTED_PAGES and name in totals and totals[name].hits for name, pages in dead.items()
    )


class Once:
    def __init__(self, state: State, earlier: State) -> None:
        self._state = state
        self._earlier = earlier.database
        # These are handled again, or the lost pages that they lead to would never be retried.
        self._unfinished = {page for (page,) in self._earlier.execute(_ABOVE_LOSSES)}
        self._reads_all = state.info.is_fresh or _is_outdated(earlier, state)
        if not self._reads_all:
            state.info.dead_selectors |= earlier.info.dead_selectors

    def was_handled(self, key: str, kind: str) -> bool:
        page = None if self._reads_all else self._find(key, kind)
        return page is not None and page not in self._unfinished

    def carry_over(self) -> None:
        """Copy the pages and records that this crawl left to earlier runs, so the run stands by itself."""
        if self._reads_all:
            return
        state, earlier = self._state, self._earlier
        for table in ("links", "skipped", "carried"):
            earlier.execute(f"DROP TABLE IF EXISTS temp.{table}")
        earlier.execute(
            "CREATE TEMP TABLE links AS SELECT id, referrer FROM pages WHERE fate != 'redirected'"
        )
        earlier.execute("CREATE INDEX temp.by_referrer ON links (referrer)")
        earlier.execute("CREATE TEMP TABLE skipped (id INT)")
        earlier.execute("CREATE TEMP TABLE carried (old INTEGER PRIMARY KEY, new INT)")
        skipped = state.database.execute("SELECT key, kind FROM pages WHERE once AND fate = 'skipped'")
        earlier.executemany("INSERT INTO skipped VALUES (?)", ((self._find(*page),) for page in skipped))
        for old, *page, referrer in earlier.execute(_TO_CARRY, (state.phase,)):
            source = earlier.execute("SELECT key, kind FROM pages WHERE id = ?", (referrer,)).fetchone()
            if state.database.execute(_CARRY, (*page, *(source or (None, None)), state.phase)).rowcount:
                earlier.execute("INSERT INTO carried VALUES (?, ?)", (old, state.frontier.id_of(*page[:2])))
        records = """SELECT repository, key, value, new, page IS NULL
            FROM records CROSS JOIN carried ON old = coalesce(page, replaced_by) ORDER BY position"""
        stored = state.repositories.sizes()
        for name, key, value, page, replaces in earlier.execute(records):
            if name in stored and (replaces or not (key and state.repositories.find(name, key))):
                state.repositories.put([(name, key, value)], page)
        self._carry_redirects()

    def _carry_redirects(self) -> None:
        """A link is known by the URL that it had before its redirect."""
        redirects = self._earlier.execute(
            "SELECT key, kind, detail FROM pages WHERE fate = 'redirected' OR cause = 'alias'"
        )
        query = """INSERT INTO pages (key, kind, detail, host, depth, phase, fate, cause)
            SELECT ?1, ?2, ?3, '', depth, phase, 'earlier', 'alias' FROM pages
            WHERE key = ?4 AND kind = ?2 AND cause = 'earlier'
            ON CONFLICT (key, kind) DO UPDATE SET cause = 'alias', detail = ?3 WHERE fate = 'skipped'"""
        rows = ((key, kind, target, urls.key(target)) for key, kind, target in redirects)
        self._state.database.executemany(query, rows)

    def _find(self, key: str, kind: str) -> int | None:
        """The earlier run's id for the page that this URL led to, if that was handled."""
        query = "SELECT id, fate, cause, detail FROM pages WHERE key = ? AND kind = ?"
        row = self._earlier.execute(query, (key, kind)).fetchone()
        if row and (row[1] == "redirected" or row[2] == "alias"):
            row = self._earlier.execute(query, (urls.key(row[3]), kind)).fetchone()
        return row[0] if row and (row[1] == "handled" or row[2] == "earlier") else None
