"""CSV and TSV."""

import io
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

from msgspec.structs import replace

from aro.errors import AroError, counted, shorten
from aro.files.formats import Format, Layout, Place, as_data
from aro.files.formats.cells import EXACT, cell, columns_of, records_of, unmarked, unnamed
from aro.files.formats.exact import exact_rows, exact_value
from aro.files.formats.quoting import write_csv
from aro.files.formats.scalars import Column, scalar
from aro.files.formats.sheet import ONE_COLUMN, URL, Row, Sheet, extent, url_is_no_header
from aro.files.formats.tables import Table
from aro.files.rows import BATCH_SIZE, Rows, loaded
from aro.values import Value


def _read(usual: str, source: str, place: Place, layout: Layout) -> Value:
    return loaded(_scan(usual, io.StringIO(source, newline=""), place, layout))


def _scan(usual: str, file: TextIO, place: Place, layout: Layout) -> Value:
    """A cell's type depends on its whole column, so the cells are kept as text until all have been seen."""
    sheet = Sheet(file, place, layout, usual)
    if exact := exact_rows(sheet, layout, usual):
        return _scan_exact(exact, place, headed=bool(layout.header))
    parsed = sheet.rows()
    if not (first := next(parsed, None)):
        return []
    top, head = first
    named = extent(head)
    headed = layout.header is not False and not (layout.header is True and any(map(URL.match, head)))
    if layout.header is True and not headed and named > 1:
        raise url_is_no_header(top, place)

    rows, every = Rows(), [Column() for _ in head]
    for lines, batch in _batches(parsed if headed else chain([first], parsed), first, place):
        for column, cells in zip(every, batch, strict=True):
            column.add(cells, lines)
        rows.add(batch)

    columns: dict[int, Column] = {}
    for index, (name, column) in enumerate(zip(head, every, strict=True)):
        if (name if headed else index < named) or column.has_text:
            column.name = unmarked(name).replace(".", "-") if headed and name else unnamed(index)
            columns[index] = column
    names = [column.name for column in columns.values()]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        message = f"line {top} of {place} names two columns `{shorten(repeated[0])}`"
        raise AroError(message, "Rename one, or read the file `with { header: false }`.")
    if (
        names == ["key", "value"]
        and (fields := _as_object(rows, min(columns), max(columns), _lone)) is not None
    ):
        return fields
    mark = layout.decimal or _decimal_mark(columns.values(), sheet)

    def convert(batch: list[list[str]]) -> Iterable[Value]:
        values = [column.values(batch[index], mark) for index, column in columns.items()]
        if headed:
            return [dict(zip(names, row, strict=False)) for row in zip(*values, strict=True)]
        return values[0] if layout.header else map(list, zip(*values, strict=True))

    rows.convert = convert
    return rows


def _scan_exact(parsed: Iterator[Row], place: Place, *, headed: bool) -> Value:
    first, rows = next(parsed), Rows()
    names = list(map(unmarked, first[1]))
    if not headed:
        first, parsed = (first[0], list(map(unnamed, range(len(names))))), chain([first], parsed)
    for _, batch in _batches(parsed, first, place):
        rows.add(batch)
    if not headed:
        rows.convert = lambda batch: [list(map(exact_value, row)) for row in zip(*batch, strict=True)]
        return rows
    if names == ["key", "value"] and (fields := _as_object(rows, 0, 1, exact_value)) is not None:
        return fields
    rows.convert = lambda batch: [
        dict(zip(names, map(exact_value, row), strict=True)) for row in zip(*batch, strict=True)
    ]
    return rows


def _batches(parsed: Iterable[Row], first: Row, place: Place) -> Iterator[tuple[list[int], list[list[str]]]]:
    """The lines on which some rows start, and their cells by column."""
    top, head = first
    width, named = len(head), extent(head)
    lines: list[int] = []
    cells: list[str] = []
    size = 0
    for line, row in parsed:
        if len(row) != width:
            if len(row) < named or any(row[width:]):
                message = (
                    f"line {line} of {place} has {counted(len(row), 'cell')}, but line {top} has {named}"
                )
                raise AroError(
                    message, "Quote a cell that holds the delimiter, or give `delimiter` or `header`."
                )
            row = (row + [""] * width)[:width]
        lines.append(line)
        cells += row
        if (size := size + width + len("".join(row))) >= BATCH_SIZE:
            yield lines, [cells[index::width] for index in range(width)]
            lines, cells, size = [], [], 0
    yield lines, [cells[index::width] for index in range(width)]


def _as_object(rows: Rows, keys: int, values: int, typed: Callable[[str], Value]) -> dict[str, Value] | None:
    """A table of keys and values is an object, unless a key repeats."""
    fields: dict[str, str] = {}
    count = 0
    for batch in rows.batches():
        fields.update(zip(batch[keys], batch[values], strict=True))
        if len(fields) < (count := count + len(batch[keys])):
            return None
    return {unmarked(key): typed(value) for key, value in fields.items()}


def _lone(written: str) -> Value:
    return unmarked(written) if written.startswith(EXACT) else scalar(unmarked(written))


def _decimal_mark(columns: Collection[Column], sheet: Sheet) -> str | None:
    shown = {column.evident_mark() for column in columns} - {None}
    if len(shown) == 1:
        return shown.pop()
    for line, written in chain.from_iterable(column.ambiguous() for column in columns):
        # Where commas separate the cells, a dot is the decimal mark.
        if "," in written or sheet.delimiter not in (",", ONE_COLUMN):
            raise AroError(
                f"line {line} of {sheet.place}: {written} may be a decimal or a number of thousands",
                'Name the decimal mark: `with { decimal: "." }` or `with { decimal: "," }`.',
            )
    return None


def _write(usual: str, value: Value, layout: Layout) -> str:
    data = as_data(value)
    if type(data) not in (list, dict):
        return cell(data)
    records, file = records_of(data), io.StringIO()
    write_csv(
        file, columns_of(records), lambda: records, replace(layout, delimiter=layout.delimiter or usual)
    )
    return file.getvalue()


def _save(delimiter: str, tables: list[Table], path: Path, layout: Layout) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, tables[0].columns(), tables[0].rows, replace(layout, delimiter=delimiter))


def _format(usual: str) -> Format:
    read, write, scan = partial(_read, usual), partial(_write, usual), partial(_scan, usual)
    return Format(read, write, scan, save=partial(_save, usual), newline="")


CSV = _format(",")
TSV = _format("\t")
