"""A script as a flat list of its tokens and comments."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from aro.diagnostics import Source, Span
from aro.syntax.parser import _machinery
from aro.syntax.scene import _BEFORE_BLOCK as VALUE_ENDS
from aro.syntax.tokens import END, Piece

OPENERS = {"BLOCK", "HEADER", "LPAR", "LSQB", "INDEX", "LBRACE"}
CLOSERS = {"RPAR", "RSQB", "RBRACE"}

_COMMENT = re.compile(r"//.*|\(\*[\s\S]*?\*\)")


class Item(Struct):
    kind: str  # a terminal's name, or COMMENT, BLOCK, HEADER, INDEX or NEGATION
    span: Span
    newlines: int  # between the item before and this one
    spread: bool = False  # of a bracket: whether a line ends directly inside it


def items(source: Source) -> list[Item]:
    """The source must parse."""
    found: list[Item] = []
    brackets: list[Item] = []
    position, before = 0, ""

    def add(kind: str, span: Span) -> None:
        found.append(
            Item(kind, span, source.text.count("\n", found[-1].span.end, span.start) if found else 0)
        )
        if brackets and found[-1].newlines:
            brackets[-1].spread = True

    for token, starts_statement, starts_set in _tokens(source):
        for comment in _COMMENT.finditer(source.text, position, token.span.start):
            add("COMMENT", Span(source, *comment.span()))
        if token.type != END:
            position, before = token.span.end, _kind(token.type, before, starts_statement, starts_set)
            add(before, token.span)
        if token.type in CLOSERS:
            brackets.pop()
        elif before in OPENERS:
            brackets.append(found[-1])
    return found


def _kind(terminal: str, before: str, starts_statement: bool, starts_set: bool) -> str:
    """Tells apart the uses of one sign."""
    if terminal == "REFERENCE" and starts_statement:
        return "VERB"
    if terminal == "LPAR" and starts_set:
        return "HEADER"
    if before in VALUE_ENDS:
        return {"LBRACE": "BLOCK", "LSQB": "INDEX"}.get(terminal, terminal)
    return "NEGATION" if terminal == "MINUS" else terminal


def _tokens(source: Source) -> Iterator[tuple[Piece, bool, bool]]:
    """Each token, with whether a statement, and whether a feature set, could start there."""
    lark, scanner = _machinery()
    parser: Any = lark.parse_interactive(start="script")
    region, position = Span(source, 0, len(source.text)), 0
    while True:
        choices = parser.choices()
        token = scanner.next_token(region, position, parser.parser_state.position, choices)
        yield token, "VERB" in choices, END in choices
        if token.type == END:
            return
        parser.parser_state.feed_token(token)
        position = token.span.end
