"""The structured data in a page's JSON-LD blocks."""

import re
from html import unescape
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from aro.html.document import Document, Node
from aro.values import Value, from_json, lenient_json

# A quote that is followed by anything else, as in `"A 12" lamp"`, was meant to be escaped.
# A key without double quotes ends the string too, or its field would become part of the text.
_AFTER_STRING = r"""
    \s++" | \s*+ (?: [:\]}] | /[/*] | \Z | , \s*+ (?: ["\[\]{},/\d-] | true | false | null | \Z ) )
    | \s*+ ,? \s*+ '? [\w@]++ '? \s*+ : \s*+ ["\[{]
"""
# Strings are matched so that nothing inside one is mistaken for an error.
_TYPO = re.compile(
    rf"""
      (?P<string> " (?: [^"\\]++ | \\. | " (?! {_AFTER_STRING} ) )*+ "? )
    | //[^\n]*+ | /\* .*? (?: \*/ | \Z ) | <!-- | --> | <!\[CDATA\[ | \]\]> | ;
    | , (?= \s*+ [\]}},] )
    """,
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(
    r"""(\\ (?: ["\\/bfnrt] | u[0-9a-fA-F]{4} )) | \\('?) | (?<= . ) " (?= . )""", re.DOTALL | re.VERBOSE
)
_QUOTE = re.compile(r'"|&(?:amp;)?(?:quot|#0*34|#x0*22);', re.IGNORECASE)


class _Reading(NamedTuple):
    entities: list[dict[str, Value]]
    unreadable: int


_readings: WeakKeyDictionary[Document, _Reading] = WeakKeyDictionary()


def entities(document: Document) -> list[dict[str, Value]]:
    """The objects of all blocks, in order, with lists and `@graph` flattened. Callers share the list."""
    return _reading(document).entities


def sole_product(document: Document) -> dict[str, Value] | None:
    """The product that the page is about, if it describes exactly one, perhaps several times."""
    found = [entity for entity in entities(document) if {"Product", "ProductGroup"} & set(types_of(entity))]
    return found[0] if len({str(entity.get("name")) for entity in found}) == 1 else None


def types_of(entity: dict[str, Value]) -> list[str]:
    """The names in `@type`, without a prefix such as `https://schema.org/`."""
    return [type_name(name) for name in as_list(entity.get("@type")) if type(name) is str]


def type_name(written: str) -> str:
    return re.split("[/:#]", written.strip().rstrip("/"))[-1]


def as_list(value: Value) -> list[Value]:
    """Any property may hold one value or several."""
    return value if type(value) is list else [] if value is None else [value]


def read_blocks(scope: Node) -> _Reading:
    found, unreadable = [], 0
    for script in scope.css("script[type*='application/ld+json' i]"):
        try:
            found += _flattened(_parsed(script.text()))
        except (ValueError, RecursionError):
            unreadable += 1
    return _Reading(found, unreadable)


def _reading(document: Document) -> _Reading:
    if document not in _readings:
        _readings[document] = read_blocks(document.root)
    return _readings[document]


def _parsed(source: str) -> Value:
    try:
        return from_json(source)
    except msgspec.DecodeError:
        pass
    # A template that escaped the whole block as HTML, perhaps twice.
    for _ in range(2):
        if (quote := _QUOTE.search(source)) and quote[0] != '"':
            source = unescape(source)
    repaired = _TYPO.sub(lambda found: _repaired(found["string"] or ""), source)
    return lenient_json.decode(f"[{repaired}]")


def _repaired(string: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or escape[2] or "\\" + escape[0], string)


def _flattened(value: Value) -> list[dict[str, Value]]:
    if type(value) is list:
        return [entity for item in value for entity in _flattened(item)]
    if type(value) is not dict:
        return []
    if "@graph" not in value:
        return [value]
    own = {key: item for key, item in value.items() if key != "@graph"}
    return ([own] if own.keys() - {"@context", "@id"} else []) + _flattened(value["@graph"])
