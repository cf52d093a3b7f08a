"""What changed between the records of two runs. The work is done on disk, so memory stays flat."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Literal

import msgspec

from aro import urls
from aro.errors import UsageError, shorten, suggest
from aro.values import Value, from_json, to_sorted_json

_DEFAULT_KEYS = ("id", "url")
_MAX_FIELDS_LISTED = 200

# A record of the earlier run has weight -1 and one of the later run +1, so equal records cancel in a sum.
# The earlier run is inserted first: min(position) of a group is from it, and max(position) from the later.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -8000;
CREATE TABLE records (position INTEGER PRIMARY KEY, weight INT, value BLOB);
CREATE TABLE decoded (position INT, weight INT, key BLOB, canonical BLOB);
CREATE TABLE unpaired (position INTEGER PRIMARY KEY, weight INT, key BLOB);
CREATE TABLE changed (later INTEGER PRIMARY KEY, earlier INT);
"""
_POSITION_AND_WEIGHT = "CASE WHEN sum(weight) > 0 THEN max(position) ELSE min(position) END, sum(weight)"
_CANCEL_SAME_BYTES = f"SELECT {_POSITION_AND_WEIGHT}, value FROM records GROUP BY value HAVING sum(weight)"
_PAIR_THE_REST = f"""
INSERT INTO unpaired
    SELECT {_POSITION_AND_WEIGHT}, key FROM decoded GROUP BY canonical HAVING sum(weight) ORDER BY 1;
INSERT INTO changed
    SELECT max(position), min(position) FROM unpaired WHERE key NOT NULL
    GROUP BY key HAVING sum(weight) = 0 AND sum(abs(weight)) = 2 ORDER BY 1;
DELETE FROM unpaired WHERE position IN (SELECT earlier FROM changed);
"""
_ADDED_OR_CHANGED = """
SELECT unpaired.weight, old.value, new.value FROM unpaired
JOIN records new ON new.position = unpaired.position
LEFT JOIN changed ON later = unpaired.position
LEFT JOIN records old ON old.position = earlier
WHERE unpaired.weight > 0 ORDER BY unpaired.position
"""
_MISSING = """
SELECT -unpaired.weight, value, NULL FROM unpaired JOIN records USING (position)
WHERE unpaired.weight < 0 ORDER BY unpaired.position
"""


def changes(
    before: Iterable[bytes],
    after: Iterable[bytes],
    *,
    key: str | None = None,
    missing: Literal["removed", "unknown"],
) -> Iterator[dict[str, Value]]:
    """Compare JSON records: the added and changed in the order of `after`, then those that it lacks.

    Equal records pair off first. Of the rest, two are one `changed` record if they are the only ones
    left with their key. A record's key is its field `key`, else `id`, else `url`; null does not count.
    """
    fields = _DEFAULT_KEYS if key is None else (key, *_DEFAULT_KEYS)
    try:
        with closing(sqlite3.connect("")) as database:  # a temporary file
            database.executescript(_SCHEMA)
            for weight, records in ((-1, before), (1, after)):
                insert = f"INSERT INTO records (weight, value) VALUES ({weight}, ?)"
                database.executemany(insert, zip(records))
            if key is not None:
                _require_field(key, (value for (value,) in database.execute("SELECT value FROM records")))
            _pair(database, fields)
            for count, old, new in chain.from_iterable(map(database.execute, (_ADDED_OR_CHANGED, _MISSING))):
                change = "changed" if old and new else "added" if new else missing
                for _ in range(count):
                    earlier, later = old and from_json(old), new and from_json(new)
                    _, value = _key_of(later if new else earlier, fields) or (None, None)
                    yield {"change": change, "key": value, "before": earlier, "after": later}
    except sqlite3.OperationalError as error:
        hint = "If the temporary folder is full, free some space or set TMPDIR to another folder."
        raise UsageError(f"cannot compare the runs: {error}", hint) from None


def _pair(database: sqlite3.Connection, fields: tuple[str, ...]) -> None:
    """Fill `unpaired` and `changed`. Only records that have no byte-for-byte twin are decoded."""

    def decoded() -> Iterator[tuple[int, int, bytes | None, bytes]]:
        for position, weight, value in database.execute(_CANCEL_SAME_BYTES):
            record = _decode_canonical(value)
            key = _key_of(_respelled(record, urls.key), fields)  # a new session id is not a change
            _respelled(record, urls.without_index_file)  # nor is the same page under another URL
            yield position, weight, key and to_sorted_json(key), to_sorted_json(record)

    database.executemany("INSERT INTO decoded VALUES (?, ?, ?, ?)", decoded())
    database.executescript(_PAIR_THE_REST)


def _respelled(record: Value, spelling: Callable[[str], str]) -> Value:
    if type(record) is dict and type(url := record.get("url")) is str and urls.is_web(url):
        record["url"] = spelling(url)
    return record


def _key_of(record: Value, fields: tuple[str, ...]) -> tuple[str, Value] | None:
    """The first of `fields` that the record fills, with its value."""
    if type(record) is dict:
        for name in fields:
            if (value := record.get(name)) is not None:
                return name, value
    return None


def _require_field(name: str, records: Iterable[bytes]) -> None:
    """Raise an error if there are records, and none of them has this field."""
    seen: set[str] = set()
    empty = True
    for record in map(from_json, records):
        empty = False
        if type(record) is dict:
            if name in record:
                return
            if len(seen) < _MAX_FIELDS_LISTED:
                seen.update(record)
    if not empty:
        hint = suggest(name, sorted(seen)[:_MAX_FIELDS_LISTED], "`{}`", most=_MAX_FIELDS_LISTED)
        raise UsageError(f"no record has the field `{shorten(name)}`", hint or "The records have no fields.")


def _whole_as_int(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


_decode_canonical = msgspec.json.Decoder(float_hook=_whole_as_int).decode
