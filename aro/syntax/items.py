"""A script as a flat list of its tokens and comments."""

import re
from collections.abc import Container

from msgspec import Struct

from aro.errors import Source, Span
from aro.syntax.error_context import VALUE_ENDS
from aro.syntax.parser import parsed_tokens
from aro.syntax.tokens import END

OPENERS = {"BLOCK", "HEADER", "LPAR", "LSQB", "INDEX", "LBRACE"}
CLOSERS = {"RPAR", "RSQB", "RBRACE"}

_COMMENT = re.compile(r"//.*|\(\*[\s\S]*?\*\)")


class Item(Struct):
    kind: str  # a terminal's name, or COMMENT, BLOCK, HEADER, INDEX or NEGATION
    span: Span
    newlines: int  # between the item before and this one
    spread: bool = False  # of a bracket: whether a line ends directly inside it
    has_cases: bool = False  # of a block: whether it is that of a `match`
    follows_brace: bool = False  # the `otherwise` of a `when` stands on the line of the `}` before it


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

    for token, choices in parsed_tokens(source):
        for comment in _COMMENT.finditer(source.text, position, token.span.start):
            add("COMMENT", Span(source, *comment.span()))
        after_brace = before == "RBRACE"
        if token.type != END:
            position, before = token.span.end, _kind(token.type, before, choices)
            add(before, token.span)
        if token.type == "CASE":
            brackets[-1].has_cases = True
        elif token.type == "OTHERWISE":
            found[-1].follows_brace = after_brace and not brackets[-1].has_cases
        elif token.type in CLOSERS:
            brackets.pop()
        elif before in OPENERS:
            brackets.append(found[-1])
    return found


def _kind(terminal: str, before: str, choices: Container[str]) -> str:
    """Tells apart the uses of one sign."""
    if terminal == "REFERENCE" and "VERB" in choices:  # a statement could start here
        return "VERB"
    if terminal == "LPAR" and END in choices:  # a feature set could
        return "HEADER"
    if before in VALUE_ENDS:
        return {"LBRACE": "BLOCK", "LSQB": "INDEX"}.get(terminal, terminal)
    return "NEGATION" if terminal == "MINUS" else terminal
