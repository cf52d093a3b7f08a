"""The order of values that come from files and pages, where a number is often text."""

from datetime import date, datetime

from aro.errors import AroError
from aro.values import BLANKS, Value, as_date, check_zones, describe, has_digit
from aro.values.numerals import as_number


def sort_keys(values: list[Value]) -> list[Value]:
    """A key for each value, and None for one that has no place: null, or a blank among numbers."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds == {bool}:
        return values
    if all(map(is_blank, values)):
        return values
    if kinds <= {str, date, datetime} and all(as_date(value) for value in values if not is_blank(value)):
        check_zones(values)
        return list(map(as_date, values))
    if kinds == {str} and not _are_amounts(set(values) - BLANKS - {None}):
        return values
    if kinds <= {str, int, float}:
        numbers = numbers_in(values)
        if all(found is not None or is_blank(value) for found, value in zip(numbers, values, strict=True)):
            return numbers
        if kinds == {str}:
            return list(map(_numbers_first, numbers, values))
    samples = {type(value): value for value in values if not is_blank(value)}
    hint = "Name a field with `by`." if dict in kinds else "Sort takes all numbers, all dates or all texts."
    raise AroError(f"cannot sort values such as {' and '.join(map(describe, samples.values()))}", hint)


def text_keys(first: str, second: str) -> tuple[Value, Value] | None:
    """Both as numbers, or else as they are; but a word is neither above nor below a `second` number."""
    if _unit(second) is None:
        return first, second
    if _unit(first) is not None and None not in (numbers := numbers_in([first, second])):
        return numbers[0], numbers[1]
    return (first, second) if has_digit(first) else None


def is_blank(value: Value) -> bool:
    return value is None or (type(value) is str and value in BLANKS)


def numbers_in(values: list[Value]) -> list[Value]:
    """The number that each value is, or spells as an amount such as `$9.50`; or else None."""
    from aro.values.quantities import read_quantity, unit_of

    numbers = list(map(as_number, values))
    units: dict[str, str] = {}  # each with a text that has it
    for index, value in enumerate(values):
        if numbers[index] is None and type(value) is str and (unit := unit_of(value)) is not None:
            numbers[index] = read_quantity(value)
            units.setdefault(unit, value)
    units.pop("", None)
    if len(units) > 1:
        first, second, *_ = map(describe, units.values())
        hint = "To ignore the signs, read each with the `number` operation first."
        raise AroError(f"{first} and {second} are in different units", hint)
    return numbers


def _are_amounts(texts: set[str]) -> bool:
    """False for titles, even if one is `1984`, and for versions such as `1.9` beside `1.2.3`."""
    units = list(map(_unit, texts))
    others = [text for text, unit in zip(texts, units, strict=True) if unit is None]
    return 2 * len(others) <= len(texts) and (any(units) or not any(map(has_digit, others)))


def _unit(text: str) -> str | None:
    if as_number(text) is not None:
        return ""
    from aro.values.quantities import unit_of

    return unit_of(text)


def _numbers_first(number: Value, text: Value) -> Value:
    return (0, number) if number is not None else None if is_blank(text) else (1, text)
