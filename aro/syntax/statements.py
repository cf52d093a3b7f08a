"""Builds blocks, and control-flow statements."""

from aro.errors import Span
from aro.syntax import expressions
from aro.syntax.actions import Phrase
from aro.syntax.nodes import (
    Block,
    Break,
    Case,
    Expression,
    ForEach,
    ForRange,
    Literal,
    Match,
    Publish,
    Reference,
    Statement,
    While,
    Word,
)
from aro.syntax.tokens import mistake, part


def block(span: Span, *parts: Statement | Word) -> Block:
    return tuple(statement for statement in parts if not isinstance(statement, Word))


def guard(span: Span, _keyword: Word, condition: Expression) -> Expression:
    return condition


def variable(span: Span, word: Word) -> Word:
    named = expressions.reference(span, word)
    if named.qualifier:
        raise mistake("This name cannot have a qualifier.", named.qualifier.span, f"Write <{named.name}>.")
    start = word.text.index(named.name)
    return Word(part(span, start, start + len(named.name)), named.name)


def match(span: Span, _match: Word, subject: Phrase, *parts: Case | Word | None) -> Match:
    return Match(span, subject.value, tuple(each for each in parts if isinstance(each, Case)))


def case(span: Span, _case: Word, pattern: Expression, where: Expression | None, body: Block) -> Case:
    wildcard = isinstance(pattern, Reference) and pattern.bare and pattern.name == "_"
    return Case(span, None if wildcard else pattern, where, body)


def otherwise(span: Span, _otherwise: Word, body: Block) -> Case:
    return Case(span, None, None, body)


def otherwise_when(span: Span, _otherwise: Word, _when: Word, condition: Expression, body: Block) -> Case:
    return Case(span, None, condition, body)


def when_block(span: Span, when: Word, condition: Expression, body: Block, *others: Case | None) -> Match:
    first = Case(span, None, condition, body)
    return Match(span, Literal(when.span, True), (first, *filter(None, others)))


def position(span: Span, _at: Word, name: Word) -> Word:
    return name


def limit(span: Span, _with: Word, setting: Reference) -> tuple[Span, int]:
    digits = setting.qualifier.text if setting.qualifier else ""
    if setting.name.lower() != "concurrency" or not digits.isdecimal() or len(digits) > 9 or not int(digits):
        raise mistake(
            "A loop's only setting is its concurrency, a whole number from 1 up.",
            setting.span,
            "Write it like: with <concurrency: 4>",
        )
    return span, int(digits)


def for_each(
    span: Span,
    parallel: Word | None,
    _for: Word,
    _each: Word,
    item: Word,
    index: Word | None,
    _in: Word,
    items: Phrase,
    limit: tuple[Span, int] | None,
    where: Expression | None,
    body: Block,
) -> ForEach:
    if limit and not parallel:
        raise mistake(
            "Only a parallel loop has a concurrency.", limit[0], "Start it with `parallel for each`."
        )
    return ForEach(span, item, index, items.value, where, body, bool(parallel), limit[1] if limit else None)


def for_range(
    span: Span,
    _for: Word,
    item: Word,
    _from: Word,
    start: Expression,
    _to: Word,
    stop: Expression,
    body: Block,
) -> ForRange:
    return ForRange(span, item, start, stop, body)


def while_loop(span: Span, _while: Word, condition: Expression, body: Block) -> While:
    return While(span, condition, body)


def break_loop(span: Span, _break: Word, when: Expression | None, _stop: Word) -> Break:
    return Break(span, when)


def publish(span: Span, _publish: Word, _as: Word, alias: Word, value: Reference, _stop: Word) -> Publish:
    return Publish(span, alias, value)
