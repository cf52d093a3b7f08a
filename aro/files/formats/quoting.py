"""Quotes in CSV. They also mark a cell as text, so that `" x "` and `"12"` are read back as written."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from aro.files.formats import Layout
from aro.files.formats.cells import EXACT, Rows, cell, inert
from aro.values import Value

# What would be trimmed, or taken for a number or a truth value, if it were not in quotes.
_MISREAD = re.compile(
    r"""(?: [-−]? (?: 0(?![0-9]) | [1-9] ) [0-9.,'’\s]*+ (?: [eE][-+]?[0-9]++ )?
          | true | True | TRUE | false | False | FALSE ) \Z | \s""",
    re.VERBOSE,
)
_DELIMITERS = "\t;,|"  # those that a reader tries
PADDING = "_"  # the name of an empty column. Without a name, DuckDB takes the header for a row


def _needs_quotes_as_text(text: str) -> bool:
    return text[-1:].isspace() or bool(_MISREAD.match(text))


class LineWriter:
    """In an `exact` file an empty cell is null, and a quoted one is text.

    Such a file is marked by needless quotes around the first name or text that would have none, which
    other programs do not notice. They do skip blank lines, so in a lone column null is `""`. If that column
    has a name and also holds empty text, the file is `padded` with a second, empty column instead.
    """

    def __init__(self, names: list[str], layout: Layout, *, exact: bool, padded: bool = False) -> None:
        self._delimiter, self._quote, self._raw = layout.delimiter or ",", layout.quote, layout.raw
        own = f"{self._delimiter}{self._quote}\r\n"
        self._in_header = re.compile(f"[{re.escape(own + _DELIMITERS)}]")
        # With one column, nothing else shows which character is the delimiter.
        is_lone = len(names) == 1 or not layout.header
        self._in_row = self._in_header if is_lone else re.compile(f"[{re.escape(own)}]")
        self._exact = exact
        self._head = [self._cell(name, self._in_header) for name in names] if layout.header else []
        bare = [index for index, name in enumerate(self._head) if not name.startswith(self._quote)]
        self.is_marked = exact and bool(bare)
        if self.is_marked:
            self._head[bare[0]] = f"{self._quote}{self._head[bare[0]]}{self._quote}"
            if self._head[1:] == [PADDING]:  # a real field of that name
                self._head[1] = f"{self._quote}{PADDING}{self._quote}"
        self._padded = padded and exact

    def header(self) -> str:
        return self._line(self._head + [PADDING] * self._padded)

    def row(self, values: Iterable[Value]) -> str:
        if self._exact and not self.is_marked:
            cells = list(map(self._marked_cell, values))
        else:
            cells = [self._cell(value, self._in_row) for value in values]
        return self._line(cells + [""] * self._padded)

    def _marked_cell(self, value: Value) -> str:
        text = self._cell(value, self._in_row)
        if self.is_marked or text.startswith(self._quote) or value is None or isinstance(value, int | float):
            return text
        self.is_marked = True
        return f"{self._quote}{text}{self._quote}"

    def _cell(self, value: Value, special: re.Pattern[str]) -> str:
        if type(value) is str and len(value) > len("false") and value[0].isalpha():
            # Most text, which can be no formula, number or truth value.
            text, needs_quotes = value, value[-1].isspace() or bool(special.search(value))
        elif type(value) is str:
            text = value if self._raw else inert(value)
            needs_quotes = bool(special.search(text) or _needs_quotes_as_text(text)) if text else self._exact
        else:
            needs_quotes = bool(special.search(text := cell(value)))
        quote = self._quote
        return f"{quote}{text.replace(quote, quote * 2)}{quote}" if needs_quotes else text

    def _line(self, cells: list[str]) -> str:
        if not any(cells) and (len(cells) == 1 or not self._exact):
            cells[0] = self._quote * 2  # a row that is blank would be skipped
        return self._delimiter.join(cells)


def _needs_exact(names: list[str], rows: Rows, delimiter: str) -> bool:
    """Whether the rules for other people's files would change a name or a value."""
    if any("." in name for name in names) or names[1:] == [PADDING]:
        return True
    kinds: dict[str, type] = {}
    for row in rows():
        for name in names:
            value: Value = row.get(name)
            kind = type(value)
            if kind is str:
                changes = "\r" in value or (delimiter in value and bool(_MISREAD.match(value)))
            elif kind is float or kind is int:
                changes = len(text := cell(value)) > 15 or (delimiter != "," and text[-4:-3] == ".")
                kind = float
            else:
                changes = value is None
            if changes or kinds.setdefault(name, kind) is not kind:
                return True
    return False


def write_csv(file: TextIO, names: list[str], rows: Rows, layout: Layout) -> None:
    if not names:
        return

    def has_empty_text() -> bool:
        return any("" in row.values() for row in rows())

    exact = not layout.raw and _needs_exact(names, rows, layout.delimiter or ",")
    trial = LineWriter(names, layout, exact=True)
    if not layout.header:
        exact = exact and any(trial.row(map(row.get, names)) and trial.is_marked for row in rows())
    elif not (exact or layout.raw or trial.is_marked):
        exact = has_empty_text()  # the file may have no text to mark, and then its empty cells are null
    padded = exact and bool(layout.header) and len(names) == 1 and has_empty_text()
    writer = LineWriter(names, layout, exact=exact, padded=padded)
    if layout.header:
        file.write(writer.header() + "\r\n")
    for row in rows():
        file.write(writer.row(map(row.get, names)) + "\r\n")


def quoted_cells(record: str, cells: list[str], quote: str, *, spaced: bool) -> Iterator[bool]:
    """Which of the cells that were read from `record` are in quotes there."""
    position = 0
    for text in cells:
        while spaced and record.startswith(" ", position):
            position += 1
        yield (is_quoted := record.startswith(quote, position))
        position += len(text) + 1 + (2 + text.count(quote) if is_quoted else 0)


def quotes_mark_text(rows: list[list[tuple[str, bool]]], delimiter: str, quote: str) -> bool:
    """Whether quotes mean text here. They do not in a file that quotes every cell."""
    if any(text and not is_quoted for row in rows[1:] for text, is_quoted in row):
        return True
    special = {delimiter, quote, "\r", "\n", *_DELIMITERS}
    return not any(
        text and is_quoted and special.isdisjoint(text) and not _needs_quotes_as_text(text)
        for row in rows
        for text, is_quoted in row
    )


def as_written(text: str, is_quoted: bool, delimiter: str) -> str:
    """A cell, marked if its quotes make it text. Those of `"1,234"` may be there only for the comma."""
    is_exact = is_quoted and _needs_quotes_as_text(text) and (delimiter not in text or text != text.strip())
    return EXACT + text if is_exact else text.strip()
