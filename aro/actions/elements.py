"""Tag handlers, and the Parse qualifiers that give a page's structure."""

from typing import TYPE_CHECKING

from aro.actions.markup import ELEMENTS, markup, page_of
from aro.actions.parse import PAGE
from aro.errors import AroError
from aro.html.element import Element
from aro.html.tags import TABLE_PARTS
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Option, Options, Shape, is_text
from aro.values import Value, listed

if TYPE_CHECKING:
    from aro.html.selectors import Selector

registry = Registry()

_VISIT = """\
(List links: Demo) {
    Request the <page> from "https://practice.test/books/".
    Visit the <Anchor> from the <page> with "a[href]:not([rel])".
}

(Show one: Anchor Handler) {
    Log "${<element: text>}: ${<element: attributes.href>}" to the <console>.
}"""


def _picker(written: str, *, inclusive: bool = False) -> "tuple[str, Selector]":
    from aro.html.selectors.nodes import picker

    ELEMENTS.convert(written)
    return written, picker(written, inclusive=inclusive)


_NODES = Shape('a selector, such as "a[href]", "*" or "#text"', is_text, _picker)
_TAGS = Shape(
    'a list of tags, such as ["ul", "li", "#text"]',
    lambda value: bool(value) and all(map(is_text, listed(value))),
    lambda value: [_picker(tag, inclusive=True) for tag in listed(value)],
)


@registry.qualifier(
    "elements",
    takes=_NODES,
    needs=("with",),
    example=PAGE + 'Parse the <cards: elements> from the <page> with "article.book".',
)
def elements(value: Value, call: Call) -> list[Element]:
    """Every match, with its `name`, `attributes`, `text`, `html`, `parent` and `children`."""
    document, scope = markup(value, call)
    written, chosen = call.argument
    nodes, page = chosen.nodes(scope), page_of(value)
    call.tried(written, bool(nodes), scope)
    return [Element(node, document, page) for node in nodes]


@registry.verb("Visit", result="kind", supplies=("element",), takes=_NODES, needs=("with",), example=_VISIT)
async def visit(value: Value, call: Call) -> None:
    """Runs the named handlers once for each match, in document order, with the match as `<element>`."""
    dispatch, kind, frame = call.run.interpreter.dispatch, call.name, call.frame
    for element in elements(value, call):
        await dispatch("Handler", kind, frame.below({"element": element}))


@registry.qualifier(
    "tree",
    takes=Options({"tags": Option(_TAGS, "The tags to keep, each a selector as for Visit.")}, "tags"),
    example=PAGE + 'Parse the <outline: tree> from the <page> with { tags: ["article", "a", "a #text"] }.',
)
def tree(value: Value, call: Call) -> list[Value]:
    """The outermost tags as a list of `{ name, attributes, children }`. Text is `{ name: "#text", text }`."""
    from aro.html.tree import tree

    scope = markup(value, call)[1]
    if "tags" not in call.argument:
        return tree(scope, None)
    kept = []
    for written, chosen in call.argument["tags"]:
        nodes = chosen.nodes(scope)
        call.tried(written, bool(nodes), scope)
        kept += nodes
    return tree(scope, kept)


@registry.qualifier(
    "table",
    takes=ELEMENTS,
    example='Request the <page> from "https://practice.test/tables/".\n'
    'Parse the <rates: table> from the <page> with "#rates".',
)
def table(value: Value, call: Call) -> list[dict[str, str | None]]:
    """A table's rows as objects keyed by header, with row and column spans filled in. Without a selector it
    takes the largest data table, preferring those with headers."""
    from aro.extract.tables import main_table, records

    scope = markup(value, call)[1]
    written, chosen = call.argument or ("table", None)
    matches = chosen.nodes(scope) if chosen else [scope]
    found = next(filter(None, map(main_table, matches)), None)
    if found is None and matches and (tag := matches[0].tag) in TABLE_PARTS - {"td"}:
        hint = 'Select the table itself, as in "table#rates" or "table:has(th.price)".'
        raise AroError(f"a `{tag}` is only part of a table", hint)
    call.tried(written, found is not None, scope)
    return records(found) if found else []
