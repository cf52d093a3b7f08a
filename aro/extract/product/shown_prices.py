"""The prices that a shopper sees, ranked by how likely each is to be the one to pay."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from aro.extract.product import words
from aro.extract.product.layout import Box, Layout
from aro.extract.product.stock import buy_buttons
from aro.extract.shop_text import marked
from aro.html.text import text_of
from aro.values.currencies import Sign
from aro.values.numerals import Number
from aro.values.prices import Unclear, candidates, labels, read_price
from aro.values.prices.amounts import Amount, find_amounts

_NUMBER = re.compile(r"\d[\d.,]*")
_ZERO = re.compile(r"\D{0,4}0(?:[.,]00)?\D{0,4}")
_LONGEST = 80  # characters in a price with its label
_LONGEST_LABEL, _LONGEST_PHRASE = 40, 200
_MOST_READ = 60
_NAMING_LEVELS = 4
SURE = 3.0  # the score of a price that is named as one, and stands near the product's heading


@dataclass
class ShownPrice:
    value: Number
    sign: Sign | None
    score: float
    box: Box
    is_former: bool
    seems_former: bool  # by its class or label, which some shops use for their only price too


def shown_prices(layout: Layout, language: str | None) -> list[ShownPrice]:
    button = min(buy_buttons(layout), key=layout.distance, default=None)

    def distance(box: Box) -> float:
        from_heading = layout.distance(box)
        return (
            min(from_heading, (from_heading + layout.distance(box, button)) / 2) if button else from_heading
        )

    boxes = dict.fromkeys(box for _, box in layout.own_matches(_NUMBER) if _may_be_price(box))
    found: dict[Box, ShownPrice | None] = {}
    for box in sorted(boxes, key=distance)[:_MOST_READ]:
        if (whole := _with_label(box, layout, language)) not in found:
            found[whole] = _read(box, whole, distance(whole), language)
    prices = sorted(filter(None, found.values()), key=lambda price: price.box.start)
    for first, second in pairwise(prices):
        _compare(first, second)
    return sorted(prices, key=lambda price: (price.is_former, -price.score))


def are_a_list(prices: list[ShownPrice], layout: Layout) -> bool:
    """Whether the likeliest price is away from the heading, and just like a different one further on."""
    if not prices or layout.distance((best := prices[0]).box) < 2:
        return False
    return any(
        other.box.names == best.box.names and other.value != best.value and other.score > best.score - 0.7
        for other in prices
        if not other.is_former
    )


def shows_free(layout: Layout) -> bool:
    named = (layout.text_in(box) for box in layout.own_boxes(words.PRICE_NAME)[:5] if box.size < 30)
    return any(labels.is_free(text.partition(" to ")[0]) or _ZERO.fullmatch(text) for text in named)


def _may_be_price(box: Box) -> bool:
    if box.size > _LONGEST_PHRASE and not box.children:
        return False
    near = takewhile(lambda outer: outer is box or outer.size < _LONGEST, box.outwards(_NAMING_LEVELS))
    return box.size < 30 or any(outer.has_price or words.PRICE_NAME.search(outer.names) for outer in near)


def _with_label(box: Box, layout: Layout, language: str | None) -> Box:
    """The largest element that adds only a sign, cents or a few words to the amount in `box`."""
    for outer in list(box.outwards(6))[1:]:
        holds_heading = layout.heading is not None and outer.holds(layout.heading)
        if outer.size > _LONGEST or holds_heading or outer.is_struck != box.is_struck:
            break
        if outer.size > box.size:
            is_mixed = outer.is_hidden != box.is_hidden or any(child.is_struck for child in outer.children)
            if (
                (is_mixed or outer.size > box.size + _LONGEST_LABEL)
                and box.has_price
                and box.size > len("$99 ")
            ):
                break
            if len(find_amounts(marked(text_of(outer.node), outer.node), language)) != 1:
                break
        box = outer
    return box


def _read(box: Box, whole: Box, distance: float, language: str | None) -> ShownPrice | None:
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
    inner = [each for each in box.outwards(8) if whole.holds(each)]
    own = " ".join(f"{each.tag} {each.names}" for each in inner)
    outer = takewhile(lambda each: each.size < _LONGEST_PHRASE, whole.outwards(_NAMING_LEVELS))
    around = " ".join([own, *(each.names for each in outer)])
    is_labelled = labels.names_price(amount) and len(amount.before) < 25
    is_named = is_labelled or words.PRICE_NAME.search(around) is not None
    has_sign = amount.sign is not None and not amount.sign.weak
    if not (has_sign or is_labelled or words.PRICE_NAME.search(own) or (is_named and amount.sign)):
        return None
    is_usual = words.USUAL_PRICE.search(amount.before) is not None
    seems_former = is_usual or words.FORMER_NAME.search(own) is not None
    is_current = bool(words.CURRENT_NAME.search(own)) or labels.is_current(amount)
    is_secondary = not is_usual and labels.is_secondary(replace(amount, is_former=False))
    stands_alone = has_sign and not (amount.before + amount.after).strip()
    score = (
        2
        + (3 if is_named else stands_alone)
        + has_sign
        + 0.7 * is_current
        - 0.7 * seems_former
        - 4 * is_secondary
    )
    score -= distance + _doubt(amount, around, inner)
    return ShownPrice(value, amount.sign, score, whole, box.is_struck, seems_former)


def _doubt(amount: Amount, names: str, boxes: list[Box]) -> float:
    """The evidence that it is a fee, an instalment, a variant's price or a number in a sentence."""
    wordiness = len(amount.before.split()) + len(amount.after.split())
    return (
        labels.is_rate(amount) * (1.3 if words.PRICE_NAME.search(names) else 2.5)
        + 2 * bool(words.OTHER_OFFER.search(amount.before))
        + 1.5 * labels.is_before_tax(amount)
        + 2.5 * amount.before.rstrip().endswith("+")
        + 2.5 * bool(words.EXTRA_NAME.search(names))
        + 3 * boxes[0].is_hidden
        + 2 * any(box.tag in ("option", "label") or (box.tag == "a" and box.link) for box in boxes)
        + min(0.3 * max(wordiness - 3, 0), 2)
        + (amount.sign is None) * (2.5 if len(amount.digits) < 3 else 1)
    )


def _compare(first: ShownPrice, second: ShownPrice) -> None:
    """Of two prices side by side, a style sheet may strike through the higher one."""
    gap = second.box.start - first.box.end
    low, high = sorted((first, second), key=lambda price: price.value)
    if low.is_former or high.is_former or low.value == high.value or low.score < high.score - 1:
        return
    if high.seems_former and gap < _LONGEST:
        high.is_former = True
    elif gap < 15 and low.value > 0.3 * high.value and low.score <= high.score:
        low.score, high.score = high.score + 0.01, low.score
