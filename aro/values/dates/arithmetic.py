"""Moving a date by a number of units."""

from datetime import date, datetime, timedelta

CLOCK_UNITS = ("second", "minute", "hour")
UNITS = (*CLOCK_UNITS, "day", "week", "month", "year")


def moved(start: date, amount: int, unit: str) -> date:
    """A day stays one, unless it is moved by a part of a day. A short month gives its last day."""
    from calendar import monthrange

    if unit in CLOCK_UNITS and type(start) is not datetime:
        start = datetime(start.year, start.month, start.day)
    if unit not in ("month", "year"):
        return start + timedelta(**{f"{unit}s": amount})
    year, month = divmod(start.year * 12 + start.month - 1 + amount * (12 if unit == "year" else 1), 12)
    return start.replace(year=year, month=month + 1, day=min(start.day, monthrange(year, month + 1)[1]))
