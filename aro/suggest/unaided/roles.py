"""Which of the rows' columns hold the title, the price, the link and the picture."""

import re
from collections import Counter

from aro.extract.shop_text import marked
from aro.html.document import Node
from aro.html.images import image_address
from aro.html.tags import HEADINGS, names
from aro.html.text import text_of
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.columns import TITLE_WORDS, Column, contents
from aro.values.numerals import Number
from aro.values.prices import Unclear, read_price

_SALE_WORDS = names("sale special now current final discounted")
_CONDITIONAL = re.compile(r"subscri|member|/\s?mo\b|per month|instal+ment|payments of", re.I)
_SOURCES = ("src", "data-src", "srcset", "data-srcset")
_DECORATION = re.compile(r"icon|logo|badge|avatar|star|rating|swatch|flag|\.svg", re.I)
_MOST_PRICES = 14


def titles(rows: list[Box], columns: list[Column]) -> list[Column]:
    """The likeliest first."""
    main = _main_links(rows)
    linked = Column()  # badges and swatches may put the title's link in a different place in each row
    for row in rows:
        if found := [box for box in contents(row) if box.href in main and box.size]:
            linked.cells[row] = max(found, key=lambda box: box.size)
    scores = {each: _title_score(each, main) for each in (*columns, linked) if each.cells and each.is_shown}
    return sorted((each for each in scores if scores[each]), key=lambda each: -scores[each])


def captioned(rows: list[Box], columns: list[Column], best: list[Column]) -> Column | None:
    """A picture whose `alt` is the title, in rows where no text looks like one."""
    main = _main_links(rows)
    for text in best:
        is_link = text.share(lambda cell: _href_of(cell) in main) > 0.5
        if is_link or text.first.tag in HEADINGS or text.first.words & TITLE_WORDS:
            return None
    for column in columns:
        linked = (cell for cell in column.cells.values() if cell.tag == "img" and _href_of(cell) in main)
        if len({cell.node.attrs.get("alt") or "" for cell in linked} - {""}) > 0.9 * len(rows):
            return column
    return None


def _title_score(column: Column, main_links: set[str]) -> float:
    first = column.first
    if column.length > 300 or not first.texts or (first.texts > 2 and first.tag not in HEADINGS):
        return 0
    score = (
        1.0 + 2 * (first.tag in HEADINGS) + 1.5 * bool(first.words & TITLE_WORDS) + 0.3 * bool(first.own_text)
    )
    score += 1.5 * column.share(lambda cell: _href_of(cell) in main_links)
    score *= min(column.length / 20, 1) ** 0.5 * min(120 / column.length, 1) / first.texts**0.5
    score *= 1 - 0.8 * column.share(lambda cell: cell.prices or cell.times)
    worded = sum(any(map(str.isalpha, text)) for text in column.texts)
    return float(score * (column.variety * worded) ** 0.5)


def _main_links(rows: list[Box]) -> set[str]:
    """Of each row, the address that it links to most, or with most text."""
    hrefs: set[str] = set()
    for row in rows:
        weights = Counter[str]()
        for box in contents(row):
            if box.href:
                is_heading = box.headings or (box.parent and box.parent.tag in HEADINGS)
                weights[box.href] += 10 + min(box.size, 60) + 30 * bool(box.images) + 60 * bool(is_heading)
        hrefs.update(href for href, _ in weights.most_common(1))
    return hrefs


def _href_of(cell: Box) -> str | None:
    """Of the link that it is, is in, or consists of."""
    inner = cell
    while not inner.href and (whole := [each for each in inner.children if each.size == cell.size]):
        inner = whole[0]
    return next((each.href for each in (inner, *cell.around()) if each.href), None)


def link(rows: list[Box], columns: list[Column], title: Column | None) -> Column | None:
    main = _main_links(rows)

    def rank(column: Column) -> tuple[float, bool]:
        hrefs = {cell.href for cell in column.cells.values()} - {""}
        is_titles = title is not None and column.overlaps(title)
        return (len(hrefs) + len(hrefs & main)) * (1.5 if is_titles else 1), is_titles

    best = max((column for column in columns if column.first.href), key=rank, default=None)
    return best if best and rank(best)[0] > max(len(rows) / 2, 3) else None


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

    return sorted((each for each in priced if rank(each)[0] >= len(rows) / 3), key=rank, reverse=True)


def price_in(node: Node, language: str | None) -> Number | None:
    try:
        return read_price(marked(text_of(node), node), language)
    except Unclear:
        return None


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
