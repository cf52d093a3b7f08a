"""What a beginner probably meant by a verb that does something else here, or nothing."""

from aro.errors import shorten
from aro.syntax.nodes import Action, Expression, Literal, Reference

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


def _text(node: Expression | None) -> str:
    """A text literal, as it was written."""
    return shorten(node.span.text) if type(node) is Literal and type(node.value) is str else ""
