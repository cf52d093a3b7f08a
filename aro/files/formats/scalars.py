"""Which texts in a file are numbers or truth values. A code stays text, and nothing is guessed."""

import re
from collections.abc import Sequence

from aro.files.formats.cells import unmarked
from aro.values import BLANKS, Value
from aro.values.numerals import AMBIGUOUS, exact_number, numeral_pattern, value_of

TRUTHS = {spell(word): word == "true" for word in ("true", "false") for spell in (str, str.title, str.upper)}

# More than 15 digits is an identifier: a spreadsheet cannot hold such a number either.
_MOST_DIGITS = 15
_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{_MOST_DIGITS - 1}}}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_AMBIGUOUS = re.compile(rf"-?{AMBIGUOUS}", re.ASCII)
_CODE_NAME = re.compile(r"(?i)(?<![a-z])(?:version|release|code|id|sku|section|chapter)(?![a-z])")
_AMOUNT_NAME = re.compile(r"(?i)(?<![a-z])(?:price|cost|amount|total)s?(?![a-z])")


def _numbers_with(mark: str) -> re.Pattern[str]:
    codes = (
        r"0\d|\D",
        rf"(?:\d[^\d{mark}eE]?){{{_MOST_DIGITS + 1}}}",
        rf"\d+ [^{mark}]*\Z",  # a telephone number
        r"(?:\d+\.){3}\d+\Z",  # an IP address
    )
    return re.compile(rf"[-−]?(?!{'|'.join(codes)}){numeral_pattern(mark)}(?:[eE][-+]\d\d?)?", re.ASCII)


_NUMBERS = {mark: _numbers_with(mark) for mark in ".,"}


def scalar(written: str) -> Value:
    """A lone value, which is a number only if it would be written the same way again."""
    number = exact_number(written, _MOST_DIGITS)
    return TRUTHS.get(written, written) if number is None else number


class Column:
    """The cells of a column are typed together: one `007` makes them all text.

    All cells go through `add`, a batch at a time, before any goes through `values`.
    """

    def __init__(self) -> None:
        self.name = ""
        self.has_text = False
        # The line and text of the first cell such as `1.234` or `1,234`, by its mark.
        self._ambiguous: dict[str, tuple[int, str]] = {}
        self._whole = self._truths = True
        self._marks = [".", ","]  # the decimal marks by which every cell is a number
        self._shown: set[str] = set()  # those of them that occur
        self._padded = False  # whether some decimal ends in a needless 0
        self._places: set[int] = set()
        self._decimals: set[str] = set()  # enough of them to tell one from several

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        self.has_text = self.has_text or any(cells)
        if not (self._marks or self._truths):
            return
        filled = set(cells) - BLANKS
        self._truths = self._truths and filled <= TRUTHS.keys()
        if not self._marks or all(map(_INTEGER.fullmatch, filled)):
            return
        self._whole = False
        self._marks = [mark for mark in self._marks if all(map(_NUMBERS[mark].fullmatch, filled))]
        self._shown.update(mark for mark in self._marks if any(mark in cell for cell in filled))
        if len(self._marks) == 2 and len(self._ambiguous) < 2:
            for line, cell in zip(lines, cells, strict=True):
                if _AMBIGUOUS.fullmatch(cell):
                    self._ambiguous.setdefault(cell[-4], (line, cell))
        if "." in self._marks:
            decimals = [cell for cell in filled if "." in cell]
            padded = (cell for cell in decimals if cell[-1] == "0" and cell[-2:] != ".0")
            self._padded = self._padded or any(map(_DECIMAL.fullmatch, padded))
            self._places.update(len(cell) - cell.index(".") for cell in decimals)
            if len(self._decimals) < 2:
                self._decimals.update(decimals[:2])

    def evident_mark(self) -> str | None:
        """The decimal mark, if this column shows it."""
        if len(self._marks) == 1 and self._marks[0] in self._shown:
            return None if self._holds_codes(self._marks[0]) else self._marks[0]
        return None

    def ambiguous(self) -> list[tuple[int, str]]:
        """The first cells such as `1.234`, with their lines, if nothing in the column says what they mean."""
        return sorted(self._ambiguous.values()) if len(self._marks) == 2 else []

    def values(self, cells: Sequence[str], mark: str | None) -> Sequence[Value]:
        """`mark` is the decimal mark of the file, for a column that does not show its own."""
        if self._whole:
            return [cell if cell in BLANKS else int(cell) for cell in cells]
        mark = self.evident_mark() or mark or ("." if len(self._marks) == 2 else None)
        if mark in self._marks and not self._holds_codes(mark):
            numbers = {cell: value_of(cell, mark) for cell in set(cells) - BLANKS}
            return [numbers.get(cell, cell) for cell in cells]
        if self._truths:
            return [TRUTHS.get(cell, cell) for cell in cells]
        return list(map(unmarked, cells))

    def _holds_codes(self, mark: str) -> bool:
        """`1.10` is an amount only under a name such as `price`, or among others with as many places."""
        if mark != "." or not self._padded:
            return False
        if _CODE_NAME.search(self.name) or _AMOUNT_NAME.search(self.name):
            return bool(_CODE_NAME.search(self.name))
        return len(self._places) > 1 or len(self._decimals) == 1
