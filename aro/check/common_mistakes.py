"""What a beginner probably meant by a statement that does something else here, or nothing."""

from aro.check.names import Names
from aro.errors import shorten
from aro.registry import Entry, Registry
from aro.syntax.actions import call_mistake
from aro.syntax.nodes import (
    Action,
    Aggregate,
    Binary,
    Expression,
    ForEach,
    Literal,
    Reference,
    field_path,
    walk,
)

_SEARCHING = {"select", "find", "search", "extract", "get", "scrape", "parse"}
_FETCHING = {"fetch", "load", "open", "retrieve", "scrape"}
_SAVING = {"save", "store", "export"}


def meant(action: Action) -> str | None:
    """A hint for a statement that is known to be wrong."""
    verb, result = action.verb.text.lower(), action.result
    name = result.name if type(result) is Reference else "result"
    routed = verb == "parse" and type(result) is Reference and result.qualifier
    source = shorten(action.object.span.text)
    if verb in _SEARCHING and not routed and (selector := _text(action.argument)):
        return f"To search a page, write: Parse the <{name}: select> from the {source} with {selector}."
    if verb in _FETCHING and "://" in _text(action.object):
        return f"To fetch a page, write: Request the <{name}> from {source}."
    if verb in _SAVING and "." in _text(action.object):
        return f"Write it to {source}; or Store it into a <...-repository> and run with -o {source}."
    return None


def check_unused_operation(action: Action, verb: Entry, names: Names, registry: Registry) -> None:
    """`Compute the <count> from <xs>.` only gives the list a second name."""
    result, path = action.result, field_path(action.object)
    if verb.nouns.routes != "operation" or type(result) is not Reference or result.qualifier or not path:
        return
    operation = registry.tables["operation"].get(result.name)
    if not operation or operation.name == "identity" or registry.route(action, verb) != [verb]:
        return
    # `Compute the <url> from <book: url>.` is a fair way to read a field.
    if len(path) == 1 or (path[-1] != result.name and result.name != "url"):
        source = shorten(action.object.span.text)
        hint = f"Write <n: {result.name}> to apply it, or use Create to name the value."
        names.warn(f"this binds {source} as it is, and does not apply `{result.name}`", result, hint)


def check_function_call(action: Action, verb: Entry, names: Names) -> None:
    for node in (action.object, action.argument):
        if type(node) is Aggregate and verb.name != "Reduce":
            names.analysis.problems += call_mistake(node.function.span).diagnostics


def check_quoted_fields(loop: ForEach, names: Names) -> None:
    """A loop's `where` is a plain expression, so `"@type" == "Store"` there compares two texts."""
    for node in walk(loop.where) if loop.where else ():
        if type(node) is not Binary or node.operator in ("and", "or", "++", "*") or not _text(node.left):
            continue
        if not any(type(part) is Reference for part in walk(node.right)):
            hint = f"For the item's field, write <{loop.item.text}>[{_text(node.left)}]."
            names.report("in a loop's `where`, quoted text is not a field", node.left, hint)


def check_hidden_item(mapping: Expression, names: Names) -> None:
    for node in walk(mapping):
        if type(node) is Reference and node.name == "item":
            hint = f"Rename the one on line {names.bound['item'].line}."
            names.report("<item> is both a name and the item that is mapped", node, hint)
            return


def _text(node: Expression | None) -> str:
    """A text literal, as it was written."""
    return shorten(node.span.text) if type(node) is Literal and type(node.value) is str else ""
