"""Numbers as pages print them. Where a text could mean two things, that is an error and never a guess."""

import math
import re
from functools import cache, lru_cache

from aro.errors import AroError, shorten
from aro.values import Unreadable

# Other scripts' signs and typographic spaces become ASCII; direction marks are removed.
_PLAIN = str.maketrans("’ʼ٬．，–‒－\xa0\u2007\u2009\u202f", "'''.,---    ", "\u200e\u200f\u061c")
_NUMBER = re.compile(
    r"""
    (?P<digits>
        (?: (?<![\w.,)]) [.,] )?            # ".5", but not the full stop of "Rs.499"
        \d+ (?: [.,'٫]\d+ | [ ]\d{3}(?!\d) )*
    )
    (?P<exponent> [eE][-+]?\d+ )?
    """,
    re.VERBOSE,
)
_DECIMAL = re.compile(r"(?P<whole>\d*)(?:[.,٫](?P<fraction>\d+))?")
_GROUPED = re.compile(
    r"""
    (?P<whole> (?!0)\d{1,3} (?P<mark>[.,' ]) (?: (?:\d{3}(?P=mark))* | (?:\d{2}(?P=mark))* ) \d{3} )
    (?: (?!(?P=mark)) [.,٫] (?P<fraction>\d+) )?
    """,
    re.VERBOSE,
)
_AMBIGUOUS = re.compile(r"(?!0)\d{1,3}([.,])\d{3}")
_SYMBOL = r"[A-Z]{0,3}[$¢-¥֏฿\u20a0-\u20cf￥]|Rs\.?|kr\.?"
_CURRENCY = rf"(?:{_SYMBOL}|[A-Z]{{3}})"
# A currency's code needs its space here, or `SKU9` would be a price.
_LONE_AMOUNT = (
    rf"[-−]?(?:({_SYMBOL}|[A-Z]{{3}}(?=\s))\s?)?[-−]?"
    r"(\d+(?:[.,'’\s]\d+)*)"
    rf"(?:\s?(%|{_SYMBOL})|\s([A-Z]{{3}}))?"
)
_MINUS = re.compile(rf"(?:(?<![\w-])-|− ?)(?:{_CURRENCY} ?)?(?=[.,]?\d)")
_LOOSE_DASH = re.compile(rf"\s*-\s+(?:{_CURRENCY} ?)?")
_AMOUNT = rf"(?:{_CURRENCY} ?)?[\d.,' ]*\d[.,]\d\d(?: ?{_CURRENCY})?"
_LEDGER = re.compile(rf"\s*(?:(?:{_CURRENCY} ?)?\({_AMOUNT}\)|{_AMOUNT}-)\s*")
_MULTIPLIER = re.compile(
    r"""
    [mb]\b | [ ]? (?: [¼-¾⅐-⅞万萬億亿千만억] | [kKMB]\b
        | (?i: bn | mn | mio | mrd | mln | tsd | тыс | млн | млрд | thousand | lakhs? | crores?
            | (?:m|b|tr)illi(?:on|ard)\w* )\b )
    """,
    re.VERBOSE,
)
_NARROW_DOWN = "Use a narrower selector, or cut out the part that you want first."


def read_number(text: str, language: str | None) -> int | float | None:
    """The one number in `text`, or None if it has no digit. `language` settles what `1.299` means."""
    plain = text if text.isascii() else text.translate(_PLAIN)
    found = _NUMBER.search(plain)
    if not found:
        return None
    if _NUMBER.search(plain, found.end()):
        raise _unreadable(text, "it holds more than one", _NARROW_DOWN)
    if multiplier := _MULTIPLIER.match(plain, found.end()):
        reason = f'"{multiplier[0].strip()}" may change its value'
        raise _unreadable(text, reason, "Look for the exact figure in an attribute, or keep the text.")
    if _LOOSE_DASH.fullmatch(plain, 0, found.start()):
        raise _unreadable(text, "the dash may or may not be a minus sign", _NARROW_DOWN)
    if _LEDGER.fullmatch(plain):
        raise _unreadable(text, "in a ledger, this would be a negative amount", "Keep it as text.")

    shape = _shape(found["digits"], text, language)
    literal = re.sub(r"\D", "", shape["whole"])
    if shape["fraction"]:
        literal += f".{shape['fraction']}"
    literal += found["exponent"] or ""
    if math.isinf(float(literal)) or len(literal) > 400:
        raise _unreadable(text, "it is too large", "Keep it as text.")
    value = int(literal) if literal.isdecimal() else float(literal)
    return -value if _MINUS.search(plain) else value


def unit_of(text: str) -> str | None:
    """The unit of a text that is only an amount: `$9.50`, `1.299,00 €`, `12%`. That of `4,5` is ""."""
    if not (found := re.fullmatch(_LONE_AMOUNT, text.strip())):
        return None
    before, digits, *after = found.groups("")
    unit = before + "".join(after)
    if not unit and "," not in digits:  # a version, an IP address or a telephone number
        return None
    return None if unit.isalpha() and unit.isupper() and unit not in _currency_codes() else unit


def read_amount(text: str) -> int | float | None:
    """The number in a text that has a `unit_of`, or None if its digits are not grouped as a number's are."""
    try:
        return read_number(text, None)
    except AroError as error:
        if not _AMBIGUOUS.fullmatch(re.sub(r"^\D+|\D+$", "", text)):
            return None
        raise AroError(error.message, "Read it with the `number` operation first.") from None


@cache
def _currency_codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()


def _shape(digits: str, text: str, language: str | None) -> re.Match[str]:
    """Tell the whole part from the fraction."""
    shapes = [_DECIMAL, _GROUPED]
    if ambiguous := _AMBIGUOUS.fullmatch(digits):
        decimal_mark = _decimal_mark(language) if language else None
        if not decimal_mark:
            cause = f'the language "{shorten(language)}" is unknown' if language else "no language is given"
            raise _unreadable(
                text,
                f'"{ambiguous[1]}" may mark thousands or decimals, and {cause}',
                "A page's <html lang> settles this. Without one, remove the thousands mark first.",
            )
        if ambiguous[1] != decimal_mark:
            shapes = [_GROUPED]
    for shape in shapes:
        if found := shape.fullmatch(digits):
            return found
    raise _unreadable(text, "its digits are not grouped as a number's are", _NARROW_DOWN)


@lru_cache(maxsize=64)
def _decimal_mark(language: str) -> str | None:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    # Language, script and region are all that matter; drop from the end until Babel knows the rest.
    subtags = re.split("[-_]", language.strip())[:3]
    while subtags and subtags[0].lower() not in ("und", "root"):
        try:
            return get_decimal_symbol(Locale.parse("_".join(subtags)))
        except (ValueError, UnknownLocaleError):
            subtags.pop()
    return None


def _unreadable(text: str, reason: str, hint: str) -> AroError:
    return Unreadable(f'cannot read "{shorten(text)}" as a number: {reason}', hint)
