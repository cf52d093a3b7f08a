"""Names for fields and records, from the words in a page's markup."""

import re
from collections.abc import Container

from aro.html.tags import names
from aro.suggest.names import is_generated
from aro.suggest.unaided.boxes import Box, words_of

# In order of precedence.
_FIELD_WORDS = """
    author byline brand vendor manufacturer company seller location address city venue salary sku isbn
    reviews rating score votes comments stock availability discount duration year category topic genre tags
    tag badge subtitle excerpt summary description color colors size level status type rank source date time
"""
_SYNONYMS = {
    **dict.fromkeys(("desc", "dek", "teaser", "snippet", "blurb", "intro", "abstract"), "description"),
    **dict.fromkeys(("categories", "cat", "kicker", "eyebrow"), "category"),
    "stars": "rating",
    "review": "reviews",
    "comment": "comments",
    "authors": "author",
}
_STYLING = names(
    """active block body bold bottom box btn button caption card cell center clearfix col column container
    content copy data flex font grid group heading hidden icon info inline inner item items label large lead
    left light link list main medium meta muted normal outer primary relative absolute right root row
    secondary small span strong text top truncate underline uppercase value visible wrap wrapper title name
    price"""
)
_NOUNS = """
    book product job post article story quote recipe course video movie listing offer review
"""


def name_from_markup(box: Box, row: Box) -> str | None:
    """From the element itself, or a wrapper that holds nothing else."""
    wrappers = [box, *(each for each in box.around() if each.size == box.size and each.depth > row.depth)]
    for each in wrappers:
        if name := slug(each.node.attrs.get("itemprop") or ""):
            return name
        # In `review-card__date`, only the last part is about this element. `text-size-2` is about its look.
        own = (re.split("__(?=[a-z]{3})", name)[-1] for name in each.classes if not _is_styling(name))
        words = words_of(" ".join([*own, each.node.attrs.get("data-testid") or ""])) - row.words
        words = frozenset(_SYNONYMS.get(word, word) for word in words)
        if "rating" in words and words & {"count", "num"}:
            return "reviews"
        if known := next((word for word in _FIELD_WORDS.split() if word in words), None):
            return known
    if len(box.classes) == 1 and not is_generated(box.classes[0]) and not _is_styling(box.classes[0]):
        word = re.split("[-_]", box.classes[0])[-1]
        return word if word.isalpha() and word.islower() and len(word) > 3 and word not in _STYLING else None
    return None


def _is_styling(name: str) -> bool:
    return bool(re.match(r"(?:[a-z]{1,2}|text|font|bg|has|color|type|align|justify|items)-|.*--", name))


def slug(label: str) -> str:
    """`Unit price:` and `unitPrice` are both `unit_price`."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", label[:100]).lower())
    return "_".join(words[:4])


def unused(name: str, taken: Container[str]) -> str:
    """`id` would make records with the same value replace each other, and `each` would ask for rows."""
    name = f"item_{name}" if name in ("id", "each") else name
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def noun_for(row: Box) -> str | None:
    return next((noun for noun in _NOUNS.split() if noun in row.words), None)
