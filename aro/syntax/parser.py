"""Feeds the scanner's tokens to the LALR parser, which builds the tree as it goes."""

from collections.abc import Container, Iterator
from functools import cache
from itertools import islice
from typing import Any

from aro.errors import Diagnostic, LoadError, Source, Span
from aro.syntax.builder import build_for
from aro.syntax.lalr import Build, Parser, UnexpectedToken
from aro.syntax.nodes import FeatureSet, Script, Word
from aro.syntax.scanner import Scanner
from aro.syntax.tables import Tables, load_tables
from aro.syntax.tokens import END, Piece

ParsedToken = tuple[Piece, Container[str]]  # a token, and the terminals that could have stood there

MAX_MISTAKES = 20
_OPENING = Source("", "(a: b) {")


def parse(source: Source) -> Script:
    """The script's tree, or a `LoadError` that explains its mistakes."""
    span = _whole(source)
    try:
        parts = parse_rule("script", span)
    except LoadError as error:
        later = islice(_later_mistakes(error, span), MAX_MISTAKES - 1)
        raise LoadError([*error.diagnostics, *later]) from None
    imports = tuple(part for part in parts if isinstance(part, Word))
    return Script(span, imports, tuple(part for part in parts if isinstance(part, FeatureSet)))


def parse_rule(start: str, region: Span) -> list[Any]:
    """The children of one of the grammar's start rules."""
    return [child.value for child in _read(_parser(start), region, region.start)[0]]


def parsed_tokens(source: Source) -> list[ParsedToken]:
    """A script's tokens, with its end as the last."""
    return _read(_parser("script"), _whole(source), 0)[1]


def _later_mistakes(first: LoadError, script: Span) -> Iterator[Diagnostic]:
    """Each later header and statement is read on its own, so one mistake cannot cause another."""
    from aro.syntax.resuming import fresh_starts

    assert first.span
    reached = first.span.end
    for start, is_statement in fresh_starts(script.text):
        if start < reached:
            continue
        parser = _parser("script")
        if is_statement:
            _read(parser, _whole(_OPENING), 0, until="VERB")
        try:
            last, _ = _read(parser, script, start, until="VERB")[1][-1]
            reached = last.span.end
        except LoadError as error:
            assert error.span
            reached = error.span.end
            yield from error.diagnostics


def _read(
    parser: Parser, region: Span, position: int, until: str | None = None
) -> tuple[Any, list[ParsedToken]]:
    """The start rule's children and the tokens, up to the region's end or to where `until` could stand."""
    scanner = _grammar()[2]
    taken: list[ParsedToken] = []
    choices = parser.choices()
    try:
        while True:
            token = scanner.next_token(region, position, parser.state, choices)
            tree = parser.feed(token)
            taken.append((token, choices))
            if token.type == END or until in (choices := parser.choices()):
                return tree, taken
            position = token.span.end
    except UnexpectedToken:
        from aro.syntax.error_context import ErrorContext
        from aro.syntax.mistakes import explain

        found = scanner.any_token(region, position)
        raise explain(ErrorContext([token for token, _ in taken], found, parser.accepts(), region)) from None


def _whole(source: Source) -> Span:
    return Span(source, 0, len(source.text))


def _parser(start: str) -> Parser:
    tables, builds, _ = _grammar()
    return Parser(tables, builds, start)


@cache
def _grammar() -> tuple[Tables, list[Build], Scanner]:
    tables = load_tables()
    return tables, [build_for(rule.name) for rule in tables.rules], Scanner(tables)
