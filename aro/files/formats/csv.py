"""CSV and TSV."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from aro.errors import AroError, counted, shorten
from aro.files.formats import Format, Layout, Place, as_data
from aro.files.formats.cells import cell, records_of, unmarked, unnamed, write_csv
from aro.files.formats.scalars import Column, scalar
from aro.files.formats.sheet import ONE_COLUMN, URL, Sheet
from aro.values import Value


def _read(usual: str, source: str, place: Place, layout: Layout) -> Value:
    sheet = Sheet(source, place, layout, usual)
    rows = sheet.rows()
    if not (first := next(rows, None)):
        return []
    top, head = first
    width, named = len(head), max(index for index, name in enumerate(head, 1) if name)
    headed = layout.header is not False and not (layout.header is True and any(map(URL.match, head)))
    if layout.header is True and not headed and named > 1:
        raise AroError(
            f"line {top} of {place} holds a URL, so it is no header", "Add `with { header: false }`."
        )

    lines, cells = [], []  # all cells in one list, row after row
    for line, row in rows if headed else chain([first], rows):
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

    columns = [
        Column(unmarked(name).replace(".", "-") if headed and name else unnamed(index), cells[index::width])
        for index, name in enumerate(head)
        if (name if headed else index < named) or any(cells[index::width])
    ]
    names = [column.name for column in columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        message = f"line {top} of {place} names two columns `{shorten(repeated[0])}`"
        raise AroError(message, "Rename one, or read the file `with { header: false }`.")
    if names == ["key", "value"] and len(set(columns[0].cells)) == len(lines):
        pairs = zip(columns[0].cells, columns[1].cells, strict=True)
        return {unmarked(key): scalar(unmarked(value)) for key, value in pairs}
    values = _typed(columns, lines, sheet, layout.decimal)
    if headed:
        return [dict(zip(names, row, strict=False)) for row in zip(*values, strict=True)]
    return list(values[0]) if layout.header else list(map(list, zip(*values, strict=True)))


def _typed(columns: list[Column], lines: list[int], sheet: Sheet, mark: str | None) -> list[Sequence[Value]]:
    shown = {column.evident_mark() for column in columns} - {None}
    mark = mark or (shown.pop() if len(shown) == 1 else None)
    for column in () if mark else columns:
        for doubt in column.doubts():
            # Where commas part the cells, a dot is the decimal mark.
            if "," in doubt or sheet.delimiter not in (",", ONE_COLUMN):
                line = lines[column.cells.index(doubt)]
                raise AroError(
                    f"line {line} of {sheet.place}: {doubt} may be a decimal or a number of thousands",
                    'Name the decimal mark: `with { decimal: "." }` or `with { decimal: "," }`.',
                )
    return [column.values(mark) for column in columns]


def _write(usual: str, value: Value, layout: Layout) -> str:
    data = as_data(value)
    if type(data) not in (list, dict):
        return cell(data)
    records, file = records_of(data), io.StringIO()
    write_csv(file, lambda: records, replace(layout, delimiter=layout.delimiter or usual))
    return file.getvalue()


CSV = Format(partial(_read, ","), partial(_write, ","))
TSV = Format(partial(_read, "\t"), partial(_write, "\t"))
