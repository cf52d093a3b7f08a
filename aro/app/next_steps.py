"""The commands that a run's summary suggests."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from aro.store.info import Verdict
from aro.store.state import State

_ONCE_ONLY = ("--fresh", "--resume", "--accept", "--retry-failed")


class NextSteps:
    def __init__(self, script: Path, state_folder: Path | None, words: Sequence[str]) -> None:
        """`state_folder` is the one that --state named, and `words` the command as typed, if it was."""
        self._script = script
        self._state_flag = ["--state", str(state_folder)] if state_folder else []
        self._words = words

    def after(self, state: State, *, has_unfollowed: bool) -> str:
        if state.info.verdict is Verdict.COMPLETE:
            return ""
        if state.info.verdict is Verdict.SUSPECT:
            look = f"`{self.command('diff')}` shows what differs. " if state.last_good else ""
            return f"Earlier output is kept. {look}If this result is right, {self.rerun('--accept')}"
        if has_unfollowed:
            return f"Fix the selector. Or, if such links no longer count, {self.rerun('--accept')}"
        if state.info.verdict is Verdict.INCOMPLETE and next(state.frontier.failures(), None):
            return f"To try the failed pages again, {self.rerun('--retry-failed')}"
        return f"Once that is fixed, {self.rerun()}"

    def rerun(self, *flags: str) -> str:
        if not self._words:
            return f"add {flags[0]} to the command." if flags else "run the same command."
        words = [word for word in self._words if word not in _ONCE_ONLY]
        return f"run{'' if flags else ' the same command'}: {shlex.join([*words, *flags])}"

    def command(self, name: str, *arguments: str) -> str:
        """Another subcommand, for the same script and state."""
        return shlex.join(["aro", name, str(self._script), *arguments, *self._state_flag])
