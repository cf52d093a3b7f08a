"""One run of a program: what its statements share."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aro.check import Analysis
from aro.program import Program
from aro.registry import Registry
from aro.runtime.console import Console
from aro.runtime.error_log import ErrorLog
from aro.runtime.frame import Frame
from aro.runtime.interpreter import Interpreter
from aro.runtime.metrics import Metrics
from aro.settings import Settings
from aro.store.selectors import SelectorCounts
from aro.store.state import Ending, State
from aro.store.work import UnitOfWork
from aro.trusted import TrustedInputs
from aro.values import Value

if TYPE_CHECKING:
    from aro.crawl.workers.pool import WorkerPool
    from aro.http.client import Client
    from aro.render.data_sources import DataSources
    from aro.render.renderer import Renderer
    from aro.runtime.downloads import Downloads
    from aro.runtime.requests import EntryRequests

_READER_POLL_SECONDS = 0.005


class Reader(NamedTuple):
    """Takes records while the run goes on."""

    committed: Callable[[], None]
    is_behind: Callable[[], bool]


class Run:
    def __init__(
        self,
        program: Program,
        analysis: Analysis,
        registry: Registry,
        state: State,
        console: Console,
        trusted: TrustedInputs,
        parameters: Mapping[str, Value],
        flags: Mapping[str, Any],
        connect: Callable[[], "Client"],
    ) -> None:
        self.program = program
        self.analysis = analysis
        self.registry = registry
        self.state = state
        self.console = console
        self.trusted = trusted
        self.parameters = parameters
        self.flags = flags  # settings from the command line, which win over the script's
        self._connect = connect
        self.published: dict[str, Value] = {}
        self.selectors: SelectorCounts = {}
        self.memory: dict[str, Any] = {}  # what actions keep for the length of the run
        self.limits: dict[str, dict[str, Any]] = {}  # `maxSize` and `ttl`, by repository
        self.metrics = Metrics() if "metrics" in analysis.names else None
        self.pool: WorkerPool | None = None
        self.on_commit: list[Callable[[], None]] = []
        self.reader: Reader | None = None
        self.errors = ErrorLog(console)
        self.interpreter = Interpreter(self)
        self.root = Frame(self, {}, None, UnitOfWork(state, exclusive=True), Settings().updated(flags))

    @cached_property
    def client(self) -> "Client":
        return self._connect()

    @cached_property
    def requests(self) -> "EntryRequests":
        from aro.runtime.requests import EntryRequests

        return EntryRequests(self)

    @cached_property
    def renderer(self) -> "Renderer":
        return self.new_renderer()

    def new_renderer(self) -> "Renderer":
        from aro.render.renderer import Renderer
        from aro.render.steps.advice import ListAdvice
        from aro.render.steps.context import StepContext

        folder, trace = Path(self.flags.get("state", ".aro")), self.flags.get("trace") and self.console.say
        advice = ListAdvice(has_script=not self.program.is_built_in)
        context = StepContext(self.trusted, self.console.secrets, folder, advice, trace or None)
        return Renderer(self.client, context)

    @cached_property
    def data_sources(self) -> "DataSources":
        from aro.render.data_sources import DataSources

        return DataSources(self.client.placeholders)

    @cached_property
    def downloads(self) -> "Downloads":
        from aro.runtime.downloads import Downloads

        return Downloads(self.state.disk)

    @property
    def logged_in(self) -> bool:
        """Whether a request of the script has logged in."""
        return "client" in self.__dict__ and self.client.credentials.logged_in

    async def pause(self) -> None:
        """Let other tasks run. With a reader, the entry set also commits, and waits for it to catch up."""
        await asyncio.sleep(0)
        if self.reader and self.state.phase % 2 == 0 and not self.state.replaying:
            if self.root.work.effects.records or self.root.work.has_read:
                self.root.work.keep_so_far()
                self.commit()
            while self.reader.is_behind():
                await asyncio.sleep(_READER_POLL_SECONDS)

    async def close(self) -> None:
        if "renderer" in self.__dict__:
            await self.renderer.close()
        if "client" in self.__dict__:
            await self.client.close()

    def settings(self, base: Settings, options: Mapping[str, Any]) -> Settings:
        if "proxy" in options and "proxy" not in self.flags:
            self.trusted.require_proxy(options["proxy"])
        return base.updated({**options, **self.flags}) if options else base

    def frame(self, variables: dict[str, Value]) -> Frame:
        """A scope for the entry set's work that sees none of its names."""
        return Frame(self, variables, None, self.root.work, self.root.settings)

    def save_selectors(self) -> None:
        self.state.selectors.save(self.selectors, self.state.timeline.processes)

    def commit(self, ending: Ending | None = None) -> None:
        self.save_selectors()
        if "client" in self.__dict__:
            self.state.cookies.update(self.client.credentials.unsaved)
            self.client.credentials.unsaved.clear()
            if "record" in self.flags:
                self.state.disk.note_saved(Path(self.flags["record"]))
        self.state.commit(ending)
        for listener in self.on_commit:
            listener()


async def uninterrupted(closing: Awaitable[None]) -> None:
    """A cancellation waits for this, or it would leave a browser or workers running."""
    task = asyncio.ensure_future(closing)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await task
        raise
