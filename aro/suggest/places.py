"""Where on a page an example is."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from aro.html.document import Document
from aro.html.element import TEXT
from aro.html.text import text_of
from aro.suggest.cuts import LONGEST_TYPED, Cut, cut, is_day, is_number, link_cut
from aro.suggest.index import index_of, letters
from aro.suggest.names import is_generated

_MOST_OCCURRENCES = 300
_MOST_AROUND = 200  # letters in an element, besides those of the example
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
    """`part` is an attribute's name, `#text` for one of the element's own text nodes, or empty for its text."""

    element: int
    part: str
    operations: tuple[str, ...]
    cost: float


def places_of(example: str, topic: frozenset[str], document: Document) -> list[Place]:
    """In document order."""
    page = index_of(document.root)
    found = {*_in_text(example, topic, document), *_in_attributes(example, topic, document)}
    return sorted(
        place._replace(cost=place.cost + 0.7 * (place.element in page.text.hidden and not place.part))
        for place in found
    )


def _in_text(example: str, topic: frozenset[str], document: Document) -> Iterator[Place]:
    page, wanted = index_of(document.root), letters(example)
    text = page.text
    occurrences = [
        each
        for each in text.occurrences(wanted)
        if text.size(each[0]) <= len(wanted) + _MOST_AROUND or letters(each[1].text_content or "") == wanted
    ]
    occurrences.sort(key=lambda each: text.size(each[0]))
    inner = [element for element, _ in occurrences[:_MOST_OCCURRENCES]]
    for element, node in occurrences[:_MOST_OCCURRENCES]:
        if text.size(element) > len(letters(node.text_content or "")) >= len(wanted):
            if found := cut(text_of(node), example, topic, document):
                yield Place(page.number(node.parent or node), TEXT, found.operations, found.cost + 1)
    if not wanted or is_day(example) or is_number(example):
        inner += _written_otherwise(example, document)
    seen: set[int] = set()
    for innermost in inner:
        for element in (innermost, *islice(page.ancestors(innermost), 5)):
            is_wider = text.size(element) > text.size(innermost)
            if element in seen or text.size(element) > (
                text.size(innermost) + 20 if is_wider else len(wanted) + _MOST_AROUND
            ):
                break
            seen.add(element)
            if found := cut(text_of(page.nodes[element]), example, topic, document):
                yield Place(element, "", found.operations, found.cost + 0.3 * is_wider)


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
    page = index_of(document.root)
    sign = (
        max(example.lower().replace("/", " ").split(), key=len)[:10]
        if "/" not in example
        else example.rstrip("/").rpartition("/")[2].lower()[:10]
    )
    if is_number(example) and "." in example:
        sign = example.rstrip("0").rstrip(".")
    found = ((element, name, value) for element, name, value in page.attributes if sign in value.lower())
    for element, name, value in islice(found, 10 * _MOST_OCCURRENCES):
        if name in _NO_VALUES or is_generated(name):
            continue
        result: Cut | None = (
            link_cut(value, example, document) if name in _LINKS or "://" in example else None
        )
        if result:
            yield Place(element, name, *result)
        elif name not in _LINKS and len(value) <= len(example) + (
            _MOST_AROUND / 3 if name in _ATTRIBUTE_COSTS else 2
        ):
            if result := cut(value, example, topic, document):
                yield Place(element, name, result.operations, result.cost + _ATTRIBUTE_COSTS.get(name, 2))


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
