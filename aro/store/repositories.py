"""The records of a run, in the order in which they were first stored."""

import sqlite3
import time
from collections.abc import Iterable, Iterator

from aro.store.indexes import Indexes
from aro.values import Value, from_json

_COLUMNS = "position, repository, key, value, born, page, stored"


class Repositories:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._execute_many = database.executemany
        self.phase = 0
        self.indexes = Indexes(database)

    def declare(self, names: Iterable[str]) -> None:
        self._execute_many(
            "INSERT OR IGNORE INTO repositories (name) VALUES (?)", ((name,) for name in names)
        )

    def sizes(self) -> dict[str, int]:
        return dict(self._execute("SELECT name, size FROM repositories ORDER BY rowid"))

    def put(self, records: list[tuple[str, bytes | None, bytes]], page: int | None = None) -> None:
        self.put_from_pages([(*record, page or 0) for record in records])

    def put_from_pages(self, records: list[tuple[str, bytes | None, bytes, int]]) -> None:
        """Each is a repository, a key, JSON, and the id of the page that stored it or 0."""
        phase, now = self.phase, time.time()
        self._execute_many(
            # One that is replaced outside any page stays with its page, so that `once` carries it over.
            """INSERT INTO records (repository, key, value, page, born, stored)
            VALUES (?, nullif(?, 0), ?, nullif(?, 0), ?, ?)
            ON CONFLICT (repository, key) WHERE key NOT NULL DO UPDATE
            SET value = excluded.value, born = excluded.born, stored = excluded.stored,
                page = iif(excluded.page IS NULL, page, NULL),
                replaced_by = coalesce(excluded.page, replaced_by)
            WHERE value != excluded.value""",
            # sqlite3 binds None and bytes several times more slowly than numbers and bytearrays.
            [(name, key or 0, bytearray(value), page, phase, now) for name, key, value, page in records],
        )

    def replace(self, position: int, value: bytes, page: int) -> None:
        """With what a page attached. The record still belongs to the page that stored it."""
        query = """UPDATE records SET value = ?, born = ?, stored = ?,
            page = coalesce(page, replaced_by), replaced_by = ? WHERE position = ?"""
        self._execute(query, (value, self.phase, time.time(), page, position))

    def find(self, name: str, key: bytes) -> list[tuple[int, Value]]:
        """The position and value of the record with this key, if there is one."""
        rows = self._execute(
            "SELECT position, value FROM records WHERE repository = ? AND key = ?", (name, key)
        )
        return [(position, from_json(value)) for position, value in rows]

    def scan(self, name: str, *, backwards: bool = False) -> Iterator[tuple[int, Value]]:
        order = "DESC" if backwards else "ASC"
        query = f"SELECT position, value FROM records WHERE repository = ? ORDER BY position {order}"
        return ((position, from_json(value)) for position, value in self._execute(query, (name,)))

    def encoded(self, name: str, phase: int | None = None) -> Iterator[bytes]:
        """The records in order; or with a `phase`, in any order as they stood when that began."""
        if phase is None:
            rows = self._execute("SELECT value FROM records WHERE repository = ? ORDER BY position", (name,))
        else:
            query = """SELECT value FROM records WHERE repository = ?1 AND born < ?2
                UNION ALL SELECT value FROM past WHERE repository = ?1 AND born < ?2 AND died >= ?2"""
            rows = self._execute(query, (name, phase))
        return (value for (value,) in rows)

    def read_now(self, name: str) -> Iterator[bytes]:
        """The records, without those that `once` carried over."""
        query = """SELECT value FROM records WHERE repository = ? AND NOT EXISTS (
            SELECT 1 FROM pages WHERE id = coalesce(page, replaced_by) AND cause = 'earlier')"""
        return (value for (value,) in self._execute(query, (name,)))

    def from_page(self, key: str | None, most: int = 200) -> list[Value]:
        """The records of a page, then those of the pages that it led to. With no key, those of no page."""
        query = """SELECT value FROM records LEFT JOIN pages page ON page.id IN (page, replaced_by)
            WHERE page.key IS ?1 OR page.referrer IN (SELECT id FROM pages WHERE key = ?1)
            GROUP BY position ORDER BY min(page.key IS NOT ?1), position LIMIT ?2"""
        return [from_json(value) for (value,) in self._execute(query, (key, most))]

    def after(self, name: str, position: int) -> Iterator[tuple[int, bool, bytes]]:
        """The later records: position, whether an `id` lets a later record replace it, and JSON."""
        query = "SELECT position, key, value FROM records WHERE repository = ? AND position > ? ORDER BY 1"
        for at, key, value in self._execute(query, (name, position)):
            yield at, key is not None and not key.startswith(b"="), value

    def delete(self, positions: Iterable[int]) -> None:
        rows = [(self.phase, position) for position in positions]
        keep = f"INSERT INTO past SELECT {_COLUMNS}, ?1 FROM records WHERE position = ?2 AND born < ?1"
        self._execute_many(keep, rows)
        self._execute_many("DELETE FROM records WHERE position = ?2", rows)

    def expire(self, name: str, seconds: float) -> None:
        """Delete the records that were last changed longer ago than this."""
        self._execute("CREATE INDEX IF NOT EXISTS records_by_age ON records (repository, stored)")
        query = "SELECT position FROM records WHERE repository = ? AND stored < ?"
        self.delete(position for (position,) in self._execute(query, (name, time.time() - seconds)))

    def rewind(self, phase: int) -> None:
        """Go back to the records as they stood when `phase` ended."""
        self._execute("DELETE FROM records WHERE born > ?", (phase,))
        self._execute(
            f"INSERT INTO records ({_COLUMNS}) SELECT {_COLUMNS} FROM past WHERE born <= ?1 AND died > ?1",
            (phase,),
        )
        self._execute("DELETE FROM past WHERE died > ?", (phase,))
