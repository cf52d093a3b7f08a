"""Words that multiply the number before them: `k`, `million`, `triệu`, `万`."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache, lru_cache

from aro.values.cldr import subtags, tables

# Letters with their combining marks, which `\w` leaves out.
WORD = r"(?-i:[^\s\d\x00-@\[-`{-¿×\u2000-\u2bff\u3000-\u303f\uff01-\uff20]+)"
_NEXT_WORD = re.compile(rf" ?({WORD})")
_MONEY = re.compile(r"\.? ?(?:[$£€]|kr\b|[A-Z]{3}\b)")
_HYPHENATED = re.compile(r"-[^\W\d]")
_UNSPACED_SCRIPTS = "\u0e00"  # from Thai on, the next word may follow without a space
_LONGEST = 12
# Common, but not in CLDR.
_INFORMAL = {"hundred": 2, "grand": 3, "lac": 5, "lacs": 5, "lakhs": 5, "crores": 7}
_INFORMAL |= {"hundreds": 2, "thousands": 3, "thou": 3, "bln": 9, "billions": 9, "tln": 12, "trn": 12}
_MAY_MULTIPLY = re.compile(
    r"""
      [ ]? (?: [tT]n | (?i: trill | kk | \+k ) ) \b                          # `tn` is also a ton
    | [ ]? (?: (?i: md | mm ) (?= [ ]?[$£€] ) | T€ )
    | [ ]? (?i: [kmt] | md | bn ) (?: kr | (?!ALL) (?P<code>[A-Z]{3}) ) \b   # `MSEK`, not `TALL`
    | [-+(\s$£€]* (?i: (?:(?:m|b|tr|quadr|quint|z)illion|milliard)(?!a)\w* | thousands? | mio | mrd | mln ) \b
    """,
    re.VERBOSE,
)
# These are units or sizes too, so they raise a doubt only after a sum of money.
_SHORTHAND = re.compile(r" ?(?:(?i:[mbt]|mm|md|cr|jt|rb|tr|tn)|(?P<lakh>L))\b(?!-)")


def multiplier_at(text: str, position: int, language: str | None) -> tuple[str, set[int]] | None:
    """The multiplier that starts at `position`, as written, and the powers of ten that it may stand for.

    A word of the page's own language has one meaning. Other languages count too, since pages often
    declare the wrong one.
    """
    if not (found := _NEXT_WORD.match(text, position)):
        return None
    word, gap = found[1], text[position : found.start(1)]
    if len(word) == 1 and word.isascii():
        is_unit_letter = gap and word.islower() and word != "k" and not _MONEY.match(text, found.end())
        if is_unit_letter or _HYPHENATED.match(text, found.end()):  # `5 m`, `5 T-shirts`
            return None
        if text.startswith("T€", found.start(1)):  # a thousand in German
            return None
    sizes = range(min(len(word), _LONGEST), 0, -1) if word >= _UNSPACED_SCRIPTS else [len(word)]
    for size in sizes:
        if powers := _powers(word[:size], language):
            return gap + word[:size], powers
    return None


def doubtful_multiplier(after: str, currencies: Callable[[], Collection[str]]) -> str | None:
    """What may multiply a number, in the text `after` it, though `multiplier_at` cannot tell by how much.

    `currencies` gives those that the sign before the number may stand for.
    """
    if (found := _MAY_MULTIPLY.match(after)) and (
        not found["code"] or found["code"] in tables()["currencies"]
    ):
        return found[0]
    if (found := _SHORTHAND.match(after)) and (codes := currencies()):
        return found[0] if not found["lakh"] or "INR" in codes else None
    return None


def is_unit(word: str) -> bool:
    return word.casefold() in _units()


@lru_cache(maxsize=1024)
def _powers(word: str, language: str | None) -> set[int]:
    spellings = (word, word.lower()) if len(word) > 1 else (word,)
    code, region = subtags(language)
    for name in (f"{code}-{region}", code):
        for spelling in spellings:
            if power := tables()["multipliers"].get(name, {}).get(spelling):
                return {power}
    if code == "zh" and word == "w":  # for 万
        return {4}
    if len(word) == 1 and word.isascii():
        power = tables()["multipliers"]["en"].get(word.upper())
        return {power} if power and word != "t" else set()
    if len(word) == 1:
        return _of_ideograph(word)
    word = word.lower()
    is_short = len(word) == 2 and word.isascii() and word not in ("bn", "mn")
    if is_unit(word) or word in tables()["signs"] or (language and is_short):
        return set()
    english = tables()["multipliers"]["en"].get(word) or tables()["multipliers"]["en-GB"].get(word)
    english = english or _INFORMAL.get(word)
    if english:
        return {english}
    powers = _everywhere().get(word, set())
    return powers | {9} if word in ("bil", "bill") else powers  # short for either kind of billion


def _of_ideograph(character: str) -> set[int]:
    if unicodedata.east_asian_width(character) != "W":
        return set()
    worth = str(int(unicodedata.numeric(character, 0)))  # CLDR starts at a thousand, and lacks 百
    return _everywhere().get(character) or ({len(worth) - 1} if re.fullmatch("10+", worth) else set())


@cache
def _everywhere() -> dict[str, set[int]]:
    powers: dict[str, set[int]] = {}
    for words in tables()["multipliers"].values():
        for word, power in words.items():
            powers.setdefault(word, set()).add(power)
    return powers


@cache
def _units() -> frozenset[str]:
    return frozenset(tables()["units"])
