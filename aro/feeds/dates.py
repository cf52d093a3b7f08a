"""The dates of feeds and sitemaps, as ISO text in UTC. What cannot be read for certain is None."""

import re
from datetime import UTC, datetime

from msgspec import to_builtins

from aro.dates import read_date


def iso_date(written: str | None) -> str | None:
    """A year, a month or a day with no time stays one, and a time with no zone is taken as UTC."""
    if not written:
        return None
    try:
        found = read_date(written, short_years=True)
        if type(found) is not datetime:
            return found.isoformat()
        return f"{to_builtins(found.astimezone(UTC))[:19]}Z"  # several times as fast as isoformat
    except (ValueError, OverflowError):
        written = written.strip()
        return written if re.fullmatch(r"[12][0-9]{3}(-(0[1-9]|1[0-2]))?", written) else None
