"""usage: aro test PATH [--name value ...]

Runs each feature set whose activity ends in `Test`, with empty repositories.
Example: aro test shop.aro
"""

import sys
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from textwrap import indent

from aro.actions.testing import Unmet
from aro.app.flags import RUNNER_FLAGS, refuse_unread, runner_options
from aro.app.load import Loaded, load
from aro.app.services import build_run
from aro.cli.arguments import expect, split
from aro.cli.loop import complete
from aro.errors import AroError
from aro.runtime.console import Console
from aro.store.state import State
from aro.syntax.nodes import FeatureSet
from aro.values import Value


def main(arguments: list[str]) -> int:
    words, parameters = split(arguments, RUNNER_FLAGS)
    if parameters.pop("help", False):
        print(f"{__doc__}It takes the flags of `aro run`, such as --plugin and --replay.")
        return 0
    loaded = load(Path(*expect(words, __doc__, "the script")), runner_options(parameters).get("plugin", ()))
    refuse_unread(loaded, parameters)
    console = Console(sys.stdout, sys.stderr)
    console.log("=== ARO Test Results ===")
    verdicts: Counter[str] = Counter()
    for test in (test for tests in loaded.program.roles["Test"].values() for test in tests):
        started = time.perf_counter()
        error = complete(_attempt(test, loaded, parameters, console), networked=False)
        ms = (time.perf_counter() - started) * 1000
        verdict = "PASS" if error is None else "FAIL" if isinstance(error, Unmet) else "ERROR"
        verdicts[verdict] += 1
        console.log(f"  {verdict}  {test.name} ({'<1' if ms < 1 else round(ms)}ms)")
        if error:
            console.log(indent(console.secrets.hide(str(error)), " " * 8))
    total, failed = verdicts.total(), verdicts.total() - verdicts["PASS"]
    ending = "Some tests failed." if failed else "All tests passed!" if total else "No tests found."
    console.log(f"{'-' * 24}\nTotal:  {total}\nPassed: {verdicts['PASS']}\nFailed: {failed}\n{ending}")
    return 1 if failed else 0


async def _attempt(
    test: FeatureSet, loaded: Loaded, parameters: Mapping[str, Value], console: Console
) -> AroError | None:
    with closing(State(None)) as state:
        run = build_run(loaded, parameters, runner_options(parameters), state, console)
        try:
            await run.interpreter.invoke(test, run.root)
        except AroError as error:
            return error
        finally:
            await run.close()
    return run.errors.first
