"""Finds the time of day beside a date."""

import re
from datetime import time
from typing import NamedTuple

from aro.values import Unreadable
from aro.values.dates.context import Ambiguous
from aro.values.dates.vocabulary import AM, FIRST_PERIOD, HOUR, LETTER, NOON, PERIOD, PM


def _time(end: str = "") -> str:
    return (
        rf"(?:(?P<early{end}>{PERIOD}) *)?(?<![\d:$+])(?<!\d[.,])(?P<hour{end}>\d\d?)"
        rf"(?:(?P<sign{end}>[:.h]| *{HOUR} ?)(?P<minute{end}>\d\d|(?<=[:{HOUR} ])\d)"
        rf"(?:(?:(?P=sign{end})|(?:[分분]| min) ?)(?P<second{end}>\d\d?)(?:[.,](?P<fraction{end}>\d+))?)?)?"
        rf"(?!\d)(?:[分秒분초]| min(?:ute)?s?\b| s\b| ?h(?:rs)?\b)?(?P<word{end}> *{HOUR})?"
        rf"(?: *(?P<late{end}>{PERIOD}|(?<=\d)[ap](?!{LETTER}))(?: *\.)?)?"
    )


_TIME = re.compile(_time())
_END_OF_RANGE = re.compile(rf" *(?P<joint>[-~]|{LETTER}{{1,7}}(?= )) *{_time('_end')}")
_NOON = re.compile(rf"[^\d{NOON}]{{0,6}} *{NOON}")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(rf"(?:{PERIOD} *)?(?<![\d:.])\d")
_IN_WORDS = re.compile(r"\b(?:half|quarter|five|ten|twenty) (?:past |to |after )? *$")
_LETTERS = {"a": AM, "p": PM}
_LONGEST_GAP = 40


class Clock(NamedTuple):
    time: time
    end: int  # where the zone may start


def find_time(marked: str, start: int, stop: int, *, dots: bool) -> Clock | None:
    """The time that the first number in a stretch of text is, or the start of a range of times.

    With `dots`, a bare `14.30` counts.
    """
    if not _DIGIT.search(marked, start, min(stop, start + _LONGEST_GAP)):
        noon = _NOON.match(marked, start, stop)
        return Clock(time(12), noon.end()) if noon else None
    if not (found := _TIME.search(marked, start, stop)):
        return None
    if _IN_WORDS.search(marked, 0, found.start()):
        raise Unreadable("its minutes are in words", "Rewrite them with `replace`.")
    early, hour, _, minute, second, fraction, _, late = found.groups()
    last = _END_OF_RANGE.match(marked, found.end(), stop)
    if last and (not _is_time(last, "_end", dots) or _is_offset(found, last)):
        last = None
    if not (last or _is_time(found, "", dots)):
        return None
    hours, minutes = int(hour), int(minute or 0)
    if period := late or early:
        hours = hour_in(period, hours, minutes)
    elif last and last["late_end"] and 0 < hours <= 12:  # `6-8 pm`, `11-1 pm`
        end = hour_in(last["late_end"], int(last["hour_end"]), 0)
        hours = min(hours % 12, hours % 12 + 12, key=lambda start: (end - start) % 24)
    microseconds = int(fraction[:6].ljust(6, "0")) if fraction else 0
    return Clock(time(hours, minutes, int(second or 0), microseconds), (last or found).end())


def first_time(marked: str, stop: int, *, dots: bool) -> Clock | None:
    """The first time among the numbers before `stop`."""
    clocks = (
        find_time(marked, number.start(), stop, dots=dots) for number in _NUMBER.finditer(marked, 0, stop)
    )
    return next(filter(None, clocks), None)


def _is_time(found: re.Match[str], end: str, dots: bool) -> bool:
    sign = found[f"sign{end}"]
    if sign == ":" and " min" in found[0]:  # the length of a video
        return False
    return bool((sign and (dots or sign != ".")) or found[f"late{end}"] or found[f"word{end}"])


def _is_offset(first: re.Match[str], last: re.Match[str]) -> bool:
    """Whether the `-05:00` after a time is its zone, and not the end of a range."""
    if last["joint"] != "-" or last.end("joint") != last.start("hour_end"):
        return last["joint"] in ("gmt", "utc")
    if last["second_end"] or last["late_end"] or last["word_end"] or last["sign_end"] != ":":
        return False
    text, start = first.string, first.start("hour")
    if first["second"] or text[last.start("joint") - 1] == " " or re.search(r"\dt$", text[:start]):
        return int(last["hour_end"]) <= 12
    if re.search(r"\d{4}-\d\d-\d\d $", text[:start]) and int(last["hour_end"]) < min(int(first["hour"]), 13):
        raise Ambiguous("it may end with a zone or with a second time", "Give a `pattern`.")
    return False


def hour_in(period: str, hour: int, minute: int) -> int:
    """The reading of a 12-hour clock that is nearest to the middle of a part of the day."""
    if hour > 12:
        return hour
    middle = (ord(_LETTERS.get(period, period)) - FIRST_PERIOD) * 30
    after_middle = (hour % 12 * 60 + minute - middle) % 1440
    return hour % 12 + (12 if 360 <= after_middle < 1080 else 0)
