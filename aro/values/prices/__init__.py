"""The amount to pay in a shop's text."""

from collections.abc import Callable

from aro.values.cldr import folded
from aro.values.currencies import Sign, sign_after, sign_before
from aro.values.numerals import Number
from aro.values.prices import labels
from aro.values.prices.amounts import Amount, find_amounts
from aro.values.prices.marked import Marked
from aro.values.prices.worth import Unclear, worth

__all__ = ["Marked", "Unclear", "candidates", "currency_sign", "read_price"]

# Each narrows down the amounts of a text, unless it would leave none.
_PREFERENCES: tuple[Callable[[Amount], object], ...] = (
    lambda amount: amount.sign and not amount.sign.weak,
    lambda amount: amount.sign,
    lambda amount: not labels.is_rate(amount),
    lambda amount: not labels.is_secondary(amount),
    labels.adds_tax,
    lambda amount: not labels.is_aside(amount),
    lambda amount: not labels.is_before_tax(amount),
    labels.is_current,
)


def read_price(text: Marked, language: str | None) -> Number | None:
    """None if the text has no price. Raises `Unclear` if it could mean several."""
    if not (amounts := candidates(text, language)):
        return 0 if labels.is_free(text.text) else None
    first, *others = amounts
    value = worth(first, language, text.is_shown)
    for other in others:
        # A higher one after it is the end of a range or the former price. A cheaper one may be the
        # new price or the saving.
        is_comparable = not (first.sign and other.sign) or first.sign.codes == other.sign.codes
        if is_comparable and worth(other, language, text.is_shown) < value:
            raise Unclear("several prices")
    return value


def currency_sign(text: Marked, language: str | None) -> tuple[Sign | None, bool]:
    """The sign of the text's price, or the sign that is all of the text; and whether it has a price."""
    if amounts := candidates(text, language):
        return amounts[0].sign, True
    written = folded(text.text).strip(" .")
    sign = sign_before(written) or sign_after(written)
    return sign if sign and sign.text == written else None, False


def candidates(text: Marked, language: str | None) -> list[Amount]:
    found = find_amounts(text, language)
    has_sign = any(amount.sign and not amount.sign.weak for amount in found)
    amounts = [
        amount
        for amount in found
        if (amount.sign or labels.is_bare_price(amount, has_sign)) and not labels.is_not_to_pay(amount)
    ]
    for is_preferred in _PREFERENCES:
        if len(amounts) > 1:
            amounts = list(filter(is_preferred, amounts)) or amounts
    return amounts
