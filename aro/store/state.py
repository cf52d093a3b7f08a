"""The one owner of a run's state."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from aro.effects import Change, Effects
from aro.files.disk import Disk
from aro.files.journal import Journal
from aro.store.answers import Answers
from aro.store.attachments import Attachments
from aro.store.cookies import SavedCookies
from aro.store.database import connect
from aro.store.downloads import SavedDownloads
from aro.store.frontier import Frontier
from aro.store.info import RunInfo, Verdict
from aro.store.links import CheckedLinks
from aro.store.notes import Notes
from aro.store.repositories import Repositories
from aro.store.selectors import Selectors
from aro.store.timeline import Timeline

Ending = Literal["done", "failed"]


def beside(path: Path) -> Path:
    """Where a suspect run puts what would have replaced a file."""
    return path.with_suffix(f".suspect{path.suffix}")


class State:
    """A transaction is always open. What is not committed when the process dies is done again."""

    def __init__(self, path: Path | None, *, spills: bool = False) -> None:
        self.path = path
        journal = Journal(path) if path else None
        self.answers = Answers(path) if path else None
        if path and journal and self.answers and not path.exists():  # these are a discarded run's
            journal.forget()
            self.answers.delete()
        self._interrupted = bool(journal and journal.exists()) or bool(
            self.answers and self.answers.path.exists()
        )
        self._recovered = False
        self.database = connect(path, spills=spills)
        self._disk = Disk(self.database, journal)
        self.repositories = Repositories(self.database)
        self.frontier = Frontier(self.database)
        self.links = CheckedLinks(self.database, self.frontier)
        self.attachments = Attachments(self.database, self.frontier, self.repositories)
        self.selectors = Selectors(self.database)
        self.notes = Notes(self.database, lambda: self.phase)
        self.downloads = SavedDownloads(self.database)
        self.cookies = SavedCookies(self.database)
        self.timeline = Timeline(self.database)
        self.reached: int  # the phase that was under way at the last commit
        self.reached, ending, info = self.database.execute("SELECT phase, ending, info FROM run").fetchone()
        self.finished = ending is not None
        self.info = msgspec.json.decode(info, type=RunInfo)
        self.last_good: State | None = None  # of the same job
        self.diff_base: State | None = None
        self.earlier_suspects: dict[str, float] = {}  # files that earlier runs diverted, and when they ended
        self.is_reserved = False  # a handler has a savepoint open
        self.is_suspect = False  # as of the last crawl
        self.guard: Callable[[Change], None] | None = None  # may divert the entry set's changes to files
        self._written: set[int] = set()  # a hash of each path that a page wrote
        self.database.execute("BEGIN")

    @property
    def phase(self) -> int:
        return self.repositories.phase

    @property
    def replaying(self) -> bool:
        """Whether an earlier process has already committed this phase."""
        return self.phase < self.reached

    @property
    def is_crawling(self) -> bool:
        """As of the last commit."""
        return self.reached % 2 == 1

    @property
    def disk(self) -> Disk:
        """The files, as of the last commit. A process that only reads the state must not use this."""
        if not self._recovered:
            self._recovered = True
            self._disk.recover()
        return self._disk

    def is_under_way(self) -> bool:
        """Whether there is anything to resume."""
        return not self.finished and (self.reached > 0 or self._interrupted)

    def is_untouched(self) -> bool:
        """Whether starting over would lose no page and no API loop's records, and repeat no POST."""
        counts = self.frontier.counts()
        has_work = (
            counts["handled"] or counts["raised"] if self.reached else any(self.repositories.sizes().values())
        )
        return not has_work and not (self.answers and self.answers.has_unsafe())

    def current_path(self, path: Path) -> Path:
        """Where this run's version of a file is."""
        return beside(path) if self.info.diverted and str(path.absolute()) in self.info.diverted else path

    def redirected(self, change: Change) -> Change:
        """The change, made to this run's versions of its files."""
        if not self.info.diverted:
            return change
        source = change.source and str(self.current_path(Path(change.source)))
        return msgspec.structs.replace(change, path=str(self.current_path(Path(change.path))), source=source)

    def preview_attachments(self) -> None:
        """For a process that only reads: give an unfinished crawl's records their fields so far."""
        if self.is_crawling:
            self.attachments.preview(self.reached)

    def advance(self) -> None:
        self.repositories.phase += 1
        if self.phase > self.reached:
            self.reached = self.phase
            self.database.execute("UPDATE run SET phase = ?", (self.phase,))

    def commit(self, ending: Ending | None = None, *, updated: float | None = None) -> None:
        if ending or self.path:  # after a power cut, no page may count as done whose file is lost
            self.disk.sync()
        if ending:
            self.database.execute("UPDATE run SET ending = ?", (ending,))
        self.info.updated = updated or time.time()
        self.database.execute("UPDATE run SET info = ?", (msgspec.json.encode(self.info).decode(),))
        self.disk.before_commit()
        self.notes.add(self.disk.notes)
        self.disk.notes.clear()
        self.timeline.tick(self.timeline.seconds)
        self._commit()
        self.disk.after_commit()
        # Only --retry-failed could need them now.
        is_complete = ending and self.info.verdict is Verdict.COMPLETE
        if self.answers and is_complete and not self.frontier.counts()["failed"]:
            self.answers.delete()

    def _commit(self) -> None:
        self.database.execute("COMMIT")
        self.database.execute("BEGIN")

    def resume(self) -> None:
        """Queue the failures that were held back, and take back what the entry set did since its last Crawl.

        The entry set does that again, from its stored answers.
        """
        self.frontier.requeue("held")
        if not self.is_crawling:
            self._rewind(self.reached - 1)

    def restart(self) -> None:
        """Take back all that the run has done."""
        self.reached = self.repositories.phase = 0
        self.database.execute("UPDATE run SET phase = 0")
        for table in ("selectors", "downloads", "cookies"):
            self.database.execute(f"DELETE FROM {table}")
        self.info.evidence = ""
        self._rewind(-1)
        if self.answers:
            self.answers.delete()
        self.commit()

    def reopen(self) -> int:
        """Go back to the first crawl with failed pages, and queue them. What came after is done again."""
        execute, failed = self.database.execute, "fate IN ('failed', 'raised')"
        query = f"SELECT coalesce(min(phase), ?) FROM pages WHERE {failed}"
        (phase,) = execute(query, (self.reached - 1,)).fetchone()
        self.links.forget_failed()
        self.reached, self.finished = max(phase, 0), False
        execute("UPDATE run SET phase = ?, ending = NULL", (self.reached,))
        self.info.verdict, self.info.evidence = Verdict.STOPPED, ""
        self._rewind(phase)  # first, since it brings back records that were changed later
        execute(f"DELETE FROM records WHERE page IN (SELECT id FROM pages WHERE {failed})")
        count = self.frontier.requeue("failed", "raised")
        self.attachments.rewind()
        self.commit()
        return count

    def _rewind(self, phase: int) -> None:
        self.repositories.rewind(phase)
        self.disk.rewind(phase)
        for table in ("pages", "notes"):
            self.database.execute(f"DELETE FROM {table} WHERE phase > ?", (phase,))
        self.links.rewind()
        self.attachments.rewind()
        self.info.starts = {at: starts for at, starts in self.info.starts.items() if at <= phase}
        self.info.diverted = {path: at for path, at in self.info.diverted.items() if at <= phase}
        self._commit()
        self.disk.recover()

    def close(self) -> None:
        if self.answers:
            self.answers.close()
        self.database.close()

    def write_files(self, effects: Effects, *, in_page: bool) -> None:
        """Files go first: after a crash, the page is handled again and changes them again.

        No commit may come between this and the page's status, or its appends would be made twice.
        """
        if self.info.diverted:  # a worker does not know of these
            effects.files[:] = map(self.redirected, effects.files)
        try:
            self.disk.apply(effects.files, self.phase, together=in_page)
            if in_page:
                self._note_written(effects)
        finally:
            effects.files.clear()

    def _note_written(self, effects: Effects) -> None:
        marks = {hash(change.path) for change in effects.files if change.kind in ("write", "copy", "move")}
        note = "files that one page wrote and another replaced (Store keeps every page)"
        effects.notes += [note] * len(marks & self._written)
        self._written |= marks
