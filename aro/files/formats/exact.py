"""Reads the CSV that `write_csv` marks as exact: each cell has its own type, and nothing is guessed."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from aro.errors import AroError
from aro.files.formats import Layout
from aro.files.formats.cells import EXACT, unmarked
from aro.files.formats.quoting import PADDING, LineWriter
from aro.files.formats.sheet import ONE_COLUMN, SAMPLE, Row, Sheet
from aro.values import Value

_WORDS = {"": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})((?:\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?)")


def exact_value(cell: str) -> Value:
    if (number := _NUMBER.fullmatch(cell)) and math.isfinite(float(cell)):
        return float(cell) if number[1] else int(cell)
    return _WORDS[cell] if cell in _WORDS else unmarked(cell)


def exact_rows(sheet: Sheet, layout: Layout, usual: str) -> Iterator[Row] | None:
    """The rows, if the file starts just as `write_csv` would have written it."""
    if layout.header is True and not layout.decimal:
        own = layout.delimiter or (usual if sheet.delimiter == ONE_COLUMN else sheet.delimiter)
        for delimiter in dict.fromkeys([own, layout.delimiter or usual]):
            with suppress(AroError):
                if _is_exact(sheet, delimiter, layout.quote):
                    return ((line, cells) for line, cells, _ in _rows(sheet, delimiter))
    return None


def _rows(sheet: Sheet, delimiter: str) -> Iterator[tuple[int, list[str], str]]:
    padded = None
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
        yield line, cells, "".join(source).rstrip("\r\n")


def _is_exact(sheet: Sheet, delimiter: str, quote: str) -> bool:
    rows = islice(_rows(sheet, delimiter), SAMPLE)
    _, head, header = next(rows, (0, [], ""))
    names = list(map(unmarked, head))
    padded = len(names) == 1 and header.endswith(PADDING)
    writer = LineWriter(names, Layout(delimiter=delimiter, quote=quote), exact=True, padded=padded)
    return (
        writer.exact
        and len(set(names)) == len(names)
        and header == writer.header()
        and all(
            len(cells) == len(names) and source == writer.row(map(exact_value, cells))
            for _, cells, source in rows
        )
    )
