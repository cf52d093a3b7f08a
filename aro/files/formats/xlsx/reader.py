"""Finds the table in a workbook: its sheet, its header and its columns."""

import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from aro.errors import AroError, shorten
from aro.files.formats import Layout, Place
from aro.files.formats.cells import EXACT, cell, unnamed
from aro.files.formats.expat import HasDtd
from aro.files.formats.sheet import SAMPLE, URL, header_line, url_is_no_header
from aro.files.formats.tables import check_unpacked_size, chosen_table
from aro.files.formats.xlsx.workbook import Row, Workbook
from aro.files.rows import Rows
from aro.values import Value

_BATCH_ROWS = 256
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_DAMAGE = (BadZipFile, zlib.error, EOFError, ExpatError, HasDtd, NotImplementedError)
_BAD_CONTENT = (ValueError, OverflowError, LookupError)


def load(source: Path | bytes, place: Place, layout: Layout) -> Rows:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        if file.read(4) == _OLD_OR_ENCRYPTED:
            message = f"{place} has a password, or is in the old .xls format"
            raise AroError(message, "Save it again as .xlsx, without a password.")
        packed = file.seek(0, io.SEEK_END)
        try:
            with ZipFile(file) as archive:
                # zipfile gives no more of a part than its stated size.
                size = sum(member.file_size for member in archive.infolist())
                check_unpacked_size(size, packed, layout.max_size, place)
                return _table(_chosen_rows(Workbook(archive, place), place, layout), packed, place, layout)
        except KeyError as error:
            cause = f"it lacks {error}"
        except (*_DAMAGE, *_BAD_CONTENT) as error:
            cause = str(error) or "it ends too soon"
        hint = "If it is CSV under another name, read it as <rows: csv>."
        raise AroError(f"{place} is not an xlsx file, or is damaged: {shorten(cause, 100)}", hint)


def _chosen_rows(book: Workbook, place: Place, layout: Layout) -> Iterator[Row]:
    names = list(book.sheets)
    if layout.sheet is None and len(names) > 1:
        samples = {name: list(islice(book.rows(name), SAMPLE)) for name in names if name not in book.hidden}
        filled = [name for name, sample in samples.items() if len(sample) > (layout.header is not False)]
        names = [name for name in filled if not _is_notes(samples[name])] or filled
    name = chosen_table(names, layout.sheet, lambda name: True, "sheet", place)
    return iter(()) if name is None else book.rows(name)


def _is_notes(sample: list[Row]) -> bool:
    """A sheet such as "Read me": a few phrases, one to a row."""
    values = [value for _, cells in sample for value in cells.values()]
    phrases = (type(value) is str and " " in value and not value.startswith(EXACT) for value in values)
    return len(values) == len(sample) < SAMPLE and all(phrases)


def _table(parsed: Iterator[Row], packed: int, place: Place, layout: Layout) -> Rows:
    rows = Rows()
    if type(layout.header) is int:
        parsed = (row for row in parsed if row[0] >= layout.header)
    elif layout.header and (sample := list(islice(parsed, SAMPLE))):
        texts = [(line, _as_texts(cells)) for line, cells in sample]
        is_ours = texts[0][0] == 1 and all(name.startswith(EXACT) for name in texts[0][1])
        start = 1 if is_ours else header_line(texts, place)
        parsed = chain((row for row in sample if row[0] >= start), parsed)
    if not (first := next(parsed, None)):
        return rows
    top, head = first
    headed = layout.header is not False and not (layout.header is True and any(map(_is_url, head.values())))
    if layout.header is True and not headed and len(head) > 1:
        raise url_is_no_header(top, place)

    used, count = set(head), 0
    body = parsed if headed else chain([first], parsed)
    while batch := [cells for _, cells in islice(body, _BATCH_ROWS)]:
        used.update(*batch)
        count += len(batch)
        check_unpacked_size(count * len(used), packed, layout.max_size, place)  # empty cells take no room
        rows.add(batch)

    columns = sorted(used) if headed else range(min(used), max(used) + 1)
    names = [_name(head.get(index), index) for index in columns]
    if headed and (repeated := [name for name, times in Counter(names).items() if times > 1]):
        message = f"line {top} of {place} names two columns `{shorten(repeated[0])}`"
        raise AroError(message, "Rename one, or read the file `with { header: false }`.")

    def convert(batch: list[dict[int, Value]]) -> Iterable[Value]:
        table = (
            [value.removeprefix(EXACT) if type(value) is str else value for value in map(cells.get, columns)]
            for cells in batch
        )
        if headed:
            return [dict(zip(names, row, strict=True)) for row in table]
        return [row[0] for row in table] if layout.header and len(columns) == 1 else table

    rows.convert = convert
    return rows


def _as_texts(cells: dict[int, Value]) -> list[str]:
    return [(cell(cells[index]) or EXACT) if index in cells else "" for index in range(max(cells) + 1)]


def _is_url(value: Value) -> bool:
    return type(value) is str and bool(URL.match(value))


def _name(value: Value, index: int) -> str:
    written = cell(value)
    return written[1:] if written.startswith(EXACT) else written.strip() or unnamed(index)
