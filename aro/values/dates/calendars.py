"""Calendars other than the Gregorian. ICU supplies their names and their arithmetic."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache, cached_property, lru_cache

from aro.values.dates.context import USUAL_YEARS, Context
from aro.values.dates.days import Layout, fields, find_day
from aro.values.dates.folding import fold
from aro.values.dates.locales import locale_of
from aro.values.dates.vocabulary import FIRST_MONTH, Vocabulary, marks_of

# The calendars in civil use, each with the locale that uses it most.
_HOMES = {
    "buddhist": "th",
    "japanese": "ja",
    "roc": "zh_Hant",
    "persian": "fa",
    "islamic-umalqura": "ar",
    "hebrew": "he",
    "ethiopic": "am",
    "indian": "hi",
}
_DECLARED = re.compile(r"-u-(?:\w+-)*?ca-([a-z]{3,8}(?:-[a-z]{3,8})?)")
_ERA, _FIRST_ERA = re.compile("[\ue300-\ue3ff]"), 0xE300
_DAYS = range(date(1800, 1, 1).toordinal(), date(USUAL_YEARS.stop, 1, 1).toordinal())
_ANY_YEAR = r"\d{1,4}"


def _formatter(
    pattern: str, locale: str, calendar: str, numbers: str = "latn"
) -> Callable[[date], list[str]]:
    from icu4py.messageformat import MessageFormat

    message = MessageFormat(f"{{day,date,{pattern}}}", f"{locale}@calendar={calendar};numbers={numbers}")
    return lambda day: message.format({"day": day}).split("|")


class Calendar:
    """One calendar's names in some languages, found by formatting sample days."""

    def __init__(self, name: str, language: str | None) -> None:
        self._name = name
        self.home = _HOMES.get(name, "en")
        self._language = language
        self._locales = ["en", self.home, str(locale_of(language) or "en")]
        self._fields = _formatter("u|y|M|d|MMMM", "en", name)
        # Month names by their mark's number. A leap year renumbers Hebrew months, so numbers will not do.
        self._samples = [date(2022, 1, 1) + timedelta(days) for days in range(0, 3 * 365, 5)]
        self._months = {self._fields(day)[4]: day for day in self._samples}
        self.has_own_months = "January" not in self._months

    @cached_property
    def words(self) -> dict[str, str]:
        words: dict[str, str] = {}
        for locale in self._locales:
            eras, months = (_formatter(p, locale, self._name) for p in ("G|GGGG|GGGGG", "MMM|MMMM|LLLL"))
            for index, day in enumerate(self._eras.values()):
                words |= dict.fromkeys(eras(day), chr(_FIRST_ERA + index))
            for index, day in enumerate(self._months.values() if self.has_own_months else ()):
                words |= dict.fromkeys(months(day), chr(FIRST_MONTH + 12 + index))
        words = {fold(word).rstrip("."): mark for word, mark in words.items()}
        words |= {word.replace("'", ""): mark for word, mark in words.items()}
        if self._name == "hebrew":
            words |= {"ב" + word: mark for word, mark in words.items()}
        return {word: mark for word, mark in words.items() if word not in ("am", "pm") and not word.isdigit()}

    @cached_property
    def _eras(self) -> dict[int, date]:
        """A day in each era, by how far its years are behind the calendar's unbroken count. Latest last."""
        years = range(1870 if self._name == "japanese" else 2020, date.today().year + 1, 5)
        days = [date(year, 6, 1) for year in years]
        return {int(self._fields(day)[0]) - int(self._fields(day)[1]): day for day in days}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(marks_of(self.home) | marks_of(self._language) | self.words)

    @cached_property
    def _numerals(self) -> dict[str, str]:
        """Hebrew dates are written in letters."""
        letters = _formatter("d|y", "he", self._name, "hebr")
        days = [*self._samples, *(date(year, 1, 1) for year in range(1900, 2100))]
        numerals: dict[str, str] = {}
        for day in days:
            _, year, _, number, _ = self._fields(day)
            numerals |= dict(zip(map(fold, letters(day)), (number, year), strict=True))
        return numerals

    def with_digits(self, folded: str) -> str:
        if self._name != "hebrew":
            return folded
        numeral = r"""(?!(?<=אדר )[אב]')(?<![^ ,])[א-ת]+['"][א-ת]?(?![^ ,.])"""
        return re.sub(numeral, lambda found: self._numerals.get(found[0], found[0]), folded)

    def day(self, era: int, year: int, month: int, day: int) -> date | None:
        """A month above 12 is one of the calendar's named months."""
        named = list(self._months)[month - 13 :] if month > 12 and self.has_own_months else []
        return self._year(list(self._eras)[era] + year).get((year, named[0] if named else str(month), day))

    @lru_cache(256)  # noqa: B019  (calendars are themselves cached for good)
    def _year(self, count: int) -> dict[tuple[int, str, int], date]:
        first = bisect_left(_DAYS, count, key=lambda day: int(self._fields(date.fromordinal(day))[0]))
        days = {}
        for day in map(date.fromordinal, _DAYS[first : first + 386]):
            found, year, number, of_month, name = self._fields(day)
            if int(found) == count:
                days[int(year), number, int(of_month)] = days[int(year), name, int(of_month)] = day
        return days


@lru_cache(256)
def _calendar(name: str, language: str | None) -> Calendar:
    return Calendar(name, language)


@lru_cache(256)
def usual_calendar(language: str | None) -> Calendar | None:
    """The calendar that a tag declares, as `fa-u-ca-persian` does, or else that its language also uses."""
    if declared := _DECLARED.search((language or "").lower()):
        return None if declared[1] in ("gregory", "iso") else _calendar(declared[1], language)
    if not (locale := locale_of(language)):
        return None
    home = f"{locale.language}_{locale.script}" if locale.language == "zh" else locale.language
    return next((_calendar(name, language) for name in _HOMES if _HOMES[name] == home), None)


def is_declared(language: str | None) -> bool:
    return bool(language and _DECLARED.search(language.lower()) and usual_calendar(language))


def _candidates(language: str | None) -> Iterator[tuple[Calendar, bool]]:
    if usual := usual_calendar(language):
        yield usual, True
    yield from ((_calendar(name, language), False) for name in _HOMES)


def find_in_calendars(folded: str, context: Context) -> tuple[date, Layout, str] | None:
    """A day whose era, month or language shows its calendar; its place; and the text that it is in."""
    for calendar, is_usual in _candidates(context.language):
        if not is_usual and not _mentions(calendar).search(folded):
            continue
        text = calendar.with_digits(folded)
        marked = calendar.vocabulary.marked(text)
        era = re.search(rf"{_ERA.pattern}(?= *\.? *\d)|(?<=\d) ?{_ERA.pattern}", marked)
        marked = _ERA.sub(" ", marked)
        # Without an era, a short year could be any calendar's.
        years = _ANY_YEAR if era else r"\d{3,4}"
        found = find_day(marked, r"\d{3,4}", r"\d{3,4}") or find_day(marked, "(?!)", years)
        found = found or find_day(marked, years, "(?!)")
        if not found or (era and not found.start() - 12 <= era.start() <= found.end()):
            continue
        year, month, day = fields(found, context._replace(language=context.language or calendar.home))
        is_named = not found["month" if "month" in found.re.groupindex else "first"].isdigit()
        if is_named and calendar.has_own_months == (month <= 12):
            continue
        if era or is_usual or month > 12:
            index = ord(era[0][-1]) - _FIRST_ERA if era else -1
            if result := calendar.day(index, int(year), month, day):
                return result, found, text
    return None


@cache
def _mentions(calendar: Calendar) -> re.Pattern[str]:
    """A quick test for one of a calendar's names."""
    return re.compile("|".join(rf"(?<![a-z]){re.escape(word)}(?![a-z])" for word in calendar.words))
