"""The places where a script reads only part of a list, so that the whole need never be in memory."""

from aro.registry import Entry
from aro.syntax.nodes import (
    Action,
    Binary,
    Exists,
    Expression,
    Literal,
    Member,
    Node,
    Reference,
    TypeTest,
    Unary,
)
from aro.values.abridged import END_INDEXES, ENDS, SIZES

_PARTS = (*SIZES, *ENDS)


def measured(node: Node) -> Expression | None:
    """The operand of which an expression needs only the size, the first item or the last."""
    match node:
        case Reference(qualifier=qualifier) if qualifier and _names_part(node):
            return node
        case TypeTest() if node.type.text.lower() == "empty":
            return node.operand
        case Unary(operator="not") | Exists():
            return node.operand
        case Member(key=Literal(value=key)) if key in _PARTS or (
            type(key) is int and str(key) in END_INDEXES
        ):
            return node.target
        case Member(key=Unary(operator="-", operand=Literal(value=int(1)))):
            return node.target
    return None


def measures_object(action: Action, first_stage: Entry) -> bool:
    """The same for a statement's second noun."""
    if first_stage.name == "Extract":
        return type(action.result) is Reference and _names_part(action.result)
    return first_stage.name == "length"


def searched(node: Node) -> Expression | None:
    """The operand in which an expression looks for one item."""
    match node:
        case Binary(operator="contains"):
            return node.left
        case Binary(operator="in" | "not in"):
            return node.right
    return None


def _names_part(node: Reference) -> bool:
    qualifier = node.qualifier
    return bool(
        qualifier and (qualifier.text if qualifier.quoted else qualifier.text.split(".")[0]) in _PARTS
    )
