"""Where the parser stopped, in terms that a message can use."""

import re
from typing import NamedTuple

from aro.errors import Span, shorten
from aro.syntax.tokens import END, Piece

CLOSERS = {"(": ")", "[": "]", "{": "}"}

# After one of these a brace opens a block; anywhere else it opens an object.
VALUE_ENDS = {
    *("REFERENCE", "NAME", "MEMBER", "NUMBER", "REGEX", "STRING", "RAW_STRING", "LONG_STRING"),
    *("TRUE", "FALSE", "NULL", "NIL", "NONE", "EXISTS", "OTHERWISE", "RPAR", "RSQB", "RBRACE"),
}


class Bracket(NamedTuple):
    span: Span
    heading: list[Piece] | None  # for a block, the tokens that lead up to it


class ErrorContext:
    def __init__(self, taken: list[Piece], found: Piece, expected: set[str], region: Span) -> None:
        self.taken = taken
        self.found = found
        self.expected = expected
        self.region = region
        self.at_end = found.type == END
        self.text = found.span.text
        self.rest = region.source.text[found.span.start : region.end]
        self.previous = taken[-1] if taken else Piece(END, None, self.span(region.start, region.start))
        self.statement: list[Piece] = []  # the tokens of the unfinished statement or header
        self.brackets: list[Bracket] = []  # still open, outermost first
        self.misclosed: Bracket | None = None  # the first block whose `}` is indented as an outer one's
        for token in taken:
            self._follow(token)

    def span(self, start: int, end: int) -> Span:
        return Span(self.region.source, start, end)

    def ahead(self, length: int) -> Span:
        return self.span(self.found.span.start, self.found.span.start + length)

    @property
    def shown(self) -> str:
        if self.at_end:
            return "the closing `}`" if self.in_string else "the end of the script"
        return "the full stop" if self.text == "." else f"`{shorten(self.text.splitlines()[0], 30)}`"

    @property
    def in_string(self) -> bool:
        return self.region.start > 0

    @property
    def on_new_line(self) -> bool:
        return "\n" in self.span(self.previous.span.end, self.found.span.start).text

    @property
    def words(self) -> list[str]:
        """The statement so far and the token that stopped it, in lower case."""
        return [token.span.text.lower() for token in (*self.statement, self.found)]

    @property
    def first(self) -> Piece:
        return self.statement[0] if self.statement else self.found

    def _follow(self, token: Piece) -> None:
        before = self.statement[-1].type if self.statement else None
        self.statement.append(token)
        if token.type == "LBRACE" and before in VALUE_ENDS:
            self.brackets.append(Bracket(token.span, self.statement[:-1]))
            self.statement = []
        elif token.type in ("LPAR", "LSQB", "LBRACE"):
            self.brackets.append(Bracket(token.span, None))
        elif token.type in ("RPAR", "RSQB", "RBRACE"):
            opened = self.brackets.pop()
            if opened.heading:
                self.statement = []
                if not self.misclosed and _indent(token.span) < _indent(opened.heading[0].span):
                    self.misclosed = opened
        elif token.type in ("STOP", "PATH"):
            self.statement = []


def _indent(span: Span) -> int:
    line_start = span.start - span.column + 1
    blank = re.compile(r"[^\S\n]*").match(span.source.text, line_start)
    return len(blank[0].expandtabs(4)) if blank else 0
