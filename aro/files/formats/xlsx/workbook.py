"""The sheets of a workbook as streams of rows."""

import math
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from xml.etree.ElementTree import Element, TreeBuilder
from zipfile import ZipFile

import msgspec

from aro.errors import AroError
from aro.files.archives import check_readable
from aro.files.formats import Place
from aro.files.formats.cells import EXACT
from aro.files.formats.expat import parser_for
from aro.files.formats.xlsx.notation import MAX_COLUMNS, column_index, column_letters, unescape
from aro.files.formats.xlsx.styles import Style, read_styles
from aro.values import Value, from_json

Row = tuple[int, dict[int, Value]]  # its number, and its filled cells by column
_NO_STYLE = Style()
_column_index = cache(column_index)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class Workbook:
    def __init__(self, archive: ZipFile, place: Place) -> None:
        self._archive, self._place = archive, place
        self._members = {member.filename.lower(): member for member in archive.infolist()}
        main = dict(self._related("").values())["officeDocument"]
        root, related = self._tree(main), self._related(main)
        self._parts = dict(related.values())
        self._from_1904 = any(part.get("date1904") in ("1", "true") for part in root.iterfind("workbookPr"))
        self.sheets: dict[str, str] = {}  # the part of each, by its name
        self.hidden: set[str] = set()
        for sheet in root.iterfind("sheets/sheet"):
            kind, part = related.get(sheet.get("id", ""), ("", ""))
            if kind == "worksheet":
                self.sheets[name := unescape(sheet.attrib["name"])] = part
                if sheet.get("state", "visible") != "visible":
                    self.hidden.add(name)

    def rows(self, sheet: str) -> Iterator[Row]:
        """Those that are not blank. A text that was typed with a leading `'` starts with `EXACT`."""
        cells = _Cells(self._strings, self._styles, self._place)
        for _ in self._parse(self.sheets[sheet], cells.start, cells.end, cells.text):
            yield from cells.rows
            cells.rows.clear()

    @cached_property
    def _strings(self) -> list[str]:
        cells = _Cells([], {}, self._place)
        if part := self._parts.get("sharedStrings"):
            all(self._parse(part, cells.start, cells.end, cells.text))
        return cells.strings

    @cached_property
    def _styles(self) -> dict[str, Style]:
        part = self._parts.get("styles")
        return read_styles(self._tree(part), from_1904=self._from_1904) if part else {}

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by its id."""
        folder, name = posixpath.split(part)
        return {
            relation.attrib["Id"]: (
                relation.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, relation.attrib["Target"])).lstrip("/"),
            )
            for relation in self._tree(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def _tree(self, part: str) -> Element:
        builder = TreeBuilder()

        def start(tag: str, attributes: dict[str, str]) -> None:
            builder.start(_local(tag), {_local(name): value for name, value in attributes.items()})

        all(self._parse(part, start, lambda tag: builder.end(_local(tag)), builder.data))
        return builder.close()

    def _parse(self, part: str, *handlers: Callable[..., object]) -> Iterator[bool]:
        """Pauses after each piece of the part."""
        member, parser = self._members[part.lower()], parser_for(*handlers, interned=False)
        check_readable(member, str(self._place))
        with self._archive.open(member) as file:
            while piece := file.read(2**16):
                parser.Parse(piece)
                yield True
        parser.Parse(b"", True)
        yield True


class _Cells:
    """Takes the XML events of a sheet, or of the shared strings."""

    def __init__(self, strings: list[str], styles: dict[str, Style], place: Place) -> None:
        self.strings, self._styles, self._place = strings, styles, place
        self.rows: list[Row] = []
        self._row: dict[int, Value] = {}
        self._line, self._column = 0, -1
        self._cell: dict[str, str] = {}
        self._content = ""
        self._is_content = self._is_phonetic = self._has_formula = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = _local(tag)
        if tag == "c":
            self._cell, self._content, self._has_formula = attributes, "", False
        elif tag == "v" or tag == "t":
            self._is_content = not self._is_phonetic
        elif tag == "row":
            self._line, self._column, self._row = int(attributes.get("r", self._line + 1)), -1, {}
        elif tag == "f":
            self._has_formula = True
        elif tag == "rPh":
            self._is_phonetic = True

    def text(self, text: str) -> None:
        if self._is_content:
            self._content += text

    def end(self, tag: str) -> None:
        self._is_content = False
        if ":" in tag:
            tag = _local(tag)
        if tag == "c":
            self._end_cell()
        elif tag == "row":
            if self._row:
                self.rows.append((self._line, self._row))
        elif tag == "si":
            self.strings.append(unescape(self._content))
            self._content = ""
        elif tag == "rPh":
            self._is_phonetic = False

    def _end_cell(self) -> None:
        cell, content = self._cell, self._content
        reference = cell.get("r")
        column = self._column = (
            _column_index(reference.rstrip("0123456789")) if reference else self._column + 1
        )
        if column >= MAX_COLUMNS:
            raise ValueError(f"row {self._line} has over {MAX_COLUMNS:,} columns")
        kind, style = cell.get("t", "n"), self._styles.get(cell.get("s", "0"), _NO_STYLE)
        if kind == "inlineStr" or kind == "str":
            if content or style.is_quoted:
                self._row[column] = _text(unescape(content), style)
        elif not content:
            if self._has_formula:
                address = f"{column_letters(column)}{self._line}"
                raise AroError(
                    f"the formula in cell {address} of {self._place} has no result",
                    "Open the file in a spreadsheet program and save it, so that its results are stored.",
                )
            if style.is_json:
                self._row[column] = None
        elif kind == "n":
            number = int(content) if content.lstrip("-").isdigit() else float(content)
            if not math.isfinite(number):
                raise ValueError(f"row {self._line} holds the number {number}")
            self._row[column] = style.convert(number) if style.convert else number
        elif kind == "s":
            if (text := self.strings[int(content)]) or style.is_quoted:
                self._row[column] = _text(text, style)
        else:  # a truth value; or an ISO date or an error such as #N/A, which stay text
            self._row[column] = content in ("1", "true") if kind == "b" else content


def _text(text: str, style: Style) -> Value:
    if style.is_json:
        with suppress(msgspec.DecodeError):  # someone has edited it
            return from_json(text)
    return EXACT + text if style.is_quoted else text
