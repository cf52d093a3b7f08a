"""How far a run had come at moments of its running time. The clock stops while the run is interrupted."""

import math
import sqlite3
import time
from typing import NamedTuple

MAX_MOMENTS = 256
_THRIFT = 200  # counting reads every page, so it gets at most 1/N of the run's time


class Moment(NamedTuple):
    seconds: float
    handled: int
    queued: int
    failed: int
    records: int


_NOW = """SELECT (SELECT seconds FROM run), count(*) FILTER (WHERE fate = 'handled'),
    count(*) FILTER (WHERE fate = 'queued'), count(*) FILTER (WHERE fate IN ('failed', 'raised')),
    (SELECT coalesce(sum(size), 0) FROM repositories) FROM pages"""


class Timeline:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._earlier, processes = self._execute("SELECT seconds, sittings FROM run").fetchone()
        self.processes: int = processes + 1
        self._opened = time.monotonic()
        self._due = 0.0

    @property
    def seconds(self) -> float:
        return float(self._earlier + time.monotonic() - self._opened)

    def tick(self, seconds: float) -> None:
        """Set the clock, and take a sample if one is due. Samples are thinned as the run gets longer."""
        self._execute("UPDATE run SET seconds = ?, sittings = ?", (seconds, self.processes))
        if seconds < self._due:
            return
        started = time.thread_time()
        step = 2.0 ** math.ceil(math.log2(max(seconds, 1) / MAX_MOMENTS))
        self._execute(f"INSERT INTO moments {_NOW}")
        keep = "SELECT max(rowid) FROM moments GROUP BY CAST(seconds / ? AS INT)"
        self._execute(f"DELETE FROM moments WHERE rowid NOT IN ({keep})", (step,))
        self._due = seconds + max(step, _THRIFT * (time.thread_time() - started))

    def moments(self) -> list[Moment]:
        """From the start to the present."""
        sampled = map(Moment._make, self._execute("SELECT * FROM moments ORDER BY rowid"))
        present = Moment._make(self._execute(_NOW).fetchone())._replace(seconds=self.seconds)
        return [Moment(0, 0, 0, 0, 0), *sampled, present]
