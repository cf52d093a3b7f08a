"""The words that show a list has more rows, and a quick search for them that saves most pages a parse."""

import re
from typing import NamedTuple


class _Labels(NamedTuple):
    """Patterns for the text of a control. Each holds the `stem`."""

    stem: str
    loads: str | None = None
    shows: str | None = None


# "more" and "plus" are common in prose, so the quick search wants one of these verbs before them.
_LOAD, _SHOW, _CHARGER, _VOIR = "load", "show|view|see|get", "charger", "voir|afficher"
_ROWS = "results|products|items|posts|articles|stories"
_OTHER_LANGUAGES = (
    _Labels(" laden", loads=r"(?:mehr|weitere\b.*|meer) laden"),
    _Labels("mehr", shows="mehr anzeigen"),
    _Labels("toon meer", shows="toon meer"),
    _Labels("más", "cargar más", "(?:ver|mostrar) m[áa]s"),
    _Labels("mais", "carregar mais", "(?:ver|mostrar) mais"),
    _Labels(" altr", "carica altr", r"mostra altr\w"),
    _Labels(" ещ", "загрузить ещ", r"показать ещ\w"),
    _Labels("更多", "加载更多", "查看更多"),
    _Labels("さらに読み込", loads="さらに読み込"),
    _Labels("もっと見る", shows="もっと見る"),
)
_ENDLESS_WORDS = ("infinite", "endless")
_SCROLL_WORDS = ("onscroll", '"scroll"', "'scroll'", "IntersectionObserver")

LOADS = "|".join(
    [rf"\b{_LOAD} (?:\d+ )?(?:more|next|older)\b", f"{_CHARGER} plus"]
    + [each.loads for each in _OTHER_LANGUAGES if each.loads]
)
SHOWS = "|".join(
    [rf"(?:{_SHOW}) (?:\d+ )?more", f"more(?= (?:{_ROWS}))", f"(?:{_VOIR}) plus"]
    + [each.shows for each in _OTHER_LANGUAGES if each.shows]
)
ENDLESS = f"(?:{'|'.join(_ENDLESS_WORDS)})[-_]?(?:scroll|load|feed|list)"
WATCHES_SCROLLING = "|".join(_SCROLL_WORDS)

_STEMS = tuple(each.stem.encode() for each in _OTHER_LANGUAGES)
_ASKS_FOR = re.compile(
    rf"(?:{_LOAD}|{_SHOW}|{_CHARGER}|{_VOIR})(?:[-_\s\d]|<[^<>]*>|&nbsp;|\xc2\xa0)*\Z".encode()
)
_MORE_ROWS = re.compile(rf"more\s+(?:{_ROWS})".encode())
_SCROLL_BYTES = (*(word.lower().encode() for word in _SCROLL_WORDS), b"hx-trigger")
_ENDLESS = re.compile(ENDLESS.encode())
_LABEL_REACH = 200  # bytes, with the tags inside a label


def may_offer_more(lowered: bytes) -> bool:
    places = (found.start() for word in (b"more", b"plus") for found in re.finditer(word, lowered))
    return any(stem in lowered for stem in _STEMS) or any(
        _MORE_ROWS.match(lowered, place) or _ASKS_FOR.search(lowered, max(0, place - _LABEL_REACH), place)
        for place in places
    )


def may_scroll(lowered: bytes) -> bool:
    places = (found.start() for word in _ENDLESS_WORDS for found in re.finditer(word.encode(), lowered))
    return any(word in lowered for word in _SCROLL_BYTES) or any(
        _ENDLESS.match(lowered, place) for place in places
    )
