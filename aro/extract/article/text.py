"""The chosen blocks as plain text."""

from aro.extract.article.outline import LINE_BREAK, Outline, Passage, one_line
from aro.html.document import Node
from aro.html.tags import BLOCKS, TABLE_PARTS

_CELLS = ("td", "th")


def as_text(outline: Outline, passages: list[Passage]) -> str:
    code, rows = outline.nearest(outline.tagged("pre")), outline.nearest(outline.tagged("tr"))
    columns = _Columns(outline)
    pieces: list[str] = []
    for passage in passages:
        if passage.author:
            pieces += "\n\n", passage.author
        last, last_box = -1, 0
        for index in passage.blocks:
            block = outline.blocks[index]
            text, box = block.text, block.box
            tag, gap = outline.tags[box], "\n\n"
            if code[index]:
                text = _indent(block.nodes) + text.replace(LINE_BREAK, "\n").rstrip()
            elif LINE_BREAK in text:
                text = "\n".join(map(one_line, text.split(LINE_BREAK))).strip()
            else:
                text = one_line(text)
            if last >= 0:
                if rows[index] and rows[last] and tag in TABLE_PARTS:
                    gap = "\t" if rows[index] == rows[last] and box != last_box else "\n"
                elif tag == "li" == outline.tags[last_box] or code[index] == code[last] != 0:
                    gap = "\n"
            if tag in _CELLS and box != last_box:
                if gap != "\t":
                    text = "\t" * columns.of(box) + text
                elif outline.tags[last_box] in _CELLS:
                    gap *= max(1, columns.of(box) - columns.of(last_box))
            pieces += gap, text
            last, last_box = index, box
    return "".join(pieces[1:])


class _Columns:
    """The column of each cell, allowing for empty and spanning cells."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._known: dict[int, int] = {}
        self._tables: set[int] = set()

    def of(self, cell: int) -> int:
        outline, table = self._outline, cell
        while table and outline.tags[table] != "table":
            table = outline.parents[table]
        if table not in self._tables:
            from aro.html.table_grid import grid

            self._tables.add(table)
            for row in grid(outline.elements[table]) or ():
                for column, node in sorted(row.slots.items()):
                    self._known.setdefault(node.mem_id, column)
        return self._known.get(outline.elements[cell].mem_id, 0)


def _indent(nodes: list[Node]) -> str:
    """The spaces that a line of code starts with, where they are in elements of their own."""
    spaces, node = "", nodes[0] if nodes else None
    while node is not None and node.tag not in BLOCKS and "\n" not in spaces:
        if node.prev is None:
            node = node.parent
        elif is_space(node := node.prev):
            spaces = node.text() + spaces
        elif node.tag == "br" or node.text():
            break
    return spaces.rpartition("\n")[2]


def is_space(node: Node) -> bool:
    """Highlighters wrap even the spaces in code."""
    return node.tag in ("-text", "span") and node.text().isspace()
