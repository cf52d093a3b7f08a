"""Lists that have no element around each record: a guide under its headings, and a glossary."""

import re
from collections import defaultdict

from aro.extract.cues import MONEY
from aro.html.document import Document
from aro.html.selectors import selector
from aro.html.tags import HEADINGS
from aro.html.text import text_of
from aro.suggest.draft import Draft, Field
from aro.suggest.unaided import types
from aro.suggest.unaided.boxes import Box, page_title
from aro.suggest.unaided.row_selector import row_selector

_FEWEST = 5
_LONGEST_PRICE = 50
_NUMBER = r"^\s*(#\d+|\d+[.):])\s"
_ANNOUNCES_LIST = re.compile(r"^(?:the )?\d{1,3} |\b(?:best|top \d+)\b", re.IGNORECASE)
_ASKS = re.compile(r"^(?:how|what|why|when|which|faqs?|frequently)\b|\?$", re.IGNORECASE)


def numbered_headings(boxes: list[Box]) -> list[Box]:
    """Each has its own number. Numbers that start again are those of a manual's chapters."""
    for headings in _like_headings(boxes):
        numbered = [box for box in headings if re.match(_NUMBER, text_of(box.node))]
        numbers = {re.findall(r"\d+", text_of(box.node))[0] for box in numbered}
        if len(numbers) >= max(_FEWEST, 0.6 * len(numbered)):
            return numbered
    return []


def listed_headings(boxes: list[Box]) -> list[Box]:
    """Those that are links, or else those of a page whose title announces a list."""
    groups = [
        group
        for group in _like_headings(boxes)
        if group[0].parent and any(each.tag == "p" for each in group[0].parent.children[:50])
    ]
    for headings in groups:
        if len(linked := [box for box in headings if box.links and box.weight > 0.9]) >= _FEWEST:
            return linked
    title = page_title(boxes)
    for headings in groups if title and _ANNOUNCES_LIST.search(text_of(title.node)) else ():
        named = [box for box in headings if not _ASKS.search(text_of(box.node))]
        if len(named) >= max(_FEWEST, 0.7 * len(headings)):
            return named
    return []


def _like_headings(boxes: list[Box]) -> list[list[Box]]:
    groups = defaultdict(list)
    for box in boxes:
        if box.tag in HEADINGS and box.size:
            groups[box.tag, box.depth].append(box)
    return sorted((group for group in groups.values() if len(group) >= _FEWEST), key=len, reverse=True)


def heading_draft(document: Document, boxes: list[Box], headings: list[Box]) -> Draft | None:
    """A record for each heading, with the first paragraph after it, and the price if that comes first."""
    if not headings:
        return None
    each = row_selector(document, boxes, headings)
    is_exact = each and len(selector(each).nodes(document.root)) == len(headings)
    if not (is_exact and ":" not in str(each)) and all(
        re.match(_NUMBER, box.node.text()) for box in headings
    ):
        each = f"//{headings[0].tag}[re:test(., '{_NUMBER}')]"
    if not each:
        return None
    has_sibling = all(selector("~ p").nodes(box.node) for box in headings[:_FEWEST])
    first, second = ("~ p", "~ p ~ p") if has_sibling else ("./following::p[1]", "./following::p[2]")
    texts = [selector(first).first(box.node) or "" for box in headings[:_FEWEST]]
    fields = [Field("title", ":scope")]
    if all(len(text) < _LONGEST_PRICE and MONEY.search(text) for text in texts):
        fields += [Field("price", first, types.PRICE), Field("description", second)]
    else:
        fields.append(Field("description", first))
    if sum(bool(box.links) for box in headings) > len(headings) / 2:
        fields.append(Field("url", "a@href", types.URL))
    return Draft(tuple(fields), each)


def definitions_draft(document: Document, boxes: list[Box]) -> Draft | None:
    """A glossary: each `dt`, with the `dd` that follows it."""
    terms = [box.before for box in boxes if box.tag == "dd" and box.before and box.before.tag == "dt"]
    distinct = {text_of(term.node) for term in terms}  # terms that repeat are the labels of rows
    if len(distinct) < max(_FEWEST, 0.7 * len(terms)) or not (each := row_selector(document, boxes, terms)):
        return None
    return Draft((Field("term", ":scope"), Field("definition", "+ dd")), each, noun="term")
