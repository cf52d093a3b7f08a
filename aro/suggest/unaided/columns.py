"""Lines up the elements of like rows into columns, and makes fields of those that are worth having."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from statistics import mean

from aro.extract.shop_text import marked
from aro.html.document import Node
from aro.html.images import image_address
from aro.html.selectors import selector
from aro.html.tags import BLOCKS, names
from aro.html.text import text_of
from aro.suggest.draft import Field
from aro.suggest.selectors import selector_in_rows
from aro.suggest.unaided import types
from aro.suggest.unaided.boxes import HEADINGS, Box
from aro.suggest.unaided.naming import name_from_markup, slug, unused
from aro.values.numerals import Number
from aro.values.prices import Unclear, read_price

_MOST_FIELDS, _MOST_UNNAMED, _MOST_BOXES = 10, 2, 1500
_TITLE_WORDS = names("title name headline heading hed")
_CONTROL_WORDS = names("btn button cta sr visually screen swatch swatches wishlist compare quickview tooltip")
_SALE_WORDS = names("sale special now current final discounted")
_CONDITIONAL = re.compile(r"subscri|member|/\s?mo\b|per month|instal+ment|payments of", re.I)
_SOURCES = ("src", "data-src", "srcset", "data-srcset")
_DECORATION = re.compile(r"icon|logo|badge|avatar|star|rating|swatch|flag|\.svg", re.I)


class Column:
    """The element that each row has in one place, if it has one."""

    def __init__(self) -> None:
        self.cells: dict[Box, Box] = {}

    @cached_property
    def first(self) -> Box:
        return next(iter(self.cells.values()))

    @cached_property
    def texts(self) -> list[str]:
        return [text_of(cell.node) for cell in self.cells.values()]

    @cached_property
    def variety(self) -> int:
        return len(set(self.texts) - {""})

    @cached_property
    def length(self) -> float:
        return mean(cell.size for cell in self.cells.values())

    def share(self, test: Callable[[Box], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells.values()) / len(self.cells)

    def overlaps(self, other: "Column") -> bool:
        pairs = [(cell, other.cells[row]) for row, cell in self.cells.items() if row in other.cells]
        return sum(one.holds(two) or two.holds(one) for one, two in pairs) > len(pairs) / 2


class Columns:
    def __init__(self, rows: list[Box], language: str | None) -> None:
        self._rows, self._language = rows, language
        found: dict[object, Column] = defaultdict(Column)
        for row in rows:
            seen = Counter[object]()
            for box in islice(row.inside(), _MOST_BOXES):
                above = box.parent.step if box.parent and box.depth > row.depth + 1 else None
                place = (above, box.step) if box is not row else None
                seen[place] += 1
                found[place, seen[place]].cells[row] = box
        self._all = list(found.values())
        self._with_text = [column for column in self._all if column.length and self._is_shown(column)]
        self._from_top = False
        self._taken: list[Column] = []
        self._fields: dict[str, Field] = {}

    def fields(self) -> tuple[Field, ...]:
        """The title, the price and the date; the other texts; and last the link and the picture."""
        title = self._add_title()
        self._add_price()
        self._add_date()
        self._add_texts(unnamed=_MOST_UNNAMED)
        self._add_link(title)
        self._add_image()
        return tuple(self._fields.values())

    def page_fields(self) -> tuple[Field, ...]:
        """For rows that are the main parts of several pages. A selector starts from the top of its page."""
        self._from_top = True
        self._taken += [column for column in self._with_text if column.first.tag == "h1"]
        self._add_price()
        self._add_date()
        self._add_texts(unnamed=0)
        return tuple(self._fields.values())

    def table_fields(self, headers: list[str]) -> tuple[Field, ...]:
        """A field for each column of a table, and the link."""
        for number, header in enumerate(headers, 1):
            css = (
                f"> :nth-child({number})"
                if self._rows[0].children[0].tag == "th"
                else f"td:nth-child({number})"
            )
            texts = [selector(css).first(row.node) or "" for row in self._rows]
            if any(texts):
                name = unused(slug(header) or f"column_{number}", self._fields)
                self._fields[name] = Field(name, css, types.operations_for(name, texts, self._language))
        self._add_link(max(self._with_text, key=self._title_score))
        return tuple(self._fields.values())

    def _add_title(self) -> Column | None:
        links = Column()  # badges and swatches may put the title's link in a different place in each row
        for row in self._rows:
            if found := [
                box for box in islice(row.inside(), _MOST_BOXES) if box.href in self._main_links and box.size
            ]:
                links.cells[row] = max(found, key=lambda box: box.size)
        ranked = sorted([*self._with_text, *[links] * bool(links.cells)], key=self._title_score, reverse=True)
        if not (
            title := next(
                (each for each in ranked[:3] if self._title_score(each) and self._add("title", each)), None
            )
        ):
            return None
        # A lead story often has a larger heading than the rest.
        covered = set(title.cells)
        for other in ranked[1:20]:
            is_titled = other.first.tag in HEADINGS or other.first.words & _TITLE_WORDS
            if (
                is_titled
                and covered.isdisjoint(other.cells)
                and (css := self._selector(other, "title", exact=True))
            ):
                known = self._fields["title"].selector
                if all(selector(known).first(row.node) is None for row in other.cells):
                    self._fields["title"] = Field("title", f"{known}, {css}")
                    self._taken.append(other)
                    covered.update(other.cells)
        return title

    def _title_score(self, column: Column) -> float:
        first = column.first
        if column.length > 300 or (first.texts > 2 and first.tag not in HEADINGS):
            return 0
        score = 1.0 + 2 * (first.tag in HEADINGS) + 1.5 * bool(first.words & _TITLE_WORDS)
        score += 1.5 * column.share(self._is_main_link) + 0.3 * bool(first.own_text)
        score *= (
            min(column.length / 20, 1) ** 0.5 * min(120 / column.length, 1) / first.texts**0.5
            if first.texts
            else 0
        )
        score *= 1 - 0.8 * column.share(lambda cell: cell.prices or cell.times)
        worded = sum(any(map(str.isalpha, text)) for text in column.texts)
        return float(score * (column.variety * worded) ** 0.5 / len(self._rows))

    @cached_property
    def _main_links(self) -> set[str]:
        """Of each row, the address that it links to most, or with most text."""
        hrefs: set[str] = set()
        for row in self._rows:
            weights = Counter[str]()
            for box in islice(row.inside(), _MOST_BOXES):
                if box.href:
                    weights[box.href] += 10 + min(box.size, 60) + 30 * bool(box.images or box.headings)
            hrefs.update(href for href, _ in weights.most_common(1))
        return hrefs

    def _is_main_link(self, cell: Box) -> bool:
        link = _link_of(cell)
        return link is not None and link.href in self._main_links

    def _add_price(self) -> None:
        """The element around all of a row's amounts, so that `price` can tell the current one."""
        priced = [
            column
            for column in self._with_text
            if column.length < 160 and column.share(lambda cell: cell.prices) > 0.5 and self._is_free(column)
        ]

        outright = [column for column in priced if not any(map(_CONDITIONAL.search, column.texts))]
        priced = sorted(outright or priced, key=lambda column: -len(column.cells))[:14]
        read = {cell: price_in(cell.node, self._language) for each in priced for cell in each.cells.values()}
        to_pay = {
            row: _to_pay([each.cells[row] for each in priced if row in each.cells], read)
            for row in self._rows
        }

        def rank(column: Column) -> tuple[int, bool, int, int]:
            right = sum(
                read[cell] is not None and read[cell] == to_pay[row] for row, cell in column.cells.items()
            )
            is_named = any("price" in word for word in column.first.words)
            return right, is_named, sum(each.prices for each in column.cells.values()), column.first.depth

        for column in sorted(priced, key=rank, reverse=True)[:3]:
            if rank(column)[0] >= len(self._rows) / 3 and self._add("price", column, operations=types.PRICE):
                self._taken += [each for each in priced if each.length < 40]
                return

    def _add_date(self) -> None:
        for column in self._common(self._all):
            if column.first.tag == "time":
                stamps = [cell.node.attrs.get("datetime") or "" for cell in column.cells.values()]
                if types.are_dates(stamps, self._language):
                    self._add("date", column, "@datetime", types.DATE)
                    return

    def _add_texts(self, *, unnamed: int) -> None:
        """Texts that differ from row to row. Up to `unnamed` of them may have no name in the markup."""
        for column in self._common(self._with_text):
            row, cell = next(iter(column.cells.items()))
            is_whole = column.share(lambda cell: cell.own_text) > 0.5 or (cell.tag == "p" and cell.texts == 1)
            if len(self._fields) >= _MOST_FIELDS - 2 or not is_whole or not self._is_free(column):
                continue
            is_varied = (
                column.variety > 1 or len({len(_like_siblings(each)) for each in column.cells.values()}) > 1
            )
            if not is_varied or cell is row or self._repeats_a_field(column) or _is_label(cell):
                continue
            if any(child.tag in BLOCKS and child.size for child in cell.children):
                continue
            name = _label_of(column) or name_from_markup(cell, row)
            operations = types.operations_for(name or "", column.texts, self._language)
            if not name and operations == types.DATE:
                name = "date"
            elif not name and column.length > 70:
                name = "description"
            elif not name:
                if not unnamed or column.length < 2:
                    continue
                name, unnamed = "number" if operations == types.NUMBER else "text", unnamed - 1
            if self._add_list(name, column) or column.variety < 2:
                continue
            # A value that only its position tells from the others is not worth a fragile selector.
            css = self._selector(column, name, exact=True)
            is_vague = name in self._fields or name in ("text", "number")
            if css and not (is_vague and (":nth-" in css or column.variety < 3)):
                self._add(name, column, operations=operations, exact=True)

    def _add_list(self, name: str, column: Column) -> bool:
        """Like siblings whose number differs from row to row, or that are called tags, are one field."""
        runs = {row: _like_siblings(cell) for row, cell in column.cells.items()}
        sizes = set(map(len, runs.values()))
        if max(sizes) < 2 or column.length > 40 or (len(sizes) == 1 and name not in ("tag", "tags")):
            return False
        css = self._selector(column, name, exact=True)
        if not css or any(len(selector(css).nodes(row.node)) != len(run) for row, run in runs.items()):
            return False
        name = unused("tags" if name == "tag" else name, self._fields)
        self._fields[name] = Field(name, css, is_list=True)
        members = {box for run in runs.values() for box in run}
        self._taken += [each for each in self._with_text if each.first in members]
        return True

    def _add_link(self, title: Column | None) -> None:
        def rank(column: Column) -> tuple[float, bool]:
            hrefs = {cell.href for cell in column.cells.values()} - {""}
            is_titles = title is not None and column.overlaps(title)
            return (len(hrefs) + len(hrefs & self._main_links)) * (1.3 if is_titles else 1), is_titles

        links = [column for column in self._all if column.first.href]
        if links and rank(best := max(links, key=rank))[0] > max(len(self._rows) / 2, 2.6):
            self._add("url", best, "@href", types.URL)

    def _add_image(self) -> None:
        def rank(choice: tuple[Column, str]) -> float:
            """How many pictures it has, roughly, so that of two like columns the first wins."""
            column, name = choice
            nodes = [cell.node for cell in column.cells.values() if name in cell.node.attrs]
            found = {image_address(node.attrs.sget(name), name, node) for node in nodes}
            count = sum(bool(address) and not address.startswith("data:") for address in found)
            is_decoration = all(
                _DECORATION.search(f"{node.attrs.sget(name)} {node.attrs.sget('class')}") for node in nodes
            )
            return (count - 1) * (0.5 if is_decoration else 1) // max(len(self._rows) / 5, 1)

        choices = [(column, name) for name in _SOURCES for column in self._all if column.first.tag == "img"]
        if choices and rank(best := max(choices, key=rank)) > 0:
            self._add("image", best[0], f"@{best[1]}", types.URL)

    def _add(
        self,
        name: str,
        column: Column,
        attribute: str = "",
        operations: tuple[str, ...] = (),
        *,
        exact: bool = False,
    ) -> bool:
        if not (css := self._selector(column, name, exact=exact)):
            return False
        name = unused(name, self._fields)
        self._fields[name] = Field(
            name, (css.removeprefix(":scope") if attribute else css) + attribute, operations
        )
        if attribute in ("", "@datetime"):
            self._taken.append(column)
        return True

    def _selector(self, column: Column, name: str, *, exact: bool = False) -> str | None:
        """Unless `exact`, it may match in the rows that lack this column: they keep theirs somewhere else."""
        rows = self._rows if exact else column.cells
        cells = [(row.node, cell.node if (cell := column.cells.get(row)) else None) for row in rows]
        if not self._from_top:
            return selector_in_rows(cells, name)
        pages = [(_root_of(row), cell) for row, cell in cells if cell]
        css = selector_in_rows(pages[:1], name)
        holds = css and all(
            [node.mem_id for node in selector(css).nodes(root)[:1]] == [cell.mem_id] for root, cell in pages
        )
        return css if holds else None

    def _common(self, columns: Iterable[Column]) -> Iterator[Column]:
        return (column for column in columns if len(column.cells) >= len(self._rows) / 2)

    def _is_free(self, column: Column) -> bool:
        return not any(map(column.overlaps, self._taken))

    def _repeats_a_field(self, column: Column) -> bool:
        known = {text for each in self._taken for text in each.texts}
        titles = self._taken[0].texts if self._taken else []
        return (
            sum(
                text in known or any(len(title) > 8 and title in text[: len(title) + 30] for title in titles)
                for text in column.texts
            )
            > len(column.texts) / 2
        )

    @staticmethod
    def _is_shown(column: Column) -> bool:
        row, cell = next(iter(column.cells.items()))
        path = [each for each in (cell, *cell.around()) if each.depth > row.depth]
        is_main = cell.tag in HEADINGS or cell.prices or cell.words & _TITLE_WORDS
        return not any(
            each.hidden or (not is_main and (each.tag in ("button", "label") or each.words & _CONTROL_WORDS))
            for each in path
        )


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


def _link_of(cell: Box) -> Box | None:
    """The link that it is, is in, or consists of."""
    inner = cell
    while not inner.href and (whole := [each for each in inner.children if each.size == cell.size]):
        inner = whole[0]
    return next((each for each in (inner, *cell.around()) if each.href), None)


def _root_of(node: Node) -> Node:
    while node.parent is not None:
        node = node.parent
    return node


def _like_siblings(cell: Box) -> list[Box]:
    return [each for each in cell.parent.children if each.step == cell.step] if cell.parent else [cell]


def _is_label(cell: Box) -> bool:
    return cell.tag in ("th", "dt") or cell.own_text.endswith(":")


def _label_of(column: Column) -> str | None:
    """The words before each value, as in `<dt>Pages</dt>`, if they are the same in all rows."""
    labels = set()
    for cell in column.cells.values():
        siblings = cell.parent.children if cell.parent else [cell]
        before = siblings[place - 1] if (place := siblings.index(cell)) else None
        labels.add(text_of(before.node) if before and _is_label(before) else "")
    return slug(labels.pop()) or None if len(labels) == 1 else None
