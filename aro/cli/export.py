"""usage: aro export PATH -o FILE [--run N]

Saves the records of the script's last run, finished or not.
Example: aro export books.aro -o books.csv
"""

import sys
from pathlib import Path

from aro.app.flags import runner_flags
from aro.app.outputs import Outputs
from aro.app.summary import delivery
from aro.cli.arguments import parsed
from aro.cli.history import RUN_FLAG, chosen_run
from aro.errors import UsageError
from aro.runtime.console import Console
from aro.store.history import last_good


def main(arguments: list[str]) -> int:
    (path,), options = parsed(
        arguments, __doc__, runner_flags("o", "raw-csv", "state") | RUN_FLAG, "the script"
    )
    if "o" not in options:
        raise UsageError("say where the records should go", f"Write: aro export {path} -o records.csv")
    console = Console(sys.stdout, sys.stderr)
    with chosen_run(Path(path), options, with_records=True) as (history, run, state):
        outputs = Outputs(options["o"], state.repositories.sizes(), raw_csv=options.get("raw-csv", False))
        outputs.write(state.repositories, console)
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
