"""`<metrics: table>` and `<metrics: short>`."""

import os
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from aro.values import Fields


class _Tally:
    def __init__(self) -> None:
        self.count = self.failed = 0
        self.total_ms = self.most_ms = 0.0

    def add(self, ms: float, *, failed: bool) -> None:
        self.count += 1
        self.failed += failed
        self.total_ms += ms
        self.most_ms = max(self.most_ms, ms)

    @property
    def mean_ms(self) -> float:
        return self.total_ms / max(self.count, 1)

    def cells(self) -> list[str]:
        counts = (self.count, self.count - self.failed, self.failed)
        return [*map(str, counts), f"{self.mean_ms:.2f}", f"{self.most_ms:.2f}"]


class Metrics(Fields):
    """Finished runs of each feature set, and the process's own figures."""

    noun = "the metrics"
    names = ("table", "short")

    def __init__(self) -> None:
        self._started = time.time()
        self._sets: dict[str, _Tally] = {}
        self._all = _Tally()

    def add(self, name: str, seconds: float, *, failed: bool) -> None:
        for tally in (self._sets.setdefault(name, _Tally()), self._all):
            tally.add(seconds * 1000, failed=failed)

    @property
    def short(self) -> str:
        system = self._system()
        return (
            f"metrics: {self._all.count} executions, {len(self._sets)} featuresets, "
            f"avg={self._all.mean_ms:.1f}ms, uptime={system['Uptime']}, cpu={system['CPU Total Time']}, "
            f"mem={system['Resident Memory']}, fds={system['File Descriptors']}"
        )

    @property
    def table(self) -> str:
        heading = ["Feature Set", "Count", "Success", "Failed", "Avg(ms)", "Max(ms)"]
        sets = [[name, *self._sets[name].cells()] for name in sorted(self._sets)]
        system = [list(row) for row in self._system().items()]
        first = _box([heading], sets, [["TOTAL", *self._all.cells()]])
        return "\n".join([*first, "", *_box([["System Metrics", "Value"]], system)])

    def _system(self) -> dict[str, str]:
        times = os.times()
        virtual = resident = files = "unknown"
        if sys.platform == "linux":
            pages = Path("/proc/self/statm").read_text().split()[:2]
            virtual, resident = (
                f"{int(count) * os.sysconf('SC_PAGE_SIZE') / 2**20:.1f}MB" for count in pages
            )
            files = f"{len(list(Path('/proc/self/fd').iterdir()))}/{os.sysconf('SC_OPEN_MAX')}"
        return {
            "CPU User Time": f"{times.user:.2f}s",
            "CPU System Time": f"{times.system:.2f}s",
            "CPU Total Time": f"{times.user + times.system:.2f}s",
            "Virtual Memory": virtual,
            "Resident Memory": resident,
            "File Descriptors": files,
            "Process Start Time": f"{datetime.fromtimestamp(self._started, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "Uptime": f"{time.time() - self._started:.1f}s",
        }


def _box(*sections: list[list[str]]) -> Iterator[str]:
    widths = [
        max(map(len, column)) for column in zip(*(row for rows in sections for row in rows), strict=True)
    ]
    yield (rule := "+" + "+".join("-" * (width + 2) for width in widths) + "+")
    for rows in filter(None, sections):
        yield from ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
        yield rule
