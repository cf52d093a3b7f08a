"""The responses to the entry set's requests, kept so that a resumed run need not send them again.

They have a file of their own, since each must be saved at once and the state's transaction must stay open.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

from aro.files import translate_os_errors

# `sent` has no response yet. The response of a `login` or of a request that `failed` is not kept, since
# these are sent again on resuming.
Status = Literal["sent", "answered", "login", "failed"]
_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS answers (
    id INTEGER PRIMARY KEY, phase INT, target TEXT, request BLOB, status TEXT, response BLOB
);
CREATE TEMP TABLE untaken (id INTEGER PRIMARY KEY, phase INT, target TEXT, request BLOB);
INSERT INTO untaken
    SELECT id, phase, iif(count(*) OVER (PARTITION BY phase, target) = 1, target, NULL), request FROM answers;
CREATE INDEX temp.by_request ON untaken (phase, request);
CREATE INDEX temp.by_target ON untaken (phase, target);"""


class Answers:
    def __init__(self, state: Path) -> None:
        self.path = Path(f"{state}-answers")
        self._database: sqlite3.Connection | None = None

    def take(self, phase: int, request: bytes, target: str | None) -> tuple[int, Status, bytes] | None:
        """What an earlier process noted for this request: its id, status and response. Each is given once.

        A request with a `target` also matches the only one that went to that target, since a token or a
        time in its body may have changed.
        """
        database = self._open()
        for column, value in (("request", request), ("target", target)):
            query = f"SELECT id FROM untaken WHERE phase = ? AND {column} = ? ORDER BY id LIMIT 1"
            if found := database.execute(query, (phase, value)).fetchone():
                database.execute("DELETE FROM untaken WHERE id = ?", found)
                query = "SELECT id, status, response FROM answers WHERE id = ?"
                return database.execute(query, found).fetchone()  # type: ignore[no-any-return]
        return None

    def add(self, phase: int, request: bytes, target: str | None) -> int:
        query = "INSERT INTO answers (phase, request, target, status) VALUES (?, ?, ?, 'sent')"
        return self._open().execute(query, (phase, request, target)).lastrowid or 0

    def update(self, answer: int, status: Status, response: bytes | None = None) -> None:
        query = "UPDATE answers SET status = ?, response = ? WHERE id = ?"
        self._open().execute(query, (status, response, answer))

    def remove(self, answer: int) -> None:
        self._open().execute("DELETE FROM answers WHERE id = ?", (answer,))

    def has_unsafe(self) -> bool:
        """Whether a request other than a login was sent that may have changed something."""
        query = "SELECT 1 FROM answers WHERE target NOT NULL AND status != 'login'"
        return self.path.exists() and self._open().execute(query).fetchone() is not None

    def copy_to(self, other: "Answers") -> None:
        if self.path.exists():
            with closing(other):
                self._open().backup(other._open())

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def delete(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        if not self._database:
            if not self.path.exists():
                with translate_os_errors("write", self.path):
                    self.path.touch(0o600)
            self._database = sqlite3.connect(self.path, isolation_level=None)
            self._database.executescript(_SCHEMA)
        return self._database
