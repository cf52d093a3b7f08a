"""A page cut into blocks of text, and the boxes that hold them, in one walk."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec

from aro.html.document import Node
from aro.html.tags import BLOCKS, UNSEEN, names
from aro.html.text import ALTERNATIVES, NOTATION, drawn_copy, spelling
from aro.html.visibility import FOR_SCREEN_READERS, is_closed_answer, is_hidden, is_invisible, may_be_hidden

LINE_BREAK = "\0"  # The parser lets none of these through, so in a block it can only be a <br>.
_NEVER_READ = (
    UNSEEN | ALTERNATIVES | names("audio canvas datalist head input object select svg textarea video")
)
_ROLES = {
    "main": "main",
    "navigation": "nav",
    "search": "nav",
    "contentinfo": "footer",
    "complementary": "aside",
    "banner": "header",
    "dialog": "dialog",
    "alertdialog": "dialog",
}
_BOXES = BLOCKS | names("body button")
_BLANK = " \t\n\xa0\u200b\u200c\u200d\ufeff"
_PANEL = re.compile(r"accordion|collaps|expand|faq|(?<![a-z])tab[_-]*(?:pane|content)", re.IGNORECASE)
_OVERLAY = re.compile(r"nav|menu|dropdown|modal|popup|cookie|consent", re.IGNORECASE)
_UNSHOWN = FOR_SCREEN_READERS | names("headerlink hash-link mw-editsection")  # And the marks beside headings.


class Block(msgspec.Struct, gc=False):
    """A run of text that no box interrupts."""

    text: str
    box: int
    linked: int  # How many of its characters are in links.
    label: str  # The names of the inline elements that it starts with.
    nodes: list[Node]

    @property
    def is_link(self) -> bool:
        return self.linked > 0 and self.linked > 0.6 * len(" ".join(self.text.split()))


class Passage(NamedTuple):
    """Blocks that are written together. A post has a `depth` of 1, and a reply to it 2."""

    blocks: list[int]
    box: int = 1  # The box that holds them all. Box 1 is <body>.
    depth: int = 0
    author: str = ""


def one_line(text: str) -> str:
    if "  " not in text and text.isprintable():  # The space is the only white space that is printable.
        return text.strip()
    return " ".join(text.replace(LINE_BREAK, " ").split())


class Outline:
    """Boxes are numbered in page order, and box `n` holds `blocks[starts[n]:ends[n]]`. Box 0 is the root.

    Elements are not read if their tag or role is `skipped`, or their `mem_id` is `excluded`. Among the
    tags, `hidden` stands for any element that is not displayed, and `panel` for those of them that
    are closed tabs or parts of an accordion.
    """

    def __init__(self, root: Node, skipped: frozenset[str], excluded: Iterable[int] = ()) -> None:
        self.blocks: list[Block] = []
        self.elements = [root]
        self.tags = ["html"]
        self.labels = [""]  # Such as "div wide story @main #top": tag, classes, role and id.
        self.parents = [0]
        self.starts = [0]
        self.ends = [0]
        self.images: list[tuple[Node, int]] = []  # Each with the block at or after it.
        self.skipped = skipped
        self.unread: list[Node] = []
        self._omitting: list[int] = []  # Boxes that hold something that is in no block.
        self._read(root, _NEVER_READ | skipped, set(excluded))
        self.ends[0] = len(self.blocks)
        self._by_tag: defaultdict[str, list[int]] = defaultdict(list)
        for box, tag in enumerate(self.tags):
            self._by_tag[tag].append(box)

    def prose(self, enough: float = math.inf) -> int:
        """How many characters are outside links, in blocks that are long enough for a sentence."""
        total = 0
        for block in self.blocks:
            if (size := len(block.text.strip()) - block.linked) > 60 and (total := total + size) > enough:
                break
        return total

    def span(self, box: int) -> range:
        return range(self.starts[box], self.ends[box])

    def style(self, box: int) -> str:
        """Its label without the id, which boxes that are marked up alike share."""
        return self.labels[box].partition(" #")[0]

    def enclosing(self, boxes: Container[int]) -> list[int]:
        """For each box, the innermost of `boxes` at or above it, or else 0."""
        found = [0] * len(self.parents)
        for box, parent in enumerate(self.parents):
            found[box] = box if box in boxes else found[parent]
        return found

    def nearest(self, boxes: Container[int]) -> list[int]:
        """The same for each block."""
        if not boxes:
            return [0] * len(self.blocks)
        found = self.enclosing(boxes)
        return [found[block.box] for block in self.blocks]

    def with_ancestors(self, boxes: Iterable[int]) -> set[int]:
        found: set[int] = set()
        for box in boxes:
            while box not in found:
                found.add(box)
                box = self.parents[box]
        return found

    @cached_property
    def partly_read(self) -> set[int]:
        """The boxes that hold more than their blocks' text, such as an image or a script."""
        return self.with_ancestors(box for box in self._omitting if box < len(self.parents))

    def inside(self, boxes: Iterable[int]) -> set[int]:
        """The blocks that any of `boxes` holds."""
        found: set[int] = set()
        end = 0
        for box in sorted(boxes):
            found.update(range(max(end, self.starts[box]), self.ends[box]))
            end = max(end, self.ends[box])
        return found

    def named(self, pattern: re.Pattern[str]) -> set[int]:
        """The boxes whose label matches. What `<body>` is called says nothing of any one part."""
        matching = set(filter(pattern.search, set(self.labels)))
        if not matching:
            return set()
        return {box for box, label in enumerate(self.labels) if label in matching and box > 1}

    def size(self, blocks: Iterable[int]) -> int:
        return sum(len(self.blocks[index].text.strip()) for index in blocks)

    def running_sizes(self) -> list[int]:
        return [0, *accumulate(len(block.text.strip()) for block in self.blocks)]

    @cached_property
    def roles(self) -> dict[int, str]:
        """The tag that each box's ARIA role stands for."""
        found = (
            (box, label.partition(" @")[2].partition(" ")[0])
            for box, label in enumerate(self.labels)
            if " @" in label
        )
        return {box: _ROLES[role] for box, role in found if role in _ROLES}

    def box_finder(self) -> Callable[[Node], int]:
        """A function that gives the innermost box at or above a node."""
        known = {element.mem_id: box for box, element in enumerate(self.elements)}

        def box_of(node: Node) -> int:
            path = []
            while node.mem_id not in known:
                path.append(node.mem_id)
                node = node.parent or self.elements[0]
            known.update(dict.fromkeys(path, known[node.mem_id]))
            return known[node.mem_id]

        return box_of

    def tagged(self, *tags: str) -> set[int]:
        return {box for tag in tags for box in self._by_tag.get(tag, ())}

    def _read(self, root: Node, skipped: frozenset[str], excluded: set[int]) -> None:
        # This loop is most of the cost of an article, so it is kept flat and calls little.
        blocks, starts, ends, parents = self.blocks, self.starts, self.ends, self.parents
        elements, tags, labels = self.elements, self.tags, self.labels
        omit = self._omitting.append
        stack: list[tuple[Node | None, bool, bool]] = []  # For each open element, the node after it first.
        following = root.first_child
        nodes: list[Node] = []
        text = leading = ""
        box = linked = 0
        in_link = False
        skipped_roles = {role for role, tag in _ROLES.items() if tag in skipped}
        while True:
            while (node := following) is not None:
                following = node.next
                if (piece := node.text_content) is not None:
                    if text or (not piece.isspace() and piece.strip(_BLANK)):
                        text += piece
                        nodes.append(node)
                        if in_link:
                            linked += len(piece.strip())
                    elif not piece.isspace():
                        omit(box)
                    continue
                tag = node.tag
                if tag in skipped or tag is None or (excluded and node.mem_id in excluded):
                    if tag not in _NEVER_READ and tag:
                        self.unread.append(node)
                    omit(box)
                    continue
                if (first := node.first_child) is None and tag not in _BOXES:
                    if tag == "img":
                        self.images.append((node, len(blocks)))
                    elif tag == "br" and text:
                        text += LINE_BREAK
                    omit(box)
                    continue
                label, is_box = tag, tag in _BOXES
                if attributes := node.attributes:
                    if name := attributes.get("class"):
                        if not is_box and not _UNSHOWN.isdisjoint(name.split()):
                            omit(box)
                            continue
                        label = f"{tag} {name}"
                    if len(attributes) > bool(name):
                        name = attributes.get("role")
                        if name in skipped_roles or (
                            ("hidden" in attributes or "style" in attributes)
                            and "hidden" in skipped
                            and may_be_hidden(attributes)
                            and (is_hidden(node) or is_invisible(node, inherited=False))
                            and ("panel" in skipped or not _is_panel(attributes))
                            and not is_closed_answer(node)
                        ):
                            self.unread.append(node)
                            omit(box)
                            continue
                        if name := name or attributes.get("itemprop"):
                            label = f"{label} @{name}"
                        if name := attributes.get("id"):
                            label = f"{label} #{name}"
                stack.append((following, is_box, in_link))
                following = first
                if is_box:
                    if text:
                        blocks.append(Block(text, box, linked, leading, nodes))
                        text, linked, nodes = "", 0, []
                    leading = ""
                    parents.append(box)
                    box = len(tags)
                    elements.append(node)
                    tags.append(tag)
                    labels.append(label)
                    starts.append(len(blocks))
                    ends.append(0)
                else:
                    in_link = in_link or (tag == "a" and "href" in attributes)
                    if not text:
                        leading = f"{leading[-100:]} {label}"
                    if tag in NOTATION:
                        omit(box)
                        opening, source, closing = spelling(node, text[-1:])
                        following = source.first_child
                        if closing:  # A ruby's reading is a word or two, so it is taken whole.
                            opening += source.text() + closing
                            nodes += (part for part in source.traverse(True) if part.is_text_node)
                            following = None
                        text += opening
                        if drawn := drawn_copy(node):
                            excluded.add(drawn.mem_id)
            if not stack:
                return
            following, is_box, in_link = stack.pop()
            if is_box:
                if text:
                    blocks.append(Block(text, box, linked, leading, nodes))
                    text, linked, nodes = "", 0, []
                leading = ""
                ends[box] = len(blocks)
                if starts[box] == len(blocks):
                    del elements[box], tags[box], labels[box], starts[box], ends[box]
                    omit(box := parents.pop())
                else:
                    box = parents[box]
            elif not text:
                omit(box)


def _is_panel(attributes: dict[str, str | None]) -> bool:
    """Whether it is a closed tab or part of an accordion, which a reader opens with a click."""
    name = f"{attributes.get('class')} {attributes.get('id')}"
    is_marked = attributes.get("role") in ("tabpanel", "region") or "aria-labelledby" in attributes
    return bool(is_marked or _PANEL.search(name)) and not _OVERLAY.search(name)
