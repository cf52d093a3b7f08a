"""The one owner of a run's state."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from aro.effects import Effects
from aro.store.database import connect
from aro.store.disk import Disk
from aro.store.frontier import Frontier
from aro.store.journal import Journal
from aro.store.repositories import Repositories
from aro.store.timeline import Timeline
from aro.values import Value, from_json, to_json

Ending = Literal["done", "failed"]


class State:
    """A transaction is always open. What is not committed when the process dies is done again."""

    def __init__(self, path: Path | None) -> None:
        journal = Journal(path) if path else None
        if path and journal and not path.exists():
            journal.forget()  # it is that of a discarded run
        self._interrupted = bool(journal and journal.exists())
        self._recovered = False
        self.database = connect(path)
        self._disk = Disk(self.database, journal)
        self.repositories = Repositories(self.database)
        self.frontier = Frontier(self.database)
        self.timeline = Timeline(self.database)
        self.reached: int  # the phase that was under way at the last commit
        self.reached, self._ending = self.database.execute("SELECT phase, ending FROM run").fetchone()
        self.finished = self._ending is not None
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
    def disk(self) -> Disk:
        """The files, as of the last commit. A process that only looks on must not ask."""
        if not self._recovered:
            self._recovered = True
            self._disk.recover()
        return self._disk

    def is_under_way(self) -> bool:
        """Whether there is anything to carry on from."""
        return not self.finished and (self.reached > 0 or self._interrupted)

    def is_fruitful(self) -> bool:
        return self._ending == "done" or any(self.repositories.sizes().values())

    def advance(self) -> None:
        self.repositories.phase += 1
        if self.phase > self.reached:
            self.reached = self.phase
            self.database.execute("UPDATE run SET phase = ?", (self.phase,))

    def commit(self, ending: Ending | None = None) -> None:
        if ending:
            self.database.execute("UPDATE run SET ending = ?", (ending,))
        self.disk.before_commit()
        self.count_notes(self.disk.notes)
        self.disk.notes.clear()
        self.timeline.tick(self.timeline.seconds)
        self._commit()
        self.disk.after_commit()

    def _commit(self) -> None:
        self.database.execute("COMMIT")
        self.database.execute("BEGIN")

    def reopen(self) -> int:
        """Go back to the first crawl with failed pages, and queue them. What came after is done again."""
        execute, failed = self.database.execute, "fate IN ('failed', 'raised')"
        last_crawl = self.reached - 1
        (phase,) = execute(
            f"SELECT coalesce(min(phase), ?) FROM pages WHERE {failed}", (last_crawl,)
        ).fetchone()
        self.repositories.rewind(phase)
        self.disk.rewind(phase)
        for table in ("pages", "notes"):
            execute(f"DELETE FROM {table} WHERE phase > ?", (phase,))
        execute(f"DELETE FROM records WHERE page IN (SELECT id FROM pages WHERE {failed})")
        queue = (
            f"UPDATE pages SET fate = 'queued', reason = NULL, detail = NULL, status = NULL WHERE {failed}"
        )
        count = execute(queue).rowcount
        self.reached, self.finished = max(phase, 0), False
        execute("UPDATE run SET phase = ?, ending = NULL", (self.reached,))
        self._commit()
        self.disk.recover()
        return count

    def close(self) -> None:
        self.database.close()

    def note_written(self, effects: Effects) -> None:
        marks = {hash(change.path) for change in effects.files if change.kind in ("write", "copy", "move")}
        note = "files that one page wrote and another replaced (Store keeps every page)"
        effects.notes += [note] * len(marks & self._written)
        self._written |= marks

    def count_notes(self, notes: list[str]) -> None:
        query = "INSERT INTO notes VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
        self.database.executemany(query, [(note, self.phase) for note in notes])

    def notes(self) -> dict[str, int]:
        return dict(self.database.execute("SELECT note, sum(count) FROM notes GROUP BY 1"))

    def note_selectors(self, selectors: Mapping[tuple[str, str], bool | str]) -> None:
        """Each is True if it has matched, or else may have a hint."""
        self.database.executemany(
            "INSERT INTO selectors VALUES (?, ?, ?3, ?4) ON CONFLICT DO UPDATE"
            " SET matched = max(matched, ?3), hint = iif(?4 = '', hint, ?4)",
            [(*key, got is True, got if isinstance(got, str) else "") for key, got in selectors.items()],
        )

    def unmatched_selectors(self) -> list[tuple[str, str, str]]:
        query = "SELECT place, selector, hint FROM selectors WHERE NOT matched ORDER BY rowid"
        return self.database.execute(query).fetchall()

    def save_download(self, url: str, place: str, result: Value) -> None:
        row = (self.phase, url, place, to_json(result))
        self.database.execute("INSERT OR REPLACE INTO downloads VALUES (?, ?, ?, ?)", row)

    def download(self, url: str, place: str) -> Value:
        """What this Download of the entry set gave when this phase was first run, or None."""
        query = "SELECT result FROM downloads WHERE phase = ? AND url = ? AND place = ?"
        row = self.database.execute(query, (self.phase, url, place)).fetchone()
        return row and from_json(row[0])

    def save_cookies(self, cookies: dict[str, tuple[str, str] | None]) -> None:
        for name, cookie in cookies.items():
            if cookie:
                self.database.execute("INSERT OR REPLACE INTO cookies VALUES (?, ?, ?)", (name, *cookie))
            else:
                self.database.execute("DELETE FROM cookies WHERE name = ?", (name,))

    def cookies(self) -> list[tuple[str, str]]:
        """Each Set-Cookie header that still counts, with the URL that sent it."""
        return self.database.execute("SELECT url, header FROM cookies ORDER BY rowid").fetchall()
