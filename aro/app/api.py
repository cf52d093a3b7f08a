"""Running a script from Python."""

import asyncio
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from msgspec import Struct

from aro.app.flags import RUNNER_FLAGS
from aro.app.job import Job
from aro.app.load import load
from aro.app.outputs import short
from aro.app.plugins import as_value
from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.console import Console
from aro.values import from_json, listed, to_json


class Result(Struct, frozen=True):
    value: Any  # what the entry set returned `with`
    repositories: dict[str, list[Any]]  # by name, without `-repository`
    failures: list[dict[str, Any]]  # the `url`, `referrer`, `status` and `reason` of each page that failed
    errors: int  # how many handlers raised one
    verdict: str  # complete, incomplete, suspect or stopped
    evidence: str  # why it is not complete
    exit_code: int  # that `aro run` would end with


async def run_async(path: str | os.PathLike[str], /, **flags: Any) -> Result:
    """Run a script, or a folder of them. Keywords are the flags of `aro run`, with `_` for `-`.

    Raises AroError if the script does not load, or if its entry set fails.
    """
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
    job = Job(loaded, parameters, Console(sys.stdout, sys.stderr))
    with job.state(lasting="state" in parameters) as state:
        await job.run(state)
        held = state.repositories
        try:
            value = from_json(to_json(job.returned.value)) if job.returned and job.returned.has_data else None
        except RecursionError:
            raise AroError("the returned value is nested too deeply") from None
        return Result(
            value,
            {short(name): list(map(from_json, held.encoded(name))) for name in held.sizes()},
            [
                {
                    "url": lost.url,
                    "referrer": lost.referrer,
                    "status": lost.outcome.status,
                    "reason": lost.outcome.reason,
                }
                for lost in state.frontier.failures()
            ],
            job.handler_errors,
            state.info.verdict.value,
            state.info.evidence,
            state.info.verdict.exit_code,
        )


def run(path: str | os.PathLike[str], /, **flags: Any) -> Result:
    """`run_async`, waited for. It has a thread of its own, so it works where an event loop is running."""
    running: Future[asyncio.Task[Any]] = Future()

    async def main() -> Result:
        task = asyncio.create_task(run_async(path, **flags))
        running.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, main()).result()
        except KeyboardInterrupt:
            task = running.result()
            if not task.done():
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
