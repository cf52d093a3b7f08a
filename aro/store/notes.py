"""The things that a run counts for its summary."""

import sqlite3
from collections import Counter
from collections.abc import Callable

from aro.effects import EXAMPLE, SUBJECT


class Notes:
    def __init__(self, database: sqlite3.Connection, phase: Callable[[], int]) -> None:
        self._database = database
        self._phase = phase

    def add(self, notes: list[str]) -> None:
        query = """INSERT INTO notes VALUES (?, ?, ?)
            ON CONFLICT (note, phase) DO UPDATE SET count = count + excluded.count"""
        phase = self._phase()
        self._database.executemany(query, [(note, phase, count) for note, count in Counter(notes).items()])

    def totals(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        shown: dict[str, str] = {}
        for note, count in self._database.execute("SELECT note, count FROM notes ORDER BY note"):
            text, _, example = note.partition(SUBJECT)[0].partition(EXAMPLE)
            totals[shown.setdefault(text, f"{text} ({example})" if example else text)] += count
        return dict(totals)

    def subjects(self, note: str) -> set[str]:
        rows = self._database.execute("SELECT note FROM notes WHERE note GLOB ?", (f"{note}{SUBJECT}*",))
        return {text.partition(SUBJECT)[2] for (text,) in rows}
