"""The product in the data that a page hands to its own scripts."""

import re
from collections.abc import Iterator
from contextlib import suppress

from aro.extract.javascript.literals import LiteralReader
from aro.extract.javascript.tokens import Tokens
from aro.extract.json_ld import as_list
from aro.extract.meta_tags import plain_text
from aro.extract.product.facts import (
    IN_STOCK,
    OUT_OF_STOCK,
    Facts,
    Offer,
    amount_of,
    availability_of,
    filled,
    gtin_of,
    overlap,
)
from aro.html.document import Document
from aro.values import Unreadable, Value
from aro.values.cldr import tables
from aro.values.numerals import Number

Data = dict[str, Value]

_PRICE_KEY = re.compile(r"""[pP]rices?\\?["']?\s*:""")
_LITERAL = re.compile(r"""(?:\A|[=(,:])\s*+(?=\[?\s*+\{\s*+["'\w]|JSON\.parse\()""")
_MOST_LITERALS = 50
_NAMES = ("name", "title", "productname", "producttitle", "itemname", "displayname")
_PRICES = ("saleprice", "finalprice", "currentprice", "specialprice", "sellingprice", "price", "productprice")
_AMOUNTS = ("current", "sale", "final", "now", *_PRICES, "value", "amount")
_IN_CENTS = ("handle", "compareatprice", "pricemin")  # keys of a much copied format that counts in cents
_FEWEST_CENTS = 300
_SAME = 0.8


def embedded_product(document: Document, titles: list[str]) -> Facts:
    """The object that has a price, and the page's title for its name."""
    best, highest = Facts(), _SAME
    for data in _objects(list(_literals(document))):
        name = _text(data, *_NAMES)
        if name and (score := max((overlap(name, title) for title in titles), default=0)) >= _SAME:
            facts = _facts(data, name)
            score += 0.01 * (facts.sku is not None)
            if facts.offers and score > highest:
                best, highest = facts, score
    return best


def may_be_cents(offer: Offer) -> bool:
    """A bare `2499` in a program's data is as often 24.99."""
    has_cents = tables()["currencies"].get((offer.currency or "").upper(), {}).get("digits") != 0
    return type(offer.price) is int and offer.price >= _FEWEST_CENTS and has_cents


def _literals(document: Document) -> Iterator[Value]:
    for script in document.root.css("script:not([src], [type*='ld+json' i])"):
        if _PRICE_KEY.search(source := script.text()):
            tokens = Tokens(source)
            position = 0
            for _ in range(_MOST_LITERALS):
                if not (start := _LITERAL.search(source, position)):
                    break
                position = start.end() + 1
                with suppress(Unreadable):
                    tokens.jump(start.end())
                    yield LiteralReader(tokens).read().value
                position = max(position, tokens.start)


def _objects(pending: list[Value]) -> Iterator[Data]:
    pending.reverse()
    while pending:
        value = pending.pop()
        if type(value) is list:
            pending += reversed(value)
        elif type(value) is dict:
            if any(key.lower().endswith(("name", "title")) for key in value):
                yield _plain_keys(value)
            pending += reversed(value.values())


def _facts(data: Data, name: str) -> Facts:
    variants = [_plain_keys(each) for each in as_list(data.get("variants")) if type(each) is dict]
    in_cents = any(key in data for key in _IN_CENTS)
    offers = [_offer(each, in_cents) for each in (*variants, data)]
    identifier = _text(data, "id", "productid", "itemid") or ""
    return Facts(
        name=name,
        sku=_text(data, "sku", "productsku", "skucode", "itemnumber", "articlenumber", "productcode"),
        brand=_text(data, "brand", "brandname", "vendor", "manufacturer"),
        description=_text(data, "description"),
        other_code=identifier if len(identifier) > 4 else None,
        offers=[offer for offer in offers if offer.price],
    )


def _offer(data: Data, in_cents: bool) -> Offer:
    flags = (data.get(key) for key in ("instock", "isinstock", "available", "isavailable"))
    flag = next((flag for flag in flags if type(flag) is bool), None)
    stated = availability_of(_text(data, "availability", "stockstatus"))
    price = data.get("price")
    holders = (data, _plain_keys(price)) if type(price) is dict else (data,)
    return Offer(
        _price(data, (*_PRICES, "prices"), in_cents),
        next(
            filter(None, (_text(each, "currency", "currencycode", "pricecurrency") for each in holders)), None
        ),
        stated if flag is None else IN_STOCK if flag else OUT_OF_STOCK,
        _text(data, "sku"),
        gtin_of(_text(data, "gtin", "gtin13", "ean", "upc", "barcode")),
    )


def _price(data: Data, keys: tuple[str, ...], in_cents: bool, depth: int = 0) -> Number | None:
    for value in map(data.get, keys):
        if type(value) is dict and depth < 2:
            inner = _plain_keys(value)
            amount = _price(inner, ("centamount",), True, 2) or _price(inner, _AMOUNTS, False, depth + 1)
        else:
            amount = amount_of(
                value / 100 if in_cents and type(value) is int and value < 2**53 else value, None
            )
        if amount:
            return amount
    return None


def _text(data: Data, *keys: str) -> str | None:
    values = (value.get("name") if type(value) is dict else value for value in map(data.get, keys))
    return next((plain_text(text) for text in map(filled, values) if text), None)


def _plain_keys(data: Data) -> Data:
    return {key.lower().replace("_", ""): value for key, value in data.items()}
