"""Which of the rows' columns hold the title, the price, the link and the picture."""

import re
from collections import Counter
from statistics import fmean

from aro.extract.shop_text import price_in
from aro.html.images import image_address
from aro.html.tags import HEADINGS, names
from aro.suggest.unaided.boxes import Box, words_of
from aro.suggest.unaided.columns import TITLE_WORDS, Column, contents
from aro.values.numerals import Number

_SALE_WORDS = names("sale special now current final discounted")
_CONDITIONAL = re.compile(r"subscri|member|/\s?mo\b|per month|instal+ment|payments of", re.I)
_SOURCES = ("src", "data-src", "srcset", "data-srcset")
_DECORATION = re.compile(r"icon|logo|badge|avatar|star|rating|swatch|flag|\.svg", re.I)
_NO_TITLE = re.compile(
    r"""[\W\d]* | (?:shop|read|learn|view|see|buy|explore|discover) (?:\ \S+){1,3}
    | \W*\d[\d.,]*k?\W* (?:\w+\ )? (?:reviews?|ratings?|comments?|votes?|colou?rs?|off|out\ of\ 5.*) \W*""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"[^\W_]+")
_MOST_PRICES = 14


def titles(rows: list[Box], columns: list[Column]) -> list[Column]:
    """The likeliest first. A row that lacks one gets the next best: a lead story has another design."""
    main = main_links(rows)
    linked = Column()  # badges and swatches may put the title's link in a different place in each row
    for row, link in main.items():
        if found := [box for box in contents(row) if box.href == link.href and box.size]:
            linked.cells[row] = max(found, key=lambda box: box.size)
    scores = {each: _title_score(each, main) for each in (*columns, linked) if each.cells and each.is_shown}
    ranked = sorted((each for each in scores if scores[each]), key=lambda each: -scores[each])
    others = {
        row: cell
        for each in reversed(ranked[:20])
        for row, cell in each.cells.items()
        if row in main and (_is_titled(each) or _leads_to(cell, main[row]))
    }
    return [
        Column(each.cells | {row: cell for row, cell in others.items() if row not in each.cells})
        for each in ranked[:3]
    ]


def _is_titled(column: Column) -> bool:
    return column.first.tag in HEADINGS or bool(column.first.words & TITLE_WORDS)


def _leads_to(cell: Box, link: Box | None) -> bool:
    return bool(link and (own := cell.link) and own.href == link.href)


def captioned(rows: list[Box], columns: list[Column], best: list[Column]) -> Column | None:
    """A picture whose `alt` is the title, in rows where no text looks like one."""
    main = main_links(rows)

    def linked(column: Column) -> list[Box]:
        return [cell for row, cell in column.cells.items() if _leads_to(cell, main.get(row))]

    if any(len(linked(text)) > len(text.cells) / 2 or _is_titled(text) for text in best):
        return None
    for column in (each for each in columns if each.first.tag == "img"):
        if len({cell.node.attrs.get("alt") or "" for cell in linked(column)} - {""}) > 0.8 * len(rows):
            return column
    return None


def _title_score(column: Column, main: dict[Box, Box]) -> float:
    first, cells = column.first, column.cells
    if column.length > 300 or not first.texts or (first.texts > 2 and first.tag not in HEADINGS):
        return 0
    is_named = (first.words | words_of(column.label or "")) & TITLE_WORDS
    score = 1.0 + 2 * (first.tag in HEADINGS) + 1.5 * bool(is_named) + 0.3 * bool(first.own_text)
    score += 1.5 * fmean(_leads_to(cell, main.get(row)) for row, cell in cells.items())
    score += 3 * fmean(
        map(_spelled_in, column.texts, (main[row].href if row in main else "" for row in cells))
    )
    score *= min(column.length / 20, 1) ** 0.5 * min(120 / column.length, 1) / first.texts**0.4
    score *= 1 - 0.8 * column.share(lambda cell: cell.prices or cell.times)
    score *= 1 - 0.8 * column.share(lambda cell: cell.tag == "a" and len(cell.like_siblings) > 3)  # tags
    worded = sum(not _NO_TITLE.fullmatch(text) for text in column.texts)
    return float(score * (column.variety * worded) ** 0.5 * worded / len(cells))


def _spelled_in(text: str, href: str) -> float:
    """How far the text and the address have the same words. An address is often made from a title."""
    words = set(_WORD.findall(text.lower()))
    parts = (set(_WORD.findall(part)) for part in href.lower().partition("?")[0].split("/")[-3:])
    return max(len(words & part) / (len(words | part) or 1) for part in parts)


def main_links(rows: list[Box]) -> dict[Box, Box]:
    """Of each row, the first link to the address that it links to most, or with most text.

    An address that other rows have too is that of an author or a subject.
    """
    links = {row: [box for box in contents(row) if box.href] for row in rows}
    shared = Counter(href for own in links.values() for href in {box.href for box in own})
    main = {}
    for row, own in links.items():
        weights = Counter({box.href: 15 for box in own[:1]})
        for box in own:
            is_heading = box.headings or (box.parent and box.parent.tag in HEADINGS)
            weight = 25 + min(box.size, 40) + 30 * bool(box.images) + 60 * bool(is_heading)
            weights[box.href] += weight // (shared[box.href] + ("#" in box.href))
        for href, _ in weights.most_common(1):
            main[row] = next(box for box in own if box.href == href)
    return main


def link(rows: list[Box], title: Column | None) -> Column | None:
    """In each row the title's link, or else its main one."""
    cells = main_links(rows)
    for row, cell in title.cells.items() if title else ():
        own = cell.link or next((box for box in contents(cell) if box.href), None)
        if own and row.holds(own):
            cells[row] = own
    return Column(cells) if len({cell.href for cell in cells.values()}) > max(len(rows) / 3, 1) else None


def prices(rows: list[Box], priced: list[Column], language: str | None) -> list[Column]:
    """The likeliest first: the element around all of a row's amounts, so that `price` can tell them apart."""
    conditional = [each for each in priced if any(map(_CONDITIONAL.search, each.texts))]
    offers = [each for each in conditional if each.first.prices == 1]
    outright = [each for each in priced if each not in conditional and not any(map(each.overlaps, offers))]
    is_usual = any(len(each.cells) >= len(rows) / 3 for each in outright)
    priced = sorted(outright if is_usual else priced, key=lambda column: -len(column.cells))[:_MOST_PRICES]
    read = {cell: price_in(cell.node, language) for each in priced for cell in each.cells.values()}
    to_pay = {row: _to_pay([each.cells[row] for each in priced if row in each.cells], read) for row in rows}

    def rank(column: Column) -> tuple[int, bool, int, int]:
        cells = column.cells
        right = sum(read[cell] is not None and read[cell] == to_pay[row] for row, cell in cells.items())
        is_named = any("price" in word for word in column.first.words)
        return right, is_named, sum(each.prices for each in cells.values()), column.first.depth

    ranked = sorted(priced, key=rank, reverse=True)
    # A row on sale may keep its price in another place.
    right = {
        row: cell
        for each in reversed(ranked)
        for row, cell in each.cells.items()
        if read[cell] is not None and read[cell] == to_pay[row]
    }
    if len(right) < len(rows) / 3:
        return []
    return [Column({row: right[row] for row in rows if row in right}), *ranked[:2]]


def _to_pay(cells: list[Box], read: dict[Box, Number | None]) -> Number | None:
    """What the element with most amounts gives. Where that is unclear, a sale price, or else the first."""
    whole = sorted(cells, key=lambda cell: (-cell.prices, -cell.depth))[:1]
    on_sale = [cell for cell in cells if cell.words & _SALE_WORDS]
    in_order = sorted(cells, key=lambda cell: cell.index)
    return next((read[cell] for cell in (*whole, *on_sale, *in_order) if read[cell] is not None), None)


def image(rows: list[Box], columns: list[Column]) -> tuple[Column, str] | None:
    """With the attribute that holds its address."""

    def rank(choice: tuple[Column, str]) -> float:
        """How many pictures it has, roughly, so that of two like columns the first wins."""
        column, name = choice
        nodes = [cell.node for cell in column.cells.values() if name in cell.node.attrs]
        found = {image_address(node.attrs.sget(name), name, node) for node in nodes}
        count = sum(bool(address) and not address.startswith("data:") for address in found)
        labels = (f"{node.attrs.sget(name)} {node.attrs.sget('class')}" for node in nodes)
        return (count - 1) * (0.5 if all(map(_DECORATION.search, labels)) else 1) // max(len(rows) / 5, 1)

    choices = [(column, name) for name in _SOURCES for column in columns if column.first.tag == "img"]
    return best if choices and rank(best := max(choices, key=rank)) > 0 else None
