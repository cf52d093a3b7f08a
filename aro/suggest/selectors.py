"""Short selectors for given elements, which are likely to hold on a site's other pages."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from aro.html.document import Node
from aro.html.selectors import selector
from aro.suggest.candidates import Candidates
from aro.suggest.index import ROOT, Path, index_of, written
from aro.suggest.names import topic_of

_MOST_TRIES = 1000
_INEXACT = 3.0


def selector_for_all(nodes: Sequence[Node], scope: Node) -> str | None:
    """Matches these elements below `scope` and no others: rows, or the items of a list."""
    page = index_of(scope)
    wanted, top = sorted(map(page.number, nodes)), page.number(scope)
    found = _fitting(
        Candidates(page, wanted, top, frozenset()), lambda path: page.select(path, top) == wanted
    )
    return next((css for css in found if list(map(page.number, selector(css).nodes(scope))) == wanted), None)


def selector_for_most(nodes: Sequence[Node], one: Node) -> str | None:
    """Matches `one` and most of these elements, with few others. It need not be exact, so it can be plain."""
    page = index_of(one)
    wanted, model = set(map(page.number, nodes)), page.number(one)
    peers = [each for each in sorted(wanted) if page.shapes[each] == page.shapes[model]]
    best, found = inf, None
    for targets in (sorted(wanted), peers) if 1 < len(peers) < len(wanted) else [sorted(wanted)]:
        for cost, path in Candidates(page, targets, ROOT, frozenset()).ranked()[:_MOST_TRIES]:
            if cost >= best:
                break
            matches = set(page.select(path))
            wrong = len(matches ^ wanted) / len(wanted)
            cost += _INEXACT * (bool(wrong) + 8 * wrong)
            if cost < best and model in matches and len(matches) > 1 and len(matches) < 3 * len(wanted):
                best, found = cost, written(path)
    return found


def selector_for(node: Node, scope: Node, name: str = "") -> str | None:
    """Its first match below `scope` is this element. `name` is what the value is called, if that is known."""
    return selector_in_rows([(scope, node)], name)


def selector_in_rows(cells: Sequence[tuple[Node, Node | None]], name: str = "") -> str | None:
    """For each `(row, element)`, its first match in the row is that element, or there is none.

    The row itself is `:scope`.
    """
    page = index_of(cells[0][0])
    wanted = [(page.number(row), [page.number(node)] if node else []) for row, node in cells]
    top, targets = next(each for each in wanted if each[1])
    if targets == [top]:
        return ":scope"
    found = _fitting(
        Candidates(page, targets, top, topic_of(name)),
        lambda path: all(page.select(path, row)[:1] == cell for row, cell in wanted),
    )
    return next(
        (css for css in found if list(map(page.number, selector(css).nodes(page.nodes[top])[:1])) == targets),
        None,
    )


def _fitting(candidates: Candidates, fits: Callable[[Path], bool]) -> Iterator[str]:
    return (written(path) for _, path in candidates.ranked() if fits(path))
