"""Calls feature sets. Each is compiled on its first call."""

import asyncio
from time import perf_counter
from typing import TYPE_CHECKING

from aro.effects import HANDLER_ERRORS
from aro.errors import AroError, FatalError
from aro.runtime.actions import Step, blamed
from aro.runtime.blocks import Blocks, perform
from aro.runtime.conditions import compile_guard
from aro.runtime.expressions import Evaluate
from aro.runtime.frame import Frame, Returned
from aro.runtime.trace import Trace
from aro.syntax.nodes import FeatureSet
from aro.values import Value

if TYPE_CHECKING:
    from aro.runtime.run import Run

MAX_DEPTH = 1000
MAX_RUNNING = 20_000
_DEPTH_PER_TASK = 16


class Runaway(AroError):
    """Endless recursion. It is not caught as a handler's error, or the recursion would start again."""


class Interpreter:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._trace = Trace(run.console) if run.flags.get("trace") else None
        self._compiled: dict[int, tuple[Evaluate | None, list[Step]]] = {}
        self._running = 0

    def _compile(self, feature_set: FeatureSet) -> tuple[Evaluate | None, list[Step]]:
        compiled = self._compiled[id(feature_set)] = (
            compile_guard(feature_set),
            Blocks(self._run.registry, self._trace).compile(feature_set.body),
        )
        return compiled

    def passes_guard(self, feature_set: FeatureSet, frame: Frame) -> bool:
        guard, _ = self._compiled.get(id(feature_set)) or self._compile(feature_set)
        return not guard or bool(guard(frame))

    async def invoke(self, feature_set: FeatureSet, frame: Frame) -> Returned | None:
        """Run a feature set in a frame made for it, if its guard lets it."""
        guard, steps = self._compiled.get(id(feature_set)) or self._compile(feature_set)
        if guard and not guard(frame):
            return None
        frame.depth += 1
        if frame.depth > MAX_DEPTH or self._running > MAX_RUNNING:
            limit = f"{MAX_DEPTH} deep" if frame.depth > MAX_DEPTH else f"{MAX_RUNNING:,} at once"
            hint = "Check the condition that should end it. To walk a site, use Crawl and Follow."
            raise Runaway(f"`{feature_set.name}` recurses too deeply, over {limit}", hint)
        if self._trace:
            self._trace.entering(feature_set, frame)
        self._running += 1
        started, failed = perf_counter(), False
        try:
            if frame.depth % _DEPTH_PER_TASK:
                await perform(steps, frame)
            else:  # a task has a Python stack of its own, so the depth is ours to limit
                await asyncio.create_task(perform(steps, frame))
        except Returned as returned:
            return returned
        except (AroError, RecursionError, OverflowError) as error:  # the last two, from a condition
            failed = True
            raise blamed(error, feature_set.span) from error.__cause__
        finally:
            self._running -= 1
            if self._run.metrics:
                self._run.metrics.add(feature_set.name, perf_counter() - started, failed=failed)
        return None

    async def dispatch(self, part: str, subject: str, frame: Frame) -> None:
        """Run each set that plays this part. `frame` holds the names that they are given."""
        for feature_set in self._run.program.playing(part, subject):
            await self.invoke(feature_set, frame.below({}))

    async def announce(self, part: str, subject: str, event: Value, source: Frame) -> None:
        """Like `dispatch`, but they see only the entry set's names, and their errors do not reach the
        caller."""
        given = {"event": event, **({"#page": source.lookup("#page")} if source.work.in_page else {})}
        frame = Frame(self._run, given, self._run.root, source.work, source.settings)
        frame.depth = source.depth
        for feature_set in self._run.program.playing(part, subject):
            try:
                await self.invoke(feature_set, frame.below({}))
            except (FatalError, Runaway):
                raise
            except AroError as error:
                self._run.errors.report(error, f"handler: {feature_set.name}")
                source.work.effects.notes.append(HANDLER_ERRORS)
