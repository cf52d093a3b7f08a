"""What one source says of a product, and the readers of its fields."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from aro.extract.product import words
from aro.values import Value
from aro.values.numerals import Number, value_of
from aro.values.prices import Marked, Unclear, read_price

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_CANNOT_BE_BOUGHT = re.compile(
    r"out(?:of)?stock|soldout|discontinued|unavailable|not(?:available|instock)|reserved|^oos$"
)
_CAN_BE_BOUGHT = re.compile(
    r"instock|instoreonly|onlineonly|limited|preorder|presale|backorder|madeto|available"
)
_PLACEHOLDER = re.compile(
    r"(?i)n/?[ad]|n/b|n\. ?[adv]\.|н/д|μ/δ|brak danych|yok"  # "not applicable"
    r"|null|none|undefined|unknown|false|[\W0]*|\$\w+|.*(?:\{\{|\$\{|<%).*"
)
_DECIMAL = re.compile(r"\d{1,15}(?:\.\d{1,20})?")
_LONGEST_PRICE = 200


class Offer(NamedTuple):
    price: Number | None = None
    currency: str | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    is_chosen: bool = False  # whether it is the variant that the page's address asks for
    is_range: bool = False  # whether it stands for several offers, and has the lowest of their prices
    is_special: bool = False  # whether it is for a used item or a large quantity


@dataclass
class Facts:
    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    image: str | None = None
    description: str | None = None
    other_code: str | None = None  # a product id or a part number
    offers: list[Offer] = field(default_factory=list)


def filled(value: Value) -> str | None:
    """A text or a whole number, unless it is what a template writes for nothing."""
    text = " ".join(str(value).split()) if type(value) in (str, int) else ""
    return None if _PLACEHOLDER.fullmatch(text[:100]) else text


def code_of(text: str | None) -> str | None:
    """Without a label such as `SKU: `, which the marked element often takes in."""
    return filled(re.sub(r"^[^\d:：#]{2,25}[:：#]++(?!//)", "", text or ""))


def amount_of(value: Value, language: str | None) -> Number | None:
    """Data has a decimal point in any language, unless it holds a copy of the shown text."""
    text = " ".join(str(value).split()) if type(value) in (str, int, float) else ""
    if _DECIMAL.fullmatch(text):
        return value_of(text)
    try:
        return read_price(Marked(text, is_shown=True), language) if len(text) < _LONGEST_PRICE else None
    except Unclear:
        return None


def availability_of(value: Value) -> str | None:
    """From a term of schema.org, Open Graph or the shop. What can be ordered counts as in stock."""
    text = value.lower() if type(value) is str else ""
    term = re.sub(r"[\W_]", "", text)
    if _CANNOT_BE_BOUGHT.search(term) or words.SOLD_OUT.search(text):
        return OUT_OF_STOCK
    return IN_STOCK if _CAN_BE_BOUGHT.search(term) else None


def gtin_of(value: Value) -> str | None:
    """The digits of an EAN, UPC or ISBN-13, if its check digit is right."""
    digits = re.sub(r"[\s-]", "", filled(value) or "")
    if type(value) is int and len(digits) == 11:  # a UPC that lost its leading zero
        digits = f"0{digits}"
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits):
        return None
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits)))
    return None if total % 10 else digits


def words_of(text: str | None) -> set[str]:
    return set(re.findall(r"\w+", (text or "")[:300].casefold()))


def overlap(name: str | None, title: str | None) -> float:
    """From 0 to 1: the share of the name's words in the title and of the title's in the name, averaged."""
    ours, theirs = words_of(name), words_of(title)
    shared = len(ours & theirs)
    return (shared / len(ours) + shared / len(theirs)) / 2 if shared else 0
