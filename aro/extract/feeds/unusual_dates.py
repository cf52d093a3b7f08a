"""Dates as feeds write them against their standards: in other orders, languages and zones."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from babel import Locale

from aro.values.dates import MONTHS, read_date

# In hours east of UTC. Names with two common meanings, such as IST, are left out.
_OFFSETS = {
    "hst": -10, "akst": -9, "akdt": -8, "ast": -4, "nst": -3.5, "adt": -3, "art": -3, "brt": -3, "ndt": -2.5,
    "0000": 0, "wet": 0, "bst": 1, "met": 1, "mez": 1, "wat": 1, "west": 1, "cat": 2, "mest": 2, "mesz": 2,
    "sast": 2, "eat": 3, "idt": 3, "msk": 3, "trt": 3, "pkt": 5, "npt": 5.75, "ict": 7, "wib": 7, "awst": 8,
    "hkt": 8, "myt": 8, "pht": 8, "sgt": 8, "acst": 9.5, "acdt": 10.5,
}  # fmt: skip
# These say nothing of summer time.
_PLACES = {
    "at": "America/Halifax",
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
}
_LANGUAGES = "cs da de el es fi fr hu id it nb nl pl pt ro ru sv tr uk"
_WORD = r"[^\W\d_]{3,}"
_RESPELLINGS = (
    (r"^(\D*\d\d?\D*) (\d\d?:[\d:.]+(?: \S+)?) (\d{4})$", r"\1 \3 \2"),  # asctime puts the year last
    (rf"^\D*?({_WORD}) (\d\d?),? (?=\d\d \d\d?:)", r"\2 \1 "),
    (r":(\d)\b", r":0\1"),
    (r"([-+]\d\d:?\d\d|GMT)(?:Z| GMT|\[.*\])$", r"\1"),  # The zone is given twice.
    (r"^(\d{4}-\d\d-\d\d)(?:Z|[-+]\d\d:\d\d)$", r"\1"),
    (r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3"),
    (r"(오전|오후) (\d\d?:[\d:]+)$", lambda found: f"{found[2]} {'am' if found[1] == '오전' else 'pm'} KST"),
    (r"(일 \d\d?:[\d:]+)$", r"\1 KST"),
    (r"(\d{4})[년年] ?(\d\d?)[월月] ?(\d\d?)[일日]", r"\1-\2-\3"),
    (rf"^(\d{{4}})[-. ]+({_WORD})[-. ]+(\d\d?)\.?", r"\3 \2 \1"),
    (rf"(\d)\.? (?:de )?({_WORD})\.?,? (?=de |\d{{4}})", lambda found: f"{found[1]} {_english(found[2])} "),
)
_CLOCK = re.compile(r"(?:T|[ ,]+)\d\d?:[\d:.]+(?: ?[ap]\.?m\b\.?)?", re.IGNORECASE)


def read_unusual(written: str) -> date:
    """A datetime, or only the day if the time or its zone is unclear. With no day, a ValueError."""
    if re.fullmatch(r"1\d{9}", written):
        return datetime.fromtimestamp(int(written), UTC)
    if re.fullmatch(r"\d{4}-?\d{3}", written):
        return datetime.strptime(written.replace("-", ""), "%Y%j").date()
    for pattern, replacement in _RESPELLINGS:
        written = re.sub(pattern, replacement, written)
    if not (clock := _CLOCK.search(written)):
        return read_date(written)
    zone = _zone(written[clock.end() :].strip(" ()[]"))
    try:
        moment = read_date(written[: clock.end()] if zone else written, short_years=True)
    except ValueError:
        return read_date(written[: clock.start()], short_years=True)
    return moment.replace(tzinfo=zone) if zone and type(moment) is datetime else moment


def _zone(name: str) -> tzinfo | None:
    if name.lower() in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name.lower()]))
    place = _PLACES.get(name.lower(), name)
    try:
        return ZoneInfo(place) if re.fullmatch(r"[A-Za-z]+(?:/[A-Za-z_-]+)+", place) else None
    except (KeyError, OSError):
        return None


def _english(word: str) -> str:
    """The English for a word that starts the names of one month only."""
    if word.lower() in MONTHS:
        return word
    numbers = {number for name, number in _months() if name.startswith(word.lower())}
    return next((name for name, number in MONTHS.items() if numbers == {number}), word)


@cache
def _months() -> set[tuple[str, int]]:
    return {
        (name.lower(), number)
        for language in _LANGUAGES.split()
        for widths in Locale(language).months.values()
        for width in ("abbreviated", "wide")
        for number, name in widths[width].items()
    }
