"""Keeps a run that looks suspect from replacing good files with the entry set's Writes."""

from pathlib import Path

from msgspec.structs import replace

from aro.effects import Change
from aro.files import translate_os_errors
from aro.runtime.run import Run
from aro.store.info import Verdict
from aro.store.state import State, beside
from aro.store.verdict import dead_selectors, has_new_failures, judge


class WriteGuard:
    """Diverts such a Write to a second file until the verdict, since later Stores may fix the run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._verdicts: dict[object, Verdict] = {}

    def __call__(self, change: Change) -> Change:
        state, path = self._run.state, Path(change.path)
        if change.kind == "write" and not state.replaying and path.is_file() and self._looks_suspect():
            state.info.diverted.setdefault(str(path.absolute()), state.phase)
        source = change.source and str(state.current_path(Path(change.source)))
        return replace(change, path=str(state.current_path(path)), source=source)

    def _looks_suspect(self) -> bool:
        run, state = self._run, self._run.state
        if state.is_suspect or run.flags.get("accept"):
            return state.is_suspect
        run.root.work.keep_so_far()
        run.save_selectors()
        # Judging reads every record, so a loop of Writes judges again only after a new sign of trouble.
        signs = (state.phase, *dead_selectors(state, state.last_good), has_new_failures(state))
        if signs not in self._verdicts:
            self._verdicts[signs] = judge(state, accept=False, until=state.phase + 1).verdict
        return self._verdicts[signs] is Verdict.SUSPECT


def finish_writes(state: State) -> None:
    """Once the verdict is in: put the diverted files in their places, or say where they are."""
    paths = [path for path in map(Path, state.info.diverted) if beside(path).exists()]
    if state.info.verdict is Verdict.SUSPECT:
        here = Path.cwd()
        shown = (path.relative_to(here) if path.is_relative_to(here) else path for path in paths)
        state.notes.add(
            [f"files kept as they were, with the new content in {beside(path)}" for path in shown]
        )
    elif paths:
        state.disk.sync()
        for path in paths:
            with translate_os_errors("write", path):
                beside(path).replace(path.resolve())
        state.info.diverted = {}
