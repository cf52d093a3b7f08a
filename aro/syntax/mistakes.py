"""Says, in a beginner's words, why the parser stopped."""

from aro.diagnostics import Diagnostic, Span
from aro.syntax.tokens import Piece


def explain(taken: list[Piece], found: Piece, expected: set[str], region: Span) -> Diagnostic:
    return Diagnostic(f"`{found.span.text}` does not belong here.", found.span)
