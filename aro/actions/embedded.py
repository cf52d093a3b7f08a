"""Parse's qualifiers for data: in a page's scripts and attributes, or in CSV or XML."""

from aro.actions.files import READ_TABLE_OPTIONS, layout_of
from aro.actions.markup import markup
from aro.actions.metadata import json_ld_in
from aro.actions.parse import PAGE, source_text
from aro.files.formats import format_named
from aro.html.element import Element
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Options, Shape, is_text
from aro.values import Value, json_text, listed

registry = Registry()

_NAME = Shape('a name, such as "window.store"', lambda value: is_text(value) and bool(value.strip()))
_TYPES = Shape('a type such as "Product", or a list', lambda value: all(map(is_text, listed(value))), listed)


@registry.qualifier(
    "js",
    takes=_NAME,
    example='Parse the <store: js> from "<script>window.store = { open: !0 };</script>" with "window.store".',
)
def js(value: Value, call: Call) -> Value:
    """The data that a script assigns to a name: JSON, a JavaScript literal or `JSON.parse("...")`. Without
    `with`, the text is the literal. Nothing is run: a part that is code gives null, and is counted in the
    summary."""
    from aro.extract.javascript.assignments import assigned, data_in
    from aro.extract.javascript.literals import read_literal

    if type(value) in (dict, list):  # a JSON body has been read already
        value = json_text(value)
    if (name := call.argument) is None:
        data = read_literal(source_text(value))
    elif not _is_html(value):
        data = assigned([source_text(value)], name)
    else:
        data = data_in(markup(value, call)[1].css("script"), name)
    for _ in range(data.omitted):
        call.note("parts of JavaScript data that are code, read as null or left out")
    return data.value


def _is_html(value: Value) -> bool:
    if type(value) is Element:
        return True
    source = source_text(value)
    starts_as_html = source[:1000].lstrip().startswith("<")
    is_page = starts_as_html or (isinstance(value, Response) and value.is_html)
    return is_page and ("<script" in source or "<SCRIPT" in source or "</" in source)


@registry.qualifier(
    "structured", takes=_TYPES, example=PAGE + 'Parse the <books: structured> from the <page> with "Book".'
)
def structured_(value: Value, call: Call) -> list[Value]:
    """The page's JSON-LD, microdata and RDFa, as one list in JSON-LD's shape. With a type or a list of types,
    the objects of those types at any depth.
    """
    from aro.extract.structured import items_in, of_types

    document, scope = markup(value, call)
    items = json_ld_in(scope, call) + items_in(document, scope)
    return of_types(items, call.argument) if call.argument else items


@registry.qualifier(
    "csv", takes=Options(READ_TABLE_OPTIONS), example='Parse the <rows: csv> from "title,price\\nTides,4".'
)
def csv(value: Value, call: Call) -> Value:
    """The rows of CSV text or of a response's body, as Read gives them."""
    is_tsv = isinstance(value, Response) and value.media_type == "text/tab-separated-values"
    return format_named("tsv" if is_tsv else "csv").read(_document(value), _place(value), layout_of(call))


@registry.qualifier("xml", example='Parse the <book: xml> from "<book><title>Tides</title></book>".')
def xml(value: Value, call: Call) -> Value:
    """The data in XML text or in a response's body, as Read gives it."""
    return format_named("xml").read(_document(value), _place(value))


def _document(value: Value) -> str:
    return source_text(value).removeprefix("\ufeff")


def _place(value: Value) -> str:
    return "the response" if isinstance(value, Response) else "the text"
