"""A draft for rows that are those of a table, which a page may have split into parts."""

import re
from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from aro.extract.tables import records
from aro.html.document import Document
from aro.html.text import text_of
from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.selectors import selector_for, selector_for_all
from aro.suggest.unaided import types
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.fields import FieldFinder
from aro.suggest.unaided.naming import column_name, unused
from aro.suggest.unaided.rows import sample

_TYPED_ROWS = 500
_MOST_PARTS = 60
_MOST_FIXED, _FEWEST_ROWS = 2, 4
_SPANS = ("rowspan", "colspan")


def table_draft(document: Document, boxes: list[Box], rows: list[Box]) -> Draft | None:
    """`Parse table` fills in spans, but it gives no links and reads one table."""
    table = Counter(map(_table_of, rows)).most_common(1)[0][0]
    if table and (draft := _with_fixed_columns(document, table, boxes)):
        return draft
    if table is None or not (found := records(table.node)) or len(found[0]) < 2:
        return None
    if not (css := selector_for(table.node, document.root)):
        return None
    headers = list(found[0])
    is_linked = sum(bool(row.links) for row in rows) > len(rows) / 2
    is_headed = not all(header.startswith("column-") for header in headers)
    if is_linked and not is_headed:
        return None
    parts = _parts(table, boxes) if is_headed else [table]
    body = [row for part in parts for row in _data_rows(part)]
    if _is_regular(body, len(headers)):
        if (width := _repeated(headers)) and (draft := _side_by_side(document, body, headers[:width])):
            return draft
        each = selector_for_all([row.node for row in body], document.root) if is_linked or parts[1:] else None
        if each or (is_linked and not parts[1:]):
            fields = FieldFinder(sample(body), document.language).of_table(headers)
            return Draft(fields, each or f"{css} tr:has(> td:nth-child({len(headers)}))", noun="row")
    named: dict[str, Field] = {}
    for number, header in enumerate(headers, 1):
        if not any(row[header] for row in found):
            continue
        name = column_name(header, number, named)
        texts = [row[header] or "" for row in found[:_TYPED_ROWS]]
        operations = types.operations_for(name, texts, document.language)
        named[name] = Field(name, "", types.for_compute(operations, document.language), path=(header,))
    notes = ("The page has more tables with these headers. The script reads one.",) if parts[1:] else ()
    return Draft(tuple(named.values()), data=Embedded("table", css), noun="row", notes=notes)


def _table_of(row: Box) -> Box | None:
    return next((box for box in row.around() if box.tag == "table"), None)


def _rows_of(table: Box) -> list[Box]:
    return [row for group in table.children for row in group.children if row.tag == "tr" and row.children]


def _first_line(table: Box) -> list[str]:
    return [text_of(cell.node) for row in _rows_of(table)[:1] for cell in row.children]


def _parts(table: Box, boxes: list[Box]) -> list[Box]:
    """It, and the other tables with its headers."""
    headers = _first_line(table)
    others = (box for box in boxes if box.tag == "table" and not box.hidden and len(headers) > 1)
    return [box for box in others if _first_line(box) == headers][:_MOST_PARTS] or [table]


def _data_rows(table: Box) -> list[Box]:
    """Without the headers, which may be plain cells, and without lines that only divide the table."""
    rows = _rows_of(table)
    width = max((len(row.children) for row in rows), default=0)
    has_th = any(cell.tag == "th" for row in rows[:3] for cell in row.children)
    return [
        row
        for row in (rows if has_th else rows[1:])
        if (row.children[1:] or width == 1) and row.children[-1].tag == "td"
        if row.parent and row.parent.tag != "thead"
    ]


def _is_regular(rows: list[Box], width: int) -> bool:
    """A cell that spans would shift the positions of the others."""
    spans = (cell.node.attrs.get(span) for row in rows for cell in row.children for span in _SPANS)
    return {len(row.children) for row in rows} == {width} and set(spans) <= {None, "1"}


def _with_fixed_columns(document: Document, table: Box, boxes: list[Box]) -> Draft | None:
    """To keep its first columns in view while the others scroll, a page puts them in a table of their own."""
    pairs = [pair for pair in pairwise(box for box in boxes if box.tag == "table") if _are_halves(*pair)]
    if not (own := next((pair for pair in pairs if table in pair), None)):
        return None
    pairs = [pair for pair in pairs if _first_line(pair[1]) == _first_line(own[1])]
    halves = []
    for side in (0, 1):
        headers = _first_line(own[side])
        body = [row for pair in pairs for row in _data_rows(pair[side])]
        each = _is_regular(body, len(headers)) and selector_for_all([row.node for row in body], document.root)
        if not each:
            return None
        halves.append(Draft(FieldFinder(sample(body), document.language).of_table(headers), each, noun="row"))
    left, right = halves
    taken = {field.name for field in left.fields}
    rest = [replace(each, name=unused(each.name, taken)) for each in right.fields if each.name != "url"]
    return replace(left, beside=replace(right, fields=tuple(rest))) if left.fields and rest else None


def _are_halves(left: Box, right: Box) -> bool:
    around = next(box for box in left.around() if box.holds(right))
    fixed, others = len(_first_line(left)), len(_first_line(right))
    return (
        around.size == left.size + right.size
        and 0 < fixed <= _MOST_FIXED < others
        and len(_data_rows(left)) == len(_data_rows(right)) >= _FEWEST_ROWS
    )


def _repeated(headers: list[str]) -> int | None:
    """The number of columns after which the headers start again, as in `Town, People, Town 2, People 2`."""
    plain = [re.sub(r" \d$", "", header) for header in headers]
    width = len(set(plain))
    is_repeated = 1 < width < len(plain) and plain == headers[:width] * (len(plain) // width)
    return width if is_repeated else None


def _side_by_side(document: Document, body: list[Box], headers: list[str]) -> Draft | None:
    """A record starts at the first cell of each part of a row."""
    if not (rows := selector_for_all([row.node for row in body], document.root)):
        return None
    fields: dict[str, Field] = {}
    for place, header in enumerate(headers):
        name = column_name(header, place + 1, fields)
        texts = [text_of(cell.node) for row in sample(body) for cell in row.children[place :: len(headers)]]
        css = " ".join(["+ *"] * place) or ":scope"
        fields[name] = Field(name, css, types.operations_for(name, texts, document.language))
    each = f"{rows} > :nth-child({len(headers)}n+1):not(:empty)"
    return Draft(tuple(fields.values()), each, noun="row")
