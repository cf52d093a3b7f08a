"""Lines up the elements of like rows into columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from statistics import mean

from aro.html.tags import HEADINGS, names
from aro.html.text import text_of
from aro.suggest.unaided.boxes import Box

TITLE_WORDS = names("title name headline heading hed")
_CONTROL_WORDS = names("btn button cta sr visually screen swatch swatches wishlist compare quickview tooltip")
_MOST_BOXES = 1500


class Column:
    """The element that each row has in one place, if it has one."""

    def __init__(self) -> None:
        self.cells: dict[Box, Box] = {}

    @cached_property
    def first(self) -> Box:
        return next(iter(self.cells.values()))

    @cached_property
    def texts(self) -> list[str]:
        return [text_of(cell.node) for cell in self.cells.values()]

    @cached_property
    def variety(self) -> int:
        return len(set(self.texts) - {""})

    @cached_property
    def length(self) -> float:
        return mean(cell.size for cell in self.cells.values())

    def share(self, test: Callable[[Box], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells.values()) / len(self.cells)

    def overlaps(self, other: "Column") -> bool:
        pairs = [(cell, other.cells[row]) for row, cell in self.cells.items() if row in other.cells]
        return sum(one.holds(two) or two.holds(one) for one, two in pairs) > len(pairs) / 2

    @cached_property
    def is_shown(self) -> bool:
        """Whether it has text that is neither hidden nor the label of a control."""
        row, cell = next(iter(self.cells.items()))
        path = [each for each in (cell, *cell.around()) if each.depth > row.depth]
        is_main = cell.tag in HEADINGS or cell.prices or cell.words & TITLE_WORDS
        is_control = any(each.tag in ("button", "label") or each.words & _CONTROL_WORDS for each in path)
        return bool(self.length and (is_main or not is_control) and not any(each.hidden for each in path))

    @cached_property
    def label(self) -> str | None:
        """The words before each value, as in `<dt>Pages</dt>`, if they are the same in all rows."""
        labels = {
            text_of(box.node) if (box := cell.before) and is_label(box) else ""
            for cell in self.cells.values()
        }
        return labels.pop() if len(labels) == 1 else None


def columns_of(rows: list[Box]) -> list[Column]:
    """In the order in which they first appear."""
    found: dict[object, Column] = defaultdict(Column)
    for row in rows:
        seen = Counter[object]()
        for box in contents(row):
            above = box.parent.step if box.parent and box.depth > row.depth + 1 else None
            place = (above, box.step) if box is not row else None
            seen[place] += 1
            found[place, seen[place]].cells[row] = box
    return list(found.values())


def contents(row: Box) -> Iterator[Box]:
    return islice(row.inside(), _MOST_BOXES)


def is_label(cell: Box) -> bool:
    return cell.tag in ("th", "dt") or cell.own_text.endswith(":")
