"""A selector for rows. They are a guess, so a plain selector that is nearly right beats a fragile one."""

from collections.abc import Iterator
from functools import cache
from math import inf

from aro.html.document import Document
from aro.html.tags import names
from aro.suggest.candidates import Candidates
from aro.suggest.index import ROOT, Path, index_of, written
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.rows import Look, sample, targets

_ROW_WORDS = names(
    "article book card entry event hentry item job listing post product result story teaser tile"
)
_MISSED, _STRAY = 25, 12  # the cost of as many as there are rows
_MOST_TRIES = 600


def row_selector(document: Document, boxes: list[Box], rows: list[Box]) -> str | None:
    page = index_of(document.root)
    by_id = {box.node.mem_id: box for box in boxes}
    links = targets(rows)
    is_headed = all(row.headings for row in sample(rows))
    best, chosen = inf, None
    for level in _levels(rows):
        wanted, look = {page.number(row.node) for row in level}, Look(level)

        @cache
        def strayness(element: int, look: Look = look) -> float:
            """A further card like the rows is welcome, and one that is empty is easily left out."""
            if not (box := by_id.get(page.nodes[element].mem_id)) or not box.size:
                return 0.3
            is_new = not targets([box]) <= links
            return 0 if is_new and look.fits(box, 0.2 if box.headings == 1 and is_headed else 0.6) else 1

        for cost, path in _candidates(document, level):
            if cost >= best:
                break
            found = page.select(path)
            extra = [each for each in found if each not in wanted]
            missed = 1 - (len(found) - len(extra)) / len(wanted)
            if missed > 0.3 or len(extra) > 2 * len(wanted) or any(map(page.holds, found, found[1:])):
                continue
            if (strays := sum(map(strayness, extra))) < len(wanted) / 2:
                cost += (
                    1.5 * (min(strays, 1) + bool(missed)) + _MISSED * missed + _STRAY * strays / len(wanted)
                )
                if cost < best:
                    best, chosen = cost, written(path)
    return chosen


def _candidates(document: Document, rows: list[Box]) -> list[tuple[float, Path]]:
    """A label and a position belong to this page, and each step makes a selector harder to read."""
    page = index_of(document.root)
    found = Candidates(page, [page.number(row.node) for row in sample(rows)], ROOT, _ROW_WORDS).ranked()
    costs = {":contains(": 3, ":nth-": 2, ":has(": 1.8}
    return sorted(
        (cost + 0.3 * len(path) + sum(costs[sign] for sign in costs if sign in written(path)), path)
        for cost, path in found[:_MOST_TRIES]
    )


def _levels(rows: list[Box]) -> Iterator[list[Box]]:
    """The rows, and the wrappers inside them that hold just as much."""
    for _ in range(5):
        yield rows
        inner = [
            child
            for row in rows
            for child in row.children
            if (child.size, child.links, child.images) == (row.size, row.links, row.images)
        ]
        if len(inner) < 0.95 * len(rows):
            return
        rows = inner
