"""Changing a name's value, and waiting."""

import asyncio

from aro.diagnostics import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import SECONDS
from aro.values import Value, describe, plain

registry = Registry()

_SECONDS_BY_START = {"ms": 0.001, "mil": 0.001, "min": 60, "h": 3600, "s": 1}


@registry.verb(
    "Update",
    aliases=("Modify", "Change", "Set"),
    prepositions=("with", "to", "for", "from"),
    result="rebinds",
    example='Create the <book> with { title: "Tides" }.\nUpdate the <book: price> with 12.',
)
def update(value: Value, call: Call) -> Value:
    """Binds a name anew. With a qualifier it sets that field; an object is merged into an object."""
    field = call.qualifier
    if not field and type(value) is not dict:
        return value
    old = plain(call.frame.lookup(call.name)) if call.frame.knows(call.name) else None
    if field:
        return _with_field(old, field.split("."), value)
    return old | value if type(old) is dict else value


def _with_field(record: Value, path: list[str], value: Value) -> Value:
    if not path:
        return value
    if record is not None and type(record) is not dict:
        raise AroError(f"cannot set the field `{path[0]}` of {describe(record)}")
    record = record or {}
    return record | {path[0]: _with_field(record.get(path[0]), path[1:], value)}


@registry.verb(
    "Sleep",
    aliases=("Delay", "Pause"),
    prepositions=("for", "with"),
    result="rebinds",
    allows=("unit",),
    example="Sleep the <pause> for 5 ms.",
)
async def sleep(value: Value, call: Call) -> dict[str, int]:
    """Waits for a number of seconds, or of `ms`, `min` or `h`. Other pages and passes go on."""
    unit = call.site.action.unit.text if call.site.action.unit else "s"
    scale = next(seconds for start, seconds in _SECONDS_BY_START.items() if unit.startswith(start))
    await asyncio.sleep(SECONDS.convert(value) * scale)
    return {"slept": int(value)}


@registry.verb(
    "Keepalive",
    aliases=("Wait", "Block"),
    prepositions=("for",),
    result="names",
    target="label",
    example="Keepalive the <application> for the <events>.",
)
def keepalive(value: Value, call: Call) -> None:
    """Returns once nothing is left to do. That is at once, since Emit, Store and Crawl wait for their
    handlers.
    """
