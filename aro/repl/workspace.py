"""What lasts from one entry to the next: names, feature sets, records and cookies."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from aro.app.plugins import vocabulary
from aro.app.reading import Fetcher
from aro.check import Analysis, check
from aro.errors import AroError, Diagnostic, LoadError, Source, Span
from aro.program import Program
from aro.registry import Entry
from aro.runtime.console import Console
from aro.runtime.run import Run
from aro.store.state import State
from aro.store.work import UnitOfWork
from aro.syntax.nodes import Action, Block, FeatureSet, Reference, Script, walk
from aro.values import Value

_NOWHERE = Span(Source("the prompt", ""), 0, 0)


class Workspace:
    def __init__(self, options: Mapping[str, Any], named: list[str], console: Console) -> None:
        self.registry = vocabulary(options.get("plugin", ()))
        self.fetcher = Fetcher(options, named, self.registry, has_script=True)
        self.console = console
        self.variables: dict[str, Value] = {}
        self.feature_sets: dict[str, FeatureSet] = {}
        self.state = State(None)
        self._options = options
        self._published: dict[str, Value] = {}
        self._limits: dict[str, dict[str, Any]] = {}

    def define(self, feature_sets: list[FeatureSet]) -> list[Diagnostic]:
        """Each replaces the set of its name. One with problems is kept: what it lacks may be typed next."""
        self.feature_sets |= {each.name: each for each in feature_sets}
        sources = [each.span.source for each in feature_sets]
        return [
            found for found in self._checked(())[1].problems if found.span and found.span.source in sources
        ]

    def prepare(self, block: Block) -> Run:
        """A run for one entry, unless the checker finds a mistake in it or in what it may run."""
        program, analysis = self._checked(block)
        own = [statement.span.source for statement in block]
        everything = self._runs_feature_sets(block, program)
        if problems := [
            found for found in analysis.problems if everything or not found.span or found.span.source in own
        ]:
            raise LoadError(problems)
        for text in analysis.texts:
            self.fetcher.trusted.add(text)
        self.state.repositories.declare(list(analysis.repositories))
        if self.crawls(block):
            self.renew(keep_records=True)
        fetcher = self.fetcher
        run = Run(
            program, analysis, self.registry, self.state, self.console, fetcher.trusted, {}, self._options,
            lambda: fetcher.client,
        )  # fmt: skip
        run.root.variables, run.published, run.limits = self.variables, self._published, self._limits
        run.renderer = fetcher.renderer
        return run

    def crawls(self, block: Block) -> bool:
        return any("crawl" in verb.uses for verb in self._verbs(block))

    def renew(self, *, keep_records: bool) -> None:
        """Forget which pages were handled, so that a crawl can be tried again."""
        state = State(None)
        work = UnitOfWork(state, exclusive=True)
        for name in self.state.repositories.sizes() if keep_records else ():
            state.repositories.declare([name])
            for _, record in self.state.repositories.scan(name):
                work.store(name, record)
        work.keep()
        old, self.state = self.state, state
        old.close()

    async def close(self) -> None:
        await self.fetcher.close()
        self.state.close()

    def _checked(self, block: Block) -> tuple[Program, Analysis]:
        bound = tuple(Reference(_NOWHERE, name) for name in {**self._published, **self.variables})
        entry = FeatureSet(_NOWHERE, "The prompt", "Session", bound, (), None, block)
        feature_sets = (entry, *self.feature_sets.values())
        sources = [_NOWHERE.source, *(node.span.source for node in (*block, *feature_sets))]
        scripts = [Script(Span(source, 0, 0), (), ()) for source in sources]
        program = Program([Script(_NOWHERE, (), feature_sets), *scripts], Path())
        return program, check(program, self.registry, prompt=entry)

    def _runs_feature_sets(self, block: Block, program: Program) -> bool:
        observed = bool(program.roles["Observer"])
        return any(
            verb.scope.calls
            or verb.nouns.result in ("kind", "event")
            or (observed and verb.nouns.target == "repository")
            for verb in self._verbs(block)
        )

    def _verbs(self, block: Block) -> list[Entry]:
        verbs = []
        for node in walk(*block):
            if type(node) is Action:
                with suppress(AroError):  # the checker reports it
                    verbs.append(self.registry.find("verb", node.verb.text))
        return verbs
