"""Builds references, collections and operators."""

from aro.errors import Span, shorten
from aro.syntax import literals
from aro.syntax.nodes import (
    Binary,
    Exists,
    Expression,
    ListOf,
    Literal,
    Member,
    ObjectOf,
    Pair,
    Qualifier,
    Reference,
    Regex,
    Template,
    TypeTest,
    Unary,
    Word,
    walk,
)
from aro.syntax.tokens import mistake, part

_LOGICAL = {"and", "or"}
_COMPARISONS = {"==", "!=", "<", ">", "<=", ">=", "contains", "matches"}


def reference(span: Span, word: Word) -> Reference:
    name, colon, rest = word.text[1:-1].partition(":")
    if not colon:
        return Reference(span, name.strip())
    text = rest.strip()
    start = len(word.text) - 1 - len(rest.lstrip())
    return Reference(span, name.strip(), _qualifier(Word(part(span, start, start + len(text)), text)))


def _qualifier(word: Word) -> Qualifier:
    if word.text[0] not in "\"'":
        return Qualifier(word.span, "".join(word.text.split()))
    build = literals.string if word.text[0] == '"' else literals.raw_string
    return Qualifier(word.span, literals.fixed_text(build(word.span, word), "a qualifier"), quoted=True)


def bare_name(span: Span, word: Word) -> Reference:
    return Reference(span, word.text, bare=True)


def group(span: Span, _open: Word, inner: Expression, _close: Word) -> Expression:
    return inner


def list_of(span: Span, *parts: Expression | Word) -> ListOf:
    return ListOf(span, tuple(item for item in parts if not isinstance(item, Word)))


def pair(span: Span, key: Word | Literal | Template, _colon: Word, value: Expression) -> Pair:
    if not isinstance(key, Word):
        key = Word(key.span, literals.fixed_text(key, "a key"))
    return Pair(span, key, value)


def computed_pair(
    span: Span, _open: Word, key: Expression, _close: Word, _colon: Word, value: Expression
) -> Pair:
    return Pair(span, Word(key.span, ""), value, key)


def object_of(span: Span, *parts: Pair | Word) -> ObjectOf:
    pairs = tuple(each for each in parts if isinstance(each, Pair))
    by_key: dict[str, Pair] = {}
    for each in pairs:
        if not each.computed and (first := by_key.setdefault(each.key.text, each)) is not each:
            raise mistake(
                f"This object has the key `{shorten(each.key.text)}` twice.",
                each.key.span,
                f"Rename or remove one of them. The first is on line {first.span.line}.",
            )
    return ObjectOf(span, pairs)


def member(span: Span, target: Expression, dotted: Word) -> Member:
    return Member(span, target, Literal(part(dotted.span, 1, len(dotted.text)), dotted.text[1:]))


def index(span: Span, target: Expression, _open: Word, key: Expression, _close: Word) -> Member:
    return Member(span, target, key)


def exists(span: Span, operand: Expression, _exists: Word) -> Exists:
    return Exists(span, operand)


def unary(span: Span, operator: Word, operand: Expression) -> Unary:
    return Unary(span, operator.text.lower(), operand)


def binary(span: Span, left: Expression, operator: Word, right: Expression) -> Binary:
    return Binary(span, "==" if operator.text == "=" else operator.text.lower(), left, right)


def not_in(span: Span, left: Expression, _not: Word, _in: Word, right: Expression) -> Binary:
    return Binary(span, "not in", left, right)


def is_value(span: Span, left: Expression, copula: Word, right: Expression) -> Expression:
    if isinstance(right, Reference) and right.bare and right.span.end == span.end:
        return is_type(span, left, copula, None, Word(right.span, right.name))
    return Binary(span, "!=" if _negates(copula) else "==", left, right)


def is_type(span: Span, operand: Expression, copula: Word, _article: Word | None, name: Word) -> Expression:
    if name.text.lower() != "defined":
        return TypeTest(span, operand, name, _negates(copula))
    test = Exists(span, operand)
    return Unary(span, "not", test) if _negates(copula) else test


def _negates(copula: Word) -> bool:
    return copula.text.lower() != "is"


def logical(span: Span, left: Expression, operator: Word, right: Expression) -> Binary:
    """In `<n> == 1 or 2`, the lone literal borrows the subject and operator before it."""
    lone = isinstance(right, Regex) or (isinstance(right, Literal) and not isinstance(right.value, bool))
    unbracketed = left.span.start == span.start and right.span.end == span.end
    if lone and unbracketed and (comparison := _last_comparison(left)):
        # Repeating a subject that repeats its own would double the tree at each level.
        if any(isinstance(node, Binary) and node.operator in _LOGICAL for node in walk(comparison.left)):
            raise mistake(
                "It is unclear what this is compared with.", right.span, "Write the comparison in full."
            )
        right = Binary(right.span, comparison.operator, comparison.left, right)
    return binary(span, left, operator, right)


def _last_comparison(node: Expression) -> Binary | None:
    while isinstance(node, Binary) and node.operator in _LOGICAL and node.right.span.end == node.span.end:
        node = node.right
    return node if isinstance(node, Binary) and node.operator in _COMPARISONS else None
