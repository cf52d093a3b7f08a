"""A shop's page as one text, in which each part is known to be the product's own or not."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise
from math import log2

from aro.extract.product import words
from aro.extract.product.facts import overlap
from aro.html.document import Document, Node
from aro.html.tags import BLOCKS, HEADINGS, UNSEEN, names
from aro.html.visibility import is_hidden, is_struck

_SKIPPED = UNSEEN | names("head svg noscript textarea")
_LINE_BREAKS = BLOCKS | names("br button option select")
_NAMING = ("class", "id", "itemprop", "data-test", "data-qa", "data-cy", "data-price-type")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:(?!xs|sm|md|lg|xl|sr)[a-z]{1,3}-)?(?:hidden|hide|invisible|d-none)(?!\S)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[-:](?:block|flex|inline|grid)")
_MONEY = re.compile(r"[$£¥\u20a0-\u20cf円元]|\d[.,]\d\d(?!\d)|\d ?(?:kr|zł|Kč|Ft|lei|TL|руб|грн)\b")
_NOT_A_PAGE = re.compile(r"(?i)^(?:#|javascript:|mailto:|tel:|$)|\.(?:jpe?g|png|webp|gif|pdf)\b")
_LARGEST_CARD, _LARGEST_TEASER = 600, 200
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
    has_heading: bool = False
    has_price: bool = False
    link: str | None = None  # the first in it that leads to another page
    children: list["Box"] = field(default_factory=list)

    def outwards(self, levels: int | None = None) -> Iterator["Box"]:
        box: Box | None = self
        while box is not None and levels != 0:
            yield box
            box, levels = box.parent, levels and levels - 1

    def inwards(self) -> Iterator["Box"]:
        pending = [self]
        while pending:
            yield (box := pending.pop())
            pending += reversed(box.children)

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
        self._paths: dict[Box, list[Box]] = {}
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

    def distance(self, box: Box, origin: Box | None = None) -> float:
        """From `origin` or the heading: 0 beside it, and 1 more when the text between and around doubles."""
        if (origin := origin or self.heading) is None:
            return 3 + log2(1 + self._own_before(box.start) / 500)
        is_before = box.end <= origin.start
        first, last = (box.end, origin.start) if is_before else (origin.end, box.start)
        between = max(self._own_before(last) - self._own_before(first), 0)
        between *= 3 if is_before and origin is self.heading else 1
        if (path := self._paths.get(origin)) is None:
            path = self._paths[origin] = list(origin.outwards())
        shared = path[bisect_right(path, False, hi=len(path) - 1, key=lambda outer: outer.holds(box))]
        around = self._own_before(shared.end) - self._own_before(shared.start)
        return 0.6 * log2(1 + between / 100) + 0.4 * min(log2(1 + around / 500), 4)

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
            bonus = 0.6 if box.tag == "h1" else 0.15 if box.tag in HEADINGS else 0 if is_named else -0.2
            if bonus + 1 <= highest:
                continue
            text = self.text[box.start : box.end]
            score = bonus + max((overlap(text, title) for title in titles), default=0)
            if score > highest:
                near = list(box.outwards(5))
                score -= 0.3 * any(map(_is_apart, near)) + 0.3 * box.is_hidden
                score -= 0.2 * (box.link is not None or any(outer.tag == "a" for outer in near))
                if score > highest or (best is None and box.tag == "h1" and not box.link):
                    best, highest = box, score
        return best

    def _mark_foreign(self) -> None:
        around_heading = set(self.heading.outwards() if self.heading else ())
        for box in self.boxes:
            if box.parent and box not in around_heading:
                is_wrapper = self.heading is None and 2 * box.size > len(self.text)
                box.is_foreign |= box.parent.is_foreign or (
                    not is_wrapper and (_is_apart(box) or _is_teaser(box))
                )
            if not box.is_foreign and len(box.children) > 1:
                for child in (*_cards(box), *self._after_other_heading(box)):
                    child.is_foreign = child not in around_heading

    def _after_other_heading(self, box: Box) -> Iterator[Box]:
        """What follows a heading such as "You may also like"."""
        for child, following in pairwise(box.children):
            if child.has_heading and child.size < 100 and words.OTHER_PRODUCTS.search(self.text_in(child)):
                yield following


def _opened(node: Node, parent: Box, start: int) -> Box:
    tag, attributes = node.tag or "", node.attributes
    box = Box(node, tag, attributes, parent, start)
    classes = attributes.get("class") or ""
    if written := " ".join([value for key, value in attributes.items() if value and key.startswith(_NAMING)]):
        box.names = _words_in(written[:400])
    is_styled = "style" in attributes
    box.is_hidden = (
        parent.is_hidden
        or _hides(classes)
        or ((is_styled or "hidden" in attributes or tag == "dialog") and is_hidden(node))
    )
    box.is_struck = (
        parent.is_struck
        or ((is_styled or tag in ("del", "s", "strike")) and is_struck(node))
        or "line-through" in classes.split()
    )
    box.has_image, box.has_heading = tag == "img", tag in HEADINGS
    if tag == "a" and not _NOT_A_PAGE.search(href := attributes.get("href") or ""):
        box.link = href
    parent.children.append(box)
    return box


@lru_cache(maxsize=4096)
def _words_in(names: str) -> str:
    return " ".join(_WORD.findall(names)).lower()


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWN_WHEN_WIDE.search(classes)


def _closed(box: Box, parent: Box) -> Box:
    box.has_price = box.has_price or (box.size > 1 and "price" in box.names)
    parent.has_image |= box.has_image
    parent.has_heading |= box.has_heading
    parent.has_price |= box.has_price
    parent.link = parent.link or box.link
    return parent


def _is_apart(box: Box) -> bool:
    if box.tag in ("header", "footer"):
        return not any(outer.tag in ("main", "article", "form") for outer in box.outwards(12))
    return box.tag == "nav" or words.NEIGHBOUR_NAME.search(box.names) is not None


def _is_teaser(box: Box) -> bool:
    """A price in a small box whose title or picture leads to another page."""
    if not (box.link and box.has_price and box.size < _LARGEST_TEASER):
        return False
    if box.tag == "a":
        return box.has_image or box.has_heading
    links = [inner for inner in islice(box.inwards(), 60) if inner.tag == "a" and inner.link]
    pictured = {link.link for link in links if link.has_image}
    return any(
        link.has_heading
        or (link.size and link.link in pictured)
        or (link.parent and link.parent.tag in HEADINGS)
        for link in links
        if not (link.has_price or words.BRAND_NAME.search(link.names))
    )


def _cards(box: Box) -> Iterator[Box]:
    """Like children that each have a price, and a title or a page of their own."""
    alike: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for child in box.children:
        if (
            (child.link or (child.has_heading and child.has_image))
            and child.has_price
            and child.size < _LARGEST_CARD
        ):
            alike[child.tag, child.names.partition(" ")[0]].append(child)
    for (tag, _), group in alike.items():
        is_plain = tag not in ("li", "article") and not all(card.has_image for card in group)
        if len({card.link or card for card in group}) > 1 + is_plain:
            yield from group
