"""Lines up the elements of like rows into columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from statistics import mean

from aro.html.tags import HEADINGS, names
from aro.html.text import text_of
from aro.suggest.labels import LABEL
from aro.suggest.unaided.boxes import Box, Step

TITLE_WORDS = names("title name headline heading hed")
_CONTROL_WORDS = names(
    "btn button cta embed sr visually screen swatch swatches wishlist compare quickview tooltip"
)
_MOST_BOXES, _MOST_ALIKE = 1500, 4


class Column:
    """The element that each row has in one place, if it has one."""

    def __init__(self, cells: dict[Box, Box] | None = None) -> None:
        self.cells = cells or {}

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
    def path(self) -> list[Box]:
        """The first cell, and the elements around it inside its row."""
        row, cell = next(iter(self.cells.items()))
        return [each for each in (cell, *cell.around()) if each.depth > row.depth]

    @cached_property
    def is_shown(self) -> bool:
        """Whether it has text that is neither hidden nor the label of a control."""
        row, cell = next(iter(self.cells.items()))
        is_main = cell.tag in HEADINGS or cell.prices or cell.words & TITLE_WORDS
        # A wrapper of the whole card may have a class such as `cta-enabled`.
        is_control = any(
            each.tag in ("button", "label") or (each.words & _CONTROL_WORDS and each.size < row.size)
            for each in self.path
        )
        return bool(
            self.length and (is_main or not is_control) and not any(each.hidden for each in self.path)
        )

    @cached_property
    def labels(self) -> set[str]:
        return {_label_before(cell) or label_around(cell) for cell in self.cells.values()}

    @property
    def label(self) -> str | None:
        """The words before each value, as in `<dt>Pages</dt>`, if they are the same in all rows."""
        return next(iter(self.labels)) if len(self.labels) == 1 else None


def _label_before(cell: Box) -> str:
    """A line that has its own value, as in `Maker: <b>Acme</b>`, is no label of the next."""
    before = cell.before
    is_alone = before and (before.texts == 1 or not before.own_text.endswith(":"))
    return text_of(before.node) if before and is_alone and is_label(before) else ""


def label_around(cell: Box) -> str:
    """As in `<p>Maker: <b>Acme</b></p>`."""
    outer = cell.parent
    return outer.own_text if outer and outer.own_text.endswith(":") and outer.texts == cell.texts + 1 else ""


def columns_of(rows: list[Box]) -> list[Column]:
    """In the order in which they first appear."""
    found: dict[object, Column] = defaultdict(Column)
    telling = _telling_marks(rows)
    for row in rows:
        seen = Counter[object]()
        for box in contents(row):
            above = box.parent.step if box.parent and box.depth > row.depth + 1 else None
            mark = mark_of(box)
            place = (
                (above, box.step, mark if (box.step, mark) in telling else None) if box is not row else None
            )
            seen[place] += 1
            found[place, seen[place]].cells[row] = box
    return _joined(found.values())


def _telling_marks(rows: list[Box]) -> set[tuple[Step, object]]:
    """Those that tell like siblings apart in many rows. Positions would shift in a row that lacks one."""
    counts = Counter[tuple[Step, object]]()
    for row in rows:
        runs = defaultdict(list)
        for box in contents(row):
            if box.size:
                runs[box.parent, box.step].append(box)
        counts.update({(box.step, mark_of(box)) for run in runs.values() if are_distinct(run) for box in run})
    return {mark for mark, count in counts.items() if count > max(len(rows) / 3, 1)}


def mark_of(box: Box) -> object:
    """The label that it starts with, as in `Salary: £30,000`, or else its classes."""
    first = box.children[0] if box.children and box.children[0].own_text.endswith(":") else box
    return label[0] if (label := LABEL.match(first.own_text)) else box.classes


def are_distinct(siblings: list[Box]) -> bool:
    return 1 < len(siblings) == len(set(map(mark_of, siblings)))


def _joined(columns: Iterable[Column]) -> list[Column]:
    """Cards of two designs keep a value in two places, under one name. No row has both."""
    kept: list[Column] = []
    named: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        keys = _keys(column.first)
        like = (each for key in keys for each in named[key][:_MOST_ALIKE])
        if home := next((each for each in like if each.cells.keys().isdisjoint(column.cells)), None):
            home.cells |= column.cells
            continue
        kept.append(column)
        for key in keys:
            named[key].append(column)
    return kept


def _keys(box: Box) -> list[str]:
    keys = [f"{box.tag}.{box.step[1]}"] if box.classes else []
    keys += [name for name in box.names if name not in box.classes]
    if box.own_text:  # `lead__date` is like `card__date`
        keys += [name[name.rindex("__") :] for name in box.classes if "__" in name]
    if box.tag in HEADINGS and (box.tag != "h1" or box.link):
        keys.append("heading")
    return [*keys, box.tag] if box.tag in ("img", "time") else keys


def contents(row: Box) -> Iterator[Box]:
    return islice(row.inside(), _MOST_BOXES)


def is_label(cell: Box) -> bool:
    return cell.tag in ("th", "dt") or cell.own_text.endswith(":")
