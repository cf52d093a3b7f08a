"""Header guards, and `where` clauses, in which a name may be a field of the record being judged."""

from aro.diagnostics import AroError
from aro.program import role
from aro.runtime.expressions import Evaluate, Expressions, compile_expression, follow, path_of, placed
from aro.runtime.frame import Frame
from aro.runtime.operators import COMPARISONS, ORDERINGS, as_date, as_number
from aro.syntax.nodes import Binary, Expression, FeatureSet, Reference, walk
from aro.values import Fields, Missing, Value, field, text


def compile_condition(node: Expression) -> Evaluate:
    return _Conditions(fields_first=True).compile(node)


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
        event = frame.lookup("event")
        payload = event.get("newValue", event.get("oldValue")) if observes else event
        try:
            if not all(text(follow(payload, path)).lower() in values for path, values in wanted):
                return False
        except Missing:
            return False
        return not guard or guard(frame)

    return passes


def row_field(row: Value, name: str) -> Value:
    """A scalar has one field, itself, under the name `value` or `item`."""
    if type(row) is dict:
        if name in row:
            return row[name]
    elif isinstance(row, Fields):
        return field(row, name)
    elif name in ("value", "item"):
        return row
    raise Missing(f"the record has no field `{name}`")


class _Conditions(Expressions):
    """In `<url> == <url>`, the left name is the record's field and the right one is the variable."""

    def __init__(self, *, fields_first: bool) -> None:
        self._fields_first = fields_first

    def reference(self, node: Reference) -> Evaluate:
        variable, of_row = super().reference(node), _of_row(node)
        first, second = (of_row, variable) if self._fields_first else (variable, of_row)

        def evaluate(frame: Frame) -> Value:
            try:
                return first(frame)
            except Missing:
                return second(frame)

        return evaluate

    def binary(self, node: Binary) -> Evaluate:
        if node.operator not in COMPARISONS:
            return super().binary(node)
        either = self.compile(node.left)
        right = _Conditions(fields_first=False).compile(node.right)
        compare, order = COMPARISONS[node.operator], ORDERINGS.get(node.operator)
        subject = _of_row(node.left) if type(node.left) is Reference else either
        on_right = [found.name for found in walk(node.right) if type(found) is Reference]

        def evaluate(frame: Frame) -> Value:
            # With no field on the right, a lone name on the left is one, even if a variable shares it.
            left = subject if all(map(frame.knows, on_right)) else either
            try:
                first, second = left(frame), right(frame)
                if order and (first is None or second is None):
                    return False
                if order and _is_word(first) and _is_word(second):
                    return order(first, second)
                return compare(first, second)
            except Missing:
                return False
            except AroError as error:
                raise placed(error, node.span) from None

        return evaluate


def _of_row(node: Reference) -> Evaluate:
    name, path = node.name, path_of(node)
    return lambda frame: follow(row_field(frame.row, name), path)


def _is_word(value: Value) -> bool:
    return type(value) is str and as_number(value) is None and as_date(value) is None
