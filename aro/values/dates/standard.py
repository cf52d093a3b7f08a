"""Dates as programs write them: ISO 8601, RFC 5322 and Unix time."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from aro.values.dates.context import Ambiguous

# As RFC 5322 and RFC 6265 spell them.
MONTHS = {name: n for n, name in enumerate(re.findall("...", "janfebmaraprmayjunjulaugsepoctnovdec"), 1)}

_MONTH_DIGITS = {name.title(): f"{number:02}" for name, number in MONTHS.items()}
_MAIL = re.compile(r"(?:\w{3}, )?(\d\d) (\w{3}) (\d{4}) (\d\d:\d\d:\d\d) (GMT|[-+]\d\d[0-5]\d)", re.ASCII)
# `2024-03-05 10:00-11:00` is left out, as it may be a range of times.
_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?:(?:T| (?!\d\d:\d\d-\d\d:))\d\d(?::\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=T..))"
    r"(?:Z|[-+]\d\d(?::?[0-5]\d)?)?)?|\d{8}T\d{4}(?:\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d(?::?\d\d)?)?"
    r"|(?:19|20)\d{6}|\d{4}-W\d\d-\d",
    re.ASCII,
)
_ISO_IN_UTC = re.compile(r"(20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d)(?:Z|\+00:00)", re.ASCII)
_ZONED_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:Z|[-+]\d\d:\d\d)", re.ASCII)  # as XML Schema allows
_UNIX = re.compile(r"([1-9]\d{8}|[1-3]\d{9})(\.\d+)?|([1-9]\d{11}|[1-3]\d{12})", re.ASCII)
_MICROSOFT = re.compile(r"/Date\((-?\d{1,14})(?:[-+]\d{4})?\)/", re.ASCII)
_DAY_OF_YEAR = re.compile(r"((?:19|20)\d\d)-?(\d{3})", re.ASCII)
_COMPACT = re.compile(r"(?:19|20)\d{8}(?:\d\d){0,2}", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read_standard(written: str) -> date | None:
    if _ZONED_DAY.fullmatch(written):
        written = written[:10]
    iso = written if _ISO.fullmatch(written) else _mail_as_iso(written)
    try:
        return datetime.fromisoformat(iso) if len(iso) > 10 else date.fromisoformat(iso)
    except ValueError:
        return None


def utc_text(written: str) -> str | None:
    """ISO text for the usual dates of feeds, which are in UTC already. Converting would triple their cost."""
    iso = f"{found[1]}Z" if (found := _ISO_IN_UTC.fullmatch(written)) else _mail_as_iso(written)
    try:
        return iso if iso[-1:] == "Z" and datetime.fromisoformat(iso) else None
    except ValueError:
        return None


def _mail_as_iso(written: str) -> str:
    if not (mail := _MAIL.fullmatch(written)):
        return ""
    day, month, year, time, zone = mail.groups()
    return f"{year}-{_MONTH_DIGITS.get(month)}-{day}T{time}{'Z' if zone in ('GMT', '+0000') else zone}"


def read_timestamp(written: str) -> date | None:
    """A text that is one number: Unix seconds or milliseconds, or a date's fields run together."""
    compact = None
    if _COMPACT.fullmatch(written):
        with suppress(ValueError):
            compact = datetime.fromisoformat(f"{written[:8]}T{written[8:]}")
    if unix := _UNIX.fullmatch(written):
        if compact:
            hint = 'Give a `pattern` such as "yyyyMMddHHmm".'
            raise Ambiguous("it may be Unix time, or a year, month, day and time", hint)
        if unix[3]:
            return _EPOCH + timedelta(milliseconds=int(unix[3]))
        return _EPOCH + timedelta(seconds=float(written))
    if microsoft := _MICROSOFT.fullmatch(written):
        return _EPOCH + timedelta(milliseconds=int(microsoft[1]))
    if ordinal := _DAY_OF_YEAR.fullmatch(written):
        day = date(int(ordinal[1]), 1, 1) + timedelta(days=int(ordinal[2]) - 1)
        return day if day.year == int(ordinal[1]) else None
    return compact
