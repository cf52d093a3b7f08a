"""Writes a workbook row by row. Strings are written inline, since a shared string table would grow."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from aro.errors import AroError, shorten
from aro.files.formats import Layout
from aro.files.formats.cells import as_row, cell, columns_of
from aro.files.formats.tables import Table, distinct_names, iso_moment
from aro.files.formats.xlsx.notation import (
    EPOCH,
    FIRST_SAFE_DAY,
    JSON_STYLE,
    MAX_CELL_LENGTH,
    MAX_COLUMNS,
    MAX_ROWS,
    column_letters,
    escape,
)
from aro.values import Value, json_text

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_HINT = "Use .parquet, .csv or .jsonl, which have no such limit."

# Positions in `cellXfs`. With `quotePrefix`, a text such as 007 or =1+1 stays text when it is edited.
_PLAIN, _HEADER, _QUOTED, _DATE, _TIME, _INTEGER, _JSON = range(7)
_STYLES = f"""<styleSheet {_MAIN}>
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd"/>
<numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="7"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1" quotePrefix="1"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="1" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="1" quotePrefix="1"/></cellXfs>
<cellStyles count="2"><cellStyle name="Normal" xfId="0" builtinId="0"/>
<cellStyle name="{JSON_STYLE}" xfId="1"/></cellStyles>
</styleSheet>"""
_FROZEN_HEADER = """<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"""


class _TooLong(Exception):
    def __init__(self, reference: str, length: int) -> None:
        self.reference, self.length = reference, length


def save(tables: list[Table], path: Path, layout: Layout) -> None:
    sheets = [_Sheet(table, has_header=bool(layout.header)) for table in tables]
    wanted = (re.sub(r"[\\/?*\[\]:']", "-", table.name) or "data" for table in tables)
    _, *titles = distinct_names(["History", *wanted], most=31)  # Excel keeps that name for itself
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as archive:
        for name, content in _parts(titles).items():
            with archive.open(name, "w") as part:
                part.write((_DECLARATION + content).encode())
        for number, sheet in enumerate(sheets, 1):
            # Some spreadsheet programs cannot read ZIP64, so it is used only where it may be needed.
            is_huge = sheet.size_bound() > ZIP64_LIMIT
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w", force_zip64=is_huge) as part:
                part.writelines(map(str.encode, sheet.xml()))


def _parts(titles: list[str]) -> dict[str, str]:
    """All of a workbook but its sheets."""
    targets = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(titles) + 1)}
    targets["styles.xml"] = "styles"
    types = "".join(
        f'<Override PartName="/xl/{name}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for name, kind in {"workbook.xml": "sheet.main", **targets}.items()
    )
    sheets = "".join(
        f'<sheet name="{escape(title)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, title in enumerate(titles, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relationships(targets),
        "xl/styles.xml": _STYLES,
    }


def _relationships(targets: dict[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{each}</Relationships>'


class _Sheet:
    def __init__(self, table: Table, *, has_header: bool) -> None:
        self._table, self._has_header = table, has_header
        self._count = self._bytes = 0
        for record in table.encoded():
            self._count += 1
            self._bytes += len(record)
        if self._count > (most := MAX_ROWS - has_header):
            message = f"`{table.name}` has {self._count:,} records, and an Excel sheet holds {most:,}"
            raise AroError(message, _HINT)
        names = columns_of(table.rows()) or table.expected_fields() or ["value"] * bool(self._count)
        if len(names) > MAX_COLUMNS:
            message = f"`{table.name}` has {len(names):,} fields, and an Excel sheet holds {MAX_COLUMNS:,}"
            raise AroError(message, _HINT)
        self._columns = {name: column_letters(index) for index, name in enumerate(names)}

    def size_bound(self) -> int:
        """At worst, each character becomes an entity."""
        return 6 * self._bytes + 90 * (len(self._columns) + 1) * (self._count + 1)

    def xml(self) -> Iterator[str]:
        columns, line = self._columns.items(), int(self._has_header)
        extent = f"A1:{column_letters(max(len(columns) - 1, 0))}"
        yield f'{_DECLARATION}<worksheet {_MAIN}><dimension ref="{extent}{max(self._count + line, 1)}"/>'
        yield f"{_FROZEN_HEADER * self._has_header}{self._widths()}<sheetData>"
        try:
            if self._has_header:
                names = "".join(_text(f"{letters}1", name, _HEADER) for name, letters in columns)
                yield f'<row r="1">{names}</row>'
            for batch in self._table.batches():
                rows = []
                for row in map(as_row, batch):
                    number = str(line := line + 1)
                    cells = [
                        _cell(letters + number, value)
                        for name, letters in columns
                        if (value := row.get(name)) is not None
                    ] or [f'<c r="A{number}" s="{_JSON}"/>']  # a row that is blank would be skipped
                    rows.append(f'<row r="{number}">{"".join(cells)}</row>')
                yield "".join(rows)
        except _TooLong as error:
            name = next(name for name, letters in columns if error.reference == f"{letters}{line}")
            raise AroError(
                f"`{shorten(name)}` of record {line - self._has_header:,} in `{self._table.name}` has "
                f"{error.length:,} characters, and an Excel cell holds {MAX_CELL_LENGTH:,}",
                _HINT,
            ) from None
        yield "</sheetData></worksheet>"

    def _widths(self) -> str:
        """In a column that is too narrow, Excel shows a date or a number as ####."""
        sample = list(islice(self._table.rows(), 100))
        lengths = (max([len(name), *(len(cell(row.get(name))) for row in sample)]) for name in self._columns)
        each = "".join(
            f'<col min="{number}" max="{number}" width="{min(max(length, 10) + 2, 60)}" customWidth="1"/>'
            for number, length in enumerate(lengths, 1)
        )
        return each and f"<cols>{each}</cols>"


def _cell(reference: str, value: Value) -> str:
    kind = type(value)
    if kind is str:
        if value[:1].isalpha():
            return _text(reference, value, _PLAIN)
        return _date(reference, value) or _text(reference, value, _QUOTED)
    if kind is float or (kind is int and abs(value) < 10**11):
        return f'<c r="{reference}"><v>{value!r}</v></c>'
    if kind is int and abs(value) < 10**15:  # Excel keeps 15 digits, and by default shows 11
        return f'<c r="{reference}" s="{_INTEGER}"><v>{value}</v></c>'
    if kind is bool:
        return f'<c r="{reference}" t="b"><v>{value:d}</v></c>'
    return _text(reference, json_text(value), _JSON)


def _text(reference: str, text: str, style: int) -> str:
    if len(text) > MAX_CELL_LENGTH // 2 and (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
        raise _TooLong(reference, length)
    start = '<t xml:space="preserve">' if "\n" in text or text != text.strip() else "<t>"
    return f'<c r="{reference}" s="{style}" t="inlineStr"><is>{start}{escape(text)}</t></is></c>'


def _date(reference: str, text: str) -> str | None:
    """Excel has no zones, no microseconds and no dates before 1900. Those stay text."""
    if (moment := iso_moment(text)) is None:
        return None
    days: float
    if type(moment) is not datetime:
        days, style = (moment - EPOCH.date()).days, _DATE
    elif moment.tzinfo or moment.microsecond:
        return None
    else:
        days, style = (moment - EPOCH) / timedelta(days=1), _TIME
    return f'<c r="{reference}" s="{style}"><v>{days!r}</v></c>' if days >= FIRST_SAFE_DAY else None
