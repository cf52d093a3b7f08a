"""Which of CLDR's locales a language tag stands for, and how it orders a date."""

import re
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.localedata import exists

from aro.values.dates.context import Order

ENGLISH = Locale("en")
_TAG = re.compile(r"([a-z]{2,3})(?![a-z])(?:[-_]([a-z]{4})(?![a-z]))?(?:[-_]([a-z]{2}|\d{3})(?![a-z]))?")


@lru_cache(256)
def locale_of(language: str | None) -> Locale | None:
    if not (tag := _TAG.match((language or "").lower())) or tag[1] in ("und", "mul", "zxx"):
        return None
    for parts in (tag.groups(), tag.groups()[:2], tag.groups()[:1]):
        try:
            locale = Locale.parse("_".join(filter(None, parts)))
        except (UnknownLocaleError, ValueError):
            continue
        # Babel may fill in a region that the tag does not name, and en-US cannot replace en-XY.
        return Locale("en") if locale.language == "en" and locale.territory != str(tag[3]).upper() else locale
    return None


def is_english(language: str | None) -> bool:
    """A text in no declared language is first read as English."""
    return (locale_of(language) or ENGLISH).language == "en"


@cache
def official_locales() -> tuple[Locale, ...]:
    """Each country's official languages: what a text in no declared language is read with."""
    names = (
        f"{language}_{territory}"
        for territory, languages in get_global("territory_languages").items()
        for language, facts in languages.items()
        if facts["official_status"] in ("official", "de_facto_official")
    )
    return tuple(Locale.parse(name) for name in names if exists(name))


def territories(locale: Locale) -> list[str]:
    """The locale's own, and the main one of its language."""
    likely = get_global("likely_subtags").get(locale.language, "").rpartition("_")[2]
    return [territory for territory in (locale.territory, likely) if territory]


@lru_cache(256)
def numeric_form(language: str | None) -> tuple[Order | None, str]:
    """The order of a date in numbers, and the signs between them. English with no region has no order."""
    locale = locale_of(language)
    if not locale or locale == ENGLISH:
        return None, ""
    pattern = re.sub("'[^']*'", "", locale.date_formats["short"].pattern).lower()
    orders: dict[str, Order] = {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
    return orders.get("".join(dict.fromkeys(re.findall("[dmy]", pattern)))), re.sub("[^-/.]", "", pattern)
