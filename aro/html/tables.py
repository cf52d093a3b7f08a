"""The grid of a table, once cells that span rows and columns are allowed for."""

import re

from aro.html.document import Node
from aro.html.selectors import selector

_SPAN = re.compile(r"\s*\+?([0-9]{1,6})")
_MAX_COLSPAN = 1000
_FREE_SLOTS = 10_000
_SLOTS_PER_CELL = 20


def grid(table: Node) -> list[dict[int, Node]] | None:
    """For each row, the cell that covers each column. None if that would dwarf the table itself."""
    rows: list[dict[int, Node]] = []
    slots_left = _FREE_SLOTS
    for group in selector("> thead, > tbody, > tfoot").nodes(table):
        group_rows = [row for row in group.iter() if row.tag == "tr"]
        slots: list[dict[int, Node]] = [{} for _ in group_rows]
        for index, row in enumerate(group_rows):
            column = 0
            for cell in (child for child in row.iter() if child.tag in ("td", "th")):
                while column in slots[index]:
                    column += 1
                width = min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
                covered_rows = slots[index : index + (_span(cell, "rowspan") or len(slots))]
                slots_left += _SLOTS_PER_CELL - width * len(covered_rows)
                if slots_left < 0:
                    return None
                for covered in covered_rows:
                    covered.update(dict.fromkeys(range(column, column + width), cell))
        rows += slots
    widest = max(map(len, rows), default=0)
    return rows if widest * len(rows) <= slots_left + sum(map(len, rows)) else None


def _span(cell: Node, name: str) -> int:
    found = _SPAN.match(cell.attrs.sget(name))
    return int(found[1]) if found else 1
