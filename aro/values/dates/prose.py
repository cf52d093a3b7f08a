"""Reads a date as people write it: finds the day among other words, then its time, then its zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from aro.values import Unreadable
from aro.values.dates import calendars, days
from aro.values.dates.arithmetic import CLOCK_UNITS, moved
from aro.values.dates.clock import Clock, find_time, first_time
from aro.values.dates.context import LONGEST, USUAL_YEARS, Ambiguous, Context, NoDate
from aro.values.dates.days import Layout, find_day
from aro.values.dates.folding import fold
from aro.values.dates.locales import is_english, numeric_form
from aro.values.dates.patterns import read_by_pattern
from aro.values.dates.relative import find_shift
from aro.values.dates.vocabulary import LETTER, MONTH, any_language, dotted_time, vocabulary
from aro.values.dates.zones import find_zone, placed

# `Tue Mar 5 07:30:00 2024`, as C's asctime and Twitter write it
_YEAR_LAST = re.compile(r"^(\D*\d\d?\D*) (\d\d?:[\d:.]+(?: \S+)?) (\d{4})$")
# Loading every language takes a while, so it waits for a text that looks as if it had a month's name.
_MAY_NAME_A_MONTH = re.compile(
    rf"\d\.? (?:de |d')?{LETTER}{{3,}}\.?,? (?:de |del )?\d{{4}}|\d{{4}}[-. ]+{LETTER}{{3,}}[-. ]+\d"
    rf"|{LETTER}{{3,}}\.? \d\d?, \d{{4}}|\d\d?[^\x00-\u052f].*\d|\d [^\x00-\u052f].*\d|thang \d"
)
_FOREIGN_TIME = re.compile(r"[^\x00-\u036f][ .]*\d\d?[:時时点시]|:\d\d ?[^\x00-\u036f]")
_SHORT = r"\d\d"
_NUMBER = re.compile(r"\d")
_BARE_HOUR = re.compile(r"[ ,]*\d\d? ?(?:[a-z]{1,2}[sd]t|gmt|utc)\b")


def read_prose(written: str, context: Context) -> date:
    if context.pattern:
        return read_by_pattern(written, context.pattern, context)
    folded = fold(written)
    if ":" in folded:
        folded = _YEAR_LAST.sub(r"\1 \3 \2", folded)
    marked = _marked(folded, context.language)
    if not (whole := _whole_date(folded, marked, context)):
        return _relative(written, folded, marked, context)
    day, found, folded = whole
    marked, (start, end) = found.string, found.span()
    before, after = marked[:start], marked[end:]
    if _NUMBER.search(before) or after:
        days.refuse_range(before, day.day, after)
        other = find_day(f"{before}|{after}") if len(before) + len(after) > len("1/1/2024") else None
        if other and int(other["year"]) in USUAL_YEARS and days.gregorian(other, context) != day:
            raise days.several_dates()
    try:
        return _with_time(day, written, folded, _clock_beside(found, folded, context), context)
    except (Unreadable, ValueError):
        if context.time_is_optional:
            return day
        raise


def first_day(written: str, context: Context) -> date | None:
    """The first day that is certain and has its year in full."""
    folded = fold(written)
    marked = vocabulary(context.language).marked(folded)
    for found in days.all_days(marked):
        with suppress(Unreadable, ValueError):
            if int(found["year"]) in USUAL_YEARS:
                return days.gregorian(found, context)
    with suppress(Unreadable, ValueError):
        return (whole := _long_date(folded, marked, context)) and whole[0]
    return None


def read_time(written: str, language: str | None) -> time | None:
    marked = _marked(fold(written[:LONGEST]), language)
    with suppress(ValueError):
        clock = first_time(marked, len(marked), dots=True) or find_time(marked, 0, len(marked), dots=True)
        return clock.time if clock else None
    return None


def _marked(folded: str, language: str | None) -> str:
    """In a script that the language does not explain, the word beside a time may be its am or pm."""
    if not folded.isascii() and _FOREIGN_TIME.search(folded) and is_english(language):
        return any_language().marked(folded)
    return vocabulary(language).marked(folded)


def _no_date() -> NoDate:
    hint = "A date needs a day, a month and a year. Join what is missing to the text, or give a `pattern`."
    return NoDate("it has no whole date in it", hint)


def _whole_date(folded: str, marked: str, context: Context) -> tuple[date, Layout, str] | None:
    """The day, its place, and the folded text that the place is in."""
    if whole := _long_date(folded, marked, context):
        return whole
    if found := _short_year(marked, context):
        return _short_date(found, context), found, folded
    return None


def _long_date(folded: str, marked: str, context: Context) -> tuple[date, Layout, str] | None:
    found = find_day(marked)
    if found and int(found["year"]) in USUAL_YEARS and not calendars.is_declared(context.language):
        return days.gregorian(found, context), found, folded
    if _may_be_in_a_calendar(folded) and (other := calendars.find_in_calendars(folded, context)):
        return other
    if not found and _MAY_NAME_A_MONTH.search(folded):
        found = find_day(any_language().marked(folded))
    if not found:
        return None
    year = int(found["year"])
    if year not in USUAL_YEARS and (year > USUAL_YEARS.start or "sign" in found.re.groupindex):
        hint = 'Give its `language`, as in "th", or its calendar too, as in "en-u-ca-persian".'
        raise Ambiguous(f"the year {year} may be of another calendar", hint)
    return days.gregorian(found, context), found, folded


def _may_be_in_a_calendar(folded: str) -> bool:
    return len(re.findall(r"\d+|[א-ת]['\"]", folded)) > 1


def _short_year(marked: str, context: Context) -> Layout | None:
    """Two digits are a year only where the language's own form, or a time after them, shows it."""
    order, signs = numeric_form(context.language)
    if order == "ymd" and not context.order:
        found = find_day(marked, "(?!)", _SHORT)
        if found and found.groupdict().get("sign", "|") in signs:
            return found
    if not (found := find_day(marked, _SHORT, "(?!)")):
        return None
    if sign := found.groupdict().get("sign"):
        return found if context.order or (order in ("dmy", "mdy") and sign in signs) else None
    is_clear = context.short_years or "'" in found[0] or re.match(r",? \d\d?:", marked[found.end() :])
    return found if is_clear or _is_thai(context) else None


def _is_thai(context: Context) -> bool:
    return (calendar := calendars.usual_calendar(context.language)) is not None and calendar.home == "th"


def _short_date(found: Layout, context: Context) -> date:
    """Thai pages shorten the years of both calendars, which puts the two readings 43 years apart."""
    calendar = calendars.usual_calendar(context.language)
    if not (calendar and (calendar.home in ("th", "fa") or calendars.is_declared(context.language))):
        return days.gregorian(found, context)
    year, month, day = days.fields(found, context)
    readings = [calendar.day(-1, century + int(year), month, day) for century in (1300, 1400, 2500)]
    with suppress(ValueError):
        readings.append(days.gregorian(found, context))
    this_year = (context.now() if context.now else date.today()).year
    recent = [reading for reading in readings if reading and -15 <= reading.year - this_year <= 5]
    if len(recent) != 1:
        raise Ambiguous("its year of two digits may be of either calendar", "Join the century to the text.")
    return recent[0]


def _clock_beside(found: Layout, folded: str, context: Context) -> Clock | None:
    marked, (start, end) = found.string, found.span()
    dots = bool(dotted_time(context.language).match(folded, end))
    if end < len(marked):
        if clock := find_time(marked, end, len(marked), dots=dots):
            return clock
        if _BARE_HOUR.match(folded, end):
            raise Unreadable("its time has no minutes, and no am or pm")
    if not _NUMBER.search(marked, 0, start):
        return None
    if folded.endswith(" am ", 0, start) and not is_english(context.language):
        start -= len("am ")  # German for "on the"
    return first_time(marked, start, dots=dots)


def _with_time(day: date, written: str, folded: str, clock: Clock | None, context: Context) -> date:
    if not clock:
        return day
    moment, rest = datetime.combine(day, clock.time), folded[clock.end :]
    zone = find_zone(rest, written, day.year, context) if rest else None
    return placed(moment, zone) if zone else moment


def _relative(written: str, folded: str, marked: str, context: Context) -> date:
    """Hours and less give an instant. Days and more give a day, with the time that is written beside it."""
    # In `Today, March 5` or `5 March (2 days ago)`, the date has lost its year and is not read.
    if not context.now or re.search(rf"\d[ .]*{MONTH}|{MONTH}[ .]*\d", marked):
        raise _no_date()
    if not (shift := find_shift(written, folded, context.language)):
        raise _no_date()
    now = context.now().astimezone(context.zone or UTC).replace(microsecond=0)
    if shift.unit in CLOCK_UNITS:
        return moved(now.astimezone(UTC), shift.amount, shift.unit)
    if shift.number:  # Russian says `2 days` and `2 in the afternoon` alike
        marked = re.sub(rf"(?<![\d:.]){shift.number}(?![\d:.])", "|" * len(shift.number), marked, count=1)
    if clock := first_time(marked, len(marked), dots=True):
        now = now.astimezone(find_zone(folded[clock.end :], written, now.year, context) or now.tzinfo)
    return _with_time(moved(now.date(), shift.amount, shift.unit), written, folded, clock, context)
