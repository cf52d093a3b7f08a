"""The chosen blocks as text and as Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aro.article.outline import LINE_BREAK, Outline
from aro.html.document import Node
from aro.html.tables import grid
from aro.html.tags import BLOCKS, TABLE_PARTS

_CELLS = ("td", "th")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]|^[-+=]|(?<=\d)[.)](?= )", re.MULTILINE)


class Passage(NamedTuple):
    """Blocks that are written together. A post has a `depth` of 1, and a reply to it 2."""

    blocks: list[int]
    box: int = 1  # The box that holds them all. Box 1 is <body>.
    depth: int = 0
    author: str = ""


def one_line(text: str) -> str:
    return " ".join(text.replace(LINE_BREAK, " ").split())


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
                text = " ".join(text.split())
            if last >= 0:
                if rows[index] and rows[last] and tag in TABLE_PARTS:
                    gap = "\t" if rows[index] == rows[last] and box != last_box else "\n"
                elif tag == "li" == outline.tags[last_box] or code[index] == code[last] != 0:
                    gap = "\n"
            if tag in _CELLS and box != last_box:
                if gap == "\t":
                    gap *= (
                        max(1, columns.of(box) - columns.of(last_box))
                        if outline.tags[last_box] in _CELLS
                        else 1
                    )
                else:
                    text = "\t" * columns.of(box) + text
            pieces += gap, text
            last, last_box = index, box
    return "".join(pieces[1:])


class _Columns:
    """The column of each cell, which empty and spanning cells have a part in."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._known: dict[int, int] = {}
        self._tables: set[int] = set()

    def of(self, cell: int) -> int:
        outline, table = self._outline, cell
        while table and outline.tags[table] != "table":
            table = outline.parents[table]
        if table not in self._tables:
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
        elif _is_space(node := node.prev):
            spaces = node.text() + spaces
        elif node.tag == "br" or node.text():
            break
    return spaces.rpartition("\n")[2]


def images_alone(images: list[Node], base: str | None) -> str:
    from aro.html.markdown import to_markdown

    return "\n\n".join(filter(None, (to_markdown(image, base) for image in images)))


def as_markdown(
    outline: Outline, passages: list[Passage], base: str | None, images: list[tuple[Node, int]]
) -> str:
    """Each of the `images` goes with the block that it is paired with."""
    from aro.html.markdown import to_markdown

    beside: dict[int, list[Node]] = {}
    for image, index in images:
        beside.setdefault(index, []).append(image)
    pieces: list[str] = []
    last_depth = 0
    for passage in passages:
        leaves = [node for index in passage.blocks for node in outline.blocks[index].nodes]
        leaves += [image for index in passage.blocks for image in beside.get(index, ())]
        root = outline.elements[passage.box]
        markdown = to_markdown(root, base, without=_others(root, _paths(root, leaves))).strip("\n")
        if root.tag == "li" and markdown.startswith("- "):
            markdown = markdown[2:].replace("\n  ", "\n")
        if passage.author:
            markdown = f"**{escaped(passage.author)}**\n\n{markdown}"
        depth = passage.depth
        quote = "> " * depth
        shared = "> " * min(depth - 1, last_depth)
        lines = (quote + line if line else quote.rstrip() for line in markdown.split("\n"))
        pieces += f"\n{shared.rstrip()}\n", "\n".join(lines)
        last_depth = depth
    return "".join(pieces[1:])


def escaped(text: str) -> str:
    """Markdown that says `text` and no more."""
    return _MARKUP.sub(r"\\\g<0>", text)


def _paths(root: Node, leaves: Iterable[Node]) -> set[int]:
    """The nodes on the way from `root` to each of the leaves."""
    wanted = {root.mem_id}
    for leaf in leaves:
        node: Node | None = leaf
        while node is not None and node.mem_id not in wanted:
            wanted.add(node.mem_id)
            node = node.parent
    return wanted


def _others(root: Node, wanted: set[int]) -> Iterator[Node]:
    """What to take out so that only the wanted nodes are left, in their lines and columns."""
    stack = [(root, False)]
    while stack:
        parent, in_line = stack.pop()
        for child in parent.iter(True):
            tag = child.tag
            if child.mem_id in wanted or tag in ("td", "th"):
                stack.append((child, in_line and tag not in BLOCKS))
                in_line = tag not in BLOCKS
            elif in_line and tag in BLOCKS:
                yield from child.iter(True)  # Its shell keeps the lines on either side apart.
                in_line = False
            elif in_line and child.first_child is not None and child.css_first("br"):
                yield from (node for node in child.iter(True) if node.tag != "br")
            elif not (tag in ("hr", "source") or (tag == "br" and in_line) or _is_space(child)):
                yield child


def _is_space(node: Node) -> bool:
    """Highlighters wrap even the spaces in code."""
    return node.tag in ("-text", "span") and node.text().isspace()
