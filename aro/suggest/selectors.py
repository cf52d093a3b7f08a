"""Short selectors that are likely to hold on a site's other pages."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from aro.html.document import Node
from aro.html.selectors import selector
from aro.suggest.names import is_generated, stable_classes

_MOST_TRIES = 200


def selector_for_all(nodes: Sequence[Node], scope: Node) -> str | None:
    """Matches these elements below `scope` and no others: rows, or the items of a list."""
    wanted = {node.mem_id for node in nodes}
    return _best(nodes[0], scope, lambda css: {each.mem_id for each in selector(css).nodes(scope)} == wanted)


def selector_for(node: Node, scope: Node) -> str | None:
    """Its first match below `scope` is this element."""
    return selector_in_rows([(scope, node)])


def selector_in_rows(cells: Sequence[tuple[Node, Node | None]]) -> str | None:
    """For each `(row, element)`, its first match in the row is that element, or there is none.

    The row itself is `:scope`.
    """

    def holds(css: str) -> bool:
        return all(
            [each.mem_id for each in selector(css).nodes(row)[:1]] == ([node.mem_id] if node else [])
            for row, node in cells
        )

    row, node = next((row, node) for row, node in cells if node)
    return ":scope" if row.mem_id == node.mem_id else _best(node, row, holds)


def _best(node: Node, scope: Node, holds: Callable[[str], bool]) -> str | None:
    return next(filter(holds, islice(_candidates(node, scope), _MOST_TRIES)), None)


def _candidates(node: Node, scope: Node) -> Iterator[str]:
    own, above = _names(node), []
    parent = node.parent
    while parent is not None and parent.mem_id != scope.mem_id and parent.is_element_node:
        above.append(parent)
        parent = parent.parent
    yield from own
    for level, ancestor in enumerate(above[:6]):
        for outer in _names(ancestor)[:4]:
            yield from (f"{outer} {inner}" for inner in own[-3:])
            if not level:
                yield f"{outer} > {node.tag}"
    path = ""
    for each in [node, *above]:
        siblings = [one.mem_id for one in each.parent.iter() if one.tag == each.tag] if each.parent else []
        place = f":nth-of-type({siblings.index(each.mem_id) + 1})" if len(siblings) > 1 else ""
        path = f"{each.tag}{place}{' > ' if path else ''}{path}"
        yield path
    yield f"> {path}"


def _names(node: Node) -> list[str]:
    names = [f"[itemprop={name}]" for name in [node.attrs.sget("itemprop")] if not is_generated(name)]
    names += [f".{name}" for name in stable_classes(node)]
    names += [f"#{name}" for name in [node.attrs.sget("id")] if not is_generated(name)]
    return [*names, node.tag if node.tag and not is_generated(node.tag) else "*"]
