"""Finds new selectors for a changed page, from the values that an earlier run took from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from aro import urls
from aro.html.document import Document, Node
from aro.html.selectors import Match, selector
from aro.suggest.cuts import cut, link_cut, price_cut
from aro.suggest.draft import Field
from aro.suggest.example import Example
from aro.suggest.example_rows import rows_of
from aro.suggest.index import index_of
from aro.suggest.names import topic_of
from aro.suggest.ranking import choices
from aro.suggest.selectors import selector_for, selector_for_all, selector_for_most
from aro.values import Value, text

_VALUES_TRIED = 3
_MOST_CHECKED = 40


class Known(NamedTuple):
    """Today's page, and what it gave in an earlier run."""

    document: Document
    values: list[Value]


def field_for(name: str, pages: Sequence[Known], each: str | None) -> Field | None:
    """A field that gives at least half of the values. With `each` it is looked for in those rows."""
    costs: dict[Field, float] = {}
    cases = [(page.document, _scopes(page.document, each), _examples(page.values)) for page in pages]
    for document, scopes, examples in cases:
        page = index_of(document.root)
        for texts in examples[:_VALUES_TRIED]:
            example = Example(name, texts[:2], document)
            holders = (top for top in map(page.number, scopes) if example.runs(top))
            for top in islice(holders, 1):
                for cost, field, _ in choices(example, [example], document, top):
                    costs.setdefault(field, cost)
    hits = {field: sum(_hits(field, *case) for case in cases) for field in costs}
    best = min(costs, key=lambda field: (-hits[field], costs[field]), default=None)
    possible = sum(min(len(scopes), len(examples)) for _, scopes, examples in cases)
    return best if best and 2 * hits[best] >= possible else None


def still_holds(css: str, pages: Sequence[Known], each: str) -> bool:
    return any(selector(css).first(row) is not None for page in pages for row in _scopes(page.document, each))


def rows_for(pages: Sequence[Known]) -> str | None:
    """The selector of the rows that hold these records. It gives about as many as there were."""
    misses: dict[str, float] = {}
    for document, records in [page for page in pages if page.values][:_VALUES_TRIED]:
        for record in records[:: 1 + len(records) // _VALUES_TRIED]:
            if css := _rows_around(record, document):
                count = len(selector(css).nodes(document.root))
                misses.setdefault(css, 1 - min(count, len(records)) / max(count, len(records)))
    return min((css for css in misses if misses[css] < 0.75), key=misses.__getitem__, default=None)


def _rows_around(record: dict[str, Value], document: Document) -> str | None:
    given = [Example(name, texts[:2], document) for name in record for texts in _examples([record[name]])]
    shown = [example for example in given if all(example.places)]
    # A value that has changed may be found by chance in another row, so the longest is also tried alone.
    longest = sorted(shown, key=lambda example: len(example.texts[0]))[-1:]
    if not shown or not (found := rows_of(shown, document) or rows_of(longest, document)):
        return None
    nodes = index_of(document.root).nodes
    return selector_for_most([nodes[row] for row in found.rows], nodes[found.span[0]])


def links_for(pages: Sequence[Known]) -> str | None:
    """A selector for the links to these addresses. It may take new links like them as well."""
    votes = Counter(css for page in pages for css in _link_selectors(page))
    return next((css for css, _ in votes.most_common(1)), None)


def _link_selectors(known: Known) -> Iterator[str]:
    document, page = known.document, index_of(known.document.root)
    wanted, targets = set(known.values), {}
    for link in page.matching("a[href]"):
        if (url := urls.resolve(page.nodes[link].attrs.sget("href"), document.base)) and urls.key(
            url
        ) in wanted:
            targets[link] = urls.key(url)
    if not targets or 2 * len(set(targets.values())) < len(wanted):
        return
    shapes = Counter(page.shapes[link] for link in targets)
    first = max(targets, key=lambda link: (shapes[page.shapes[link]], not page.text.of(link).isdigit()))
    if len(wanted) == 1:
        css = selector_for(page.nodes[first], document.root, "next")
    else:
        peers = [page.nodes[link] for link in page.of_shape(first) if page.are_peers(first, link)]
        css = selector_for_all(peers, document.root)
    yield from filter(None, [css])


def _scopes(document: Document, each: str | None) -> list[Node]:
    return selector(each).nodes(document.root)[:_MOST_CHECKED] if each else [document.root]


def _examples(values: list[Value]) -> list[list[str]]:
    """Each value as a user would give it. Nulls, objects and the like are of no use."""
    found = (
        [
            text(item).strip()
            for item in (value if type(value) is list else [value])
            if type(item) in (str, int, float, date)
        ]
        for value in values
    )
    return [texts for texts in found if texts and all(texts)]


def _hits(field: Field, document: Document, scopes: list[Node], examples: list[list[str]]) -> int:
    topic, firsts = topic_of(field.name), [texts[0] for texts in examples[: 2 * _MOST_CHECKED]]

    def gives(match: Match, example: str) -> bool:
        found = link_cut(match.value, example, document) or cut(match.value, example, topic, document)
        found = found or (price_cut(match.node, example, topic, document) if match.node else None)
        return found is not None and (not found.operations or bool(field.operations))

    left = list(firsts)
    for match in filter(None, map(selector(field.selector).first_match, scopes)):
        if found := next((example for example in left if gives(match, example)), None):
            left.remove(found)
    return len(firsts) - len(left)
