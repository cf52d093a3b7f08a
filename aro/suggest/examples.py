"""From values that a user copied off a page to a draft that takes them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from statistics import fmean

from msgspec.structs import replace

from aro.errors import AroError, shorten
from aro.html.document import Document, Node
from aro.html.selectors import selector
from aro.html.text import lines_of
from aro.suggest.cuts import is_same
from aro.suggest.draft import Draft, Field
from aro.suggest.example import Example
from aro.suggest.example_rows import Rows, rows_of
from aro.suggest.in_data import LEAST_COST, PageData
from aro.suggest.index import ROOT, index_of, letters
from aro.suggest.names import tag_name
from aro.suggest.places import nearest_text
from aro.suggest.ranking import Choice, choices
from aro.suggest.row_parts import RowParts
from aro.suggest.selectors import selector_for, selector_for_most, without_copies

Probe = Callable[[Field], object]  # what a field gives in another row, or on another page
_ROWS_CHECKED, _ROWS_COMPARED = 12, 60
_WHOLE_TEXTS = "Give the whole text of an element. For a list, give its first items in order."
_NOTHING_LIKE_IT = "Nothing on the page is like it. If JavaScript puts it there, add --render."
_HOPELESS = 7.0
_MISS = 4.0  # the cost of finding nothing in any other row or page
_MIXED_UP = 2.5
_CONSTANT = 0.8  # of giving the same everywhere, as the site's own name does


def from_examples(
    document: Document, examples: Mapping[str, Sequence[str]], others: Sequence[Document] = ()
) -> Draft:
    """Several texts for a name are the first items of a list. `others` are more pages of the site.

    Raises an `AroError`, with the nearest text as its hint, for an example that is not on the page.
    """
    given = [Example(name, texts, document) for name, texts in examples.items()]
    data = PageData(document, given)
    if (rows := rows_of(given, document)) and (draft := _for_rows(given, rows, document, others)):
        return draft
    ranked = [choices(example, given, document, ROOT) for example in given]
    if not all(ranked) and (draft := data.rows()):
        return draft
    for example, found in zip(given, ranked, strict=True):
        if example.is_list and (lines := _as_lines(example, found, document)):
            found[:] = [Choice(0, lines)]
        if not found or found[0].cost > LEAST_COST:
            found += data.choices(example)
        if not found:
            _require_on_page(example, document)
        if example.is_list and all(each.cost > _HOPELESS for each in found) and (wider := example.widened()):
            found += [
                each._replace(cost=each.cost + 3, is_inexact=True)
                for each in choices(wider, [other for other in given if other is not example], document, ROOT)
            ]
    left_out = [_inseparable(example) for example, found in zip(given, ranked, strict=True) if not found]
    if not (ranked := list(filter(None, ranked))):
        raise AroError(left_out[0], _WHOLE_TEXTS)
    probes = [partial(_on_page, other, PageData(other, given)) for other in others]
    probes = [probe for probe in probes if _is_like(probe, ranked)]
    best = [_best(found, partial(_on_page, document, data), probes) for found in ranked]
    notes = [f"The script leaves a field out: {reason}." for reason in left_out]
    if _are_in_different_rows(given, document):
        notes.append(
            "The examples are not in one row. For a record from each row, take them from the same one."
        )
    return Draft(tuple(choice.field for choice in best), notes=(*notes, *_inexact(best)))


def _are_in_different_rows(given: list[Example], document: Document) -> bool:
    if len(given) < 2 or any(each.is_list for each in given):
        return False
    first = rows_of(given[:1], document)
    return (
        first is not None
        and all(any(map(each.runs, first.rows)) for each in given)
        and not all(each.runs(first.span[0]) for each in given)
    )


def selectors_for_text(document: Document, text: str) -> list[tuple[Field, int, int]]:
    """One for the text alone and, in rows, one for all like it. Each with the text's place among how many."""
    page, example = index_of(document.root), Example("", [text], document)
    fields = [field for _, field, _ in choices(example, [example], document, ROOT)[:1]]
    if (rows := rows_of([example], document)) and (draft := _for_rows([example], rows, document, ())):
        inner = draft.fields[0]
        css = f"{draft.rows} {inner.selector.removeprefix(':scope')}".replace(" @", "@").strip()
        fields = [replace(inner, selector=css), *(field for field in fields if field.selector != css)]
    if not fields:
        _require_on_page(example, document)
        raise AroError(_inseparable(example), _WHOLE_TEXTS)
    elements = {place.element for place in example.places[0]}
    found = []
    for field in fields:
        nodes = [match.node for match in selector(field.selector).matches(document.root) if match.node]
        holders = [node.parent if node.is_text_node else node for node in nodes]
        places = (place for place, node in enumerate(holders, 1) if node and page.number(node) in elements)
        found.append((field, next(places, 1), len(nodes)))
    return found


def _for_rows(
    given: list[Example], found: Rows, document: Document, others: Sequence[Document]
) -> Draft | None:
    page = index_of(document.root)
    if not (each := selector_for_most([page.nodes[row] for row in found.rows], page.nodes[found.span[0]])):
        return None
    model = page.nodes[found.span[0]]
    each = without_copies(each, document.root, model)
    rows = [selector(each).nodes(one.root) for one in (document, *others)]
    probes = [partial(_in_scope, row) for some in rows for row in _spread(some)]
    parts = RowParts(model, [row for some in rows for row in some[:_ROWS_COMPARED]])
    best = []
    for example in given:
        if not (ranked := _choices_in_span(example, given, found.span, document)):
            return None
        best.append(_best([_compared(choice, parts) for choice in ranked], partial(_in_scope, model), probes))
    fields = tuple(choice.field for choice in best)
    unsure = [
        f"Check `{field.name}`: some rows have more or fewer values there, and it takes one by its place."
        for field in fields
        if not field.is_list and (parts.mixed_up(field.selector) or parts.may_shift(field.selector))
    ]
    return Draft(fields, each, notes=(*_inexact(best), *unsure))


def _compared(choice: Choice, parts: RowParts) -> Choice:
    """A neighbour's value is worse than none, even in one row."""
    share = 0 if choice.field.is_list else parts.mixed_up(choice.field.selector)
    return choice._replace(cost=choice.cost + _MIXED_UP * bool(share) + _MISS * share)


def _as_lines(example: Example, found: list[Choice], document: Document) -> Field | None:
    """Items between `<br>` tags. A link or a bold word in one divides it, so that no selector gives it."""
    page = index_of(document.root)
    for inner, _ in islice(page.text.occurrences(letters(example.texts[0])), _ROWS_CHECKED):
        for element in (inner, *islice(page.ancestors(inner), 2)):
            if not any(page.tags[child] == "br" for child in page.children(element)):
                continue
            lines = lines_of(node := page.nodes[element])
            if len(lines) >= len(example.texts) and all(map(is_same, lines, example.texts)):
                if found and selector(found[0].field.selector).values(document.root)[: len(lines)] == lines:
                    return None
                css = selector_for(node, document.root, example.name)
                return Field(example.name, css, ("lines",)) if css else None
    return None


def _spread(rows: list[Node]) -> list[Node]:
    return rows[:: 1 + len(rows) // _ROWS_CHECKED]


def _choices_in_span(
    example: Example, given: list[Example], span: list[int], document: Document
) -> list[Choice]:
    """A field in a later sibling of the row starts with the way there, as `+ dd a` does."""
    found, way = choices(example, given, document, span[0]), ""
    for sibling in span[1:]:
        way += f"+ {tag_name(index_of(document.root).nodes[sibling]).css} "
        for cost, field, is_inexact in choices(example, given, document, sibling):
            css = (way + field.selector.removeprefix(":scope")).replace(" @", "@").strip()
            found.append(Choice(cost, replace(field, selector=css), is_inexact))
    return found


def _in_scope(scope: Node, field: Field) -> object:
    value = selector(field.selector).first(scope)
    needs_digits = field.operations[-1:] in (("price",), ("number",))
    return None if value and needs_digits and not any(map(str.isdigit, value)) else value


def _on_page(document: Document, data: PageData, field: Field) -> object:
    return data.value_at(field.embedded) if field.embedded else _in_scope(document.root, field)


def _is_like(probe: Probe, ranked: list[list[Choice]]) -> bool:
    """A page of another kind says nothing about the selectors."""
    return fmean(any(probe(field) for _, field, _ in found[:4]) for found in ranked) > 1 / 2


def _best(found: list[Choice], own: Probe, probes: Sequence[Probe]) -> Choice:
    def checked(choice: Choice) -> float:
        values = [probe(choice.field) for probe in probes]
        is_constant = values.count(own(choice.field)) == len(values) > 1
        return (
            choice.cost + _MISS * sum(not value for value in values) / len(values) + _CONSTANT * is_constant
        )

    return min(found, key=checked if probes else lambda choice: choice.cost)


def _inexact(best: list[Choice]) -> list[str]:
    return [
        f"Check `{choice.field.name}`: no selector gives a list that starts with just those examples."
        for choice in best
        if choice.is_inexact
    ]


def _require_on_page(example: Example, document: Document) -> None:
    for text, places in zip(example.texts, example.places, strict=True):
        wanted = letters(text)
        if not places and (
            not wanted or wanted.isdigit() or wanted not in index_of(document.root).text.letters
        ):
            near = nearest_text(text, document)
            hint = f'The nearest text is "{shorten(near, 200)}".' if near else _NOTHING_LIKE_IT
            raise AroError(f'"{shorten(text)}"{_purpose(example)} is not on the page', hint)


def _purpose(example: Example) -> str:
    return f" (for `{example.name}`)" if example.name else ""


def _inseparable(example: Example) -> str:
    if example.is_list:
        return f"no selector gives a list that starts with the examples for `{example.name}`"
    return f'no selector sets "{shorten(example.texts[0])}"{_purpose(example)} apart from the text around it'
