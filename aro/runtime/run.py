"""One run of a program: its services, and how its feature sets are called."""

import asyncio
from collections.abc import Callable, Mapping
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any

from aro.check import Analysis
from aro.effects import HANDLER_ERRORS
from aro.errors import AroError, FatalError
from aro.program import Program
from aro.registry import Registry
from aro.runtime.actions import Step, blamed
from aro.runtime.blocks import Blocks, perform
from aro.runtime.conditions import compile_guard
from aro.runtime.console import Console
from aro.runtime.expressions import Evaluate
from aro.runtime.frame import Frame, Returned
from aro.runtime.metrics import Metrics
from aro.runtime.trace import Trace
from aro.settings import Settings
from aro.store.selectors import SelectorCounts
from aro.store.state import Ending, State
from aro.store.work import UnitOfWork
from aro.syntax.nodes import FeatureSet
from aro.trusted import TrustedInputs
from aro.values import Value

if TYPE_CHECKING:
    from aro.crawl.workers.pool import WorkerPool
    from aro.http.client import Client
    from aro.render.renderer import Renderer
    from aro.runtime.downloads import Downloads
    from aro.runtime.requests import EntryRequests

MAX_DEPTH = 1000
MAX_RUNNING = 20_000
_DEPTH_PER_TASK = 16
_ERRORS_SHOWN = 5


class Runaway(AroError):
    """No handler's caller may carry on after this, or the recursion would only start again."""


class Run:
    def __init__(
        self,
        program: Program,
        analysis: Analysis,
        registry: Registry,
        state: State,
        console: Console,
        given: TrustedInputs,
        parameters: Mapping[str, Value],
        flags: Mapping[str, Any],
        connect: Callable[[], "Client"],
    ) -> None:
        self.program = program
        self.analysis = analysis
        self.registry = registry
        self.state = state
        self.console = console
        self.given = given
        self.parameters = parameters
        self.flags = flags  # settings from the command line, which win over the script's
        self._connect = connect
        self.published: dict[str, Value] = {}
        self.selectors: SelectorCounts = {}
        self.memory: dict[str, Any] = {}  # what actions keep for the length of the run
        self.limits: dict[str, dict[str, Any]] = {}  # `maxSize` and `ttl`, by repository
        self.metrics = Metrics() if "metrics" in analysis.names else None
        self.first_error: AroError | None = None  # of a handler
        self._running = 0
        self._trace = Trace(console) if flags.get("trace") else None
        self.pool: WorkerPool | None = None
        self.on_commit: list[Callable[[], None]] = []
        self.root = Frame(self, {}, None, UnitOfWork(state, exclusive=True), Settings().updated(flags))
        self._compiled: dict[int, tuple[Evaluate | None, list[Step]]] = {}
        self.reported: dict[str, str] = {}  # the handler errors that were shown, by place

    @cached_property
    def client(self) -> "Client":
        return self._connect()

    @cached_property
    def requests(self) -> "EntryRequests":
        from aro.runtime.requests import EntryRequests

        return EntryRequests(self)

    @cached_property
    def renderer(self) -> "Renderer":
        from aro.render.renderer import Renderer

        return Renderer(self.client)

    @cached_property
    def downloads(self) -> "Downloads":
        from aro.runtime.downloads import Downloads

        return Downloads(self.state.disk)

    @property
    def logged_in(self) -> bool:
        """Whether a request of the script has logged in."""
        return "client" in self.__dict__ and self.client.credentials.logged_in

    async def close(self) -> None:
        if "renderer" in self.__dict__:
            await self.renderer.close()
        if "client" in self.__dict__:
            await self.client.close()

    def settings(self, base: Settings, options: Mapping[str, Any]) -> Settings:
        return base.updated({**options, **self.flags}) if options else base

    def frame(self, variables: dict[str, Value]) -> Frame:
        """A scope for the entry set's work that sees none of its names."""
        return Frame(self, variables, None, self.root.work, self.root.settings)

    async def invoke(self, feature_set: FeatureSet, frame: Frame) -> Returned | None:
        """Run a feature set in a frame made for it, if its guard lets it."""
        if id(feature_set) not in self._compiled:
            self._compiled[id(feature_set)] = (
                compile_guard(feature_set),
                Blocks(self.registry, self._trace).compile(feature_set.body),
            )
        guard, steps = self._compiled[id(feature_set)]
        if guard and not guard(frame):
            return None
        frame.depth += 1
        if frame.depth > MAX_DEPTH or self._running > MAX_RUNNING:
            limit = f"{MAX_DEPTH} deep" if frame.depth > MAX_DEPTH else f"{MAX_RUNNING:,} at once"
            hint = "Check the condition that should end it. To walk a site, use Crawl and Follow."
            raise Runaway(f"`{feature_set.name}` keeps being run from within itself, over {limit}", hint)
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
            if self.metrics:
                self.metrics.add(feature_set.name, perf_counter() - started, failed=failed)
        return None

    async def dispatch(self, part: str, subject: str, frame: Frame) -> None:
        """Run each set that plays this part. `frame` holds the names that they are given."""
        for feature_set in self.program.playing(part, subject):
            await self.invoke(feature_set, frame.below({}))

    async def announce(self, part: str, subject: str, event: Value, source: Frame) -> None:
        """Like `dispatch`, but they see only the entry set's names, and an error is theirs alone."""
        given = {"event": event, **({"#page": source.lookup("#page")} if source.work.in_page else {})}
        frame = Frame(self, given, self.root, source.work, source.settings)
        frame.depth = source.depth
        for feature_set in self.program.playing(part, subject):
            try:
                await self.invoke(feature_set, frame.below({}))
            except (FatalError, Runaway):
                raise
            except AroError as error:
                self.report(error, f"handler: {feature_set.name}")
                source.work.effects.notes.append(HANDLER_ERRORS)

    def save_selectors(self) -> None:
        self.state.selectors.save(self.selectors, self.state.timeline.sittings)

    def commit(self, ending: Ending | None = None) -> None:
        self.save_selectors()
        if "client" in self.__dict__:
            self.state.save_cookies(self.client.credentials.unsaved)
            self.client.credentials.unsaved.clear()
        self.state.commit(ending)
        for listener in self.on_commit:
            listener()

    def report(self, error: AroError, context: str) -> None:
        """Show a handler's error, once for each place. The summary counts them all."""
        self.first_error = self.first_error or error
        if (place := str(error.span)) not in self.reported and len(self.reported) < _ERRORS_SHOWN:
            self.reported[place] = f"{error}\n  {context}"
            self.console.say(f"{self.reported[place]}\n")
