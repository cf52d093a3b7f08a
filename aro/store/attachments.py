"""The fields that pages attach to the records that link to them.

They are merged when a crawl ends: only then is it known where each link leads, and no row can come late.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator

from aro import urls
from aro.effects import Alias, Attachment
from aro.store.frontier import Frontier
from aro.store.repositories import Repositories
from aro.values import Value, from_json, to_json

# Made by the first Attach, so that the state of a script without one stays as it is.
_TABLE = """CREATE TABLE IF NOT EXISTS attachments (
    page INT, repository TEXT, link TEXT, fields BLOB NOT NULL, UNIQUE (page, repository, link)
)"""
_ALIASES = """CREATE TABLE IF NOT EXISTS aliases (
    link TEXT, kind TEXT, url TEXT, page INT, PRIMARY KEY (link, kind, url, page)
) WITHOUT ROWID"""
# If a link was followed with several queries, nothing tells which of them is the record's.
_ALIASED = """SELECT url FROM aliases WHERE link = ? AND (kind = '') = ?
    GROUP BY kind HAVING count(DISTINCT url) = 1"""
# A record that is not new already has what the pages of earlier crawls attached.
_FIELDS = """SELECT attachments.rowid, fields FROM attachments JOIN pages ON id = page
    WHERE page = ?1 AND repository = ?2 AND link = ?3 AND (phase = ?4 OR phase < ?4 AND ?5)"""
# New are the crawl's own, and those that the entry set stored since the crawl before.
_IS_NEW = "born >= ?2 OR born = ?2 - 1 AND id IS NULL"
_RECORDS = f"""SELECT position, value, {_IS_NEW}, coalesce(url, pages.key)
    FROM records LEFT JOIN pages ON id = coalesce(page, replaced_by)
    WHERE repository = ?1 AND position > ?3 ORDER BY position LIMIT 1000"""
_EARLIER_RECORDS = f"""SELECT value, {_IS_NEW}, coalesce(url, key) FROM (
        SELECT value, born, coalesce(page, replaced_by) AS page FROM records WHERE repository = ?1
        UNION ALL SELECT value, born, page FROM past WHERE repository = ?1 AND died > ?2
    ) LEFT JOIN pages ON id = page WHERE born <= ?2"""

Merged = tuple[str, Value, Value]  # a repository, and a record before and after


class Attachments:
    def __init__(self, database: sqlite3.Connection, frontier: Frontier, repositories: Repositories) -> None:
        self._execute = database.execute
        self._frontier = frontier
        self._repositories = repositories
        self.clashes: list[str] = []  # after a merge, the repository of each record whose pages disagreed

    def add(self, page: int, attachments: Iterable[Attachment]) -> None:
        together: dict[tuple[str, str], dict[str, Value]] = {}
        for repository, link, fields in attachments:
            together.setdefault((repository, link), {}).update(from_json(fields))
        self._execute(_TABLE)
        for place, merged in together.items():
            self._execute(
                "INSERT OR REPLACE INTO attachments VALUES (?, ?, ?, ?)", (page, *place, to_json(merged))
            )

    def add_aliases(self, page: int, aliases: Iterable[Alias]) -> None:
        self._execute(_ALIASES)
        for kind, link, url in aliases:
            row = (_key(link), kind, urls.redact(url), page)
            self._execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)", row)

    def merge(self, crawl: int, conceal: Callable[[list[str]], list[str]] = list) -> Iterator[Merged]:
        """Change the records as the crawl of this phase asked. `conceal` spells URLs as the frontier does."""
        self._execute("CREATE TEMP TABLE IF NOT EXISTS used (attachment INTEGER PRIMARY KEY)")
        self._execute("DELETE FROM used")
        self.clashes.clear()
        for repository, links in self._links(crawl).items():
            for position, old, is_new, base in self._records(repository, crawl):
                attached: dict[str, Value] = {}
                last = clashes = 0
                for attachment, page, added in self._for(
                    old, repository, links, crawl, is_new, base, conceal
                ):
                    clashes += any(attached.get(name, each) != each for name, each in added.items())
                    attached, last = attached | added, page
                    self._execute("INSERT OR IGNORE INTO used VALUES (?)", (attachment,))
                if clashes:
                    self.clashes.append(repository)
                if last and (value := to_json(new := old | attached)) != to_json(old):
                    self._repositories.replace(position, value, last)
                    yield repository, old, new

    def as_merged(self, repository: str, crawl: int) -> Iterator[bytes]:
        """The records in any order, as they stood right after this crawl's merge."""
        if not (links := self._links(crawl).get(repository)):
            yield from self._repositories.encoded(repository, crawl + 1)
            return
        for value, is_new, base in self._execute(_EARLIER_RECORDS, (repository, crawl)):
            if type(record := from_json(value)) is dict:
                for *_, added in list(self._for(record, repository, links, crawl, is_new, base, list)):
                    record |= added
            yield to_json(record)

    def count(self, repository: str, phase: int | None) -> int:
        """How many pages attached to it before this phase, or in the whole run."""
        query = """SELECT count(*) FROM attachments JOIN pages ON id = page
            WHERE repository = ?1 AND fate = 'handled' AND (?2 IS NULL OR phase < ?2)"""
        return int(self._execute(query, (repository, phase)).fetchone()[0]) if self.exist() else 0

    def unused(self, crawl: int) -> list[str]:
        """After a merge, the repository of each attachment that no record took."""
        query = """SELECT repository FROM attachments JOIN pages ON id = page
            WHERE phase = ? AND attachments.rowid NOT IN used"""
        return [name for (name,) in self._execute(query, (crawl,))] if self.exist() else []

    def preview(self, crawl: int) -> None:
        """Let this connection alone read an unfinished crawl's records with their fields so far."""
        if self._links(crawl):
            self._execute("CREATE TEMP TABLE records AS SELECT * FROM main.records")  # it hides the real one
            self._execute("CREATE INDEX temp.by_position ON records (position)")
            for _ in self.merge(crawl):
                pass

    def rewind(self) -> None:
        """Keep only those of pages that will not be handled again."""
        for table in filter(self.exist, ("attachments", "aliases")):
            kept = "SELECT id FROM pages WHERE fate != 'queued'"
            self._execute(f"DELETE FROM {table} WHERE page NOT IN ({kept})")

    def exist(self, table: str = "attachments") -> bool:
        return bool(self._execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchall())

    def _links(self, crawl: int) -> dict[str, list[str]]:
        """For each repository, the fields by which its records link to pages."""
        links: dict[str, list[str]] = {}
        query = "SELECT DISTINCT repository, link FROM attachments JOIN pages ON id = page WHERE phase <= ?"
        for repository, link in sorted(self._execute(query, (crawl,))) if self.exist() else ():
            links.setdefault(repository, []).append(link)
        return links

    def _records(self, repository: str, crawl: int) -> Iterator[tuple[int, dict[str, Value], bool, str]]:
        """In batches, since they are changed on the way."""
        position = 0
        while rows := self._execute(_RECORDS, (repository, crawl, position)).fetchall():
            for position, value, is_new, base in rows:
                if type(record := from_json(value)) is dict:
                    yield position, record, is_new, base

    def _for(
        self,
        record: dict[str, Value],
        repository: str,
        links: list[str],
        crawl: int,
        is_new: bool,
        base: str,
        conceal: Callable[[list[str]], list[str]],
    ) -> Iterator[tuple[int, int, dict[str, Value]]]:
        """The id, page and fields of each attachment that the record takes."""
        for link in links:
            for pages in self._pages(record.get(link), base, conceal):
                rows = [
                    (attachment, page, from_json(fields))
                    for page in pages
                    for attachment, fields in self._execute(_FIELDS, (page, repository, link, crawl, is_new))
                ]
                for attachment, page, fields in rows:  # a null must not wipe out what the row has
                    added = {key: new for key, new in fields.items() if new is not None or key not in record}
                    yield attachment, page, added
                if rows:
                    break

    def _pages(
        self, link: Value, base: str, conceal: Callable[[list[str]], list[str]]
    ) -> Iterator[list[int]]:
        """Those that the link itself led to, and then those that it led to with Follow's `query`."""
        if type(link) is not str:
            return
        if base and not urls.is_web(link):
            base = next(iter(self._aliased(_key(base), is_base=True)), base)
        if not (url := urls.resolve(link, base)):
            return
        plain = urls.defragment(url)
        keys = list(map(_key, conceal(list(dict.fromkeys([plain + urls.route(url), plain])))))
        yield next(filter(None, map(self._frontier.destinations, keys)), [])
        followed = next(filter(None, map(self._aliased, keys)), [])
        yield [page for each in followed for page in self._frontier.destinations(_key(each))]

    def _aliased(self, key: str, *, is_base: bool = False) -> list[str]:
        return [url for (url,) in self._execute(_ALIASED, (key, is_base))] if self.exist("aliases") else []


def _key(url: str) -> str:
    return urls.key(urls.redact(url))
