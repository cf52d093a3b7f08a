"""What the reader of dates is told besides the text, and how it refuses."""

from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import Literal, NamedTuple

from aro.values import Unreadable

LONGEST = 300
# Years outside these are placeholders, or belong to another calendar.
USUAL_YEARS = range(1600, 2200)

Order = Literal["dmy", "mdy", "ymd"]


class Context(NamedTuple):
    language: str | None = None  # a BCP 47 tag
    order: Order | None = None  # overrides the language's
    pattern: str | None = None
    zone: tzinfo | None = None  # for a date that names none
    now: Callable[[], datetime] | None = None  # without it, relative dates are not read
    short_years: bool = False  # whether `5 Mar 24` is a date
    time_is_optional: bool = False  # whether a time that cannot be read leaves the day


class NoDate(Unreadable):
    """The text has no whole date in it."""


class Ambiguous(Unreadable):
    """The text has more than one reading."""


def full_year(written: str) -> int:
    """Two digits stand for a year from 1950 to 2049, as in RFC 5322."""
    year = int(written)
    return year if len(written) != 2 else year + (2000 if year < 50 else 1900)
