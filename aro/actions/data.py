"""Converting, updating, merging, validating and comparing single values."""

from collections.abc import Callable

from aro.errors import AroError, suggest
from aro.program import is_type_name
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.operators import OPERATORS, comparable, equal, in_range, number
from aro.runtime.ordering import text_keys
from aro.shapes import is_text
from aro.syntax.nodes import Reference
from aro.values import TYPE_TESTS, Missing, Unreadable, Value, describe, field, json_text, plain, text
from aro.values.numerals import as_number, whole_number

registry = Registry()


def _integer(value: Value) -> int | float:
    if type(value) is not str:
        return in_range(int(value if type(value) is bool else number(value, "convert")))
    if (whole := whole_number(value)) is None:
        raise Unreadable(f"{describe(value)} is not a whole number", "The `number` operation reads a price.")
    return in_range(whole)


_CONVERSIONS: dict[str, Callable[[Value], Value]] = {
    "string": text,
    "json": json_text,
    **dict.fromkeys(("int", "integer"), _integer),
    **dict.fromkeys(("float", "double"), lambda value: in_range(float(number(value, "convert")))),
    **dict.fromkeys(
        ("bool", "boolean"),
        lambda value: value.strip().lower() in ("true", "1") if type(value) is str else bool(value),
    ),
}

_RULES: dict[str, Callable[[Value], bool]] = {
    **dict.fromkeys(("required", "exists"), lambda value: value not in (None, "")),
    "nonempty": lambda value: not TYPE_TESTS["empty"](value),
    "email": lambda value: type(value) is str and "@" in value and "." in value,
    "numeric": lambda value: as_number(value) is not None,
}


@registry.verb(
    "Transform",
    aliases=("Convert",),
    prepositions=("from", "into", "to"),
    example='Transform the <pages: int> from "120".',
)
def transform(value: Value, call: Call) -> Value:
    """Converts a value to `string`, `int`, `float`, `bool` or `json`. The qualifier names the type; without
    one, the result's name does."""
    wanted = (call.qualifier or call.name).lower()
    if wanted in _CONVERSIONS:
        return None if value is None and wanted != "json" else _CONVERSIONS[wanted](value)
    if call.qualifier and not is_type_name(call.qualifier):  # a type name converts nothing
        raise AroError(f"Transform cannot convert to `{wanted}`", suggest(wanted, _CONVERSIONS, "`{}`"))
    return value


@registry.verb(
    "Update",
    aliases=("Modify", "Change", "Set"),
    prepositions=("with", "to", "for", "from"),
    result="rebinds",
    example='Create the <book> with { title: "Tides" }.\nUpdate the <book: price> with 12.',
)
def update(value: Value, call: Call) -> Value:
    """Gives a name a new value. With a qualifier it sets that field. An object is merged into an object."""
    path = call.site.path
    if not path and type(value) is not dict:
        return value
    frame = call.frame
    if len(path) < 2 and type(frame.variables.get(call.name)) is dict:
        record = frame.unshared(call.name)
        record.update({path[0]: value} if path else value)
        return record
    old = plain(frame.lookup(call.name)) if frame.knows(call.name) else None
    if path:
        return _with_field(old, path, value)
    return old | value if type(old) is dict else value


def _with_field(record: Value, path: list[str], value: Value) -> Value:
    if not path:
        return value
    if record is not None and type(record) is not dict:
        raise AroError(f"cannot set the field `{path[0]}` of {describe(record)}")
    record = record or {}
    return record | {path[0]: _with_field(record.get(path[0]), path[1:], value)}


def _operands(value: Value, call: Call) -> tuple[Value, Value]:
    """The a and b of `<c> from <a> with <b>`, of `<c: a> with <b>`, or of `<a> with <b>`."""
    action = call.site.action
    if action.argument or action.to:
        return plain(value), plain(call.argument if action.argument else call.to)
    if not call.qualifier and not call.frame.knows(call.name):
        verb = call.site.verb.name
        raise AroError(f"{verb} needs two values", f"Write: {verb} the <{call.name}> from <a> with <b>.")
    return plain(call.variable(call.qualifier or call.name)), plain(value)


@registry.verb(
    "Merge",
    aliases=("Combine",),
    prepositions=("with", "from"),
    result="rebinds",
    allows=("with",),
    example="Merge the <options> from { depth: 1, delay: 0 } with { depth: 3 }.",
)
def merge(value: Value, call: Call) -> Value:
    """Merges two objects, where the second one's fields win, or concatenates two lists or texts. You can also
    write `Merge the <c: a> with <b>` or, to update `<a>`, `Merge the <a> with <b>`."""
    first, second = _operands(value, call)
    if first is None or second is None:
        return second if first is None else first
    if type(first) is not type(second) or type(first) not in (dict, list, str):
        hint = "Merge takes two objects, two lists or two texts. To add one item to a list, use Add."
        raise AroError(f"cannot merge {describe(first)} with {describe(second)}", hint)
    if type(first) is str:
        return OPERATORS["++"](first, second)
    return first | second if type(first) is dict else first + second


def _field_or_null(value: Value, key: str) -> Value:
    try:
        return field(value, key)
    except Missing:
        return None


@registry.verb(
    "Validate",
    follows=_field_or_null,
    aliases=("Verify", "Check"),
    prepositions=("for", "against", "with"),
    qualifiers=tuple(_RULES),
    example='Validate the <ok: numeric> for "12.5".',
)
def validate(value: Value, call: Call) -> Value:
    """Whether a value passes a rule: `required` (neither null nor ""; the default), `nonempty`, `email` or
    `numeric`. An expression with no rule gives its own value."""
    if not call.site.choice and (type(value) is bool or type(call.site.action.object) is not Reference):
        return value
    return _RULES[call.site.choice or "required"](value)


@registry.verb(
    "Compare",
    prepositions=("from", "against", "with", "to"),
    allows=("with", "to"),
    example="Compare the <order> from 2 with 10.",
)
def compare(value: Value, call: Call) -> Value:
    """Gives `matches`, and as `result` one of `equal`, `less`, `greater` and, for values with no order,
    `notEqual`. Also written `Compare the <order: a> against <b>`.
    """
    first, second = _operands(value, call)
    if equal(first, second):
        return {"matches": True, "result": "equal"}
    pair = comparable(first, second)
    if not pair and is_text(first) and is_text(second):
        pair = text_keys(first, second) or (first, second)
    if not pair:
        return {"matches": False, "result": "notEqual"}
    first, second = pair
    result = "equal" if first == second else "less" if first < second else "greater"
    return {"matches": first == second, "result": result}
