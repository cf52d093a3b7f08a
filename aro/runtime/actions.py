"""Turns a statement with a verb into a step."""

import sqlite3
from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from aro.errors import AroError, Span
from aro.registry import Entry, Registry
from aro.runtime.call import Call, CallSite
from aro.runtime.expressions import compile_expression, placed
from aro.runtime.frame import Frame, Leave
from aro.syntax.nodes import Action
from aro.values import DEFAULTED, Missing, Unreadable, Value

if TYPE_CHECKING:
    from aro.runtime.trace import Trace

# A step gives something to await only if it must wait, so plain statements cost no coroutine.
Step = Callable[[Frame], Awaitable[None] | None]


def compile_action(action: Action, registry: Registry, *, again: bool, trace: "Trace | None") -> Step:
    """If `again`, the statement may rebind its name."""
    site = CallSite(action, registry)
    source, run = site.object, _chained(site.stages)
    name = site.name if site.verb.nouns.result in ("binds", "rebinds") else None
    default = compile_expression(action.default) if action.default else None

    def recover(error: Exception, frame: Frame) -> Value:
        if default and isinstance(error, Missing):
            return None
        if default and name and isinstance(error, Unreadable):
            frame.work.effects.notes.append(DEFAULTED)
            return None
        raise blamed(error, action.span)

    async def finish(pending: Awaitable[Value], frame: Frame) -> None:
        try:
            value = await pending
        except Exception as error:
            value = recover(error, frame)
        if name:
            frame.variables[name] = default(frame) if value is None and default else value

    def step(frame: Frame) -> Awaitable[None] | None:
        try:
            value = run(source(frame), Call(site, frame))
        except Exception as error:
            value = recover(error, frame)
        if type(value) is CoroutineType:
            return finish(value, frame)
        if name:
            frame.variables[name] = default(frame) if value is None and default else value
        return None

    unguarded = trace.watching(site, step) if trace else step
    if action.when is None:
        return unguarded
    guard = compile_expression(action.when)
    once = site.verb.nouns.result == "binds" and not again and site.name[0] != "_"

    def guarded(frame: Frame) -> Awaitable[None] | None:
        if not guard(frame):
            if trace:
                trace.skipped(site, frame)
            return None
        if once and name in frame.variables:
            hint = "Two statements bind it, and the `when` of both is true."
            raise AroError(f"cannot rebind <{name}>: a name keeps its first value", hint, action.result.span)
        return unguarded(frame)

    return guarded


def blamed(error: Exception, span: Span) -> Exception:
    """Converts any exception to an error at the statement's span."""
    match error:
        case AroError():
            return placed(error, span)
        case Leave() | sqlite3.DatabaseError():
            return error
        case RecursionError():
            return AroError("the value is nested too deeply", span=span)
    wrapped = AroError(f"{type(error).__name__}: {error}", origin(error), span)
    wrapped.__cause__ = error
    return wrapped


def origin(error: Exception) -> str | None:
    """Where in a plugin's own code a Python exception came from."""
    import sysconfig
    from pathlib import Path
    from traceback import extract_tb

    foreign = (str(Path(__file__).parents[1]), sysconfig.get_path("stdlib"), "<")
    frames = [at for at in extract_tb(error.__traceback__) if not at.filename.startswith(foreign)]
    return f"Python raised it at {frames[-1].filename}:{frames[-1].lineno}." if frames else None


def _chained(stages: list[Entry]) -> Callable[[Value, Call], Any]:
    first = stages[0].run
    if len(stages) == 1:
        return first
    rest = _chained(stages[1:])

    async def later(pending: Awaitable[Value], call: Call) -> Value:
        value = rest(await pending, call)
        return await value if type(value) is CoroutineType else value

    def run(value: Value, call: Call) -> Value:
        value = first(value, call)
        return later(value, call) if type(value) is CoroutineType else rest(value, call)

    return run
