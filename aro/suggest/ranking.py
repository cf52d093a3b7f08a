"""Tries the candidates for one field on the page, and ranks those that give its examples."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from math import log2
from typing import NamedTuple

from aro.html.document import Document
from aro.html.element import TEXT
from aro.html.selectors import selector
from aro.suggest.candidates import Candidates
from aro.suggest.cuts import is_same
from aro.suggest.draft import Field
from aro.suggest.index import PageIndex, Path, index_of, letters, written
from aro.suggest.names import topic_of
from aro.suggest.places import Place, places_of

_MOST_PLACES = 12
_MOST_TRIES = 400  # for each place
_KEPT = 12
_APART = 0.6
_MARGIN = 3.0  # a selector this much worse than the best is of no use, even if that fails elsewhere


class Example:
    """A field's name and texts, with the places where each text is."""

    def __init__(self, name: str, texts: Sequence[str], document: Document) -> None:
        self.name, self.topic = name, topic_of(name)
        self.texts = [" ".join(text.split()) for text in texts]
        self.is_list = len(texts) > 1
        self.places = [places_of(text, self.topic, document) for text in self.texts]

    def runs(self, page: PageIndex, scope: int) -> list[tuple[float, list[Place]]]:
        """The ways to find all the texts in `scope`, in order and by the same operations. The cheapest first."""
        runs = []
        for first in self.places[0]:
            run = [first] if page.holds(scope, first.element) else []
            for places in self.places[1:]:
                following = (
                    place
                    for place in places
                    if run and page.holds(scope, place.element) and _follows(page, run[-1], place)
                )
                best = min(following, key=lambda place: _unlikeness(page, run[-1], place), default=None)
                run = [*run, best] if best else []
            runs += [(_cost_of(page, run), run)] if run else []
        return sorted(runs)


def _follows(page: PageIndex, one: Place, other: Place) -> bool:
    is_later = other.element >= (one.element if one.part == TEXT else page.ends[one.element])
    is_alike = one.operations == other.operations or not (one.operations and other.operations)
    return is_later and one.part == other.part and is_alike


def _unlikeness(page: PageIndex, one: Place, other: Place) -> tuple[int, bool, bool, float]:
    return (
        -page.common_ancestor([one.element, other.element]),
        page.shapes[one.element] != page.shapes[other.element],
        page.tags[one.element] != page.tags[other.element],
        other.cost,
    )


class Choice(NamedTuple):
    cost: float
    field: Field


def choices(example: Example, record: Sequence[Example], document: Document, scope: int) -> list[Choice]:
    """The best ways to take the field from `scope`, best first. `record` has the examples for all fields."""
    page = index_of(document.root)
    others = [other for other in record if other is not example]
    home = _home(page, record, scope)
    values = [letters(text) for each in (example, *others) for text in each.texts]
    runs = sorted(
        (cost + _APART * (not page.holds(home, run[0].element)), run)
        for cost, run in example.runs(page, scope)
    )
    found: dict[str, Choice] = {}
    best = float("inf")
    for base, run in runs[:_MOST_PLACES]:
        trial = _Trial(page, example, others, run, scope)
        if run[0].element == scope:
            field = trial.field(())
            found[field.spec] = Choice(base + 2, field)
            continue
        elements = [place.element for place in run]
        for cost, path in (
            Candidates(page, elements, scope, example.topic, values).ranked()[:_MOST_TRIES]
            if base < best + _MARGIN
            else ()
        ):
            if base + cost > best + (_MARGIN if len(found) < 3 * _KEPT else 0):
                break
            if (doubt := trial.doubt(path)) is not None:
                choice = Choice(base + cost + doubt, trial.field(path))
                if choice.cost < found.get(choice.field.spec, choice._replace(cost=float("inf"))).cost:
                    found[choice.field.spec], best = choice, min(best, choice.cost)
    return sorted(found.values(), key=lambda choice: (choice.cost, len(choice.field.spec)))[:_KEPT]


def _home(page: PageIndex, record: Sequence[Example], scope: int) -> int:
    """The smallest element that shows all the examples. Their copies elsewhere may be about something else."""
    shown = [
        [place.element for place in example.places[0] if not place.part and place.cost < 1]
        for example in record
    ]
    shown = [elements for elements in shown if elements]
    if len(shown) < 2 or scope:
        return scope
    homes = (
        next(
            (
                each
                for each in page.ancestors(start)
                if all(page.within(elements, each) for elements in shown)
            ),
            scope,
        )
        for start in min(shown, key=len)[:_MOST_PLACES]
    )
    return min(homes, key=lambda home: page.ends[home] - home)


def _cost_of(page: PageIndex, run: list[Place]) -> float:
    cost = max(place.cost for place in run) + 1.5 * page.is_aside(run[0].element)
    cost += 2 * any(page.tags[place.element] in ("ul", "ol") for place in run[1:])
    return cost + any(page.shapes[one.element] != page.shapes[two.element] for one, two in pairwise(run))


class _Trial:
    def __init__(
        self, page: PageIndex, example: Example, others: Sequence[Example], run: list[Place], scope: int
    ) -> None:
        self._page, self._example, self._run, self._scope = page, example, run, scope
        self._elements = list(dict.fromkeys(place.element for place in run))
        self._part = run[0].part
        self._foreign = [
            place.element
            for other in others
            for places in other.places
            for place in places
            if not place.part and not place.operations
        ]
        self._doubts: dict[tuple[int, ...], float | None] = {}

    def field(self, path: Path) -> Field:
        css = written(path)
        if self._part == TEXT:
            css = f"{css} > {TEXT}".strip()
        elif self._part:
            css += f"@{self._part}"
        operations = max((place.operations for place in self._run), key=len)
        return Field(self._example.name, css or ":scope", operations, self._example.is_list)

    def doubt(self, path: Path) -> float | None:
        """What the path's other matches add to its cost. None if it does not give the examples."""
        matches = self._page.select(path, self._scope)
        if self._part and self._part != TEXT:
            matches = [each for each in matches if self._part in self._page.nodes[each].attrs]
        key = tuple(matches)
        if key not in self._doubts:
            self._doubts[key] = self._of_list(matches) if self._example.is_list else self._of_value(matches)
        doubt = self._doubts[key]
        return None if doubt is None or (self._part == TEXT and not self._has_texts(path)) else doubt

    def _has_texts(self, path: Path) -> bool:
        texts = selector(self.field(path).selector).values(self._page.nodes[self._scope])
        return len(texts) >= len(self._run) and all(
            letters(wanted) in letters(text) if place.operations else is_same(text, wanted)
            for text, wanted, place in zip(texts, self._example.texts, self._run, strict=False)
        )

    def _of_value(self, matches: list[int]) -> float | None:
        if matches[:1] != self._elements:
            return None
        value = self._value(matches[0])
        rivals = sum(self._value(each) != value for each in islice(matches, 1, 30))
        return 0.6 + 0.3 * log2(rivals) if rivals else 0

    def _value(self, element: int) -> str:
        if self._part and self._part != TEXT:
            return self._page.nodes[element].attrs.sget(self._part)
        return self._page.text.of(element)

    def _of_list(self, matches: list[int]) -> float | None:
        page, elements = self._page, self._elements
        filled = [each for each in matches if self._value(each)] if self._value(elements[0]) else matches
        if not set(elements) <= set(filled):
            return None
        skipped = filled.index(elements[-1]) + 1 - len(elements)
        if skipped > 2:
            return None
        shapes = {page.shapes[each] for each in elements}
        strays = sum(page.shapes[each] not in shapes for each in filled) / len(filled)
        nested = sum(page.holds(one, two) for one, two in pairwise(filled)) / len(filled)
        chosen = set(filled)
        missed = sum(each not in chosen for each in self._peers)
        return (
            3 * skipped
            + 3 * strays
            + 4 * nested
            + 0.3 * (len(filled) < len(matches))
            + 4 * any(each in chosen for each in self._foreign)
            + 2 * missed / (missed + len(filled))
            + 1.0 * (len(filled) == len(elements) and self._part != TEXT)
        )

    @cached_property
    def _peers(self) -> list[int]:
        """Elements that look like further items."""
        page, last = self._page, self._elements[-1]
        after = [
            each for each in page.of_shape(last) if last < each < page.ends[self._scope] and self._value(each)
        ]
        stop = min((each for each in self._foreign if each > last), default=len(page.nodes))
        return [each for each in after[:200] if page.ends[each] <= stop and page.are_peers(last, each)]
