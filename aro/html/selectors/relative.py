"""Runs selectors outward from one element, a step at a time, in document order."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

from aro.html.document import Node
from aro.html.selectors.search import is_match, select, select_first
from aro.html.selectors.syntax import Step

Path: TypeAlias = list[Step]
TEXT_NODES = "\0text"  # in place of a step's CSS, which it cannot be mistaken for


def matches(scope: Node, paths: list[Path]) -> list[Node]:
    if len(paths) == 1:
        return list(_follow(scope, paths[0]))
    return _in_order(scope, (node for path in paths for node in _follow(scope, path)))


def first_match(scope: Node, paths: list[Path]) -> Node | None:
    if len(paths) == 1:
        return _first(scope, paths[0])
    firsts = [node for path in paths if (node := _first(scope, path))]
    if len(firsts) > 1:
        firsts = _in_order(scope, firsts)
    return firsts[0] if firsts else None


def _first(scope: Node, path: Path) -> Node | None:
    if len(path) == 1 and path[0].combinator == " ":
        node = select_first(scope, path[0].css)
        if node is None or node.mem_id != scope.mem_id:
            return node
    return next(_follow(scope, path), None)


def _follow(scope: Node, path: Path) -> Iterator[Node]:
    """Lazily, so that the first match of `~ p` costs the same however many rows come after it."""
    nodes: Iterator[Node] = iter([scope])
    for index, step in enumerate(path):
        if step.combinator == " " and index + 1 < len(path):
            return (node for top in nodes for node in _below(top, path[index:]))
        nodes = _advance(nodes, step)
    return nodes


def _below(top: Node, path: Path) -> list[Node]:
    """Descendants can nest, so the steps after them find their matches out of order."""
    nodes: Iterator[Node] = iter([top])
    for step in path:
        nodes = _advance(nodes, step)
    return _in_order(top, nodes)


def _advance(nodes: Iterable[Node], step: Step) -> Iterator[Node]:
    seen: set[int] = set()
    for node in nodes:
        if node.mem_id in seen and step.combinator in (" ", "~"):
            continue  # All that it leads to has been found along with it.
        for found in _neighbours(node, step):
            if found.mem_id not in seen:
                seen.add(found.mem_id)
                yield found
            elif step.combinator == "~":
                break


def _neighbours(node: Node, step: Step) -> Iterable[Node]:
    if step.combinator == " ":
        found = select(node, step.css)
        # Lexbor tries the node itself too, and gives it once for each selector of a list that it matches.
        while found and found[0].mem_id == node.mem_id:
            del found[0]
        return found
    if node.is_document_node:
        node = next(_elements(node.first_child))  # As in a browser, the scope of a document is <html>.
    if step.css == TEXT_NODES:
        return _texts(node, step.combinator)
    if step.combinator == "~":
        return _later_siblings(node, step.css)
    if step.combinator == ">":
        return (child for child in _elements(node.first_child) if is_match(child, step.css))
    candidate = next(_elements(node.next), None) if step.combinator == "+" else node
    if candidate is None or not candidate.is_element_node:
        return [node] if candidate and step.css == "*" else []  # a text node that is its own scope
    return [candidate] if is_match(candidate, step.css) else []


def _texts(node: Node, combinator: str) -> Iterator[Node]:
    """`+` leads to the text before the next element."""
    current = node.first_child if combinator == ">" else node.next
    while current is not None and not (combinator == "+" and current.is_element_node):
        if current.is_text_node:
            yield current
        current = current.next


def _later_siblings(node: Node, css: str) -> Iterator[Node]:
    assert node.parent is not None
    siblings, passed = _index_children(node.parent, css)
    return (siblings[index] for index in range(passed[node.mem_id], len(siblings)))


@lru_cache(maxsize=16)
def _index_children(parent: Node, css: str) -> tuple[list[Node], dict[int, int]]:
    """The children that match, and how many of them come up to each child. Rows share this one scan."""
    matching: list[Node] = []
    passed = {}
    for child in parent.iter(include_text=True):
        if child.is_element_node and is_match(child, css):
            matching.append(child)
        passed[child.mem_id] = len(matching)
    return matching, passed


def _in_order(scope: Node, nodes: Iterable[Node]) -> list[Node]:
    """Sort nodes that lie in `scope` or in its later siblings, looking no further than the last of them."""
    wanted = {node.mem_id for node in nodes}
    ordered: list[Node] = []
    top: Node | None = scope
    while top is not None and len(ordered) < len(wanted):
        ordered += (node for node in top.traverse(include_text=True) if node.mem_id in wanted)
        top = top.next
    return ordered


def _elements(node: Node | None) -> Iterator[Node]:
    """The elements among `node` and its later siblings."""
    while node is not None:
        if node.is_element_node:
            yield node
        node = node.next
