"""Rewrites `tables.json` from Babel's copy of CLDR: `python -m aro.values.cldr`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from babel import Locale, localedata, numbers
from babel.core import get_cldr_version, get_global

from aro.values.cldr import PATH, folded, locale_of

_NOTICE = "From CLDR. Copyright Unicode, Inc. Unicode License v3: https://www.unicode.org/license.txt"
_RECENT = date(2022, 1, 1)  # shops go on showing a currency for some years after it is replaced


def build() -> dict[str, Any]:
    locales = [Locale.parse(name) for name in sorted(localedata.locale_identifiers())]
    in_use = _currencies_since(_RECENT)
    codes = sorted({code for used in in_use.values() for code in used})
    homes = {code: _homes(code, in_use) for code in codes}
    return {
        "notice": _NOTICE,
        "version": get_cldr_version(),
        "currencies": {code: _facts(code, homes[code]) for code in codes},
        "territories": _currencies_since(date.today()),
        "signs": _signs(locales, codes),
        "international": {folded(sign): code for code, sign in Locale("root").currency_symbols.items()},
        "names": _names(homes),
        "multipliers": _multipliers(locales),
        "units": sorted(set(_units(Locale("en"))) - {"mil"}),  # far more often a thousand
    }


def _currencies_since(start: date) -> dict[str, list[str]]:
    return {
        territory: codes
        for territory in sorted(get_global("territory_currencies"))
        if (codes := numbers.get_territory_currencies(territory, start, date.max))
    }


def _homes(code: str, in_use: dict[str, list[str]]) -> list[Locale]:
    """The main locale of the country that issues a currency, or of each that shares it."""
    territories = [territory for territory, codes in in_use.items() if code in codes]
    if code[:2] in territories and code != "EUR":
        territories = [code[:2]]
    likely = get_global("likely_subtags")
    languages = ((likely.get(f"und_{place}", "en").split("_")[0], place) for place in territories)
    return [found for language, place in languages if (found := locale_of(f"{language}-{place}"))]


def _facts(code: str, homes: list[Locale]) -> dict[str, Any]:
    marks = Counter(map(numbers.get_decimal_symbol, homes))
    return {
        "digits": numbers.get_currency_precision(code),
        "mark": marks.most_common(1)[0][0] if marks else ".",
        "language": homes[0].language if len(homes) == 1 else None,
    }


def _signs(locales: list[Locale], codes: list[str]) -> dict[str, list[str]]:
    signs = defaultdict(set)
    for locale in locales:
        for code, sign in locale.currency_symbols.items():
            if code in codes and (sign := folded(sign).strip(" .")) and sign not in codes:
                signs[sign].add(code)
    return {sign: sorted(meant) for sign, meant in signs.items()}


def _names(homes: dict[str, list[Locale]]) -> dict[str, list[str]]:
    """The noun of each currency's name, in English and at home: `dollars`, `złotych`."""
    names = defaultdict(set)
    for code, locales in homes.items():
        for name in _spellings(code, Locale("en")):
            names[name.split()[-1]].add(code)
        for locale in locales:
            country = locale.territories.get(locale.territory or code[:2], "").casefold()
            stems = tuple(word[:3] for word in country.split())
            for name in _spellings(code, locale):
                if nouns := [word for word in name.split() if not word.startswith(stems)]:
                    names[min(reversed(nouns), key=len)].add(code)
    return {
        name: sorted(meant) for name, meant in names.items() if not re.search(r"[().\d]|^[a-z]{,2}$", name)
    }


def _spellings(code: str, locale: Locale) -> set[str]:
    names = (numbers.get_currency_name(code, count, locale) for count in (None, 1, 2, 5, 100))
    return {folded(name).casefold() for name in names if name != code}


def _multipliers(locales: list[Locale]) -> dict[str, dict[str, int]]:
    """Each word's power of ten by language, and by region where that adds to the language's."""
    found: dict[str, dict[str, int]] = {}
    untranslated = set(_powers(Locale("root")))
    for locale in locales:
        if set(_powers(locale)) == untranslated:
            continue
        inherited = found.get(locale.language, {})
        words = {word: power for word, power in _powers(locale) if inherited.get(word) != power}
        if words:
            found.setdefault("-".join(filter(None, (locale.language, locale.territory))), {}).update(words)
    return found


def _powers(locale: Locale) -> Iterator[tuple[str, int]]:
    for width in ("short", "long"):
        for patterns in locale.compact_decimal_formats[width].values():
            for size, pattern in patterns.items():
                written = folded(pattern.pattern.split(";")[0].replace("'", ""))
                if found := re.fullmatch(r"(0+) ?([^\d .]+)\.?", written):
                    word = found[2]  # case tells `M` from `m`, and `kM` from `km`
                    yield word.lower() if word[1:].islower() else word, len(size) - len(found[1])


def _units(locale: Locale) -> Iterator[str]:
    for unit, widths in locale._data["unit_patterns"].items():
        if not unit.startswith("concentr-"):
            for patterns in widths.values():
                for pattern in patterns.values():
                    if found := re.fullmatch(r"\{0\} ?([^\W\d]+)\.?", folded(pattern)):
                        yield found[1].casefold()


if __name__ == "__main__":
    PATH.write_text(json.dumps(build(), ensure_ascii=False, sort_keys=True, indent=0) + "\n", "utf-8")
