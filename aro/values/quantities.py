"""Texts that are only an amount, such as `$9.50` or `12%`, which Sort, Reduce and `where` read as numbers."""

import re
from functools import lru_cache

from aro.errors import AroError
from aro.values.cldr import folded
from aro.values.numbers import decimal_marks, read_number
from aro.values.numerals import Number

_LONE_AMOUNT = re.compile(r"[-−]?([^\d\s−-]{0,6} ?)[-−]?(\d+(?:[.,' ]\d+)*)( ?[^\d\s]{0,6})")


def unit_of(text: str) -> str | None:
    """The currency sign or the `%` of a text that is only an amount. The unit of `4,5` is ""."""
    if not (found := _LONE_AMOUNT.fullmatch(folded(text).strip())):
        return None
    before, digits, after = found.groups()
    if not before and not after:  # without a comma, it may be a version or a telephone number
        return "" if "," in digits else None
    is_amount = _is_sign(before, True) and (after.strip() == "%" or _is_sign(after, False))
    return before.strip() + after.strip() if is_amount else None


def read_quantity(text: str) -> Number | None:
    """The number in a text that has a `unit_of`, or None if its digits are not grouped as a number's are."""
    try:
        return read_number(text, None)
    except AroError as error:
        from aro.values.prices import Marked, Unclear, read_price

        found = _LONE_AMOUNT.fullmatch(folded(text).strip())
        if not found or len(decimal_marks(found[2])) < 2:
            return None
        unsigned, negatives = re.subn("[-−]", "", folded(text))
        try:
            price = read_price(Marked(unsigned), None) if unit_of(text) else None
        except Unclear:
            price = None
        if price is None:
            raise AroError(error.message, "Read it with the `number` operation first.") from None
        return -price if negatives else price


@lru_cache(maxsize=256)
def _is_sign(written: str, leads: bool) -> bool:
    """Capitals are more often part of a name, as in `RF 24` and `SKU9`, unless they are a code set apart."""
    from aro.values.currencies import sign_after, sign_before

    if not (bare := written.strip().removesuffix(".")):
        return True
    sign = sign_before(bare) if leads else sign_after(bare)
    if sign is None or sign.weak or sign.text != bare:
        return False
    return not (bare.isascii() and bare.isalpha() and bare.isupper()) or (len(bare) == 3 and " " in written)
