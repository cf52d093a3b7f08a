"""Matches a selector in linear time: Lexbor finds each compound selector, and sets join the results."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from aro.html.document import Node
from aro.html.selectors.pseudo_classes import PseudoClasses
from aro.html.selectors.syntax import (
    OWN_PSEUDO_CLASSES,
    Step,
    mask,
    split_functions,
    split_nth,
    split_outside,
    steps_of,
)

_AN_PLUS_B = re.compile(r"(?:([+-]?)(\d*)n)?([+-]?\d+)?")


class ElementSets:
    """A set holds `mem_id`s. Sets are kept, so that the rows of a page share them."""

    def __init__(self, root: Node, elements: list[Node]) -> None:
        self._root = root
        self._elements = elements
        self._pseudo_classes = PseudoClasses(root, elements)
        self._matching: dict[str, set[int]] = {}
        self._relations: dict[bool, list[tuple[int, int]]] = {}

    def select(self, scope: Node, css: str) -> list[Node]:
        candidates = scope.css(_last_compounds(css))
        wanted = self.matching(css) if candidates else ()
        return [node for node in candidates if node.mem_id in wanted]

    def matching(self, css: str) -> set[int]:
        if css not in self._matching:
            branches = split_outside(css, ",")
            self._matching[css] = set().union(*(self._ends_of(steps_of(branch)) for branch in branches))
        return self._matching[css]

    def _plain(self, css: str) -> set[int]:
        # Lexbor leaves an invalid selector out of `:is()`, so the parts of one may be invalid.
        return {node.mem_id for node in self._root.css(f":is({css})")}

    def _ends_of(self, steps: list[Step]) -> set[int]:
        found = self._compound(steps[0].css)
        for step in steps[1:]:
            found = found and self._reached(found, step.combinator) & self._compound(step.css)
        return found

    def _starts_of(self, steps: list[Step]) -> set[int]:
        """The elements from which the relative selector in a `:has()` finds a match."""
        found = self._plain("*")
        for step in reversed(steps):
            found = self._reached(found & self._compound(step.css), step.combinator or " ", backward=True)
        return found

    def _compound(self, css: str) -> set[int]:
        plain, functions = split_functions(css)
        found = self._plain(plain)
        for name, argument in functions:
            if name == "not":
                found = found - self.matching(argument)
            elif name in OWN_PSEUDO_CLASSES:
                found = found and found & self._pseudo_classes.matching(name, argument)
            elif name == "has":
                branches = split_outside(argument, ",")
                found = found & set().union(*(self._starts_of(steps_of(branch)) for branch in branches))
            elif name.startswith("nth-"):
                found = found.intersection(self._nth(name, *split_nth(argument)))
            else:
                found = found & self.matching(argument)
        return found

    def _reached(self, starts: set[int], combinator: str, *, backward: bool = False) -> set[int]:
        """One pass in document order, or against it, finds all that a combinator leads to."""
        pairs = self._pairs(siblings=combinator in "+~")
        repeats, reached = combinator in " ~", set()
        for source, target in ((b, a) for a, b in reversed(pairs)) if backward else pairs:
            if source in starts or (repeats and source in reached):
                reached.add(target)
        return reached

    def _pairs(self, *, siblings: bool) -> list[tuple[int, int]]:
        """Each element's parent, or else its previous sibling, paired with the element."""
        if siblings not in self._relations:
            if siblings:
                pairs = [pair for family in self._families() for pair in pairwise(family)]
            else:
                pairs = [(parent.mem_id, node.mem_id) for node in self._elements if (parent := node.parent)]
            self._relations[siblings] = pairs
        return self._relations[siblings]

    def _families(self, among: str = "", *, by_type: bool = False) -> list[list[int]]:
        families: dict[object, list[int]] = {}
        counted = self.matching(among) if among else None
        for (parent, child), node in zip(self._pairs(siblings=False), self._elements, strict=True):
            if counted is None or child in counted:
                families.setdefault((parent, node.tag) if by_type else parent, []).append(child)
        return list(families.values())

    def _nth(self, name: str, formula: str, among: str) -> Iterator[int]:
        for family in self._families(among, by_type=name.endswith("type")):
            positions = _positions(formula, len(family))
            ordered = reversed(family) if "last" in name else family
            yield from (child for position, child in enumerate(ordered, 1) if position in positions)


@lru_cache(maxsize=1024)
def _last_compounds(css: str) -> str:
    """A selector that takes one pass, and matches all that `css` does."""
    plain = (split_functions(steps_of(branch)[-1].css)[0] for branch in split_outside(css, ","))
    return f":is({', '.join(plain)})" if "," in mask(css) else next(plain)


def _positions(formula: str, count: int) -> range:
    """The positions from 1 to `count` that `An+B` names."""
    formula = "".join(formula.lower().split())
    found = _AN_PLUS_B.fullmatch({"odd": "2n+1", "even": "2n"}.get(formula, formula))
    if not found:
        return range(0)
    step, offset = 0 if found[2] is None else int(found[1] + (found[2] or "1")), int(found[3] or 0)
    if step > 0:
        return range(offset if offset > 0 else (offset - 1) % step + 1, count + 1, step)
    return range(offset, 0, step) if step else range(offset, offset + 1)
