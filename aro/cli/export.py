"""usage: aro export PATH -o FILE [--run N]

Saves the records of the script's last run, finished or not.
Example: aro export books.aro -o books.csv
"""

import sys
from contextlib import nullcontext, suppress
from pathlib import Path

from aro.app.flags import runner_flags
from aro.app.outputs import Outputs, added_formats, expected_fields
from aro.app.summary import delivery
from aro.cli.arguments import parsed
from aro.cli.history import RUN_FLAG, chosen_run
from aro.errors import AroError, Source, UsageError
from aro.files import read_text
from aro.program import Program
from aro.runtime.console import Console
from aro.store.history import last_good
from aro.syntax import parse


def main(arguments: list[str]) -> int:
    (path,), options = parsed(
        arguments, __doc__, runner_flags("o", "raw-csv", "state", "plugin") | RUN_FLAG, "the script"
    )
    if "o" not in options:
        raise UsageError("say where the records should go", f"Write: aro export {path} -o records.csv")
    console = Console(sys.stdout, sys.stderr)
    with chosen_run(Path(path), options, with_records=True) as (history, run, state):
        added = added_formats(options.get("plugin", ()))
        outputs = Outputs(
            options["o"], state.repositories.sizes(), added, raw_csv=options.get("raw-csv", False)
        )

        def fields(name: str) -> list[str]:
            earlier = last_good(history.before(run))
            with earlier.read() if earlier else nullcontext() as earlier_state:
                return expected_fields(_program(Path(path)), earlier_state, name)

        state.preview_attachments()
        outputs.write(state.repositories, console, fields)
        if not run.info.verdict.is_good:
            what = (
                f"is {run.info.verdict}" if state.finished else "is unfinished: these are its records so far"
            )
            good = last_good(history.runs(run.job))
            advice = f" For the last good run, add --run {good.number}." if good else ""
            console.say(f"Run {run.number} {what}.{advice}")
        elif run.number != (latest := history.runs()[0]).number and "run" not in options:
            console.say(
                f"Run {latest.number} stopped with no records, so these are those of run {run.number}."
            )
        for line in delivery(state, outputs, "", console.secrets):
            console.say(line)
    return 0


def _program(path: Path) -> Program | None:
    """Only a header depends on it, so a script that is gone or broken does not stop an export."""
    with suppress(AroError):
        files = sorted(path.glob("*.aro")) if path.is_dir() else [path]
        return Program([parse(Source.as_saved(str(file), read_text(file))) for file in files])
    return None
