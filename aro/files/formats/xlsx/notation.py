"""How a workbook spells columns, dates and characters."""

import re
from datetime import datetime

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767  # in UTF-16 code units

# The name of the cell style for a value that Excel has no type for: a list, an object or a huge integer.
JSON_STYLE = "JSON"

# Dates are days since this. Excel takes 1900 for a leap year, so that holds only from March of that year.
EPOCH = datetime(1899, 12, 30)
FIRST_SAFE_DAY = 61

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
_SPECIAL = re.compile(r'[&<>"\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})')
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def escape(text: str) -> str:
    """A character that XML forbids is written as `_x0001_`."""
    return _SPECIAL.sub(_escape_character, text)


def _escape_character(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def column_letters(index: int) -> str:
    higher, last = divmod(index, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"`{letters[:20]}` names no column")
    return sum(26**power * (ord(letter) - ord("@")) for power, letter in enumerate(reversed(letters))) - 1
