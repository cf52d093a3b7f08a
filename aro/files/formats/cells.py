"""Records as the rows of a table, for Write and for exports alike."""

import math
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec

from aro.values import Value, json_text, text

# Text that already starts with the escaping `'` gets another, so that reading removes exactly one.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?![-+]?[\d.,]+\Z)[=+\-@＝＋－＠])")

# Put before a cell that was read and must stay text. No decoded file can hold a lone surrogate.
EXACT = "\ud800"

Rows = Callable[[], Iterable[dict[str, Value]]]


def as_row(record: Value) -> dict[str, Value]:
    return record if type(record) is dict else {"value": record}


def columns_of(rows: Iterable[dict[str, Value]]) -> list[str]:
    columns: dict[str, Value] = {}
    for row in rows:
        columns.update(row)
    return list(columns)


def cell(value: Value) -> str:
    return "" if value is None else json_text(value) if type(value) in (list, dict) else text(value)


def from_foreign(value: object) -> Value:
    """A database's value in JSON's types: dates are ISO text, bytes are Base64, and NaN is null."""
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if type(value) is list:
        return list(map(from_foreign, value))
    if type(value) is dict:
        return {text(from_foreign(key)): from_foreign(item) for key, item in value.items()}
    from decimal import Decimal

    if isinstance(value, Decimal):
        if value.as_tuple().exponent == 0:
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
    return msgspec.to_builtins(value, enc_hook=str)


def records_of(data: Value) -> list[dict[str, Value]]:
    """An object gives a row for each field, and a list within a list a column for each item."""
    if type(data) is dict:
        return [{"key": key, "value": value} for key, value in data.items()]
    return [
        {unnamed(index): part for index, part in enumerate(item)} if type(item) is list else as_row(item)
        for item in data
    ]


def unnamed(index: int) -> str:
    return f"column-{index + 1}"


def table_rows(rows: Rows) -> Iterator[list[str]]:
    """A header and its rows."""
    if columns := columns_of(rows()):
        yield columns
        for row in rows():
            yield [cell(row.get(column)) for column in columns]


def inert(text: str) -> str:
    """Text that a spreadsheet would run is marked as text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unmarked(written: str) -> str:
    """A cell's text, without `EXACT` and the `'` that `inert` put before a formula."""
    written = written.removeprefix(EXACT)
    return written[1:] if written.startswith("'") and _FORMULA.match(written) else written
