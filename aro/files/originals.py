"""Keeps the files that a run replaces until its verdict, so that a suspect run can put them back."""

import os
import stat
import time
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from aro.files import translate_os_errors
from aro.files.journal import copy, link_or_copy, move

_CLOCK_SLACK = 2  # seconds. Some file systems keep no finer times


class Originals:
    """A folder of hard links, with a list of their paths. It outlasts a run that stops.

    The list starts with the working folder, and its modification time is that of the job's last change.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._list = folder / "paths"
        self._listing: BinaryIO | None = None
        self._started = self._touched = time.time()

    def take_over(self) -> None:
        """Of what an unfinished run kept, drop the originals of files that someone has changed since."""
        if not self._list.exists():
            return
        if not self._list.read_bytes().startswith(os.fsencode(Path.cwd()) + b"\0"):
            self.forget()  # the paths may be those of the project that this one was copied from
            return
        with translate_os_errors("write", self._list):
            last_change = self._list.stat().st_mtime + _CLOCK_SLACK
            for path in self._paths():
                if not path.is_file() or path.stat().st_mtime > last_change:
                    self._place(path).unlink(missing_ok=True)
            self._listing = self._list.open("ab", buffering=0)
            self._list.touch()

    def note_change(self) -> None:
        """The job has just changed a file."""
        if self._listing and (now := time.time()) > self._touched + _CLOCK_SLACK / 2:
            self._touched = now
            with translate_os_errors("write", self._list):
                self._list.touch()

    def keep(self, path: Path) -> None:
        """Call this just before `path` is replaced. What this process wrote is no original."""
        try:
            status = path.lstat()
            source = path.resolve() if stat.S_ISLNK(status.st_mode) else path
            status = status if source is path else source.stat()
        except OSError:
            return
        is_own = self._started <= status.st_mtime <= time.time()
        if is_own or not stat.S_ISREG(status.st_mode) or ".suspect" in path.suffixes:
            return
        name = os.fsencode(path.absolute())
        with translate_os_errors("keep a copy of", path):
            if not self._listing:
                self._folder.mkdir(exist_ok=True)
                self._listing = self._list.open("wb", buffering=0)
                self._listing.write(os.fsencode(Path.cwd()))
            self._listing.write(b"\0" + name)
            link_or_copy(source, self._place(name))

    def changed(self) -> list[Path]:
        """The paths that no longer hold what was kept."""
        import filecmp

        return [
            path
            for path in self._paths()
            if (kept := self._place(path)).exists()
            and path.is_file()
            and not filecmp.cmp(kept, path, shallow=False)
        ]

    def restore(self, path: Path) -> None:
        with translate_os_errors("restore", path):
            if (kept := self._place(path)).stat().st_nlink > 1:  # it was moved, and may be appended to there
                copy(kept, path)
            else:
                move(kept, path.resolve())

    def close(self) -> None:
        if self._listing:
            self._listing.close()
            self._listing = None

    def forget(self) -> None:
        self.close()
        if self._folder.exists():
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)

    def _paths(self) -> list[Path]:
        names = self._list.read_bytes().split(b"\0")[1:] if self._list.exists() else []
        return [Path(os.fsdecode(name)) for name in dict.fromkeys(names)]

    def _place(self, path: Path | bytes) -> Path:
        return self._folder / sha256(os.fsencode(path)).hexdigest()[:32]
