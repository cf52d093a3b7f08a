"""Tables as data: which table a page means, and its rows as records."""

from collections import Counter
from itertools import takewhile

from aro.errors import AroError
from aro.html.document import Node
from aro.html.selectors import selector
from aro.html.table_grid import Row, grid
from aro.html.text import text_of

Line = list[str | None]  # a row's text by column, with None where it has no cell

_PAGE_PARTS = "table, h1, h2, nav"
_FREE_CHARACTERS = 10_000_000
_MOST_REPEATS = 200  # of the table's text, through spans and as the keys of every record


def main_table(scope: Node) -> Node | None:
    """`scope` if it is a table. Or else the largest in it, those with headers first, and none for layout."""
    if scope.tag == "table":
        return scope
    ranked = [(rank, table) for table in scope.css("table") if (rank := _rank(table))]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _rank(table: Node) -> tuple[bool, int] | None:
    cells = selector("> * > tr > :is(td, th)").nodes(table)
    headed = any(cell.tag == "th" for cell in cells) or bool(selector("> thead, > caption").nodes(table))
    if not cells or table.attrs.sget("role").lower() in ("presentation", "none"):
        return None
    if not headed and any(cell.css_first(_PAGE_PARTS) for cell in cells):
        return None
    return headed, len(cells)


def records(table: Node) -> list[dict[str, str | None]]:
    rows = grid(table)
    if rows is None:
        raise _too_large()
    sheet = _Sheet([row for row in rows if row.slots])
    head, body = sheet.lines()
    if sheet.characters(head) * (len(body) + 1) + sheet.characters(body) > sheet.most_characters:
        raise _too_large()
    keys = _keys(head, len((head + body)[0])) if body else []
    return [dict(zip(keys, line, strict=True)) for line in body]


def _too_large() -> AroError:
    hint = 'Read its cells as they are written, with `records` and `each: "tr"`.'
    return AroError("the table would be vastly larger than its page, once its spans are filled in", hint)


class _Sheet:
    """Tells a table's headers from its data."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = sorted(rows, key=lambda row: {"thead": 0, "tfoot": 2}.get(_group(row), 1))
        self._width = max((max(row.slots) + 1 for row in rows), default=0)
        cells = {cell.mem_id: cell for row in rows for cell in row.slots.values()}
        self._texts = {key: text_of(cell) for key, cell in cells.items()}
        self.most_characters = _FREE_CHARACTERS + _MOST_REPEATS * sum(map(len, self._texts.values()))

    @staticmethod
    def characters(lines: list[Line]) -> int:
        return sum(len(text) for line in lines for text in line if text)

    def lines(self) -> tuple[list[Line], list[Line]]:
        """The headers and the data, turned if need be so that the headers are on top."""
        rows = self._rows
        entries = [row for row in rows if not (self._is_banner(row) and self._is_header(row))]
        if entries and all(map(self._is_labelled, entries)):
            labels, *columns = map(list, zip(*map(self._line, entries), strict=True))
            return [labels], columns
        titles = len(list(takewhile(self._is_banner, rows)))
        if count := self._header_count(rows[titles:]):
            rows = rows[titles:]
        else:
            count = self._header_count(rows)
        head = [self._line(row) for row in rows[:count]]
        return head, [self._line(row) for row in rows[count:] if not self._repeats(row, head)]

    def _repeats(self, row: Row, head: list[Line]) -> bool:
        """Long tables repeat their header, part way down or at the foot, and often without its footnotes."""
        is_header = self._is_header(row)
        if not (head and (is_header or _group(row) == "tfoot")):
            return False
        line = self._line(row)
        return line in head or (is_header and any(self._shortens(line, each) for each in head))

    def _shortens(self, line: Line, header: Line) -> bool:
        """Whether most cells are the header's, and the rest only lack their ends."""
        pairs = [(one, other or "") for one, other in zip(line, header, strict=True) if one]
        same = sum(one == other for one, other in pairs)
        return same > max(self._width / 2, 2) and all(other.startswith(one) for one, other in pairs)

    def _header_count(self, rows: list[Row]) -> int:
        declared = sum(_group(row) == "thead" for row in rows)
        if 0 < declared < len(rows):
            return declared
        if not rows or not (declared or self._is_header(rows[0])):
            # Editors that know no `th` make the first row bold.
            return int(len(rows) > 1 and self._is_bold(rows[0]) and not self._is_bold(rows[1]))
        more = takewhile(lambda row: self._is_header(row) and not self._is_banner(row), rows[1:])
        count = 1 + len(list(more))
        return count if count < len(rows) else 1

    def _line(self, row: Row) -> Line:
        cells = map(row.slots.get, range(self._width))
        return [None if cell is None else self._texts[cell.mem_id] for cell in cells]

    def _is_banner(self, row: Row) -> bool:
        """One cell across the whole table."""
        return len(row.slots) == self._width > 1 and len({cell.mem_id for cell in row.slots.values()}) == 1

    def _is_bold(self, row: Row) -> bool:
        cells = {cell.mem_id: cell for cell in row.slots.values() if self._texts[cell.mem_id]}
        bold = selector("b, strong")
        return len(cells) > 1 and all(bold.first(cell) == self._texts[key] for key, cell in cells.items())

    def _is_labelled(self, row: Row) -> bool:
        """A `th`, and then only `td`."""
        tags = [cell.tag for _, cell in sorted(row.slots.items())]
        return tags[0] == "th" and set(tags[1:]) == {"td"} and _group(row) != "thead"

    def _is_header(self, row: Row) -> bool:
        cells = row.slots.values()
        return (
            any(cell.tag == "th" and cell.attrs.sget("scope").lower() != "row" for cell in cells)
            and not any(cell.tag == "td" and self._texts[cell.mem_id] for cell in cells)
            and not self._is_labelled(row)
        )


def _group(row: Row) -> str:
    return (row.element.parent and row.element.parent.tag) or ""


def _keys(head: list[Line], width: int) -> list[str]:
    """A different key for each column: its headers from the top down, or else its number."""
    wanted = [
        " ".join(dict.fromkeys(text for line in head if (text := line[column]))) or f"column-{column + 1}"
        for column in range(width)
    ]
    taken, uses, keys = set(wanted), Counter[str](), []
    for name in wanted:
        uses[name] += 1
        while uses[name] > 1 and f"{name} {uses[name]}" in taken:
            uses[name] += 1
        keys.append(name if uses[name] == 1 else f"{name} {uses[name]}")
    return keys
