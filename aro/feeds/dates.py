"""The dates of feeds and sitemaps, as ISO text in UTC. What cannot be read for certain is None."""

import re
from datetime import UTC, date, datetime

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: f"{number:02}" for number, name in enumerate(_NAMES.split(), 1) for length in (3, 4, None)
}
# Those of RFC 822, and a few more that mean one thing only.
_ZONES = {"edt": "-04", "est": "-05", "cdt": "-05", "cst": "-06", "mdt": "-06", "mst": "-07", "pdt": "-07"}
_ZONES |= {"pst": "-08", "cet": "+01", "cest": "+02", "eet": "+02", "eest": "+03", "jst": "+09", "kst": "+09"}
_ZONES |= {"aest": "+10", "aedt": "+11", "nzst": "+12", "nzdt": "+13"}
_ZONES |= dict.fromkeys(("", "z", "ut", "utc", "gmt"), "+00")

_WEEKDAY = r"(?:[^\W\d]++\.?,? ?)?"
_TIME = (
    r"(?:(?:t|,? | - | at )(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?([ap])m)?"
    r" ?(?:(?:gmt|utc)?([-+]\d\d(?::?\d\d)?)|([a-z]*))(?: \(\D+\))?)?"
)
# Each with the places of its year, month and day.
_LAYOUTS = (
    (re.compile(rf"{_WEEKDAY}(\d\d?)[ -]([a-z]+)[ .,-]+(\d{{4}}|\d\d){_TIME}"), 2, 1, 0),
    (re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}"), 0, 1, 2),
    (re.compile(rf"{_WEEKDAY}\b([a-z]+)\.? (\d\d?),? (\d{{4}}){_TIME}"), 2, 0, 1),
)


def iso_date(written: str | None) -> str | None:
    """A day with no time stays a day, and a time with no zone is taken as UTC."""
    if not written or len(written) > 200:
        return None
    written = " ".join(written.lower().split())
    for layout, year, month, day in _LAYOUTS:
        if found := layout.fullmatch(written):
            parts = found.groups("")
            try:
                return _assembled(parts[year], parts[month], parts[day], *parts[3:])
            except (ValueError, KeyError, OverflowError):
                return None
    return written if re.fullmatch(r"[12][0-9]{3}(-(0[1-9]|1[0-2]))?", written) else None


def _assembled(
    year: str, month: str, day: str, hour: str, minute: str, second: str, half: str, offset: str, zone: str
) -> str:
    if len(year) == 2:  # as RFC 5322 reads it
        year = ("20" if year < "50" else "19") + year
    day = f"{year}-{_MONTHS.get(month) or month.zfill(2)}-{day.zfill(2)}"
    if not hour:
        return date.fromisoformat(day).isoformat()
    if half and int(hour) <= 12:
        hour = str(int(hour) % 12 + 12 * (half == "p"))
    local = f"{day}T{hour.zfill(2)}:{minute}:{second or '00'}"
    moment = datetime.fromisoformat(local + (offset or _ZONES[zone]))
    return (moment.astimezone(UTC).isoformat()[:19] if moment.utcoffset() else local) + "Z"
