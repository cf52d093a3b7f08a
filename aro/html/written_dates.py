"""Finds a whole, unambiguous date within a line of text."""

import re
from datetime import date

from aro.values import as_date

_FIRST_YEAR, _LAST_YEAR = 1000, 2099  # Outside them lie placeholders such as 0001 and 9999.
_LONGEST = 200
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d_]{3,10})"
_LAYOUTS = [
    re.compile(rf"(?<!\d){layout}(?!\d)", re.IGNORECASE)
    for layout in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
        rf"\b{_MONTH}[ .]{{1,2}}{_DAY}[ ,]{{1,3}}(?P<year>\d{{4}})",
        rf"{_DAY}[ .-]{{1,2}}(?:of |de )?{_MONTH}[ .,-]{{1,3}}(?:de )?(?P<year>\d{{4}})",
        r"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either)(?P<year>\d{4})",
    )
]


def date_in(text: str) -> str | None:
    """The first date, as ISO text. A time of day is kept only if all of `text` is an ISO time."""
    text = text[:_LONGEST]
    if (moment := as_date(text)) and len(text) > len("2024-03-05") and _is_plausible(moment.date()):
        has_zone = re.search(r"[-+Zz]", text[10:])
        return (moment if has_zone else moment.replace(tzinfo=None)).isoformat(timespec="seconds")
    found = sorted((match for layout in _LAYOUTS for match in layout.finditer(text)), key=re.Match.start)
    return next((day.isoformat() for day in map(_date, found) if day and _is_plausible(day)), None)


def _is_plausible(day: date) -> bool:
    return _FIRST_YEAR <= day.year <= _LAST_YEAR and day != date(1970, 1, 1)


def _date(parts: re.Match[str]) -> date | None:
    day, month = int(parts["day"]), _month(parts["month"])
    if parts.groupdict().get("either") in ("/", "-"):  # With dots, the day always comes first.
        if day != month and max(day, month) <= 12:
            return None
        day, month = max(day, month), min(day, month)
    try:
        return date(int(parts["year"]), month, day)
    except ValueError:
        return None


def _month(written: str) -> int:
    """The number of a month, or 0. turbohtml knows their names in several languages."""
    from turbohtml.extract import dates

    if written.isdecimal():
        return int(written)
    found = dates(f"<time>15 {'sep' if written.lower() == 'sept' else written} 2020</time>")
    return date.fromisoformat(found.date).month if found else 0
