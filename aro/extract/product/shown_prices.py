"""The prices that a shopper sees, ranked by how likely each is to be the one to pay."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from aro.extract.product import words
from aro.extract.product.layout import BESIDE, Box, Layout
from aro.extract.product.stock import buy_buttons
from aro.extract.shop_text import marked
from aro.html.text import text_of
from aro.values.currencies import Sign
from aro.values.numerals import Number
from aro.values.prices import Unclear, candidates, labels, read_price
from aro.values.prices.amounts import Amount, find_amounts
from aro.values.prices.worth import worth

_NUMBER = re.compile(r"\d[\d.,]*")
_ZERO = re.compile(r"\D{0,4}0(?:[.,]00)?\D{0,4}")
_NO_CENTS = re.compile(r"\d[.,:][-–](?![\w.,])")  # as in `459,-`, which only a price is written with
_TIMES = re.compile(r"\b\d\d? ?[x×](?: de)?\s\Z")  # before an instalment
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%")
_QUANTITY = re.compile(r"\d(?![\d.,]* ?%)")  # as between the prices in a table of bulk discounts
_LONGEST = 80  # characters in a price with its label
_LONGEST_LABEL, _LONGEST_PHRASE = 40, 200
_MOST_READ = 60
_GAP = 15  # characters between two prices that stand side by side
_NAMING_LEVELS = 4
_FEWEST_SECTIONS = 4
SURE = 3.0  # the score of a price that is named as one, and stands near the product's heading


@dataclass
class ShownPrice:
    value: Number
    sign: Sign | None
    score: float
    box: Box
    is_former: bool
    seems_former: bool  # by its class or label, which some shops use for their only price too
    seems_current: bool
    is_before_tax: bool
    is_rate: bool  # as for a kilogram or a month


def shown_prices(layout: Layout) -> list[ShownPrice]:
    button = min(buy_buttons(layout), key=layout.distance, default=None)

    def distance(box: Box) -> float:
        from_heading = layout.distance(box)
        return (
            min(from_heading, (from_heading + layout.distance(box, button)) / 2) if button else from_heading
        )

    found: dict[Box, ShownPrice | None] = {}
    for box in sorted(_price_boxes(layout), key=distance)[:_MOST_READ]:
        if (whole := _with_label(box, layout)) not in found:
            found[whole] = _read(box, whole, distance(whole), layout)
    prices = sorted(filter(None, found.values()), key=lambda price: price.box.start)
    _doubt_savings(prices)
    _prefer_first(prices)
    for first, second in pairwise(prices):
        _compare(first, second, layout)
    return sorted(prices, key=lambda price: (price.is_former, -price.score))


def are_a_list(prices: list[ShownPrice], layout: Layout) -> bool:
    """Whether the likeliest price is just like others, and not the heading's: it is far away from that, or
    each has a heading of its own, as in a buying guide."""
    if not prices:
        return False
    best = prices[0]
    alike = [each for each in prices if each.box.names == best.box.names and not each.is_former]
    headings = [layout.heading_above(each.box) for each in alike]
    if len(set(headings)) >= _FEWEST_SECTIONS and layout.heading not in headings:
        return True
    has_rival = any(each.value != best.value and each.score > best.score - 0.7 for each in alike)
    if not has_rival or layout.distance(best.box) < 2:
        return False
    buttons = list(buy_buttons(layout))  # the prices of quantities or variants share one
    return not (len(buttons) == 1 and layout.distance(best.box, buttons[0]) < 1)


def is_called_former(price: Number, layout: Layout) -> bool:
    """As in `Was $49`, which is not among the shown prices."""
    for box in sorted(_price_boxes(layout), key=layout.distance)[:_MOST_READ]:
        for amount in filter(labels.is_not_to_pay, _amounts_in(_with_label(box, layout), layout)):
            with suppress(Unclear):
                if amount.sign and worth(amount, layout.language, is_shown=True) == price:
                    return True
    return False


def adds_tax(net: Number, shown: ShownPrice) -> bool:
    """Whether it is more by a rate that VAT may have, to the last digit that a price is shown with."""
    rounding = 0.5 if shown.value == int(shown.value) and shown.value > 100 else 0.011
    rate = round(200 * (shown.value / net - 1)) / 200
    return (
        0.05 <= rate <= 0.27 and abs(net * (1 + rate) - shown.value) <= rounding and not shown.is_before_tax
    )


def is_on_request(layout: Layout) -> bool:
    asking = layout.own_matches(words.ON_REQUEST)
    return any(layout.distance(box) < BESIDE and not box.is_hidden for _, box in asking)


def shows_free(layout: Layout) -> bool:
    named = (layout.text_in(box) for box in layout.own_boxes(words.PRICE_NAME)[:5] if box.size < 30)
    return any(labels.is_free(text.partition(" to ")[0]) or _ZERO.fullmatch(text) for text in named)


def _price_boxes(layout: Layout) -> list[Box]:
    return list(filter(_may_be_price, dict.fromkeys(box for _, box in layout.own_matches(_NUMBER))))


def _may_be_price(box: Box) -> bool:
    if (box.size > _LONGEST_PHRASE and not box.children) or (box.tag == "option" and not box.has_price):
        return False
    near = takewhile(lambda outer: outer is box or outer.size < _LONGEST, box.outwards(_NAMING_LEVELS))
    return box.size < 30 or any(outer.has_price or words.PRICE_NAME.search(outer.names) for outer in near)


def _amounts_in(box: Box, layout: Layout) -> list[Amount]:
    return find_amounts(marked(text_of(box.node), box.node), layout.language)


def _with_label(box: Box, layout: Layout) -> Box:
    """The largest element that adds only a sign, cents or a few words to the amount in `box`."""
    for outer in list(box.outwards(6))[1:]:
        if outer.size > _LONGEST or layout.holds_heading(outer) or outer.is_struck != box.is_struck:
            break
        if outer.size > box.size:
            is_mixed = outer.is_hidden != box.is_hidden or any(child.is_struck for child in outer.children)
            if (
                (is_mixed or outer.size > box.size + _LONGEST_LABEL)
                and box.has_price
                and box.size > len("$99 ")
            ):
                break
            amounts = _amounts_in(outer, layout)
            # The text of the next element may run into the sign: `350 złNegotiable`.
            if len(amounts) != 1 or (
                not amounts[0].sign and box.has_price and any(each.sign for each in _amounts_in(box, layout))
            ):
                break
        box = outer
    return box


def _read(box: Box, whole: Box, distance: float, layout: Layout) -> ShownPrice | None:
    """`box` holds the digits, and `whole` their label too."""
    language, label = layout.language, layout.label_above(whole)
    if whole.size > _LONGEST_PHRASE:
        return None
    text = marked(text_of(whole.node), whole.node)
    try:
        value = read_price(text, language)
    except Unclear:
        return None
    if not value:
        return None
    amount = candidates(text, language)[0]
    stands_alone = not (amount.before + words.PER_PIECE.sub("", amount.after)).strip(" *.")
    if not (amount.before.strip() or re.search(r"\d", label)):
        amount = replace(amount, before=label)
    inner = [each for each in box.outwards(8) if whole.holds(each)]
    own = " ".join(f"{each.tag} {each.names}" for each in inner)
    outer = list(takewhile(lambda each: each.size < _LONGEST_PHRASE, whole.outwards(_NAMING_LEVELS)))
    around = " ".join([own, *(each.names for each in outer)])
    ends_in_price = labels.names_price(amount) or bool(words.PRICE_LABEL.search(amount.before))
    is_labelled = ends_in_price and len(amount.before) < 25
    is_named = is_labelled or words.PRICE_NAME.search(around) is not None
    # `R 12` and `12 Ft` may be a size, but hardly `R 1,299` or `12,50 kn`.
    is_money = amount.sign is not None and not (amount.sign.weak and amount.digits.isdigit())
    has_sign = is_money or bool(_NO_CENTS.search(text.text))
    if not (has_sign or is_labelled or words.PRICE_NAME.search(own) or (is_named and amount.sign)):
        return None
    is_usual = words.USUAL_PRICE.search(amount.before) is not None
    seems_former = is_usual or words.FORMER_NAME.search(own) is not None
    is_current = bool(words.CURRENT_NAME.search(own)) or labels.is_current(amount)
    is_listed = not is_usual and labels.is_secondary(replace(amount, is_former=False))
    is_secondary = is_listed or labels.is_not_to_pay(amount)
    score = (
        2
        + (3 if is_named else has_sign and stands_alone)
        + has_sign
        + 0.7 * is_current
        - 0.7 * seems_former
        - 0.4 * (bool(amount.before.strip()) and not (is_labelled or is_current))
        - 4 * is_secondary
    )
    signs_of_net = labels.is_before_tax(amount) + bool(words.BEFORE_TAX_NAME.search(around))
    is_instalment = _TIMES.search(layout.text, max(whole.start - _GAP, 0), whole.start) is not None
    score -= distance + _doubt(amount, around, inner + outer) + 1.5 * signs_of_net + 2 * is_instalment
    is_net, is_rate = signs_of_net > 0, _is_rate(amount)
    return ShownPrice(
        value, amount.sign, score, whole, box.is_struck, seems_former, is_current, is_net, is_rate
    )


def _is_rate(amount: Amount) -> bool:
    return labels.is_rate(amount) and not words.PER_PIECE.match(amount.after)


def _doubt(amount: Amount, names: str, boxes: list[Box]) -> float:
    """The evidence that it is a fee, an instalment, a variant's price or a number in a sentence."""
    wordiness = len(amount.before.split()) + len(amount.after.split())
    return (
        _is_rate(amount) * (1.3 if words.PRICE_NAME.search(names) else 2.5)
        + 2 * bool(words.OTHER_OFFER.search(amount.before) or words.OTHER_AMOUNT.search(amount.before))
        + 2.5 * amount.before.rstrip().endswith("+")
        + 2.5 * bool(words.EXTRA_NAME.search(names))
        + 3 * boxes[0].is_hidden
        + 2 * any(box.tag in ("option", "label") or (box.tag == "a" and box.link) for box in boxes)
        + min(0.3 * max(wordiness - 3, 0), 2)
        + (amount.sign is None) * (2.5 if len(amount.digits) < 3 else 1)
    )


def _doubt_savings(prices: list[ShownPrice]) -> None:
    """In any language, what is left of the first of three prices without the second is the saving."""
    for first, second, third in zip(prices, prices[1:], prices[2:], strict=False):
        is_close = third.box.start - first.box.end < _LONGEST
        if is_close and abs(abs(first.value - second.value) - third.value) < 0.011:
            is_said_first = second.value < third.value and not second.is_former
            if not is_said_first and third.value not in (first.value, second.value):
                third.score -= 2


def _prefer_first(prices: list[ShownPrice]) -> None:
    """Of like prices, as for quantities or editions, the last is often the nearest to the button."""
    firsts: dict[tuple[str, str, bool], ShownPrice] = {}
    for price in (price for price in prices if not price.is_former):
        first = firsts.setdefault((price.box.tag, price.box.names, price.sign is None), price)
        if 0 < price.score - first.score < 0.3:
            first.score, price.score = price.score, first.score


def _compare(first: ShownPrice, second: ShownPrice, layout: Layout) -> None:
    """Of two prices side by side, a style sheet may strike through the higher one."""
    gap = second.box.start - first.box.end
    low, high = sorted((first, second), key=lambda price: price.value)
    if low.is_former or high.is_former or low.value == high.value:
        return
    if low.score < high.score - (2 if high.seems_former and gap < _GAP else 1):
        return
    if low.sign and high.sign and set(low.sign.codes).isdisjoint(high.sign.codes):
        return
    if low.is_before_tax and not high.is_before_tax:
        return
    is_reduced = low.seems_current and not high.seems_current and gap < _GAP
    if (high.seems_former and gap < _LONGEST) or (is_reduced and low.score > high.score):
        high.is_former = True
    elif gap < _LONGEST_LABEL and _are_net_and_gross(low, high):
        high.score, low.score = max(high.score, low.score + 0.01), min(high.score, low.score)
    elif low.score <= high.score and _are_old_and_new(first, second, layout):
        low.score, high.score = high.score + 0.01, low.score


def _are_net_and_gross(low: ShownPrice, high: ShownPrice) -> bool:
    """In any language: by odd cents, and a rate that lies between discounts of 15% and 20%."""
    has_odd_cents = round(100 * low.value) % 100 not in (0, 49, 50, 90, 95, 99)
    is_usual_rate = 1.185 < high.value / low.value < 1.245
    return has_odd_cents and is_usual_rate and not low.seems_current and adds_tax(low.value, high)


def _are_old_and_new(first: ShownPrice, second: ShownPrice, layout: Layout) -> bool:
    """By the discount beside them, or by being close in place and in value, with no quantity between."""
    start, end = first.box.end, second.box.start
    if end - start >= _GAP:
        return False
    ratio = min(first.value, second.value) / max(first.value, second.value)
    near = layout.text[max(first.box.start - _GAP, 0) : second.box.end + _GAP]
    if any(abs(int(discount) - 100 * (1 - ratio)) < 1 for discount in _PERCENTAGE.findall(near)):
        return True
    return ratio > 0.3 and not _QUANTITY.search(layout.text[start:end])
