"""The product that a page sells: by its structured data first, and then as a shopper sees it."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from aro import urls
from aro.extract.meta_tags import MetaTags
from aro.extract.metadata import Metadata
from aro.extract.product import codes, details, words
from aro.extract.product.corrections import corrects, has_amount
from aro.extract.product.declared import Declared, open_graph
from aro.extract.product.embedded import embedded_product, may_be_cents
from aro.extract.product.facts import IN_STOCK, Facts, Offer, gtin_of
from aro.extract.product.layout import FAR, Layout
from aro.extract.product.shown_prices import (
    SURE,
    ShownPrice,
    are_a_list,
    is_on_request,
    shown_prices,
    shows_free,
)
from aro.extract.product.stock import (
    casts_doubt,
    plain_availability,
    shown_availability,
    speaks_of_stock,
    takes_orders,
)
from aro.extract.shop_text import declared_currencies
from aro.html.content import readable
from aro.html.document import Document
from aro.values import Value
from aro.values.currencies import settle
from aro.values.numerals import Number

FIELDS = ("name", "price", "currency", "availability", "sku", "gtin", "brand", "image", "description")
_BEFORE_SITE = re.compile(" [|—] ")
_LIKELY = 1.0
_ISBN = ("978", "979")


def read_product(document: Document) -> dict[str, Value] | None:
    """None if the page is not about one product."""
    product = _Product(readable(document))
    return {name: getattr(product, name) for name in FIELDS} if product.exists() else None


class _Product:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._about = about = Metadata(document)
        self._tags = MetaTags(document)
        self._addresses = [url for url in (document.url, about.canonical_url) if url]
        titles = [title for title in (about.title, *self._tags.meta("og:title"), document.title) if title]
        self._declared = Declared(document, self._addresses, titles).products()
        self._titles = list(dict.fromkeys([*(facts.name for facts in self._declared if facts.name), *titles]))
        self._layout = Layout(document, self._titles)
        loose = details.loose_properties(self._layout)
        self._sources = [*self._declared, open_graph(self._tags, document.language), loose]

    def exists(self) -> bool:
        """By a declared offer, or else by signs of which one is seldom enough."""
        if self._offers:
            return not self._is_category()
        layout = self._layout
        is_labelled, can_be_bought = self._labelled_sku or self.gtin, takes_orders(layout)
        is_article = any(self._tags.of_type("Article", "headline"))
        is_other = words.OTHER_PAGE.fullmatch(layout.heading_text)
        if is_other or (is_article and not (can_be_bought or is_labelled or self._declared)):
            return False
        if self._stated("sku") or self._embedded.offers:
            return True
        if are_a_list(self._shown, layout) and not (is_labelled or self._declared):
            return False
        score = self._shown[0].score if self._shown else 0
        if score >= SURE or speaks_of_stock(layout):
            return True
        has_code = is_labelled or (score > 2 and codes.id_in_address(layout, self._addresses))
        signs = sum(map(bool, (score > _LIKELY, can_be_bought, has_code, is_on_request(layout))))
        if self._declared or self._tags.is_product:  # a list may say so too, to get stars in search results
            return signs > 0 or not layout.lists_products
        return signs > 1

    def _is_category(self) -> bool:
        """A category may declare its range of prices as one offer, to have it shown in search results."""
        if not all(offer.is_range for offer in self._offers) or self._stated("sku") or self._stated("gtin"):
            return False
        has_price = self._shown and self._shown[0].score >= SURE
        return self._layout.lists_products and not (has_price or takes_orders(self._layout))

    @cached_property
    def name(self) -> str | None:
        shown = details.shown_name(self._layout, self._about.title)
        if stated := self._stated("name"):
            start = _BEFORE_SITE.split(stated)[0]
            return start if shown and start.casefold() == shown.casefold() else stated
        return shown or self._embedded.name or self._about.title

    @cached_property
    def price(self) -> Number | None:
        """What is declared, unless the page plainly shows another price in its place."""
        best = next((price for price in self._shown if not price.is_former), None)
        declared = [offer.price for offer in self._offers if offer.price]
        has_zero = any(offer.price == 0 for offer in self._offers)  # which also stands for "unknown"
        is_sure = best and best.score >= SURE and not (has_zero and self._layout.distance(best.box) > FAR)
        if best and (best.value in declared or (not declared and is_sure)):
            return best.value
        if declared:
            currency = next((offer.currency for offer in self._offers if offer.currency), None)
            is_wrong = best and corrects(best, declared[0], currency, self._shown, self._layout)
            return best.value if best and is_wrong else declared[0]
        if has_zero:
            return 0 if shows_free(self._layout) else None
        embedded = next(iter(_in_order(self._embedded.offers)), None)
        if embedded and embedded.price:
            for shown in self._shown:
                if not shown.is_former and embedded.price in (shown.value, round(shown.value * 100)):
                    return shown.value
        is_likely = best and best.score > (2 if embedded else _LIKELY) and not is_on_request(self._layout)
        if best and is_likely and not are_a_list(self._shown, self._layout):
            return best.value
        return embedded.price if embedded and not may_be_cents(embedded) else None

    @property
    def currency(self) -> str | None:
        if self.price is None:
            return None
        offers = [self._offer, *self._offers, *self._embedded.offers]
        stated = (settle(None, None, None, [offer.currency]) for offer in offers if offer.currency)
        code = next(filter(None, stated), None)
        sign = next((price.sign for price in self._shown if price.value == self.price and price.sign), None)
        if code and (self._offer.currency or not sign or code in sign.codes):
            return code
        return settle(sign, self._document.language, self._about.url, declared_currencies(self._document))

    @property
    def availability(self) -> str | None:
        """A product is in stock if the variant that the address asks for is, or else if any is."""
        if self._offer.is_chosen and self._offer.availability:
            return self._offer.availability
        declared = next(filter(None, map(_any_in_stock, self._sources)), None)
        if declared:  # many templates declare the same for every product
            return plain_availability(self._layout) or declared
        if state := shown_availability(self._layout) or _any_in_stock(self._embedded):
            return state
        is_offered = self.price is not None and (self._shown or has_amount(self._layout.text, self.price))
        return IN_STOCK if is_offered and not casts_doubt(self._layout) else None

    @property
    def sku(self) -> str | None:
        others = codes.of_neighbours(self._layout)
        usable = (code for code in self._codes() if code)
        return next((code for code in usable if code not in others or self._layout.shows(code)), None)

    def _codes(self) -> Iterator[str | None]:
        """The shop's own code for the product, then its id, then its maker's code."""
        layout = self._layout
        yield self._offer.sku if self._offer.is_chosen else None
        declared = self._stated("sku")
        # Data may have a variant's code or a database's key, where the shop calls the product by another.
        yield declared if declared and layout.shows(declared) else self._labelled_sku or declared
        yield self._offer.sku
        yield self._embedded.sku
        yield codes.sku_in_markup(layout)
        yield from (offer.sku for offer in self._embedded.offers)
        others = [facts.other_code for facts in self._sources if facts.other_code]
        ids = [*others, self._embedded.other_code]
        yield from (code for code in ids if code and layout.shows(code) and not gtin_of(code))
        yield codes.id_in_address(layout, self._addresses)
        yield from (code for code in others if not gtin_of(code))
        yield codes.shown_id(layout)
        yield codes.long_id_in_address(layout, self._addresses)
        yield codes.part_number(layout)
        yield from others
        yield codes.short_id_in_address(layout, self._addresses)
        yield self.gtin if (self.gtin or "").startswith(_ISBN) else None

    @cached_property
    def _labelled_sku(self) -> str | None:
        return codes.labelled_sku(self._layout)

    @cached_property
    def gtin(self) -> str | None:
        declared = self._offer.gtin or self._stated("gtin") or codes.labelled_gtin(self._layout)
        return declared or next((offer.gtin for offer in self._embedded.offers), None)

    @property
    def brand(self) -> str | None:
        return self._stated("brand") or details.shown_brand(self._layout) or self._embedded.brand

    @property
    def image(self) -> str | None:
        written = self._stated("image") or self._about.image or details.shown_image(self._layout, self.name)
        return written and (urls.resolve(written, self._document.base or self._about.url) or written)

    @property
    def description(self) -> str | None:
        stated = self._stated("description")
        if stated and "%20" in stated and " " not in stated:  # some templates encode it like a URL
            return unquote(stated)
        return stated or details.shown_description(self._layout, self._about.description)

    def _stated(self, field: str) -> str | None:
        return next(filter(None, (getattr(facts, field) for facts in self._sources)), None)

    @cached_property
    def _offers(self) -> list[Offer]:
        """The variant that the address asks for, alone. Else all: first the cheapest of those in stock."""
        offers = [offer for facts in self._sources for offer in _in_order(facts.offers)]
        return [offer for offer in offers if offer.is_chosen and offer.price][:1] or offers

    @cached_property
    def _offer(self) -> Offer:
        return next((offer for offer in self._offers if offer.price == self.price), Offer())

    @cached_property
    def _shown(self) -> list[ShownPrice]:
        return shown_prices(self._layout)

    @cached_property
    def _embedded(self) -> Facts:
        return embedded_product(self._document, self._titles)


def _in_order(offers: list[Offer]) -> list[Offer]:
    """Only prices in the first offer's currency are compared."""
    currency = next((offer.currency for offer in offers if offer.currency), None)
    return sorted(
        offers,
        key=lambda offer: (
            offer.currency not in (currency, None),
            offer.availability != IN_STOCK,
            offer.is_special,
            offer.price or 0,
        ),
    )


def _any_in_stock(facts: Facts) -> str | None:
    states = {offer.availability for offer in facts.offers if offer.availability}
    return IN_STOCK if IN_STOCK in states else next(iter(states), None)
