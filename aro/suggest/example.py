"""One field as the user gave it, and the ways in which its texts can be found on a page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from aro.html.document import Document
from aro.html.element import TEXT
from aro.html.text import text_of
from aro.suggest.index import PageIndex, index_of, letters
from aro.suggest.names import topic_of
from aro.suggest.places import Place, places_of

_MOST_RUNS = 60
_CONTAINERS = ("dl", "ol", "table", "tbody", "ul")


class Run(NamedTuple):
    """A place for each text, in order."""

    cost: float
    elements: list[int]
    part: str
    operations: tuple[str, ...]


class Example:
    def __init__(self, name: str, texts: Sequence[str], document: Document) -> None:
        self.name, self.topic = name, topic_of(name)
        self.texts = [" ".join(text.split()) for text in texts]
        self.is_list = len(texts) > 1
        self.places = [places_of(text, self.topic, document) for text in self.texts]
        self._document, self._page = document, index_of(document.root)

    def runs(self, scope: int) -> list[Run]:
        """Those in `scope`, the cheapest first."""
        page, runs = self._page, []
        firsts, *others = (
            [each for each in places if page.holds(scope, each.element)] for places in self.places
        )
        for first in sorted(firsts, key=lambda place: place.cost)[:_MOST_RUNS]:
            run = [first]
            for places in others:
                following = [place for place in places if _follows(page, run[-1], place)][:_MOST_RUNS]
                if not following:
                    break
                run.append(min(following, key=lambda place: _unlikeness(page, run[-1], place)))
            else:
                runs.append(_run_of(page, run))
        return sorted(runs)

    def widened(self) -> "Example | None":
        """For a list whose examples are only parts of items: the list of which the longest is in an item."""
        page = self._page
        for element, _ in page.text.occurrences(max(map(letters, self.texts), key=len)):
            for item in (element, *page.ancestors(element))[:3]:
                like = [
                    each
                    for each in page.children(page.parents[item])
                    if page.are_alike(item, each) and page.text.size(each)
                ]
                if item in like[: len(self.texts)] and len(like) > 1:
                    return Example(
                        self.name, [text_of(page.nodes[each]) for each in like[:2]], self._document
                    )
        return None


def _follows(page: PageIndex, one: Place, other: Place) -> bool:
    is_later = other.element >= (one.element if one.part == TEXT else page.ends[one.element])
    is_alike = one.operations == other.operations or max(one.cost, other.cost) < 1
    return is_later and one.part == other.part and (is_alike or not (one.operations and other.operations))


def _unlikeness(page: PageIndex, one: Place, other: Place) -> tuple[int, bool, bool, bool, float]:
    return (
        -page.common_ancestor([one.element, other.element]),
        page.shapes[one.element] != page.shapes[other.element],
        page.tags[one.element] != page.tags[other.element],
        page.tags[other.element] in _CONTAINERS,
        other.cost,
    )


def _run_of(page: PageIndex, places: list[Place]) -> Run:
    elements, part, text = [place.element for place in places], places[0].part, page.text
    dearest = max(places, key=lambda place: (bool(place.operations), place.cost))
    is_agreed = all(place.operations == dearest.operations for place in places)
    cost = max(place.cost for place in places) + 2 * page.is_aside(elements[0])
    if len(places) > 1:
        gap = max(text.starts[two] - text.stops[one] for one, two in pairwise(elements)) if not part else 0
        is_mixed = len({page.shapes[each] for each in elements}) > 1
        cost += 0.5 * (gap > 3) + is_mixed * (1 + 4 * (gap > 200)) + 2 * (not is_agreed and dearest.cost >= 1)
        are_siblings = len({page.parents[each] for each in elements}) == 1
        cost += 0.5 * (gap > 0 and are_siblings)  # words in a sentence
        cost += 0.8 * (part == TEXT and len(set(elements)) > 1)  # a link in an item would split it
        cost += 2 * any(page.tags[each] in _CONTAINERS for each in elements)
    return Run(cost, elements, part, dearest.operations if is_agreed or dearest.cost >= 1 else ())
