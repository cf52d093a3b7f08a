"""Ranges of numbers and dates, as lists."""

from itertools import islice

from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.operators import in_range, number
from aro.values import Unreadable, Value, describe
from aro.values.numerals import as_number

registry = Registry()

MAX_ITEMS = 1_000_000


@registry.operation(
    "range",
    by_name=False,
    needs=("to",),
    allows=("by",),
    example="Compute the <offsets: range> from 0 to 100 by 20.",
)
def range_(start: Value, call: Call) -> list[Value]:
    """The numbers or dates from one to another, both included. The step after `by` is a number, or for
    dates an offset such as `"7d"` or `"1M"`. The default is 1, or one day.
    """
    end, step = call.to, call.by
    if start is None or end is None:
        raise Unreadable(f"a range cannot {'start' if start is None else 'end'} at null")
    if as_number(start) is not None:
        return _numbers(start, end, 1 if step is None else step)
    from aro.actions.dates import date_range

    dates = list(islice(date_range(start, end, step), MAX_ITEMS + 1))
    _check_size(len(dates))
    return dates


def _numbers(start: Value, end: Value, step: Value) -> list[Value]:
    from fractions import Fraction

    if not as_number(step):
        raise AroError(f"a range of numbers cannot step by {describe(step)}", "Use a number other than 0.")
    # As written in decimal, so that 0.1 + 0.2 is 0.3 and the end is reached.
    first, last, stride = (Fraction(repr(number(each, "count to"))) for each in (start, end, step))
    size = (last - first) // stride + 1
    _check_size(size)
    scale = first.denominator * stride.denominator
    base, gap = int(first * scale), int(stride * scale)
    scaled = range(base, base + size * gap, gap)
    if scale > 1:
        return [each / scale for each in scaled]
    for each in (*scaled[:1], *scaled[-1:]):
        in_range(each)
    return list(scaled)


def _check_size(size: int) -> None:
    if size > MAX_ITEMS:
        hint = "Check its ends, or take larger steps with `by`."
        raise AroError(f"the range has more than {MAX_ITEMS:,} items", hint)
