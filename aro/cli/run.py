"""usage: aro run PATH [--name value ...] [-o FILE]

Runs a script, or a folder of scripts. After an interruption, the same command resumes.
Example: aro run books.aro --url https://practice.test/books/ -o books.csv
"""

import sys
from pathlib import Path

import msgspec

from aro.app.flags import RUNNER_FLAGS, runner_options, script_parameters
from aro.app.job import Job
from aro.app.load import Loaded, load
from aro.app.summary import delivery
from aro.cli import stop_on_signals
from aro.cli.arguments import described, expect, flag_line, split
from aro.cli.loop import complete
from aro.runtime.console import Console
from aro.store.info import Verdict
from aro.syntax.nodes import ForEach, ForRange, While, walk
from aro.values import json_text


def main(arguments: list[str]) -> int:
    words, parameters = split(arguments, RUNNER_FLAGS)
    asks_help = parameters.pop("help", False)
    plugins = runner_options(parameters).get("plugin", ())
    if asks_help:
        own = _own_flags(load(Path(words[0]), plugins), parameters.get("entry-point")) if words else ""
        print(f"{__doc__}\n{own}Flags of aro:\n{described(RUNNER_FLAGS)}")
        return 0
    loaded = load(Path(*expect(words, __doc__, "the script")), plugins)
    console = Console(sys.stdout, sys.stderr)
    job = Job(loaded, parameters, console, words=["aro", "run", *arguments])
    uses = loaded.analysis.uses
    loops = any(type(node) in (ForEach, ForRange, While) for node in walk(*loaded.program.feature_sets))
    lasting = bool(uses.keys() & {"store", "crawl"}) or ("network" in uses and (loops or "append" in uses))
    stop_on_signals(resumable=lasting and "network" in uses, before=job.interrupt)
    with job.state(lasting=lasting) as state:
        complete(job.run(state), networked="network" in loaded.analysis.uses)
        verdict = state.info.verdict
        if verdict is not Verdict.STOPPED:
            for line in delivery(state, job.outputs, job.export_command, console.secrets):
                console.say(line)
    if job.returned and job.returned.has_data:
        value = json_text(job.returned.value)
        console.json(msgspec.json.format(value) if console.logs.isatty() else value, console.logs)
    return verdict.exit_code


def _own_flags(loaded: Loaded, entry_point: str | None) -> str:
    lines = [
        flag_line(
            name,
            "Required." if read.required else f"Default: {read.default}" if read.default else "Optional.",
        )
        for name, read in script_parameters(loaded, loaded.program.entry(entry_point)).items()
    ]
    return "\n".join([f"Flags of {loaded.path}:", *lines, "\n"]) if lines else ""
