"""Turns an expression into a function. Every type is known beforehand, so mistakes are found at load."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from aro.errors import AroError, counted, suggest
from aro.html.xpath.functions import CONVERSIONS, FUNCTIONS, INSTEAD, Context, to_number
from aro.html.xpath.steps import Predicate, Walk, filtered
from aro.html.xpath.syntax import ANY_DEPTH, Call, Expression, Filter, Operation, Path, Root, Step
from aro.html.xpath.tree import Item, Page, string_value

Evaluate = Callable[[Context], Any]
_SECONDS_PER_HELD_CHARACTER = 2e-8
_MAX_INDEX = 2**31
_NOUNS: dict[type, str] = {str: "text", float: "a number", bool: "a condition"}


class Compiled(NamedTuple):
    kind: type  # list, str, float or bool
    evaluate: Evaluate
    is_true: Evaluate | None = None  # a quicker way than to convert its value
    first: Callable[[Context], Item | None] | None = (
        None  # its first node, or None if that is not quick to find
    )


def compile_expression(expression: Expression) -> Compiled:
    match expression:
        case Root():
            return Compiled(list, lambda context: [context.page.root])
        case Path():
            return _path(expression)
        case Filter(source, written):
            nodes, predicates = _typed(source, list), list(map(_predicate, written))
            return Compiled(list, lambda context: list(filtered(nodes(context), predicates, context.page)))
        case Call():
            return _call(expression)
        case Operation():
            return _operation(expression)
    return Compiled(type(expression), lambda context: expression)


def _typed(expression: Expression, kind: type) -> Evaluate:
    return converted(compile_expression(expression), kind)


def converted(compiled: Compiled, kind: type) -> Evaluate:
    """`object` stands for nodes or text."""
    if compiled.kind is kind or (kind is object and compiled.kind is list):
        return compiled.evaluate
    if kind is object:
        return converted(compiled, str)
    if kind is list:
        raise AroError(
            f"{_NOUNS[compiled.kind]} is used where a path is needed", "Take the quotes off a path."
        )
    if kind is bool and compiled.is_true:
        return compiled.is_true
    convert, evaluate = CONVERSIONS[compiled.kind, kind], compiled.evaluate
    return lambda context: convert(evaluate(context))


def _path(path: Path) -> Compiled:
    if path == Path(None, (Step("self", "node()"),)):
        return Compiled(list, lambda context: [context.item])
    start = None if path.start is None else _typed(path.start, list)
    every = list(_walks(path))
    *walks, last = every
    pairs = list(zip(every, [*every[1:], None], strict=True))

    def all_but_last(context: Context) -> list[Item]:
        items: list[Item] = start(context) if start else [context.item]
        for walk in walks:
            items = items and walk.results(items, context.page)
        return items

    def nodes(context: Context) -> list[Item]:
        items = all_but_last(context)
        return items and last.results(items, context.page)

    def first(context: Context) -> Item | None:
        page = context.page
        starts = start(context) if start else [context.item]
        item: Item | None = starts[0] if len(starts) == 1 else None
        for walk, following in pairs:
            if item is not None:
                item = walk.first(item, following, page)
        return item

    has_first = all(walk.can_go_first for walk in every)
    if isinstance(path.start, Root):
        return Compiled(list, _once_a_page(nodes), None, _once_a_page(first) if has_first else None)

    def is_true(context: Context) -> bool:
        return last.finds_any(all_but_last(context), context.page)

    return Compiled(list, nodes, is_true, first if has_first else None)


def _once_a_page(evaluate: Evaluate) -> Evaluate:
    def remembered(context: Context) -> Any:
        known = context.page.absolute
        if evaluate not in known:
            known[evaluate] = evaluate(context)
        return known[evaluate]

    return remembered


def _walks(path: Path) -> Iterator[Walk]:
    any_depth = False
    for step, after in zip(path.steps, (*path.steps[1:], None), strict=True):
        if step == ANY_DEPTH and after and after.axis == "child":
            any_depth = True
        else:
            yield Walk(step, list(map(_predicate, step.predicates)), any_depth=any_depth)
            any_depth = False


def _predicate(expression: Expression) -> Predicate:
    compiled = compile_expression(expression)
    if compiled.kind is not float:
        return Predicate(converted(compiled, bool), _uses_position(expression))
    index = -1 if expression == Call("last", ()) else None
    if isinstance(expression, float) and expression.is_integer() and 0 < expression < _MAX_INDEX:
        index = int(expression) - 1
    return Predicate(lambda context: compiled.evaluate(context) == context.position, True, index)


def _uses_position(expression: Expression | None) -> bool:
    match expression:
        case Call(name, arguments):
            return name in ("position", "last") or any(map(_uses_position, arguments))
        case Operation(_, left, right):
            return _uses_position(left) or _uses_position(right)
        case Path(start, _) | Filter(start, _):
            return _uses_position(start)
    return False


def _call(call: Call) -> Compiled:
    name, written = call
    if name not in FUNCTIONS:
        raise AroError(
            f"there is no function {name}()", INSTEAD.get(name) or suggest(name, FUNCTIONS, "{}()")
        )
    function = FUNCTIONS[name]
    kinds, least = function.parameters, len(function.parameters) - function.optional
    if len(written) < least or (len(written) > len(kinds) and not function.repeats):
        fewer = "at least " if function.repeats else f"{least} or " if function.optional else ""
        raise AroError(f"{name}() takes {fewer}{counted(len(kinds), 'argument')}, not {len(written)}")
    if name == "re:test" and isinstance(written[1], str):
        function.run("", written[1])  # which reports a mistake in the pattern now
    arguments = [_typed(each, kinds[min(index, len(kinds) - 1)]) for index, each in enumerate(written)]
    if kinds and not written:
        arguments = [converted(Compiled(list, lambda context: [context.item]), kinds[0])]
    if function.takes_context:
        arguments.insert(0, lambda context: context)
    run = function.run
    return Compiled(function.result, lambda context: run(*[each(context) for each in arguments]))


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


_Operator = Callable[[Any, Any], Any]
_ARITHMETIC: dict[str, _Operator] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": _divide,
    "mod": _remainder,
}
_COMPARISONS: dict[str, _Operator] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _operation(operation: Operation) -> Compiled:
    sign, *operands = operation.operator, *map(compile_expression, (operation.left, operation.right))
    if sign in _COMPARISONS:
        return Compiled(bool, _comparison(sign, *operands))
    kind = list if sign == "|" else float if sign in _ARITHMETIC else bool
    left, right = (converted(each, kind) for each in operands)
    if sign == "|":
        return Compiled(list, lambda context: _union(left(context), right(context), context.page))
    if sign == "or":
        return Compiled(bool, lambda context: left(context) or right(context))
    if sign == "and":
        return Compiled(bool, lambda context: left(context) and right(context))
    calculate = _ARITHMETIC[sign]
    return Compiled(float, lambda context: calculate(left(context), right(context)))


def _union(left: list[Item], right: list[Item], page: Page) -> list[Item]:
    return page.in_order(left + right) if left and right else left or right


def _comparison(sign: str, left: Compiled, right: Compiled) -> Evaluate:
    """With nodes on a side, it is enough that one of them compares as asked."""
    compare, kinds = _COMPARISONS[sign], {left.kind, right.kind}
    if bool in kinds:
        left, right = (Compiled(bool, converted(x, bool)) if x.kind is list else x for x in (left, right))
    is_equality = sign in ("=", "!=")
    kind = bool if is_equality and bool in kinds else float if float in kinds or not is_equality else str
    first, second = (each.evaluate if each.kind is list else converted(each, kind) for each in (left, right))

    def values(items: list[Item], page: Page, *, are_held: bool = False) -> Iterator[Any]:
        for text in map(string_value, items):
            page.tick()
            if are_held:  # which bounds the memory that they take
                page.charge(_SECONDS_PER_HELD_CHARACTER * len(text))
            yield text if kind is str else to_number(text)

    def both_nodes(context: Context) -> bool:
        others = set(values(second(context), context.page, are_held=True))
        if sign == "=":
            return not others.isdisjoint(values(first(context), context.page))
        others = _extremes(others)
        return any(
            compare(value, other) for value in values(first(context), context.page) for other in others
        )

    def nodes_first(context: Context) -> bool:
        items, other = first(context), second(context)
        if len(items) == 1 and kind is str:
            return bool(compare(string_value(items[0]), other))
        return any(compare(value, other) for value in values(items, context.page))

    def nodes_second(context: Context) -> bool:
        value = first(context)
        return any(compare(value, other) for other in values(second(context), context.page))

    if left.kind is list:
        return both_nodes if right.kind is list else nodes_first
    return nodes_second if right.kind is list else lambda context: compare(first(context), second(context))


def _extremes(values: Iterable[Any]) -> set[Any]:
    """The least and the greatest, which settle every comparison but `=`."""
    ordered = [value for value in values if value == value]  # without NaN
    return {min(ordered), max(ordered)} if ordered else set()
