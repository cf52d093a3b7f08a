"""Which parts of a crawl can leave the owner's process, and what a worker must be told."""

import pickle
import sys
from pathlib import Path
from urllib.request import getproxies

from msgspec import Struct

from aro import __version__
from aro.crawl.workers.messages import Briefing, Plugin
from aro.registry import Registry
from aro.runtime.frame import Frame
from aro.settings import Settings
from aro.syntax.nodes import Publish, Reference, walk
from aro.values import Value

_OWNER_ONLY = {"read", "network", "files", "env"}


class Assignment(Struct, frozen=True):
    briefing: bytes
    fetches: bool
    handles: bool


def assignment(frame: Frame, settings: Settings) -> Assignment:
    run = frame.run
    roles = run.program.roles
    nodes = list(
        walk(*(found for part in ("Handler", "Action") for sets in roles[part].values() for found in sets))
    )
    references = [node for node in nodes if type(node) is Reference]
    keys = [node.qualifier.text for node in references if node.name == "env" and node.qualifier]
    environment = {key: frame.lookup("env").field(key) for key in keys}
    environment |= {f"{scheme}_proxy": proxy for scheme, proxy in getproxies().items()}
    # Which variables `<env>` as a whole gives, or who will read what is published, cannot be told from here.
    opaque = any(type(node) is Publish for node in nodes)
    opaque |= any(node.name == "env" and not node.qualifier for node in references)

    def briefing(plugins: list[Plugin], variables: dict[str, Value]) -> bytes:
        flags = {name: value for name, value in run.flags.items() if name != "plugin"}
        told = (run.given, dict(run.parameters), flags, environment, variables, settings)
        return pickle.dumps(Briefing(__version__, run.program, run.analysis, plugins, *told))

    # A cache, a recording, a browser and frames all live with the owner.
    fetches = not (
        settings.changes_pages
        or settings.cache
        or settings.cache_ttl is not None
        or run.flags.keys() & {"record", "replay"}
    )
    if _may_travel(frame, settings) and not opaque:
        # A qualifier may name a variable too, as in <file: path>.
        names = {node.name for node in references}
        names.update(node.qualifier.text.partition(".")[0] for node in references if node.qualifier)
        variables = {name: frame.lookup(name) for name in names if frame.knows(name)}
        try:
            plugins = [_plugin(source) for source in run.registry.plugins if source is not None]
            return Assignment(briefing(plugins, variables), fetches, True)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            pass  # an element, say, exists only in the process that parsed it
    return Assignment(briefing([], {}), fetches, False)


def has_foreign_plugins(registry: Registry) -> bool:
    """Their code may keep state of its own, which several processes would not share."""
    return any(
        not isinstance(source, Registry) or not _home(source).startswith("aro.")
        for source in registry.plugins
    )


def _may_travel(frame: Frame, settings: Settings) -> bool:
    """Whether the handlers need nothing but their page and the entry set's values."""
    run, folder = frame.run, frame.run.program.folder
    return not (
        run.analysis.handler_uses.keys() & _OWNER_ONLY
        or run.metrics
        or run.flags.get("trace")
        or settings.render
        or settings.wait_for
        or (folder and any(folder.glob("openapi.*")))
    )


def _plugin(source: str | Registry) -> Plugin:
    if isinstance(source, str):
        return Plugin(str(Path(source).resolve()), Path(source).read_text(encoding="utf-8"))
    if not (home := _home(source)):
        raise TypeError("this registry cannot be imported by name")
    return Plugin(home)


def _home(registry: Registry) -> str:
    """The importable module that holds a registry, if there is one."""
    names = {entry.run.__module__ for table in registry.tables for entry in registry.entries(table)} - {
        "__main__"
    }
    return next(
        (name for name in names if any(member is registry for member in vars(sys.modules[name]).values())), ""
    )
