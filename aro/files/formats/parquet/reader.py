"""Reads Parquet a batch at a time, into the types that scripts have."""

import io
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aro.errors import AroError, shorten
from aro.files.formats import Layout, Place
from aro.files.formats.cells import from_foreign
from aro.files.formats.tables import check_unpacked_size
from aro.files.rows import Rows
from aro.values import Value, parse_json

_BATCH_ROWS = 1024


def load(source: Path | bytes, place: Place, layout: Layout) -> Rows:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        try:
            packed = file.seek(0, io.SEEK_END)
            return _rows(pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False), packed, place, layout)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = shorten(" ".join(str(error).split()), 150)
            raise AroError(f"{place} is not a Parquet file, or is damaged: {cause}") from None


def _rows(file: Any, packed: int, place: Place, layout: Layout) -> Rows:
    names = file.schema_arrow.names
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise AroError(f"{place} names two columns `{shorten(repeated[0])}`")
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    # Not by column: pyarrow ends the process when it describes a column that is damaged.
    stated = sum(max(group.total_byte_size, group.num_rows * group.num_columns) for group in groups)
    check_unpacked_size(stated, packed, layout.max_size, place)

    rows, size = Rows(), 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        size += batch.nbytes  # a text that repeats is stored once, so the stated size is not all
        check_unpacked_size(size, packed, layout.max_size, place)
        rows.add([_values(column, place) for column in batch.columns])
    rows.convert = lambda columns: [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return rows


def _values(column: Any, place: Place) -> list[Value]:
    kind = column.type
    if isinstance(kind, pa.JsonType):
        what = f"a cell of a JSON column in {place}"
        return [None if text is None else parse_json(text, what) for text in column.storage.to_pylist()]
    if pa.types.is_float32(kind):  # so that 0.1 does not become 0.10000000149011612
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_date32(kind):
        column = column.cast(kind := pa.string())
    elif pa.types.is_timestamp(kind) and kind.unit == "ns":
        try:
            column = column.cast(pa.timestamp("us", kind.tz))
        except pa.ArrowInvalid:  # finer than Python's times
            return [text and text.replace(" ", "T") for text in column.cast(pa.string()).to_pylist()]
    values: list[Value] = column.to_pylist(maps_as_pydicts="strict")
    is_plain = pa.types.is_string(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)
    return values if is_plain else list(map(from_foreign, values))
