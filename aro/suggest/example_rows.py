"""Whether the examples sit in one of several like rows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from aro.html.document import Document
from aro.html.tags import names
from aro.html.text import text_of
from aro.suggest.example import Example
from aro.suggest.index import ROOT, PageIndex, index_of, letters
from aro.suggest.names import MEANINGFUL

_MOST_STARTS = 20
_LEVELS = 12
_SAMPLE = 30
_LONGEST_SPAN = 4
_ROW_TAGS = names("article li option tr")

Runs = list[list[int]]  # the elements of each way to find an example


class Rows(NamedTuple):
    """`span` is the row with the examples: one element or, as with `dt` and `dd`, a few siblings."""

    span: list[int]
    rows: list[int]


def rows_of(examples: Sequence[Example], document: Document) -> Rows | None:
    page = index_of(document.root)
    runs = [[run.elements for run in each.runs(ROOT)] for each in examples]
    found = (_rows_around(page, start, runs, examples) for start in min(runs, key=len)[:_MOST_STARTS])
    best = min(filter(None, found), key=lambda each: page.is_aside(each.span[0]), default=None)
    if best is None or not all(any(not _is_in(page, best, run[0]) for run in each) for each in runs):
        return best
    # The examples are also outside the rows, which may then be the neighbours of what the page is about.
    is_subject = any(_is_headline(page, each, best, document) for each in examples)
    return None if is_subject or page.is_aside(best.span[0]) else best


def _is_in(page: PageIndex, found: Rows, element: int) -> bool:
    return any(page.holds(row, element) for row in (*found.span, *found.rows))


def _is_headline(page: PageIndex, example: Example, found: Rows, document: Document) -> bool:
    wanted = letters(example.texts[0])
    headings = (page.text.of(each) for each in page.matching("h1")[:_SAMPLE] if not _is_in(page, found, each))
    is_in_title = len(wanted) > 3 and not wanted.isdigit() and wanted in letters(document.title)
    return is_in_title or (bool(wanted) and wanted in headings)


def _rows_around(
    page: PageIndex, start: list[int], runs: list[Runs], examples: Sequence[Example]
) -> Rows | None:
    for level, (holder, cells) in enumerate(_holders(page, start, runs)):
        if not level and (found := _sibling_rows(page, holder, cells)):
            return found
        if _has_like_siblings(page, holder, cells, examples):
            peers = (each for each in page.of_shape(holder) if page.are_peers(holder, each))
            return Rows([holder], [each for each in peers if _is_row(page, holder, cells, each)])
    return None


def _is_row(page: PageIndex, model: int, cells: list[int], other: int) -> bool:
    """A row that lacks these fields is still a record. A row of headers or an advertisement is not."""
    if any(_counterpart(page, cell, other) for cell in cells):
        return True
    parts = list(islice(page.children(model), _SAMPLE))
    shared = sum(bool(_counterpart(page, part, other)) for part in parts)
    return bool(page.text.size(other)) and 2 * shared >= len(parts)


def _holders(page: PageIndex, start: list[int], runs: list[Runs]) -> Iterator[tuple[int, list[int]]]:
    """The elements around `start` that hold every example, innermost first, with the examples' elements."""
    innermost = page.common_ancestor(start)
    for holder in islice((innermost, *page.ancestors(innermost)), _LEVELS):
        cells = [
            next((run[0] for run in each if page.holds(holder, run[0]) and page.holds(holder, run[-1])), ROOT)
            for each in runs
        ]
        if all(cells):
            yield holder, cells


def _has_like_siblings(page: PageIndex, row: int, cells: list[int], examples: Sequence[Example]) -> bool:
    siblings = (
        each for each in page.children(page.parents[row]) if each != row and page.are_alike(row, each)
    )
    counterparts = [[_counterpart(page, cell, each) for cell in cells] for each in islice(siblings, _SAMPLE)]
    full = [each for each in counterparts if all(each)]
    partial = [each for each in counterparts if 2 * sum(map(bool, each)) >= len(cells)]
    if not full or 2 * len(partial) < len(counterparts):
        return False
    if all(example.is_list for example in examples):
        # The groups of one list are no rows, and nor are the lines of a grid.
        items = sum(map(page.text.size, page.within(page.of_shape(cells[0]), row)))
        is_named = page.tags[row] in _ROW_TAGS or any(
            name.vagueness <= MEANINGFUL for name in page.names(row)
        )
        return is_named and 2 * items < page.text.size(row)
    return len(set(cells)) > 1 or _is_column(page, row, cells[0], [each[0] for each in full], examples[0])


def _sibling_rows(page: PageIndex, parent: int, cells: list[int]) -> Rows | None:
    children = list(page.children(parent))
    places = [
        next((place for place, child in enumerate(children) if page.holds(child, cell)), -1) for cell in cells
    ]
    first = min(places)
    span = children[first : max(places) + 1]
    if (
        first < 0
        or not 1 < len(span) <= _LONGEST_SPAN
        or any(page.are_alike(span[0], each) for each in span[1:])
    ):
        return None
    starts = [place for place, child in enumerate(children) if page.are_alike(span[0], child)]
    full = sum(
        len(other := children[start : start + len(span)]) == len(span)
        and all(map(page.are_alike, span, other))
        and all(
            _counterpart(page, cell, other[place - first]) for cell, place in zip(cells, places, strict=True)
        )
        for start in starts[:_SAMPLE]
    )
    is_regular = full > 2 and full >= 0.75 * len(starts[:_SAMPLE])
    return Rows(span, [children[start] for start in starts]) if is_regular else None


def _counterpart(page: PageIndex, cell: int, row: int) -> int:
    """The element of another row that stands where `cell` does, or `ROOT`."""
    if page.shapes[cell] == page.shapes[row]:
        return row
    like = [each for each in page.within(page.of_shape(cell), row)[:_SAMPLE] if page.are_alike(cell, each)]
    place = _place(page, cell)
    return (
        min(like, key=lambda each: _place(page, each) != place, default=ROOT) if len(like) > 1 else sum(like)
    )


def _place(page: PageIndex, element: int) -> int:
    place = 0
    while place < _SAMPLE and (element := page.previous.get(element, ROOT)):
        place += 1
    return place


def _is_column(page: PageIndex, row: int, cell: int, others: list[int], example: Example) -> bool:
    """One value alone says little: paragraphs are no rows, and nor are the lines of a table of properties."""
    text = page.text
    is_bare = text.size(row) == text.size(cell) and not page.names(row)
    if page.tags[row] == "td" or (page.tags[row] not in _ROW_TAGS and (len(others) < 2 or is_bare)):
        return False
    if text.size(cell) and text.starts[row] < text.starts[cell] and text.stops[cell] == text.stops[row]:
        label = text.letters[text.starts[row] : text.starts[cell]]
        is_pair = len(list(page.children(row))) <= 2 and len(label) < 30
        if is_pair and (page.tags[row + 1] in ("th", "dt") or any(word in label for word in example.topic)):
            return False
    if letters(text_of(page.nodes[row]).partition(":")[2]) == letters(example.texts[0]) != "":
        return False
    kind = _is_numeric(text.of(cell))
    return 2 * sum(_is_numeric(text.of(each)) == kind for each in others) > len(others)


def _is_numeric(text: str) -> bool:
    return 3 * sum(map(str.isdigit, text)) > len(text)
