"""Makes each table fit for a pipe table, or else turns it into plain blocks."""

from turbohtml import Element, Text

from aro.html.document import Document
from aro.html.table_grid import grid
from aro.html.tags import TABLE_PARTS

_PAGE_STRUCTURE = "h1, h2, h3, h4, h5, h6, pre, blockquote, ul, ol, form"


def fit_table(table: Element) -> None:
    if _is_layout(table) or not _make_rectangular(table):
        _unwrap(table)
        return
    for part in table.select("caption, pre, ul, ol"):
        if part.tag == "caption":
            part.tag = "div"
            table.insert_before(part)
        else:
            part.insert_after(Text(" "))
            if part.tag == "pre":
                part.tag = "code"
                part.text = " ".join(part.text.split())


def _is_layout(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("table"):
        return True
    if table.select_one("th"):
        # One column, under a heading of several paragraphs, is a list of entries.
        is_one_column = not table.select_one("tr > * + *")
        return is_one_column and bool(table.select_one("th > p + p") or not table.select_one("td"))
    return bool(table.select_one(_PAGE_STRUCTURE)) or not table.select_one("td ~ td")


def _make_rectangular(table: Element) -> bool:
    """Give each row a cell for every column, so that spans shift nothing to the left. False if it cannot."""
    widths = {len(row.select("td, th")) for row in table.select("tr")}
    if len(widths) == 1 and not table.select_one("[colspan], [rowspan]"):
        return True
    original = Document(table.html).root.css("table")[0]
    rows = grid(original)
    if not rows:
        return False
    width = max(max(row.slots, default=-1) for row in rows) + 1
    placed: set[int] = set()
    for row in rows:
        filler = "td"
        for column in range(width):
            cell = row.slots.get(column)
            if cell is None or cell.mem_id in placed:
                cell = original.parser.create_node(filler)
            placed.add(cell.mem_id)
            filler = cell.tag or filler
            row.element.insert_child(cell, move=True)
    table.set_inner_html(original.inner_html or "")
    for spanning in table.select("[colspan], [rowspan]"):
        spanning.attrs.clear()
    return True


def _unwrap(table: Element) -> None:
    parts = [table]
    for part in parts:
        part.tag = "div"
        parts += (child for child in part if isinstance(child, Element) and child.tag in TABLE_PARTS)
