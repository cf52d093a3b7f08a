"""The numeric value of an amount."""

from decimal import Decimal

from aro.values.cldr import decimal_separator
from aro.values.multipliers import multiplier_at
from aro.values.numbers import could_split, decimal_marks
from aro.values.numerals import Number, value_of
from aro.values.prices import labels
from aro.values.prices.amounts import Amount

_MOST_DIGITS = 24


class Unclear(Exception):
    """The text could mean more than one amount. The message says what it has."""


def worth(amount: Amount, language: str | None, is_shown: bool) -> Number:
    if amount.is_unclear or (could_split(amount.digits) and labels.follows_a_name(amount)):
        raise Unclear("digits that may be one number or two")
    if amount.may_be_multiplied:
        raise Unclear("a multiplier of more than one meaning")
    if not decimal_marks(amount.digits) or len(amount.digits) > _MOST_DIGITS:
        raise Unclear("digits that are not grouped as a number's are")
    value = value_of(amount.digits, _decimal_mark(amount, language, is_shown))
    if amount.cents:
        if type(value) is not int:
            raise Unclear("digits that may be one number or two")
        value = value_of(f"{value}.{amount.cents}")
    if amount.in_cents:
        return float(Decimal(str(value)).scaleb(-2))
    if not amount.multipliers:
        return value
    power = _power(amount, language)
    total = Decimal(str(value)).scaleb(power)
    for part in amount.rest:
        part.sign = amount.sign
        smaller = worth(part, language, is_shown)
        # In speech, `1万2` is 12000, and `2 triệu 500` is 2500000.
        if smaller >= 10**power or not (part.multipliers or len(part.digits) == power):
            raise Unclear("digits that may be one number or two")
        total += Decimal(str(smaller))
    return int(total) if total == int(total) and total < 2**63 else float(total)


def _power(amount: Amount, language: str | None) -> int:
    """With no language to go by, the currency's must agree with English: `B` is a thousand in Turkish."""
    homes = amount.sign.facts("language") if amount.sign else set()
    languages = [language] if language else [None, *(str(home) for home in homes if home)]
    powers: list[int] = []
    for word in amount.multipliers:
        readings = [found[1] for each in languages if (found := multiplier_at(word.strip(), 0, each))]
        is_letter = len(word.strip()) == 1 and word.isascii()
        meant = set().union(*readings) if is_letter else readings[-1] if readings else set()
        # `$19.99 M` may be a size.
        may_be_size = is_letter and word[0] == " " and amount.sign_leads and amount.digits[-3:-2] == "."
        if len(meant) != 1 or may_be_size:
            raise Unclear("a multiplier of more than one meaning")
        powers.extend(meant)
    if powers != sorted(powers):
        raise Unclear("a multiplier of more than one meaning")
    return sum(powers)


def _decimal_mark(amount: Amount, language: str | None, is_shown: bool) -> str:
    if len(marks := decimal_marks(amount.digits)) == 1:
        return marks
    written = amount.digits[-4]
    if _has_three_decimals(amount, written, decimal_separator(language, written), is_shown):
        return written
    return marks.replace(written, "")


def _has_three_decimals(amount: Amount, written: str, by_page: str | None, is_shown: bool) -> bool:
    """Whether the mark in `1.299` is a decimal mark. Dinars have three decimals, and so has fuel."""
    places = amount.sign.facts("digits") if amount.sign else set()
    at_home = amount.sign.facts("mark") if amount.sign else set()
    if amount.cents or (places == {0} and not amount.multipliers):
        return False
    if 3 in places or amount.multipliers:
        if len(marks := (at_home | {by_page}) - {None}) == 1:
            return written in marks
    elif by_page not in (written, None) or (at_home and written not in at_home and not _is_shared(amount)):
        return False
    elif by_page:
        # Shops keep the language of their template, so `$ 12.990` on an English page may be in pesos.
        if written in (at_home or {written}) and not amount.digits.endswith("000"):
            if _is_like_fuel(amount.digits) or not (amount.sign or is_shown):
                return True
        elif amount.digits.endswith("0") and at_home:
            return False
    elif at_home:
        if at_home != {written} or not (_is_like_fuel(amount.digits) or labels.is_rate(amount)):
            return False
    elif is_shown or amount.sign or written == ",":  # data from a program may have spare decimals
        return False
    raise Unclear("a mark that may be for thousands or decimals")


def _is_shared(amount: Amount) -> bool:
    """The countries of the euro write it in both ways."""
    return amount.sign is not None and amount.sign.facts("language") == {None}


def _is_like_fuel(digits: str) -> bool:
    return len(digits) == len("1.799") and not digits.endswith("0")
