"""Where on a page an example is."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from aro.html.document import Document
from aro.html.element import TEXT
from aro.html.text import text_of
from aro.suggest.cuts import LONGEST_TYPED, cut, is_day, is_number, link_cut, price_cut
from aro.suggest.index import index_of, letters
from aro.suggest.names import is_generated

_MOST_OCCURRENCES = 300
_MOST_AROUND = 200  # letters in an element, besides those of the example
_LEVELS = 5
_LINKS = ("href", "src", "data-src", "poster")
_ATTRIBUTE_COSTS = {
    "content": 0.3,
    "datetime": 0.0,
    "title": 1.0,
    "value": 1.0,
    "alt": 2.5,
    "aria-label": 2.5,
}
_NO_VALUES = ("class", "style", "id", "name", "property", "itemprop", "rel", "type", "width", "height")


class Place(NamedTuple):
    """`part` is an attribute's name, `#text` for a text node of the element, or empty for all its text."""

    element: int
    part: str
    operations: tuple[str, ...]
    cost: float


def places_of(example: str, topic: frozenset[str], document: Document) -> list[Place]:
    """In document order."""
    page = index_of(document.root)
    found = {*_in_text(example, topic, document), *_in_attributes(example, topic, document)}
    found = found or set(_in_classes(example, topic, document))
    return sorted(
        place._replace(cost=place.cost + 0.7 * (place.element in page.text.hidden and not place.part))
        for place in found
    )


def _in_text(example: str, topic: frozenset[str], document: Document) -> Iterator[Place]:
    page, wanted = index_of(document.root), letters(example)
    size, longest = page.text.size, len(wanted) + _MOST_AROUND
    read = cache(lambda text: cut(text, example, topic, document))
    occurrences = nsmallest(
        10 * _MOST_OCCURRENCES, page.text.occurrences(wanted), key=lambda each: size(each[0])
    )
    for element, node in occurrences[:_MOST_OCCURRENCES]:
        is_one_of_several = len(wanted) <= len(letters(node.text_content or "")) < min(size(element), longest)
        if is_one_of_several and (found := read(text_of(node))):
            yield Place(element, TEXT, found.operations, found.cost + 1)
    inner = [element for element, _ in occurrences if size(element) <= longest]
    inner = inner[: max(_MOST_OCCURRENCES, sum(size(element) == size(inner[0]) for element in inner))]
    if not wanted or is_day(example) or is_number(example):
        inner += _written_otherwise(example, document)
    # What is around an element may have a better name, and little more text.
    around = {
        outer: size(outer) > size(element)
        for element in inner[:_MOST_OCCURRENCES]
        for outer in islice(page.ancestors(element), _LEVELS)
        if size(outer) <= size(element) + _MOST_AROUND / 10
    }
    for element, is_wider in (around | dict.fromkeys(inner, False)).items():
        found = read(text_of(node := page.nodes[element]))
        if not found or (is_wider and found.operations):
            found = price_cut(node, example, topic, document) or found
        if found:
            yield Place(element, "", found.operations, found.cost + is_wider)


def _written_otherwise(example: str, document: Document) -> list[int]:
    """Elements that may hold this day or number in another form, or this text that has no letters."""
    page = index_of(document.root)
    if not letters(example):
        nodes = document.root.traverse(include_text=True)
        found = (node.parent for node in nodes if example in (node.text_content or ""))
        return [page.number(node) for node in islice(found, _MOST_OCCURRENCES) if node]
    digits = example[:4] if is_day(example) else letters(example.rstrip("0") if "." in example else example)
    short = (each for each, _ in page.text.occurrences(digits) if page.text.size(each) < LONGEST_TYPED)
    day = example[-2:].lstrip("0") if is_day(example) else ""
    return list(islice((each for each in short if day in page.text.of(each)), _MOST_OCCURRENCES))


def _in_attributes(example: str, topic: frozenset[str], document: Document) -> Iterator[Place]:
    sign = _sign_of(example)
    found = (each for each in index_of(document.root).attributes if sign in each[2].lower())
    places = (
        _in_attribute(*each, example, topic, document) for each in islice(found, 10 * _MOST_OCCURRENCES)
    )
    return islice(filter(None, places), _MOST_OCCURRENCES)


def _sign_of(example: str) -> str:
    """A piece that any form of the example has: the end of a URL, a number's digits, or a long word."""
    if is_number(example) and "." in example:
        return example.rstrip("0").rstrip(".")
    pieces: list[str] = re.findall(r"[^\W_]+", example.rstrip("/").rpartition("/")[2]) or [example]
    return max(pieces, key=len).lower()


def _in_attribute(
    element: int, name: str, value: str, example: str, topic: frozenset[str], document: Document
) -> Place | None:
    if name in _NO_VALUES or is_generated(name):
        return None
    if (name in _LINKS or "://" in example) and (found := link_cut(value, example, document)):
        return Place(element, name, *found)
    spare = _MOST_AROUND / 3 if name in _ATTRIBUTE_COSTS else 2
    if (
        name in _LINKS
        or len(value) > len(example) + spare
        or not (found := cut(value, example, topic, document))
    ):
        return None
    return Place(element, name, found.operations, found.cost + _ATTRIBUTE_COSTS.get(name, 2))


def _in_classes(example: str, topic: frozenset[str], document: Document) -> Iterator[Place]:
    """As in `class="star-rating Three"`."""
    page = index_of(document.root)
    for element in page.matching(f".{example}")[:_MOST_OCCURRENCES] if not is_generated(example) else ():
        if found := cut(page.nodes[element].attrs.sget("class"), example, topic, document):
            yield Place(element, "class", *found)


def nearest_text(example: str, document: Document) -> str | None:
    """The text of an element that is most like the example."""
    page, wanted = index_of(document.root), letters(example)[:200]
    text = page.text
    pieces = {wanted[start : start + 3] for start in range(max(1, len(wanted) - 2))}
    size = len(letters(example))
    texts = {
        text.of(each)[:200]: each
        for each in range(1, len(page.nodes))
        if size / 3 <= text.size(each) <= 3 * size and text.size(each)
    }
    likely = sorted(
        texts, key=lambda each: -sum(piece in each for piece in pieces) / (len(each) + len(wanted))
    )
    near = get_close_matches(wanted, likely[:30], 1, 0.5)
    return text_of(page.nodes[texts[near[0]]]) if near else None
