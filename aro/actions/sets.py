"""Lists, objects and texts taken as sets."""

from collections import Counter, deque
from collections.abc import Callable, Hashable

from aro.actions.compute import characters
from aro.actions.lists import items_of
from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import ANY
from aro.values import Value, describe, plain, to_sorted_json

registry = Registry()

_SCALARS = {str, int, float}


def _identities(items: list[Value]) -> list[Hashable]:
    if set(map(type, items)) <= _SCALARS:
        return items
    return [item if type(item) in _SCALARS else to_sorted_json(item) for item in items]


def _firsts(items: list[Value], known: list[Value]) -> list[Value]:
    """The first of each item that is not among the `known`."""
    seen = dict.fromkeys(_identities(known))
    skipped = len(seen)
    deque(map(seen.setdefault, _identities(items), items), maxlen=0)
    return list(seen.values())[skipped:]


@registry.operation("unique", example="Compute the <distinct: unique> from [1, 2, 1].")
def unique(value: Value, call: Call) -> list[Value]:
    """A list without duplicates."""
    return _firsts(items_of(value), [])


def _part(first: Value, second: Value, *, shared: bool) -> Value:
    """What a list or an object shares with another, or else what it does not."""
    if type(first) is list:
        left, kept = Counter(_identities(second)), []
        for identity, item in zip(_identities(first), first, strict=True):
            if count := left.get(identity, 0):
                left[identity] = count - 1
            if bool(count) is shared:
                kept.append(item)
        return kept
    fields = {}
    for name, item in first.items():
        if type(item) in (list, dict) and type(second.get(name)) is type(item):
            if inner := _part(item, second[name], shared=shared):
                fields[name] = inner
        elif (name in second and _identities([item]) == _identities([second[name]])) is shared:
            fields[name] = item
    return fields


def _union(first: Value, second: Value) -> Value:
    return first | second | first if type(first) is dict else first + _firsts(second, first)


def _either(first: Value, second: Value) -> Value:
    ours, theirs = _part(first, second, shared=False), _part(second, first, shared=False)
    return _union(ours, theirs) if type(first) is dict else ours + theirs


def _set_operation(name: str, combine: Callable[[Value, Value], Value], doc: str) -> None:
    def run(value: Value, call: Call) -> Value:
        first, second = plain(value), plain(call.written_argument)
        if type(first) is type(second) is str:
            return "".join(combine(list(characters(first)), list(characters(second))))
        if type(first) is type(second) is dict:
            return combine(first, second)
        if not {type(first), type(second)} <= {list, type(None)}:
            message = f"`{name}` cannot combine {describe(first)} with {describe(second)}"
            raise AroError(message, "It takes two lists, two objects or two texts.")
        return combine(first or [], second or [])

    example = f"Compute the <items: {name}> from [1, 2] with [2, 3]."
    registry.operation(name, takes=ANY, needs=("with",), doc=doc, example=example)(run)


_set_operation("union", _union, "Everything in the first value, then what only the second has.")
_set_operation("intersect", lambda a, b: _part(a, b, shared=True), "What is in both values.")
_set_operation(
    "difference", lambda a, b: _part(a, b, shared=False), "What is in the first value but not in the second."
)
_set_operation("symmetric-difference", _either, "What is in only one of the two.")
