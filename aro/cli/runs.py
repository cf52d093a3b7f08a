"""usage: aro runs PATH

Lists the script's runs that are kept, newest first: the last five of each job, and its last good one.

Example: aro runs books.aro
"""

import sqlite3
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from aro.app.flags import runner_flags
from aro.app.summary import table
from aro.cli.arguments import parsed
from aro.cli.history import kept_runs
from aro.errors import AroError
from aro.runtime.console import Console
from aro.store.history import KeptRun
from aro.values import Value


def main(arguments: list[str]) -> int:
    (path,), options = parsed(arguments, __doc__, runner_flags("state"), "the script")
    with kept_runs(Path(path), options) as (_, runs):
        several_jobs = len({run.job for run in runs}) > 1
        rows = [_row(run) | ({"parameters": run.info.parameters} if several_jobs else {}) for run in runs]
    Console(sys.stdout, sys.stderr).log("\n".join(table(rows, fit=sys.stdout.isatty())))
    return 0


def _row(run: KeptRun) -> dict[str, Value]:
    row: dict[str, Value] = {
        "run": run.number,
        "when": f"{datetime.fromtimestamp(run.info.updated):%Y-%m-%d %H:%M:%S}",
    }
    with suppress(AroError, sqlite3.DatabaseError), run.read() as state:
        pages, records = state.frontier.counts()["handled"], sum(state.repositories.sizes().values())
        return row | {"verdict": run.info.verdict.value, "pages": pages, "records": records}
    return row | {"verdict": "unreadable"}
