"""Builds `Verb the <result> from the <object>` and its clauses."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from aro.errors import OPERATION_SYNONYMS, LoadError, Span, shorten
from aro.syntax.nodes import (
    Action,
    Aggregate,
    Expression,
    Literal,
    Pipeline,
    Qualifier,
    Reference,
    Word,
    field_path,
)
from aro.syntax.tokens import mistake

# Each clause's field of `Action`, in the order in which they must be written.
CLAUSES = {
    "with": "argument",
    "matching": "argument",
    "to": "to",
    "where": "where",
    "by": "by",
    "ascending": "manner",
    "descending": "manner",
    "recursively": "manner",
    "default": "default",
    "when": "when",
}
_ORDER = list(CLAUSES.values())


class Phrase(NamedTuple):
    value: Expression
    article: bool = False


def phrase(span: Span, article: Word | None, value: Expression) -> Phrase:
    return Phrase(value, article is not None)


def aggregate(span: Span, function: Word, _open: Word, field: Expression | None, _close: Word) -> Phrase:
    if field and not field_path(field) and not (type(field) is Literal and type(field.value) is str):
        raise call_mistake(function.span)
    return Phrase(Aggregate(span, function, field))


def verb(span: Span, word: Word) -> Word:
    return word


def as_type(span: Span, _as: Word, name: Word) -> Qualifier:
    return Qualifier(name.span, name.text.replace(" ", ""))


def clause(span: Span, keyword: Word, content: Phrase | None = None) -> tuple[Word, Expression | Word]:
    return keyword, content.value if content else keyword


def action(
    span: Span,
    verb: Word,
    result: Phrase,
    result_type: Qualifier | None,
    preposition: Word,
    target: Phrase,
    unit: Word | None,
    *clauses: tuple[Word, Expression | Word],
) -> Action:
    if not verb.text[0].isupper():
        capitalised = shorten(verb.text[0].upper() + verb.text[1:])
        raise mistake("A verb starts with a capital letter.", verb.span, f"Write `{capitalised}`.")
    preposition = Word(preposition.span, preposition.text.lower())
    if isinstance(target.value, Aggregate) and preposition.text != "with":
        raise call_mistake(target.value.function.span)
    value = _result(result, result_type)
    return Action(span, verb, value, preposition, target.value, target.article, unit, **_fields(clauses))


def pipeline(span: Span, *parts: Action | Word) -> Action | Pipeline:
    stages = [stage for stage in parts if isinstance(stage, Action)]
    return Pipeline(span, tuple(stages)) if len(stages) > 1 else replace(stages[0], span=span)


def call_mistake(function: Span) -> LoadError:
    name = shorten(function.text)
    operation = OPERATION_SYNONYMS.get(name, name)
    return mistake(
        f"`{name}(...)` looks like a function call, and ARO has none.",
        function,
        f"Name the operation in a statement: Compute the <result: {operation}> from <value>.",
    )


def bare_name_mistake(span: Span) -> LoadError:
    name = "-".join(shorten(span.text).split()).replace(":-", ": ")
    return mistake("A name needs angle brackets here.", span, f"Write <{name}>.")


def _result(result: Phrase, result_type: Qualifier | None) -> Expression:
    value = result.value
    if result.article and isinstance(value, Reference) and value.bare:
        raise bare_name_mistake(value.span)
    if result_type is None:
        return value
    if not isinstance(value, Reference):
        raise mistake(
            "Only a name can be given a type with `as`.", value.span, "Write it like <total> as Float."
        )
    return value if value.qualifier else replace(value, qualifier=result_type)  # a type converts nothing


def _fields(clauses: tuple[tuple[Word, Expression | Word], ...]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    keywords: dict[str, str] = {}
    for keyword, value in clauses:
        name = keyword.text.lower()
        field = CLAUSES[name]
        if field in fields:
            raise mistake(
                f"This statement already has a `{keywords[field]}` clause.",
                keyword.span,
                "Join the conditions with `and`." if name in ("where", "when") else "Keep only one of them.",
            )
        for earlier in fields:
            if _ORDER.index(earlier) > _ORDER.index(field):
                raise mistake(
                    f"`{name}` must come before `{keywords[earlier]}`.",
                    keyword.span,
                    "Clauses go in this order: with, to, where, by, default, when.",
                )
        fields[field], keywords[field] = value, name
    return fields
