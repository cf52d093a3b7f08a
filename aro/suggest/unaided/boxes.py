"""A page's elements, each with a summary of what it holds, measured in one walk."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from aro.extract.cues import MONEY, words_in_names
from aro.html.document import Node
from aro.html.tags import HEADINGS, UNSEEN, names
from aro.html.visibility import MAY_HIDE, is_hidden

TEST_ATTRIBUTES = ("data-testid", "data-test-id", "data-ui")
_SKIPPED = UNSEEN | names("head svg select textarea")
_STATE = re.compile(r"(?:.*[-_])?(?:odd|even|first|last|active|current|selected|alt|loaded)", re.IGNORECASE)
_NO_PAGE = re.compile(r"^(?:#|javascript:|mailto:|tel:)|/[^:/?=]*\.(?:jpe?g|png|webp)$", re.IGNORECASE)
_DEEPEST = 120

Step = tuple[str, str]  # a tag, and the class that it has most in common with its siblings


class Box:
    """`words` are those of its classes and id. The counts take in all that is shown inside it."""

    __slots__ = (
        *("node", "tag", "parent", "children", "depth", "index", "end"),
        *("classes", "names", "words", "step", "_steps", "hidden", "weight", "own_text", "href"),
        *("size", "texts", "links", "images", "headings", "prices", "times", "listed"),
    )

    def __init__(self, node: Node, parent: "Box | None", index: int) -> None:
        attributes = node.attributes
        self.node, self.tag, self.parent = node, node.tag or "", parent
        self.children: list[Box] = []
        label = attributes.get("class") or ""
        self.classes = _classes(label)
        self.names = self.classes[:4]  # by which like elements are found
        for name in ("id", "itemprop", *TEST_ATTRIBUTES):
            if value := attributes.get(name):
                label += f" {value}"
                self.names += (f"={value}",) * (name != "id")
        self.words = words_of(label)
        self.step: Step = (self.tag, "")
        self._steps: set[Step] | None = None
        self.hidden = False
        self.weight = 1.0  # until it is weighed
        self.depth: int = parent.depth + 1 if parent else 0
        self.index = self.end = index  # its place in the page, and that of the last box inside it
        self.own_text = ""
        href = (attributes.get("href") or "").strip() if self.tag == "a" else ""
        self.href = "" if href and _NO_PAGE.search(href) else href.rstrip("#")
        self.size = self.texts = self.prices = 0
        self.listed = 0  # how much of its size is in lists of links
        self.links = int(bool(self.href))
        self.images = int(self.tag == "img")
        self.headings = int(self.tag in HEADINGS)
        self.times = int(self.tag == "time" or "date" in self.words)

    @property
    def before(self) -> "Box | None":
        """Its previous sibling."""
        siblings = self.parent.children if self.parent else []
        place = bisect_left(siblings, self.index, key=lambda box: box.index)
        return siblings[place - 1] if place else None

    @property
    def steps(self) -> set[Step]:
        """Those of the elements in it, which tell its design."""
        if self._steps is None:
            self._steps = {box.step for box in islice(self.inside(), 1, 200)} or {self.step}
        return self._steps

    @property
    def like_siblings(self) -> list["Box"]:
        return [each for each in self.parent.children if each.step == self.step] if self.parent else [self]

    @property
    def link(self) -> "Box | None":
        """The link that it is, is in, or consists of."""
        inner = self
        while not inner.href and (whole := [each for each in inner.children if each.size == self.size]):
            inner = whole[0]
        return next((each for each in (inner, *self.around()) if each.href), None)

    def holds(self, other: "Box") -> bool:
        return self.index <= other.index <= self.end

    def inside(self) -> Iterator["Box"]:
        """Itself and all below it, in the page's order."""
        pending = [self]
        while pending:
            yield (box := pending.pop())
            pending += reversed(box.children)

    def around(self) -> Iterator["Box"]:
        box = self.parent
        while box:
            yield box
            box = box.parent


def boxes_of(top: Node) -> list[Box]:
    """`top` and the elements below it, in the page's order."""
    may_hide = {node.mem_id for node in top.css(MAY_HIDE)}
    boxes: list[Box] = []
    pending: list[tuple[Node, Box | None]] = [(top, None)]
    while pending:
        node, parent = pending.pop()
        boxes.append(box := Box(node, parent, len(boxes)))
        box.hidden = node.mem_id in may_hide and is_hidden(node)
        if parent:
            parent.children.append(box)
        child, text = node.last_child, []
        while child is not None:
            if child.is_text_node:
                text.append(child.text_content or "")
            elif child.is_element_node and child.tag not in _SKIPPED and box.depth < _DEEPEST:
                pending.append((child, box))
            child = child.prev
        box.own_text = " ".join(" ".join(reversed(text)).split())
    usage = Counter(name for box in boxes for name in box.classes)
    for box in reversed(boxes):
        _sum_up(box)
        _name_steps(box.children, usage)
    return boxes


def page_title(boxes: list[Box]) -> Box | None:
    return next((box for box in boxes if box.tag == "h1" and box.size), None)


def _sum_up(box: Box) -> None:
    if text := box.own_text:
        box.size, box.texts = len(text), 1
        box.prices = int(len(text) < 40 and bool(MONEY.search(text)))
    for child in box.children:
        box.end = child.end
        if not child.hidden:
            box.size += child.size
            box.texts += child.texts
            box.links += child.links
            box.images += child.images
            box.headings += child.headings
            box.prices += child.prices
            box.times += child.times
            box.listed += child.listed
    if box.tag in ("ul", "ol") and box.links >= len(box.children):
        box.listed = box.size
    if not box.prices and 0 < box.size < 40 and (box.children or "price" in box.words):
        text = box.node.text()  # the sign and the digits may be in elements of their own
        box.prices = int(bool(MONEY.search(text) or ("price" in box.words and re.search(r"\d", text))))


def _name_steps(siblings: list[Box], usage: Counter[str]) -> None:
    shared = (
        Counter((box.tag, name) for box in siblings for name in box.classes) if siblings[1:] else Counter()
    )
    for box in siblings:
        if box.classes:
            box.step = box.tag, max(box.classes, key=lambda name: (shared[box.tag, name], usage[name]))


@lru_cache(maxsize=4096)
def _classes(written: str) -> tuple[str, ...]:
    return tuple(name for name in written.split()[:30] if not _STATE.fullmatch(name))


@lru_cache(maxsize=4096)
def words_of(label: str) -> frozenset[str]:
    return frozenset(words_in_names(label))
