"""The fields that a script stores in a repository, as far as its text shows them."""

from collections.abc import Iterator

from aro.program import Program
from aro.syntax.nodes import Action, ForEach, ListOf, Node, ObjectOf, Reference, walk

_STORES = ("store", "save", "persist", "attach")
_COPIES = ("create", "filter", "sort", "extract")  # their results have the fields of their objects


def stored_fields(program: Program, repository: str) -> list[str]:
    stored: list[str] = []
    for feature_set in program.feature_sets:
        known: dict[str, list[str]] = {}  # the fields of each name's object, or of its items
        for node in walk(feature_set):
            match node:
                case ForEach():
                    known[node.item.text] = _fields(node.items, known)
                case Action(object=Reference(name=target)) if node.verb.text.lower() in _STORES:
                    stored += _fields(node.result, known) if target == repository else []
                case Action(result=Reference(name=name)) if fields := list(_result_fields(node, known)):
                    known[name] = fields
    return list(dict.fromkeys(stored))


def _result_fields(action: Action, known: dict[str, list[str]]) -> Iterator[str]:
    assert type(action.result) is Reference
    verb, qualifier = action.verb.text.lower(), action.result.qualifier
    if qualifier and qualifier.text == "record":
        yield from _fields(action.argument, known)
    elif qualifier and qualifier.text == "records" and type(action.argument) is ObjectOf:
        for pair in action.argument.pairs:
            yield from _fields(pair.value, known) if pair.key.text == "fields" else ()
    elif verb in _COPIES and not qualifier:
        yield from _fields(action.object, known)
    elif verb == "merge":
        for part in (action.result, action.object, action.argument):
            yield from _fields(part, known)


def _fields(node: Node | None, known: dict[str, list[str]]) -> list[str]:
    match node:
        case ObjectOf():
            return [pair.key.text for pair in node.pairs if not pair.computed]
        case ListOf():
            return [field for item in node.items for field in _fields(item, known)]
        case Reference(qualifier=None):
            return known.get(node.name, [])
    return []
