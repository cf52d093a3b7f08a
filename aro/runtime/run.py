"""One run of a program: its services, and how its feature sets are called."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aro.check import Facts
from aro.diagnostics import AroError
from aro.given import Given
from aro.program import Program
from aro.registry import Registry
from aro.runtime.actions import Step
from aro.runtime.blocks import Blocks, perform
from aro.runtime.console import Console
from aro.runtime.expressions import Evaluate, compile_expression
from aro.runtime.frame import Frame, Returned
from aro.settings import Settings
from aro.store.state import Ending, State, Work
from aro.syntax.nodes import FeatureSet
from aro.values import Value

if TYPE_CHECKING:
    from aro.net.client import Client

_ERRORS_SHOWN = 5


class Run:
    def __init__(
        self,
        program: Program,
        facts: Facts,
        registry: Registry,
        state: State,
        console: Console,
        given: Given,
        parameters: Mapping[str, Value],
        flags: Mapping[str, Any],
        connect: Callable[[], "Client"],
    ) -> None:
        self.program = program
        self.facts = facts
        self.registry = registry
        self.state = state
        self.console = console
        self.given = given
        self.parameters = parameters
        self.flags = flags  # settings from the command line, which win over the script's
        self._connect = connect
        self.published: dict[str, Value] = {}
        self.selectors: dict[tuple[str, str], bool] = {}  # by place and text: has it matched?
        self.memory: dict[str, Any] = {}  # what actions keep for the length of the run
        self.errors = 0  # raised by handlers that no page answers for
        self.on_commit: list[Callable[[], None]] = []
        self.root = Frame(self, {}, None, Work(state, alone=True), Settings().updated(flags))
        self._compiled: dict[int, tuple[Evaluate | None, list[Step]]] = {}
        self._reported: set[str] = set()

    @cached_property
    def client(self) -> "Client":
        return self._connect()

    async def close(self) -> None:
        if "client" in self.__dict__:
            await self.client.close()

    def settings(self, base: Settings, options: Mapping[str, Any]) -> Settings:
        return base.updated({**options, **self.flags}) if options else base

    async def invoke(self, feature_set: FeatureSet, frame: Frame) -> Returned | None:
        """Run a feature set in a frame made for it, if its guard lets it."""
        if id(feature_set) not in self._compiled:
            guard = compile_expression(feature_set.guard) if feature_set.guard else None
            self._compiled[id(feature_set)] = guard, Blocks(self.registry).compile(feature_set.body)
        guard, steps = self._compiled[id(feature_set)]
        try:
            if not guard or guard(frame):
                await perform(steps, frame)
        except Returned as returned:
            return returned
        return None

    async def dispatch(self, part: str, subject: str, frame: Frame) -> None:
        """Run each set that plays this part. `frame` holds the names that they are given."""
        for feature_set in self.program.playing(part, subject):
            await self.invoke(feature_set, frame.below({}))

    def commit(self, ending: Ending | None = None) -> None:
        self.state.note_selectors(self.selectors)
        if "client" in self.__dict__:
            self.state.save_cookies(self.client.credentials.unsaved)
            self.client.credentials.unsaved.clear()
        self.state.commit(ending)
        for listener in self.on_commit:
            listener()

    def report(self, error: AroError, context: str) -> None:
        """Show a handler's error, once for each place. The summary counts them all."""
        if (place := str(error.span)) not in self._reported and len(self._reported) < _ERRORS_SHOWN:
            self._reported.add(place)
            self.console.say(f"{error}\n  {context}\n")
