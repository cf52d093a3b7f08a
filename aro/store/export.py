"""Repositories as files: JSON Lines, JSON, CSV, TSV and SQLite."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from aro.effects import REPOSITORY_SUFFIX
from aro.files import atomic_write
from aro.files.formats import Layout
from aro.files.formats.cells import Rows, as_row, columns_of
from aro.files.formats.quoting import write_csv
from aro.store.database import translate_sqlite_errors
from aro.store.repositories import Repositories
from aro.values import Value, from_json, json_text

FORMATS = ("jsonl", "ndjson", "json", "csv", "tsv", "sqlite")


def stored_columns(repositories: Repositories, name: str) -> list[str]:
    return columns_of(_rows(repositories, name)())


def _rows(repositories: Repositories, name: str) -> Rows:
    return lambda: map(as_row, map(from_json, repositories.encoded(name)))


def export(
    repositories: Repositories,
    names: list[str],
    path: Path,
    *,
    raw_csv: bool = False,
    expected_fields: Callable[[str], list[str]] = lambda name: [],
) -> None:
    """Write one repository, or with SQLite any number, in the format that the extension names.

    The columns of a repository with no records are its `expected_fields`.
    """
    kind = path.suffix[1:].lower()

    def table(name: str) -> tuple[list[str], Rows]:
        return stored_columns(repositories, name) or expected_fields(name), _rows(repositories, name)

    with atomic_write(path) as draft:
        if kind == "sqlite":
            with translate_sqlite_errors(path):
                _write_sqlite(draft, {name.removesuffix(REPOSITORY_SUFFIX): table(name) for name in names})
        elif kind in ("csv", "tsv"):
            with draft.open("w", encoding="utf-8", newline="") as file:
                write_csv(
                    file, *table(names[0]), Layout(raw=raw_csv, delimiter="," if kind == "csv" else "\t")
                )
        else:
            records = repositories.encoded(names[0])
            with draft.open("wb") as binary:
                binary.writelines(_array(records) if kind == "json" else (line + b"\n" for line in records))


def holds_records(path: Path) -> bool:
    """Whether an export is there, with more than a header."""
    kind = path.suffix[1:].lower()
    with suppress(OSError, sqlite3.DatabaseError):
        if kind == "sqlite" and path.is_file():
            with closing(sqlite3.connect(path)) as database:
                tables = [
                    name
                    for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                ]
                return any(
                    database.execute(f"SELECT 1 FROM {table}").fetchone() for table in _identifiers(tables)
                )
        if path.is_file():
            with path.open("rb") as file:
                if kind in ("csv", "tsv"):
                    file.readline(2**20)
                return bool(file.read(4096).strip(b"[] \r\n"))
    return False


def _array(records: Iterable[bytes]) -> Iterator[bytes]:
    opener = b"[\n  "
    for record in records:
        yield opener + record
        opener = b",\n  "
    yield b"[]\n" if opener.startswith(b"[") else b"\n]\n"


def _write_sqlite(path: Path, tables: dict[str, tuple[list[str], Rows]]) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA journal_mode = OFF")
        for table, (columns, rows) in zip(_identifiers(tables), tables.values(), strict=True):
            columns = columns or ["value"]
            database.execute(f"CREATE TABLE {table} ({', '.join(_identifiers(columns))})")
            values = ([_sql_value(row.get(column)) for column in columns] for row in rows())
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)


def _identifiers(names: Iterable[str]) -> Iterator[str]:
    """Quoted names. SQLite ignores letter case, so names that differ only in that are set apart."""
    taken = set()
    for name in names:
        name = name.replace("\0", "")
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        yield '"' + name.replace('"', '""') + '"'


def _sql_value(value: Value) -> Value:
    too_large = type(value) is int and not -(2**63) <= value < 2**63
    return json_text(value) if too_large or type(value) in (list, dict) else value
