"""How `runs`, `diff`, `export` and `why` find the runs of a script."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aro.app.flags import state_folder
from aro.errors import UsageError
from aro.shapes import Option, whole
from aro.store.database import translate_sqlite_errors
from aro.store.history import History, KeptRun
from aro.store.info import Verdict
from aro.store.state import State

RUN_FLAG = {"run": Option(whole(1), "The number of a run, from `aro runs` (default: the latest).")}


@contextmanager
def kept_runs(script: Path, options: Mapping[str, Any]) -> Iterator[tuple[History, list[KeptRun]]]:
    history = History(state_folder(options), script)
    with translate_sqlite_errors(history.folder):
        if not (runs := history.runs()):
            raise _none_kept("run", script, history)
        yield history, runs


@contextmanager
def chosen_run(
    script: Path, options: Mapping[str, Any], *, with_records: bool = False
) -> Iterator[tuple[History, KeptRun, State]]:
    """The run that --run names, or else the latest. `with_records` skips one that stopped with none."""
    with kept_runs(script, options) as (history, runs):
        if "run" in options:
            numbers = ", ".join(str(run.number) for run in runs[:20])
            if not (runs := [run for run in runs if run.number == options["run"]]):
                raise UsageError(f"run {options['run']} of {script} is not kept", f"These are: {numbers}.")
            with_records = False
        for run in runs:
            with run.read() as state:
                is_empty = run.info.verdict is Verdict.STOPPED and not any(
                    state.repositories.sizes().values()
                )
                if not (with_records and is_empty):
                    yield history, run, state
                    return
        raise _none_kept("records", script, history)


def _none_kept(what: str, script: Path, history: History) -> UsageError:
    hint = "Run it first. If it ran in another folder or with --state, name its state with --state."
    return UsageError(f"{history.folder} holds no {what} of {script}", hint)
