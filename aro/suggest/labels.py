"""The words that a page puts before a value, such as `ISBN` in a table or the heading of a section."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from aro.html.tags import names
from aro.html.text import text_of
from aro.suggest.index import ROOT, PageIndex
from aro.suggest.names import words_of

SUBHEADINGS = names("h2 h3 h4 h5 h6")
LABEL = re.compile(r"[^\W\d_]{2,16}(?: [^\W\d_]{1,12}| #)?: ?(?!/)")  # at the start of a text: `Salary: `
_LONGEST = 40
_FARTHEST = 4  # siblings back
_TAGS = SUBHEADINGS | names("b dt label legend strong summary th")
_CLASS_WORDS = names("head header heading key label term title")
_WORDS = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ./-](?=[^\W\d_]))*(?:-\d\d\b)?")


class Label(NamedTuple):
    text: str
    is_named: bool  # it has the field's name
    is_sure: bool  # it is marked as a label, and is not just some heading


def label_in(page: PageIndex, element: int, topic: frozenset[str], *, alone: bool) -> Label | None:
    """The label that an element is if it stands `alone`, or else starts with."""
    if not 0 < page.text.size(element) <= (_LONGEST if alone else 5 * _LONGEST):
        return None
    node, tag = page.nodes[element], page.tags[element]
    found = _WORDS.match(text := text_of(node))
    if not found or len(found[0]) > _LONGEST or found[0] not in " ".join(node.text().split()):
        return None
    rest = text[found.end() :].lstrip()
    has_colon = rest.startswith((":", "："))
    is_named = bool(words_of(found[0]) & topic) and len(words_of(found[0])) < 3
    is_marked = tag in _TAGS or any(name.words & _CLASS_WORDS for name in page.names(element))
    is_first_cell = tag == "td" and element not in page.previous
    is_label = (
        (len(rest) == 1 or not alone) if has_colon else alone and (is_named or is_marked or is_first_cell)
    )
    return Label(found[0], is_named, has_colon or tag in ("th", "dt")) if is_label else None


def siblings_before(page: PageIndex, element: int) -> Iterator[int]:
    """The nearest first, and no further back than a heading."""
    for _ in range(_FARTHEST):
        if not (element := page.previous.get(element, ROOT)):
            return
        yield element
        if page.tags[element] in SUBHEADINGS:
            return


def section_end(page: PageIndex, item: int, topic: frozenset[str]) -> int | None:
    """The heading that ends the section of a list's first item. Lesser headings only divide a list."""
    for element in (item, *islice(page.ancestors(item), _FARTHEST)):
        for before in siblings_before(page, element):
            label = label_in(page, before, topic, alone=True) if page.tags[before] in SUBHEADINGS else None
            if label and (label.is_named or page.tags[before] == "h2"):
                later = (each for each in page.children(page.parents[before]) if each > element)
                return next((each for each in later if page.tags[each] == page.tags[before]), None)
    return None
