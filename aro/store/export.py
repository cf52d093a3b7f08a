"""Repositories as files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from aro.effects import REPOSITORY_SUFFIX
from aro.errors import AroError
from aro.files import atomic_write
from aro.files.formats import Format, Layout
from aro.files.formats.tables import Table
from aro.files.rows import loaded
from aro.store.database import translate_sqlite_errors
from aro.store.repositories import Repositories

_LARGEST_EMPTY_EXPORT = 2**16


class UnfitRecords(AroError):
    """The format cannot hold these records, so it is no use to try again."""


def stored_columns(repositories: Repositories, name: str) -> list[str]:
    return Table(name, partial(repositories.encoded, name)).columns()


def export(
    repositories: Repositories,
    names: list[str],
    path: Path,
    chosen: Format,
    *,
    raw_csv: bool,
    expected_fields: Callable[[str], list[str]],
) -> None:
    """The columns of a repository with no records are its `expected_fields`."""
    tables = [
        Table(
            name.removesuffix(REPOSITORY_SUFFIX),
            partial(repositories.encoded, name),
            partial(expected_fields, name),
        )
        for name in names
    ]
    save_tables(tables, path, chosen, raw_csv=raw_csv)


def save_tables(tables: list[Table], path: Path, chosen: Format, *, raw_csv: bool = False) -> None:
    with atomic_write(path) as draft, translate_sqlite_errors(path):
        try:
            chosen.export(tables, draft, Layout(tables[0].name, raw_csv))
        except AroError as error:
            raise UnfitRecords(f"cannot write {path}: {error.message}", error.hint) from error.__cause__


def holds_records(path: Path, chosen: Format) -> bool:
    """Whether an export is there, with more than a header. One that cannot be read may have some."""
    if not path.is_file() or not (size := path.stat().st_size):
        return False
    if size > _LARGEST_EMPTY_EXPORT:
        return True
    try:
        content = loaded(chosen.read_bytes(path.read_bytes(), path))
    except (AroError, OSError):
        return True
    if type(content) is dict:  # TOML has its list under a name
        return any(value != [] for value in content.values())
    return bool(content.strip() if type(content) is str else content)
