"""Numbers as pages print them. Where a text could mean two things, that is an error and never a guess."""

import math
import re

from aro.errors import AroError, shorten
from aro.values import Unreadable
from aro.values.cldr import decimal_separator, folded, separator
from aro.values.multipliers import WORD, doubtful_multiplier, is_unit, multiplier_at
from aro.values.numerals import AMBIGUOUS, Number, numeral_pattern, value_of

DIGITS = r"""
    (?: (?<![\w.,)]) [.,] )?            # ".5", but not the full stop of "Rs.499"
    \d+ (?: [.,'٫]\d+ | [ ]\d{3}(?!\d) )*
"""
_NUMBER = re.compile(rf"(?P<digits>{DIGITS}) (?P<exponent> [eE][-+]?\d+ )?", re.VERBOSE)
_NUMERALS = {mark: re.compile(numeral_pattern(mark)) for mark in ".,"}
_AMBIGUOUS = re.compile(AMBIGUOUS)
# Only the place of a currency matters to a number's sign, and not which one it is.
_CURRENCY = r"(?:[A-Z]{0,3}[$¢-¥֏฿\u20a0-\u20cf]|Rs\.?|kr\.?|[A-Z]{3})"
_MINUS = re.compile(rf"(?:(?<![\w-])-|− ?|^[Mm]inus )(?:{_CURRENCY} ?)?(?=[.,]?\d)")
_LOOSE_DASH = re.compile(rf"-\s+(?:{_CURRENCY} ?)?")
_AMOUNT = rf"(?:{_CURRENCY} ?)?[\d.,' ]*\d[.,]\d\d(?: ?{_CURRENCY})?"
_LEDGER = re.compile(rf"(?:{_CURRENCY} ?)?\({_AMOUNT}\)|{_AMOUNT}-")
_FRACTION_OR_POWER = re.compile(r" ?[¼-¾⅐-⅞]|[⁻⁰¹²³⁴-⁹]+| and a (?:half|quarter)\b| (?i:dozens?)\b")
_NARROW_DOWN = "Use a narrower selector, or cut out the part that you want first."


def read_number(text: str, language: str | None) -> Number | None:
    """The one number in `text`, or None if it has no digit. `language` decides what `1.299` means."""
    plain = folded(text).strip()
    found = _NUMBER.search(plain)
    if not found:
        return None
    if _NUMBER.search(plain, found.end()):
        raise unreadable(text, "it holds more than one")
    if found.end() < len(plain) and (word := _modifier(plain, found, language)):
        hint = "`price` reads an amount such as $1.2M. Or look for the exact figure in an attribute."
        raise unreadable(text, f'"{word.strip()}" may change its value', hint)
    if " " in found["digits"] and _may_be_two(plain, found, language):
        raise unreadable(text, "the space may separate two numbers")
    if (
        found["exponent"]
        and found["exponent"][1].isdigit()
        and found.start()
        and found["digits"][1:2].isdigit()
    ):
        raise unreadable(text, "it looks like a code", "Keep it as text.")  # `SKU 12E3`
    if _LOOSE_DASH.fullmatch(plain, 0, found.start()):
        raise unreadable(text, "the dash may or may not be a minus sign")
    if _LEDGER.fullmatch(plain):
        raise unreadable(text, "in a ledger, this would be a negative amount", "Keep it as text.")

    mark = _decimal_mark(found["digits"], text, language)
    if len(found[0]) > 300 or math.isinf(value := value_of(found[0], mark)):
        raise unreadable(text, "it is too large", "Keep it as text.")
    return -value if _MINUS.search(plain) else value


def decimal_marks(digits: str) -> str:
    """The decimal marks with which `digits` are a number: none, one, or for the likes of `1.299` both."""
    if _AMBIGUOUS.fullmatch(digits):
        return ".,"
    return "." if _NUMERALS["."].fullmatch(digits) else "," if _NUMERALS[","].fullmatch(digits) else ""


def could_split(digits: str) -> bool:
    """Whether `10 150` could as well be 10 and 150. No number starts as the `050` of `10 050` does."""
    return " " in digits and not digits.partition(" ")[2].startswith("0")


def unreadable(text: str, reason: str, hint: str = _NARROW_DOWN) -> AroError:
    return Unreadable(f'cannot read "{shorten(text)}" as a number: {reason}', hint)


def _modifier(text: str, number: re.Match[str], language: str | None) -> str | None:
    def currencies() -> tuple[str, ...]:
        from aro.values.currencies import sign_before

        sign = sign_before(text[: number.start()].rstrip())
        return sign.codes if sign and not sign.weak else ()

    end = number.end()
    found = _FRACTION_OR_POWER.match(text, end) or multiplier_at(text, end, language)
    return found[0] if found else doubtful_multiplier(text[end:], currencies)


def _may_be_two(text: str, found: re.Match[str], language: str | None) -> bool:
    """`Size 10 150ml`: the first digits may belong to the word before, and the last to a unit."""
    if not could_split(found["digits"]):
        return False
    from aro.values.currencies import sign_after, sign_before

    before, after = text[: found.start()].rstrip(), text[found.end() :]
    if sign_before(before) or sign_after(after.lstrip()):
        return False
    word = re.match(rf"( ?)({WORD})", after)
    has_unit = word is not None and is_unit(word[2])
    if before[-1:].isalpha():
        return has_unit or separator("group", language) not in (" ", None)
    return word is not None and has_unit and not word[1] and separator("group", language) != " "


def _decimal_mark(digits: str, text: str, language: str | None) -> str:
    marks = decimal_marks(digits)
    if not marks:
        raise unreadable(text, "its digits are not grouped as a number's are")
    if mark := marks if len(marks) == 1 else decimal_separator(language, digits[-4]):
        return mark
    cause = f'the language "{shorten(language)}" is unknown' if language else "no language is given"
    raise unreadable(
        text,
        f'"{digits[-4]}" may mark thousands or decimals, and {cause}',
        "Give a `language`, use `price` (which goes by the currency), or remove the mark first.",
    )
