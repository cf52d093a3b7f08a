"""Names for fields and records, from the words in a page's markup."""

import re
from collections.abc import Container

from aro.html.tags import names
from aro.suggest.names import is_generated
from aro.suggest.unaided import types
from aro.suggest.unaided.boxes import TEST_ATTRIBUTES, Box, words_of
from aro.suggest.unaided.columns import Column

# In order of precedence.
_FIELD_WORDS = """
    author brand vendor manufacturer location company seller address city venue salary sku isbn reviews
    rating score votes comments stock availability discount duration year category topic genre tags tag
    badge subtitle excerpt summary description color colors size fit difficulty level country status type
    rank source date time
""".split()  # noqa: SIM905
_SYNONYMS = {
    **dict.fromkeys(("desc", "dek", "teaser", "snippet", "blurb", "intro", "abstract"), "description"),
    **dict.fromkeys(("categories", "cat", "kicker", "eyebrow"), "category"),
    "stars": "rating",
    "colour": "color",
    "headquarters": "location",
    "review": "reviews",
    "comment": "comments",
    **dict.fromkeys(("authors", "byline"), "author"),
}
_SIGNS = {"#": "number", "№": "number", "%": "percent", "+/-": "change", "±": "change"}
_STYLING = names(
    """active block body bold bottom box btn button caption card cell center clearfix col column container
    content copy data flex font grid group heading hidden icon info inline inner item items label large lead
    left light link list main medium meta muted normal outer primary relative absolute right root row
    secondary small span strong text top truncate underline uppercase value visible wrap wrapper title name
    price"""
)
_TELLING = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "reviews": r"\( ?\d[\d,.]{0,2}(?:,\d{3}|\.?\dk)? ?\)"
        r"|\(?[\d,.]+k? (?:reviews?|ratings?|avis|bewertungen)\)?",
        "comments": r"[\d,.]+ comments?",
        "rating": r"(?:rated |rating:? )?\d(?:[.,]\d+)? ?(?:out of|/) ?(?:5|10)\b.*|[★☆]{5}",
        "rank": r"#\d{1,3}|\d{1,3}\.",
        "discount": r"[-–−]\d+ ?%|\(?(?:up to )?\d+ ?% off\)?|save \W?\d[\d.,]* ?%?",
        "availability": r".*\b(?:(?:in|en|out of) stock|sold out|auf lager)\b.*",
        "author": r"by \D+",
        "duration": r"\d+[ -]?(?:min|minutes?|hours?|weeks?)(?: read)?|(?:\d+h ?)\d+m|\d+:\d\d:\d\d",
    }.items()
}
_FOLDERS = {
    "author": re.compile(r"/(?:authors?|by|users?|profiles?|contributors?)/"),
    "brand": re.compile(r"/(?:brands?|vendors?|manufacturers?)\b"),
    "category": re.compile(r"/(?:[a-z]+-)?(?:category|categories|topics?|sections?|tags?)/"),
}
_AMOUNT = re.compile(r"\d[\d.,]* ([A-Za-z]{3,12})")
_CODE = re.compile(r"^\S*\d\S*$|(?i:sku|item|model)|#|^[A-Z-]+$")
_NOUNS = "book product job post article story quote recipe course video movie listing offer review"


def name_for(column: Column, language: str | None) -> str | None:
    """By what its values plainly are, or else by the markup, or else by where they link to."""
    texts = list(filter(None, column.texts))
    for name, pattern in _TELLING.items():
        if sum(bool(pattern.fullmatch(text)) for text in texts if len(text) < 60) > 0.7 * len(texts):
            return name
    units = {found[1].lower() if (found := _AMOUNT.fullmatch(text)) else "" for text in texts}
    if len({unit.removesuffix("s") for unit in units}) == 1 and all(units):
        return max(units, key=len)  # `3 beds`
    row, cell = next(iter(column.cells.items()))
    marked = _name_from_markup(cell, row)
    if marked == "sku" and not all(map(_CODE.search, texts)):
        marked = None  # a class such as `sku-feature` is about the product, and not its code
    if marked == "rating" and all(map(str.isdecimal, texts)) and any(len(text) > 2 for text in texts):
        return "reviews"
    if any(each.tag == "time" for each in column.path):
        return "date"
    if marked in (None, "status", "time") and types.operations_for("", texts, language) == types.DATE:
        return "date"
    if marked in _FIELD_WORDS:
        return marked
    links = [link.href for each in column.cells.values() if (link := each.link) and link.size == each.size]
    for name, pattern in _FOLDERS.items():
        if column.length < 40 and sum(bool(pattern.search(link)) for link in links) > 0.7 * len(texts):
            return name
    if column.length <= 70 or cell.node.attrs.get("itemprop"):
        return marked
    # Some cards put all their text in the caption, and then it is no caption of the picture.
    captions = (each for each in column.path if each.tag == "figcaption" or "caption" in each.classes)
    return "caption" if any(each.headings < row.headings for each in captions) else "description"


def _name_from_markup(box: Box, row: Box) -> str | None:
    """From the element itself, or a wrapper that holds nothing else."""
    wrappers = [box, *(each for each in box.around() if each.size == box.size and each.depth > row.depth)]
    for each in wrappers:
        if name := slug(each.node.attrs.get("itemprop") or ""):
            return _SYNONYMS.get(name, name)
        # In `review-card__date`, only the last part is about this element. `text-size-2` is about its look.
        own = (re.split("__(?=[a-z]{3})", name)[-1] for name in each.classes if not _is_styling(name))
        words = words_of(" ".join([*own, *map(each.node.attrs.sget, TEST_ATTRIBUTES)])) - row.words
        words = frozenset(_SYNONYMS.get(word, word) for word in words)
        if "rating" in words and words & {"count", "num"}:
            return "reviews"
        if known := next((word for word in _FIELD_WORDS if word in words), None):
            return known
    if len(box.classes) == 1 and not is_generated(box.classes[0]) and not _is_styling(box.classes[0]):
        word = re.split("[-_]", box.classes[0])[-1]
        return word if word.isalpha() and word.islower() and len(word) > 3 and word not in _STYLING else None
    return None


def is_known(name: str) -> bool:
    """Whether a key in a page's data has a word that people use for a field."""
    words = {_SYNONYMS.get(word, word) for word in name.split("_")} - {"type", "status", "time"}
    return not words.isdisjoint(_FIELD_WORDS)


def _is_styling(name: str) -> bool:
    return bool(re.match(r"(?:[a-z]{1,2}|text|font|bg|has|color|type|align|justify|items)-|.*--", name))


def slug(label: str) -> str:
    """`Unit price:` and `unitPrice` are both `unit_price`."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", label[:100]).lower())
    return "_".join(list(dict.fromkeys(words))[:4])


def column_name(header: str, number: int, taken: Container[str]) -> str:
    return unused(slug(header) or _SIGNS.get(header) or f"column_{number}", taken)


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
