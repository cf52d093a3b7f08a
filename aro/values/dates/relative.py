"""Dates that count from now: `yesterday`, `4 days ago`, `vor 3 Tagen`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from babel import Locale

from aro.values.dates.arithmetic import UNITS
from aro.values.dates.context import Ambiguous
from aro.values.dates.folding import fold
from aro.values.dates.locales import ENGLISH, is_english, locale_of, official_locales
from aro.values.dates.vocabulary import LETTER

_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|{LETTER}+|[^ .']")
_NUMBER = "0"
_ONE = re.compile(r"(?<!half )(?<!of )(?<!and )(?<!ty[ -])\b(?:an?|one)\b(?= \w+ ago)")
# Words that move `yesterday` or `tomorrow` further, in forms that CLDR lacks: `antes de ayer`, `大前天`.
_FURTHER = re.compile(r"(?:\b(?:before|after|antes de|despues de|depois de|avant|apres|abans d)|大)\W*$")
# `Today` after one of these is a date, even if both have capital letters.
_LABEL = re.compile(
    r"\w{3,}ed|(?:end|start|close|open|expire|arrive|ship)s|due|new|active|seen|online|sold|sent|paid|earlier"
    r"|later|available|delivery|deadline|date|update|post|reply|login|visit|activity|on|by|at|from|until"
)
# Other languages' participles and nouns. Feminine endings are left out, for the sake of `Granada Hoy`.
_OTHER_LABEL = re.compile(
    r"\w{3,}(?:[ai]do|[aiu]to|iert|licht|[ae]r[ae][dt]|eerd|[aeo]no|[аея]н[оа]?)|\w*ge\w{3,}(?:t|d|en)"
    r"|(?:publi|post|modifi|ajout|livr|expedi|ac?tuali)\w+|erstellt|\w{3,}ung|stand|datum|beitrag|versand|neu"
    r"|maj|jour|livraison|entrega|envio|fecha|data|consegna|доставка|antwort|beginnt?|endet|startet|termina"
    r"|finaliza|empieza|comienza|vence|llega|chega|respuesta|scade|inizia|arriva|risposta|pubblicata|aggiornata"
    r"|cree|termine|commence|reponse|eindigt|begint|была?|ответ"
)
_INITIALS = re.compile(r"\b[A-ZА-Я]{2,4}\b")
_CLOCK = re.compile(r"\d\d?(?:[:.]\d\d)*")

Phrase = tuple[str, ...]


class Shift(NamedTuple):
    amount: int
    unit: str
    number: str | None = None  # as the text has it


class _Phrases:
    def __init__(self, locales: Iterable[Locale]) -> None:
        self.meanings: dict[Phrase, set[Shift]] = defaultdict(set)
        self.units: set[str] = set()  # the words beside a number
        self.periods: set[str] = set()  # `mañana` is also the morning
        for locale in locales:
            self._learn(locale)
        self.starts = {phrase[:end] for phrase in self.meanings for end in range(1, len(phrase) + 1)}

    def _learn(self, locale: Locale) -> None:
        for field, forms in locale._data["date_fields"].items():  # Babel has no public way to these
            if (unit := field.partition("-")[0]) not in UNITS:
                continue
            for direction, sign in (("past", -1), ("future", 1)):
                for pattern in forms.get(direction, {}).values():
                    # Some patterns, such as Arabic's for two days, spell their number out.
                    if "{0}" in pattern and pattern[0] not in "+-":
                        phrase = _tokens(fold(pattern.replace("{0}", _NUMBER)))
                        self.meanings[phrase].add(Shift(sign, unit))
                        self.units.update(phrase[phrase.index(_NUMBER) + 1 :][:1])
                for plural, amount in (("one", 1), ("two", 2)):
                    if "{0}" not in (pattern := forms.get(direction, {}).get(plural, "{0}")):
                        self.meanings[_tokens(fold(pattern))].add(Shift(sign * amount, unit))
            if unit in ("day", "second"):  # `last month` is no one day
                for amount, word in forms.get("relative", {}).items():
                    self.meanings[_tokens(fold(word))].add(Shift(int(amount), unit))
        for name in locale.day_periods["format"]["abbreviated"].values():
            self.periods.update(word.removesuffix("s") for word in _tokens(fold(name)))


def _tokens(folded: str) -> Phrase:
    return tuple(_TOKEN.findall(folded))


@lru_cache(256)
def _phrases_of(language: str | None) -> _Phrases:
    # Pages in any English write the `hrs` and `mins` of some.
    english = map(Locale.parse, ("en", "en_AU", "en_CA"))
    return _Phrases(english if is_english(language) else [locale_of(language) or ENGLISH])


@lru_cache(256)
def _words_for_one(language: str | None) -> set[str]:
    """As in `vor einem Tag`. ICU spells a number in each gender and case that the language has."""
    from icu4py.messageformat import MessageFormat

    forms = ("", "-masculine", "-feminine", "-neuter", "-m", "-n", "-r", "-s")
    message = " ".join(f"{{n,spellout,%spellout-cardinal{form}}}" for form in forms)
    return set(fold(MessageFormat(message, str(locale_of(language))).format({"n": 1})).split())


@cache
def _all_phrases() -> _Phrases:
    return _Phrases({locale.language: locale for locale in official_locales()}.values())


def find_shift(written: str, folded: str, language: str | None) -> Shift | None:
    words = _tokens(_ONE.sub("1", folded.replace("just now", "0 seconds ago")))
    shape = tuple(_NUMBER if word.isdecimal() else word for word in words)
    search = partial(_search, written)
    found = search(words, shape, _phrases_of(language)) or search(words, shape, _phrases_of(None))
    if not found and not is_english(language) and (ones := _words_for_one(language).intersection(words)):
        in_digits = tuple("1" if word in ones else word for word in words)
        whole = tuple(_NUMBER if word in ones else word for word in words)
        if whole in _phrases_of(language).meanings:  # the whole text, as `one` may end a longer number
            return search(in_digits, whole, _phrases_of(language))
    if found or locale_of(language):
        return found
    # With no language, a lone word such as `hier` could be anything, so it has to start the text.
    return search(words, shape, _all_phrases(), anywhere=False)


def _search(
    written: str, words: Phrase, shape: Phrase, phrases: _Phrases, *, anywhere: bool = True
) -> Shift | None:
    shifts, start = set(), 0
    while start < len(shape):
        end = longest = start
        while end < len(shape) and shape[start : end + 1] in phrases.starts:
            end += 1
            if shape[start:end] in phrases.meanings:
                longest = end
        if longest > start:
            number = next((word for word in words[start:longest] if word.isdecimal()), None)
            meanings = phrases.meanings[shape[start:longest]]
            before, after = shape[:start], shape[longest:]
            is_alone = not before and (not after or any(word[0].isdigit() for word in words[longest:]))
            if Shift(0, "second") in meanings:  # `Now 20% off`
                is_date = not (before or after)
            else:
                is_a_word_too = before and shape[start] in phrases.periods
                is_date = is_alone or (anywhere and not is_a_word_too)
            is_today = Shift(0, "day") in meanings
            if number or (is_date and not _is_in_a_name(written, words, start, longest, phrases, is_today)):
                _refuse_compound(before, after, phrases)
                shifts |= {Shift(amount * int(number or 1), unit, number) for amount, unit, _ in meanings}
        start = max(longest, start + 1)
    if len(shifts) > 1:
        raise Ambiguous("it has more than one reading", "Pick one out with `find`, or give its `language`.")
    return shifts.pop() if shifts else None


def _is_in_a_name(
    written: str, words: Phrase, start: int, end: int, phrases: _Phrases, is_today: bool
) -> bool:
    """As in `USA Today`, `ZDF heute`, `Today Show` and `Today's deals`. `Ann Today at 5:30` is a date."""
    before, after = words[start - 1] if start else "", words[end] if end < len(words) else ""
    if not (before.isalpha() or after.isalpha()):
        return False
    if after == "s":
        return True
    if after.isalpha() and any(map(_CLOCK.fullmatch, words[end + 1 : end + 3])):
        return False
    capitalised = {fold(word) for word in re.findall(r"[^\W\d]+", written) if word[0].isupper()}
    in_english = words[start] == "today"
    has_time = re.search(r"today \d\d?:\d\d" if in_english else r"\d(?:[:.]\d\d| ?h| uhr)", written, re.I)
    # Other days follow a label far more often than they end a name.
    is_label = _LABEL.fullmatch(before) or (not in_english and _OTHER_LABEL.fullmatch(before))
    joins_before = is_today and before in capitalised and not (has_time or is_label)
    if joins_before and not in_english and before in map(fold, _INITIALS.findall(written)):
        return True  # these languages may write the rest of a name in lower case
    joins_after = after in capitalised and after not in phrases.periods and after != "by"
    return words[start] in capitalised and (joins_before or joins_after)


def _refuse_compound(before: Phrase, after: Phrase, phrases: _Phrases) -> None:
    """`1 day, 3 hours ago` is not 3 hours ago, nor `the day before yesterday` yesterday."""
    near = [word for word in before[-2:] if "|" not in before[-1:]]
    if _NUMBER in after[:2]:
        near += after[after.index(_NUMBER) + 1 :][:1]
    is_range = before[-2:] == (_NUMBER, "-")
    has_unit = any(len(word) > 1 or not word.isascii() for word in phrases.units.intersection(near))
    has_unit |= before[-2:-1] == (_NUMBER,) and before[-1] in phrases.units  # `1h 30m ago`
    if is_range or has_unit or _FURTHER.search(" ".join(before)):
        raise Ambiguous("it counts from now in more than one step", "Pick one out with `find`.")
