"""Which texts in a file are numbers or truth values. A code stays text, and nothing is guessed."""

import re
from collections.abc import Sequence

from aro.files.formats.cells import unmarked
from aro.values import BLANKS, Value

TRUTHS = {spell(word): word == "true" for word in ("true", "false") for spell in (str, str.title, str.upper)}

# More than 15 digits is an identifier: a spreadsheet cannot hold such a number either.
_WHOLE = r"[1-9][0-9]{0,14}"
_INTEGER = re.compile(rf"0|-?{_WHOLE}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_AMBIGUOUS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CODE_NAME = re.compile(r"(?i)(?<![a-z])(?:version|release|code|id|sku|section|chapter)(?![a-z])")
_AMOUNT_NAME = re.compile(r"(?i)(?<![a-z])(?:price|cost|amount|total)s?(?![a-z])")


def _numbers_with(mark: str, other: str) -> re.Pattern[str]:
    # Groups set off by plain spaces may be a telephone number, and four set off by dots an IP address.
    groups = rf"(?:[{other}'’\xa0\u202f][0-9]{{3}}){{1,4}}|(?: [0-9]{{3}}){{1,4}}(?=[{mark}])"
    whole = rf"0|{_WHOLE}|(?!(?:[0-9]+\.){{3}}[0-9]+\Z)[1-9][0-9]{{0,2}}(?:{groups})"
    return re.compile(rf"[-−]?(?:{whole})(?:[{mark}][0-9]+)?(?:[eE][-+][0-9]{{1,2}})?")


_NUMBERS = {".": _numbers_with(".", ","), ",": _numbers_with(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ",'’ \xa0\u202f"),
    ",": str.maketrans("−,", "-.", ".'’ \xa0\u202f"),
}


def scalar(written: str) -> Value:
    """A lone value, which is a number only if it would be written the same way again."""
    if _INTEGER.fullmatch(written):
        return int(written)
    if _DECIMAL.fullmatch(written) and repr(float(written)) == written:
        return float(written)
    return TRUTHS.get(written, written)


class Column:
    """The cells of one column, which are typed together: one `007` makes codes of them all."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name = name
        self.cells = cells
        self._filled = filled = [cell for cell in cells if cell not in BLANKS]
        self._whole = all(map(_INTEGER.fullmatch, filled))
        # The decimal marks by which every cell is a number.
        self.marks = [] if self._whole else [m for m in ".," if all(map(_NUMBERS[m].fullmatch, filled))]

    def evident_mark(self) -> str | None:
        """The decimal mark, if this column shows it."""
        if len(self.marks) == 1 and any(self.marks[0] in cell for cell in self._filled):
            return None if self._holds_codes(self.marks[0]) else self.marks[0]
        return None

    def doubts(self) -> list[str]:
        """The cells such as `1.234`, if nothing else in the column says what they mean."""
        return list(filter(_AMBIGUOUS.fullmatch, self._filled)) if len(self.marks) == 2 else []

    def values(self, mark: str | None) -> Sequence[Value]:
        """`mark` is the decimal mark of the file, for a column that does not show its own."""
        cells = self.cells
        if self._whole:
            return [cell if cell in BLANKS else int(cell) for cell in cells]
        mark = self.evident_mark() or mark or ("." if len(self.marks) == 2 else None)
        if mark in self.marks and not self._holds_codes(mark):
            numbers = {cell: _number(cell.translate(_PLAIN[mark])) for cell in set(self._filled)}
            return [numbers.get(cell, cell) for cell in cells]
        if all(cell in TRUTHS for cell in self._filled):
            return [TRUTHS.get(cell, cell) for cell in cells]
        return list(map(unmarked, cells))

    def _holds_codes(self, mark: str) -> bool:
        """`1.10` is an amount only under a name such as `price`, or among others with as many places."""
        padded = (cell for cell in self._filled if cell[-1] == "0" and cell[-2:] != ".0")
        if mark != "." or not any(map(_DECIMAL.fullmatch, padded)):
            return False
        if _CODE_NAME.search(self.name) or _AMOUNT_NAME.search(self.name):
            return bool(_CODE_NAME.search(self.name))
        decimals = {cell for cell in self._filled if "." in cell}
        places = {len(cell) - cell.index(".") for cell in decimals}
        return len(places) > 1 or len(decimals) == 1


def _number(digits: str) -> int | float:
    return int(digits) if digits.lstrip("-").isdigit() else float(digits)
