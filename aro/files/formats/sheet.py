"""Finds the table in a CSV file as people save it: its delimiter, and the line on which it starts."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile, tee
from typing import TextIO

from aro.errors import AroError
from aro.files.formats import Layout, Place
from aro.files.formats.quoting import as_written, quoted_cells, quotes_mark_text

ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
URL = re.compile(r"https?://", re.I)
_DATA = re.compile(r"https?://|-?[\d.,]+\Z", re.I)
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*[\r\n]', re.I)
SAMPLE = 200

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


class Sheet:
    def __init__(self, file: TextIO, place: Place, layout: Layout, usual: str) -> None:
        self.place = place
        self._layout = layout
        csv.field_size_limit(2**31 - 1)
        self._file = file
        self._declared = declared = _SEPARATOR_LINE.match(file.readline())
        self.delimiter = layout.delimiter or (declared[1] if declared else self._detect(usual))

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank, from the header on."""
        start = self._layout.header
        if type(start) is bool:
            sample = self._sample(self.delimiter)
            start = header_line(sample, self.place, self._may_be_header) if start and sample else 1
        return (
            self._with_quotes(start) if self._quotes_mark_text(start) else self._parse(self.delimiter, start)
        )

    def _quotes_mark_text(self, start: int) -> bool:
        records = (record for record in self.records(self.delimiter, start) if any(record[1]))
        sample: list[list[tuple[str, bool]]] = []
        with suppress(AroError):
            sample.extend(
                self.quoted(cells, source, self.delimiter) for _, cells, source in islice(records, SAMPLE)
            )
        return quotes_mark_text(sample, self.delimiter, self._layout.quote)

    def quoted(self, cells: list[str], source: list[str], delimiter: str) -> list[tuple[str, bool]]:
        found = quoted_cells("".join(source), cells, self._layout.quote, spaced=delimiter != " ")
        return list(zip(cells, found, strict=True))

    def _with_quotes(self, start: int) -> Iterator[Row]:
        """As `_parse`, but a quoted cell is kept as it is, and a row that starts with `""` is not blank."""
        quote, delimiter, has_begun = self._layout.quote, self.delimiter, False
        mark = re.escape(quote)
        may_be_exact = re.compile(rf"{mark}(?:[-−0-9\s]|(?i:true|false)|(?<=\s.))").search
        for line, row, source in self.records(delimiter, start):
            if quote in source[0] and (len(source) > 1 or may_be_exact(source[0])):
                cells = [as_written(*cell, delimiter) for cell in self.quoted(row, source, delimiter)]
            else:
                cells = list(map(str.strip, row))
            if any(cells) or (has_begun and source[0].rstrip(f"{delimiter}\r\n") == quote * 2):
                has_begun = True
                yield line, cells if len(source) == 1 else _with_line_feeds(cells)

    def _may_be_header(self, sample: list[Row], titles: int) -> bool:
        """Whether the supposed title could as well head rows of text, as `name` does above `Smith, John`."""
        (title_line, title), (line, _), *below = sample[titles - 1 :]
        if line > title_line + 1 or any(_DATA.match(cell) for _, cells in below for cell in cells):
            return False
        return " " not in title[0] or f"{self.delimiter} " in next(self._lines(line))

    def _lines(self, start: int) -> Iterator[str]:
        """A `sep=` line counts as a blank one."""
        self._file.seek(0)
        lines = chain(["\n"], islice(self._file, 1, None)) if self._declared else self._file
        return islice(lines, start - 1, None)

    def _parse(self, delimiter: str, start: int = 1) -> Iterator[Row]:
        for line, row, source in self.records(delimiter, start):
            if any(cells := list(map(str.strip, row))):
                yield line, cells if len(source) == 1 else _with_line_feeds(cells)

    def records(self, delimiter: str, start: int) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each row's line number, its cells as they are, and the lines that they were read from."""
        quote, spaced = self._layout.quote, delimiter != " "
        lines, sources = tee(self._lines(start))
        reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=spaced, strict=True)
        line = start
        try:
            for row in reader:
                end = start + reader.line_num
                yield line, row, [next(sources)] if end == line + 1 else list(islice(sources, end - line))
                line = end
        except csv.Error as error:
            cause = (
                "a quote is never closed" if "end of data" in str(error) else "text follows a closing quote"
            )
            hint = f"Inside a quoted cell, a quote is written twice: {quote * 2}."
            raise AroError(f"line {line} of {self.place}: {cause}", hint) from None

    def _sample(self, delimiter: str) -> list[Row]:
        rows: list[Row] = []
        with suppress(AroError):  # it comes up again when the table is read
            rows.extend(islice(self._parse(delimiter), SAMPLE))
        return rows

    def _detect(self, usual: str) -> str:
        """The delimiter that gives the most rows of one width. A tab or `;` beats a comma."""
        fits = {delimiter: self._fit(delimiter) for delimiter in ("\t;,|" if usual == "," else "\t;,")}
        best = max(fits, key=fits.__getitem__)
        if usual == "\t" and (fits[usual][0] or fits[best][0] < len(self._sample(best))):
            return usual
        return best if fits[best][0] else ONE_COLUMN

    def _fit(self, delimiter: str) -> tuple[int, int]:
        """How many rows are as wide as the first of the table, and how wide that is."""
        sample = self._sample(delimiter)
        if type(self._layout.header) is int:
            sample = [row for row in sample if row[0] >= self._layout.header]
        titles = _count_titles(sample) if self._layout.header is True else 0
        table = [cells for _, cells in sample[titles:]]
        if not table or (width := len(table[0])) == 1:
            return 0, 0
        fitting = sum(len(cells) == width for cells in table)
        # A lone column may hold commas: in a URL, in a decimal, or here and there in its text.
        first = table[0][0]
        if titles and len(sample[0][1]) == 1:
            split = sum(len(cells) > 1 for cells in table)
            if _DATA.match(first) or split * 2 <= len(table) or len(table) == 1:
                return 0, 0
        elif URL.match(first) and any(len(cells) == 1 for cells in table):
            return 0, 0
        return fitting, width


def header_line(
    sample: list[Row], place: Place, may_be_header: Callable[[list[Row], int], bool] | None = None
) -> int:
    if titles := _count_titles_above_urls(sample):
        return sample[titles][0]
    titles = _count_titles(sample)
    (line, head), *below = sample[titles:]
    # Merged cells above the real header leave gaps over columns that have names.
    first = below[0][1] if below else []
    gaps = any(name and not above for above, name in zip(head[1:], first[1:], strict=False))
    in_two_rows = gaps and all(first[: extent(first)]) and not any(map(_DATA.match, first))
    in_doubt = titles and (any(map(_DATA.match, head)) or (may_be_header and may_be_header(sample, titles)))
    if in_doubt or in_two_rows:
        hint = f"Name its line, as in `with {{ header: {line} }}`, or read it `with {{ header: false }}`."
        raise AroError(f"cannot tell whether line {line} of {place} is the header", hint)
    return line


def url_is_no_header(line: int, place: Place) -> AroError:
    return AroError(
        f"line {line} of {place} holds a URL, so it is not a header", "Add `with { header: false }`."
    )


def extent(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell)


def _count_titles(sample: list[Row]) -> int:
    """Titles are narrower than the table, and are either one cell or set off by a blank row."""
    extents = Counter(extent(cells) for _, cells in sample if sum(map(bool, cells)) > 1)
    width = max(extents, key=lambda width: (extents[width], width), default=0)
    titles = 0
    for index, (line, cells) in enumerate(sample):
        if extent(cells) >= width:
            break
        set_off = sample[index + 1][0] > line + 1 + "".join(cells).count("\n")
        if set_off or (titles == index and sum(map(bool, cells)) == 1):
            titles = index + 1
    return titles


def _count_titles_above_urls(sample: list[Row]) -> int:
    """In a list of URLs, the line above the first is the header, unless it is a comment or a title."""
    above = list(takewhile(lambda row: not URL.match(row[1][0]), sample))
    urls = sample[len(above) :]
    if not (above and urls) or not all(URL.match(cells[0]) and extent(cells) == 1 for _, cells in urls):
        return 0
    line, (last, *_) = above[-1]
    is_title = last.startswith("# ") or (" " in last and urls[0][0] > line + 1)
    titles = len(above) if is_title else len(above) - 1
    return titles if all(" " in cells[0] for _, cells in above[:titles]) else 0


def _with_line_feeds(cells: list[str]) -> list[str]:
    """A cell of several lines reads the same, whichever line endings the file was saved with."""
    return [re.sub(r"\r\n?", "\n", cell) for cell in cells]
