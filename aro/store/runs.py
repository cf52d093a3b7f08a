"""The state folder. Each script, with each set of parameters, has a file of its own there."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from aro.diagnostics import AroError, UsageError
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

    def latest(self) -> Path | None:
        def changed(path: Path) -> int:
            return max(part.stat().st_mtime_ns for part in (path, Path(f"{path}-wal")) if part.exists())

        return max(self._files(), key=changed, default=None)

    @contextmanager
    def open(
        self, fingerprint: str, *, fresh: bool, reuse: bool = False
    ) -> Iterator[tuple[State, str | None]]:
        """The state to run in, and a sentence on how it relates to earlier runs.

        A finished run is replaced, unless it is to be reused.
        """
        self._make_folder()
        path = self._folder / f"{self._prefix}{fingerprint}.sqlite"
        with _locked(path):
            news = self._tidy(path)
            if path.exists():
                if fresh:
                    news = "Starting anew, as --fresh asks."
                    _remove(path)
                elif not _is_finished(path):
                    news = "Carrying on with the unfinished run (--fresh would start anew)."
                elif reuse:
                    news = None
                else:
                    news = "The last run finished, so this one starts anew."
                    _remove(path)
            with closing(State(path)) as state:
                yield state, news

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

    def _tidy(self, current: Path) -> str | None:
        """Remove finished runs of other versions of the command. Unfinished ones stay, to be carried on."""
        others = [path for path in self._files() if path != current]
        for path in others:
            with suppress(AroError, sqlite3.DatabaseError), _locked(path):
                if _is_finished(path):
                    _remove(path)
                    path.with_suffix(".lock").unlink()
        if not others:
            return None
        kept = " An unfinished run is kept: its own command carries it on." * any(map(Path.exists, others))
        return f"The script or its parameters changed, so this run starts anew.{kept}"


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


def _is_finished(path: Path) -> bool:
    """Whether the run holds nothing to carry on from."""
    with closing(State(path)) as state:
        return state.finished or not state.reached


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
