"""A shop's page as one text, in which each part is known to be the product's own or not."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from math import log2

from aro.extract.product import words
from aro.extract.product.facts import overlap
from aro.html.document import Document, Node
from aro.html.tags import BLOCKS, UNSEEN, names
from aro.html.visibility import is_hidden, is_struck

HEADINGS = names("h1 h2 h3 h4 h5 h6")
_SKIPPED = UNSEEN | names("head svg noscript textarea")
_LINE_BREAKS = BLOCKS | names("br button option select")
_NAMING = ("class", "id", "itemprop", "data-testid", "data-test", "data-qa", "data-price-type")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_CLASSES = names("hidden hide d-none is-hidden u-hidden u-hide ng-hide none invisible dn")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[-:](?:block|flex|inline|grid)")
_MONEY = re.compile(r"[$£¥\u20a0-\u20cf円元]|\d[.,]\d\d(?!\d)|\d ?(?:kr|zł|Kč|Ft|lei|TL|руб|грн)\b")
_NOT_A_PAGE = re.compile(r"(?i)^(?:#|javascript:|mailto:|tel:|$)|\.(?:jpe?g|png|webp|gif|pdf)\b")
_LARGEST_CARD = 600
_LONGEST_TITLE = 300


@dataclass(slots=True, eq=False)
class Box:
    """An element. Its text is `Layout.text[start:end]`."""

    node: Node
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    start: int
    end: int = 0
    names: str = ""  # the words in its class, id and the like
    is_hidden: bool = False
    is_struck: bool = False
    is_foreign: bool = False  # part of a menu, the cart or another product
    has_image: bool = False
    has_price: bool = False
    link: str | None = None  # the first in it that leads to another page
    children: list["Box"] = field(default_factory=list)

    def outwards(self, levels: int | None = None) -> Iterator["Box"]:
        box: Box | None = self
        while box is not None and levels != 0:
            yield box
            box, levels = box.parent, levels and levels - 1

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    @property
    def size(self) -> int:
        return self.end - self.start


class Layout:
    def __init__(self, document: Document, titles: list[str]) -> None:
        """`titles` are what the page's metadata calls it."""
        self.boxes: list[Box] = []
        self._starts: list[int] = []
        self._holders: list[Box] = []
        self.text = self._read(document.root.css_first("body") or document.root)
        self.heading = self._heading(titles)
        self._mark_foreign()

    def text_in(self, box: Box) -> str:
        return " ".join(self.text[box.start : box.end].split())

    def own_boxes(self, name: re.Pattern[str]) -> list[Box]:
        """The product's elements of that name, the nearest to its heading first."""
        found = (box for box in self.boxes if box.names and not box.is_foreign and name.search(box.names))
        return sorted(found, key=self.distance)

    def own_matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Box]]:
        """In the product's text, each with the element that it starts in."""
        for match in pattern.finditer(self._own_text):
            yield match, self._holders[bisect_right(self._starts, match.start()) - 1]

    def line_around(self, match: re.Match[str], reach: int = 100) -> tuple[str, str]:
        before = self.text[max(match.start() - reach, 0) : match.start()]
        return before.rpartition("\n")[2], self.text[match.end() : match.end() + reach].partition("\n")[0]

    def distance(self, box: Box) -> float:
        """From the heading: 0 beside it, and 1 more each time that the text between and around them doubles."""
        if self.heading is None:
            return 3 + log2(1 + self._own_before(box.start) / 500)
        is_before = box.end <= self.heading.start
        first, last = (box.end, self.heading.start) if is_before else (self.heading.end, box.start)
        between = max(self._own_before(last) - self._own_before(first), 0)
        shared = self._smallest_around(box)
        around = self._own_before(shared.end) - self._own_before(shared.start)
        return 0.6 * log2(1 + between * (3 if is_before else 1) / 100) + 0.4 * log2(1 + around / 500)

    def _smallest_around(self, box: Box) -> Box:
        path = self._around_heading
        return path[min(bisect_right(path, False, key=lambda outer: outer.holds(box)), len(path) - 1)]

    @cached_property
    def _around_heading(self) -> list[Box]:
        return list(self.heading.outwards()) if self.heading else []

    def _own_before(self, offset: int) -> int:
        return self._own_sizes[bisect_right(self._starts, offset - 1)]

    @cached_property
    def _own_sizes(self) -> list[int]:
        sizes = (0 if box.is_foreign or box.is_hidden else len(text) for text, box in self._runs())
        return list(accumulate(sizes, initial=0))

    @cached_property
    def _own_text(self) -> str:
        return "".join("\n" * len(text) if box.is_foreign else text for text, box in self._runs())

    def _runs(self) -> Iterator[tuple[str, Box]]:
        ends = [*self._starts[1:], len(self.text)]
        for start, end, box in zip(self._starts, ends, self._holders, strict=False):
            yield self.text[start:end], box

    def _read(self, root: Node) -> str:
        """A line for each block, and a space after each text node."""
        box = Box(root, "body", {}, None, 0)
        self.boxes.append(box)
        pieces, size = ["\n"], 1
        self._starts.append(0)
        self._holders.append(box)
        node = root.first_child
        while node is not None or box.parent is not None:
            tag = None
            if node is None:
                assert box.parent is not None
                box.end, tag, node = size, box.tag, box.node.next
                box = _closed(box, box.parent)
            elif node.is_element_node and node.tag not in _SKIPPED:
                box = _opened(node, box, size)
                self.boxes.append(box)
                tag, node = box.tag, node.first_child
            else:
                if text := " ".join((node.text_content or "").split()):
                    self._starts.append(size)
                    self._holders.append(box)
                    box.has_price = box.has_price or _MONEY.search(text) is not None
                    pieces.append(f"{text} ")
                    size += len(text) + 1
                node = node.next
            if tag in _LINE_BREAKS and pieces[-1][-1] == " ":
                pieces[-1] = pieces[-1][:-1] + "\n"
        box.end = size
        return "".join(pieces)

    def _heading(self, titles: list[str]) -> Box | None:
        """The element that names the product."""
        best, highest = None, 0.55
        for box in self.boxes:
            is_named = box.tag in HEADINGS or (box.names and words.TITLE_NAME.search(box.names))
            if not 1 < box.size < _LONGEST_TITLE or not (is_named or (box.size > 10 and not box.children)):
                continue
            text = self.text[box.start : box.end]
            score = max((overlap(text, title) for title in titles), default=0)
            score += 0.6 if box.tag == "h1" else 0.15 if box.tag in HEADINGS else 0 if is_named else -0.2
            if score > highest:
                near = list(box.outwards(5))
                score -= 0.3 * any(map(_is_apart, near)) + 0.3 * box.is_hidden
                score -= 0.2 * (box.link is not None or any(outer.tag == "a" for outer in near))
                if score > highest or (best is None and box.tag == "h1" and not box.link):
                    best, highest = box, score
        return best

    def _mark_foreign(self) -> None:
        around_heading = set(self._around_heading)
        for box in self.boxes:
            if box.parent and box not in around_heading:
                is_wrapper = self.heading is None and 2 * box.size > len(self.text)
                box.is_foreign |= box.parent.is_foreign or (_is_apart(box) and not is_wrapper)
            if not box.is_foreign and len(box.children) > 1:
                for child in (*_cards(box), *self._after_other_heading(box)):
                    child.is_foreign = child not in around_heading

    def _after_other_heading(self, box: Box) -> list[Box]:
        """What follows a heading such as "You may also like", if it leads to other pages."""
        for index, child in enumerate(box.children):
            is_title = child.tag in HEADINGS or any(inner.tag in HEADINGS for inner in child.children[:1])
            if is_title and child.size < 60 and words.OTHER_PRODUCTS.search(self.text_in(child)):
                return list(islice(box.children, index + 1, index + 2))
        return []


def _opened(node: Node, parent: Box, start: int) -> Box:
    tag, attributes = node.tag or "", node.attributes
    box = Box(node, tag, attributes, parent, start)
    classes = attributes.get("class") or ""
    if written := " ".join(filter(None, map(attributes.get, _NAMING))):
        box.names = " ".join(_WORD.findall(written[:400])).lower()
    is_styled = "style" in attributes
    box.is_hidden = (
        parent.is_hidden
        or (not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes))
        or ((is_styled or "hidden" in attributes or tag == "dialog") and is_hidden(node))
    )
    box.is_struck = (
        parent.is_struck
        or ((is_styled or tag in ("del", "s", "strike")) and is_struck(node))
        or "line-through" in classes.split()
    )
    box.has_image = tag == "img"
    if tag == "a" and not _NOT_A_PAGE.search(href := attributes.get("href") or ""):
        box.link = href
    parent.children.append(box)
    return box


def _closed(box: Box, parent: Box) -> Box:
    box.has_price = box.has_price or (box.size > 1 and "price" in box.names)
    parent.has_image |= box.has_image
    parent.has_price |= box.has_price
    parent.link = parent.link or box.link
    return parent


def _is_apart(box: Box) -> bool:
    if box.tag in ("header", "footer"):
        return not any(outer.tag in ("main", "article", "form") for outer in box.outwards(12))
    is_teaser = box.tag == "a" and box.link is not None and box.has_price and box.has_image
    return box.tag == "nav" or is_teaser or words.NEIGHBOUR_NAME.search(box.names) is not None


def _cards(box: Box) -> Iterator[Box]:
    """Like children that each have a price, and a link to a page of their own."""
    alike: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for child in box.children:
        if child.link and child.has_price and child.size < _LARGEST_CARD:
            alike[child.tag, child.names.partition(" ")[0]].append(child)
    for (tag, _), group in alike.items():
        is_plain = tag not in ("li", "article") and not all(card.has_image for card in group)
        if len({card.link for card in group}) > 1 + is_plain:
            yield from group
