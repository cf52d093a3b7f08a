"""Feeds the scanner's tokens to Lark, which builds the tree as it goes."""

from collections.abc import Container
from functools import cache
from typing import Any

from lark import Lark, UnexpectedToken

from aro.diagnostics import Source, Span
from aro.syntax.builder import Builder
from aro.syntax.nodes import FeatureSet, Script, Word
from aro.syntax.scanner import Scanner
from aro.syntax.tables import load_parser
from aro.syntax.tokens import END, Piece

Step = tuple[Piece, Container[str]]  # a token, and the terminals that could have stood there


def parse(source: Source) -> Script:
    """The script's tree, or a `LoadError` that explains its first mistake."""
    span = Span(source, 0, len(source.text))
    parts = parse_rule("script", span)
    imports = tuple(part for part in parts if isinstance(part, Word))
    return Script(span, imports, tuple(part for part in parts if isinstance(part, FeatureSet)))


def parse_rule(start: str, region: Span) -> list[Any]:
    """The children of one of the grammar's start rules."""
    return _read(start, region)[0]


def steps(source: Source) -> list[Step]:
    """A script's tokens, with its end as the last."""
    return _read("script", Span(source, 0, len(source.text)))[1]


def _read(start: str, region: Span) -> tuple[list[Any], list[Step]]:
    lark, scanner = _machinery()
    parser: Any = lark.parse_interactive(start=start)
    state = parser.parser_state
    taken: list[Step] = []
    position = region.start
    try:
        while True:
            choices = parser.choices()
            token = scanner.next_token(region, position, state.position, choices)
            tree = state.feed_token(token, is_end=token.type == END)
            taken.append((token, choices))
            if token.type == END:
                return [child.value for child in tree.children], taken
            position = token.span.end
    except UnexpectedToken:
        from aro.syntax.mistakes import explain
        from aro.syntax.scene import Scene

        found = scanner.any_token(region, position)
        raise explain(Scene([token for token, _ in taken], found, parser.accepts(), region)) from None


@cache
def _machinery() -> tuple[Lark, Scanner]:
    lark = load_parser(Builder())
    return lark, Scanner(lark.terminals)
