"""A contextual lexer over the grammar's terminals.

Lark's own compiles one large regex for each parser state, which takes longer than a short script's whole
run. This one compiles each terminal once, and looks keywords up as whole words.
"""

import re
from collections.abc import Callable, Container

from aro.errors import Span
from aro.syntax.nodes import Word
from aro.syntax.tables import Tables
from aro.syntax.tokens import END, UNKNOWN, Piece

# A terminal's name, or None for the keywords and signs, with the function that matches it.
Attempt = tuple[str | None, Callable[[str, int, int], re.Match[str] | None]]

_SELF_EVIDENT = ("REFERENCE", "LONG_STRING", "STRING", "RAW_STRING", "NUMBER", "NAME")


class Scanner:
    def __init__(self, tables: Tables) -> None:
        self._literals = tables.literals
        self._patterns = tables.patterns
        long_signs = [re.escape(text) for text in self._literals if len(text) > 1 and not text.isalpha()]
        self._lexeme = re.compile("|".join([self._patterns["NAME"][0], *long_signs, "."]))
        self._blank = self._compile("BLANK")
        self._attempts: dict[int, list[Attempt]] = {}

    def next_token(self, region: Span, position: int, state: int, acceptable: Container[str]) -> Piece:
        """The token at `position`, among those that the parser can take in its present state."""
        text, end = region.source.text, region.end
        if blank := self._blank.match(text, position, end):
            position = blank.end()
        if position == end:
            return _token(END, region, end, end)
        attempts = self._attempts.get(state) or self._attempts.setdefault(state, self._plan(acceptable))
        for name, match in attempts:
            if found := match(text, position, end):
                name = name or self._literals.get(found[0].lower(), UNKNOWN)
                if name in acceptable:
                    return _token(name, region, position, found.end())
        lexeme = self._lexeme.match(text, position, end)
        return _token(UNKNOWN, region, position, lexeme.end() if lexeme else end)

    def any_token(self, region: Span, position: int) -> Piece:
        """What a reader would see at `position`, whatever the parser expects."""
        token = self.next_token(region, position, -1, ())
        for name in _SELF_EVIDENT:
            if found := self._compile(name).match(region.source.text, token.span.start, region.end):
                return _token(name, region, *found.span())
        return token

    def _plan(self, acceptable: Container[str]) -> list[Attempt]:
        early: list[Attempt] = []
        late: list[Attempt] = []
        for name, (_, priority) in self._patterns.items():
            if name in acceptable:
                (early if priority else late).append((name, self._compile(name).match))
        return [*early, (None, self._lexeme.match), *late]

    def _compile(self, name: str) -> re.Pattern[str]:
        return re.compile(self._patterns[name][0])


def _token(name: str, region: Span, start: int, end: int) -> Piece:
    span = Span(region.source, start, end)
    return Piece(name, Word(span, region.source.text[start:end]), span)
