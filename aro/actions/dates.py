"""Reading, moving, formatting and subtracting dates."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from itertools import count

from aro.actions.compute import option
from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call, Piped
from aro.shapes import TEXT, Option, Options
from aro.values import Unreadable, Value, describe, has_digit, text
from aro.values.dates import Ambiguous, Order, read_date

registry = Registry()

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_SHORT_UNITS = {unit[0]: unit for unit in (*_SECONDS, "years")} | {"M": "months", "min": "minutes"}
_OFFSET = r"([-+]\d{1,12})((?:second|minute|hour|day|week|month|year)s?|min|[smhdwMy])"


def _written(value: Value, order: Order | None) -> date:
    """A datetime, if a time of day came with it."""
    if type(value) is datetime:
        return value
    try:
        if type(value) is str:
            return read_date(value, order)
    except Ambiguous:
        hint = "Say which comes first, with `date-dmy` or `date-mdy`."
        raise Unreadable(f"{describe(value)} may start with the day or with the month", hint) from None
    except ValueError:
        pass
    hint = 'Dates look like "2024-03-05T14:30:00+01:00", "5 March 2024" or "Mar 5, 2024, 2:30 pm".'
    raise Unreadable(f"cannot read {describe(value)} as a date", hint)


def _read(value: Value, order: Order | None = None) -> datetime:
    found = _written(value, order)
    return found if type(found) is datetime else datetime.combine(found, time(), UTC)


@registry.operation("date", example='Compute the <day: date> from "5 March 2024".')
def date_(value: Value, call: Call, order: Order | None = None) -> datetime | str | None:
    """The date in ISO text, or as English pages and feeds print it. In a record's field it gives ISO text,
    and for a text without digits null, which is counted.
    """
    if value is None:
        return None
    if type(call) is not Piped:
        return _read(value, order)
    if type(value) is str and not has_digit(value):
        call.note("texts with no date in them, read as null")
        return None
    return text(_written(value, order))


_FIRST: dict[Order, str] = {"dmy": "day", "mdy": "month"}
for _order, _first in _FIRST.items():
    registry.operation(
        f"date-{_order}",
        doc=f"As `date`, where a date such as 01/02/2024 starts with the {_first}.",
        example=f'Compute the <day: date-{_order}> from "01/02/2024".',
    )(partial(date_, order=_order))


@registry.operation(
    "+1d", spelling=f"(?:{_OFFSET})+", example='Compute the <last-day: +1M-1d> from "2024-02-01".'
)
def offset(value: Value, call: Call) -> datetime | None:
    """A date moved by any number of `s`, `m`, `h`, `d`, `w`, `M` (months) or `y`, which may be spelled
    out: `-2weeks`. A month that is too short gives its last day.
    """
    if value is None:
        return None
    written = [name for name in (call.qualifier or "").split("|") if name.startswith(("+", "-"))]
    if len(written) != 1:
        raise AroError("a Compute takes one offset, as its qualifier", "Write several as one: <end: +1M-1d>.")
    moment = _read(value)
    try:
        for amount, unit in re.findall(_OFFSET, written[0]):
            moment = _moved(moment, int(amount), _SHORT_UNITS.get(unit) or unit.removesuffix("s") + "s")
    except (ValueError, OverflowError):
        raise AroError("the date would be outside the years 1 to 9999") from None
    return moment


def _moved(moment: datetime, amount: int, unit: str) -> datetime:
    from calendar import monthrange

    if unit in _SECONDS:
        return moment + timedelta(seconds=amount * _SECONDS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + amount * (12 if unit == "years" else 1), 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, monthrange(year, month + 1)[1]))


def date_range(start: Value, end: Value, step: Value) -> Iterator[Value]:
    """Each date is counted from the start, so a short month does not shift those after it."""
    found = re.fullmatch(_OFFSET, re.sub(r"^(?=\d)", "+", "1d" if step is None else text(step)))
    if not found or not (amount := int(found[1])):
        raise AroError(f"a range of dates cannot step by {describe(step)}", 'Write it like "7d" or "1M".')
    unit = _SHORT_UNITS.get(found[2]) or found[2].removesuffix("s") + "s"
    whole_days = type(_written(start, None)) is date and unit not in ("hours", "minutes", "seconds")
    first, last = _read(start), _read(end)
    for index in count():
        try:
            moment = _moved(first, index * amount, unit)
        except (ValueError, OverflowError):
            return
        if moment > last if amount > 0 else moment < last:
            return
        yield text(moment.date()) if whole_days else moment


@registry.operation(
    "format",
    takes=Options({"pattern": Option(TEXT, "A Unicode date pattern; else `MMMM dd, yyyy`.")}, "pattern"),
    example='Compute the <shown: format> from "2024-03-05" with "dd.MM.yyyy".',
)
def format_(value: Value, call: Call) -> str | None:
    """A date as text, in English."""
    from babel.dates import format_datetime

    if value is None:
        return None
    moment, pattern = _read(value), option(call, "pattern", "MMMM dd, yyyy")
    letters = set(re.sub("'[^']*'", "", pattern))
    if "%" not in letters and (("Y" in letters and "w" not in letters) or {"D", "M"} <= letters):
        hint = "`Y` is the year of a numbered week and `D` the day of the year. Write `yyyy` and `dd`."
        raise AroError(f"{describe(pattern)} would give a wrong date", hint)
    try:
        if not re.search("%[A-Za-z]", pattern):
            return format_datetime(moment, pattern, locale="en")
    except (KeyError, ValueError, NotImplementedError):
        pass
    hint = "Write it as in \"yyyy-MM-dd 'at' HH:mm\", with words in single quotes."
    raise AroError(f"{describe(pattern)} is no Unicode date pattern", hint)


@registry.operation(
    "distance", needs=("to",), example='Compute the <gap: distance> from "2024-03-05" to "2024-04-01".'
)
def distance(value: Value, call: Call) -> dict[str, int] | None:
    """The whole `seconds`, `minutes`, `hours`, `days` and `weeks` from one date to another, each a signed
    total.
    """
    if value is None or (end := call.to) is None:
        return None
    seconds = (_read(end) - _read(value)).total_seconds()
    return {unit: int(seconds / size) for unit, size in _SECONDS.items()}
