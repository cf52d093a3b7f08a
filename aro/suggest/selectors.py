"""Short selectors for given elements, which are likely to hold on a site's other pages."""

import re
from collections.abc import Callable, Iterator, Sequence
from math import inf

from aro.html.document import Node
from aro.html.selectors import selector
from aro.html.selectors.syntax import split_outside
from aro.suggest.candidates import Candidates
from aro.suggest.index import ROOT, Path, index_of, written
from aro.suggest.names import topic_of

_MOST_TRIES = 1000
_MOST_COMPARED = 400
_INEXACT = 3.0
_COPY = re.compile(r"(?:[a-z]+[-_]+)*(?:cloned?|duplicate|mobile)(?:[-_][a-z]+)*")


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


def without_copies(css: str, root: Node, kept: Node | None = None) -> str:
    """A page may repeat its rows for another size of screen, or to make a carousel endless."""
    rows = selector(css).nodes(root)
    keys = list(map(_content, rows)) if len(rows) <= _MOST_COMPARED else []
    if not 1 < (count := len(set(keys))) < len(rows) or split_outside(css, ",")[1:]:
        return css
    classes = [row.attrs.sget("class").split() for row in rows]
    for name in dict.fromkeys(name for own in classes for name in own if _COPY.fullmatch(name)):
        left = [key for key, own in zip(keys, classes, strict=True) if name not in own]
        if len(left) == len(set(left)) == count:
            return f"{css}:not(.{name})"
    # Rows without links may repeat with good reason, as in the timetables of two days.
    if keys != keys[:count] * (len(keys) // count) or not all(href for _, href in keys):
        return css
    place = next((n for n, row in enumerate(rows) if kept and row.mem_id == kept.mem_id), 0)
    return selector_for_all(rows[place - place % count :][:count], root) or css


def _content(row: Node) -> tuple[str, str | None]:
    return "".join(row.text().split()), row.attrs.get("href") or selector("a@href").first(row)


def selector_for(node: Node, scope: Node, name: str = "") -> str | None:
    """Its first match below `scope` is this element. `name` is what the value is called, if that is known."""
    page = index_of(scope)
    if (target := page.number(node)) == (top := page.number(scope)):
        return ":scope"
    found = _fitting(
        Candidates(page, [target], top, topic_of(name)), lambda path: page.select(path, top)[:1] == [target]
    )
    return next(
        (css for css in found if list(map(page.number, selector(css).nodes(scope)[:1])) == [target]), None
    )


def _fitting(candidates: Candidates, fits: Callable[[Path], bool]) -> Iterator[str]:
    return (written(path) for _, path in candidates.ranked() if fits(path))
