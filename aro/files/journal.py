"""Changes to files that can be undone. Each is noted before it is made, in a file beside the state,
because the open transaction would not survive a crash.
"""

import errno
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from aro.files import atomic_write, translate_os_errors

ABSENT = -1
Kind = Literal["append", "write", "move", "make"]


class JournalEntry(msgspec.Struct, array_like=True, frozen=True):
    """Paths are relative to the state, which may move together with the files."""

    number: int
    phase: int
    kind: Kind
    path: bytes
    size: int  # before the step
    source: bytes = b""  # of a move
    length: int = 0  # the remaining fields identify the appended bytes
    checksum: int = 0
    head: bytes = b""


encode = msgspec.json.encode
decode = msgspec.json.Decoder(JournalEntry).decode


class Journal:
    def __init__(self, state: Path) -> None:
        self._file = Path(f"{state}-undo")
        self._folder = state.parent.resolve()
        self.count = 0  # the number of the last step

    def exists(self) -> bool:
        return self._file.exists()

    def steps(self) -> list[JournalEntry]:
        return [decode(line) for line in self._lines() if line.endswith(b"\n")]

    def note(
        self, kind: Kind, path: Path, phase: int, *, source: Path | None = None, added: bytes = b""
    ) -> None:
        """Call this just before the change. A file that is about to be replaced is kept until `forget`."""
        size = path.stat().st_size if path.exists() else ABSENT
        origin = self.name_of(source) if source else b""
        place = self.name_of(path if kind == "move" else path.resolve())
        step = JournalEntry(
            self.count + 1, phase, kind, place, size, origin, len(added), zlib.crc32(added), added[:32]
        )
        self.add([step])
        self.count += 1
        if kind in ("write", "move") and size != ABSENT:
            (spare := self._spare(step)).unlink(missing_ok=True)
            link_or_copy(self.path_of(place), spare)

    def add(self, steps: Iterable[JournalEntry]) -> None:
        with translate_os_errors("write", self._file), open(self._file, "ab", opener=_private) as file:
            file.writelines(encode(step) + b"\n" for step in steps)

    def undo(self, kept: int) -> int:
        """Undo the steps after number `kept`, last first. Gives the number that had to stay."""
        lines = self._lines()
        end, stayed = sum(map(len, lines)), 0
        for line in reversed(lines):
            if line.endswith(b"\n"):  # or else the step was never begun
                if (step := decode(line)).number <= kept:
                    break
                with translate_os_errors("restore", path := self.path_of(step.path)):
                    stayed += not self._undo(step, path)
            end -= len(line)
            os.truncate(self._file, end)  # so that a crash now undoes nothing twice
        self.count = kept
        return stayed

    def forget(self) -> None:
        for step in self.steps():
            if step.kind in ("write", "move") and step.size != ABSENT:
                self._spare(step).unlink(missing_ok=True)
        self._file.unlink(missing_ok=True)

    def name_of(self, path: Path) -> bytes:
        return os.fsencode(os.path.relpath(path.parent.resolve() / path.name, self._folder))

    def path_of(self, name: bytes) -> Path:
        return Path(os.path.normpath(self._folder / os.fsdecode(name)))

    def _lines(self) -> list[bytes]:
        return self._file.read_bytes().splitlines(keepends=True) if self.exists() else []

    def _spare(self, step: JournalEntry) -> Path:
        tag = zlib.crc32(os.fsencode(self._file.name))
        return self.path_of(step.path).with_name(f".aro-{tag:08x}-{step.number}.old")

    def _undo(self, step: JournalEntry, path: Path) -> bool:
        spare = self._spare(step)
        if step.kind == "append":
            return _cut(step, path)
        if step.kind == "make":
            with suppress(OSError):  # it is no longer empty
                path.rmdir()
        elif step.kind == "move":
            source = self.path_of(step.source)
            if os.path.lexists(path) and not os.path.lexists(source):
                move(path, source)
            if spare.exists() and not path.exists():
                spare.replace(path)
        elif step.size == ABSENT:
            path.unlink(missing_ok=True)
        elif spare.exists():
            spare.replace(path)
        spare.unlink(missing_ok=True)
        return True


def _cut(step: JournalEntry, path: Path) -> bool:
    """Cut off appended bytes, if the file still ends with them or with as much as was written."""
    if not path.is_file():
        return True
    start = max(step.size, 0)
    with path.open("r+b") as file:
        file.seek(start)
        tail = file.read(step.length + 1)
        whole = len(tail) == step.length and zlib.crc32(tail) == step.checksum
        if not whole and not (len(tail) < step.length and step.head.startswith(tail[: len(step.head)])):
            return False
        if tail:
            file.truncate(start)
    if step.size == ABSENT:
        path.unlink()
    return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def copy(source: Path, target: Path, *, sync: bool = True) -> None:
    import shutil

    with atomic_write(target, sync=sync) as draft:
        shutil.copy(source, draft)


def link_or_copy(source: Path, target: Path) -> None:
    """A `target` that is there already stays as it is."""
    try:
        os.link(source, target)
    except OSError:  # not every file system has links
        if not target.exists():
            copy(source, target, sync=False)


def move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV or source.is_dir():
            raise
        copy(source, target)
        source.unlink()
