"""Finds examples in the data that a page carries: JSON-LD, and what its scripts assign."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from aro.errors import AroError
from aro.extract.json_ld import entities, types_of
from aro.extract.structured import of_types
from aro.html.document import Document
from aro.suggest.cuts import is_number, is_same
from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.example import Example
from aro.suggest.names import words_of
from aro.suggest.ranking import Choice
from aro.values import Value
from aro.values.numerals import as_number

Keys = tuple[str | int, ...]
# A selector is easier to read, so one whose name says what it holds costs less than this.
LEAST_COST = 2.6
_COSTS = {"structured": LEAST_COST, "js": 3.4}
_ASSIGNMENT = re.compile(r"(?<![\w$.])([A-Za-z_$][\w$.]{2,60}+)\s*+=\s*+(?:[{\[]|JSON\.parse\()")
_MOST_NAMES = 6
_DEEPEST = 14
_MOST_FOUND = 50


class _Found(NamedTuple):
    source: Embedded
    item_key: str | None
    operations: tuple[str, ...]


class PageData:
    def __init__(self, document: Document, examples: Sequence[Example]) -> None:
        self._document = document
        self._examples = examples
        self._read: dict[Embedded, Value] = {}

    def value_at(self, source: Embedded) -> Value:
        whole = Embedded(source.qualifier, source.argument)
        if whole not in self._read:
            self._read[whole] = None
            with suppress(AroError):
                self._read[whole] = self._parse(whole)
        value = self._read[whole]
        for key in source.path:
            try:
                value = value[key] if type(value) in (dict, list) else None
            except (LookupError, TypeError):
                return None
        return value

    def _parse(self, source: Embedded) -> Value:
        if source.qualifier == "structured":
            return of_types(entities(self._document), [source.argument])
        from aro.extract.javascript.assignments import data_in

        return data_in(self._document.root.css("script"), source.argument).value

    @cached_property
    def _sources(self) -> list[Embedded]:
        types = dict.fromkeys(name for each in entities(self._document) for name in types_of(each)[:1])
        # JSON may escape all other characters.
        signs = [
            max(re.findall("[A-Za-z0-9]+", each.texts[0]), key=len, default="") for each in self._examples
        ]
        names: list[str] = []
        for script in self._document.root.css("script:not([type*='ld+json' i])"):
            if any(sign in script.text() for sign in signs):
                is_json = "json" in script.attrs.sget("type")
                found = (name[1] for name in _ASSIGNMENT.finditer(script.text()))
                names += [script.attrs.sget("id")] if is_json else islice(found, _MOST_NAMES)
        return [
            *(Embedded("structured", name) for name in islice(filter(None, types), 2 * _MOST_NAMES)),
            *(Embedded("js", name) for name in islice(dict.fromkeys(filter(None, names)), _MOST_NAMES)),
        ]

    def _find(self, example: Example) -> list[_Found]:
        found = (
            _Found(Embedded(source.qualifier, source.argument, keys), *how)
            for source in self._sources
            for keys, value in _walk(self.value_at(source), ())
            if (how := _reading(value, example))
        )
        return list(islice(found, _MOST_FOUND))

    def choices(self, example: Example) -> list[Choice]:
        return [
            Choice(
                _cost(found.source, example),
                Field(example.name, "", operations, example.is_list, source, key),
            )
            for found in self._find(example)
            for source, key, operations in [found]
        ]

    def rows(self) -> Draft | None:
        """If one object in a list of like objects has all the examples."""
        found = [self._find(example) for example in self._examples]
        for first in found[0]:
            keys = first.source.path
            for depth in (depth for depth in reversed(range(len(keys) - 1)) if type(keys[depth]) is int):
                rows = Embedded(first.source.qualifier, first.source.argument, keys[:depth])
                inside = [
                    next((one for one in each if _is_below(one.source, rows, keys[depth])), None)
                    for each in found
                ]
                if all(inside) and self._is_table(rows, keys[depth + 1]):
                    fields = (
                        Field(
                            example.name,
                            "",
                            one.operations,
                            example.is_list,
                            None,
                            one.item_key,
                            one.source.path[depth + 1 :],
                            True,
                        )
                        for example, one in zip(self._examples, filter(None, inside), strict=True)
                    )
                    return Draft(tuple(fields), data=rows)
        return None

    def _is_table(self, source: Embedded, key: str | int) -> bool:
        rows = self.value_at(source)
        return (
            len(rows) > 1
            and all(type(row) is dict for row in rows)
            and sum(key in row for row in rows) > len(rows) / 2
        )


def _is_below(source: Embedded, rows: Embedded, row: str | int) -> bool:
    depth = len(rows.path)
    return (
        source.argument == rows.argument
        and source.path[: depth + 1] == (*rows.path, row)
        and len(source.path) > depth + 1
    )


def _walk(value: Value, keys: Keys) -> Iterator[tuple[Keys, Value]]:
    yield keys, value
    if len(keys) < _DEEPEST and type(value) in (dict, list):
        for key, item in value.items() if type(value) is dict else enumerate(value):
            yield from _walk(item, (*keys, key))


def _reading(value: Value, example: Example) -> tuple[str | None, tuple[str, ...]] | None:
    """The key to take from each item, and the operations, if the value gives the example."""
    if not example.is_list:
        text = example.texts[0]
        if type(value) is str and "." in text and is_number(text) and as_number(value) == as_number(text):
            return None, ("number",)
        return (None, ()) if _is_example(value, text) else None
    if type(value) is not list or len(value) < len(example.texts):
        return None
    for key in value[0] if type(value[0]) is dict else [None]:
        items = (item.get(key) if type(item) is dict else item for item in value)
        if all(map(_is_example, items, example.texts)):
            return key, ()
    return None


def _is_example(value: Value, text: str) -> bool:
    if type(value) is str:
        return len(text) // 2 <= len(value) <= 2 * len(text) and is_same(value, text)
    return type(value) in (int, float) and is_number(text) and value == as_number(text)


def _cost(source: Embedded, example: Example) -> float:
    """A position in a list, or a key with an id in it, is likely to differ on the next page."""
    names = [key for key in source.path if type(key) is str]
    is_named = any(words_of(name) & example.topic for name in names[-2:])
    fragile = sum(bool(re.search(r"\d", key) if type(key) is str else key) for key in source.path)
    return _COSTS[source.qualifier] + (not is_named) + 3 * fragile + len(names) / 10
