"""Reads the CSV that `write_csv` marks as exact: each cell has its own type, and nothing is guessed."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from aro.errors import AroError
from aro.files.formats import Layout
from aro.files.formats.cells import EXACT, unmarked
from aro.files.formats.quoting import PADDING, LineWriter
from aro.files.formats.sheet import ONE_COLUMN, SAMPLE, Row, Sheet
from aro.values import Value
from aro.values.numerals import AMBIGUOUS

_WORDS = {"": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})((?:\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?)")
_REGIONAL = re.compile(rf"{EXACT}-?[0-9.]+(?:,[0-9.]+)+")  # a number, if a spreadsheet wrote it

_Record = tuple[int, list[str], str]  # a row, and the text that it was read from


def exact_value(cell: str) -> Value:
    if (number := _NUMBER.fullmatch(cell)) and math.isfinite(float(cell)):
        return float(cell) if number[1] else int(cell)
    return _WORDS[cell] if cell in _WORDS else unmarked(cell)


def exact_rows(sheet: Sheet, layout: Layout, usual: str) -> Iterator[Row] | None:
    """The rows, if the file starts just as `write_csv` would have written it."""
    if type(layout.header) is bool and not layout.decimal:
        own = layout.delimiter or (usual if sheet.delimiter == ONE_COLUMN else sheet.delimiter)
        for delimiter in dict.fromkeys([own, layout.delimiter or usual]):
            written = Layout(delimiter=delimiter, quote=layout.quote, header=layout.header)
            with suppress(AroError):
                if _is_exact(sheet, written):
                    return ((line, cells) for line, cells, _ in _rows(sheet, written))
    return None


def _rows(sheet: Sheet, layout: Layout) -> Iterator[_Record]:
    delimiter, padded = layout.delimiter or ",", None if layout.header else False
    for line, row, source in sheet.records(delimiter, 1):
        if not row:
            continue
        cells = [EXACT * is_quoted + text for text, is_quoted in sheet.quoted(row, source, delimiter)]
        if padded is None:
            if padded := cells[1:] == [PADDING]:
                del cells[1]
        elif cells == [EXACT]:  # null in a lone column
            cells = [""]
        elif padded and cells[1:] == [""]:
            del cells[1]
        yield line, cells, "".join(source)


def _is_exact(sheet: Sheet, layout: Layout) -> bool:
    rows = _rows(sheet, layout)
    if not (first := next(rows, None)):
        return False
    names, top = list(map(unmarked, first[1])), first[2].rstrip("\r\n")
    padded = bool(layout.header) and len(names) == 1 and top.endswith(PADDING)
    writer = LineWriter(names, layout, exact=True, padded=padded)

    def is_own(record: _Record) -> bool:
        _, cells, source = record
        return len(cells) == len(names) and source.rstrip("\r\n") == writer.row(map(exact_value, cells))

    if not layout.header:
        rows = chain([first], rows)
    elif len(set(names)) < len(names) or top != writer.header():
        return False
    if writer.is_marked:
        return all(map(is_own, islice(rows, SAMPLE - 1)))

    # The mark is on the first plain text, which may come late. A file may also have none.
    has_empty = has_bare = is_doubtful = False
    regional = _REGIONAL if layout.delimiter == "," else re.compile(f"{_REGIONAL.pattern}|-?{AMBIGUOUS}")
    for count, record in enumerate(rows):
        _, cells, source = record
        if not (source.endswith("\r\n") and is_own(record)):
            return False
        has_empty = has_empty or "" in cells or EXACT in cells
        has_bare = has_bare or not all(cell.startswith(EXACT) for cell in cells)
        is_doubtful = is_doubtful or any(map(regional.fullmatch, cells))
        if writer.is_marked and (has_empty or has_bare) and count >= SAMPLE:
            break
    if writer.is_marked:
        return has_empty or has_bare
    # With neither a header nor a mark, it looks just like a spreadsheet's file of numbers.
    return bool(layout.header) and has_empty and not is_doubtful
