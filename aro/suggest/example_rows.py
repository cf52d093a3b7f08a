"""Whether the examples sit in one of several like rows."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from aro.html.document import Document
from aro.html.tags import names
from aro.html.text import text_of
from aro.suggest.example import Example, Run
from aro.suggest.index import ROOT, PageIndex, index_of, letters
from aro.suggest.names import GENERAL, MEANINGFUL

_MOST_STARTS = 10
_LEVELS = 12
_SAMPLE = 30
_LONGEST_SPAN = 4
_ROW_TAGS = names("article li option tr")
_CARD_WORDS = names("card teaser tile")


class Rows(NamedTuple):
    """`span` is the row with the examples: one element or, as with `dt` and `dd`, a few siblings."""

    span: list[int]
    rows: list[int]


def rows_of(examples: Sequence[Example], document: Document) -> Rows | None:
    page = index_of(document.root)
    finder = _Finder(page, examples)
    if not (best := finder.best()):
        return None
    headlines = [bool(page.within(page.matching("h1"), row)) for row in best.rows]
    if page.within(page.matching("h1"), best.span[0]) and 2 * sum(headlines) <= len(headlines):
        return None  # the page's own article, and not one of its teasers
    inside = {each for row in (*best.span, *best.rows) for each in range(row, page.ends[row])}
    if any(all(run.elements[0] in inside for run in runs) for runs in finder.runs):
        return best
    # The examples are also outside the rows, which may then be the neighbours of what the page is about.
    headings = [page.text.of(each) for each in page.matching("h1") if each not in inside]
    is_subject = any(_is_subject(letters(each.texts[0]), headings, document) for each in examples)
    return None if is_subject or page.is_aside(best.span[0]) else best


def _is_subject(text: str, headings: list[str], document: Document) -> bool:
    is_in_title = len(text) > 3 and not text.isdigit() and text in letters(document.title)
    return is_in_title or (bool(text) and text in headings)


class _Finder:
    def __init__(self, page: PageIndex, examples: Sequence[Example]) -> None:
        self._page, self._examples = page, examples
        self.runs = [each.runs(ROOT) for each in examples]

    def best(self) -> Rows | None:
        """Of the places where the examples are, the one that needs no cuts and has the most rows."""
        found: list[tuple[int, int, Rows]] = []
        starts = min(self.runs, key=len)[:_MOST_STARTS]
        for start in starts:
            # An earlier row may share a value, such as a date. What holds both is wider than a row.
            holder = next((holder for holder, _ in self._holders(start)), ROOT)
            is_known = any(
                self._page.holds(rows.span[0], start.elements[0]) and self._page.holds(holder, rows.span[0])
                for *_, rows in found
            )
            if not is_known and start.cost < starts[0].cost + 2 and (rows := self._around(start)):
                found.append((int(start.cost), -len(rows.rows), rows))
        return min(found)[2] if found else None

    def _around(self, start: Run) -> Rows | None:
        page = self._page
        for level, (holder, cells) in enumerate(self._holders(start)):
            if not level and (
                found := self._of_siblings(holder, cells) or self._of_siblings(holder, self._nearest(start))
            ):
                return found
            has_siblings = self._has_like_siblings(holder, cells)
            if has_siblings or self._is_card(holder):
                peers = [each for each in page.of_shape(holder) if page.are_peers(holder, each)]
                rows = {each for each in peers if self._is_row(holder, cells, each)}
                rows.update(self._elsewhere(holder, cells, rows))
                if page.text.size(holder):  # Rows without text are placeholders for those still to load.
                    rows = set(filter(page.text.size, rows))
                if has_siblings or len(rows) > 3:
                    return Rows([holder], _outermost(page, sorted(rows), holder))
        return None

    def _nearest(self, start: Run) -> list[int]:
        """Each example's element next to `start`. A short value may also be in a far row, by chance."""
        firsts = ([run.elements[0] for run in runs] for runs in self.runs)
        return [min(each, key=lambda element: abs(element - start.elements[0])) for each in firsts]

    def _holders(self, start: Run) -> Iterator[tuple[int, list[int]]]:
        """The elements around `start` that hold every example, innermost first, with the examples' own."""
        page, innermost = self._page, self._page.common_ancestor(start.elements)
        for holder in islice((innermost, *page.ancestors(innermost)), _LEVELS):
            held = [each.runs(holder) for each in self._examples]
            if all(held):
                yield holder, [runs[0].elements[0] for runs in held]

    def _has_like_siblings(self, row: int, cells: list[int]) -> bool:
        page = self._page
        siblings = (
            each for each in page.children(page.parents[row]) if each != row and page.are_alike(row, each)
        )
        found = [[self._counterpart(cell, each) for cell in cells] for each in islice(siblings, _SAMPLE)]
        full = [each for each in found if all(each)]
        if not full or 2 * sum(2 * sum(map(bool, each)) >= len(cells) for each in found) < len(found):
            return False
        if all(example.is_list for example in self._examples):
            # The groups of one list are not rows, and nor are the lines of a grid.
            items = sum(map(page.text.size, page.within(page.of_shape(cells[0]), row)))
            is_named = any(name.vagueness <= MEANINGFUL for name in page.names(row))
            return (is_named or page.tags[row] in _ROW_TAGS) and 2 * items < page.text.size(row)
        return len(set(cells)) > 1 or self._is_column(row, cells[0], [each[0] for each in full])

    def _is_column(self, row: int, cell: int, others: list[int]) -> bool:
        """A single example is weak evidence: paragraphs and tables of properties are not rows."""
        page, text, example = self._page, self._page.text, self._examples[0]
        is_bare = text.size(row) == text.size(cell) and not page.names(row)
        is_row = page.tags[row] in _ROW_TAGS or self._is_card(row)
        if page.tags[row] == "td" or not (is_row or (len(others) > 1 and not is_bare)):
            return False
        looks = {frozenset(page.names(each)) for each in (cell, *others)}
        if row == cell and not is_row and len(looks) > len(others):
            return False  # the facts of one row, each with its own classes
        if text.size(cell) and text.starts[row] < text.starts[cell] and text.stops[cell] == text.stops[row]:
            label = text.letters[text.starts[row] : text.starts[cell]]
            is_pair = len(list(page.children(row))) <= 2 and len(label) < 30
            if is_pair and (
                page.tags[row + 1] in ("th", "dt") or any(word in label for word in example.topic)
            ):
                return False
        if letters(text_of(page.nodes[row]).partition(":")[2]) == letters(example.texts[0]) != "":
            return False
        kind = _is_numeric(text.of(cell))
        return 2 * sum(_is_numeric(text.of(each)) == kind for each in others) >= len(others)

    def _is_card(self, element: int) -> bool:
        """Whether it is named as one of a kind, as `story-card` is and `card-title` is not."""
        page = self._page
        is_named = any(
            name.css.lower().rstrip("]_'").endswith(tuple(_CARD_WORDS)) for name in page.names(element)
        )
        return (is_named or page.tags[element] == "article") and not all(
            each.is_list for each in self._examples
        )

    def _is_row(self, model: int, cells: list[int], other: int) -> bool:
        """A row that lacks these fields is still a record. A row of headers or an advertisement is not."""
        tags, ends = self._page.tags, self._page.ends
        is_twin = tags[model : ends[model]] == tags[other : ends[other]]
        if is_twin or any(self._counterpart(cell, other) for cell in cells):
            return True
        parts = list(islice(self._page.children(model), _SAMPLE))
        shared = sum(bool(self._counterpart(part, other)) for part in parts)
        return bool(self._page.text.size(other)) and 2 * shared >= len(parts)

    def _elsewhere(self, row: int, cells: list[int], known: set[int]) -> Iterator[int]:
        """Rows with the same name and fields in other sections of the page."""
        page = self._page
        own = [
            name
            for name in page.names(row)
            if name.vagueness <= (GENERAL if self._is_card(row) else MEANINGFUL)
        ]
        kinds = [name.css for name in own if name.risk < 1] + ["article"] * (page.tags[row] == "article")
        for other in {each for css in kinds[:3] for each in page.matching(css)} - known:
            inside = range(other, min(page.ends[other], other + 10 * _SAMPLE))
            has_fields = all(any(page.are_alike(cell, each) for each in inside) for cell in cells)
            if page.tags[other] == page.tags[row] and has_fields and not page.is_aside(other):
                yield other

    def _of_siblings(self, parent: int, cells: list[int]) -> Rows | None:
        page, children = self._page, list(self._page.children(parent))
        if not all(cell != parent and page.holds(parent, cell) for cell in cells):
            return None
        places = [bisect_right(children, cell) - 1 for cell in cells]
        first = min(places)
        span = children[first : max(places) + 1]
        if not 1 < len(span) <= _LONGEST_SPAN or any(page.are_alike(span[0], each) for each in span[1:]):
            return None
        starts = [place for place, child in enumerate(children) if page.are_alike(span[0], child)]
        full = sum(
            len(other := children[start : start + len(span)]) == len(span)
            and all(map(page.are_alike, span, other))
            and all(
                self._counterpart(cell, other[at - first]) for cell, at in zip(cells, places, strict=True)
            )
            for start in starts[:_SAMPLE]
        )
        is_regular = full > 2 and full >= 0.75 * len(starts[:_SAMPLE])
        return Rows(span, [children[start] for start in starts]) if is_regular else None

    def _counterpart(self, cell: int, row: int) -> int:
        """The element of another row that stands where `cell` does, or `ROOT`."""
        page = self._page
        if page.shapes[cell] == page.shapes[row]:
            return row
        like = [
            each for each in page.within(page.of_shape(cell), row)[:_SAMPLE] if page.are_alike(cell, each)
        ]
        place = self._place(cell) if len(like) > 1 else 0
        return min(like, key=lambda each: self._place(each) != place, default=ROOT)

    def _place(self, element: int) -> int:
        place = 0
        while place < _SAMPLE and (element := self._page.previous.get(element, ROOT)):
            place += 1
        return place


def _outermost(page: PageIndex, rows: list[int], model: int) -> list[int]:
    """Without those inside another, nor those around the `model`."""
    kept: list[int] = []
    for row in rows:
        if (row == model or not page.holds(row, model)) and not (kept and page.holds(kept[-1], row)):
            kept.append(row)
    return kept


def _is_numeric(text: str) -> bool:
    return 3 * sum(map(str.isdigit, text)) > len(text)
