"""The product that a page sells: by its structured data first, and then as a shopper sees it."""

import re
from collections.abc import Iterator
from functools import cached_property

from aro import urls
from aro.extract.meta_tags import MetaTags
from aro.extract.metadata import Metadata
from aro.extract.product import details
from aro.extract.product.declared import Declared, open_graph
from aro.extract.product.embedded import embedded_product, may_be_cents
from aro.extract.product.facts import IN_STOCK, Facts, Offer, overlap
from aro.extract.product.layout import Layout
from aro.extract.product.shown_prices import SURE, ShownPrice, are_a_list, shown_prices, shows_free
from aro.extract.product.stock import buy_buttons, shown_availability, speaks_of_stock
from aro.extract.shop_text import declared_currencies
from aro.html.content import readable
from aro.html.document import Document
from aro.html.text import text_of
from aro.values import Value
from aro.values.currencies import settle
from aro.values.numerals import Number

FIELDS = ("name", "price", "currency", "availability", "sku", "gtin", "brand", "image", "description")
_LIKELY = 1.0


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
        loose = details.loose_properties(self._layout, document.language)
        self._sources = [*self._declared, open_graph(self._tags, document.language), loose]

    def exists(self) -> bool:
        if self._declared or self._offers or self._embedded.offers:
            return True
        if are_a_list(self._shown, self._layout) and not details.labelled_sku(self._layout):
            return False
        score = self._shown[0].score if self._shown else 0
        if score >= SURE or self._tags.is_product or speaks_of_stock(self._layout):
            return True
        can_be_bought = any(self._layout.distance(button) < 3.5 for button in buy_buttons(self._layout))
        hints = (score > _LIKELY, can_be_bought, details.labelled_sku(self._layout) is not None)
        return sum(hints) > 1

    @cached_property
    def name(self) -> str | None:
        heading = self._layout.heading
        shown = text_of(heading.node) if heading else None
        if heading and heading.tag != "h1" and overlap(shown, self._about.title) < 0.7:
            shown = None
        return self._stated("name") or shown or self._embedded.name or self._about.title

    @cached_property
    def price(self) -> Number | None:
        """What is declared, unless the page plainly shows another price in its place."""
        best = next((price for price in self._shown if not price.is_former), None)
        declared = [offer.price for offer in self._offers if offer.price]
        if best and (best.value in declared or (not declared and best.score >= SURE)):
            return best.value
        if declared:
            return best.value if best and self._overrules(best, declared[0]) else declared[0]
        if any(offer.price == 0 for offer in self._offers):  # which also stands for "unknown"
            return 0 if shows_free(self._layout) else None
        embedded = next(iter(_in_order(self._embedded.offers)), None)
        if embedded and embedded.price:
            for shown in self._shown:
                if not shown.is_former and embedded.price in (shown.value, round(shown.value * 100)):
                    return shown.value
        if best and best.score > (2 if embedded else _LIKELY):
            return best.value
        return embedded.price if embedded and not may_be_cents(embedded) else None

    def _overrules(self, shown: ShownPrice, declared: Number) -> bool:
        """Data may have the former price, the price before tax, or a thousands mark for a decimal point."""
        same = [price for price in self._shown if price.value == declared]
        if shown.score < SURE or not self._is_in_declared_currency(shown):
            return False
        if same:
            return all(price.is_former or price.box.is_hidden for price in same) and shown.value < declared
        if re.search(r"\D?".join(f"{declared:.2f}".removesuffix(".00").replace(".", "")), self._layout.text):
            return round(shown.value / declared, 6) == 1000
        ratio = shown.value / declared
        return (0.5 < ratio < 1.3 and shown.score > SURE + 1) or round(ratio, 6) in (0.01, 100, 1000)

    def _is_in_declared_currency(self, shown: ShownPrice) -> bool:
        declared = next((offer.currency for offer in self._offers if offer.currency), None)
        return not (declared and shown.sign) or declared.upper() in shown.sign.codes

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
        for facts in self._sources:
            if state := _any_in_stock(facts):
                return state
        return shown_availability(self._layout) or _any_in_stock(self._embedded)

    @property
    def sku(self) -> str | None:
        return next(filter(None, self._codes()), None)

    def _codes(self) -> Iterator[str | None]:
        yield self._offer.sku if self._offer.is_chosen else None
        declared, shown = self._stated("sku"), details.labelled_sku(self._layout)
        # Data may have a variant's code or a database's key, where the shop calls the product by another.
        yield declared if declared and declared in self._layout.text else shown or declared
        yield self._offer.sku
        yield self._embedded.sku
        yield details.sku_in_markup(self._layout)
        yield from (offer.sku for offer in self._embedded.offers)
        yield from (facts.other_code for facts in self._sources)
        yield details.listing_number(self._layout, self._addresses)
        yield details.part_number(self._layout)

    @property
    def gtin(self) -> str | None:
        declared = self._offer.gtin or self._stated("gtin") or details.labelled_gtin(self._layout)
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
        return (
            self._stated("description") or details.shown_description(self._layout) or self._about.description
        )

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
        return shown_prices(self._layout, self._document.language)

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
            offer.price or 0,
        ),
    )


def _any_in_stock(facts: Facts) -> str | None:
    states = {offer.availability for offer in facts.offers if offer.availability}
    return IN_STOCK if IN_STOCK in states else next(iter(states), None)
