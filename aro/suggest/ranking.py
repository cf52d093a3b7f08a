"""Tries the candidates for one field on the page, and ranks those that give its examples."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from math import inf, log2
from typing import NamedTuple

from aro.html.document import Document
from aro.html.element import TEXT
from aro.html.selectors import selector
from aro.suggest.candidates import Candidates
from aro.suggest.cuts import is_same
from aro.suggest.draft import Field
from aro.suggest.example import Example, Run
from aro.suggest.index import PageIndex, Path, index_of, letters, written
from aro.suggest.labels import section_end
from aro.suggest.names import BARE, MEANINGFUL

_MOST_RUNS = 12
_MOST_TRIES = 500  # for each run
_KEPT = 12
_APART = 0.6  # the cost of standing apart from the other fields
_MARGIN = 3.0  # a selector this much worse than the best is of no use, even if that fails elsewhere


class Choice(NamedTuple):
    """A list `is_inexact` if its first items are not just the examples."""

    cost: float
    field: Field
    is_inexact: bool = False


def choices(example: Example, record: Sequence[Example], document: Document, scope: int) -> list[Choice]:
    """The best ways to take the field from `scope`, best first. `record` has the examples for all fields."""
    page = index_of(document.root)
    home = scope or _home(page, record)
    runs = [
        run._replace(cost=run.cost + _APART * (not page.holds(home, run.elements[0])))
        for run in example.runs(scope)
    ]
    found: list[Choice] = []
    for run in sorted(runs)[:_MOST_RUNS]:
        if run.cost < (limit := _limit(found)):
            found += _Trial(page, example, record, run, scope).choices(limit)
            found.sort(key=lambda choice: (choice.cost, len(choice.field.spec)))
    return _distinct(found)


def _limit(found: list[Choice]) -> float:
    return min(found[0].cost + _MARGIN, found[_KEPT].cost if len(found) > _KEPT else inf) if found else inf


def _distinct(found: list[Choice]) -> list[Choice]:
    best: dict[Field, Choice] = {}
    for choice in found:
        best.setdefault(choice.field, choice)
    return list(best.values())[:_KEPT]


def _home(page: PageIndex, record: Sequence[Example]) -> int:
    """The smallest element that shows all the examples. Their copies elsewhere may be about another thing."""
    shown = [
        [each.element for each in example.places[0] if not each.part and each.cost < 1] for example in record
    ]
    shown = list(filter(None, shown))
    if len(shown) < 2:
        return 0
    around = {outer for start in min(shown, key=len)[:_MOST_RUNS] for outer in page.ancestors(start)}
    homes = (outer for outer in around if all(page.within(elements, outer) for elements in shown))
    return min(homes, key=lambda home: page.ends[home] - home, default=0)


class _Trial:
    """Of the selectors for one run."""

    def __init__(
        self, page: PageIndex, example: Example, record: Sequence[Example], run: Run, scope: int
    ) -> None:
        self._page, self._example, self._record, self._run, self._scope = page, example, record, run, scope
        self._elements = list(dict.fromkeys(run.elements))
        self._attribute = run.part if run.part != TEXT else ""

    def choices(self, limit: float) -> Iterator[Choice]:
        run = self._run
        if run.elements[0] == self._scope:
            if self._has_texts(()):
                yield Choice(run.cost + (2 * BARE if run.operations else MEANINGFUL), self._field(()))
            return
        values = [letters(text) for each in self._record for text in each.texts]
        candidates = Candidates(self._page, run.elements, self._scope, self._example.topic, values)
        doubts: dict[tuple[int, ...], float | None] = {}
        taken: list[tuple[tuple[int, ...], set[str]]] = []
        for cost, path in candidates.ranked()[:_MOST_TRIES]:
            if run.cost + cost > limit or len(taken) > 3 * _KEPT:
                break
            matches, steps = self._matches(path), {step.css for step in path}
            if matches not in doubts:
                doubts[matches] = self._doubt(matches)
            is_padded = any(matches == same and fewer <= steps for same, fewer in taken)
            if (doubt := doubts[matches]) is not None and not is_padded and self._has_texts(path):
                taken.append((matches, steps))
                limit = min(limit, run.cost + cost + doubt + _MARGIN)
                is_inexact = self._example.is_list and self._skipped(matches) > 0
                yield Choice(run.cost + cost + doubt, self._field(path), is_inexact)

    def _field(self, path: Path) -> Field:
        css = written(path)
        if self._run.part:
            css += f"@{self._attribute}" if self._attribute else f" > {TEXT}"
        return Field(self._example.name, css.strip() or ":scope", self._run.operations, self._example.is_list)

    def _matches(self, path: Path) -> tuple[int, ...]:
        found = self._page.select(path, self._scope)
        nodes, attribute = self._page.nodes, self._attribute
        return tuple(each for each in found if attribute in nodes[each].attrs) if attribute else tuple(found)

    def _has_texts(self, path: Path) -> bool:
        """An element can have other text nodes before the one that is wanted."""
        if self._run.part != TEXT:
            return True
        texts = selector(self._field(path).selector).values(self._page.nodes[self._scope])
        return len(texts) >= len(self._run.elements) and all(
            letters(wanted) in letters(text) if self._run.operations else is_same(text, wanted)
            for text, wanted in zip(texts, self._example.texts, strict=False)
        )

    def _value(self, element: int) -> str:
        page = self._page
        return page.nodes[element].attrs.sget(self._attribute) if self._attribute else page.text.of(element)

    def _filled(self, matches: Sequence[int]) -> Sequence[int]:
        return [each for each in matches if self._value(each)] if self._value(self._elements[0]) else matches

    def _skipped(self, filled: Sequence[int]) -> int:
        return filled.index(self._elements[-1]) + 1 - len(self._elements)

    def _doubt(self, matches: Sequence[int]) -> float | None:
        """What the other matches add to a selector's cost. None if it does not give the examples."""
        if self._example.is_list:
            return self._list_doubt(matches) if set(self._elements) <= set(matches) else None
        if not matches or matches[0] != self._elements[0]:
            return None
        value = self._value(matches[0])
        rivals = sum(self._value(each) != value for each in islice(matches, 1, 30))
        is_taken = self._run.cost >= 1 and matches[0] in self._foreign
        return (0.6 + 0.3 * log2(rivals) if rivals else 0) + 2 * is_taken

    def _list_doubt(self, matches: Sequence[int]) -> float | None:
        page, elements, filled = self._page, self._elements, self._filled(matches)
        chosen, shapes = set(filled), {page.shapes[each] for each in elements}
        if not chosen.issuperset(elements) or (skipped := self._skipped(filled)) > 2:
            return None
        strays = sum(page.shapes[each] not in shapes for each in filled) / len(filled)
        nested = sum(page.holds(one, two) for one, two in pairwise(filled)) / len(filled)
        values = list(map(self._value, filled))
        is_repeated = len(elements) > 1 and list(pairwise(values)).count((values[0], values[1])) > 1
        missed = sum(each not in chosen for each in self._peers if self._value(each) not in values)
        return (
            3 * skipped
            + 3 * strays
            + 4 * nested
            + 3 * (filled[-1] > self._end)
            + 1.5 * is_repeated  # as when a page has one copy for phones and one for desktops
            + 0.3 * (len(filled) < len(matches))
            + 4 * (not chosen.isdisjoint(self._foreign))
            + 2 * missed / (missed + len(filled))
            + 1.0 * (len(filled) == len(elements) and self._run.part != TEXT)
        )

    @cached_property
    def _end(self) -> int:
        end = section_end(self._page, self._elements[0], self._example.topic)
        return end if end and end > self._elements[-1] else self._page.ends[self._scope]

    @cached_property
    def _foreign(self) -> list[int]:
        """The elements of the other fields."""
        places = (
            place
            for each in self._record
            if each is not self._example
            for one in each.places
            for place in one
        )
        return [place.element for place in places if not place.part and place.cost < 1]

    @cached_property
    def _peers(self) -> list[int]:
        """Elements that look like further items."""
        page, last = self._page, self._elements[-1]
        stop = min([self._end, *(each for each in self._foreign if each > last)])
        after = (each for each in page.of_shape(last) if last < each and page.ends[each] <= stop)
        return [each for each in islice(after, 200) if self._value(each) and page.are_peers(last, each)]
