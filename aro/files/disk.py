"""Makes the changes to files that a script asks for, in step with the commits of its state."""

import errno
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from aro.effects import Change
from aro.errors import AroError
from aro.files import atomic_write, fsync, translate_os_errors
from aro.files.journal import Journal, Kind, copy, decode, encode, move
from aro.files.originals import Originals
from aro.files.syncing import PendingSync

_SYNCED_REPLACEMENTS = 32  # in each phase: before, during and after a crawl


class Disk:
    """While it is `undoable`, changes made after the last commit are undone when the run resumes."""

    def __init__(self, database: sqlite3.Connection, journal: Journal | None) -> None:
        self._database = database
        self._journal = journal
        self._phase = 0
        self._saved: set[Path] = set()  # written, with what was there before already kept
        self._pending = PendingSync()
        self._replacements: Counter[int] = Counter()  # by phase
        self.undoable = False
        self.sync_seconds = 0.0  # how long the last sync took
        self.originals: Originals | None = None
        self.notes: list[str] = []  # for the summary

    def recover(self) -> None:
        """Go back to the last commit."""
        if self._journal:
            stayed = self._journal.undo(self._committed())
            self.notes += ["appends that may be there twice, as something else changed their file"] * stayed
            self._journal.forget()

    def before_commit(self) -> None:
        if self._journal and self._journal.count > self._committed():
            rows = [(step.number, step.phase, step.kind, encode(step)) for step in self._journal.steps()]
            self._database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)

    def after_commit(self) -> None:
        self._saved.clear()
        if self._journal and self._journal.count:
            self._journal.forget()

    def note_saved(self, path: Path) -> None:
        """Have `sync` include a file that was saved without this class."""
        self._pending.add(path)
        if self.originals:
            self.originals.note_change()

    def sync(self) -> None:
        """Wait until every change so far would survive a power cut."""
        started = time.monotonic()
        self._pending.sync()
        self.sync_seconds = time.monotonic() - started

    @contextmanager
    def atomic_write(self, path: Path) -> Iterator[Path]:
        """Like `files.atomic_write`, but most of the syncing is left to `sync`."""
        with atomic_write(path, sync=self._syncs_now(path)) as draft:
            yield draft
        self.note_saved(path)

    def before_rename(self, source: Path, target: Path) -> None:
        if self._syncs_now(target):
            fsync(source)

    def _syncs_now(self, path: Path) -> bool:
        """A rename can reach the disk before the data, and so leave an empty file in place of a good one.

        Syncing first prevents that, but costs too much to do for every page of a crawl.
        """
        if not os.path.lexists(path):
            return False
        self._replacements[self._phase] += 1
        return self._replacements[self._phase] <= _SYNCED_REPLACEMENTS

    def rewind(self, phase: int) -> None:
        """Have the next recovery go back to the end of `phase`. What was written is simply written again."""
        assert self._journal
        later = "SELECT step FROM changes WHERE phase > ? AND kind != 'write' ORDER BY number"
        self._journal.add(decode(step) for (step,) in self._database.execute(later, (phase,)))
        self._database.execute("DELETE FROM changes WHERE phase > ?", (phase,))

    def note_renamed(self, names: dict[Path, Path]) -> None:
        """Have a rewind undo the run's changes to these files under their new names."""
        if not ((journal := self._journal) and names):
            return
        self.before_commit()
        new = {
            journal.name_of(spelling): journal.name_of(name)
            for path, name in names.items()
            for spelling in (path, path.resolve())
        }
        undone = "SELECT step FROM changes WHERE kind IN ('append', 'move')"
        for step in [decode(row) for (row,) in self._database.execute(undone)]:
            if step.path in new or step.source in new:
                path, source = (new.get(name, name) for name in (step.path, step.source))
                row = encode(replace(step, path=path, source=source)), step.number
                self._database.execute("UPDATE changes SET step = ? WHERE number = ?", row)

    def moved_since(self, path: Path, phase: int) -> Path:
        """Where a file is now that was at `path` in a phase that is being replayed."""
        if not self._journal:
            return path
        then = now = self._journal.path_of(self._journal.name_of(path))
        moves = "SELECT step FROM changes WHERE kind = 'move' AND phase >= ? ORDER BY number"
        for (row,) in self._database.execute(moves, (phase,)):
            step = decode(row)
            if now.is_relative_to(source := self._journal.path_of(step.source)):
                now = self._journal.path_of(step.path) / now.relative_to(source)
        return path if now == then else now

    def apply(self, changes: list[Change], phase: int, *, together: bool) -> None:
        """If `together`, one failure undoes all the changes."""
        self._phase = phase
        if not (self.undoable and self._journal):
            if all(change.kind == "write" for change in changes):
                with ExitStack() as drafts:
                    for path, content in {Path(change.path): change.content for change in changes}.items():
                        self._keep_original(path)
                        drafts.enter_context(self.atomic_write(path)).write_bytes(content)
                return
            together = False
        if together:
            self._saved.clear()
        before = self._journal.count if self._journal else 0
        try:
            for change in changes:
                self._apply(change)
        except AroError:
            if together and self._journal:
                self._journal.undo(before)
            raise

    def _apply(self, change: Change) -> None:
        path, source = Path(change.path), Path(change.source)
        doing = {"append": "append to", "copy": f"copy {source} to", "move": f"move {source} to"}
        with translate_os_errors(doing.get(change.kind, change.kind), path):
            self._make(path if change.kind == "make" else path.parent)
            match change.kind:
                case "write":
                    self._note("write", path)
                    with self.atomic_write(path) as draft:
                        draft.write_bytes(change.content)
                case "append":
                    self._note("append", path, added=change.content)
                    with path.open("ab") as file:
                        file.write(change.content)
                    self.note_saved(path)
                case "copy":
                    self._copy(source, path)
                case "move":
                    if path.is_dir():
                        raise FileExistsError(errno.EEXIST, "a folder is there, and is not replaced")
                    self._saved.clear()
                    self._note("move", path, source=source)
                    self._move(source, path)

    def _make(self, folder: Path) -> None:
        if not folder.is_dir():
            if os.path.lexists(folder):
                raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder")
            self._make(folder.parent)
            self._note("make", folder)
            folder.mkdir(exist_ok=True)
            self.note_saved(folder)

    def _move(self, source: Path, target: Path) -> None:
        if source.is_dir():
            self._pending.forget_paths()  # those inside it are about to change
        else:
            self.before_rename(source, target)
        move(source, target)
        self.note_saved(source.parent)
        self.note_saved(target)

    def _copy(self, source: Path, target: Path) -> None:
        if source.is_dir():
            self._make(target)
            for entry in entries(source):
                self._copy(entry, target / entry.name)
        else:
            self._note("write", target)
            copy(source, target, sync=self._syncs_now(target))
            self.note_saved(target)

    def _keep_original(self, path: Path) -> None:
        if self.originals:
            self.originals.keep(path)

    def _note(self, kind: Kind, path: Path, *, source: Path | None = None, added: bytes = b"") -> None:
        if kind in ("write", "move"):
            self._keep_original(path)
        if source and path.exists():  # both go back, or a rotation would lose its newest file
            self._keep_original(source)
        if not (self.undoable and self._journal) or (path.exists() and not path.is_file()):
            return
        if kind == "write":
            if path in self._saved:
                return
            self._saved.add(path)
        self._journal.note(kind, path, self._phase, source=source, added=added)

    def _committed(self) -> int:
        return int(self._database.execute("SELECT coalesce(max(number), 0) FROM changes").fetchone()[0])


def entries(folder: Path) -> list[Path]:
    """What a folder holds, by name, without a run's temporary files and backups."""
    own = (".part", ".old")
    return sorted(
        path for path in folder.iterdir() if not (path.name.startswith(".aro-") and path.suffix in own)
    )
