"""Currency signs, and which currency a page means by one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from aro.values.cldr import subtags, tables
from aro.values.multipliers import WORD, is_unit

# What shops write and CLDR lacks. The toman has no ISO code.
_INFORMAL = {
    "TL": ["TRY"],
    "KD": ["KWD"],
    "BD": ["BHD"],
    "JD": ["JOD"],
    "KSh": ["KES"],
    "Dhs": ["AED", "MAD"],
    "RMB": ["CNY"],
    "元": ["CNY", "TWD", "HKD", "MOP"],
    "C$": ["CAD", "NIO"],
    "U$S": ["USD"],
    "Fr": ["CHF", "XOF", "XAF", "XPF"],
    "đ": ["VND"],
    "р": ["RUB", "BYN"],
    "руб": ["RUB", "BYN"],
    "грн": ["UAH"],
    "тг": ["KZT"],
    "₨": ["INR", "PKR", "LKR", "NPR", "MUR"],
    "﷼": ["IRR", "SAR", "YER", "OMR", "QAR"],
    "تومان": [],
}
_ALSO_WORDS = frozenset({"ALL", "AMD", "CUP", "GEL", "MOP", "PEN", "SOS", "TOP"})
_SYMBOL = r"[$£-¥֏؋৳฿៛\u20a0-\u20cf﷼]"
# Country domains that are sold to everyone.
_GENERIC_DOMAINS = frozenset({"AI", "CC", "CO", "FM", "GG", "IO", "LY", "ME", "NU", "SH", "TO", "TV", "WS"})
_LOCALE_IN_PATH = re.compile(r"/([a-z]{2}[-_][a-z]{2})(?:/|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Sign:
    """A currency's symbol, code or name. A `weak` one is as often something else: `R`, `Ft`, `pounds`."""

    text: str
    codes: tuple[str, ...]
    weak: bool = False

    @property
    def usual(self) -> str | None:
        """The currency whose way of writing numbers goes with this sign."""
        english = {"$": "USD", "£": "GBP"}.get(self.text)
        return english or self._among(tables()["international"].get(self.text)) or self._only()

    def facts(self, name: str) -> set[object]:
        """The `digits`, `mark` or `language` of each currency that this may be."""
        known = tables()["currencies"]
        return {known[code][name] for code in ([self.usual] if self.usual else self.codes) if code in known}

    def _among(self, code: str | None) -> str | None:
        return code if code in self.codes else None

    def _only(self) -> str | None:
        return self.codes[0] if len(self.codes) == 1 else None


def sign_before(text: str) -> Sign | None:
    """The sign with which `text` ends."""
    text = text[-16:].removesuffix(".")
    return next(
        filter(None, (_sign(text[at:], False) for at in range(len(text)) if _is_edge(text, at))), None
    )


def sign_after(text: str) -> Sign | None:
    """The sign or name with which `text` starts."""
    text = text[:16]
    ends = range(len(text), 0, -1)
    return next(filter(None, (_sign(text[:end], True) for end in ends if _is_edge(text, end))), None)


def _is_edge(text: str, at: int) -> bool:
    """False inside a word. Chinese, Japanese, Korean and Thai words have no spaces between them."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or max(pair) >= "\u2e80" or "\u0e00" <= max(pair) < "\u0f00" or not pair.isalpha()


def _sign(written: str, may_be_name: bool) -> Sign | None:
    is_letters = written.isascii() and written.isalpha()
    if (codes := _signs().get(written)) is not None:
        is_weak = is_letters and (len(written) == 1 or is_unit(written) or written in _ALSO_WORDS)
        return Sign(written, codes, is_weak)
    if may_be_name and (codes := _names().get(written.casefold())) is not None:
        return Sign(written, codes, is_letters)
    if re.fullmatch(r"[A-Z]{1,3}\$", written):  # `J$`
        return Sign(written, tuple(code for code in _signs()["$"] if code.startswith(written[:-1])))
    return Sign(written, ()) if re.fullmatch(_SYMBOL, written) else None


@cache
def _signs() -> dict[str, tuple[str, ...]]:
    codes = {code: [code] for code in tables()["currencies"]}
    signs = {sign: tuple(meant) for sign, meant in (codes | tables()["signs"] | _INFORMAL).items()}
    return {sign.capitalize(): meant for sign, meant in signs.items() if sign.islower()} | signs


@cache
def _names() -> dict[str, tuple[str, ...]]:
    """Words that are a currency only after a number, in any case."""
    signs = {sign.casefold(): meant for sign, meant in _signs().items() if re.fullmatch(WORD, sign)}
    names = {name: tuple(meant) for name, meant in tables()["names"].items()}
    return {sign: meant for sign, meant in signs.items() if len(sign) > 1 and not is_unit(sign)} | names


def settle(sign: Sign | None, language: str | None, url: str | None, declared: Iterable[str]) -> str | None:
    """The ISO code that `sign` stands for on a page whose metadata names the `declared` currencies."""
    codes = {code.strip().upper() for code in declared} & tables()["currencies"].keys()
    if sign is None:
        return _single(codes)
    possible = set(sign.codes)
    if len(possible) == 1 and not sign.weak:
        return sign.codes[0]
    if codes & possible:
        return _single(codes & possible)
    if local := _used_in(_regions(language, url)) & possible:
        return _single(local)
    if sign.text in tables()["international"]:
        return sign.usual
    if len(possible) == 1 and len(sign.text) > 1:
        return sign.codes[0]
    return _single(_used_in(_speaking(subtags(language)[0])) & possible)


def _regions(language: str | None, url: str | None) -> set[str | None]:
    address = urlsplit(url or "")
    labels = (address.hostname or "").upper().split(".")
    is_generic = labels[-1] in _GENERIC_DOMAINS and labels[-2:-1] != ["COM"]
    in_path = _LOCALE_IN_PATH.match(address.path)
    return {subtags(language)[1], None if is_generic else labels[-1], in_path and subtags(in_path[1])[1]}


def _speaking(language: str) -> list[str]:
    from babel.core import get_global

    return [
        territory
        for territory, languages in get_global("territory_languages").items()
        if languages.get(language, {}).get("official_status") in ("official", "de_facto_official")
    ]


def _used_in(territories: Iterable[str | None]) -> set[str]:
    return {code for territory in territories for code in tables()["territories"].get(territory, ())}


def _single(codes: set[str]) -> str | None:
    return next(iter(codes)) if len(codes) == 1 else None
