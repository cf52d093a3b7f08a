"""Indexes on what records hold, each made when a script first searches by it.

They are temporary tables that temporary triggers keep up to date. So they roll back with the records,
leave the state file as it is, and cost nothing in a run that never searches.
"""

import sqlite3
from collections.abc import Callable, Hashable, Iterator

from aro.values import Value, from_json

Digest = Callable[[Value], int | None]  # None for a record that lacks what is indexed


class Index:
    def __init__(self, database: sqlite3.Connection, table: str, repository: str, digest: Digest) -> None:
        self._execute = database.execute
        self._table = table
        self._repository = repository
        database.create_function(f"{table}_digest", 1, lambda value: digest(from_json(value)))

    def records(self, digest: int | None, *, backwards: bool = False) -> Iterator[tuple[int, Value]]:
        """The position and value of each record with this digest, in order."""
        self._build()
        query = f"""SELECT position, value FROM {self._table} AS found CROSS JOIN records USING (position)
            WHERE digest IS ? ORDER BY found.position {"DESC" if backwards else "ASC"}"""
        return ((position, from_json(value)) for position, value in self._execute(query, (digest,)))

    def has_digests(self) -> bool:
        self._build()
        return bool(self._execute(f"SELECT 1 FROM {self._table} WHERE digest NOT NULL LIMIT 1").fetchall())

    def _build(self) -> None:
        """SQLite is asked each time, since a rollback may have undone an earlier build."""
        table, execute = self._table, self._execute
        if execute("SELECT 1 FROM sqlite_temp_master WHERE name = ?", (table,)).fetchall():
            return
        [(name,)] = execute("SELECT quote(?)", (self._repository,))  # a trigger takes no parameters
        execute(f"CREATE TEMP TABLE {table} (position INTEGER PRIMARY KEY, digest INT)")
        existing = f"SELECT position, {table}_digest(value) FROM records WHERE repository = {name}"
        execute(f"INSERT INTO {table} {existing}")
        execute(f"CREATE INDEX {table}_by_digest ON {table} (digest)")
        digest = f"{table}_digest(new.value)"
        for event, row, change in (
            ("INSERT", "new", f"INSERT INTO {table} VALUES (new.position, {digest})"),
            ("UPDATE", "new", f"UPDATE {table} SET digest = {digest} WHERE position = new.position"),
            ("DELETE", "old", f"DELETE FROM {table} WHERE position = old.position"),
        ):
            execute(
                f"""CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.records
                WHEN {row}.repository = {name} BEGIN {change}; END"""
            )


class Indexes:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._indexes: dict[tuple[str, Hashable], Index] = {}

    def on(self, repository: str, key: Hashable, digest: Digest) -> Index:
        """Calls with the same `key` must give the same `digest`."""
        if (repository, key) not in self._indexes:
            table = f"lookup_{len(self._indexes)}"
            self._indexes[repository, key] = Index(self._database, table, repository, digest)
        return self._indexes[repository, key]
