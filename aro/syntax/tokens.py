"""The items on the parser's stack, and the syntax errors that rules raise."""

from typing import Any

from msgspec import Struct

from aro.errors import Diagnostic, LoadError, Span

END = "$END"
UNKNOWN = "$UNKNOWN"


class Piece(Struct, gc=False):
    """A token, whose value is a `Word`, or what a rule built. The span covers any brackets around it."""

    type: str
    value: Any
    span: Span
    depth: int = 0


def part(span: Span, start: int, end: int) -> Span:
    """The characters `start:end` of a span."""
    return Span(span.source, span.start + start, span.start + end)


def mistake(message: str, span: Span, hint: str) -> LoadError:
    return LoadError([Diagnostic(message, span, hint)])
