"""usage: aro run PATH [--name value ...] [-o FILE]

Runs a script, or a folder of scripts. After an interruption, the same command carries on.
Example: aro run books.aro --url https://practice.test/books/ -o books.csv
"""

import gc
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import msgspec

from aro.app.flags import RUNNER_FLAGS, script_parameters
from aro.app.job import Job
from aro.app.load import Loaded, load
from aro.cli import stop
from aro.cli.arguments import described, expect, flag_line, split
from aro.runtime.console import Console
from aro.values import json_text


def main(arguments: list[str]) -> int:
    words, parameters = split(arguments, RUNNER_FLAGS)
    if parameters.pop("help", False):
        own = _own_flags(load(Path(words[0])), parameters.get("entry-point")) if words else ""
        print(f"{__doc__}\n{own}Flags of aro:\n{described(RUNNER_FLAGS)}")
        return 0
    loaded = load(Path(*expect(words, __doc__, "the script")))
    console = Console(sys.stdout, sys.stderr)
    job = Job(loaded, parameters, console)
    advice = " Run the same command to carry on, or add --fresh to start anew." * (
        "crawl" in loaded.facts.uses
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: stop(f"Interrupted.{advice}"))
    with job.state() as state:
        complete(job.run(state), networked="network" in loaded.facts.uses)
    if job.returned and job.returned.has_data:
        value = json_text(job.returned.value)
        console.json(msgspec.json.format(value) if console.logs.isatty() else value, console.logs)
    return 3 if job.handler_errors else 0


def complete(work: Coroutine[Any, Any, None], *, networked: bool) -> None:
    import asyncio

    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
    gc.enable()
    factory = None
    if networked and sys.platform != "win32":
        import resource

        import uvloop

        # Many hosts mean many sockets.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, min(10_240, hard if hard > 0 else 10_240)), hard)
        )
        factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.run(work)


def _own_flags(loaded: Loaded, entry_point: str | None) -> str:
    lines = [
        flag_line(
            name,
            "Required." if read.required else f"Default: {read.default}" if read.default else "Optional.",
        )
        for name, read in script_parameters(loaded, loaded.program.entry(entry_point)).items()
    ]
    return "\n".join([f"Flags of {loaded.path}:", *lines, "\n"]) if lines else ""
