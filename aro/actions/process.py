"""Verbs that wait."""

import asyncio

from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import SECONDS
from aro.values import Value

registry = Registry()

_SECONDS_BY_START = {"ms": 0.001, "mil": 0.001, "min": 60, "h": 3600, "s": 1}


@registry.verb(
    "Sleep",
    aliases=("Delay", "Pause"),
    prepositions=("for", "with"),
    result="rebinds",
    allows=("unit",),
    example="Sleep the <pause> for 5 ms.",
)
async def sleep(value: Value, call: Call) -> dict[str, int]:
    """Waits for a number of seconds, or of `ms`, `min` or `h`. Other pages and parallel iterations keep
    running."""
    unit = call.site.action.unit.text if call.site.action.unit else "s"
    scale = next(seconds for start, seconds in _SECONDS_BY_START.items() if unit.startswith(start))
    call.frame.work.is_repeatable = False
    await call.run.pause()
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
    """Returns immediately, since Emit, Store and Crawl already wait for their handlers."""
