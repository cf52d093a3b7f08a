"""A shop's page as one text, in which each part is known to be the product's own or not."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise
from math import inf, log2

from aro.extract.cues import CURRENCY_SYMBOL, MONEY, words_in_names
from aro.extract.product import words
from aro.extract.product.facts import overlap
from aro.html.document import Document, Node
from aro.html.tags import BLOCKS, HEADINGS, UNSEEN, names
from aro.html.visibility import is_hidden, is_struck, may_be_hidden

_SKIPPED = UNSEEN | names("head svg noscript textarea")
_LINE_BREAKS = BLOCKS | names("br button option select")
_NAMING = ("class", "id", "itemprop", "data-test", "data-qa", "data-cy", "data-price-type")
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:(?:(?!xs|sm|md|lg|xl|sr)[a-z][a-z\d]{0,2}--?)?"
    r"(?:hidden|hide|(?:condition-)?[iu]nvisible|d-none|display-?none)|isHidden|hidden-xs-up)(?!\S)"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[-:](?:block|flex|inline|grid)")
# The sign and the digits may be in elements of their own.
_MONEY = re.compile(rf"{CURRENCY_SYMBOL}|\d[.,]\d\d(?!\d)|{MONEY.pattern}")
_NOT_A_PAGE = re.compile(r"(?i)^(?:#|javascript:|mailto:|tel:|$)|\.(?:jpe?g|png|webp|gif|pdf)\b")
# Distances from the heading: within the lines around it, within the part that sells, and just past that.
BESIDE, NEAR, FAR = 2.5, 3.0, 4.0
_LARGEST_CARD, _LARGEST_TEASER = 600, 200
_LONGEST_TITLE, _LONGEST_LABEL = 300, 32
_LONGEST_PRICE = 12
_FEWEST_IN_LIST = 8
_MOST_COLUMNS = 30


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
        self.language = document.language
        self.boxes: list[Box] = []
        self._starts: list[int] = []
        self._holders: list[Box] = []
        self._paths: dict[Box, list[Box]] = {}
        self._matches: dict[re.Pattern[str], list[tuple[re.Match[str], Box]]] = {}
        self.text = self._read(document.root.css_first("body") or document.root)
        self.heading = self._heading(titles)
        self._mark_foreign()
        self._reveal_product()

    def text_in(self, box: Box) -> str:
        return " ".join(self.text[box.start : box.end].split())

    @cached_property
    def heading_text(self) -> str:
        return self.text_in(self.heading) if self.heading else ""

    def holds_heading(self, box: Box) -> bool:
        return self.heading is not None and box.holds(self.heading)

    def own_boxes(self, name: re.Pattern[str]) -> list[Box]:
        """The product's elements of that name, the nearest to its heading first."""
        found = (box for box in self.boxes if box.names and not box.is_foreign and name.search(box.names))
        return sorted(found, key=self.distance)

    def own_matches(self, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], Box]]:
        """In the product's text, each with the element that it starts in."""
        if pattern not in self._matches:
            found = (match for span in self._own_spans for match in pattern.finditer(self.own_text, *span))
            self._matches[pattern] = [(match, self._box_at(match.start())) for match in found]
        return self._matches[pattern]

    def shows(self, code: str) -> bool:
        """Whether the product's text has it as a whole word."""
        text = self.own_text
        return code in text and re.search(rf"(?<![\w.,/-]){re.escape(code)}(?![\w/-])", text) is not None

    def after_label(
        self,
        label: re.Pattern[str],
        *values: re.Pattern[str],
        starts_line: bool = False,
        unless: re.Pattern[str] | None = None,
    ) -> Iterator[str]:
        """The values that follow a label, the nearest to the heading first. `unless` is a word beside it."""
        found = []
        for match, box in self.own_matches(label):
            before = self.line_around(match, 20)[0].rpartition("| ")[2]
            if (start := _start_of_value(box, match.end(), self.text)) is None:
                continue
            after = next(filter(None, (value.match(self.text, start) for value in values)), None)
            if not after or (starts_line and (before or (box.link and after[0].startswith("\n")))):
                continue
            if not (unless and unless.search(f"{before[-14:]} {self.text[start : after.start(1)]}")):
                found.append((self.distance(box) + box.is_hidden, after[1].strip()))
        return (text for _, text in sorted(found, key=lambda each: each[0]))

    def label_above(self, box: Box) -> str:
        """The cell or term before it, or a line before it that ends in a colon."""
        before = self.text[max(box.start - _LONGEST_LABEL, 0) : box.start]
        _, is_whole, line = before.removesuffix("\n").rpartition("\n")
        is_value = any(outer.tag in ("td", "dd") and outer.start == box.start for outer in box.outwards(4))
        is_label = is_whole and (is_value or line.endswith((":", "：")))
        return line if is_label and not self._box_at(box.start - 1).is_hidden else ""

    def heading_above(self, box: Box) -> Box | None:
        place = bisect_right(self._headings, box.start, key=lambda heading: heading.end)
        return self._headings[place - 1] if place else None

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

    @property
    def lists_products(self) -> bool:
        links = {box.link for box in self.boxes if box.is_foreign and box.has_price and box.has_image}
        return len(links) >= _FEWEST_IN_LIST

    def _box_at(self, offset: int) -> Box:
        return self._holders[bisect_right(self._starts, offset) - 1]

    def _own_before(self, offset: int) -> int:
        return self._own_sizes[bisect_right(self._starts, offset - 1)]

    @cached_property
    def _headings(self) -> list[Box]:
        return [box for box in self.boxes if box is self.heading or (box.tag in HEADINGS and box.size)]

    @cached_property
    def _own_sizes(self) -> list[int]:
        sizes = (0 if box.is_foreign or box.is_hidden else len(text) for text, box in self._runs())
        return list(accumulate(sizes, initial=0))

    @cached_property
    def own_text(self) -> str:
        return "".join("\n" * len(text) if box.is_foreign else text for text, box in self._runs())

    @cached_property
    def _own_spans(self) -> list[tuple[int, int]]:
        """Menus and other products are most of a page, and searching their blank lines would be slow."""
        return [found.span() for found in re.finditer(r"(?:[^\n]++\n?)++", self.own_text)]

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
                    holder, end = box, size + len(text) + 1
                    if _MONEY.search(text):
                        box.has_price = True
                        if _is_own_line(node):
                            self.boxes.append(holder := _line(node, box, size, end))
                    self._starts.append(size)
                    self._holders.append(holder)
                    pieces.append(f"{text} ")
                    size = end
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

    def _reveal_product(self) -> None:
        """What hides the heading hides the whole product, until a script has run."""
        if self.heading and self.heading.is_hidden:
            around_heading = set(self.heading.outwards())
            for box in self.boxes:
                if box.parent and box.is_hidden:
                    box.is_hidden = box not in around_heading and (box.parent.is_hidden or _is_hidden(box))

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
        box.names = _words_in(written)
    is_styled = "style" in attributes
    box.is_hidden = parent.is_hidden or _is_hidden(box)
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


def _start_of_value(label: Box, end: int, text: str) -> int | None:
    """Right after the label, or in the cell below a column's header. Several rows are those of variants."""
    cell = next((box for box in label.outwards(3) if box.tag == "th"), None)
    if not (cell and (header := cell.parent) and _is_header(header)):
        return end
    if len(header.children) == 2 and any(map(str.isdigit, text[cell.end : header.end])):
        return end  # a label and its value, set in bold as the table's first row
    *_, table = header.outwards(3)
    rows = list(islice((row for part in table.children for row in part.children if row.size), 3))
    if len(rows) < 2 or rows[0] is not header or _is_header(rows[1]):
        return end
    if len(rows) > 2 or len(rows[1].children) != len(header.children):
        return None
    below = rows[1].children[header.children.index(cell)]
    return below.start - 1 if below.size else None


def _is_header(row: Box) -> bool:
    return 1 < len(row.children) <= _MOST_COLUMNS and all(cell.tag == "th" for cell in row.children)


def _is_own_line(text: Node) -> bool:
    """As between the `<br>` tags of a hand-made page."""
    beside = [node for node in (text.prev, text.next) if node is not None]
    return bool(beside) and all(node.tag in _LINE_BREAKS for node in beside)


def _line(text: Node, parent: Box, start: int, end: int) -> Box:
    """A box for a price that has no element of its own."""
    box = Box(text, "", {}, parent, start, end, is_struck=parent.is_struck, has_price=True)
    box.is_hidden = parent.is_hidden
    parent.children.append(box)
    return box


def _is_hidden(box: Box) -> bool:
    may_be = may_be_hidden(box.attributes) or box.tag == "dialog"
    return _hides(box.attributes.get("class") or "") or (may_be and is_hidden(box.node))


@lru_cache(maxsize=4096)
def _words_in(names: str) -> str:
    return " ".join(words_in_names(names))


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
    """Like children that each have a price, and a picture or a page of their own."""
    alike: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for child in box.children:
        if (child.link or child.has_image) and child.has_price and child.size < _LARGEST_CARD:
            alike[child.tag, child.names.partition(" ")[0]].append(child)
    for (tag, name), group in alike.items():
        is_clear = all(card.link or card.has_heading for card in group) and (
            tag in ("li", "article") or all(card.has_image for card in group)
        )
        is_likely = all(card.link or (name and card.size > _LONGEST_PRICE) for card in group)
        if len({card.link or card for card in group}) >= (2 if is_clear else 3 if is_likely else inf):
            yield from group
