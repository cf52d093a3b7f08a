"""Splits a record's field, such as `h3 | replace /\\s+/ "-" | trim`, into its selector and operations."""

import re
from collections.abc import Collection
from typing import NamedTuple

from aro.errors import AroError, Source, Span, nearest, shorten
from aro.html.selectors.syntax import is_xpath, mask
from aro.program import VARIES, constant
from aro.shapes import ErrorInText
from aro.values import Value

_NAME = re.compile(r"\s*([\w+-]+)(?=\s|\||$)")
# Only enough to find where an argument ends. The language's own parser reads it.
_TOKEN = re.compile(
    r""" "(?:\\.|[^"\\])*" | '(?:\\'|[^'])*' | /(?:\\.|\[(?:\\.|[^]\\])*]|[^/\\])+/[a-zA-Z]*
       | [^\s"'/|()\[\]{}]+ | \S """,
    re.VERBOSE,
)
_CLAUSE_WORDS = ("with", "to", "by")
_HINT = "Write text in double quotes, a number, a /regular expression/, a [list] or { options }."


class Argument(NamedTuple):
    value: Value
    clause: str | None  # if the author named it
    place: slice


class Operation(NamedTuple):
    name: str
    arguments: list[Argument]
    place: slice  # of the name


def split_field(field: str, names: Collection[str]) -> tuple[str, list[Operation]]:
    """`names` are those of the known operations."""
    pipes = [found.start() for found in re.finditer(r"\|", mask(field))] if "|" in field else []
    start = next((pipe for pipe in pipes if _starts_operations(field, pipe, names)), len(field))
    operations, position = [], start
    while position < len(field):
        name = _NAME.match(field, position + 1)
        if not name:
            hint = 'Write its name, then a space before each argument: | split ",".'
            raise ErrorInText("expected an operation after `|`", hint, slice(position, position + 1))
        arguments, position = _arguments(field, name.end())
        operations.append(Operation(name[1], arguments, slice(*name.span(1))))
    return field[:start].strip(), operations


def _starts_operations(field: str, pipe: int, names: Collection[str]) -> bool:
    """The other uses of `|` are an XPath union and a CSS namespace."""
    name = _NAME.match(field, pipe + 1)
    if name and name[1] in names:
        return True
    if not is_xpath(field) and (not name or " " in field[max(pipe - 1, 0) : pipe + 2]):
        return True
    if not name:
        return False
    has_arguments = field[name.end() :].lstrip()[:1] not in ("", "|", "/", "[", "(", ":", ">", "+", "~")
    return has_arguments or name[1][0] in "+-" or nearest(name[1], names) is not None


def _arguments(field: str, start: int) -> tuple[list[Argument], int]:
    """The arguments from `start` on, and the position of the `|` or the end that follows them."""
    arguments: list[Argument] = []
    clause, depth = None, 0
    for token in _TOKEN.finditer(field, start):
        if depth == 0:
            start = token.start()
            if token[0] == "|":
                return arguments, start
            if token[0] in _CLAUSE_WORDS and field[token.end() :].lstrip()[:1] not in ("", "|"):
                clause = token[0]
                continue
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth <= 0:
            place = slice(start, token.end())
            arguments.append(Argument(_literal(field, place), clause, place))
    if depth:
        raise ErrorInText(f"this `{field[start]}` is never closed", _HINT, slice(start, start + 1))
    return arguments, len(field)


def _literal(field: str, place: slice) -> Value:
    from aro.syntax.parser import parse_rule

    written = field[place]
    if written in ('"', "'", "/"):
        raise ErrorInText(f"this `{written}` is never closed", _HINT, place)
    try:
        value = constant(parse_rule("interpolation", Span(Source("", field), place.start, place.stop))[0])
    except AroError as error:
        if written[0] not in "\"'/[{":
            raise ErrorInText(f"`{shorten(written)}` is not an argument", _HINT, place) from None
        inner = slice(error.span.start, error.span.end) if error.span else place
        raise ErrorInText(error.message, error.hint, inner) from None
    if value is VARIES:
        hint = f"{_HINT} To use a variable, apply the operation afterwards, with Compute."
        raise ErrorInText(f"`{shorten(written)}` is not a literal value", hint, place)
    return value
