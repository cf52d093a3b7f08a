"""The product that a page declares: in JSON-LD, microdata, RDFa or Open Graph tags."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from aro import urls
from aro.extract.json_ld import as_list, entities, type_name, types_of
from aro.extract.meta_tags import MetaTags, plain_text
from aro.extract.product.facts import (
    Facts,
    Offer,
    amount_of,
    availability_of,
    code_of,
    filled,
    gtin_of,
    overlap,
    words_of,
)
from aro.extract.structured import Item, items_in
from aro.html.document import Document
from aro.values import Unreadable, Value
from aro.values.numerals import Number

_PRODUCT = re.compile(r"(?i)(?:individual|some)?products?(?:group|model)?|vehicle|car|motorcycle")
_OFFER = re.compile(r"(?i)(?:aggregate)?offer(?:-aggregate)?")
_NOT_FOR_SALE = re.compile(r"(?i)organization|business|store|event|website|service")
_PAYWALLED = re.compile(r"Article|CreativeWork")  # newspapers call their subscription a product too
# What is under these properties is another product.
_ELSEWHERE = re.compile(
    r"itemlistelement|isrelatedto|issimilarto|ispartof|is\w+for|hasoffercatalog|makesoffer|@context"
)
_NOT_THE_PRICE = re.compile(r"(?i)list|strikethrough|msrp|srp|minimumadvertised|invoice|regular")
_NOT_NEW = re.compile(r"(?i)used|refurbished|damaged")
_GTINS = ("gtin13", "gtin", "gtin12", "gtin14", "gtin8", "ean", "upc", "isbn")
_ALIKE = 0.4
_MOST_DEPTH = 4
_MOST_READ = 200_000


class Declared:
    def __init__(self, document: Document, addresses: list[str], titles: list[str]) -> None:
        """`addresses` and `titles` are the page's own, and tell its product from the neighbours."""
        self._document, self._addresses, self._titles = document, addresses, titles
        self._by_id: dict[str, Item] = {}
        self._read = 0
        self._found = list(self._products([*entities(document), *items_in(document, document.root)]))

    def products(self) -> list[Facts]:
        """Each description of the page's own product, the likeliest first."""
        ranked = sorted(self._found, key=lambda item: -self._likeness(item))
        if not ranked:
            return []
        best = ranked[0]
        same = [item for item in ranked if self._is_same(item, best)]
        taken = set(map(id, same))
        rivals = [item for item in ranked if id(item) not in taken]
        if self._is_one_of_many(best, rivals):
            return []
        # A widget for reviews may declare the product again, by another name and with no offer.
        if (
            len(rivals) == 1
            and not any("offers" in item for item in same)
            and self._likeness(rivals[0]) > 0.7
        ):
            same += rivals
        unnamed = [item for item in rivals if not (self._text(item, "name") or self._is_elsewhere(item))]
        return _with_variants([self._facts(item) for item in same + (unnamed if len(unnamed) == 1 else [])])

    def _is_same(self, item: Item, best: Item) -> bool:
        name, sku = words_of(self._text(best, "name")), self._text(best, "sku")
        has_name = bool(name) and words_of(self._text(item, "name")) == name
        return item is best or has_name or (sku is not None and self._text(item, "sku") == sku)

    def _is_one_of_many(self, best: Item, rivals: list[Item]) -> bool:
        """As on a page that lists products, or that declares only its product's neighbours."""
        likeness = self._likeness(best)
        if self._is_elsewhere(best):
            return likeness < (0.7 if rivals else _ALIKE)
        is_tied = len(rivals) > 1 and likeness < 1 and likeness - self._likeness(rivals[0]) < 0.1
        return is_tied or (bool(rivals) and likeness < _ALIKE and all("offers" in item for item in rivals))

    def _products(self, items: list[Value]) -> Iterator[Item]:
        pending = items[::-1]
        while pending:
            value = pending.pop()
            if type(value) is list:
                pending += reversed(value)
            elif type(value) is dict:
                item, types = _plain_keys(value), types_of(value)
                if type(identifier := item.get("@id")) is str and len(item) > 1:
                    self._by_id.setdefault(identifier, item)
                sells = "offers" in item and not any(map(_NOT_FOR_SALE.search, types))
                if any(map(_OFFER.fullmatch, types)):
                    offered = next(iter(as_list(item.get("itemoffered"))), None)
                    yield {**(_plain_keys(offered) if type(offered) is dict else item), "offers": value}
                elif sells or (
                    any(map(_PRODUCT.fullmatch, types)) and not any(map(_PAYWALLED.search, types))
                ):
                    yield item
                else:
                    pending += (each for key, each in reversed(item.items()) if not _ELSEWHERE.fullmatch(key))

    def _likeness(self, item: Item) -> float:
        name = self._text(item, "name")
        by_name = max((overlap(name, title) for title in self._titles), default=0)
        return by_name + 0.1 * ("offers" in item) - 0.3 * self._is_elsewhere(item)

    def _is_elsewhere(self, item: Item) -> bool:
        url = urls.resolve(self._text(item, "url") or "", next(iter(self._addresses), None))
        paths = {urlsplit(address).path.rstrip("/") for address in self._addresses}
        return bool(url and paths and urlsplit(url).path.rstrip("/") not in paths)

    def _facts(self, item: Item) -> Facts:
        variants = self._items(item, "hasvariant")
        offers = [offer for holder in (item, *variants) for offer in self._offers(holder, holder, 0)]
        sources = [item, *variants[:1]]
        return Facts(
            name=self._text(item, "name"),
            sku=code_of(self._text(item, "sku")),
            gtin=self._gtin(item),
            brand=next(filter(None, (self._text(each, "brand", "manufacturer") for each in sources)), None),
            image=next(filter(None, (self._text(each, "image") for each in sources)), None),
            description=self._text(item, "description"),
            other_code=code_of(self._text(item, "productid", "productgroupid", "identifier", "mpn")),
            offers=offers,
        )

    def _offers(self, holder: Item, product: Item, depth: int) -> Iterator[Offer]:
        offers = self._items(holder, "offers", "offerdetails", "offer") if depth < _MOST_DEPTH else []
        for offer in offers:
            yield from self._offers(offer, product, depth + 1)
        specified = filter(self._is_to_pay, self._items(holder, "pricespecification"))
        # A price for a kilogram or a litre counts only if there is no other.
        prices = [holder, *sorted(specified, key=lambda each: "referencequantity" in each)]
        price = next((amount for amount in map(self._price, prices) if amount is not None), None)
        availability = availability_of(self._text(holder, "availability"))
        if price is not None or availability:
            currencies = (self._text(each, "pricecurrency", "currency") for each in prices)
            yield Offer(
                price,
                next(filter(None, currencies), None),
                availability,
                code_of(self._text(holder, "sku") or self._text(product, "sku")),
                self._gtin(holder) or self._gtin(product),
                self._is_chosen(holder) or self._is_chosen(product),
                "lowprice" in holder,
                self._is_special(holder),
            )

    def _is_special(self, offer: Item) -> bool:
        least = (self._text(each, "minvalue") for each in self._items(offer, "eligiblequantity"))
        is_bulk = any((amount_of(each, None) or 0) > 1 for each in least)
        return is_bulk or _NOT_NEW.search(self._text(offer, "itemcondition") or "") is not None

    def _price(self, item: Item) -> Number | None:
        written = (value for key in ("price", "lowprice", "minprice") for value in as_list(item.get(key)))
        amounts = (amount_of(value, self._document.language) for value in written)
        return next((amount for amount in amounts if amount is not None), None)

    def _is_to_pay(self, specification: Item) -> bool:
        kind = self._text(specification, "pricetype") or ""
        is_extra = "validformembertier" in specification or "Charge" in str(specification.get("@type"))
        return not (is_extra or _NOT_THE_PRICE.search(kind))

    def _is_chosen(self, item: Item) -> bool:
        query = set(parse_qsl((self._text(item, "url") or "").partition("?")[2]))
        return bool(query) and any(query <= set(parse_qsl(urlsplit(url).query)) for url in self._addresses)

    def _gtin(self, item: Item) -> str | None:
        return next(
            filter(None, (gtin_of(value) for key in _GTINS for value in as_list(item.get(key)))), None
        )

    def _items(self, item: Item, *keys: str) -> list[Item]:
        values = [value for key in keys for value in as_list(item.get(key))]
        flat = [each for value in values for each in as_list(value) if type(each) is dict]
        items = [self._by_id.get(str(each.get("@id")), {}) | _plain_keys(each) for each in flat]
        self._read += len(values) + sum(map(len, items))
        if self._read > _MOST_READ:  # references can multiply
            raise Unreadable(f"the product's offers have over {_MOST_READ:,} properties")
        return items

    def _text(self, item: Item, *keys: str) -> str | None:
        for key in keys:
            is_address = key in ("image", "url")
            for value in as_list(item.get(key)):
                if type(value) is dict:
                    known = self._by_id.get(str(value.get("@id")), {}) | _plain_keys(value)
                    inner = ["url", "contenturl"] if is_address else ["name", "@value"]
                    inner += ["@id"] if key == "availability" else []
                    value = next(filter(None, map(known.get, inner)), None)
                if text := filled(value):
                    # Some templates escape twice.
                    return plain_text(plain_text(text, is_address=is_address), is_address=is_address)
        return None


def _with_variants(products: list[Facts]) -> list[Facts]:
    """Products of one name with several SKUs are variants of one product, whose code is none of theirs."""
    if len({facts.sku for facts in products if facts.sku and facts.offers}) < 2:
        return products
    offers = [offer for facts in products for offer in facts.offers]
    return [replace(products[0], sku=None, gtin=None, offers=offers)]


def open_graph(tags: MetaTags, language: str | None) -> Facts:
    def first(*names: str) -> str | None:
        prefixed = (f"{prefix}:{name}" for name in names for prefix in ("product", "og", "og:product"))
        return next(filter(None, map(filled, tags.meta(*prefixed))), None)

    offer = Offer(
        amount_of(first("sale_price:amount", "price:amount", "price"), language),
        first("price:currency", "sale_price:currency"),
        availability_of(first("availability")),
    )
    return Facts(
        sku=first("sku"),
        gtin=gtin_of(first("gtin", "ean", "upc", "isbn")),
        brand=first("brand"),
        other_code=first("retailer_item_id", "retailer_part_no", "mfr_part_no"),
        offers=[offer] if any(offer) else [],
    )


def _plain_keys(item: Item) -> Item:
    """Pages write `priceCurrency` in any case, and with any prefix."""
    return {(key if key.isalnum() else type_name(key)).lower(): value for key, value in item.items()}
