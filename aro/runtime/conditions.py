"""Header guards, and `where` clauses, in which a name may be a field of the record being tested."""

from aro.errors import AroError
from aro.program import BUILT_IN, is_repository, role
from aro.runtime.expressions import (
    Evaluate,
    Expressions,
    compile_expression,
    follow,
    logical,
    path_of,
    placed,
)
from aro.runtime.frame import Frame
from aro.runtime.operators import COMPARISONS, ORDERINGS, Operator
from aro.runtime.ordering import text_keys
from aro.runtime.record_fields import ITEM, as_written, quoted_name, row_field, with_item, written_name
from aro.shapes import is_number
from aro.syntax.nodes import Binary, Expression, FeatureSet, Member, Reference, walk
from aro.values import Fields, Missing, Value, has_digit, has_field, text


def compile_condition(node: Expression) -> Evaluate:
    """The clause must have been through `with_fields`."""
    return _Conditions().test(node)


def compile_guard(feature_set: FeatureSet) -> Evaluate | None:
    """A header's payload filters and its `when`, as one test."""
    guard = compile_expression(feature_set.guard) if feature_set.guard else None
    if not feature_set.filters:
        return guard
    observes = role(feature_set)[0] == "Observer"
    wanted = [
        (each.field.split("."), {value.lower() for value in each.values}) for each in feature_set.filters
    ]

    def passes(frame: Frame) -> Value:
        assert frame.caller
        event = frame.lookup("element" if "element" in frame.caller.variables else "event")
        payload = event.get("newValue", event.get("oldValue")) if observes else event
        try:
            if not all(text(follow(payload, path)).lower() in values for path, values in wanted):
                return False
        except Missing:
            return False
        return not guard or guard(frame)

    return passes


def compile_mapping(node: Expression) -> Evaluate:
    """An expression of the current record, in which an absent field is an error."""
    return _Mapping().compile(with_item(node))


class _Mapping(Expressions):
    def reference(self, node: Reference) -> Evaluate:
        variable, of_row = super().reference(node), _of_row(node)

        def evaluate(frame: Frame) -> Value:
            if is_variable(node.name, frame) and not has_field(frame.row, node.name) and node.name != ITEM:
                return variable(frame)
            try:
                return of_row(frame)
            except AroError as error:
                raise placed(error, node.span) from None

        return evaluate


class _Conditions(Expressions):
    """In `<url> == <url>`, the left name is the record's field and the right one is the variable."""

    def reference(self, node: Reference) -> Evaluate:
        variable, of_row = super().reference(as_written(node)), _of_row(node)

        def evaluate(frame: Frame) -> Value:
            try:
                return of_row(frame)
            except Missing:
                return variable(frame)

        def item(frame: Frame) -> Value:
            """A variable of that name hides a record, but not its field or a scalar."""
            row = frame.row
            hidden = isinstance(row, dict | Fields) and not has_field(row, "item") and frame.knows("item")
            return variable(frame) if hidden else evaluate(frame)

        return item if node.name == ITEM else evaluate

    def test(self, node: Expression) -> Evaluate:
        """A record without the field fails this test alone, and not those that are joined to it."""
        return _false_if_missing(self.compile(node), node)

    def binary(self, node: Binary) -> Evaluate:
        if node.operator in ("and", "or"):
            return logical(node.operator, self.test(node.left), self.test(node.right))
        if node.operator not in COMPARISONS:
            return super().binary(node)
        either, right = self.operand(node.left, node), _Criteria().operand(node.right, node)
        compare = _comparison(node.operator)
        subject = _of_row(node.left) if type(node.left) is Reference else either
        if (quoted := quoted_name(node.left)) is not None:
            either = _field_or_text(quoted, node.operator)
        on_right = [found.name for found in walk(node.right) if type(found) is Reference]

        def evaluate(frame: Frame) -> Value:
            # If the right side names no field, a lone name on the left is always a field.
            left = subject if all(is_variable(name, frame) for name in on_right) else either
            try:
                return compare(left(frame), right(frame))
            except AroError as error:
                raise placed(error, node.span) from None

        return _false_if_missing(evaluate, node.left)


class _Criteria(Expressions):
    """The right of a comparison. A missing value here is an error, not a failed test."""

    def reference(self, node: Reference) -> Evaluate:
        variable, of_row = super().reference(as_written(node)), _of_row(node)

        def evaluate(frame: Frame) -> Value:
            known = is_variable(node.name, frame)
            try:
                return variable(frame) if known else of_row(frame)
            except Missing as error:
                neither = f"{node.span.text} is neither a name nor a field of the record"
                hint = error.hint or "A field that some records lack belongs on the left of the comparison."
                raise AroError(error.message if known else neither, hint, node.span) from None

        return evaluate


def _field_or_text(quoted: str, operator: str) -> Evaluate:
    """Quoted text that is compared with a field, as in `"sale" in <tags>` or `"Unit price" > <cost>`."""
    if operator in ("in", "not in"):
        return lambda frame: quoted
    return lambda frame: row_field(frame.row, quoted) if has_field(frame.row, quoted) else quoted


def _false_if_missing(test: Evaluate, subject: Expression) -> Evaluate:
    name = next((found for found in walk(subject) if type(found) in (Reference, Member)), subject).span.text
    remarks = [f"`where` at {subject.span} met a record without {name}, and skipped it"]

    def evaluate(frame: Frame) -> Value:
        try:
            return test(frame)
        except Missing:
            frame.work.effects.notes += remarks
            remarks.clear()  # once is enough
            return False

    return evaluate


def is_variable(name: str, frame: Frame) -> bool:
    return frame.knows(written_name(name)) or name in BUILT_IN or is_repository(name)


def _comparison(operator: str) -> Operator:
    """Lenient for scraped data: a blank compared with a number is false, and texts sort."""
    compare, order = COMPARISONS[operator], ORDERINGS.get(operator)
    if operator == "contains":
        return lambda whole, part: compare(text(whole) if is_number(whole) else whole, part)
    if not order:
        return compare

    def ordered(first: Value, second: Value) -> Value:
        try:
            return compare(first, second)
        except AroError:
            if type(first) is type(second) is str:
                return (pair := text_keys(first, second)) is not None and order(*pair)
            if first is None or second is None or (type(first) is str and not has_digit(first)):
                return False
            raise

    return ordered


def _of_row(node: Reference) -> Evaluate:
    name, path = node.name, path_of(node)
    return lambda frame: follow(row_field(frame.row, name), path)
