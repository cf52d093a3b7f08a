"""A selector for a column. Its cells are a guess, so matches are judged by value, and a few may differ."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from aro.html.document import Node
from aro.suggest.candidates import Candidates
from aro.suggest.index import Path, index_of, written
from aro.suggest.names import topic_of
from aro.suggest.unaided.boxes import Box

_MISSED, _WRONG = 16.0, 60.0  # the cost, if it were so in all rows
_MOST_WRONG = 0.1
_MOST_MODELS, _MOST_PARTS, _MOST_TRIES = 3, 3, 400


class _Choice(NamedTuple):
    cost: float
    paths: tuple[Path, ...]
    found: dict[int, int]  # the first match in each row that has one
    unmet: list[int]  # the rows in which that is not the wanted value


def cell_selector(
    cells: Mapping[Box, Box | None], name: str, value: Callable[[Node], object], attribute: str = ""
) -> str | None:
    """Its first match in a row has the `value` of that row's cell. A row with None must have no match.

    Rows of several designs get a list of selectors, as in `h2, h3`.
    """
    filled = {row: cell for row, cell in cells.items() if cell}
    if sum(row is cell for row, cell in filled.items()) > len(filled) / 2:
        return ":scope"
    page = index_of(next(iter(cells)).node)
    read = cache(lambda element: value(page.nodes[element]))
    wanted = {page.number(row.node): cell and page.number(cell.node) for row, cell in cells.items()}

    flaw = 3.0 if name in ("title", "price", "url") else 0.5  # the cost of not being right in every row

    def judged(base: _Choice, cost: float, path: Path) -> _Choice:
        found, unmet, wrong = dict(base.found), [], 0
        for row, cell in wanted.items():
            for match in page.select(path, row):
                if not attribute or attribute in page.nodes[match].attrs:
                    found[row] = min(match, found.get(row, match))
                    break
            if (got := read(found[row]) if row in found else None) != (read(cell) if cell else None):
                wrong += got is not None or (row in found and name == "title")
                if wrong > _MOST_WRONG * len(filled):
                    return _Choice(_WRONG, (), {}, [])
                if cell:
                    unmet.append(row)
        cost += (_MISSED * len(unmet) + _WRONG * wrong) / len(filled) + flaw * bool(unmet or wrong)
        return _Choice(cost, (*base.paths, path), found, unmet)

    best = _Choice(_WRONG, (), {}, [row for row, cell in wanted.items() if cell])
    spent = 0.0  # on the selectors so far
    for _ in range(_MOST_PARTS):
        base, added = best, 0.0
        models = best.unmet[:1]  # the rows whose cells suggest selectors; the loop adds to them
        for row in models:
            if (cell := wanted[row]) and cell != row:
                for cost, path in Candidates(page, [cell], row, topic_of(name)).ranked()[:_MOST_TRIES]:
                    price = 0.7 * cost if base.paths else cost
                    if spent + price >= best.cost:
                        break
                    if (choice := judged(base, spent + price, path)).cost < best.cost:
                        best, added = choice, price
            if len(models) < _MOST_MODELS:
                models += [each for each in best.unmet if each not in models][:1]
        spent += added
        if best is base or not best.unmet:
            break
    return ", ".join(map(written, best.paths)) if len(best.unmet) <= len(filled) / 2 and best.paths else None
