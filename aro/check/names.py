"""Checks expressions, and the names that they read."""

import re

from aro.check.analysis import Analysis, Parameter, Uses
from aro.check.left_out import refusal
from aro.errors import AroError, Diagnostic, Span, suggest
from aro.program import BUILT_IN, Program, constant, is_repository
from aro.registry import Use
from aro.syntax.nodes import (
    Aggregate,
    Binary,
    Exists,
    Expression,
    FeatureSet,
    Literal,
    Node,
    Reference,
    Regex,
    Template,
    TypeTest,
    children,
)
from aro.values import TYPE_TESTS

_POSITIONS = re.compile(r"\d+(?:[-,]\d+)*")


class Names:
    """The names of one feature set, as they stand at the statement being checked."""

    def __init__(
        self, analysis: Analysis, program: Program, feature_set: FeatureSet, *, rebinds: bool
    ) -> None:
        given = {taken.name: taken.span for taken in feature_set.takes}
        self._rebinds = rebinds
        self.program = program
        self.analysis = analysis
        self.feature_set = feature_set
        self.parameters = analysis.parameters.setdefault(id(feature_set), {})
        self.bound = given  # each with the place that bound it
        self.taken = set(given)  # parameters, which may be bound once more, as by Extract
        self.perhaps: set[str] = set()  # those bound under a `when`
        self.ever: dict[str, Span] = dict(given)
        self.unknown: list[Reference] = []  # another set may yet supply these
        self.updated: list[Reference] = []  # names that are changed before the set has bound them
        self.uses: Uses = {}
        self.changed: dict[str, Span] = {}  # the repositories that it stores into or deletes from
        self.statement: Node | None = None  # the one being checked, if it has a verb
        self.certain = True  # whether the statement always runs
        self.default: Expression | None = None  # of the statement

    def report(self, message: str, node: Node, hint: str | None = None) -> None:
        self.analysis.problems.append(Diagnostic(message, node.span, hint))

    def warn(self, message: str, node: Node, hint: str | None) -> None:
        self.analysis.warnings.append(Diagnostic(message, node.span, hint, "warning"))

    def use(self, use: Use, node: Node) -> None:
        span = (self.statement or node).span
        self.uses.setdefault(use, span)
        self.analysis.uses.setdefault(use, span)

    def bind(self, name: str, node: Node, *, again: bool = False, guarded: bool = False) -> None:
        again = again or self._rebinds
        if name in BUILT_IN - {"now", "metrics"} or is_repository(name):
            self.report(f"<{name}> is built in, and cannot be bound", node, "Choose another name.")
        elif name in self.taken and self.certain:
            self.taken.remove(name)
            self.bound[name] = node.span
        elif name in self.bound and not (again or name[0] == "_" or (guarded and name in self.perhaps)):
            hint = f"It was bound on line {self.bound[name].line}. Choose a new name, such as <new-{name}>."
            hint += f" To change it, write: Update the <{name}> with ..."
            self.report(f"cannot rebind <{name}>: a name keeps its first value", node, hint)
        elif guarded and name not in self.bound:
            self.perhaps.add(name)
        self.bound.setdefault(name, node.span)
        self.ever.setdefault(name, node.span)

    def expression(self, node: Node | None, *, lenient: bool = False) -> None:
        """If `lenient`, a name need not be bound: it may be a record's field, or be tested for."""
        if type(node) is Reference:
            self.reference(node, lenient=lenient)
        elif type(node) is Literal:
            if type(node.value) is str:
                self.analysis.texts.add(node.value)
        elif type(node) is Template:
            self._operands(node.parts, joined=True, lenient=lenient)
        elif type(node) is Binary:
            if node.operator == "or":
                self._alternative(node.left, node.right, lenient=lenient)
                self.expression(node.right, lenient=lenient)
            else:
                self._operands((node.left, node.right), joined=node.operator == "++", lenient=lenient)
            if node.operator == "matches" and type(node.right) is Literal:
                self._pattern(Regex(node.right.span, str(node.right.value), ""))
        elif type(node) is Regex:
            self._pattern(node)
        elif node is not None:
            if type(node) is TypeTest and node.type.text.lower() not in TYPE_TESTS:
                hint = f'To compare with text, quote it: "{node.type.text}". '
                hint += suggest(node.type.text, TYPE_TESTS, "`{}`") or ""
                self.report(f"unknown type `{node.type.text}`", node.type, hint)
            for child in children(node):
                self.expression(child, lenient=lenient or type(node) in (Exists, Aggregate))

    def _alternative(self, node: Expression, stand_in: Expression, *, lenient: bool) -> None:
        """What stands before `or`. A flag that is read there is optional."""
        if type(node) is Binary and node.operator == "or":
            self._alternative(node.left, stand_in, lenient=lenient)
            self._alternative(node.right, stand_in, lenient=lenient)
            return
        default = self.default
        self.default = stand_in if type(node) is Reference else default
        self.expression(node, lenient=lenient)
        self.default = default

    def _operands(self, parts: tuple[Expression, ...], *, joined: bool, lenient: bool) -> None:
        """A literal is a trusted path only at the start of a value: not "/a" in "${name}/a"."""
        for index, part in enumerate(parts):
            if type(part) is not Literal or (joined and not index) or "://" in str(part.value):
                self.expression(part, lenient=lenient)

    def reference(self, node: Reference, *, lenient: bool = False) -> None:
        name, qualifier = node.name, node.qualifier
        self.analysis.names.add(name)
        if qualifier:
            self.positions(node)
        if name == "event" and (not qualifier or qualifier.text == "depth"):
            self.use("depth", node)
        if name == "new-entry":
            self.use("read", node)
        if name in self.bound:
            return
        if name == "parameter":
            self.parameter(qualifier.text if qualifier else None, node, lenient=lenient)
        elif name == "metrics":
            self.use("metrics", node)
            if not (qualifier and qualifier.text in ("table", "short")):
                hint = "Write <metrics: table> or <metrics: short>."
                self.report(refusal("other forms of metrics"), node, hint)
        elif name == "env" and not qualifier:
            self.use("env", node)
        elif is_repository(name):
            self.use("read", node)
        elif name not in BUILT_IN and not lenient:
            self.unknown.append(node)

    def parameter(self, name: str | None, node: Node, *, lenient: bool = False) -> None:
        if name is None:
            self.analysis.reads_any_parameter = True
        elif name not in self.parameters:
            required = self.certain and not lenient and self.default is None
            self.parameters[name] = Parameter(
                node.span, required, self.default.span.text if self.default else None
            )

    def positions(self, node: Reference, source: str | None = None) -> None:
        qualifier = node.qualifier
        if (
            qualifier
            and qualifier.text[:1].isdigit()
            and not qualifier.quoted
            and _POSITIONS.fullmatch(qualifier.text)
        ):
            numbers = [int(number[:18]) for number in re.findall(r"\d+", qualifier.text)]
            source = source or f"<{node.name}>"
            first = ", ".join(f"{source}[{number}]" for number in numbers)
            last = ", ".join(f"{source}[{-number - 1}]" for number in numbers)
            hint = f"Write {first} to count from the first item, or {last} to count from the last."
            self.report("a number cannot be a qualifier", qualifier, hint)

    def _pattern(self, node: Regex) -> None:
        try:
            constant(node)
        except AroError as error:
            self.report(error.message, node, error.hint)
