"""One spelling for a text: no case, accents, direction marks or foreign digits."""

import re
import unicodedata

_HAN = "〇零一二三四五六七八九十两兩"
_HAN_NUMBER = re.compile(rf"(?<![百千{_HAN}])[{_HAN}]{{1,4}}(?=[年月日号號天点點时時周个個小])|元(?=年)")
_MINUTES = {"半": "30分", "반": "30分", "一刻": "15分", "三刻": "45分"}
_PAST_THE_HOUR = re.compile(rf"(?<=\d[点點时時시]) ?({'|'.join(_MINUTES)})")


class _Plain(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            plain = str(int(character))
        elif category in ("Cf", "Co") or 0x300 <= code < 0x370 or 0x64B <= code <= 0x655:
            plain = ""
        elif category == "Pd" or character in "−~":
            plain = "-"
        elif character in "،、’ʻʼ״׳ıىیک":
            plain = ",,'''\"'iييك"["،、’ʻʼ״׳ıىیک".index(character)]
        else:
            plain = "|" if code > 127 and category[0] in "PS" else character
        self[code] = plain
        return plain


_PLAIN = _Plain()


def fold(text: str) -> str:
    if text.isascii():
        return " ".join(text.lower().split())
    text = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    text = _HAN_NUMBER.sub(_han_number, " ".join(unicodedata.normalize("NFC", text).split()))
    return _PAST_THE_HOUR.sub(lambda found: _MINUTES[found[1]], text)


def _han_number(found: re.Match[str]) -> str:
    digits = "".join(
        {"元": "1", "十": "+", "两": "2"}.get(sign) or str(int(unicodedata.numeric(sign)))
        for sign in found[0]
    )
    tens, ten, ones = digits.partition("+")
    return (tens or "1") + (ones or "0") if ten else digits
