"""Runs a selector with Lexbor if its worst case on this page is quick, and otherwise with `ElementSets`.

Lexbor backtracks: for each element it tries every choice of ancestors or earlier siblings. So
`.a div div div a` on 800 nested elements takes minutes, and nothing can interrupt it.
"""

from functools import cached_property, lru_cache
from math import comb
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser

from aro.html.document import Node, depth_bound
from aro.html.selectors.syntax import OWN_PSEUDO_CLASSES, split_functions, split_nth, split_outside, steps_of

if TYPE_CHECKING:
    from aro.html.selectors.element_sets import ElementSets

_MOST_STEPS = 20_000_000  # of about 10 ns each
_SMALL_PAGE = 24_000  # bytes; too few tags for quadratic time to matter
_DEEP = 200


def select(scope: Node, css: str) -> list[Node]:
    """`scope.css(css)`."""
    sets = _sets_for(scope, css)
    return sets.select(scope, css) if sets else scope.css(css)


def select_first(scope: Node, css: str) -> Node | None:
    """`scope.css_first(css)`."""
    sets = _sets_for(scope, css)
    return next(iter(sets.select(scope, css)), None) if sets else scope.css_first(css)


def is_match(node: Node, css: str) -> bool:
    # Lexbor cannot test one element without searching all that is in it.
    page = _page_of(node.parser)
    if _needs_sets(css) or page.is_slow(*_loops(css), in_rows=True):
        return node.mem_id in page.sets.matching(css)
    found = node.css_first(css)
    return found is not None and found.mem_id == node.mem_id


def _sets_for(scope: Node, css: str) -> "ElementSets | None":
    if _needs_sets(css):
        return _page_of(scope.parser).sets
    vertical, horizontal = _loops(css)
    if not (vertical or horizontal):
        return None
    in_rows = not scope.is_document_node
    if vertical == 1 and not (horizontal or in_rows) and len(scope.parser.raw_html) <= _SMALL_PAGE:
        return None  # The usual case, settled without a count of the elements.
    page = _page_of(scope.parser)
    return page.sets if page.is_slow(vertical, horizontal, in_rows=in_rows) else None


@lru_cache(maxsize=1024)
def _needs_sets(css: str) -> bool:
    """Lexbor lacks some pseudo-classes, and gets others wrong unless the selector in them is a simple one."""
    leading = (step.css for branch in split_outside(css, ",") for step in steps_of(branch)[:-1])
    if any(compound.startswith(":") and _functions_in(compound) for compound in leading):
        return True  # It does not backtrack from a compound that starts with one, as `:not(a) b` may need.
    return not all(_suits_lexbor(name, argument) for name, argument in _functions_in(css))


def _suits_lexbor(name: str, argument: str) -> bool:
    if name.startswith("nth-"):
        return not split_nth(argument)[1]
    branches = split_outside(argument, ",")
    if name == "has":
        return len(branches) == 1 and not _functions_in(argument)
    is_compound = all(len(steps_of(branch)) == 1 for branch in branches)
    return name not in OWN_PSEUDO_CLASSES and is_compound and not _needs_sets(argument)


def _functions_in(css: str) -> list[tuple[str, str]]:
    steps = (step for branch in split_outside(css, ",") for step in steps_of(branch))
    return [function for step in steps for function in split_functions(step.css)[1]]


@lru_cache(maxsize=1024)
def _loops(css: str) -> tuple[int, int]:
    """At most how many loops Lexbor nests to test one element: over ancestors, and over siblings."""
    vertical, horizontal = zip(*map(_branch_loops, split_outside(css, ",")), strict=True)
    return max(vertical), max(horizontal)


def _branch_loops(css: str) -> tuple[int, int]:
    loops = []
    for step in steps_of(css):
        loops.append((int(step.combinator == " "), int(step.combinator == "~")))
        for name, argument in split_functions(step.css)[1]:
            is_nth = name.startswith("nth-")
            loops += (int(name == "has"), int(is_nth)), _loops(split_nth(argument)[1] if is_nth else argument)
    vertical, horizontal = map(sum, zip(*loops, strict=True))
    return vertical, horizontal


class _Page:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._elements = root.css("*")
        self._depth = len(self._elements)  # an upper bound, which is lowered if that matters
        self._is_measured = False

    def is_slow(self, vertical: int, horizontal: int, *, in_rows: bool) -> bool:
        size = len(self._elements)
        vertical += in_rows  # Rows may nest, and then each element is tested for each row around it.
        if size * comb(self._depth + vertical, vertical) * comb(size + horizontal, horizontal) <= _MOST_STEPS:
            return False
        if self._is_measured:
            return True
        self._depth, self._is_measured = depth_bound(self._elements, 16, _DEEP) or size, True
        return self.is_slow(vertical, horizontal, in_rows=False)

    @cached_property
    def sets(self) -> "ElementSets":
        from aro.html.selectors.element_sets import ElementSets

        return ElementSets(self._root, self._elements)


@lru_cache(maxsize=2)
def _page_of(parser: LexborHTMLParser) -> _Page:
    assert parser.root is not None and parser.root.parent is not None
    return _Page(parser.root.parent)
