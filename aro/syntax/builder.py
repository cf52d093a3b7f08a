"""Builds the tree: each rule calls the function of its name, with its span and its children."""

from collections.abc import Callable
from functools import partial

from aro.errors import Span
from aro.syntax import actions, expressions, headers, literals, statements
from aro.syntax.lalr import Build
from aro.syntax.nodes import Node, Template, children
from aro.syntax.tokens import Piece, mistake

# Later passes recurse over the tree, and so does freeing it.
MAX_DEPTH = 200


def build_for(rule: str) -> Build:
    """A rule with no function, such as a repeat, gives the list of its children."""
    for module in () if rule.startswith("_") else (literals, expressions, actions, statements, headers):
        if build := getattr(module, rule, None):
            return partial(_reduce, rule, build)
    return lambda children: children


def _reduce(rule: str, build: Callable[..., object], slots: list[Piece | None]) -> Piece:
    pieces = [piece for piece in slots if piece]
    span, depth = pieces[0].span, pieces[0].depth
    if len(pieces) > 1:
        span = Span(span.source, span.start, pieces[-1].span.end)
        depth = max([piece.depth for piece in pieces])
    value = build(span, *[piece and piece.value for piece in slots])
    if isinstance(value, Node):
        # A template's parts come from parses of their own, so no piece here has counted them.
        depth = _height(value) if type(value) is Template else depth + 1
        if depth > MAX_DEPTH:
            raise mistake(
                f"This is nested or chained more than {MAX_DEPTH} levels deep.",
                span,
                "Break it into smaller steps, and give each result a name.",
            )
    return Piece(rule, value, span, depth)


def _height(node: Node) -> int:
    return 1 + max(map(_height, children(node)), default=0)
