"""Verbs and operations on lists. None changes a list that another name shares."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import compress
from operator import itemgetter, not_

from aro.actions.compute import characters
from aro.errors import AroError, shorten, suggest
from aro.program import is_type_name
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.expressions import follow
from aro.runtime.operators import in_range, number
from aro.runtime.ordering import is_blank, numbers_in, sort_keys
from aro.runtime.record_fields import row_field
from aro.syntax.nodes import Aggregate, Expression, Reference, field_path
from aro.values import Missing, Value, as_date, check_zones, describe, field, plain, text

registry = Registry()

_BOOKS = 'Create the <books> with [{ genre: "sea", price: 12 }, { genre: "sky", price: 8 }].\n'
_ABSENT = object()
_NUMBERS = {int, float}


def items_of(value: Value) -> list[Value]:
    """A list, or a repository's records. Null has no items."""
    if (value := plain(value)) is not None and type(value) is not list:
        hint = "`entries` and `values` list an object's fields." if type(value) is dict else None
        raise AroError(f"expected a list, got {describe(value)}", hint)
    return value or []


def _selected(value: Value, call: Call) -> list[Value]:
    return list(filter(call.selects, items_of(value))) if call.site.where else items_of(value)


def _column(rows: list[Value], name: str, absent: Value = None) -> list[Value]:
    """Each row's value at a field or a dotted path."""
    first, *rest = name.split(".")

    def cell(row: Value) -> Value:
        if type(row) is dict and (name in row or not rest):
            return row.get(name, absent)
        try:
            return follow(row_field(row, first), rest)
        except Missing:
            return absent

    try:
        return list(map(itemgetter(name), rows))
    except (KeyError, TypeError):
        return list(map(cell, rows))


def _has(rows: list[Value], name: str) -> bool:
    return any(_column([row], name, _ABSENT)[0] is not _ABSENT for row in rows)


def _known(rows: list[Value], name: str) -> str:
    """A field that no record has is an error: it is probably a typo."""
    if rows and not _has(rows, name):
        fields = rows[0] if type(rows[0]) is dict else ()
        raise Missing(f"no record has a field `{shorten(name)}`", suggest(name, fields, "`{}`", most=12))
    return name


def _field_named(node: Expression, rows: list[Value], call: Call, clause: Callable[[], Value]) -> str:
    """A name is the records' field, or failing that a variable which holds the field's name."""
    if path := field_path(node):
        name = ".".join(path)
        if not call.frame.knows(path[0]):
            return _within_item(rows, name)
        if type(node) is Reference and _has(rows, name):
            return name
    return text(clause())


def _within_item(rows: list[Value], name: str) -> str:
    """In `<item>["Unit price"]`, the item is the record, unless the records have a field of that name."""
    return name.removeprefix("item.") if name.startswith("item.") and not _has(rows, name) else name


def _keys(rows: list[Value], call: Call) -> list[Value]:
    node = call.site.action.by
    return _column(rows, _known(rows, _field_named(node, rows, call, lambda: call.by))) if node else rows


@registry.verb(
    "Add",
    prepositions=("to", "into"),
    result="reads",
    target="variable",
    example='Create the <tags> with [].\nAdd "sea" to the <tags>.',
)
def add(_: None, call: Call) -> None:
    """Appends one item to a list. As with Update, a change made in a loop remains after it. Other names for
    the same list do not see the change."""
    item, frame, name = call.subject, call.frame, call.site.target
    if type(frame.lookup(name)) is list:
        frame.unshared(name).append(item)
    elif (old := frame.lookup(name)) is None:
        frame.variables[name] = [item]
    else:
        hint = f"Add needs a list. For a sum, write: Update the <{name}> with <{name}> + 1."
        raise AroError(f"cannot add an item to {describe(old)}", hint)


@registry.verb(
    "Filter", needs=("where",), example=_BOOKS + "Filter the <cheap> from <books> where <price> < 10."
)
def filter_(value: Value, call: Call) -> list[Value]:
    """The items that pass `where`. If the items are not records, refer to each as `<item>`."""
    return _selected(value, call)


@registry.verb(
    "Map",
    prepositions=("from", "to"),
    allows=("with", "to", "where", "field"),
    example=_BOOKS + "Map the <prices: price> from <books>.\n"
    'Map the <urls> from [1, 2] to "https://practice.test/books/?page=${<item>}".',
)
def map_(value: Value, call: Call) -> list[Value]:
    """Takes one field, named by the qualifier or by `with`, from each record that has it. With `to`, it
    evaluates an expression for each item; there, `<item>` is the item, and its fields can be used as
    names."""
    items = _plucked(_selected(value, call), call)
    if not call.site.action.to:
        return items
    mapped = []
    for call.frame.row in items:
        mapped.append(call.to)
    return mapped


def _plucked(rows: list[Value], call: Call) -> list[Value]:
    node, name = call.site.action.argument, call.qualifier
    if node:
        name = _field_named(node, rows, call, lambda: call.argument)
    elif not name or (is_type_name(name) and not call.site.quoted and not _has(rows, name)):
        return rows  # a type, such as `List`, converts nothing
    cells = [cell for cell in _column(rows, name, _ABSENT) if cell is not _ABSENT]
    if rows and not cells:
        call.note(f"lists in which Map found no `{shorten(name)}`")
    return cells


def _total(numbers: list[Value]) -> int | float:
    return in_range(math.fsum(numbers) if float in set(map(type, numbers)) else sum(numbers))


def _mean(numbers: list[Value]) -> float:
    if not numbers:
        raise Missing("an empty list has no average")
    return math.fsum(numbers) / len(numbers)


_STATISTICS: dict[str, Callable[[list[Value]], Value]] = {
    "sum": _total,
    "avg": _mean,
    "average": _mean,
    "min": min,
    "max": max,
}
_REDUCTIONS = ("count", "first", "last", *_STATISTICS)


@registry.verb(
    "Reduce",
    aliases=("Aggregate",),
    follows=lambda value, key: (
        _column(value, _known(value, key)) if type(value) is list else field(value, key)
    ),
    prepositions=("from", "with"),
    allows=("with", "where"),
    example=_BOOKS + "Reduce the <total> from <books> with sum(<price>).",
)
def reduce(value: Value, call: Call) -> Value:
    """The `count` (the default), `sum`, `avg`, `min`, `max`, `first` or `last` of a list, or of one field.
    Values that are not numbers or prices are skipped, and counted in the summary. If no value is left, it
    gives the `default`, or 0."""
    rows, (function, name) = _selected(value, call), _reduction(call)
    cells = _column(rows, _known(rows, _within_item(rows, name))) if name else rows
    if function == "count":
        return len(cells) - (cells.count(None) if name else 0)
    if function in ("first", "last"):
        return cells[0 if function == "first" else -1] if cells else None
    if not set(map(type, cells)) <= _NUMBERS:
        present = [cell for cell in cells if cell is not None]
        filled = [cell for cell in present if not is_blank(cell)]
        if function in ("min", "max") and filled and all(map(as_date, filled)):
            check_zones(filled)
            return (min if function == "min" else max)(filled, key=lambda cell: as_date(cell) or cell)
        cells = [found for found in numbers_in(filled) if found is not None]
        for _ in range(len(present) - len(cells)):
            call.note("values that Reduce skipped, as they are not numbers")
    return _STATISTICS[function](cells) if cells else None if call.site.action.default else 0


def _reduction(call: Call) -> tuple[str, str | None]:
    """The function that a Reduce names, and the field."""
    function, name, node = call.qualifier or "count", None, call.site.action.argument
    if type(node) is Aggregate:
        function, name = call.argument["function"], call.argument["field"]
    elif node:
        raise AroError("Reduce needs a function after `with`", "Write it as in `with sum(<price>)`.")
    elif is_type_name(function) and function.lower() not in _REDUCTIONS:  # a type, such as `Integer`
        function = "count"
    if function.lower() not in _REDUCTIONS:
        raise AroError(f"Reduce has no function `{function}`", suggest(function, _REDUCTIONS, "`{}`"))
    return function.lower(), name


@registry.verb(
    "Group",
    needs=("by",),
    allows=("where", "field"),
    example=_BOOKS + "Group the <shelves> from <books> by <genre>.",
)
def group(value: Value, call: Call) -> dict[str, list[Value]]:
    """An object with a list of records for each value of a field. Records without the field are under
    `(nil)`."""
    rows, groups = _selected(value, call), defaultdict(list)
    for key, row in zip(_keys(rows, call), rows, strict=True):
        groups[key if type(key) is str else "(nil)" if key is None else text(key)].append(row)
    return dict(groups)


@registry.verb(
    "Sort",
    aliases=("Order", "Arrange"),
    prepositions=("from", "for", "with"),
    qualifiers=("ascending", "descending"),
    allows=("where", "by", "field", "manner"),
    example=_BOOKS + "Sort the <dearest> from <books> by <price> descending.",
)
def sort(value: Value, call: Call) -> list[Value]:
    """Numbers, dates or texts in order, or records in the order of a field. A text that is a number or a
    price counts as that number. Ties keep their order, and nulls come last.
    """
    rows, manner = _selected(value, call), call.site.action.manner
    keys, last = sort_keys(_keys(rows, call)), []
    if None in keys:
        present = [key is not None for key in keys]
        last = list(compress(rows, map(not_, present)))
        rows, keys = list(compress(rows, present)), list(compress(keys, present))
    descending = (manner.text.lower() if manner else call.site.choice) == "descending"
    order = sorted(range(len(rows)), key=keys.__getitem__, reverse=descending)
    return [*map(rows.__getitem__, order), *last]


@registry.verb("Reverse", prepositions=("for", "from"), example="Reverse the <countdown> for [1, 2, 3].")
def reverse(value: Value, call: Call) -> Value:
    """A list or a text, backwards."""
    if type(value) is str:
        return "".join(reversed(characters(value)))
    return items_of(value)[::-1]


def _numbers(value: Value) -> list[Value]:
    items = items_of(value)
    if set(map(type, items)) <= _NUMBERS:
        return items
    return [number(item, "add") for item in items if item is not None]


@registry.operation("sum", example="Compute the <total: sum> from [1, 2, 3].")
def sum_(value: Value, call: Call) -> int | float:
    """The total of a list of numbers, ignoring nulls."""
    return _total(_numbers(value))


@registry.operation("avg", aliases=("average",), example="Compute the <mean: avg> from [1, 2, 3].")
def average(value: Value, call: Call) -> float:
    """The mean of a list of numbers, ignoring nulls."""
    return _mean(_numbers(value))


@registry.operation("random", example='Compute the <side: random> from ["heads", "tails"].')
def random_(value: Value, call: Call) -> Value:
    """A random item of a list, or a random whole number from 0 up to, but not including, the given one."""
    import random

    call.frame.work.is_repeatable = False
    if choices := range(value) if type(value) is int else items_of(value):
        return random.choice(choices)
    raise Missing("there is nothing to choose from")
