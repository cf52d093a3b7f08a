"""Finds the numbers in a shop's text, each with its cents, multipliers and currency."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

from aro.values.cldr import folded, subtags, tables
from aro.values.currencies import Sign, sign_after, sign_before
from aro.values.multipliers import doubtful_multiplier, is_unit, multiplier_at
from aro.values.numbers import DIGITS
from aro.values.prices.marked import RAISED, SEAM, Marked

_DIGITS = re.compile(DIGITS, re.VERBOSE)
_NO_CENTS = re.compile(r"[.,:/] ?[-—=]{1,2}(?! ?\d)")  # `12,-`
_SUBUNIT = re.compile(r" ?(?:¢|cents?\b|ct\b|(?P<pence>pence\b))|(?P<p>p\b)")
_RAISED_CENTS = re.compile(r"[.,]?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])")
# CLDR has no names for the hundredths of a currency.
_HUNDREDTHS = re.compile(r" ?(?:cent(?:avo|ime)?s?|ct|pence|paise|[øö]re|grosz\w*|коп\w*|kuruş)\b\.?", re.I)
_TENTHS = ("角", "毛")
_RANGE = re.compile(r"(?! -$) ?(?:[-—~〜～]|to|bis|tot|à|a|do|до|až) ?")
_MOST_MULTIPLIERS = 3


@dataclass
class Amount:
    digits: str
    before: str  # the text back to the amount before, and on to the next, without their signs
    after: str
    is_former: bool
    is_first: bool
    is_last: bool
    sign: Sign | None = None
    sign_leads: bool = False
    cents: str = ""
    in_cents: bool = False  # `79¢`
    multipliers: list[str] = field(default_factory=list)
    rest: list["Amount"] = field(default_factory=list)  # the `2000` of `1万2000`
    is_unclear: bool = False
    may_be_multiplied: bool = False  # `$5 m`


def find_amounts(marked: Marked, language: str | None) -> list[Amount]:
    text = folded(marked.text)
    found = list(_DIGITS.finditer(text))
    edges = [0, *(edge for number in found for edge in number.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    amounts: list[Amount] = []
    for index, number in enumerate(found):
        before = amounts[-1].after if amounts else gaps[0]
        is_former = number.end() - 1 in marked.former
        amount = Amount(number[0], before, gaps[index + 1], is_former, not index, index == len(found) - 1)
        previous = amounts[-1] if amounts else None
        if previous and _continues(previous, amount, language):
            previous.after, previous.is_last = amount.after, amount.is_last
            amount = previous
        else:
            _take_leading_sign(amount, previous)
            amounts.append(amount)
            _take_multipliers(amount, language)
        _take_trailing_sign(amount, language)
    for low, high in pairwise(amounts):
        if _RANGE.fullmatch(high.before):
            _share(low, high)
    return amounts


def _continues(amount: Amount, following: Amount, language: str | None) -> bool:
    """Takes the `following` digits into `amount`, if they are its cents or its smaller part."""
    gap = following.before
    if amount.multipliers and not gap.strip() and (amount.sign is None or amount.sign_leads):
        _take_multipliers(following, language or _language_of(amount.sign))
        amount.rest.append(following)
        return True
    if amount.cents or amount.multipliers or re.search(r"[.,]\d\d?$", amount.digits):
        return False
    if following.after.lstrip().startswith("%"):
        return False
    if amount.sign and gap.strip() in ("", "and") and re.fullmatch(r"\d\d?", following.digits):
        if word := _hundredths(following.after, amount.sign):  # `5 dollars and 9 cents`
            amount.cents, following.after = following.digits.zfill(2), following.after[len(word) :]
            return True
        if following.after.startswith(_TENTHS):
            amount.cents, amount.is_unclear = following.digits + "0", not following.is_last
            return True
    if gap == " " and re.fullmatch(r"[.,]\d\d", following.digits):  # `12 .99`
        amount.cents = following.digits[1:]
        return True
    if re.fullmatch(r"\d\d", following.digits) and _are_cents(amount, gap, following):
        amount.cents = following.digits
        return True
    is_open = amount.sign is None or amount.sign_leads
    if is_open and (gap.strip() in (SEAM, RAISED) or (gap == " " and len(following.digits) == 2)):
        has_unit = following.after.strip()[:1].isalpha() and not sign_after(following.after.lstrip())
        amount.is_unclear = following.is_unclear = not (has_unit and " " in gap)
    return False


def _hundredths(after: str, sign: Sign) -> str | None:
    """The word for cents that `after` starts with. Beside any currency but the złoty, `gr` is grams."""
    found = _HUNDREDTHS.match(after) or (re.match(r" ?gr\b", after) if "PLN" in sign.codes else None)
    return found[0] if found else None


def _are_cents(amount: Amount, gap: str, following: Amount) -> bool:
    after = following.after.strip()
    sign = sign_after(after)
    ends = not after[:1].isalpha() and (following.is_last or len(after) > 1)
    if gap.strip() == RAISED:
        return True
    if amount.sign and not amount.sign_leads:  # `35€99`, but not `35€ 99€`
        return not gap.strip() and ends and not sign and amount.sign.text[-1] not in "$£"
    if gap == SEAM or gap.strip() in (".", ","):
        return ends or sign is not None
    return gap.strip() in ("", SEAM) and amount.sign is not None and ends and not sign


def _take_leading_sign(amount: Amount, previous: Amount | None) -> None:
    before = amount.before.rstrip()
    sign = sign_before(before)
    if sign and not (sign.weak and previous and before.strip() == sign.text):
        amount.sign, amount.sign_leads = sign, True
        amount.before = before[: before.rindex(sign.text)]
        if previous:
            previous.after = amount.before
    elif previous and _lends_sign(previous, amount):
        amount.sign, amount.sign_leads, previous.sign = previous.sign, True, None


def _lends_sign(previous: Amount, amount: Amount) -> bool:
    """In `Size 10 $15` the sign is the second number's, and in `10 € 15 €` it is not."""
    if previous.sign is None or previous.sign_leads or amount.before.strip():
        return False
    is_nearer = not amount.before or previous.sign.text[-1] in "$£"
    return is_nearer and not previous.sign.weak and not sign_after(amount.after.lstrip())


def _take_multipliers(amount: Amount, language: str | None) -> None:
    language = language or _language_of(amount.sign or sign_before(amount.after.rstrip()))
    while len(amount.multipliers) < _MOST_MULTIPLIERS and (found := multiplier_at(amount.after, 0, language)):
        sign = sign_after(amount.after.lstrip())
        if sign and len(sign.text) > len(found[0].strip()) and sign.text in tables()["signs"]:  # `B/.`
            break
        amount.multipliers.append(found[0])
        amount.after = amount.after[len(found[0]) :].removeprefix(".")
    if amount.multipliers:  # `2 millions d'euros`
        amount.after = re.sub(r"^ (?:de |di |d')", " ", amount.after)
    elif amount.after:
        codes = amount.sign.codes if amount.sign else ()
        after = amount.after if amount.is_last else f"{amount.after}0"  # `m2` is one word
        amount.may_be_multiplied = doubtful_multiplier(after, lambda: codes) is not None


def _take_trailing_sign(amount: Amount, language: str | None) -> None:
    if dash := _NO_CENTS.match(amount.after):
        amount.after, amount.cents = amount.after[dash.end() :], amount.cents or "00"
    elif raised := _RAISED_CENTS.match(amount.after):
        amount.after, amount.cents = amount.after[raised.end() :], unicodedata.normalize("NFKC", raised[1])
    after = amount.after.lstrip()
    subunit = None if amount.sign else _SUBUNIT.match(amount.after)
    if subunit and not (subunit["p"] and re.fullmatch(r"\d{3,}|.* .*", amount.digits)):  # not `720p`
        amount.sign = sign_before("£" if subunit["p"] or subunit["pence"] else "$")
        if amount.sign and amount.sign.text == "$" and "¢" not in subunit[0]:
            amount.sign = Sign(subunit[0].strip(), ("EUR", *amount.sign.codes))
        amount.after, amount.in_cents = amount.after[subunit.end() :], True
        amount.is_unclear |= amount.digits.startswith(".")  # `.99¢` is usually meant as 99¢
    elif (sign := sign_after(after)) and not _is_measure(sign, language):
        rest = after[len(sign.text) :]
        if amount.sign is None or (amount.sign.weak and not sign.weak):
            amount.sign, amount.sign_leads = sign, False
        elif (rest.strip() or amount.is_last) and not sign.weak and set(sign.codes) & set(amount.sign.codes):
            amount.sign = min(sign, amount.sign, key=lambda known: len(known.codes))  # `$5 CAD`
        else:
            return
        amount.after = rest.removeprefix(".")


def _is_measure(sign: Sign, language: str | None) -> bool:
    """`Ft` is the forint on a Hungarian page, and feet on an English one."""
    if not (language and sign.weak and is_unit(sign.text)):
        return False
    return subtags(language)[0] not in sign.facts("language")


def _share(low: Amount, high: Amount) -> None:
    """The ends of a range have one currency. In `2-3 million` they may or may not have one multiplier."""
    if low.sign is None and high.sign and not high.sign_leads:
        low.sign = high.sign
    if high.multipliers and not low.multipliers:
        low.is_unclear = True
    high.before = " "


def _language_of(sign: Sign | None) -> str | None:
    languages = sign.facts("language") if sign else set()
    return str(language) if len(languages) == 1 and (language := languages.pop()) else None
