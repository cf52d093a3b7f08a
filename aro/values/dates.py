"""Dates as pages and feeds write them."""

import re
from datetime import date, datetime, timedelta, timezone
from functools import cache, lru_cache
from typing import Literal

from aro.values import as_date

LONGEST = 200

Order = Literal["dmy", "mdy"]

_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:end]: number for number, name in enumerate(_NAMES.split(), 1) for end in range(3, 10)}
# Those of RFC 5322, and a few more that mean one thing only, in hours east of UTC.
_ZONES = dict.fromkeys(("", "z", "ut", "utc", "gmt"), 0)
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_ZONES |= {"cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "kst": 9}
_ZONES |= {"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}

_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d_]{3,10})"
_TIME = (
    r"(?:(?:t|[ ,|·–-]+(?:at )?)(\d\d?)(?=:| ?[ap])(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?)?"
    r"(?: ?([ap])\.?m\.?|(?<=\d\d)|(?<=\.\d))"
    r" ?([a-z]*)(?:([-+])(\d\d?):?([0-5]\d)?(?: [a-z]{3,4})?)?(?: \(\D+\))?)?"
)


class Ambiguous(ValueError):
    """A date such as 01/02/2024, which may start with the day or with the month."""


def layouts(year: str = r"\d{4}") -> tuple[str, ...]:
    """Patterns with a `year`, `month` and `day`. One that has a `sign` may start with either of the last two.

    The argument is what counts as a year after a day and a month's name.
    """
    return (
        rf"{_DAY}[ .-]{{1,2}}(?:of |de )?{_MONTH}[ .,-]{{1,3}}(?:de )?(?P<year>{year})",
        rf"\b{_MONTH}[ .]{{1,2}}{_DAY}[ ,]{{1,3}}(?P<year>\d{{4}})",
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?P<sign>[-/.])(?P<month>\d\d?)(?P=sign)(?P<year>\d{4})",
    )


def day_and_month(first: int, second: int, order: Order | None) -> tuple[int, int]:
    if not order and first != second and max(first, second) <= 12:
        raise Ambiguous
    return (second, first) if order == "mdy" or (not order and second > 12) else (first, second)


def read_date(written: str, order: Order | None = None, *, short_years: bool = False) -> date:
    """The English date that a text ends with, or a ValueError. With a time it is a datetime.

    The default zone is UTC. A year of two digits needs a time after it, or `short_years`.
    """
    if len(written) > LONGEST:
        raise ValueError(written)
    written = " ".join(written.lower().split())
    if moment := as_date(written):
        return moment if len(written) > len("2024-03-05") else moment.date()
    for layout in _whole_layouts(short_years):
        if found := layout.fullmatch(written):
            year, month, day = found.group("year", "month", "day")
            if len(year) == 2:  # as RFC 5322 reads it
                year = ("20" if year < "50" else "19") + year
            day, month = int(day), MONTHS.get(month) or int(month)
            if "sign" in layout.groupindex:
                day, month = day_and_month(day, month, order)
            return _at(int(year), month, day, found.groups("")[-8:])
    raise ValueError(written)


@cache
def _whole_layouts(short_years: bool) -> list[re.Pattern[str]]:
    year = r"\d{4}|\d\d" if short_years else r"\d{4}|\d\d(?= \d\d:)"
    return [re.compile(rf"\D*{layout}{_TIME}\.?") for layout in layouts(year)]


def _at(year: int, month: int, day: int, time: tuple[str, ...]) -> date:
    hour, minute, second, half, zone, sign, hours, minutes = time
    if not hour:
        return date(year, month, day)
    if not (minute or half):
        raise ValueError(hour)
    clock = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
    east = _zone(zone, sign, hours, minutes)
    return datetime(year, month, day, clock, int(minute or 0), int(second or 0), 0, east)


@lru_cache
def _zone(name: str, sign: str, hours: str, minutes: str) -> timezone:
    if name not in _ZONES:
        raise ValueError(name)
    if not sign:
        return timezone(timedelta(hours=_ZONES[name]))
    return timezone(timedelta(hours=int(hours), minutes=int(minutes or 0)) * int(f"{sign}1"))
