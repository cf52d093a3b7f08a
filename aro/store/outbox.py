"""The committed records of a repository that a reader has not taken yet."""

import sqlite3

_BATCH_RECORDS = 1000
_BATCH_BYTES = 2**20


class Outbox:
    """A temporary table that triggers fill, so a record that is rolled back leaves it too.

    It starts with the records that the repository has. One that is replaced comes again.
    """

    def __init__(self, database: sqlite3.Connection, repository: str) -> None:
        self._execute = database.execute
        self._repository = repository
        self._is_open = False
        self._taken = self._committed = 0  # row numbers

    def __len__(self) -> int:
        return self._committed - self._taken

    def committed(self) -> None:
        """To be called straight after a commit."""
        if not self._is_open:
            self._open()
        (self._committed,) = self._execute("SELECT coalesce(max(number), 0) FROM outbox").fetchone()
        # The last row stays, so that no number is used twice.
        self._execute("DELETE FROM outbox WHERE number < ?", (self._taken,))

    def take(self) -> list[bytes]:
        """The next batch, as JSON."""
        query = "SELECT value FROM outbox WHERE number > ? ORDER BY number LIMIT ?"
        rows = self._execute(query, (self._taken, min(len(self), _BATCH_RECORDS)))
        batch, size = [], 0
        for (value,) in rows:
            batch.append(value)
            if (size := size + len(value)) >= _BATCH_BYTES:
                break
        rows.close()
        self._taken += len(batch)
        return batch

    def _open(self) -> None:
        self._is_open = True
        (name,) = self._execute("SELECT quote(?)", (self._repository,)).fetchone()
        self._execute("CREATE TEMP TABLE outbox (number INTEGER PRIMARY KEY, value BLOB NOT NULL)")
        held = f"SELECT value FROM records WHERE repository = {name} ORDER BY position"
        self._execute(f"INSERT INTO outbox (value) {held}")
        for trigger, event in (("outbox_added", "INSERT"), ("outbox_replaced", "UPDATE OF value")):
            self._execute(
                f"""CREATE TEMP TRIGGER {trigger} AFTER {event} ON main.records WHEN new.repository = {name}
                BEGIN INSERT INTO outbox (value) VALUES (new.value); END"""
            )
