"""A run's cookies, for resuming it."""

import sqlite3


class SavedCookies:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def update(self, cookies: dict[str, tuple[str, str] | None]) -> None:
        """By identity: the URL and its Set-Cookie header, or None for a cookie that is gone."""
        for name, cookie in cookies.items():
            if cookie:
                self._execute("INSERT OR REPLACE INTO cookies VALUES (?, ?, ?)", (name, *cookie))
            else:
                self._execute("DELETE FROM cookies WHERE name = ?", (name,))

    def all(self) -> list[tuple[str, str]]:
        return self._execute("SELECT url, header FROM cookies ORDER BY rowid").fetchall()
