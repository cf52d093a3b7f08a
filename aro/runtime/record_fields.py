"""The fields of the current record, in clauses that are evaluated once for each record."""

from msgspec.structs import replace

from aro.runtime.expressions import path_of
from aro.runtime.operators import COMPARISONS
from aro.syntax.nodes import (
    Binary,
    Exists,
    Expression,
    Literal,
    Member,
    Qualifier,
    Reference,
    TypeTest,
    Unary,
    transformed,
)
from aro.values import Fields, Missing, Value, field, has_field
from aro.values.numerals import as_number

# Names that no script can write.
RECORD = "#record"  # the record itself: `"Unit price"` becomes `<#record: "Unit price">`
ITEM = "#item"  # `<item>`: the record's field of that name, or else the record itself
_ARITHMETIC = ("+", "-", "*", "/", "%")


def row_field(row: Value, name: str) -> Value:
    """A scalar has one field, itself, under the name `value` or `item`."""
    if type(row) is dict and name in row:
        return row[name]
    if name in (RECORD, ITEM):
        return field(row, "item") if name == ITEM and has_field(row, "item") else row
    if isinstance(row, Fields):
        return field(row, name)
    if type(row) is not dict and name in ("value", "item"):
        return row
    raise Missing(f"the record has no field `{name}`")


def written_name(name: str) -> str:
    return "item" if name == ITEM else name


def as_written(node: Reference) -> Reference:
    """The reference to a variable of the same name."""
    return replace(node, name="item") if type(node) is Reference and node.name == ITEM else node


def quoted_name(node: Expression) -> str | None:
    """The text of a field name that was written in quotes."""
    return path_of(node)[0] if type(node) is Reference and node.name == RECORD else None


def with_fields(where: Expression) -> Expression:
    """A `where` clause in which `"Unit price"` and `<item>["Unit price"]` have become references."""
    return _test(transformed(where, _indexed_item))


def with_item(expression: Expression) -> Expression:
    """An expression in which every `<item>` is the current record."""
    return transformed(expression, lambda node: replace(node, name=ITEM) if _is_item(node) else node)


def _is_item(node: object) -> bool:
    return type(node) is Reference and node.name == "item"


def _indexed_item(node: Expression) -> Expression:
    """A lone `<item>` stays a field's name, so that `<item> exists` still tests for that field."""
    match node:
        case Reference(name="item", qualifier=Qualifier()):
            return replace(node, name=ITEM)
        case Member(target=Reference(name="item"), key=Literal(value=str(key))):
            return Reference(node.span, ITEM, Qualifier(node.key.span, key, quoted=True))
        case Member(target=Reference(name="item") as target):
            return replace(node, target=replace(target, name=ITEM))
    return node


def _test(node: Expression) -> Expression:
    match node:
        case Binary(operator="and" | "or"):
            return replace(node, left=_test(node.left), right=_test(node.right))
        case Binary() if node.operator in COMPARISONS:
            return replace(node, left=_subject(node.left))
        case Unary(operator="not"):
            return replace(node, operand=_test(node.operand))
        case TypeTest() | Exists():
            return replace(node, operand=_subject(node.operand))
    return _subject(node)


def _subject(node: Expression) -> Expression:
    """What is tested. Quoted text there is a field."""
    match node:
        case Literal(value=str(name)):
            return Reference(node.span, RECORD, Qualifier(node.span, name, quoted=True))
        case Member():
            return replace(node, target=_subject(node.target))
        case Unary():
            return replace(node, operand=_term(node.operand))
        case Binary() if node.operator in _ARITHMETIC:
            return replace(node, left=_term(node.left), right=_term(node.right))
    return node


def _term(node: Expression) -> Expression:
    return node if type(node) is Literal and as_number(node.value) is not None else _subject(node)
