"""The syntax tree. It knows the shapes of statements, and no verb."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from aro.errors import Span


class Node(Struct, frozen=True, gc=False):
    span: Span


class Word(Node, frozen=True):
    """A verb, preposition, key or loop variable, as written."""

    text: str


class Qualifier(Node, frozen=True):
    """What follows the colon in `<name: qualifier>`: `a.b`, `trim|number`, `+2d`, `0,2`, `List<Row>`."""

    text: str  # without white space, or a quoted qualifier's value
    quoted: bool = False


# Expressions


class Literal(Node, frozen=True):
    value: str | int | float | bool | None


class Template(Node, frozen=True):
    """A string with `${...}` in it."""

    parts: tuple["Expression", ...]


class Regex(Node, frozen=True):
    pattern: str
    flags: str


class ListOf(Node, frozen=True):
    items: tuple["Expression", ...]


class Pair(Node, frozen=True):
    key: Word  # its text is empty if the key is computed
    value: "Expression"
    computed: "Expression | None" = None  # the `k` of `[k]: value`


class ObjectOf(Node, frozen=True):
    pairs: tuple[Pair, ...]


class Reference(Node, frozen=True):
    """`<name>`, `<name: qualifier>`, or a bare word."""

    name: str
    qualifier: Qualifier | None = None
    bare: bool = False


class Member(Node, frozen=True):
    """`target.name` and `target[key]`."""

    target: "Expression"
    key: "Expression"


class Unary(Node, frozen=True):
    operator: str  # `-` or `not`
    operand: "Expression"


class Binary(Node, frozen=True):
    """`=` and `is` arrive as `==`, `is not` as `!=`; `not in` is one operator."""

    operator: str
    left: "Expression"
    right: "Expression"


class TypeTest(Node, frozen=True):
    """`operand is [not] [a] Type`, and `is empty`."""

    operand: "Expression"
    type: Word
    negated: bool


class Exists(Node, frozen=True):
    """`operand exists`, and `operand is defined`."""

    operand: "Expression"


class Aggregate(Node, frozen=True):
    """`count()` or `sum(<field>)`, after `with`."""

    function: Word
    field: "Expression | None"  # a name, quoted text or `<item>["text"]`


Expression = (
    Literal
    | Template
    | Regex
    | ListOf
    | ObjectOf
    | Reference
    | Member
    | Unary
    | Binary
    | TypeTest
    | Exists
    | Aggregate
)


# Statements


class Action(Node, frozen=True):
    """`Verb the <result> from the <object>`, and its clauses."""

    verb: Word  # `Application.Name` is one word
    result: Expression
    preposition: Word
    object: Expression
    article: bool = False  # whether one stands before the object
    unit: Word | None = None
    argument: Expression | None = None  # `with`, `matching`
    to: Expression | None = None
    where: Expression | None = None
    by: Expression | None = None
    manner: Word | None = None  # `ascending`, `descending`, `recursively`
    default: Expression | None = None
    when: Expression | None = None


class Pipeline(Node, frozen=True):
    stages: tuple[Action, ...]


class Case(Node, frozen=True):
    pattern: Expression | None  # None for `_` and `otherwise`
    where: Expression | None
    body: "Block"


class Match(Node, frozen=True):
    """Also a `when` block, whose cases have a `where` and no pattern."""

    subject: Expression
    cases: tuple[Case, ...]


class ForEach(Node, frozen=True):
    item: Word
    index: Word | None
    items: Expression
    where: Expression | None
    body: "Block"
    parallel: bool = False
    concurrency: int | None = None


class ForRange(Node, frozen=True):
    item: Word
    start: Expression
    stop: Expression
    body: "Block"


class While(Node, frozen=True):
    condition: Expression
    body: "Block"


class Break(Node, frozen=True):
    when: Expression | None = None


class Publish(Node, frozen=True):
    alias: Word
    value: Reference


Statement = Action | Pipeline | Match | ForEach | ForRange | While | Break | Publish
Block = tuple[Statement, ...]


class PayloadFilter(Node, frozen=True):
    """One `field:a,b` of `Foo Handler<field:a,b;other:c>`."""

    field: str
    values: tuple[str, ...]


class FeatureSet(Node, frozen=True):
    """`(name: activity takes <x>) when guard { body }`. The span is that of the header."""

    name: str
    activity: str  # its words, one space apart, without `takes` and filters
    takes: tuple[Reference, ...]
    filters: tuple[PayloadFilter, ...]
    guard: Expression | None
    body: Block


class Script(Node, frozen=True):
    imports: tuple[Word, ...]
    feature_sets: tuple[FeatureSet, ...]


def children(node: Node) -> Iterator[Node]:
    for name in node.__struct_fields__[1:]:
        value = getattr(node, name)
        if isinstance(value, Node):
            yield value
        elif type(value) is tuple:
            yield from (item for item in value if isinstance(item, Node))


def walk(*roots: Node) -> Iterator[Node]:
    """The roots and all below them, in source order."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed([*children(node)])


def transformed(tree: Expression, change: Callable[[Any], Any]) -> Expression:
    """A copy in which `change` has replaced each node, from the leaves up."""

    def rebuilt(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(rebuilt, value))
        if not isinstance(value, Node):
            return value
        fields = {name: rebuilt(getattr(value, name)) for name in value.__struct_fields__[1:]}
        return change(replace(value, **fields))

    result: Expression = rebuilt(tree)
    return result


def field_path(node: Expression) -> list[str] | None:
    """The name and the fields of `<a: b.c>` or `<a>["b"].c`."""
    match node:
        case Reference(qualifier=None):
            return [node.name]
        case Reference(qualifier=Qualifier(text=text, quoted=quoted)):
            return [node.name, *([text] if quoted else text.split("."))]
        case Member(key=Literal(value=str(key))) if path := field_path(node.target):
            return [*path, key]
    return None


def meaning(tree: Node) -> list[object]:
    """All of a tree but its spans, so comments and layout make no difference."""

    def outline(value: object) -> object:
        if type(value) is tuple:
            return [outline(part) for part in value]
        return None if isinstance(value, Node) else repr(value)

    return [
        (type(node).__name__, [outline(getattr(node, field)) for field in node.__struct_fields__[1:]])
        for node in walk(tree)
    ]
