"""Finds a whole, unambiguous date within a line of text."""

import re
from datetime import date

from aro.values import as_date
from aro.values.dates import LONGEST, MONTHS, day_and_month, layouts

_FIRST_YEAR, _LAST_YEAR = 1000, 2099  # Outside them lie placeholders such as 0001 and 9999.
_LAYOUTS = [re.compile(rf"(?<!\d){layout}(?!\d)", re.IGNORECASE) for layout in layouts()]


def date_in(text: str) -> str | None:
    """The first date, as ISO text. A time of day is kept only if all of `text` is an ISO time."""
    text = text[:LONGEST]
    if (moment := as_date(text)) and len(text) > len("2024-03-05") and _is_plausible(moment.date()):
        has_zone = re.search(r"[-+Zz]", text[10:])
        return (moment if has_zone else moment.replace(tzinfo=None)).isoformat(timespec="seconds")
    found = sorted((match for layout in _LAYOUTS for match in layout.finditer(text)), key=re.Match.start)
    return next((day.isoformat() for day in map(_date, found) if day and _is_plausible(day)), None)


def _is_plausible(day: date) -> bool:
    return _FIRST_YEAR <= day.year <= _LAST_YEAR and day != date(1970, 1, 1)


def _date(parts: re.Match[str]) -> date | None:
    day, month = int(parts["day"]), _month(parts["month"])
    try:
        if sign := parts.groupdict().get("sign"):
            day, month = day_and_month(day, month, "dmy" if sign == "." else None)
        return date(int(parts["year"]), month, day)
    except ValueError:
        return None


def _month(written: str) -> int:
    """The number of a month, or 0. turbohtml knows their names in several languages."""
    if written.isdecimal():
        return int(written)
    if english := MONTHS.get(written.lower()):
        return english
    from turbohtml.extract import dates

    found = dates(f"<time>15 {written} 2020</time>")
    return date.fromisoformat(found.date).month if found else 0
