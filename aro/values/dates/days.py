"""Finds the year, month and day in a marked text."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from aro.values.dates.context import Ambiguous, Context, Order, full_year
from aro.values.dates.locales import numeric_form
from aro.values.dates.vocabulary import FIRST_MONTH, LETTER, MONTH

Layout = re.Match[str]

_GAP = r"[ .,/()'-]{0,40}+"
_DAY = rf"(?P<day>\d\d?)(?!\d|:\d)(?:-?(?!t\d){LETTER}{{1,3}}(?!{LETTER}))?"  # with an ordinal's ending
_MONTH = f"(?P<month>{MONTH})"
_START = r"(?<![\d:])(?<!\d[.,])"
_END = r"(?!\d|:\d)"
_NEXT_NUMBER = re.compile(r" *-\d\d?(?![\d:.]| *[\ue100-\ue200]|[ap]\b)| +- +\d\d? *$")
_EARLIER_DAY = re.compile(
    rf"(?<![\d:])(?<!\d[.,/-])(\d\d?)(?:\.|{LETTER}{{2}})? *(?:[-&/+]|{LETTER}{{1,4}}|until|through) *$"
)
_LIST_OF_DAYS = re.compile(r"(?:\d\d? ?, *)+|\d\d? ?- ?")
_EARLIER_MONTH = re.compile(rf"(?:\d{_GAP}{MONTH}|{MONTH}{_GAP}\d\d?(?![\d:]))\D*$")


@cache
def _layouts(year: str, first_year: str) -> list[re.Pattern[str]]:
    year, first_year = f"(?P<year>{year})", f"(?P<year>{first_year})"
    numbers = r"(?P<{}>\d\d?)(?P=sign) *(?P<{}>{})(?!\d|(?P=sign)\d)"
    sign = r" ?(?P<sign>[-/.]) *"
    return [
        re.compile(layout)
        for layout in (
            rf"(?<!\d){first_year}{sign}"
            + numbers.format("month", "day", r"\d\d?").replace("(?P=", " ?(?P=", 1),
            rf"{_START}{_DAY}{_GAP}{_MONTH}{_GAP}{year}{_END}",
            rf"{_MONTH}{_GAP}{_DAY}{_GAP}{year}{_END}",
            rf"(?<!\d){first_year}(?!\d){_GAP}{_MONTH}{_GAP}{_DAY}",
            rf"(?<![\d/])(?<!\d\.)(?P<first>\d\d?){sign}(?P<second>\d\d?) ?(?P=sign) *{year}(?!\d|[/.]\d)",
            rf"(?<!\d){first_year}(?!\d){_GAP}{_DAY}{_GAP}{_MONTH}",
        )
    ]


def find_day(marked: str, year: str = r"\d{4}", first_year: str = r"\d{4}") -> Layout | None:
    """The likeliest layout that the text has. The arguments say what a year at its end or start is like."""
    for layout in _layouts(year, first_year):
        if found := layout.search(marked):
            return found
    return None


def all_days(marked: str) -> Iterator[Layout]:
    """Every date with a year of four digits, from left to right."""
    found = []
    while layout := find_day(marked):
        found.append(layout)
        marked = marked[: layout.start()] + "|" * len(layout[0]) + marked[layout.end() :]
    return iter(sorted(found, key=re.Match.start))


def refuse_range(before: str, day: int, after: str) -> None:
    """`5-7 March 2024` is not the 7th."""
    earlier = _EARLIER_DAY.search(before)
    has_earlier = (earlier and int(earlier[1]) < day) or _LIST_OF_DAYS.fullmatch(before)
    if has_earlier or _EARLIER_MONTH.search(before) or _NEXT_NUMBER.match(after):
        raise several_dates()


def several_dates() -> Ambiguous:
    return Ambiguous("it has more than one date in it", "Pick one out with `find` or `split`.")


def fields(found: Layout, context: Context) -> tuple[str, int, int]:
    """The year as it is written, the month and the day."""
    if "first" in found.re.groupindex:
        day, month = _day_and_month(int(found["first"]), int(found["second"]), context)
        return found["year"], month, day
    return found["year"], month_number(found["month"]), int(found["day"])


def gregorian(found: Layout, context: Context) -> date:
    year, month, day = fields(found, context)
    return date(full_year(year), month, day)


def month_number(written: str) -> int:
    return int(written) if written.isdigit() else ord(written) - FIRST_MONTH + 1


def _day_and_month(first: int, second: int, context: Context) -> tuple[int, int]:
    order: Order | None = context.order
    if not order and (first > 12 or second > 12 or first == second):
        order = "mdy" if second > 12 else "dmy"
    order = order or numeric_form(context.language)[0]
    if order not in ("dmy", "mdy"):
        hint = 'Give a `language` with its region, such as "en-GB", or use `date-dmy` or `date-mdy`.'
        raise Ambiguous("it may start with the day or with the month", hint)
    return (first, second) if order == "dmy" else (second, first)
