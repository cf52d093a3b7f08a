"""Keeps a suspect run from replacing good files."""

from contextlib import suppress
from pathlib import Path

from aro.effects import Change
from aro.files import translate_os_errors
from aro.files.journal import link_or_copy
from aro.runtime.run import Run
from aro.store.info import Verdict
from aro.store.state import State, beside
from aro.store.verdict import dead_selectors, has_new_failures, judge

_MOST_NAMED = 5


class WriteGuard:
    """Once a run looks suspect, diverts the entry set's Writes until the verdict: later Stores may fix it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._verdicts: dict[object, Verdict] = {}

    def __call__(self, change: Change) -> None:
        state, path = self._run.state, Path(change.path)
        if change.kind == "write" and not state.replaying and path.is_file() and self._looks_suspect():
            state.info.diverted.setdefault(str(path.absolute()), state.phase)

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


def restore_originals(state: State) -> None:
    """For a suspect run: put back the files that it has replaced, and keep their new content beside them."""
    if not (originals := state.disk.originals) or not (paths := originals.changed()):
        return
    for path in paths:
        if str(path) not in state.info.diverted:  # or else newer content is there already
            with translate_os_errors("write", beside(path)):
                beside(path).unlink(missing_ok=True)
                link_or_copy(path.resolve(), beside(path))
            state.disk.note_saved(beside(path))
        state.info.diverted[str(path)] = 0
    state.disk.note_renamed({path: beside(path) for path in paths})
    state.commit()  # after a crash, the run must still know where its own versions are
    for path in paths:
        originals.restore(path)
        state.disk.note_saved(path)


def finish_writes(state: State) -> None:
    """Once the verdict is in: put the diverted files in their places, or say where they are."""
    paths = [path for path in map(Path, state.info.diverted) if beside(path).exists()]
    if state.info.verdict is Verdict.SUSPECT:
        here = Path.cwd()
        shown = [str(beside(path.relative_to(here) if path.is_relative_to(here) else path)) for path in paths]
        if len(shown) > _MOST_NAMED:
            shown = [f"files such as {shown[0]}"] * len(shown)
        state.notes.add([f"files kept as they were, with the new content in {place}" for place in shown])
    else:
        state.disk.sync()
        for path in paths:
            with translate_os_errors("write", path):
                beside(path).replace(path.resolve())
        state.disk.note_renamed({beside(path): path for path in paths})
        state.info.diverted = {}
        _remove_outdated(state.earlier_suspects)
    if state.disk.originals:
        state.disk.sync()
        state.disk.originals.forget()


def _remove_outdated(suspects: dict[str, float]) -> None:
    """Remove a suspect run's version of each file that has been written since, unless it was edited."""
    for name, ended in suspects.items():
        with suppress(OSError):
            if beside(path := Path(name)).stat().st_mtime <= ended < path.stat().st_mtime:
                beside(path).unlink()
