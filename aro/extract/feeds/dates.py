"""The dates of feeds and sitemaps, as ISO text in UTC. What cannot be read for certain is None."""

import re
from datetime import UTC, date, datetime

from aro.values.dates import LONGEST, MONTHS, read_date

# Short cuts for the usual forms of RSS and Atom, which are in UTC already.
_RSS = re.compile(r"[A-Za-z]{3}, (\d\d) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (?:GMT|\+0000)", re.ASCII)
_ATOM = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:Z|\+00:00)", re.ASCII)
_NUMBERS = {name.title(): f"{number:02}" for name, number in MONTHS.items()}
_YEAR_OR_MONTH = re.compile(r"[12][0-9]{3}(?:-(?:0[1-9]|1[0-2]))?")


def iso_date(written: str | None) -> str | None:
    """A year, a month or a day with no time stays one, and a time with no zone is taken as UTC."""
    if not written or not (written := written.strip()):
        return None
    try:
        if (usual := _RSS.fullmatch(written)) and usual[2] in _NUMBERS:
            moment = f"{usual[3]}-{_NUMBERS[usual[2]]}-{usual[1]}T{usual[4]}Z"
        elif usual := _ATOM.fullmatch(written):
            moment = f"{usual[1]}Z"
        else:
            return _iso(read_date(written, short_years=True))
        datetime.fromisoformat(moment)  # refuses 31 February
        return moment
    except (ValueError, OverflowError):
        return _unusual(" ".join(written.split()))


def _unusual(written: str) -> str | None:
    if _YEAR_OR_MONTH.fullmatch(written):
        return written

    from aro.extract.feeds.unusual_dates import read_unusual

    try:
        return _iso(read_unusual(written)) if len(written) <= LONGEST else None
    except (ValueError, OverflowError):
        return None


def _iso(found: date) -> str:
    return f"{found.astimezone(UTC).isoformat()[:19]}Z" if type(found) is datetime else found.isoformat()
