"""Reading, moving, formatting and subtracting dates."""

import re
from datetime import datetime, timedelta, timezone
from functools import partial

from aro.actions.compute import option
from aro.diagnostics import AroError
from aro.registry import Registry
from aro.runtime.call import Call, Piped
from aro.shapes import TEXT, Option, Options
from aro.values import Value, as_date, describe, text

registry = Registry()

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_SHORT_UNITS = {unit[0]: unit for unit in (*_SECONDS, "years")} | {"M": "months", "min": "minutes"}
_OFFSET = r"([-+]\d{1,12})((?:second|minute|hour|day|week|month|year)s?|min|[smhdwMy])"

_MONTHS = "january february march april may june july august september october november december"
# The names that RFC 2822 gives, in hours east of UTC.
_ZONES = dict.fromkeys(("z", "ut", "utc", "gmt"), 0)
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_LONGEST = 200
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"\b(?P<month>[a-z]{3,9})"
_LAYOUTS = (
    rf"{_DAY}[ .-]+(?:of )?{_MONTH}[ .,-]+(?P<year>\d{{4}}|\d\d(?= \d\d:))",
    rf"{_MONTH}[ .]+{_DAY}[ ,]+(?P<year>\d{{4}})",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)[-/.](?P<year>\d{4})",
)
_TIME = (
    r"(?:[ ,|·–-]+(?:at )?(?P<hour>\d\d?)(?=:| ?[ap])(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?|(?<=:\d\d))"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?(?: \(\D+\))?)?)?)?"
)


def _read(value: Value, order: str | None = None) -> tuple[datetime, bool]:
    """A date, and whether a time of day came with it."""
    if type(value) is str and len(value) <= _LONGEST:
        written = " ".join(value.split())
        if date := as_date(written):
            return date, len(written) > len("2024-03-05")
        for layout in _LAYOUTS:
            if found := re.fullmatch(rf"\D*?{layout}{_TIME}\.?", written.lower()):
                try:
                    return _assembled(found.groupdict(""), order, value), bool(found["hour"])
                except ValueError:
                    continue
    elif type(value) is datetime:
        return value, True
    hint = 'Dates look like "2024-03-05T14:30:00+01:00", "5 March 2024" or "Mar 5, 2024, 2:30 pm".'
    raise AroError(f"cannot read {describe(value)} as a date", hint)


def _assembled(parts: dict[str, str], order: str | None, written: str) -> datetime:
    def part(name: str) -> int:
        return int(parts[name] or 0)

    named = [index for index, name in enumerate(_MONTHS.split(), 1) if name.startswith(parts["month"])]
    year, month, day, hour = part("year"), named[0] if named else part("month"), part("day"), part("hour")
    if "either" in parts:
        if not order and day != month and max(day, month) <= 12:
            hint = "Say which comes first, with `date-dmy` or `date-mdy`."
            raise AroError(f"{describe(written)} may start with the day or with the month", hint)
        if order == "mdy" or (not order and month > 12):
            day, month = month, day
    if len(parts["year"]) == 2:  # as RFC 2822 reads it
        year += 2000 if year < 50 else 1900
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    east = timedelta(hours=_ZONES.get(parts["zone"], 0))
    if parts["sign"]:
        east = timedelta(hours=part("hours"), minutes=part("minutes")) * int(parts["sign"] + "1")
    return datetime(year, month, day, hour, part("minute"), part("second"), tzinfo=timezone(east))


@registry.operation("date", example='Compute the <day: date> from "5 March 2024".')
def date_(value: Value, call: Call, order: str | None = None) -> datetime | str | None:
    """The date in ISO text, or as English pages and feeds print it. In a record's field it gives ISO text,
    and for a text without digits null, which is counted.
    """
    if value is None:
        return None
    if type(call) is not Piped:
        return _read(value, order)[0]
    if type(value) is str and not any(map(str.isdigit, value)):
        call.note("texts with no date in them, read as null")
        return None
    date, timed = _read(value, order)
    return text(date) if timed else date.date().isoformat()


for _order, _first in (("dmy", "day"), ("mdy", "month")):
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
    date = _read(value)[0]
    try:
        for amount, unit in re.findall(_OFFSET, written[0]):
            date = _moved(date, int(amount), _SHORT_UNITS.get(unit) or unit.removesuffix("s") + "s")
    except (ValueError, OverflowError):
        raise AroError("the date would be outside the years 1 to 9999") from None
    return date


def _moved(date: datetime, amount: int, unit: str) -> datetime:
    from calendar import monthrange

    if unit in _SECONDS:
        return date + timedelta(seconds=amount * _SECONDS[unit])
    year, month = divmod(date.year * 12 + date.month - 1 + amount * (12 if unit == "years" else 1), 12)
    return date.replace(year=year, month=month + 1, day=min(date.day, monthrange(year, month + 1)[1]))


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
    date, pattern = _read(value)[0], option(call, "pattern", "MMMM dd, yyyy")
    try:
        if not re.search("%[A-Za-z]", pattern):
            return format_datetime(date, pattern, locale="en")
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
    seconds = (_read(end)[0] - _read(value)[0]).total_seconds()
    return {unit: int(seconds / size) for unit, size in _SECONDS.items()}
