"""Reads a date by a Unicode date pattern, such as `dd.MM.yy HH:mm`."""

import re
from datetime import date, datetime, time
from functools import lru_cache

from aro.errors import AroError
from aro.values import Unreadable, describe
from aro.values.dates.calendars import usual_calendar
from aro.values.dates.clock import hour_in
from aro.values.dates.context import USUAL_YEARS, Context, full_year
from aro.values.dates.days import month_number
from aro.values.dates.folding import fold
from aro.values.dates.vocabulary import PERIOD, vocabulary
from aro.values.dates.zones import find_zone, placed

_PART = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|[^A-Za-z']+")
_NUMBERS = {"M": "month", "L": "month", "d": "day", "m": "minute", "s": "second"}
_NUMBERS |= dict.fromkeys("HhK", "hour")
_HINT = "Write it as in \"yyyy-MM-dd 'at' HH:mm\", with words in single quotes."


def check_pattern(pattern: str) -> None:
    """Refuses the patterns of other systems, which would seem to work."""
    letters = set(re.sub("'[^']*'", "", pattern))
    if re.search("%[A-Za-z]", pattern):
        raise no_pattern(pattern)
    if ("Y" in letters and "w" not in letters) or {"D", "M"} <= letters:
        hint = "`Y` is the year of a numbered week and `D` the day of the year. Write `yyyy` and `dd`."
        raise AroError(f"{describe(pattern)} would give a wrong date", hint)


def no_pattern(pattern: str) -> AroError:
    return AroError(f"{describe(pattern)} is not a Unicode date pattern", _HINT)


@lru_cache(256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    check_pattern(pattern)
    try:
        compiled = re.compile(rf"(?<!\d){' ?'.join(map(_part, _PART.finditer(pattern)))}(?!\d)")
    except (KeyError, re.error):
        raise no_pattern(pattern) from None
    names = compiled.groupindex
    if "year" not in names or ("day" in names and "month" not in names):
        raise AroError(f"{describe(pattern)} lacks a year or a month", "Join what is missing to the text.")
    if "h" in re.sub("'[^']*'", "", pattern) and "period" not in names:
        raise AroError(f"{describe(pattern)} has a 12-hour clock without am or pm", "Add `a`, or write `HH`.")
    return compiled


def _part(part: re.Match[str]) -> str:
    letter, count = part[2], len(part[0])
    if not letter:
        return " ?".join(map(re.escape, fold((part[1] or part[0]).replace("''", "'")).split()))
    if letter in "ML" and count > 2:
        return r"(?P<month>\D+?\d{0,2}|\d\d?\D*?)\.?"
    if letter in _NUMBERS:
        return rf"(?P<{_NUMBERS[letter]}>\d\d?)"
    if letter in "zZXxvVO":
        return r"(?P<zone>\S.*)"
    return {
        "y": r"(?P<year>\d\d)" if count == 2 else r"(?P<year>\d{3,4})",
        "S": r"(?P<fraction>\d+)",
        "a": r"(?P<period>[^\d ]+(?: m\b\.?)?)",
        "E": r"\D+?\d??",
        "G": r"\D+?",
    }[letter]


def read_by_pattern(written: str, pattern: str, context: Context) -> date:
    """A month or a day that the pattern leaves out is the first."""
    mismatch = Unreadable(f'it does not fit the pattern "{pattern}"')
    if not (found := compile_pattern(pattern).search(fold(written))):
        raise mismatch
    parts, words = found.groupdict(), vocabulary(context.language)
    month = words.marked(parts.get("month", "1")).strip(" .")
    period = re.search(PERIOD, words.marked(parts.get("period", "")))
    if not re.fullmatch("[0-9]+|[\ue001-\ue00c]", month) or ("period" in parts and not period):
        raise mismatch
    numbers = full_year(parts["year"]), month_number(month), int(parts.get("day", 1))
    calendar = None if numbers[0] in USUAL_YEARS else usual_calendar(context.language)
    day = (calendar and calendar.day(-1, *numbers)) or date(*numbers)
    if "hour" not in parts:
        return day
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    microsecond = int(parts.get("fraction", "")[:6].ljust(6, "0"))
    hour = hour_in(period[0], hour, minute) if period else hour
    moment = datetime.combine(day, time(hour, minute, second, microsecond))
    if "zone" not in parts:
        return moment
    if not (zone := find_zone(parts["zone"], written, day.year, context)):
        raise mismatch
    return placed(moment, zone)
