"""What CLDR says about numbers and currencies.

A question about one locale goes to Babel. To load all of its locales takes most of a second, so the
answers that span them are collected in `tables.json` by `python -m aro.values.cldr`.
"""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

PATH = Path(__file__).with_name("tables.json")

# Other scripts' signs and typographic spaces become ASCII; direction marks are removed.
_FOLDED = str.maketrans(
    "’ʼ٬．，％＄￥￡￦–‒－\xa0\u2007\u2009\u202f", "'''.,%$¥£₩---    ", "\u200b\u200e\u200f\u061c"
)


def folded(text: str) -> str:
    return text if text.isascii() else text.translate(_FOLDED)


@cache
def tables() -> dict[str, Any]:
    return dict(json.loads(PATH.read_bytes()))


@lru_cache(maxsize=64)
def locale_of(language: str | None) -> "Locale | None":
    """The nearest locale to a language tag such as `de-CH`, or None if its language is unknown."""
    if not language:
        return None
    from babel import Locale, UnknownLocaleError

    # Language, script and region are all that matter; drop from the end until Babel knows the rest.
    subtags = re.split("[-_]", language.strip())[:3]
    while subtags and subtags[0].lower() not in ("und", "root"):
        try:
            return Locale.parse("_".join(subtags))
        except (ValueError, UnknownLocaleError):
            subtags.pop()
    return None


def separator(kind: str, language: str | None) -> str | None:
    """The `decimal` or `group` mark that a language writes with Latin digits."""
    locale = locale_of(language)
    return folded(locale.number_symbols["latn"][kind]) if locale else None


def decimal_separator(language: str | None, written: str) -> str | None:
    """For digits such as `1,299`, whose mark is `written`.

    CLDR gives `en-ZA` and `en-DE` a decimal comma, but their pages mostly use it for thousands.
    """
    return "." if written == "," and subtags(language)[0] == "en" else separator("decimal", language)


def subtags(language: str | None) -> tuple[str, str | None]:
    """The language and region of a tag, without loading a locale."""
    first, *rest = re.split("[-_]", (language or "").strip())
    return first.lower(), next((tag.upper() for tag in rest[:2] if len(tag) == 2), None)
