"""Makes named and typed fields of the columns that are worth having."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from aro.extract.shop_text import price_in
from aro.html.document import Node
from aro.html.selectors import selector
from aro.html.tags import BLOCKS, HEADINGS
from aro.html.text import text_of
from aro.suggest.cuts import contact_operations
from aro.suggest.draft import Field
from aro.suggest.names import CONTACT_SCHEMES
from aro.suggest.selectors import selector_for
from aro.suggest.unaided import roles, types
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.cell_selector import cell_selector
from aro.suggest.unaided.columns import TITLE_WORDS, Column, are_distinct, columns_of, is_label, label_around
from aro.suggest.unaided.naming import column_name, name_for, slug, unused

_MOST_FIELDS, _MOST_UNNAMED = 10, 2
_ONLY_ONE = ("date", "description", "rating", "reviews", "discount")
_OWN_OR_INNER_LINK = "./descendant-or-self::a/@href"
_BEFORE = "./preceding-sibling::*[1]"


class FieldFinder:
    """For one sample of rows, and one call of a public method."""

    def __init__(self, rows: list[Box], language: str | None) -> None:
        self._rows, self._language = rows, language
        self._all = columns_of(rows)
        self._with_text = [column for column in self._all if column.is_shown]
        self._from_top = False
        self._taken: list[Column] = []
        self._fields: dict[str, Field] = {}

    def of_rows(self) -> tuple[Field, ...]:
        """The title, the price and the date; the other texts; and last the link and the picture."""
        heads = [box for row in self._rows if (box := row.before) and _introduces(box, row)]
        is_introduced = len(heads) > 0.8 * len(self._rows)
        if is_introduced and all(box.tag in HEADINGS for box in heads):
            title = None
            self._keep(Field("title", _BEFORE))
        else:
            title = self._add_title()
        self._add_price()
        self._add_date()
        self._add_contacts()
        self._add_texts(unnamed=_MOST_UNNAMED)
        if is_introduced and all(box.links for box in heads):
            self._fields["url"] = Field("url", f"{_BEFORE}//a/@href", types.URL)
        elif title or not is_introduced:
            self._add_link(title)
        if picture := roles.image(self._rows, self._all):
            name = "avatar" if "avatar" in picture[0].first.words else "image"
            self._add(name, picture[0], f"@{picture[1]}", types.URL)
        return tuple(self._fields.values())

    def of_pages(self) -> tuple[Field, ...]:
        """For rows that are the main parts of several pages. A selector starts from the top of its page."""
        self._from_top = True
        self._taken += [column for column in self._with_text if column.first.tag == "h1"]
        self._add_price()
        self._add_date()
        self._add_texts(unnamed=0)
        return tuple(self._fields.values())

    def of_second_lines(self) -> tuple[Field, ...]:
        """For table rows that each continue the row above. A selector starts from that row."""
        self._add_price()
        self._add_date()
        self._add_texts(unnamed=0)
        return tuple(replace(each, selector=_in_next_row(each.selector)) for each in self._fields.values())

    def of_table(self, headers: list[str]) -> tuple[Field, ...]:
        """A field for each column, and the link."""
        cell = "> " if self._rows[0].children[0].tag == "th" else "td"
        title = next(iter(roles.titles(self._rows, self._all)), None)
        for number, header in enumerate(headers, 1):
            css = f"{cell}:nth-child({number})"
            texts = [selector(css).first(row.node) or "" for row in self._rows]
            # A cell without a header often has a rank and a badge beside the name.
            is_titles = title and header in ("", f"column-{number}") and _cell_number(title) == number
            if any(texts) and not (title and is_titles and self._add("title", title)):
                name = column_name(header, number, self._fields)
                self._keep(Field(name, css, types.operations_for(name, texts, self._language)))
        self._add_link(title)
        return tuple(self._fields.values())

    def _add_title(self) -> Column | None:
        ranked = roles.titles(self._rows, self._all)
        picture = roles.captioned(self._rows, self._all, ranked[:1])
        if picture and self._add("title", picture, "@alt"):
            return picture
        for column in ranked:
            is_labelled = slug(types.shared_label(column.texts)) in TITLE_WORDS
            if self._add("title", column, operations=types.without_label(column.texts) * is_labelled):
                return column
        return None

    def _add_price(self) -> None:
        priced = [
            column
            for column in self._with_text
            if column.length < 160 and column.share(lambda cell: cell.prices) > 0.5 and self._is_free(column)
        ]
        ranked = roles.prices(self._rows, priced, self._language)
        if any(self._add(_price_name(column), column, operations=types.PRICE) for column in ranked[:3]):
            self._taken += [each for each in priced if each.length < 40 and not _lists_facts(each.first)]

    def _add_link(self, title: Column | None) -> None:
        if not (column := roles.link(self._rows, title)):
            return
        is_mixed = len({row is cell for row, cell in column.cells.items()}) > 1
        if is_mixed and all(
            selector(_OWN_OR_INNER_LINK).first(row.node) == cell.node.attrs["href"]
            for row, cell in column.cells.items()
        ):
            self._keep(Field("url", _OWN_OR_INNER_LINK, types.URL))
        else:
            self._add("url", column, "@href", types.URL)

    def _add_date(self) -> None:
        for column in self._common(self._all):
            if column.first.tag == "time":
                stamps = [cell.node.attrs.get("datetime") or "" for cell in column.cells.values()]
                if types.are_dates(stamps, self._language):
                    self._add("date", column, "@datetime", types.DATE)
                    return

    def _add_contacts(self) -> None:
        """A link that shares the row by mail has no address, and a hotline is the same in all rows."""
        for name, scheme in CONTACT_SCHEMES.items():
            css = f"a[href^='{scheme}']"
            links = [link for row in self._rows for link in selector(css).nodes(row.node)[:1]]
            addresses = {link.attrs.sget("href").partition("?")[0] for link in links}
            if len(addresses) > max(len(self._rows) / 3, 1):
                self._keep(Field(name, f"{css}@href", contact_operations(scheme)))
                found = {link.mem_id for link in links}
                self._taken += [each for each in self._with_text if each.first.node.mem_id in found]

    def _add_texts(self, *, unnamed: int) -> None:
        """Texts that differ from row to row. Up to `unnamed` of them may have no name in the markup."""
        for column in self._common(self._with_text):
            row, cell = next(iter(column.cells.items()))
            is_whole = column.share(lambda cell: cell.own_text) > 0.5 or (cell.tag == "p" and cell.texts == 1)
            if len(self._fields) >= _MOST_FIELDS - 2 or not is_whole or not self._is_free(column):
                continue
            is_varied = (
                column.variety > 1 or len({len(each.like_siblings) for each in column.cells.values()}) > 1
            )
            if not is_varied or cell is row or self._repeats_a_field(column) or is_label(cell):
                continue
            # Under several labels, its cells are different facts that happen to be in one place.
            if _is_wrapper(column) or len(column.labels - {""}) > 1:
                continue
            name = slug(column.label or types.shared_label(column.texts)) or name_for(column, self._language)
            operations = types.operations_for(name or "", column.texts, self._language)
            operations = operations or types.after_label(name or "", column.texts, self._language)
            if not name:
                is_in_sentence = (
                    column.share(lambda cell: cell.parent and len(cell.parent.own_text) > 80) > 0.5
                )
                if (
                    not unnamed
                    or is_in_sentence
                    or column.length < 3
                    or len(column.cells) < 0.7 * len(self._rows)
                ):
                    continue
                name, unnamed = "number" if operations == types.NUMBER else "text", unnamed - 1
            elif name in self._fields and name in _ONLY_ONE:
                continue
            if self._add_list(name, column) or column.variety < 2:
                continue
            # A value that only its position tells from the others is not worth a fragile selector.
            css = self._selector(column, name, exact=True)
            is_vague = name in self._fields or name in ("text", "number")
            if css and not (is_vague and (":nth-" in css or "," in css or column.variety < 3)):
                self._keep(Field(name, css, operations))
                self._taken.append(column)

    def _add_list(self, name: str, column: Column) -> bool:
        """Like siblings whose number differs from row to row, or that are called tags, are one field."""
        runs = {row: cell.like_siblings for row, cell in column.cells.items()}
        sizes = set(map(len, runs.values()))
        if max(sizes) < 2 or name == "date" or column.length > 40:
            return False
        are_facts = len(sizes) == 1 or all(are_distinct(run) for run in runs.values() if run[1:])
        if are_facts and name not in ("tag", "tags"):
            return False
        css = self._selector(column, name, exact=True)
        if not css or any(len(selector(css).nodes(row.node)) != len(run) for row, run in runs.items()):
            return False
        self._keep(Field("tags" if name == "tag" else name, css, is_list=True))
        members = {box for run in runs.values() for box in run}
        self._taken += [each for each in self._with_text if each.first in members]
        return True

    def _add(self, name: str, column: Column, attribute: str = "", operations: tuple[str, ...] = ()) -> bool:
        if not (css := self._selector(column, name, attribute, operations)):
            return False
        self._keep(Field(name, (css.removeprefix(":scope") if attribute else css) + attribute, operations))
        if attribute in ("", "@datetime"):
            self._taken.append(column)
        return True

    def _keep(self, field: Field) -> None:
        name = unused(field.name, self._fields)
        self._fields[name] = replace(field, name=name)

    def _selector(
        self,
        column: Column,
        name: str,
        attribute: str = "",
        operations: tuple[str, ...] = (),
        *,
        exact: bool = False,
    ) -> str | None:
        """Unless `exact`, it may match in the rows that lack this column: they keep theirs somewhere else."""

        def value(node: Node) -> object:
            if operations == types.PRICE:
                return price_in(node, self._language)
            return (node.attrs.get(attribute[1:]) if attribute else text_of(node)) or None

        if not self._from_top:
            cells = {row: column.cells.get(row) for row in (self._rows if exact else column.cells)}
            css = cell_selector(cells, name, value, attribute[1:])
            return (_by_label(column) or css) if css and exact and _is_by_position(css) else css
        pages = [(_root_of(row.node), cell.node) for row, cell in column.cells.items()]
        css = selector_for(column.first.node, pages[0][0], name)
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


def _is_by_position(css: str) -> bool:
    """Such a selector takes the next fact in a row that lacks this one."""
    return ":contains(" not in css and bool(re.search(r"(?:^| )\w+(?::nth\S+)?$", css))


def _by_label(column: Column) -> str | None:
    """In XPath, since `:contains` would also match each element around the label."""
    if not re.fullmatch(r"[\w /-]+:", label := label_around(column.first)):
        return None
    path = f".//*[normalize-space(text())='{label}']/{column.first.tag}"
    return path if [selector(path).first(row.node) for row in column.cells] == column.texts else None


def _in_next_row(css: str) -> str:
    return f"./following-sibling::tr[1]{css[1:]}" if css.startswith("./") else f"+ tr {css}"


def _cell_number(column: Column) -> int:
    row, inner = next(iter(column.cells.items()))
    return next((number for number, cell in enumerate(row.children, 1) if cell.holds(inner)), 0)


def _price_name(column: Column) -> str:
    """An amount that is marked as `Salary` or `Rent` is called that."""
    if "salary" in column.first.words:
        return "salary"
    before = column.first.before
    if not (before and before.tag in ("dt", "th") and (label := slug(column.label or ""))):
        return "price"
    from aro.extract.product.words import PRICE_NAME

    return "price" if PRICE_NAME.search(label) else label


def _lists_facts(box: Box) -> bool:
    """Whether an amount is only one of the things that it says."""
    has_labels = sum(each.tag in ("dt", "th") for each in box.inside()) > 1
    others = [each for each in box.children if each.size > 3 and not each.prices]
    return has_labels or (len(others) > 1 and not box.own_text and "price" not in box.words)


def _is_wrapper(column: Column) -> bool:
    """Its value is in an element inside it: a block, or the only part that varies, as in `by <b>Ann</b>`."""
    filled = [child for child in column.first.children if child.size]
    is_fixed = len({cell.own_text for cell in column.cells.values()}) == 1
    return any(child.tag in BLOCKS or (is_fixed and child.classes) for child in filled)


def _introduces(before: Box, row: Box) -> bool:
    """Some lists put each row's heading before it, and not inside it."""
    return before.tag == "dt" or (before.tag in HEADINGS and not row.headings and before.size > 12)


def _root_of(node: Node) -> Node:
    while node.parent is not None:
        node = node.parent
    return node
