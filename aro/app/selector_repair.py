"""Proposes replacements for selectors that no longer match, from the last good run. It edits nothing."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from aro import urls
from aro.errors import AroError
from aro.html.document import Document
from aro.html.selectors.syntax import before_operations
from aro.program import Program, constant
from aro.store.selectors import SelectorCounts, without_operations
from aro.store.state import State
from aro.store.verdict import dead_selectors
from aro.suggest.draft import Field
from aro.suggest.literals import quoted
from aro.suggest.repair import Known, field_for, links_for, rows_for, still_holds
from aro.syntax.nodes import Action, Literal, Reference, walk
from aro.values import Value

_MOST_SELECTORS = 20
_RECORDS_SEEN = 200


class _Use(NamedTuple):
    """What a selector is for: a field, perhaps in the rows of `each`; those rows; or links of a kind."""

    name: str
    each: str | None = None
    fields: dict[str, Value] | None = None
    is_link: bool = False


def propose_selectors(program: Program, counts: SelectorCounts, state: State) -> None:
    """Each proposal becomes the hint of its selector."""
    if not (earlier := state.last_good):
        return
    dead, before = dead_selectors(state, earlier), earlier.selectors.totals()
    documents: dict[bytes, Document] = {}
    lost = [
        (place, written, count)
        for (place, written), count in counts.items()
        if not count.hits and count.samples
        if (name := without_operations(written)) in dead or (name in before and before[name].hits)
    ]
    for place, written, count in lost[:_MOST_SELECTORS]:
        with suppress(AroError):  # the run's result does not depend on a proposal
            for url, html in count.samples:
                if html not in documents:
                    documents[html] = Document(html, url)
            pages = [documents[html] for _, html in count.samples]
            if use := _use_of(program, place, written):
                count.hint = _proposal(use, written, pages, earlier, state) or count.hint


def _proposal(use: _Use, written: str, pages: list[Document], earlier: State, state: State) -> str | None:
    keys = [page.url and urls.key(page.url) for page in pages]
    if use.is_link:
        links = [
            Known(page, earlier.frontier.followed_from(key, use.name))
            for page, key in zip(pages, keys, strict=True)
            if key
        ]
        css = links_for(links)
        return css and f"{quoted(css)} finds the links that the last good run followed."
    records = [
        Known(page, earlier.repositories.from_page(key)) for page, key in zip(pages, keys, strict=True)
    ]
    if use.fields is None:
        name = _stored_as(use.name, records, state)
        field = field_for(name, _column(records, name), use.each)
        css = _in_place_of(written, field) if field else None
        return css and f"{css} finds the last good run's values on today's pages."
    names = use.fields
    taken = [
        Known(page, [{name: _named(row, name) for name in names} for row in rows]) for page, rows in records
    ]
    if not (each := rows_for(taken)):
        return None
    hint = f"{quoted(each)} finds the last good run's rows on today's pages."
    changes = ", ".join(_changed_fields(use.fields, each, records))
    return f"{hint} In them, write {changes}." if changes else hint


def _stored_as(name: str, records: list[Known], state: State) -> str:
    """A script may store a value under another name. That is then the one field which has become null."""
    before = [row for _, rows in records for row in rows if type(row) is dict]
    if any(_named(row, name) is not None for row in before):
        return name
    repositories = state.repositories
    now = [row for each in repositories.sizes() for _, row in islice(repositories.scan(each), _RECORDS_SEEN)]
    filled = {field for row in before for field, value in row.items() if value}
    lost = [field for field in filled if not any(_named(row, field) for row in now)]
    return lost[0] if len(lost) == 1 else name


def _changed_fields(fields: dict[str, Value], each: str, records: list[Known]) -> Iterator[str]:
    for name, spec in fields.items():
        written, column = spec[0] if type(spec) is list else spec, _column(records, name)
        if type(written) is str and not still_holds(before_operations(written), column, each):
            found = field_for(name, column, each)
            yield from [f"{_in_place_of(written, found)} for `{name}`"] if found else ()


def _in_place_of(written: str, field: Field) -> str:
    """With the author's own operations, if there are any."""
    operations = written.strip().removeprefix(before_operations(written))
    return quoted(field.selector + operations if operations else field.spec)


def _column(records: list[Known], name: str) -> list[Known]:
    return [Known(page, [_named(row, name) for row in rows]) for page, rows in records]


def _named(record: Value, name: str) -> Value:
    """The field of that name, at any depth."""
    if type(record) is not dict:
        return None
    inner = (_named(value, name) for value in record.values())
    return record[name] if name in record else next((each for each in inner if each is not None), None)


def _use_of(program: Program, place: str, written: str) -> _Use | None:
    for action in walk(*program.feature_sets):
        if type(action) is not Action or not action.argument or type(action.result) is not Reference:
            continue
        spans = (
            node.span for node in walk(action.argument) if type(node) is Literal and node.value == written
        )
        if any(place == f"{span.source.name}:{span.line}" for span in spans):
            if action.verb.text.lower() == "follow":
                return _Use(action.result.name, is_link=True)
            return next(_uses(constant(action.argument), written, _Use(action.result.name)), None)
    return None


def _uses(spec: Value, written: str, use: _Use) -> Iterator[_Use]:
    match spec:
        case str() if spec == written:
            yield use
        case [item]:
            yield from _uses(item, written, use)
        case {"each": str(each), "fields": dict(fields)}:
            yield from (
                [use._replace(fields=fields)]
                if each == written
                else _uses(fields, written, use._replace(each=each))
            )
        case dict():
            for name, item in spec.items():
                yield from _uses(item, written, use._replace(name=name))
