"""Running a script from Python."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aro.app.flags import RUNNER_FLAGS
from aro.app.hosting import Background, rare_collections
from aro.app.job import Job
from aro.app.load import Loaded, load
from aro.app.outputs import short
from aro.app.plugins import as_value
from aro.app.result import Result, result_of
from aro.errors import UsageError, suggest
from aro.registry import Registry
from aro.runtime.console import Console
from aro.values import listed

if TYPE_CHECKING:
    from aro.app.stream import Stream


async def run_async(path: str | os.PathLike[str], /, **flags: Any) -> Result:
    """Run a script, or a folder of them. Keywords are the flags of `aro run`, with `_` for `-`.

    Raises AroError if the script does not load, or if its entry set fails.
    """
    with rare_collections:
        _, job = _prepare(path, flags)
        with job.state(lasting=flags.get("state") is not None) as state:
            await job.run(state)
            return result_of(job, state)


def run(path: str | os.PathLike[str], /, **flags: Any) -> Result:
    """`run_async`, waited for. It has a thread of its own, so it works where an event loop is running."""
    background = Background(lambda: run_async(path, **flags))
    try:
        return background.outcome.result()
    finally:
        background.stop()


def stream(path: str | os.PathLike[str], repository: str | None = None, /, **flags: Any) -> "Stream":
    """A script's records as they are committed, for `for` or `async for`. Keywords are those of `run`.

    A script that stores in several repositories needs the name of one. Leaving the loop stops the run.
    """
    from aro.app.stream import Stream

    with rare_collections:
        loaded, job = _prepare(path, flags)
    return Stream(job, _chosen(loaded, repository), lasting=flags.get("state") is not None)


def _prepare(path: str | os.PathLike[str], flags: dict[str, Any]) -> tuple[Loaded, Job]:
    plugins = listed(flags.pop("plugin", None))
    loaded = load(
        Path(path), [plugin if isinstance(plugin, Registry) else os.fspath(plugin) for plugin in plugins]
    )
    read = loaded.analysis.parameter_names()
    parameters = {
        hyphened
        if (hyphened := name.replace("_", "-")) in read or hyphened in RUNNER_FLAGS
        else name: as_value(value)
        for name, value in flags.items()
        if value is not None
    }
    return loaded, Job(loaded, parameters, Console(sys.stdout, sys.stderr))


def _chosen(loaded: Loaded, wanted: str | None) -> str:
    names = {short(name): name for name in loaded.analysis.repositories}
    if not names:
        hint = "Add one, as in: Store the <book> into the <book-repository>."
        raise UsageError("aro.stream gives what a script stores, and this script has no Store", hint)
    first = next(iter(names))
    if wanted is None and len(names) > 1:
        message = f"the script stores in {len(names)} repositories: {', '.join(names)}"
        raise UsageError(message, f'Name one, as in: aro.stream(path, "{first}")')
    if (name := first if wanted is None else short(wanted)) not in names:
        message = f"the script stores nothing in a repository named `{wanted}`"
        raise UsageError(message, suggest(name, names, "`{}`"))
    return names[name]
