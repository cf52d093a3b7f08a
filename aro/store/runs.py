"""The state folder. Each script, with each set of parameters, has a file of its own there."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from aro.diagnostics import AroError, UsageError, counted
from aro.files import explained
from aro.store.state import State


class Runs:
    """The runs of one script."""

    def __init__(self, folder: Path, script: Path) -> None:
        self._folder = folder
        script = script.resolve()
        # A relative path lets the script and its state move together.
        where = os.fsencode(os.path.relpath(script, folder.resolve()))
        self._prefix = f"{script.stem[:40]}-{zlib.crc32(where):08x}-"

    def latest(self, *, fruitful: bool) -> Path | None:
        """The last run; or if `fruitful`, the last one that got anywhere."""

        def changed(path: Path) -> int:
            parts = [part for part in (path, Path(f"{path}-wal")) if part.exists() and part.stat().st_size]
            return max((part.stat().st_mtime_ns for part in parts), default=0)

        files = sorted(self._files(), key=changed, reverse=True)
        return next((path for path in files if not fruitful or _ask(path, State.is_fruitful)), None)

    @contextmanager
    def open(self, fingerprint: str, *, fresh: bool, retry: bool) -> Iterator[tuple[State, str | None]]:
        """The state to run in, and a sentence on how it relates to earlier runs.

        Finished runs are removed only once this one has got somewhere, so a slip costs no records.
        """
        path = self._folder / f"{self._prefix}{fingerprint}.sqlite"
        if retry and (fresh or not path.exists()):
            hint = "Give the same script and parameters as that run had, and no --fresh."
            raise UsageError("--retry-failed finds no earlier run of this command", hint)
        self._make_folder()
        with _locked(path):
            news = self._make_way(path, fresh=fresh, retry=retry)
            with closing(State(path)) as state:
                if retry and state.finished:
                    news = f"Trying {counted(state.reopen(), 'failed page')} again."
                yield state, news
            self._remove_finished(path)

    def _make_way(self, path: Path, *, fresh: bool, retry: bool) -> str | None:
        if not path.exists():
            if not (others := self._files()):
                return None
            news = "The script or the command changed, so this run starts anew."
            if any(_ask(other, State.is_under_way) for other in others):
                news += " An unfinished run is kept: its own command carries it on."
            return news
        if not fresh:
            with closing(State(path)) as state:
                if state.is_under_way() or retry:
                    return "Carrying on with the unfinished run (--fresh would start anew)."
        finished = _ask(path, lambda state: state.finished)
        if finished and _ask(path, State.is_fruitful):
            previous = path.with_name(f"{self._prefix}previous.sqlite")
            _remove(previous)
            path.rename(previous)
        _remove(path)
        if fresh:
            return "Starting anew, as --fresh asks."
        return (
            f"The last run {'finished' if finished else 'stopped before its Crawl'}, so this one starts anew."
        )

    def _remove_finished(self, current: Path) -> None:
        for path in set(self._files()) - {current}:
            with suppress(AroError), _locked(path):
                if _ask(path, lambda state: not state.is_under_way()):
                    _remove(path)
                    path.with_suffix(".lock").unlink()

    def _files(self) -> list[Path]:
        files = self._folder.glob("*.sqlite")
        return [path for path in files if path.name.startswith(self._prefix)]

    def _make_folder(self) -> None:
        if self._folder.is_dir():
            return
        try:
            with explained("keep state in the folder", self._folder):
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                (self._folder / ".gitignore").write_text("*\n")
        except AroError as error:
            raise UsageError(error.message, "Name a folder that you can write to with --state.") from None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and goes when its process does."""
    lock = path.with_suffix(".lock")
    with explained("write", lock), suppress(FileExistsError):
        lock.touch(0o600, exist_ok=False)
    with closing(sqlite3.connect(lock, timeout=0, isolation_level=None)) as holder:
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            hint = "Wait for it to end, or give this run a folder of its own with --state."
            raise UsageError(f"another run is already using the state in {path.parent}", hint) from None
        yield


def _ask(path: Path, question: Callable[[State], bool]) -> bool:
    """A file that cannot be read answers no to everything."""
    try:
        with closing(State(path)) as state:
            return question(state)
    except (AroError, sqlite3.DatabaseError):
        return False


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
