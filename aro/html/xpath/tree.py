"""A Lexbor tree as XPath sees it: attributes as nodes, the axes, and document order."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter
from typing import TypeAlias

from selectolax.lexbor import LexborHTMLParser

from aro.html.document import Node, root_element
from aro.html.xml_tree import XmlTree, attributes_of, is_xml, name_of

_FREE_SECONDS, _SECONDS_PER_BYTE = 1.0, 2e-6  # for each expression; a usual one takes a thousandth of that
_FREE_SECONDS_PER_USE = 500e-6  # so that no number of quick uses adds up to the limit


class Attribute:
    """It answers the same questions as a `Node`, so that most code need not tell them apart."""

    __slots__ = ("mem_id", "parent", "tag", "text_content")
    is_element_node = is_text_node = is_comment_node = is_document_node = False
    first_child = last_child = next = prev = None

    def __init__(self, parent: Node, name: str, value: str) -> None:
        self.parent, self.tag, self.text_content = parent, name, value
        self.mem_id = (parent.mem_id, name)


Item: TypeAlias = Node | Attribute


class OutOfTime(Exception):
    pass


class Page:
    """What the evaluations on one page share."""

    def __init__(self, parser: LexborHTMLParser) -> None:
        assert parser.root is not None and parser.root.parent is not None
        self.root: Node = parser.root.parent
        self.top = root_element(self.root)
        self.is_xml = type(parser) is XmlTree
        self.absolute: dict[object, object] = {}  # results that are the same from every node
        self._budget = _FREE_SECONDS + _SECONDS_PER_BYTE * (
            parser.size if isinstance(parser, XmlTree) else len(parser.raw_html)
        )
        self._spent: dict[object, float] = {}
        self._expression: object = None
        self._charged_at = 0.0
        self._cpu_time = time.thread_time()

    def start(self, expression: object) -> None:
        """Rows share an expression's budget, since a search of the whole page from each is quadratic."""
        self._expression, self._charged_at = expression, time.perf_counter()

    def tick(self) -> None:
        """Called between pieces of work that are at most linear, and after the last."""
        if (elapsed := time.perf_counter() - self._charged_at) > _FREE_SECONDS_PER_USE:
            # CPU time is what counts, but is too slow to read for every quick use.
            before, self._cpu_time = self._cpu_time, time.thread_time()
            self._charged_at += elapsed
            self.charge(min(elapsed, self._cpu_time - before))

    def charge(self, seconds: float) -> None:
        self._spent[self._expression] = spent = self._spent.get(self._expression, 0) + seconds
        if spent > self._budget:
            raise OutOfTime

    def in_order(self, items: Iterable[Item]) -> list[Item]:
        """Without repeats."""
        unique = list({item.mem_id: item for item in items}.values())
        return sorted(unique, key=self._position) if len(unique) > 1 else unique

    def _position(self, item: Item) -> tuple[int, int]:
        if isinstance(item, Attribute):
            self.tick()
            names = [attribute.tag for attribute in _attributes(item.parent)]
            return self._positions[item.parent.mem_id], names.index(item.tag)
        return self._positions[item.mem_id], -1

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {node.mem_id: index for index, node in enumerate(self.root.traverse(include_text=True))}


page_of = lru_cache(maxsize=2)(Page)


def string_value(item: Item) -> str:
    if (text := item.text_content) is not None:
        return text
    assert not isinstance(item, Attribute)
    return (item.html or "")[len("<!--") : -len("-->")] if item.is_comment_node else item.text()


def qualified_name(item: Item) -> str:
    if isinstance(item, Attribute):
        return item.tag
    return name_of(item) if item.is_element_node else ""


def outermost(items: list[Item]) -> list[Item]:
    """Those of `items`, that are in none of the others."""
    is_within: dict[object, bool] = dict.fromkeys((item.mem_id for item in items), True)
    kept = []
    for item in items:
        passed, above = [], item.parent
        while above is not None and above.mem_id not in is_within:
            passed.append(above.mem_id)
            above = above.parent
        within = above is not None and is_within[above.mem_id]
        if passed:
            is_within.update(dict.fromkeys(passed, within))
        if not within:
            kept.append(item)
    return kept


def _forward(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.next


def _backward(node: Node | None) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.prev


def ancestors_or_self(item: Item | None) -> Iterator[Item]:
    while item is not None:
        yield item
        item = item.parent


def _descendants(item: Item) -> Iterator[Node]:
    return (node for child in _forward(item.first_child) for node in child.traverse(include_text=True))


def _following(item: Item) -> Iterator[Node]:
    if isinstance(item, Attribute):
        yield from _descendants(item.parent)
    for ancestor in ancestors_or_self(item):
        for sibling in _forward(ancestor.next):
            yield from sibling.traverse(include_text=True)


def _preceding(item: Item) -> Iterator[Node]:
    for ancestor in ancestors_or_self(item):
        for sibling in _backward(ancestor.prev):
            yield from reversed(list(sibling.traverse(include_text=True)))


def _attributes(item: Item) -> Iterator[Attribute]:
    if isinstance(item, Attribute) or not item.is_element_node:
        return
    in_xml = is_xml(item)
    for name, value in attributes_of(item).items():
        if not (in_xml and name.partition(":")[0] == "xmlns"):
            yield Attribute(item, name if in_xml else name.lower(), value)


# Each gives the nearest node first.
AXES: dict[str, Callable[[Item], Iterable[Item]]] = {
    "ancestor": lambda item: ancestors_or_self(item.parent),
    "ancestor-or-self": ancestors_or_self,
    "attribute": _attributes,
    "child": lambda item: () if isinstance(item, Attribute) else item.iter(include_text=True),
    "descendant": _descendants,
    "descendant-or-self": lambda item: chain([item], _descendants(item)),
    "following": _following,
    "following-sibling": lambda item: _forward(item.next),
    "parent": lambda item: [] if item.parent is None else [item.parent],
    "preceding": _preceding,
    "preceding-sibling": lambda item: _backward(item.prev),
    "self": lambda item: [item],
}
NODE_TYPES: dict[str, Callable[[Item], bool]] = {
    "node()": lambda item: True,
    "text()": attrgetter("is_text_node"),
    "comment()": lambda item: item.is_comment_node,
    "processing-instruction()": lambda item: item.tag is None,
}
