"""Builds imports, feature sets and their headers."""

from msgspec.structs import replace

from aro.errors import Span
from aro.syntax.actions import bare_name_mistake
from aro.syntax.nodes import Block, Expression, FeatureSet, PayloadFilter, Reference, Word


def import_line(span: Span, _import: Word, path: Word) -> Word:
    return path


def title(span: Span, *words: Word) -> tuple[Word, ...]:
    return words


def payload_filter(span: Span, field: Word, _colon: Word, *parts: Word) -> PayloadFilter:
    return PayloadFilter(span, field.text, tuple(value.text for value in parts[::2]))


def filters(span: Span, *parts: PayloadFilter | Word) -> tuple[PayloadFilter, ...]:
    return tuple(each for each in parts if isinstance(each, PayloadFilter))


def takes(span: Span, *parts: Reference | Word) -> tuple[Reference, ...]:
    return tuple(each for each in parts if isinstance(each, Reference))


def header(
    span: Span,
    _open: Word,
    name: tuple[Word, ...],
    _colon: Word,
    activity: tuple[Word, ...],
    filters: tuple[PayloadFilter, ...] | None,
    takes: tuple[Reference, ...] | None,
    _close: Word,
) -> FeatureSet:
    if len(activity) > 2 and activity[-2].text == "takes":
        raise bare_name_mistake(activity[-1].span)
    return FeatureSet(span, _joined(name), _joined(activity), takes or (), filters or (), None, ())


def feature_set(span: Span, header: FeatureSet, guard: Expression | None, body: Block) -> FeatureSet:
    return replace(header, guard=guard, body=body)


def _joined(words: tuple[Word, ...]) -> str:
    return " ".join(word.text for word in words)
