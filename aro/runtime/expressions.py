"""Turns an expression into a function of the frame."""

from collections.abc import Callable

from aro.errors import AroError, Span
from aro.partial_reads import measured, searched
from aro.program import VARIES, constant, is_repository
from aro.runtime.frame import Frame, Repository
from aro.runtime.operators import OPERATORS, Operator, in_range, number
from aro.syntax import nodes
from aro.syntax.nodes import Expression, Reference
from aro.values import TYPE_TESTS, Missing, Value, field, text

Evaluate = Callable[[Frame], Value]


def placed(error: AroError, span: Span) -> AroError:
    """Give an error this span, unless it already has a more precise one."""
    error.span = error.span or span
    return error


def path_of(node: Reference) -> list[str]:
    qualifier = node.qualifier
    return [] if not qualifier else [qualifier.text] if qualifier.quoted else qualifier.text.split(".")


def follow(value: Value, path: list[str]) -> Value:
    for key in path:
        value = field(value, key)
    return value


class Expressions:
    def compile(self, node: Expression) -> Evaluate:
        if (value := constant(node)) is not VARIES:
            return lambda frame: value
        match node:
            case Reference():
                return self.reference(node)
            case nodes.Binary():
                return self.binary(node)
            case nodes.Template():
                parts = [self.compile(part) for part in node.parts]
                return lambda frame: "".join([text(part(frame)) for part in parts])
            case nodes.ListOf():
                items = [self.compile(item) for item in node.items]
                return lambda frame: [item(frame) for item in items]
            case nodes.ObjectOf():
                return _object([(pair.key.text, self.compile(pair.value)) for pair in node.pairs])
            case nodes.Member():
                return _applied(field, self.operand(node.target, node), self.compile(node.key), node.span)
            case nodes.Unary(operator="not"):
                operand = self.operand(node.operand, node)
                return lambda frame: not operand(frame)
            case nodes.Unary():
                return _applied_with(_negate, self.compile(node.operand), None, node.span)
            case nodes.TypeTest():
                test, tested = TYPE_TESTS[node.type.text.lower()], self.operand(node.operand, node)
                return lambda frame: test(tested(frame)) != node.negated
            case nodes.Exists():
                return _exists(self.operand(node.operand, node))
        assert type(node) is nodes.Aggregate
        keys = [node.field.name, *path_of(node.field)] if node.field else []
        return lambda frame: {"function": node.function.text, "field": ".".join(keys) or None}

    def operand(self, node: Expression, parent: Expression) -> Evaluate:
        """A repository is not loaded whole for an operator that needs little of it."""
        in_part = node is measured(parent) or node is searched(parent)
        return (in_part and abridged(node)) or self.compile(node)

    def reference(self, node: Reference) -> Evaluate:
        name, path, span = node.name, path_of(node), node.span
        if name == "parameter" and node.qualifier:
            return _parameter(node.qualifier.text, span)
        if is_repository(name) and path in (["count"], ["length"]):
            return lambda frame: Repository(name, frame).count

        def variable(frame: Frame) -> Value:
            scope: Frame | None = frame  # as `Frame.owner`, but two calls cheaper
            while scope:
                if name in scope.variables:
                    return scope.variables[name]
                scope = scope.caller
            try:
                return frame.lookup(name)
            except AroError as error:
                raise placed(error, span) from None

        evaluate = (measured(node) and abridged(Reference(span, name))) or variable
        for key in path:
            evaluate = _applied_with(field, evaluate, key, span)
        return evaluate

    def binary(self, node: nodes.Binary) -> Evaluate:
        left, right = self.operand(node.left, node), self.operand(node.right, node)
        if node.operator in ("and", "or"):
            return logical(node.operator, left, right)
        if (fixed := constant(node.right)) is not VARIES:
            return _applied_with(OPERATORS[node.operator], left, fixed, node.span)
        return _applied(OPERATORS[node.operator], left, right, node.span)


compile_expression = Expressions().compile


def abridged(node: Expression) -> Evaluate | None:
    """For the bare name of a repository, a stand-in for its records."""
    if type(node) is Reference and is_repository(node.name) and not node.qualifier:
        return lambda frame: Repository(node.name, frame).abridged()
    return None


def logical(operator: str, left: Evaluate, right: Evaluate) -> Evaluate:
    if operator == "and":
        return lambda frame: bool(left(frame) and right(frame))
    return lambda frame: bool(left(frame) or right(frame))


def _object(pairs: list[tuple[str, Evaluate]]) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        built = {}
        for key, value in pairs:  # a comprehension would cost a call
            built[key] = value(frame)
        return built

    return evaluate


def _applied(apply: Operator, left: Evaluate, right: Evaluate, span: Span) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        try:
            return apply(left(frame), right(frame))
        except AroError as error:
            raise placed(error, span) from None

    return evaluate


def _applied_with(apply: Operator, left: Evaluate, fixed: Value, span: Span) -> Evaluate:
    """Most right operands are constants, and a call to fetch one costs as much as the operation."""

    def evaluate(frame: Frame) -> Value:
        try:
            return apply(left(frame), fixed)
        except AroError as error:
            raise placed(error, span) from None

    return evaluate


def _negate(value: Value, _: None) -> Value:
    return in_range(-number(value, "negate"))


def _exists(operand: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> bool:
        try:
            operand(frame)
        except Missing:
            return False
        return True

    return evaluate


def _parameter(name: str, span: Span) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        if name not in frame.run.parameters:
            raise Missing(f"--{name} was not given", f"Add --{name} VALUE, or give it a `default`.", span)
        return frame.run.parameters[name]

    return evaluate
