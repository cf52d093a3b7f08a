"""Run a small script that makes no request, against the time that Python takes to import Lark."""

import sys

from benchmarks.harness import Options, report
from benchmarks.harness.commands import BENCHMARKS_FOLDER, aro
from benchmarks.harness.timing import compare


def run(options: Options) -> str:
    commands = {
        '`python -c "import lark"`': [sys.executable, "-c", "import lark"],
        "`aro run greeting.aro`": aro("run", BENCHMARKS_FOLDER / "greeting.aro"),
    }
    return report.timings(compare(commands, options.repeats or 30))
