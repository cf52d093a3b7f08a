"""A language's words for dates, from CLDR. Each is replaced by a mark, so one grammar reads any language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from babel import Locale

from aro.values.dates.folding import fold
from aro.values.dates.locales import ENGLISH, is_english, locale_of, official_locales

# Marks are private-use characters, which folding removes from the text itself.
MONTH, FIRST_MONTH = "[\ue001-\ue01f]", 0xE001
PERIOD, FIRST_PERIOD = "[\ue100-\ue12f]", 0xE100  # a part of the day, by the half hour at its middle
AM, PM, NOON = chr(FIRST_PERIOD + 12), chr(FIRST_PERIOD + 36), chr(FIRST_PERIOD + 24)
HOUR = "\ue200"  # the word after an hour, as in `18 Uhr`
FILLER = " "  # a word that joins the parts, as in `5 de marzo`

_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uac00-\ud7af"  # scripts that run words together
LETTER = rf"[^\x00-@\[-`{{-\x7f{_UNSPACED}\ue000-\uf8ff]"
WORD = re.compile(f"{LETTER}+")
_EDGE = rf"(?!(?<={LETTER}){LETTER}|(?<=\d)\d)"
_NO_HOUR = r"(?!(?<=\d):)"  # `thứ 2` is Monday, but not in `thứ 2:30`
_FIELD = re.compile(r"((?:'[^']*'|[^A-Za-z'])*)([A-Za-z]*)")
# Common on pages, but not in CLDR's patterns.
_INFORMAL = {"sept": chr(FIRST_MONTH + 8), "a.m": AM, "p.m": PM, "a. m": AM, "p. m": PM, "tonight": PM}
_INFORMAL |= dict.fromkeys(("of", "the", "de", "del", "号"), FILLER) | dict.fromkeys(("h", "点", "點"), HOUR)


class Vocabulary:
    def __init__(self, marks: Mapping[str, str]) -> None:
        self._marks = {word: mark.rjust(len(word)) for word, mark in marks.items() if word}
        phrases = sorted((word for word in self._marks if not WORD.fullmatch(word)), key=len, reverse=True)
        self._words = re.compile(f"{_EDGE}(?:{'|'.join(map(re.escape, phrases))}){_EDGE}{_NO_HOUR}|{LETTER}+")

    def marked(self, folded: str) -> str:
        """The text with its words marked. Everything keeps its position."""
        return self._words.sub(self._mark, folded)

    def _mark(self, found: re.Match[str]) -> str:
        word = found[0]
        return self._marks.get(word, word)


@lru_cache(256)
def vocabulary(language: str | None) -> Vocabulary:
    return Vocabulary(marks_of(language))


def marks_of(language: str | None) -> dict[str, str]:
    """The language's words, and English ones where they do not clash."""
    marks = _INFORMAL | _marks(ENGLISH) | _marks(locale_of(language) or ENGLISH)
    return marks | {"h": "h"} if is_english(language) else marks  # where `2h` is a duration


@lru_cache(256)
def dotted_time(language: str | None) -> re.Pattern[str]:
    """Matches the text after a date if `14.30` there is a time: by the language's form, or after its `at`."""
    locale = locale_of(language) or ENGLISH
    if ".mm" in locale.time_formats["short"].pattern:
        return re.compile("")
    joints = " ".join(locale._data["datetime_formats_relative"].values())  # Babel has no public way to these
    words = {"at", *re.findall(r"[^ ,'{}\d]+", fold(joints))}
    return re.compile(rf"[ ,.]*(?:(?:{'|'.join(map(re.escape, words))}) ?)+\d")


@cache
def any_language() -> Vocabulary:
    """The words that mean the same in every official language that has them."""
    meanings = defaultdict(set)
    # Most regions write months as others with their language do.
    distinct = {(each.language, *each.months["format"]["wide"].values()): each for each in official_locales()}
    for locale in distinct.values():
        marks = _marks(locale)
        months = {word: mark for word, mark in marks.items() if re.match(MONTH, mark) and word.isalpha()}
        for word, mark in marks.items():
            meanings[word].add(mark)
            if word in months:  # `jui` starts both juin and juillet
                meanings[word].update(
                    months[name] for name in months if name.startswith(word) and len(word) == 3
                )
    marks = {}
    for word, found in meanings.items():
        as_month = {mark for mark in found if re.match(MONTH, mark)}
        if len(as_month or found) == 1 and not (as_month and len(word) < 3 and word.isalpha()):
            marks[word] = min(as_month or found)
    return Vocabulary(marks | marks_of(None))


@cache
def _marks(locale: Locale) -> dict[str, str]:
    patterns = [*locale.date_formats.values(), *locale.time_formats.values()]
    patterns += [locale.datetime_skeletons.get(name, "") for name in ("yMMMd", "yMMMM", "H", "Bh", "Bhm")]
    literals = [literal for pattern in patterns for literal in _literals(getattr(pattern, "pattern", ""))]
    marks: dict[str, str] = {}
    for before, literal, _ in literals:
        words = [word for word in re.split(r"[ ,.()|-]+", fold(literal)) if any(map(str.isalpha, word))]
        if before[-1:] in ("H", "h", "K"):
            marks |= dict.fromkeys(words, HOUR)
        elif before[-1:] not in ("m", "s"):
            marks |= dict.fromkeys(words, FILLER)
    # Weekdays are skipped like any other word, but some have a number in them.
    marks |= {name: FILLER for _, name in _names(locale.days) if re.search(r"\d", name)}
    marks[fold(locale.eras["abbreviated"][1]).rstrip(".")] = FILLER  # AD
    marks |= _periods(locale)
    prefixes = {fold(text.rpartition(" ")[2]) for _, text, after in literals if after.startswith("MMM")}
    suffixes = {fold(text.partition(" ")[0]) for before, text, _ in literals if before.startswith("MMM")}
    for number, name in _names(locale.months):
        spellings = [name, *(affix + name for affix in prefixes if affix.isalpha())]
        spellings += [name + affix for affix in suffixes if affix.isalpha()]
        spellings += [re.sub(r"(?<!\d)(?=\d(?!\d))", "0", name)]
        spellings += [re.sub(r"(?<=\d)(?=[^\d ])", " ", spelling) for spelling in spellings]
        if not name.isdigit():
            marks |= dict.fromkeys(spellings, chr(FIRST_MONTH + int(number) - 1))
    return marks


def _literals(pattern: str) -> Iterator[tuple[str, str, str]]:
    """Each literal text of a pattern, between the fields before and after it."""
    before = ""
    for literal, after in _FIELD.findall(pattern):
        yield before, literal.replace("'", ""), after
        before = after


def _names(
    contexts: Mapping[str, Mapping[str, Mapping[int, str]]] | Mapping[str, Mapping[str, Mapping[str, str]]],
) -> Iterable[tuple[int | str, str]]:
    return [
        (key, fold(name).rstrip("."))
        for widths in contexts.values()
        for width in ("abbreviated", "wide")
        for key, name in widths[width].items()
    ]


def _periods(locale: Locale) -> dict[str, str]:
    marks = {"am": AM, "pm": PM}
    for name, (rule, *_) in locale.day_period_rules.get(None, {}).items():
        start, end = rule.get("from", rule.get("at")), rule.get("before", rule.get("at"))
        marks[name] = chr(FIRST_PERIOD + (start + (end - start) % 86400 // 2) // 1800 % 48)
    names = sorted(_names(locale.day_periods), key=lambda pair: pair[0] in ("am", "pm"))
    return {name: marks[str(key)] for key, name in names if key in marks}
