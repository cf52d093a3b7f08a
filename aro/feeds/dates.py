"""The dates of feeds and sitemaps, as ISO text in UTC. What cannot be read for certain is None."""

import re
from datetime import UTC, datetime

from msgspec import to_builtins

from aro.dates import MONTHS, read_date

# A short cut for RSS's usual form, which is in UTC already.
_USUAL = re.compile(r"[A-Za-z]{3}, (\d\d) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (?:GMT|\+0000)", re.ASCII)
_NUMBERS = {name.title(): f"{number:02}" for name, number in MONTHS.items()}


def iso_date(written: str | None) -> str | None:
    """A year, a month or a day with no time stays one, and a time with no zone is taken as UTC."""
    if not written:
        return None
    try:
        if (usual := _USUAL.fullmatch(written)) and usual[2] in _NUMBERS:
            moment = f"{usual[3]}-{_NUMBERS[usual[2]]}-{usual[1]}T{usual[4]}Z"
            datetime.fromisoformat(moment)  # refuses 31 February
            return moment
        found = read_date(written, short_years=True)
        if type(found) is not datetime:
            return found.isoformat()
        return f"{to_builtins(found.astimezone(UTC))[:19]}Z"  # several times as fast as isoformat
    except (ValueError, OverflowError):
        written = written.strip()
        return written if re.fullmatch(r"[12][0-9]{3}(-(0[1-9]|1[0-2]))?", written) else None
