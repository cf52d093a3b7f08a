"""YAML. Only JSON's spellings are numbers and truth values, so `007`, `no` and dates stay text."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from aro.errors import AroError, shorten
from aro.files.formats import Format, Layout, Place, as_data, text_saver
from aro.files.formats.scalars import TRUTHS
from aro.files.formats.tables import Table
from aro.values import Value
from aro.values.numerals import value_of

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {**TRUTHS, **dict.fromkeys(("", "~", "null", "Null", "NULL"))}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,18})(\.[0-9]+(?:[eE][-+]?[0-9]{1,3})?|[eE][-+][0-9]{1,2})?")
_STANDARD = "tag:yaml.org,2002:"
_TAGS = {None, "!", *(_STANDARD + tag for tag in ("str", "int", "float", "bool", "null", "seq", "map"))}
_MAX_DEPTH = 200
_MAX_REPEATED = 10_000_000  # characters that aliases may stand for


def _plain(written: str) -> Value:
    if not (number := _NUMBER.fullmatch(written)):
        return _WORDS.get(written, written)
    value, limit = value_of(written), math.inf if number[1] else 2**63
    return value if abs(value) < limit else written


class _Builder:
    """Builds values from the parser's events. PyYAML's own builder bounds neither depth nor aliases."""

    def __init__(self, events: Iterator[Any], place: Place) -> None:
        self._events = events
        self._place = place
        self._anchors: dict[str, tuple[Value, int]] = {}  # with the size of each, aliases spelt out
        self._size = self._repeated = 0

    def documents(self) -> list[Value]:
        starts = (event for event in self._events if type(event) is yaml.DocumentStartEvent)
        return [self._value(next(self._events), 0) for _ in starts]

    def _value(self, event: Any, depth: int) -> Value:
        if type(event) is yaml.AliasEvent:
            return self._alias(event)
        if event.tag not in _TAGS:
            raise self._refusal(event, f"the tag {shorten(event.tag).replace(_STANDARD, '!!')} is not read")
        if depth > _MAX_DEPTH:
            raise self._refusal(event, f"it is nested over {_MAX_DEPTH} deep")
        before = self._size
        self._size += 4
        if type(event) is yaml.ScalarEvent:
            self._size += len(event.value)
            is_text = event.tag in ("!", _STANDARD + "str") or (event.style and not event.tag)
            value = event.value if is_text else _plain(event.value)
        elif type(event) is yaml.SequenceStartEvent:
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._object(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _object(self, depth: int) -> dict[str, Value]:
        own: dict[str, Value] = {}
        merged: dict[str, Value] = {}
        for key in self._members():
            name = self._value(key, depth)
            name = key.value if type(key) is yaml.ScalarEvent else name
            if type(name) is not str:
                raise self._refusal(key, "a key must be text")
            if name in own:
                raise self._refusal(key, f"the key `{shorten(name)}` is there twice")
            value = self._value(next(self._events), depth)
            if name != "<<" or getattr(key, "style", None):
                own[name] = value
                continue
            for other in reversed(value) if type(value) is list else [value]:
                if type(other) is not dict:
                    raise self._refusal(key, "`<<` merges only objects")
                merged |= other
        return merged | own if merged else own

    def _alias(self, event: Any) -> Value:
        if event.anchor not in self._anchors:
            raise self._refusal(
                event, f"*{shorten(event.anchor)} refers to an anchor that is missing or contains it"
            )
        value, size = self._anchors[event.anchor]
        self._size += size
        self._repeated += size
        if self._repeated > _MAX_REPEATED:
            raise self._refusal(event, f"its aliases expand to over {_MAX_REPEATED:,} characters")
        return value

    def _refusal(self, event: Any, cause: str) -> AroError:
        return AroError(f"line {event.start_mark.line + 1} of {self._place}: {cause}")


def _read(source: str, place: Place, layout: Layout) -> Value:
    try:
        documents = _Builder(yaml.parse(source, _LOADER), place).documents()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Indent with spaces, not tabs, and quote text that holds `: ` or starts with a sign."
        raise AroError(f"line {line} of {place} is not YAML: {error.problem}", hint) from None
    except yaml.YAMLError as error:
        raise AroError(f"{place} is not YAML: {str(error).splitlines()[0]}") from None
    documents = [document for document in documents if document is not None]
    return documents if len(documents) > 1 else next(iter(documents), None)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Quotes all that a YAML 1.1 or 1.2 reader would not take for text."""


_NOT_TEXT = re.compile(
    r"""(?: [-+]? (?: [._]*+ [0-9] [0-9_.,:]*+ (?: e[-+]?[0-9_]++ )? | 0[xob][0-9a-f_]++ | \.inf | \.nan )
          | \.
          | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2} (?: (?: t | \s+ ) [0-9] [-+:.0-9z\s]*+ )?
          | y | n | yes | no | on | off | true | false | null ) \Z""",
    re.VERBOSE | re.IGNORECASE,
)


def _represent_text(dumper: Any, text: str) -> Any:
    return dumper.represent_scalar(_STANDARD + "str", text, "'" if _NOT_TEXT.match(text) else None)


_Dumper.add_representer(str, _represent_text)


def _write(value: Value, layout: Layout) -> str:
    written: str = yaml.dump(as_data(value), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
    return written


def _pieces(table: Table, layout: Layout) -> Iterator[str]:
    """Lists in block style, one after another, are one list."""
    batches = table.batches()
    yield _write(next(batches, []), layout)
    yield from (_write(batch, layout) for batch in batches)


YAML = Format(_read, _write, save=text_saver(_pieces))
