"""A page's elements by number, so that thousands of selectors can be tried in the time of a few."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from aro.html.document import Node
from aro.html.selectors import selector
from aro.html.selectors.syntax import Step
from aro.html.tags import UNSEEN, names
from aro.html.visibility import MAY_HIDE, is_hidden
from aro.suggest.names import Name, names_of

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

Path = tuple[Step, ...]
ROOT = 0  # the document, which is the parent of `<html>`
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_NARROWED = re.compile(r"(?P<base>[\w-]+):(?:nth-of-type\((?P<place>\d+)\)|has\((?P<inner>[\w.-]+)\))")
_ASIDE_TAGS = names("aside footer nav")
_ASIDE_WORDS = names(
    "breadcrumb comment footer menu modal nav navbar navigation notification popup related sidebar"
)


def letters(text: str) -> str:
    """What is left to compare when case, spaces and punctuation are set aside."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def written(path: Path) -> str:
    return " ".join(f"{step.combinator} {step.css}".strip() for step in path)


class PageIndex:
    """Elements are numbered in document order, so those below `n` are `range(n + 1, ends[n])`."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.nodes = [root, *root.css("*")]
        self.numbers = {node.mem_id: number for number, node in enumerate(self.nodes)}
        self.tags = [node.tag or "" for node in self.nodes]
        self.parents = [ROOT, *(self.number(node.parent or root) for node in self.nodes[1:])]
        self.ends = list(range(1, len(self.nodes) + 1))
        self.previous: dict[int, int] = {}
        for number in range(len(self.nodes) - 1, 0, -1):
            parent, end = self.parents[number], self.ends[number]
            if end < self.ends[parent]:
                self.previous[end] = number
            else:
                self.ends[parent] = end
        self._names: dict[int, list[Name]] = {}
        self._matching: dict[str, list[int]] = {}
        self._selected: dict[tuple[Path, int], list[int]] = {}

    def number(self, node: Node) -> int:
        return self.numbers[node.mem_id]

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner < self.ends[outer]

    def ancestors(self, element: int, scope: int = ROOT) -> Iterator[int]:
        """From its parent outward, and below `scope`."""
        while (element := self.parents[element]) > scope:
            yield element

    def common_ancestor(self, elements: Sequence[int]) -> int:
        outer, last = min(elements), max(elements)
        while self.ends[outer] <= last:
            outer = self.parents[outer]
        return outer

    def children(self, element: int) -> Iterator[int]:
        child = element + 1
        while child < self.ends[element]:
            yield child
            child = self.ends[child]

    def within(self, elements: list[int], scope: int) -> list[int]:
        return elements[bisect_right(elements, scope) : bisect_left(elements, self.ends[scope])]

    def names(self, element: int) -> list[Name]:
        if element not in self._names:
            self._names[element] = list(names_of(self.nodes[element])) if element else []
        return self._names[element]

    def is_aside(self, element: int) -> bool:
        """Whether it is in navigation, a sidebar, comments or the like. The page's wrappers do not count."""
        return self.tags[element] != "h1" and any(
            self.tags[each] in _ASIDE_TAGS
            or any(name.words & _ASIDE_WORDS for name in self.names(each) if name.risk < 2)
            for each in (element, *self.ancestors(element))
            if self.text.size(each) < len(self.text.letters) / 3
        )

    @cached_property
    def shapes(self) -> list[int]:
        """Equal for elements that are reached from the top through the same tags."""
        known: dict[tuple[int, str], int] = {}
        shapes = [-1]
        for parent, tag in zip(self.parents[1:], self.tags[1:], strict=True):
            shapes.append(known.setdefault((shapes[parent], tag), len(known)))
        return shapes

    def are_alike(self, one: int, other: int) -> bool:
        """Whether they have the same tag, and at least half of the classes of the one that has fewer."""
        if self.tags[one] != self.tags[other]:
            return False
        if self.nodes[one].attributes == self.nodes[other].attributes:
            return True
        ours, theirs = self._classes(one), self._classes(other)
        shared = len(ours & theirs)
        is_near = shared and 2 * shared >= min(len(ours), len(theirs))
        return ours == theirs or bool(is_near)

    def are_peers(self, one: int, other: int) -> bool:
        """Whether two elements of one shape are alike, and so are their ancestors."""
        while one != other and self.are_alike(one, other):
            one, other = self.parents[one], self.parents[other]
        return one == other

    def _classes(self, element: int) -> set[str]:
        return {name.css for name in self.names(element) if name.css[0] != "#" and name.risk < 2}

    def of_shape(self, element: int) -> list[int]:
        return self._by_shape[self.shapes[element]]

    @cached_property
    def _by_shape(self) -> dict[int, list[int]]:
        groups = defaultdict(list)
        for element, shape in enumerate(self.shapes):
            groups[shape].append(element)
        return groups

    @cached_property
    def attributes(self) -> list[tuple[int, str, str]]:
        """The element, name and value of each."""
        return [
            (element, name, value)
            for element, node in enumerate(self.nodes[1:], 1)
            for name, value in node.attributes.items()
            if value and name != "class"
        ]

    @cached_property
    def text(self) -> "PageText":
        return PageText(self)

    def select(self, path: Path, scope: int = ROOT) -> list[int]:
        """What the path matches below `scope`."""
        return self.within(self._select(path, ROOT if path[0].combinator == " " else scope), scope)

    def _select(self, path: Path, start: int) -> list[int]:
        if (found := self._selected.get((path, start))) is None:
            outer = self._select(path[:-1], start) if len(path) > 1 else [start]
            found = self._selected[path, start] = self._step(outer, *path[-1]) if outer else []
        return found

    def _step(self, outer: list[int], combinator: str, css: str) -> list[int]:
        inner = self.matching(css)
        if combinator in "+~":
            first = {self.parents[each]: each for each in reversed(outer)}
            after = (each for each in inner if first.get(self.parents[each], each) < each)
            before = set(outer)
            return [each for each in after if combinator == "~" or self.previous[each] in before]
        found: list[int] = []
        end = 0
        for each in outer:
            if each >= end:
                found += self.within(inner, each)
                end = self.ends[each]
        if combinator == " ":
            return found
        parents = set(outer)
        return [each for each in found if self.parents[each] in parents]

    def matching(self, css: str) -> list[int]:
        if css not in self._matching:
            self._matching[css] = self._search(css)
        return self._matching[css]

    def _search(self, css: str) -> list[int]:
        """Positions and `:has` take the general search a long time on a page with many rows."""
        if not (found := _NARROWED.fullmatch(css)):
            return [self.numbers[node.mem_id] for node in selector(css).nodes(self.root)]
        elements = self.matching(found["base"])
        if found["inner"]:
            inner = self.matching(found["inner"])
            return [
                each
                for each in elements
                if (at := bisect_right(inner, each)) < len(inner) and inner[at] < self.ends[each]
            ]
        groups = defaultdict(list)
        for each in elements:
            groups[self.parents[each]].append(each)
        place = int(found["place"])
        return sorted(group[place - 1] for group in groups.values() if len(group) >= place)


class PageText:
    """The `letters` of the whole page. What is hidden comes last, as it is no part of the text around it."""

    def __init__(self, page: PageIndex) -> None:
        self._page = page
        self.starts = [0] * len(page.nodes)
        self.stops = [0] * len(page.nodes)
        self.hidden: set[int] = set()
        self._offsets: list[int] = []
        self._nodes: list[Node] = []
        apart = {page.number(node) for node in page.root.css(MAY_HIDE) if is_hidden(node)}
        apart.update(page.matching("title"))
        sections: dict[int, list[tuple[Node, int, str]]] = defaultdict(list, {ROOT: []})
        section_of = [ROOT]
        for element, parent in enumerate(page.parents[1:], 1):
            section_of.append(element if element in apart else section_of[parent])
        for node in page.root.traverse(include_text=True):
            if (text := node.text_content) and not text.isspace():
                parent = page.number(node.parent or page.root)
                if (page.tags[parent] not in UNSEEN or parent in apart) and (text := letters(text)):
                    sections[section_of[parent]].append((node, parent, text))
        pieces = [piece for section in sections.values() for piece in section]
        self.letters = "".join(text for _, _, text in pieces)
        self.hidden = {element for element, section in enumerate(section_of) if section}
        self._measure(pieces, apart)

    def _measure(self, pieces: list[tuple[Node, int, str]], apart: set[int]) -> None:
        starts, stops, offset = self.starts, self.stops, 0
        for node, parent, text in pieces:
            self._offsets.append(offset)
            self._nodes.append(node)
            if not stops[parent]:
                starts[parent] = offset
            stops[parent] = offset = offset + len(text)
        for element in range(len(starts) - 1, 0, -1):
            if stops[element] and element not in apart:
                parent = self._page.parents[element]
                starts[parent] = min(starts[parent], starts[element]) if stops[parent] else starts[element]
                stops[parent] = max(stops[parent], stops[element])

    def size(self, element: int) -> int:
        return self.stops[element] - self.starts[element]

    def of(self, element: int) -> str:
        return self.letters[self.starts[element] : self.stops[element]]

    def occurrences(self, wanted: str) -> Iterator[tuple[int, Node]]:
        """For each, the innermost element that has all of it, and the text node in which it starts."""
        start = self.letters.find(wanted) if wanted else -1
        while start >= 0:
            node = self._nodes[bisect_right(self._offsets, start) - 1]
            element = self._page.number(node.parent or self._page.root)
            while element and not (self.starts[element] <= start <= self.stops[element] - len(wanted)):
                element = self._page.parents[element]
            if element:
                yield element, node
            start = self.letters.find(wanted, start + len(wanted))


def index_of(node: Node) -> PageIndex:
    """Of the page that the node is on."""
    return _index(node.parser)


@lru_cache(maxsize=8)
def _index(parser: "LexborHTMLParser") -> PageIndex:
    assert parser.root is not None and parser.root.parent is not None
    return PageIndex(parser.root.parent)
