"""Time zones by offset, IANA name, abbreviation or name in words, from the tz database and CLDR."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale
from babel.core import get_global

from aro.values import Unreadable
from aro.values.dates.context import Ambiguous, Context
from aro.values.dates.folding import fold
from aro.values.dates.locales import ENGLISH, locale_of, official_locales, territories

_OFFSET = re.compile(
    r"[ ,(]*(?:(?:gmt|utc?|z(?!\w)) ?|(?!-\d\d?\b(?!:)))([-+])(\d\d?)(?:[:.]?([0-5]\d)|[.,](5|75))?(?![\d:])"
    r"|[ ,(]*(?:gmt|utc?|z|0000)(?![\w/]|[-+]\d)"
)
_NAME = re.compile(r"[ ,(\[]*(?:([a-z]+(?:/[\w+-]+)+)|([^\W\d_]+)( [^\W\d_]+)?)")
_DOTTED = re.compile(r"\b(?:[a-z]\.){1,3}t\b\.?", re.IGNORECASE)  # `E.S.T.`
# In wide use, though the tz database and CLDR's locales lack them.
_UNLISTED = {
    "ict": "Asia/Bangkok",
    "npt": "Asia/Kathmandu",
    "pht": "Asia/Manila",
    "trt": "Europe/Istanbul",
    "мск": "Europe/Moscow",
}
_HINT = 'Say which with `zone`, as in { zone: "Asia/Kolkata" }.'


def zone_named(name: str) -> tzinfo | None:
    """The zone with an IANA name, or an offset such as `+05:30`."""
    if offset := _OFFSET.fullmatch(name.lower()):
        return _fixed(*offset.groups())
    known = _iana_names().get(name.lower())
    # `EST` and `CET` are in the tz database, but say nothing certain about summer time.
    return ZoneInfo(known) if known and "/" in known else None


def placed(found: date, zone: tzinfo) -> datetime:
    """A time that has no zone, as a time in this one. A day stands for its start."""
    if type(found) is not datetime:
        return in_zone(datetime.combine(found, time(), zone), zone)
    if found.tzinfo:
        return found
    if type(zone) is timezone:
        return found.replace(tzinfo=zone)
    if zone.utcoffset(found) != zone.utcoffset(found.replace(fold=1)):
        hint = 'Give an offset instead, as in { zone: "-05:00" }.'
        raise Ambiguous(f"the clocks of {zone} skip or repeat that time", hint)
    return in_zone(found.replace(tzinfo=zone), zone)


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """The same instant there. The offset is fixed, so the value acts as its ISO text does once stored."""
    there = moment.astimezone(UTC).astimezone(zone)
    return there.replace(tzinfo=timezone(there.utcoffset() or timedelta(), there.tzname() or ""), fold=0)


def find_zone(rest: str, written: str, year: int, context: Context) -> tzinfo | None:
    """The zone that `rest`, the folded text after a time, starts with. `written` shows the capitals."""
    if offset := _OFFSET.match(rest):
        return _fixed(*offset.groups())
    if "." in rest:
        rest, written = (
            _DOTTED.sub(lambda found: found[0].replace(".", ""), text) for text in (rest, written)
        )
    if not (name := _NAME.match(rest)):
        return None
    place, word, next_word = name.groups()
    if place:
        return zone_named(place)
    locale, phrase = locale_of(context.language) or ENGLISH, rest[name.start(2) :]
    for names in (_long_names(locale), _long_names(ENGLISH)):
        for long_name, meaning in names.get(word, ()):
            if phrase.startswith(long_name) or phrase.rstrip(".)") + " time" == long_name:
                return _only(long_name, _meta_zone(*meaning, year))
    if next_word == " time" and (city := _cities().get(word)):
        return ZoneInfo(city)
    # `at` and `et` are words too, and so is `AT` in a line of capitals.
    in_capitals = re.search(rf"(?<![^\W\d]){word.upper()}\b", written) is not None
    if next_word and in_capitals and word.upper() + next_word.upper() in written and len(word) < 3:
        return None
    if not 2 <= len(word) <= 5 or not (in_capitals or (phrase == word and word.endswith(("st", "dt")))):
        return None
    zones = _abbreviated(word, locale, context.zone, year)
    if zones and re.match(r"[-+]\d\d?\b(?!:)", rest[name.end(2) :]):
        raise Ambiguous(f"{word.upper()} has an offset of its own after it", _HINT)
    if zones or (in_capitals and re.fullmatch("[a-z]{2,3}t", word)):
        return _only(word.upper(), zones)
    return None


def _only(name: str, zones: set[tzinfo]) -> tzinfo:
    if len(zones) > 1:
        raise Ambiguous(f"{name} is the name of several time zones", _HINT)
    if not zones:
        raise Unreadable(f"{name} is not a known time zone", "Take it out with `replace`, and give a `zone`.")
    return next(iter(zones))


@lru_cache(256)
def _fixed(sign: str | None, hours: str | None, minutes: str | None, fraction: str | None) -> tzinfo:
    offset = timedelta(hours=float(f"{hours or 0}.{fraction or 0}"), minutes=int(minutes or 0))
    return timezone(-offset if sign == "-" else offset)


@lru_cache(1024)
def _abbreviated(word: str, locale: Locale, given: tzinfo | None, year: int) -> set[tzinfo]:
    """What an abbreviation may mean, by the nearest source that knows it."""
    if word in _UNLISTED:
        return {ZoneInfo(_UNLISTED[word])}
    nearby: list[Iterable[tzinfo]] = [[given] if given else []]
    nearby += [map(ZoneInfo, get_global("territory_zones").get(place, ())) for place in territories(locale)]
    for zones in nearby:
        if found := _in_tz_database(word, zones, year):
            return found
    return (
        _in_cldr(word, [locale], year)
        or _in_cldr(word, [ENGLISH], year)
        or _in_tz_database(word, map(ZoneInfo, _iana_names().values()), year)
        or (_in_cldr(word, official_locales(), year) if word.endswith(("t", "z")) else set())
    )


def _in_tz_database(word: str, zones: Iterable[tzinfo], year: int) -> set[tzinfo]:
    moments = (moment for zone in zones for moment in _seasons(zone, year))
    return {timezone(_offset(moment)) for moment in moments if moment.tzname() == word.upper()}


def _in_cldr(word: str, locales: Iterable[Locale], year: int) -> set[tzinfo]:
    meanings = {meaning for locale in locales for name, meaning in _names(locale, "short") if name == word}
    return {zone for meaning in meanings for zone in _meta_zone(*meaning, year)}


@cache
def _names(locale: Locale, width: str) -> list[tuple[str, tuple[str, str]]]:
    return [
        (fold(name), (meta_zone, kind))
        for meta_zone, widths in locale.meta_zones.items()
        for kind, name in widths.get(width, {}).items()
        if kind != "generic" or name != widths[width].get("standard")
    ]


@cache
def _long_names(locale: Locale) -> dict[str, list[tuple[str, tuple[str, str]]]]:
    """By their first word, longest first."""
    names = defaultdict(list)
    for name, meaning in sorted(_names(locale, "long"), key=lambda pair: -len(pair[0])):
        names[re.split(r"[\W\d]", name)[0]].append((name, meaning))
    return names


@lru_cache(1024)
def _meta_zone(meta_zone: str, kind: str, year: int) -> set[tzinfo]:
    """CLDR names groups of zones, such as America_Central, in standard, daylight and generic forms."""
    standard_name = ENGLISH.meta_zones.get(meta_zone, {}).get("long", {}).get("standard")
    members = [name for name, group in get_global("meta_zones").items() if group == meta_zone]
    main = get_global("windows_zone_mapping").get(standard_name)
    zones = [ZoneInfo(name) for name in ([main] if main in members else members)]
    offsets = {zone: sorted(map(_offset, _seasons(zone, year))) for zone in zones}
    if not offsets:
        return set()
    (winter, summer), _ = Counter(map(tuple, offsets.values())).most_common(1)[0]
    if kind == "generic":
        return {next(zone for zone in zones if offsets[zone] == [winter, summer])}
    return {
        timezone(winter if kind == "standard" else summer if summer > winter else winter + timedelta(hours=1))
    }


def _seasons(zone: tzinfo, year: int) -> list[datetime]:
    return [datetime(max(year, 1970), month, 15, tzinfo=zone) for month in (1, 7)]


def _offset(moment: datetime) -> timedelta:
    return moment.utcoffset() or timedelta()


@cache
def _cities() -> dict[str, str]:
    """As in `Tokyo time`. The tz database names China's zone for Shanghai."""
    cities = {name.rpartition("/")[2]: zone for name, zone in _iana_names().items() if "/" in name}
    return cities | {"beijing": "Asia/Shanghai"}


@cache
def _iana_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
