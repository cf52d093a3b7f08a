"""usage: aro export PATH -o FILE

Saves the records of the script's last run, finished or not.
Example: aro export books.aro -o books.csv
"""

import sys
from pathlib import Path

from aro.app.flags import runner_flags
from aro.app.job import last_run
from aro.app.outputs import Outputs
from aro.app.summary import delivery
from aro.cli.arguments import parsed
from aro.diagnostics import UsageError
from aro.runtime.console import Console


def main(arguments: list[str]) -> int:
    (path,), options = parsed(arguments, __doc__, runner_flags("o", "raw-csv", "state"), "the script")
    if "o" not in options:
        raise UsageError("say where the records should go", f"Write: aro export {path} -o records.csv")
    console = Console(sys.stdout, sys.stderr)
    with last_run(Path(path), options, fruitful=True) as state:
        outputs = Outputs(options["o"], state.repositories.sizes(), raw_csv=options.get("raw-csv", False))
        outputs.write(state.repositories, console)
        if not state.finished:
            console.say("The run is unfinished: these are its records so far.")
        for line in delivery(state, outputs, "", console.secrets):
            console.say(line)
    return 0
