"""A page cut into blocks of text, and the boxes that hold them, in one walk."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from aro.html.document import Node
from aro.html.tags import BLOCKS, UNSEEN, names

LINE_BREAK = "\0"  # The parser lets none of these through, so in a block it can only be a <br>.
NEVER_READ = UNSEEN | names("audio canvas datalist head input object rp select svg textarea video")
_BOXES = BLOCKS | names("body button noscript")
_INVISIBLE = re.compile(r"display: ?none|visibility: ?hidden")
_ASIDES = re.compile(r"sr-only|screen-reader-text|visually-?hidden|headerlink|hash-link|editsection")


class Block(NamedTuple):
    """A run of text that no box interrupts."""

    text: str
    box: int
    linked: int  # How many of its characters are in links.
    label: str  # The names of the inline elements that it starts with.
    nodes: list[Node]


class Outline:
    """Boxes are numbered in page order, and box `n` holds `blocks[starts[n]:ends[n]]`. Box 0 is the root.

    Elements with one of the `skipped` tags or roles, or whose `mem_id` is `excluded`, are not read.
    """

    def __init__(self, root: Node, skipped: frozenset[str], excluded: Container[int] = ()) -> None:
        self.blocks: list[Block] = []
        self.elements = [root]
        self.tags = ["html"]
        self.labels = [""]  # Tag, class, id and role.
        self.parents = [0]
        self.starts = [0]
        self.ends = [0]
        self.images: list[tuple[Node, int]] = []  # Each with the block at or after it.
        self._read(root, NEVER_READ | skipped, excluded)
        self.ends[0] = len(self.blocks)

    def span(self, box: int) -> range:
        return range(self.starts[box], self.ends[box])

    def nearest(self, boxes: Container[int]) -> list[int]:
        """For each block, the innermost of `boxes` that holds it, or else 0."""
        found = [0] * len(self.parents)
        for box, parent in enumerate(self.parents):
            found[box] = box if box in boxes else found[parent]
        return [found[block.box] for block in self.blocks]

    def tagged(self, *tags: str) -> set[int]:
        return {box for box, tag in enumerate(self.tags) if tag in tags}

    def _read(self, root: Node, skipped: frozenset[str], excluded: Container[int]) -> None:
        # This loop is most of the cost of an article, so it is kept flat and calls little.
        blocks, starts, ends, parents = self.blocks, self.starts, self.ends, self.parents
        elements, tags, labels = self.elements, self.tags, self.labels
        stack: list[tuple[Iterator[Node], bool, bool]] = []
        children = root.iter(True)
        nodes: list[Node] = []
        text = leading = ""
        box = linked = 0
        in_link = False
        while True:
            for node in children:
                if (piece := node.text_content) is not None:
                    if text or not piece.isspace():
                        text += piece
                        nodes.append(node)
                        if in_link:
                            linked += len(piece.strip())
                    continue
                tag = node.tag
                if tag in skipped or tag is None or (excluded and node.mem_id in excluded):
                    continue
                if node.first_child is None and tag not in _BOXES:
                    if tag == "img":
                        self.images.append((node, len(blocks)))
                    elif tag == "br" and text:
                        text += LINE_BREAK
                    continue
                label, is_box = tag, tag in _BOXES
                if attributes := node.attributes:
                    if name := attributes.get("class"):
                        if not is_box and _ASIDES.search(name):
                            continue
                        label = f"{tag} {name}"
                    if len(attributes) > bool(name):
                        if "hidden" in attributes and "hidden" in skipped:
                            continue
                        if (
                            (name := attributes.get("style"))
                            and "hidden" in skipped
                            and _INVISIBLE.search(name)
                        ):
                            continue
                        if name := attributes.get("role") or attributes.get("itemprop"):
                            if name in skipped and name not in NEVER_READ:
                                continue
                            label = f"{label} {name}"
                        if name := attributes.get("id"):
                            label = f"{label} #{name}"
                stack.append((children, is_box, in_link))
                children = node.iter(True)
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
                break
            else:
                if not stack:
                    return
                children, is_box, in_link = stack.pop()
                if is_box:
                    if text:
                        blocks.append(Block(text, box, linked, leading, nodes))
                        text, linked, nodes = "", 0, []
                    leading = ""
                    ends[box] = len(blocks)
                    if starts[box] == len(blocks):
                        del elements[box], tags[box], labels[box], starts[box], ends[box]
                        box = parents.pop()
                    else:
                        box = parents[box]
