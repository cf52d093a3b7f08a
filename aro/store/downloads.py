"""What the entry set's Downloads gave, so that a resumed run need not repeat them."""

import sqlite3

from aro.values import Value, from_json, to_json


class SavedDownloads:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        (self._earlier,) = self._execute("SELECT max(rowid) FROM downloads").fetchone()

    def add(self, phase: int, url: str, place: str, result: Value) -> None:
        self._execute(
            "INSERT OR REPLACE INTO downloads VALUES (?, ?, ?, ?)", (phase, url, place, to_json(result))
        )

    def find(self, phase: int, url: str, place: str) -> Value:
        """The result that an earlier process got, or None."""
        query = "SELECT result FROM downloads WHERE phase = ? AND url = ? AND place = ? AND rowid <= ?"
        row = self._execute(query, (phase, url, place, self._earlier)).fetchone()
        return row and from_json(row[0])
