"""`record` and `records`: objects whose fields are picked by selectors."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from aro.actions.markup import SELECTOR, markup, page_of
from aro.actions.parse import PAGE
from aro.errors import AroError
from aro.http.response import Response
from aro.registry import Entry, Registry
from aro.runtime.call import Call, FieldSource, Piped
from aro.shapes import Shape, is_object
from aro.values import Value, describe

if TYPE_CHECKING:
    from aro.html.document import Node
    from aro.html.selectors import Match

registry = Registry()

# Reads a value at a node. The second argument is for operations, and knows the page.
Reader = Callable[["Node", Piped], Value]
_ROWS = ("each", "fields")


class _Spec(Shape):
    """`"css@attribute | operation"`, `[SPEC]`, `{ each, fields }`, or an object of these."""

    def __init__(self, operations: Mapping[str, Entry] | None = None) -> None:
        super().__init__('fields, such as { title: "h1" }', is_object)
        self._operations = operations or {}

    def knowing(self, operations: Mapping[str, Any]) -> Self:
        return type(self)(operations)

    def among(self, keys: set[str]) -> Shape:
        return _Rows(self._operations) if "each" in keys else self

    def member(self, key: str) -> Shape | None:
        return _Spec(self._operations)

    def item(self) -> Shape:
        return _Spec(self._operations)

    def convert(self, value: Value) -> Reader:
        match value:
            case str():
                return self._values(value, every=False)
            case [str(spec)]:
                return self._values(spec, every=True)
            case {"each": _} | [{"each": _}]:
                return _Rows(self._operations).convert(value if type(value) is dict else value[0])
            case dict():
                fields = [(name, _Spec(self._operations).convert(spec)) for name, spec in value.items()]
                return lambda node, call: {name: read(node, call) for name, read in fields}
        hint = 'Write "css", "css@attribute", ["css"] for all matches, or { each: "css", fields: { ... } }.'
        raise AroError(f"{describe(value)} does not say how to find a field", hint)

    def _values(self, written: str, *, every: bool) -> Reader:
        from aro.actions.field_operations import compile_field
        from aro.html.selectors import selector

        css, refine = compile_field(written, self._operations)
        chosen = selector(css)

        def first(node: "Node", call: Piped) -> Value:
            value = chosen.first(node)
            call.tried(written, value is not None, node)
            return value

        def all_of(node: "Node", call: Piped) -> list[Value]:
            values = chosen.values(node)
            call.tried(written, bool(values), node)
            return values

        if refine is None:
            return all_of if every else first

        def refined(match: "Match", call: Piped) -> Value:
            assert call.source
            call.source.node, call.source.attribute = match.node, match.attribute
            return refine(match.value, call)

        def first_refined(node: "Node", call: Piped) -> Value:
            match = chosen.first_match(node)
            call.tried(written, match is not None, node)
            return refined(match, call) if match else refine(None, call)

        def all_refined(node: "Node", call: Piped) -> list[Value]:
            matches = chosen.matches(node)
            call.tried(written, bool(matches), node)
            return [refined(match, call) for match in matches]

        return all_refined if every else first_refined


class _Record(_Spec):
    def convert(self, value: Value) -> Reader:
        if type(value) is dict and set(value) == set(_ROWS):
            raise AroError("`record` gives one object", "For one object for each match, write `records`.")
        return _Spec.convert(self, Shape.convert(self, value))


class _Rows(_Spec):
    def among(self, keys: set[str]) -> Shape:
        return self

    def member(self, key: str) -> Shape:
        if key not in _ROWS:
            raise AroError(f"unknown option `{key}`", 'Write { each: "css", fields: { name: "css" } }.')
        return SELECTOR if key == "each" else _Record(self._operations)

    def convert(self, value: Value) -> Reader:
        if type(value) is not dict or set(value) != set(_ROWS):
            raise AroError(
                "rows need both `each` and `fields`", 'Write { each: "css", fields: { name: "css" } }.'
            )
        written, chosen = SELECTOR.convert(value["each"])
        if chosen.attribute:
            raise AroError(
                "`each` picks elements, not attributes", f'Move "@{chosen.attribute}" into a field.'
            )
        chosen.require_nodes(written)
        read = self.member("fields").convert(value["fields"])

        def rows(node: "Node", call: Piped) -> list[Value]:
            found = [row for row in chosen.nodes(node) if not row.is_empty_text_node]
            call.tried(written, bool(found), node)
            return [read(row, call) for row in found]

        return rows


@registry.qualifier(
    "record",
    takes=_Record(),
    needs=("with",),
    example=PAGE + 'Parse the <shop: record> from the <page> with { name: "h1", next: "a.next@href | url" }.',
)
def record(value: Value, call: Call) -> Value:
    """One object. Each field is `"css"`, `"css@attribute"` or, for all matches, `["css"]`. A single value is
    null if nothing matches."""
    document, scope = markup(value, call)
    page = page_of(value)
    source = FieldSource(document, page if isinstance(page, Response) else None)
    return call.argument(scope, Piped(call, None, source))


registry.qualifier(
    "records",
    takes=_Rows(),
    needs=("with",),
    doc="One object for each match of `each`, with its `fields` looked for inside that match.",
    example=PAGE + "Parse the <books: records> from the <page> with {\n"
    '    each: "article.book",\n    fields: { title: "a", price: ".price | number" }\n}.',
)(record)
