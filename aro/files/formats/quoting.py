"""Quotes in CSV. They also mark a cell as text, so that `" x "` and `"12"` are read back as written."""

import re
from collections.abc import Iterator
from typing import TextIO

from aro.files.formats import Layout
from aro.files.formats.cells import EXACT, Rows, cell, inert

# What would be trimmed, or taken for a number or a truth value, if it were not in quotes.
_MISREAD = re.compile(
    r"""(?: [-−]? (?: 0(?![0-9]) | [1-9] ) [0-9.,'’\s]*+ (?: [eE][-+]?[0-9]++ )?
          | true | True | TRUE | false | False | FALSE ) \Z | \s""",
    re.VERBOSE,
)
_DELIMITERS = "\t;,|"  # those that a reader tries


def _needs_quotes_as_text(text: str) -> bool:
    return text[-1:].isspace() or bool(_MISREAD.match(text))


def write_csv(file: TextIO, names: list[str], rows: Rows, layout: Layout) -> None:
    if not names:
        return
    delimiter, quote, raw = layout.delimiter or ",", layout.quote, layout.raw
    own = f"{delimiter}{quote}\r\n"
    in_header = re.compile(f"[{re.escape(own + _DELIMITERS)}]")
    # With one column, nothing else shows which character is the delimiter.
    in_row = in_header if len(names) == 1 or not layout.header else re.compile(f"[{re.escape(own)}]")

    def written(value: object, special: re.Pattern[str]) -> str:
        if type(value) is str:
            text = value if raw else inert(value)
            needs_quotes = special.search(text) or _needs_quotes_as_text(text)
        else:
            needs_quotes = bool(special.search(text := cell(value)))
        return f"{quote}{text.replace(quote, quote * 2)}{quote}" if needs_quotes else text

    def write(cells: list[str]) -> None:
        cells[0] = cells[0] if any(cells) else quote * 2  # a row that is blank would be skipped
        file.write(delimiter.join(cells) + "\r\n")

    if layout.header:
        write([written(name, in_header) for name in names])
    for row in rows():
        write([written(row.get(name), in_row) for name in names])


def quoted_cells(record: str, cells: list[str], quote: str, *, spaced: bool) -> Iterator[bool]:
    """Which of the cells that were read from `record` are in quotes there."""
    position = 0
    for text in cells:
        while spaced and record.startswith(" ", position):
            position += 1
        yield (is_quoted := record.startswith(quote, position))
        position += len(text) + 1 + (2 + text.count(quote) if is_quoted else 0)


def quotes_mark_text(rows: list[list[tuple[str, bool]]], delimiter: str, quote: str) -> bool:
    """They say nothing in a file that quotes every cell of its data, whatever it holds."""
    if any(text and not is_quoted for row in rows[1:] for text, is_quoted in row):
        return True
    special = {delimiter, quote, "\n", *_DELIMITERS}
    return not any(
        text and is_quoted and special.isdisjoint(text) and not _needs_quotes_as_text(text)
        for row in rows
        for text, is_quoted in row
    )


def as_written(text: str, is_quoted: bool, delimiter: str) -> str:
    """A cell, marked if its quotes make it text. Those of `"1,234"` may be there only for the comma."""
    is_exact = is_quoted and _needs_quotes_as_text(text) and (delimiter not in text or text != text.strip())
    return EXACT + text if is_exact else text.strip()
