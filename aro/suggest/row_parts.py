"""Notices a selector that takes a neighbouring value in the rows that lack a part, or have one more."""

from collections import Counter
from collections.abc import Sequence

from aro.extract.cues import MONEY
from aro.html.document import Node
from aro.html.selectors import selector
from aro.suggest.labels import LABEL

# The tag, classes and label of each step from a row.
Kind = tuple[tuple[str | None, frozenset[str], str], ...]


class RowParts:
    """Compares rows with the `model`, which is the one that has the examples."""

    def __init__(self, model: Node, rows: Sequence[Node]) -> None:
        self._model, self._rows = model, rows
        self._labels = set(map(_label, model.traverse()))
        self._kinds: dict[int, dict[int, Kind]] = {}

    def mixed_up(self, css: str) -> float:
        """The share of rows in which it gives what the markup shows to be another part."""
        if not (own := self._taken(css, self._model)):
            return 0
        return sum(self._is_other(own, self._taken(css, row), row) for row in self._rows) / len(self._rows)

    def _is_other(self, own: Node, node: Node | None, row: Node) -> bool:
        # The price to pay is rightly marked in another way in a row that is on sale.
        if not node or all(MONEY.search(each.text()) for each in (own, node)):
            return False
        ours, theirs = self._kinds_in(self._model), self._kinds_in(row)
        if (kind := theirs[node.mem_id]) != ours[own.mem_id]:
            return kind in ours.values() or ours[own.mem_id] in theirs.values()
        # A wrapper of the example alone may hold other parts too.
        is_wrapper = any(each.text().strip() == own.text().strip() for each in _filled_children(own))
        return is_wrapper and len({theirs[each.mem_id] for each in _filled_children(node)}) > 1

    def may_shift(self, css: str) -> bool:
        """Whether it takes one of several parts that look the same, and rows differ in their number."""
        if not (own := self._taken(css, self._model)) or ":contains(" in css:
            return False
        kind = self._kinds_in(self._model)[own.mem_id]
        counts = {Counter(self._kinds_in(row).values())[kind] for row in (self._model, *self._rows)}
        return len(counts - {0}) > 1

    def _taken(self, css: str, row: Node) -> Node | None:
        match = selector(css).first_match(row)
        return match.node if match and match.node and match.node.mem_id in self._kinds_in(row) else None

    def _kinds_in(self, row: Node) -> dict[int, Kind]:
        if row.mem_id not in self._kinds:
            kinds: dict[int, Kind] = {row.mem_id: ()}
            for node in row.css("*"):
                if node.mem_id != row.mem_id and node.parent:
                    label = _label(node)
                    classes = frozenset(node.attrs.sget("class").split())
                    step = node.tag, classes, label if label in self._labels else ""
                    kinds[node.mem_id] = (*kinds[node.parent.mem_id], step)
            self._kinds[row.mem_id] = kinds
        return self._kinds[row.mem_id]


def _filled_children(node: Node) -> list[Node]:
    return [child for child in node.iter() if child.is_element_node and child.text().strip()]


def _label(node: Node) -> str:
    """As in `Salary: £30,000`. A wrapper does not share the label of its first part."""
    first = node.first_child
    if first and first.is_element_node and not first.text().rstrip().endswith(":"):
        return ""
    return found[0].rstrip() if first and (found := LABEL.match(first.text().lstrip())) else ""
