"""Reading, moving, formatting and subtracting dates."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from itertools import count

from aro.actions.compute import option
from aro.errors import AroError
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import TEXT, Option, Options, Shape, is_number, is_text
from aro.values import GIVE_A_ZONE, Unreadable, Value, check_zones, date_key, describe, has_digit, text
from aro.values.dates import Context, NoDate, read_date
from aro.values.dates.arithmetic import UNITS, moved
from aro.values.dates.context import Order

registry = Registry()

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_SHORT_UNITS = {unit[0]: unit for unit in UNITS} | {"m": "minute", "min": "minute", "M": "month"}
_OFFSET = r"([-+]\d{1,12})((?:second|minute|hour|day|week|month|year)s?|min|[smhdwMy])"


def _to_zone(name: str) -> tzinfo:
    from aro.values.dates.zones import zone_named

    if zone := zone_named(name):
        return zone
    hint = 'Write an IANA name such as "America/Chicago", "UTC", or an offset such as "+05:30".'
    raise AroError(f"{describe(name)} is not a time zone", hint)


def _to_language(tag: str) -> str:
    from aro.values.dates.locales import locale_of

    if not locale_of(tag):
        raise AroError(f"{describe(tag)} is not a known language", 'Write its code, as in "de" or "en-GB".')
    return tag


_ZONE = Shape("a time zone", is_text, _to_zone)
_LANGUAGE = Option(
    Shape("a language's code", is_text, _to_language),
    'A language tag such as "en-GB" (default: that of the page).',
)
_DATE_OPTIONS = {
    "pattern": Option(TEXT, "A Unicode date pattern, such as `dd.MM.yy`, for an ambiguous format."),
    "language": _LANGUAGE,
    "zone": Option(_ZONE, "The time zone to assume if the text has none."),
}


def _read(value: Value, context: Context) -> date:
    if type(value) not in (date, datetime, str) and not is_number(value):
        raise AroError(f"cannot read {describe(value)} as a date")
    if isinstance(value, date):
        context = Context(zone=context.zone)
    try:
        return read_date(text(value), context)
    except Unreadable as error:
        raise type(error)(f"cannot read {describe(value)} as a date: {error.message}", error.hint) from None


def _given(value: Value, call: Call) -> date:
    """The date that an operation works on. Text is read as `date` reads it."""
    if isinstance(value, date):
        return value
    return _read(value, Context(_language(call), now=partial(_fetched, call)))


def _response(call: Call) -> Response | None:
    if call.source and call.source.response:
        return call.source.response
    page = call.frame.lookup("#page") if call.frame.knows("#page") else None
    return page if isinstance(page, Response) else None


def _language(call: Call) -> str | None:
    if call.source and (declared := call.source.document.language):
        return declared
    if not (response := _response(call)):
        return None
    if not call.source and "html" in response.media_type and (declared := response.document.language):
        return declared
    header = response.fields.get("content-language")
    return None if not header or "," in header else header


def _fetched(call: Call) -> datetime:
    """When the page was fetched. A cached or replayed response keeps its `Date` header."""
    if (response := _response(call)) and (header := response.fields.get("date")):
        try:
            return date_key(read_date(header))
        except Unreadable:
            pass
    return datetime.now(UTC)


def _own_option(call: Call, name: str) -> Value:
    """Bypasses `option`, which would give the page's language before the response's is checked."""
    return call.argument[name] if name in call.argument else None  # noqa: SIM401


def _result(found: date, call: Call) -> date | str:
    return text(found) if call.source else found


@registry.operation(
    "date",
    takes=Options(_DATE_OPTIONS, "pattern"),
    example='Compute the <day: date> from "Recensito il 12 agosto 2023" with { language: "it" }.',
)
def date_(value: Value, call: Call, order: Order | None = None) -> date | str | None:
    """Reads a date from text in any language, or from a Unix time. `Yesterday` is relative to when the page
    was fetched. In a record's field it gives ISO text; there, text with no date and no digits gives null, and
    is counted in the summary."""
    if value is None:
        return None
    # In `date|format`, the pattern is that of `format`.
    is_formatted = not call.source and any(stage.name == "format" for stage in call.site.stages)
    pattern = None if is_formatted else option(call, "pattern")
    language = _own_option(call, "language") or _language(call)
    context = Context(language, order, pattern, option(call, "zone"), partial(_fetched, call))
    try:
        return _result(_read(value, context), call)
    except NoDate:
        if not call.source or has_digit(text(value)):
            raise
    call.note("texts with no date in them, read as null")
    return None


_FIRST: dict[Order, str] = {"dmy": "day", "mdy": "month"}
for _order, _first in _FIRST.items():
    registry.operation(
        f"date-{_order}",
        takes=Options(_DATE_OPTIONS, "pattern"),
        doc=f"As `date`, where a date such as 01/02/2024 starts with the {_first}.",
        example=f'Compute the <day: date-{_order}> from "01/02/2024".',
    )(partial(date_, order=_order))


@registry.operation(
    "time",
    by_name=False,
    takes=Options({"language": _LANGUAGE}),
    example='Compute the <opens: time> from "Opens at 7:30 PM".',
)
def time_(value: Value, call: Call) -> str | None:
    """The first time of day in a text, as `19:30`, with seconds if it has any."""
    from aro.values.dates.prose import read_time

    if value is None:
        return None
    if not (found := read_time(text(value), _own_option(call, "language") or _language(call))):
        raise Unreadable(f"cannot read {describe(value)} as a time of day")
    return found.isoformat("seconds" if found.second else "minutes")


@registry.operation(
    "zone",
    by_name=False,
    needs=("with",),
    takes=Options({"zone": Option(_ZONE, "An IANA name, `UTC` or an offset.", required=True)}, "zone"),
    example='Compute the <local: zone> from "2024-03-05T14:30:00Z" with "America/Chicago".',
)
def zone(value: Value, call: Call) -> date | str | None:
    """The same instant in another time zone."""
    from aro.values.dates.zones import in_zone

    if value is None:
        return None
    if type(moment := _given(value, call)) is not datetime or not moment.tzinfo:
        raise Unreadable(f"{text(moment)} has no zone, so it cannot be converted to another", GIVE_A_ZONE)
    try:
        return _result(in_zone(moment, option(call, "zone")), call)
    except OverflowError:
        raise _out_of_range() from None


def _out_of_range() -> AroError:
    return AroError("the date would be outside the years 1 to 9999")


def _unit(written: str) -> str:
    return _SHORT_UNITS.get(written) or written.removesuffix("s")


@registry.operation(
    "+1d", spelling=f"(?:{_OFFSET})+", example='Compute the <last-day: +1M-1d> from "2024-02-01".'
)
def offset(value: Value, call: Call) -> date | str | None:
    """A date moved by any number of `s`, `m`, `h`, `d`, `w`, `M` (months) or `y`, which may be spelled
    out: `-2weeks`. A month that is too short gives its last day.
    """
    if value is None:
        return None
    written = [name for name in (call.qualifier or "").split("|") if name.startswith(("+", "-"))]
    if len(written) != 1:
        raise AroError("a Compute takes one offset, as its qualifier", "Write several as one: <end: +1M-1d>.")
    moment = _given(value, call)
    try:
        for amount, unit in re.findall(_OFFSET, written[0]):
            moment = moved(moment, int(amount), _unit(unit))
    except (ValueError, OverflowError):
        raise _out_of_range() from None
    return _result(moment, call)


def date_range(start: Value, end: Value, step: Value) -> Iterator[Value]:
    """Each date is counted from the start, so a short month does not shift those after it."""
    found = re.fullmatch(_OFFSET, re.sub(r"^(?=\d)", "+", "1d" if step is None else text(step)))
    if not found or not (amount := int(found[1])):
        raise AroError(f"a range of dates cannot step by {describe(step)}", 'Write it like "7d" or "1M".')
    first, last = (_read(each, Context(now=partial(datetime.now, UTC))) for each in (start, end))
    check_zones([first, last])
    if type(moved(first, 0, _unit(found[2]))) is date and type(last) is datetime:
        last = last.date()  # counting down to a time still reaches its day
    limit = date_key(last)
    for index in count():
        try:
            moment = moved(first, index * amount, _unit(found[2]))
        except (ValueError, OverflowError):
            return
        if date_key(moment) > limit if amount > 0 else date_key(moment) < limit:
            return
        yield moment if type(moment) is datetime else text(moment)


@registry.operation(
    "format",
    takes=Options({"pattern": Option(TEXT, "A Unicode date pattern (default `MMMM dd, yyyy`).")}, "pattern"),
    example='Compute the <shown: format> from "2024-03-05" with "dd.MM.yyyy".',
)
def format_(value: Value, call: Call) -> Value:
    """A date as text, in English; or each date of a list."""
    from babel.dates import format_datetime

    from aro.values.dates.patterns import check_pattern, no_pattern

    if value is None:
        return None
    if type(value) is list:
        return [format_(item, call) for item in value]
    moment, pattern = _given(value, call), option(call, "pattern", "MMMM dd, yyyy")
    check_pattern(pattern)
    shows_zone = pattern in ("long", "full") or re.search("[zZOvVxX]", re.sub("'[^']*'", "", pattern))
    if shows_zone and type(moment) is datetime and not moment.tzinfo:
        raise Unreadable(f"{text(moment)} has no zone to show", GIVE_A_ZONE)
    try:
        return format_datetime(date_key(moment), pattern, locale="en")
    except (KeyError, ValueError, NotImplementedError):
        raise no_pattern(pattern) from None


@registry.operation(
    "distance", needs=("to",), example='Compute the <gap: distance> from "2024-03-05" to "2024-04-01".'
)
def distance(value: Value, call: Call) -> dict[str, int] | None:
    """The whole `seconds`, `minutes`, `hours`, `days` and `weeks` from one date to another, each a signed
    total.
    """
    if value is None or (end := call.to) is None:
        return None
    first, last = _given(value, call), _given(end, call)
    check_zones([first, last])
    seconds = (date_key(last) - date_key(first)).total_seconds()
    return {unit: int(seconds / size) for unit, size in _SECONDS.items()}
