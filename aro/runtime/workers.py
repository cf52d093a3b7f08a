"""The script's side of the worker pool: what a worker must be told, and what it may ask of the owner."""

import os
import pickle
import sys
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from aro import __version__
from aro.check import Analysis
from aro.crawl.plan import Reason
from aro.crawl.rules import Rules
from aro.http.credentials import Credentials
from aro.program import Program
from aro.registry import Registry
from aro.runtime.frame import Frame
from aro.runtime.run import Run
from aro.secrets import Secrets
from aro.settings import Settings
from aro.store.selectors import SelectorCount, SelectorCounts
from aro.syntax.nodes import Reference, walk
from aro.trusted import TrustedInputs
from aro.values import Value

_SHARED_VARIABLES = ("ARO_", "SSL_CERT_")


class Plugin(Struct, frozen=True):
    """A module to import, or else a file with its text, for a machine that lacks it."""

    name: str
    text: str | None = None


class WorkerConfig(Struct, frozen=True):
    """All that a worker needs for one crawl."""

    program: Program
    analysis: Analysis
    plugins: list[Plugin]
    parameters: dict[str, Value]
    flags: dict[str, Any]
    variables: dict[str, Value]  # of the entry set
    settings: Settings
    environment: dict[str, str]
    folder: str  # the owner's working folder
    trusted: TrustedInputs
    secrets: Secrets
    credentials: Credentials
    rules: Rules


class WorkerSetup:
    def __init__(self, frame: Frame, settings: Settings) -> None:
        self._frame = frame
        self._run = frame.run
        self._settings = settings

    def obstacle(self, *, asked_for: bool) -> Reason | None:
        """Why no worker can run these handlers, judged by the values that they use."""
        sources = self._run.registry.plugins
        if not asked_for and any(
            not isinstance(each, Registry) or not _home(each).startswith("aro.") for each in sources
        ):
            return Reason("a plugin is loaded, which may keep state; --workers N overrides that")
        if any(isinstance(each, Registry) and not _home(each) for each in sources):
            return Reason("a plugin's registry is in no module that a worker could import")
        for name, (value, reference) in self._variables.items():
            try:
                pickle.dumps(value)
            except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
                return Reason(
                    f"a handler uses <{name}>, which exists only in the main process", reference.span
                )
        return None

    def config(self, rules: Rules) -> bytes:
        run, environment = self._run, self._environment()
        config = WorkerConfig(
            run.program,
            run.analysis,
            [_plugin(source) for source in run.registry.plugins if source is not None],
            dict(run.parameters),
            {name: value for name, value in run.flags.items() if name != "plugin"},
            {name: value for name, (value, _) in self._variables.items()},
            self._settings,
            environment,
            str(Path.cwd()),
            run.trusted,
            run.console.secrets,
            run.client.credentials,
            rules,
        )
        return pickle.dumps((__version__, pickle.dumps(config)))

    @cached_property
    def _references(self) -> list[Reference]:
        roles = self._run.program.roles
        sets = (each for role in ("Handler", "Action") for group in roles[role].values() for each in group)
        return [node for node in walk(*sets) if type(node) is Reference]

    @cached_property
    def _variables(self) -> dict[str, tuple[Value, Reference]]:
        """Those of the entry set that handlers name. A qualifier may name one too, as in <file: path>."""
        return {
            name: (self._frame.lookup(name), node)
            for node in reversed(self._references)
            for name in (node.name, node.qualifier.text.partition(".")[0] if node.qualifier else "")
            if self._frame.knows(name)
        }

    def _environment(self) -> dict[str, str]:
        named = (node.qualifier.text for node in self._references if node.name == "env" and node.qualifier)
        return {name: self._frame.lookup("env").field(name) for name in named} | {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_SHARED_VARIABLES) or name.lower().endswith("_proxy")
        }


def services(run: Run, call_worker: Callable[..., Awaitable[Any]]) -> dict[str, Callable[..., Any]]:
    """What a worker's handlers do through the owner, since it has the terminal and the user's files."""
    from aro.runtime.downloads import save_from_worker

    def count_selectors(counts: SelectorCounts) -> None:
        for key, count in counts.items():
            run.selectors.setdefault(key, SelectorCount()).add(count)

    return {
        "log": lambda text, to_stderr: run.console.log(text, to_stderr=to_stderr),
        "say": run.console.say,
        "report": run.errors.report,
        "selectors": count_selectors,
        "save_download": partial(save_from_worker, run, call_worker),
    }


def _plugin(source: str | Registry) -> Plugin:
    if isinstance(source, str):
        return Plugin(str(Path(source).resolve()), Path(source).read_text(encoding="utf-8"))
    return Plugin(_home(source))


def _home(registry: Registry) -> str:
    """The importable module that holds a registry, if there is one."""
    functions = [entry.run for table in registry.tables for entry in registry.entries(table)]
    names = {function.__module__ for function in (*functions, *registry.transports)} - {"__main__"}
    return next(
        (name for name in names if any(member is registry for member in vars(sys.modules[name]).values())), ""
    )
