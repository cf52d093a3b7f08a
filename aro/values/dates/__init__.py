"""The one reader of dates, for scripts, feeds and metadata.

It gives a `date` for a day, and a `datetime` if there is a time. That has a zone only if one was given.
The forms of the standards are read without loading any language's data.
"""

import re
from datetime import UTC, date, datetime

from aro.values import Unreadable
from aro.values.dates.context import LONGEST, USUAL_YEARS, Ambiguous, Context, NoDate
from aro.values.dates.standard import read_standard, read_timestamp, utc_text

__all__ = ["Ambiguous", "Context", "NoDate", "feed_date", "first_date", "read_date"]

_PLAIN = Context()
_YEAR_OR_MONTH = re.compile(r"[12][0-9]{3}(?:-(?:0[1-9]|1[0-2]))?")
_YEAR = re.compile(r"\d{4}|\d{3}[-/.]\d|[^\x00-\u052f]")  # or a script that may have another calendar


def read_date(written: str, context: Context = _PLAIN) -> date:
    """The one date in a text. Raises Unreadable if there is none, or if there are several readings."""
    if len(written) > LONGEST:
        written = " ".join(written.split())
        if len(written) > LONGEST:
            raise Unreadable(f"it is longer than {LONGEST} characters", "Pick the date out with `find`.")
    written = written.strip()
    try:
        found = None if context.pattern else read_standard(written) or read_timestamp(written)
        if not found or (context.language and found.year not in USUAL_YEARS):
            from aro.values.dates.prose import read_prose

            found = read_prose(written, context) if not found else _in_own_calendar(found, written, context)
        if context.zone:
            from aro.values.dates.zones import placed

            return placed(found, context.zone)
    except (ValueError, OverflowError):
        raise Unreadable("there is no such day or time") from None
    return found


def _in_own_calendar(found: date, written: str, context: Context) -> date:
    """Thai pages write `2567-03-05` for a day in 2024."""
    from aro.values.dates.calendars import usual_calendar
    from aro.values.dates.prose import read_prose

    return read_prose(written, context) if usual_calendar(context.language) else found


def feed_date(written: str | None, language: str | None = None) -> str | None:
    """ISO text, in UTC if there is a zone. A year or a month stays one, and what is uncertain is None."""
    if not written:
        return None
    try:
        if usual := utc_text(written.strip()):
            return usual
        found = read_date(written, Context(language, short_years=True, time_is_optional=True))
        if type(found) is datetime and found.tzinfo:
            return found.astimezone(UTC).isoformat()[:19] + "Z"
    except (Unreadable, OverflowError):
        return written.strip() if _YEAR_OR_MONTH.fullmatch(written.strip()) else None
    return found.isoformat()[:19]


def first_date(text: str, language: str | None = None) -> str | None:
    """The first certain day in a line of a page, as ISO text. A time is kept if it is in a standard form."""
    text = text[:LONGEST].strip()
    found = read_standard(text)
    if not (found and found.year in USUAL_YEARS) and _YEAR.search(text):
        from aro.values.dates.prose import first_day

        found = first_day(text, Context(language))
    if not found or found.year not in USUAL_YEARS or found.isoformat().startswith("1970-01-01"):
        return None  # a placeholder
    return found.isoformat(timespec="seconds") if type(found) is datetime else found.isoformat()
