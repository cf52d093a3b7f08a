"""The runs of one script that the state folder keeps. Each has a file, named for its job and its number."""

import os
import re
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from aro.errors import AroError
from aro.files.journal import Journal
from aro.files.originals import Originals
from aro.store.answers import Answers
from aro.store.database import FORMAT, format_of, is_damage
from aro.store.info import RunInfo, Verdict
from aro.store.state import State

KEPT_RUNS = 5
KEPT_JOBS = 100
_NAME = re.compile(r"(?P<job>\w+)(?:\.(?P<number>\d+))?\.sqlite")


class KeptRun:
    def __init__(self, path: Path, job: str, number: int) -> None:
        self.path = path
        self.job = job
        self.number = number

    @cached_property
    def info(self) -> RunInfo:
        """A file that cannot be read counts as a run that stopped."""
        try:
            with self.read() as state:
                info = state.info
        except (AroError, sqlite3.DatabaseError) as error:
            if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                raise
            info = RunInfo()
        info.updated = info.updated or self.modified
        return info

    @property
    def is_format_1(self) -> bool:
        return not self.path.name.endswith(f".{self.number}.sqlite")

    @property
    def modified(self) -> float:
        parts = [part.stat() for part in (self.path, Path(f"{self.path}-wal")) if part.exists()]
        return max((part.st_mtime for part in parts if part.st_size), default=0)

    @contextmanager
    def read(self) -> Iterator[State]:
        """The run's state, which stays as it is. One in an older format or on a read-only disk is copied."""
        with ExitStack() as stack:
            path = self.path
            if not self._opens_in_place():
                path = Path(stack.enter_context(TemporaryDirectory()), path.name)
                for suffix in ("", "-wal"):
                    if os.path.exists(part := f"{self.path}{suffix}"):  # noqa: PTH110
                        shutil.copyfile(part, f"{path}{suffix}")
            yield stack.enter_context(closing(State(path)))

    def delete(self) -> None:
        Answers(self.path).delete()
        Journal(self.path).forget()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _opens_in_place(self) -> bool:
        if not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            return False
        if self.is_format_1:
            return False
        with closing(sqlite3.connect(self.path)) as database:
            return format_of(database, self.path) == FORMAT


class History:
    def __init__(self, folder: Path, script: Path) -> None:
        self.folder = folder
        script = script.resolve()
        # A relative path lets the script and its state move together.
        try:
            where = os.path.relpath(script, folder.resolve())
        except ValueError:  # on another drive
            where = str(script)
        self.prefix = f"{script.stem[:40]}-{zlib.crc32(os.fsencode(where)):08x}-"

    def path(self, job: str, number: int) -> Path:
        return self.folder / f"{self.prefix}{job}.{number}.sqlite"

    def originals(self, job: str) -> Originals:
        return Originals(self.folder / f"{self.prefix}{job}.originals")

    def files(self) -> list[KeptRun]:
        """Every run, by number, with no file opened. Format 1 had no numbers: its runs get the next ones."""
        names = (path.name for path in self.folder.glob("*.sqlite") if path.name.startswith(self.prefix))
        runs = [
            KeptRun(self.folder / name, found["job"], int(found["number"] or 0))
            for name in names
            if (found := _NAME.fullmatch(name.removeprefix(self.prefix)))
        ]
        unnumbered = sorted((run for run in runs if not run.number), key=lambda run: run.modified)
        for number, run in enumerate(unnumbered, max((run.number for run in runs), default=0) + 1):
            run.number = number
        return sorted(runs, key=lambda run: run.number)

    def runs(self, job: str | None = None) -> list[KeptRun]:
        """The runs of one job or of all, the one that was last worked on first."""
        runs = (run for run in self.files() if job in (None, run.job))
        return sorted(runs, key=lambda run: (run.info.updated, run.number), reverse=True)

    def before(self, run: KeptRun) -> list[KeptRun]:
        """The earlier runs of the same job, newest first."""
        runs = self.runs(run.job)
        later = [each.number for each in runs].index(run.number) + 1
        return [each for each in runs[later:] if each.number != run.info.retry_of]


def last_good(runs: list[KeptRun]) -> KeptRun | None:
    return next((run for run in runs if run.info.verdict.is_good), None)


def diff_base(runs: list[KeptRun]) -> KeptRun | None:
    """The run that a later one is compared with. Some jobs lose a page every time."""
    return next((run for run in runs if run.info.verdict is Verdict.COMPLETE), None) or last_good(runs)


def outdated(runs: list[KeptRun]) -> list[KeptRun]:
    """Those of one job's runs that need not be kept."""
    needed = (last_good(runs), diff_base(runs), diff_base(runs[1:]))
    return [run for run in runs[KEPT_RUNS:] if run not in needed]
