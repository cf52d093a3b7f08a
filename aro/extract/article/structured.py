"""Content that a page gives as JSON-LD rather than as text."""

import re

from aro.extract.article.outline import Outline, Passage, one_line
from aro.extract.article.text import as_text
from aro.extract.json_ld import as_list, entities, sole_product
from aro.html.document import Document
from aro.values import Value, text

_DETAILS = {
    "Product": ("name",),
    "Description": ("description",),
    "Brand": ("brand", "name"),
    "SKU": ("sku",),
    "Availability": ("offers", "availability"),
    "Rating": ("aggregateRating", "ratingValue"),
    "Reviews": ("aggregateRating", "reviewCount"),
}


def product_details(document: Document, shown: str) -> dict[str, str]:
    """The details that the `shown` text lacks."""
    entity = sole_product(document)
    details = {name: one_line(_plain(_at(entity, *path))) for name, path in _DETAILS.items()}
    details["Availability"] = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", details["Availability"].rpartition("/")[2])
    if price := _at(entity, "offers", "price") or _at(entity, "offers", "lowPrice"):
        details["Price"] = one_line(f"{price} {_at(entity, 'offers', 'priceCurrency')}")
    shown = _letters(shown)
    return {
        name: value
        for name, value in details.items()
        if value and (value[0].isdigit() or _letters(value[:60]) not in shown)
    }


def _letters(text: str) -> str:
    """A page and its JSON-LD often differ in quotation marks and spaces."""
    return re.sub(r"\W+", "", text).casefold()


def body(document: Document) -> str:
    """The longest text that the JSON-LD gives as an article's or a post's."""
    found = (_at(entity, key) for entity in entities(document) for key in ("articleBody", "text"))
    return _plain(max(found, key=len, default=""))


def _at(value: Value, *path: str) -> str:
    """The text at the end of `path`, or on the way if it ends early, as `brand` may."""
    for key in path:
        value = next(iter(as_list(value)), None)
        if type(value) is dict:
            value = value.get(key)
        elif key != "name":
            return ""
    return text(value) if type(value) in (str, int, float) else ""


def _plain(html: str) -> str:
    """Sites put HTML into these texts as often as not."""
    if not html:
        return ""
    outline = Outline(Document(html.replace("\n", "<p>")).root, frozenset())
    return as_text(outline, [Passage(list(outline.span(0)))])
