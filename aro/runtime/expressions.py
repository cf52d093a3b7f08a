"""Turns an expression into a function of the frame."""

from collections.abc import Callable

from aro.errors import AroError, Span, shorten
from aro.partial_reads import measured, searched
from aro.program import VARIES, constant, is_repository
from aro.runtime.frame import Frame, Repository
from aro.runtime.operators import OPERATORS, Operator, in_range, number
from aro.syntax import nodes
from aro.syntax.nodes import Expression, Reference
from aro.values import TYPE_TESTS, Missing, Unreadable, Value, describe, field, plain, text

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
                parts = [self.text_of(part) for part in node.parts]
                return lambda frame: "".join([part(frame) for part in parts])
            case nodes.ListOf():
                items = [self.compile(item) for item in node.items]
                return lambda frame: [item(frame) for item in items]
            case nodes.ObjectOf() if any(pair.computed for pair in node.pairs):
                return self._computed_object(node)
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
        name = node.field and ".".join(nodes.field_path(node.field) or [constant(node.field)])
        return lambda frame: {"function": node.function.text, "field": name}

    def text_of(self, node: Expression) -> Evaluate:
        """A part of `${...}` or `++`. Null adds nothing, and is counted."""
        part = self.compile(node)
        if type(node) is nodes.Literal and type(node.value) is str:
            return part

        def evaluate(frame: Frame) -> str:
            if (value := part(frame)) is not None:
                return text(value)
            frame.work.effects.notes.append(f"nulls left out of the text at {node.span}")
            return ""

        return evaluate

    def _optional(self, node: Expression) -> Evaluate:
        """The left side of `or`. A missing field there is null, since the script gives a fallback."""
        if type(node) is nodes.Binary and node.operator == "or":
            return logical("or", self._optional(node.left), self._optional(node.right))
        read = self.compile(node)

        def evaluate(frame: Frame) -> Value:
            try:
                return read(frame)
            except Missing:
                return None

        return evaluate if type(node) in (Reference, nodes.Member) else read

    def _computed_object(self, node: nodes.ObjectOf) -> Evaluate:
        keys = [pair.computed or nodes.Literal(pair.key.span, pair.key.text) for pair in node.pairs]
        pairs = [
            (_applied_with(_key, self.compile(key), None, key.span), self.compile(pair.value), key.span)
            for key, pair in zip(keys, node.pairs, strict=True)
        ]

        def evaluate(frame: Frame) -> Value:
            built: dict[str, Value] = {}
            for key, value, span in pairs:
                if (name := key(frame)) in built:
                    raise AroError(f"this object would have the key `{shorten(name)}` twice", span=span)
                built[name] = value(frame)
            return built

        return evaluate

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
        if node.operator == "or":
            return logical("or", self._optional(node.left), self.compile(node.right))
        if node.operator == "++":
            return _applied(OPERATORS["++"], self.text_of(node.left), self.text_of(node.right), node.span)
        left, right = self.operand(node.left, node), self.operand(node.right, node)
        if node.operator == "and":
            return logical(node.operator, left, right)
        if (fixed := constant(node.right)) is not VARIES:
            return _applied_with(OPERATORS[node.operator], left, fixed, node.span)
        return _applied(OPERATORS[node.operator], left, right, node.span)


class _Logged(Expressions):
    """Log is for seeing what is there, so its text shows null."""

    def text_of(self, node: Expression) -> Evaluate:
        part = self.compile(node)
        return lambda frame: text(part(frame))


compile_expression = Expressions().compile
compile_logged = _Logged().compile


def abridged(node: Expression) -> Evaluate | None:
    """For the bare name of a repository, a lazy view of its records."""
    if type(node) is Reference and is_repository(node.name) and not node.qualifier:
        return lambda frame: Repository(node.name, frame).abridged()
    return None


def logical(operator: str, left: Evaluate, right: Evaluate) -> Evaluate:
    if operator == "and":
        return lambda frame: bool(left(frame) and right(frame))
    return lambda frame: left(frame) or right(frame)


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


def _key(value: Value, _: None) -> str:
    if value is None:
        raise Unreadable("null cannot be a key", 'Give it a fallback, as in [<name> or "unknown"].')
    if type(plain(value)) in (list, dict):
        raise AroError(f"{describe(value)} cannot be a key")
    return text(value)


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
