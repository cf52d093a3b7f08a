"""When the price that a page shows replaces the one that its data declares."""

import re

from aro.extract.product.layout import Layout
from aro.extract.product.shown_prices import SURE, ShownPrice, adds_tax, is_called_former
from aro.values.numerals import Number


def corrects(
    best: ShownPrice, declared: Number, currency: str | None, shown: list[ShownPrice], layout: Layout
) -> bool:
    """Data may have a former, net or unit price, one in another currency, or a wrong decimal mark."""
    ratio = best.value / declared
    if abs(best.value - declared) < 0.0051:  # the data is not rounded
        return True
    if best.score < SURE:
        return False
    if currency and best.sign and currency.upper() not in best.sign.codes:
        return best.score > SURE + 1 and not has_amount(layout.text, declared)
    same = [price for price in shown if price.value == declared]
    if all(price.is_before_tax for price in same) and adds_tax(declared, best):
        return True
    if same and all(price.is_rate for price in same) and not (best.is_rate or best.seems_former):
        return best.score > SURE + 1 and best.score > max(price.score for price in same) + 2
    if same:
        return all(price.is_former or price.box.is_hidden for price in same) and ratio < 1
    if round(ratio, 6) in (0.01, 100, 1000):
        return True
    if best.value // 1000 == declared:  # a template cut `1 299` at the space
        return True
    if has_amount(layout.own_text, declared):
        return ratio < 1 and is_called_former(declared, layout)
    of_teasers = (box for box in layout.boxes if box.is_foreign and box.attributes.get("itemprop") == "price")
    if any(has_amount(layout.text_in(box), declared) for box in of_teasers):
        return best.score > SURE + 1  # a teaser's microdata has run into the product's
    return best.score > SURE + 1 and 0.3 < ratio < 1.3 and not has_amount(layout.text, declared)


def has_amount(text: str, amount: Number) -> bool:
    """With any marks between its digits."""
    digits = f"{amount:.2f}".removesuffix(".00").replace(".", "")
    return re.search(r"\D{0,3}".join([rf"{digits[0]}(?<!\d.)", *digits[1:]]), text) is not None
