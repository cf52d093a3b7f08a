"""Binding values, printing them, and ending a feature set."""

import re
from functools import reduce

from aro.actions.compute import TYPES
from aro.actions.schemas import schemas
from aro.errors import AroError, shorten, suggest
from aro.program import is_type_name
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.frame import Returned
from aro.shapes import ANY
from aro.syntax.nodes import Action, Reference
from aro.values import Missing, Value, as_date, field, json_if_structured, log_text, text

registry = Registry()


@registry.verb(
    "Create",
    aliases=("Build", "Construct"),
    prepositions=("with", "from", "for", "to"),
    example='Create the <book> with { title: "Tides", pages: 120 }.',
)
def create(value: Value, call: Call) -> Value:
    """Gives a value a name."""
    return value


def seek(value: Value, key: str) -> Value:
    """A field, which in text may be one of JSON, `a=1&b=2`, a `key: value` line or a `key value` line."""
    if type(value) is not str or as_date(value) or type(value := json_if_structured(value)) is not str:
        return field(value, key)
    from urllib.parse import parse_qs

    if "=" in value and len(value.split(maxsplit=1)) == 1 and key in (query := parse_qs(value.strip(), True)):
        return query[key][0]
    for separator in (r"[ \t]*:", r"[ \t]"):
        if found := re.search(rf"^[ \t]*{re.escape(key)}{separator}(.*)", value, re.M):
            return found[1].strip()
    return field(value, key)


def _names_type(action: Action) -> bool:
    qualifier = action.result.qualifier if type(action.result) is Reference else None
    return qualifier is not None and not qualifier.quoted and is_type_name(qualifier.text)


@registry.verb(
    "Extract",
    aliases=("Get",),
    prepositions=("from", "via"),
    follows=seek,
    uses_of=lambda action: ("schema",) if _names_type(action) else (),
    example="Extract the <limit> from the <parameter: limit> default 3.",
)
def extract(value: Value, call: Call) -> Value:
    """Reads a field, or with a qualifier the `first` or `last` item. A missing value is an error, unless
    there is a `default`. A qualifier that names a schema validates the value."""
    if type(value) is str and not call.site.target_qualifier:
        value = json_if_structured(value)
    if not call.qualifier:
        return value
    if is_type_name(call.qualifier) and not call.site.quoted:
        return _typed(value, call.qualifier, call)
    if value == [] and call.qualifier in ("first", "last") and not call.site.action.default:
        return ""
    return reduce(seek, call.site.path, value)


def _typed(value: Value, name: str, call: Call) -> Value:
    """A name with a capital is a schema; or else a field, as in a table's header; or else a mere type."""
    known = schemas(call)
    if known and name in known.names:
        if value is not None or not call.site.action.default:
            known.validate(name, value)
        return value
    if name.partition("<")[0] in TYPES and not (type(value) is dict and name in value):
        return value
    try:
        return reduce(seek, call.site.path, value)
    except Missing as error:
        message = f"there is no schema `{name}`, and {error.message}"
        if known:
            raise AroError(message, suggest(name, known.names, "`{}`")) from None
        raise Missing(message, f"{error.hint or ''} Schemas come from openapi.yaml.".strip()) from None


@registry.verb("Receive", prepositions=("from", "via"), example='Receive the <message> from "ready".')
def receive(value: Value, call: Call) -> Value:
    """Gives a name to a value, such as `<event>`."""
    return value


@registry.verb(
    "Log",
    aliases=("Print", "Output", "Debug"),
    prepositions=("to",),
    result="reads",
    target="place",
    places=("console", "stdout", "stderr"),
    example='Log "Hello" to the <console>.',
)
def log(value: Value, call: Call) -> None:
    """Prints a value: to stdout, or with `<stderr>` or `<console: error>` to stderr."""
    to_stderr = call.site.target == "stderr" or call.site.target_qualifier == "error"
    call.run.console.log(log_text(call.subject), to_stderr=to_stderr)


@registry.verb(
    "Return",
    aliases=("Respond",),
    prepositions=("with", "for", "to"),
    result="names",
    target="label",
    takes=ANY,
    example="Return an <OK: status> with { pages: 3 }.",
)
def return_(value: Value, call: Call) -> None:
    """Ends the feature set. A value that the entry set returns `with` is printed as JSON."""
    action = call.site.action
    if action.argument:
        raise Returned(call.name, call.site.target, call.argument, has_data=True)
    has_data = action.preposition.text == "with"
    raise Returned(call.name, "" if has_data else call.site.target, value, has_data=has_data)


@registry.verb(
    "Throw",
    aliases=("Raise", "Fail"),
    prepositions=("for", "with"),
    result="names",
    target="label",
    takes=ANY,
    example='Throw a <NoPrice> for "the page has no price" when false.',
)
def throw(value: Value, call: Call) -> None:
    """Raises an error. In a handler, only the current page fails."""
    action = call.site.action
    sentence = f"Cannot throw the {call.name} {action.preposition.text} the {call.site.target}"
    if not call.site.target:
        sentence = call.name
    elif action.when:
        sentence += f" when {action.when.span.text}"
    causes = [shorten(text(cause), 500) for cause in (value, call.argument) if cause is not None]
    raise AroError(": ".join([sentence, *causes]) + ("" if causes else "."))
