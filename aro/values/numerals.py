"""Digits to numbers. Every reader of numbers in text, files and flags ends here.

The readers differ in what they accept around the digits, and never in the value of the digits.
"""

import math
import re

Number = int | float

_LITERAL = re.compile(r"\s*[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*")
_WHOLE = re.compile(r"[-−+]?\d{1,99}")
_SPACERS = "'’ \xa0\u202f"
_TO_LITERAL = {
    ".": str.maketrans("−٫", "-.", "," + _SPACERS),
    ",": str.maketrans("−٫,", "-..", "." + _SPACERS),
}
# Digits that are a number with either decimal mark, and not the same one.
AMBIGUOUS = r"(?!0)\d{1,3}[.,]\d{3}"


def numeral_pattern(mark: str) -> str:
    """A regular expression for an unsigned number whose decimal mark is `mark`."""
    separators = ("," if mark == "." else ".") + _SPACERS
    groups = [rf"(?:[{separator}]\d{{3}})+" for separator in separators]
    if mark == ".":
        groups.append(r"(?:,\d\d)+,\d{3}")  # lakhs and crores
    return rf"(?:(?:\d+|(?!0)\d{{1,3}}(?:{'|'.join(groups)}))(?:[{mark}٫]\d+)?|[{mark}]\d+)"


def value_of(numeral: str, mark: str = ".") -> Number:
    """The value of a numeral. It may have a sign and an exponent, and is whole if it is written so."""
    literal = numeral.translate(_TO_LITERAL[mark])
    return int(literal) if literal.lstrip("-").isdecimal() else float(literal)


def as_number(value: object) -> Number | None:
    """A number, or a text that is one as programs write it: what arithmetic accepts."""
    if type(value) is int or type(value) is float:
        return value
    if type(value) is not str or not _LITERAL.fullmatch(value) or math.isinf(found := float(value)):
        return None
    # A float would round a long identifier.
    return int(value.strip().lstrip("0")) if found >= 2**53 and value.strip().isdecimal() else found


def whole_number(text: str) -> int | None:
    """The number in a text that is only digits and perhaps a sign."""
    written = text.strip()
    return int(value_of(written.removeprefix("+"))) if _WHOLE.fullmatch(written) else None


def exact_number(written: str, most_digits: int) -> Number | None:
    """The number, if it would be written the same way again. `007` and `3.10` would not."""
    found = re.fullmatch(r"-?([0-9]+)(?:\.[0-9]+)?", written)
    if not found or len(found[1]) > most_digits:
        return None
    return number if str(number := value_of(written)) == written else None
