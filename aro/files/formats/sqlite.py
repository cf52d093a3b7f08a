"""SQLite files, with a table for each repository."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from aro.errors import AroError
from aro.files.formats import Format, Layout, Place
from aro.files.formats.cells import from_foreign
from aro.files.formats.tables import Table, chosen_table, distinct_names
from aro.files.rows import Rows
from aro.values import Value, json_text


def _save(tables: list[Table], path: Path, layout: Layout) -> None:
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript("PRAGMA journal_mode = OFF")
            for name, table in zip(_identifiers(table.name for table in tables), tables, strict=True):
                columns = table.columns() or ["value"]
                database.execute(f"CREATE TABLE {name} ({', '.join(_identifiers(columns))})")
                values = ([_sql_value(row.get(column)) for column in columns] for row in table.rows())
                database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:  # the disk is at fault, not the records
            raise
        raise AroError(f"SQLite cannot hold these records: {error}", "Use .parquet or .jsonl.") from None


def _identifiers(names: Iterable[str]) -> Iterable[str]:
    return map(_quoted, distinct_names(name.replace("\0", "") for name in names))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _sql_value(value: Value) -> Value:
    too_large = type(value) is int and not -(2**63) <= value < 2**63
    return json_text(value) if too_large or type(value) in (list, dict) else value


def _load(source: Path | bytes, place: Place, layout: Layout) -> Value:
    try:
        with closing(_opened(source)) as database:
            return _rows(database, place, layout)
    except sqlite3.DatabaseError as error:
        raise AroError(f"{place} is not an SQLite file, or is damaged: {error}") from None


def _opened(source: Path | bytes) -> sqlite3.Connection:
    if isinstance(source, Path):
        source.open("rb").close()  # for an error that says why
        return sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)
    database = sqlite3.connect(":memory:")
    if source:
        database.deserialize(source)
    return database


def _rows(database: sqlite3.Connection, place: Place, layout: Layout) -> Rows:
    """Only stored tables are read: a view is a program, and may never end."""
    stored = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name NOT GLOB 'sqlite_*'"

    def select(table: str) -> sqlite3.Cursor:
        return database.execute(f"SELECT * FROM {_quoted(table)}")

    rows, names = Rows(), [name for (name,) in database.execute(stored)]
    name = chosen_table(names, layout.sheet, lambda table: bool(select(table).fetchone()), "table", place)
    if name is not None:
        cursor = select(name)
        columns = [column[0] for column in cursor.description]
        while batch := cursor.fetchmany(256):
            rows.add([dict(zip(columns, map(from_foreign, row), strict=True)) for row in batch])
    return rows


SQLITE = Format(load=_load, save=_save, holds_several=True)
