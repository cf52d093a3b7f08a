"""The structured data in a page's JSON-LD blocks."""

import json
import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from aro.html.document import Document
from aro.values import Value, from_json

# Strings are matched so that nothing inside one is mistaken for an error.
_SLIP = re.compile(
    r"""
      (?P<string> " (?: [^"\\]++ | \\. )*+ "? )
    | //[^\n]*+ | /\* .*? (?: \*/ | \Z ) | <!-- | --> | <!\[CDATA\[ | \]\]> | ;
    | , (?= \s*+ [\]},] )
    """,
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"""(\\ (?: ["\\/bfnrt] | u[0-9a-fA-F]{4} )) | \\('?)""", re.VERBOSE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Reading(NamedTuple):
    entities: list[dict[str, Value]]
    unreadable: int


_readings: WeakKeyDictionary[Document, _Reading] = WeakKeyDictionary()


def entities(document: Document) -> list[dict[str, Value]]:
    """The objects of all blocks, in order, with lists and `@graph` flattened. Callers share the list."""
    return _reading(document).entities


def unreadable_blocks(document: Document) -> int:
    return _reading(document).unreadable


def types_of(entity: dict[str, Value]) -> list[str]:
    """The names in `@type`, without a prefix such as `https://schema.org/`."""
    names = as_list(entity.get("@type"))
    return [re.split("[/:#]", name)[-1] for name in names if type(name) is str]


def as_list(value: Value) -> list[Value]:
    """Any property may hold one value or several."""
    return value if type(value) is list else [] if value is None else [value]


def _reading(document: Document) -> _Reading:
    if document not in _readings:
        found, unreadable = [], 0
        for script in document.root.css("script[type*='application/ld+json' i]"):
            try:
                found += _flattened(_parsed(script.text()))
            except (msgspec.DecodeError, ValueError, RecursionError):
                unreadable += 1
        _readings[document] = _Reading(found, unreadable)
    return _readings[document]


def _parsed(source: str) -> Value:
    try:
        return from_json(source)
    except msgspec.DecodeError:
        mended = _SLIP.sub(lambda slip: _mended(slip["string"] or ""), source)
    # `json` accepts raw line breaks in strings, and msgspec does not. msgspec then checks the result.
    lenient = json.loads(f"[{mended}]", strict=False)
    return from_json(_SURROGATE.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))


def _mended(string: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or escape[2] or r"\\", string)


def _flattened(value: Value) -> list[dict[str, Value]]:
    if type(value) is list:
        return [entity for item in value for entity in _flattened(item)]
    if type(value) is not dict:
        return []
    if "@graph" not in value:
        return [value]
    own = {key: item for key, item in value.items() if key != "@graph"}
    return ([own] if own.keys() - {"@context", "@id"} else []) + _flattened(value["@graph"])
