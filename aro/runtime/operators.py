"""What the operators compute."""

import math
import operator
import re
from collections.abc import Callable

from aro.errors import AroError
from aro.values import (
    ROUND_DOWN,
    Unreadable,
    Value,
    as_date,
    check_zones,
    describe,
    mixes_zones,
    patterns,
    plain,
    text,
)
from aro.values.abridged import Abridged
from aro.values.numerals import as_number

MAX_TEXT = 2**30
_LIMIT = 2**63

Operator = Callable[[Value, Value], Value]


def number(value: Value, doing: str) -> int | float:
    if (found := as_number(value)) is None:
        hint = "`++` joins text, and the `number` operation reads a price." if type(value) is str else None
        raise _fault(value)(f"cannot {doing} {describe(value)}: it is not a number", hint)
    return found


def _fault(*values: Value) -> type[AroError]:
    """A page can give any text, or nothing. A list in place of a number is the script's mistake."""
    return AroError if any(type(plain(value)) in (list, dict) for value in values) else Unreadable


def in_range(result: int | float) -> int | float:
    if -_LIMIT <= result < _LIMIT or (type(result) is float and math.isfinite(result)):
        return result
    raise AroError(
        "the result is too large for a number", "Whole numbers have 64 bits; 1.0 * it makes a float."
    )


def _arithmetic(doing: str, compute: Operator) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        if type(left) is not int or type(right) is not int:
            if (
                doing == "multiply"
                and type(left) is str
                and type(right) is int
                and not re.search(r"\d", left)
            ):
                check_length(len(left) * right)
                return left * right
            left, right = number(left, doing), number(right, doing)
        result = compute(left, right)
        return result if -_LIMIT <= result < _LIMIT else in_range(result)

    return apply


def _divide(left: float, right: float) -> float:
    if not right:
        raise Unreadable("cannot divide by zero")
    return left // right if type(left) is type(right) is int and not left % right else left / right


def _remainder(left: float, right: float) -> float:
    if left != int(left) or right != int(right):
        raise AroError("`%` needs whole numbers", ROUND_DOWN)
    if not right:
        raise Unreadable("cannot divide by zero")
    rest = abs(int(left)) % abs(int(right))
    return -rest if left < 0 else rest


def check_length(length: int) -> None:
    if length > MAX_TEXT:
        raise AroError(f"the text would be longer than {MAX_TEXT:,} characters")


def _join(left: Value, right: Value) -> str:
    left, right = text(left), text(right)
    check_length(len(left) + len(right))
    return left + right  # type: ignore[no-any-return]


def equal(left: Value, right: Value) -> bool:
    if type(left) is type(right):
        if left == right:  # Python also holds [1] equal to [True]
            return type(left) not in (list, dict) or _same_booleans(left, right)
        if type(left) is not str:
            return False
    elif left is None or right is None:
        return False
    elif float in (type(left), type(right)):
        return as_number(left) == as_number(right)
    if (date := as_date(left)) is not None:
        return date == as_date(right) and not mixes_zones((left, right))
    return type(left) is not type(right) and text(left) == text(right)


def equality_hash(value: Value) -> int:
    """The same for any two values that are `equal`. It holds within one process."""
    written = text(value)
    if written.startswith("["):  # [1] equals [1.0]
        return hash(re.sub(r"(?a)-?\d+(?:\.\d+)?(?:e[-+]\d+)?", lambda n: repr(float(n[0]) + 0.0), written))
    found = as_number(written)
    return hash(as_date(written) or written if found is None else found)


def _same_booleans(left: Value, right: Value) -> bool:
    if type(left) is list:
        return all(map(_same_booleans, left, right))
    if type(left) is dict:
        return all(_same_booleans(item, right[key]) for key, item in left.items())
    return (type(left) is bool) == (type(right) is bool)


def comparable(left: Value, right: Value) -> tuple[Value, Value] | None:
    """Both as numbers, or else both as dates."""
    for reading in (as_number, as_date):
        if (first := reading(left)) is not None and (second := reading(right)) is not None:
            if reading is as_date:
                check_zones((left, right))
            return first, second
    return None


def _ordering(compare: Operator) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        if type(left) is int and type(right) is int:
            return compare(left, right)
        if pair := comparable(left, right):
            return compare(*pair)
        hint = "Only numbers and dates have an order. The `number` operation reads a price from text."
        raise _fault(left, right)(f"cannot compare {describe(left)} with {describe(right)}", hint)

    return apply


def contains(whole: Value, part: Value) -> bool:
    if type(whole) is Abridged:
        return any(equal(item, part) for item in whole.candidates(part))
    whole = plain(whole)
    if type(whole) is list:
        return any(equal(item, part) for item in whole)
    if type(whole) in (str, dict):
        return part is not None and text(part) in whole
    return False


def _among(part: Value, whole: Value) -> bool:
    return contains([item.strip() for item in whole.split(",")] if type(whole) is str else whole, part)


def matches(subject: Value, pattern: Value) -> bool:
    return type(subject) is str and patterns.search(patterns.pattern(pattern), subject) is not None


ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS: dict[str, Operator] = {
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    **{sign: _ordering(compare) for sign, compare in ORDERINGS.items()},
    "contains": contains,
    "matches": matches,
    "in": _among,
    "not in": lambda part, whole: not _among(part, whole),
}
OPERATORS: dict[str, Operator] = {
    "+": _arithmetic("add", operator.add),
    "-": _arithmetic("subtract", operator.sub),
    "*": _arithmetic("multiply", operator.mul),
    "/": _arithmetic("divide", _divide),
    "%": _arithmetic("divide", _remainder),
    "++": _join,
    **COMPARISONS,
}
