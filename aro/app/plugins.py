"""Verbs, qualifiers, operations and formats from the user's own Python."""

import math
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from datetime import date, datetime
from enum import Enum
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CoroutineType, ModuleType
from typing import Any

import msgspec
from msgspec.structs import replace

from aro.actions import built_in
from aro.app.installed import installed_plugins
from aro.errors import AroError, UsageError
from aro.files.formats import Format
from aro.registry import Entry, Registry
from aro.runtime.actions import origin
from aro.runtime.call import Call, Piped
from aro.shapes import ANY
from aro.values import Fields, Value


def vocabulary(plugins: Iterable[str | Registry] = ()) -> Registry:
    """The built-in entries, those of installed plugins, and those of the given files or registries."""
    registry = built_in()
    installed = installed_plugins()
    added = Registry()
    registry.plugins = [*dict.fromkeys(plugins), *[None] * len(installed)]
    for name, load in [*installed, *map(_loader, dict.fromkeys(plugins))]:
        try:
            for found in registries_of(load()):
                registry.transports += found.transports
                for extension, custom in found.formats.items():
                    registry.add_format(extension, _with_script_values(custom))
                for table in found.tables:
                    for entry in found.entries(table):
                        added.add(table, _isolated(entry))
        except AroError as error:
            raise UsageError(f"plugin {name}: {error.message}", error.hint) from None
        except Exception as error:
            raise UsageError(
                f"plugin {name} does not load: {type(error).__name__}: {error}", origin(error)
            ) from error
    for verb in ("read", "write") if registry.formats else ():
        entry = registry.tables["verb"][verb]
        qualifiers = (*(entry.nouns.qualifiers or ()), *registry.formats)
        registry.tables["verb"][verb] = replace(entry, nouns=replace(entry.nouns, qualifiers=qualifiers))
    # A plugin's name wins, so that a new built-in never breaks a script.
    for table, entries in added.tables.items():
        registry.tables[table].update(entries)
    return registry


def _loader(plugin: str | Registry) -> tuple[str, Callable[[], object]]:
    if isinstance(plugin, Registry):
        return "registry", lambda: plugin
    path = plugin

    def load() -> ModuleType:
        spec = spec_from_file_location(f"aro_plugin_{hash(os.path.realpath(path)):x}", path)
        if not spec or not spec.loader or not Path(path).is_file():
            raise AroError("there is no such Python file")
        sys.modules[spec.name] = module = module_from_spec(spec)  # annotations are looked up there
        sys.path.append(folder := str(Path(path).resolve().parent))  # so that it can import its neighbours
        try:
            spec.loader.exec_module(module)
        finally:
            sys.path.remove(folder)
        return module

    return path, load


def registries_of(loaded: object) -> list[Registry]:
    members = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
    if found := list(dict.fromkeys(member for member in members if isinstance(member, Registry))):
        return found
    raise AroError("it holds no Registry", "Add `registry = aro.Registry()`, and register functions on it.")


def _isolated(entry: Entry) -> Entry:
    """A plugin gets its own copy of the value, and what it gives back must be one that scripts can hold."""
    from inspect import signature

    second = [*signature(entry.run).parameters.values()][1:2]
    wants_call = any(parameter.default is parameter.empty for parameter in second)

    async def later(pending: Awaitable[Any]) -> Value:
        return as_value(await pending)

    def run(value: Value, call: Call) -> Value:
        if wants_call and not entry.clauses.takes and type(call) is Call:
            call = Piped(call, as_value(call.argument))
        try:
            result = entry.run(as_value(value), call) if wants_call else entry.run(as_value(value))
        except SystemExit:
            raise AroError(f"`{entry.name}` tried to end the process") from None
        return later(result) if type(result) is CoroutineType else as_value(result)

    takes = entry.clauses.takes or (ANY if wants_call else None)
    return replace(entry, run=run, clauses=replace(entry.clauses, takes=takes))


def _with_script_values(custom: Format) -> Format:
    load = custom.load
    assert load
    return custom._replace(load=lambda source, place, layout: as_value(load(source, place, layout)))


def as_value(value: Any) -> Value:
    """A copy of a Python value, in the types that scripts have."""
    if value is None or type(value) in (str, int, bool, date, datetime) or isinstance(value, Fields):
        return value
    if type(value) is float:
        if not math.isfinite(value):
            raise AroError(f"{value} is not a number that a script can hold", "Give None instead.")
        return value
    if isinstance(value, Enum):
        return as_value(value.value)
    if isinstance(value, dict):
        return {str(key): as_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [as_value(item) for item in value]
    try:
        return as_value(msgspec.to_builtins(str(value) if isinstance(value, Path | str) else value))
    except TypeError:
        raise AroError(f"a Python {type(value).__name__} is not a value that a script can hold") from None
