"""The grid of a table, once cells that span rows and columns are allowed for."""

import re
from typing import NamedTuple

from aro.html.document import Node

_SPAN = re.compile(r"\s*\+?([0-9]{1,6})")
_MAX_COLSPAN = 1000
_FREE_SLOTS = 10_000
_SLOTS_PER_CELL = 20


class Row(NamedTuple):
    element: Node
    slots: dict[int, Node]  # The cell that covers each column.


def grid(table: Node) -> list[Row] | None:
    """The table's rows, or None if spans or ragged rows make the grid dwarf the table itself."""
    rows: list[Row] = []
    allowed, filled = _FREE_SLOTS, 0
    for group in (child for child in table.iter() if child.tag in ("thead", "tbody", "tfoot")):
        group_rows = [Row(child, {}) for child in group.iter() if child.tag == "tr"]
        for index, row in enumerate(group_rows):
            column = 0
            for cell in (child for child in row.element.iter() if child.tag in ("td", "th")):
                while column in row.slots:
                    column += 1
                width = min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
                covered_rows = group_rows[index : index + (_span(cell, "rowspan") or len(group_rows))]
                allowed += _SLOTS_PER_CELL
                filled += width * len(covered_rows)
                if filled > allowed:
                    return None
                for covered in covered_rows:
                    covered.slots.update(dict.fromkeys(range(column, column + width), cell))
        rows += group_rows
    widest = max((len(row.slots) for row in rows), default=0)
    return rows if widest * len(rows) <= allowed else None


def _span(cell: Node, name: str) -> int:
    found = _SPAN.match(cell.attrs.sget(name))
    return int(found[1]) if found else 1
