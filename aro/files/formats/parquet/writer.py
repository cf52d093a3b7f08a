"""Writes Parquet in two passes: the first finds each column's type, and the second writes row groups."""

from collections import defaultdict
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aro.files.formats import Layout
from aro.files.formats.cells import as_row, columns_of
from aro.files.formats.tables import Table, iso_moment
from aro.values import Value, to_json

_ROW_GROUP_BYTES = 2**24
_MAX_DEPTH = 16  # readers limit the depth of a schema


class _Column:
    """Finds the type that holds every value of a column, or of a part of its lists or objects."""

    def __init__(self, depth: int = 0) -> None:
        self._depth = depth
        self._kinds: set[type] = set()
        self._magnitude = 0  # of the largest integer
        self._parts: dict[str, _Column] = {}  # the fields of its objects, or the items of its lists
        self._is_irregular = depth > _MAX_DEPTH
        self._date_types: set[Any] = set() if depth == 0 else {None}  # None for text that is no date

    def add(self, values: list[Value]) -> None:
        kinds = set(map(type, values))
        if type(None) in kinds:
            kinds.remove(type(None))
            values = [value for value in values if value is not None]
        self._kinds |= kinds
        self._is_irregular |= len(self._kinds) > 1 and self._kinds != {int, float}
        if self._is_irregular:
            return
        if int in kinds:
            self._magnitude = max(self._magnitude, *(abs(value) for value in values if type(value) is int))
        elif str in kinds and None not in self._date_types:
            self._date_types.update(map(_date_type, set(values)))
        elif list in kinds:
            self._part("item").add(list(chain.from_iterable(values)))
        elif dict in kinds:
            # In a struct, a field that is absent would become null.
            names = self._parts.keys() or values[0].keys()
            self._is_irregular = not names or any(value.keys() != names for value in values)
            for name in () if self._is_irregular else list(names):
                self._part(name).add([value[name] for value in values])

    def _part(self, name: str) -> "_Column":
        return self._parts.setdefault(name, _Column(self._depth + 1))

    def arrow_type(self) -> Any:
        """None if no type but JSON holds every value."""
        parts = {name: part.arrow_type() for name, part in self._parts.items()}
        if self._is_irregular or None in parts.values():
            return None
        if parts:
            return pa.struct(parts) if dict in self._kinds else pa.list_(parts["item"])
        if float in self._kinds:
            return pa.float64() if self._magnitude <= 2**53 else None
        if int in self._kinds:  # some readers round a decimal of over 18 digits, so that is not used
            return pa.int64() if self._magnitude < 2**63 else None
        if bool in self._kinds:
            return pa.bool_()
        is_dates = len(self._date_types) == 1 and None not in self._date_types
        return next(iter(self._date_types)) if is_dates else pa.string()


def _date_type(text: str) -> Any:
    """A column has one zone, so times with several offsets stay text."""
    if (moment := iso_moment(text)) is None:
        return None
    if type(moment) is not datetime:
        return pa.date32()
    if moment.tzinfo and not 1 < moment.year < 9999:  # in UTC it may be outside the calendar
        return None
    return pa.timestamp("us", moment.tzinfo and ("UTC" if text.endswith("Z") else text[-6:]))


def _schema(table: Table) -> Any:
    columns: dict[str, _Column] = defaultdict(_Column)
    for batch in table.batches():
        rows = list(map(as_row, batch))
        for name in columns_of(rows):
            columns[name].add([row.get(name) for row in rows])
    names = list(columns) or table.expected_fields() or ["value"]
    types = [columns[name].arrow_type() for name in names]
    return pa.schema(zip(names, (pa.json_() if found is None else found for found in types), strict=True))


def _array(values: list[Value], arrow_type: Any) -> Any:
    if isinstance(arrow_type, pa.JsonType):
        texts = [None if value is None else to_json(value) for value in values]
        return pa.ExtensionArray.from_storage(arrow_type, pa.array(texts, pa.string()))
    if pa.types.is_temporal(arrow_type):
        return pa.array(values, pa.string()).cast(arrow_type)
    return pa.array(values, arrow_type)


def save(tables: list[Table], path: Path, layout: Layout) -> None:
    (table,) = tables
    schema = _schema(table)
    group: list[Any] = []
    size = 0
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for batch in table.batches():
            rows = list(map(as_row, batch))
            columns = zip(schema.names, schema.types, strict=True)
            arrays = [_array([row.get(name) for row in rows], arrow_type) for name, arrow_type in columns]
            group.append(pa.record_batch(arrays, schema=schema))
            if (size := size + group[-1].nbytes) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
