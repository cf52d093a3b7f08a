"""What a cell's style says about its value. Only the number format tells a date from a number."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from aro.files.formats.xlsx.notation import EPOCH, FIRST_SAFE_DAY, JSON_STYLE
from aro.values import Value, text

# Built-in number formats have no code in the file. These stand for theirs.
_BUILT_IN = {
    **dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 59)], "y-m-d"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 46, 47], "h:m:s"),
    22: "y-m-d h:m",
}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general')


class Style(NamedTuple):
    convert: Callable[[float], Value] | None = None  # for a number that is shown as something else
    is_json: bool = False
    is_quoted: bool = False


def read_styles(root: Element, *, from_1904: bool) -> dict[str, Style]:
    """By the position that a cell names."""
    codes = _BUILT_IN | {
        int(entry.attrib["numFmtId"]): entry.attrib["formatCode"] for entry in root.iterfind("numFmts/numFmt")
    }
    converters = {number: _converter(code[:255], from_1904) for number, code in codes.items()}
    json = {style.get("xfId") for style in root.iterfind(f"cellStyles/cellStyle[@name='{JSON_STYLE}']")}
    return {
        str(position): Style(
            converters.get(int(style.get("numFmtId", 0))),
            style.get("xfId", "0") in json,
            style.get("quotePrefix") in ("1", "true"),
        )
        for position, style in enumerate(root.iterfind("cellXfs/xf"))
    }


def _converter(code: str, from_1904: bool) -> Callable[[float], Value] | None:
    if re.fullmatch("00+", code):
        return partial(_padded, len(code))
    letters = set(_LITERAL.sub("", code.lower()).partition(";")[0])
    has_time = bool(letters & set("hs"))
    if letters & set("yd") or ("m" in letters and not has_time):
        return partial(_date, has_time, from_1904)
    return _duration if has_time else None


def _padded(digits: int, number: float) -> Value:
    """A code such as 00701."""
    return f"{number:0{digits}}" if type(number) is int else number


def _date(has_time: bool, from_1904: bool, days: float) -> Value:
    epoch = datetime(1904, 1, 1) if from_1904 else EPOCH + timedelta(days=days < FIRST_SAFE_DAY - 1)
    try:
        moment = epoch + timedelta(milliseconds=round(days * 86_400_000))
    except OverflowError:
        return days
    return text(moment if has_time or days % 1 else moment.date())


def _duration(days: float) -> Value:
    """A time of day, or a number of hours that may pass 24."""
    minutes, milliseconds = divmod(round(abs(days) * 86_400_000), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
    return f"{'-' * (days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds}"
