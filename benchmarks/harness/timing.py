"""Time commands in turn, and check that they did the same work."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import BenchmarkError
from benchmarks.harness.commands import OUTPUT, Command

STOPWATCH = Path(__file__).with_name("stopwatch.py")
PRINTED = "printed.txt"  # a command's stdout and stderr, left in its folder for the reader

# Given the folder that a command ran in, the items it produced, in any order.
Reader = Callable[[Path], Iterable[Hashable]]


@dataclass(frozen=True)
class Run:
    seconds: float
    own_cpu_seconds: float
    cpu_seconds: float  # with its children
    peak_bytes: int
    state_bytes: int
    output: Counter[Hashable]


def compare(commands: dict[str, Command], repeats: int, read: Reader | None = None) -> dict[str, list[Run]]:
    """Interleave the runs, so that a change in the machine's load falls on every command alike."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    baseline = next(iter(commands))
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(_measure(name, command, read))
            _require_same(baseline, runs[baseline][0].output, name, runs[name][-1].output)
    return runs


def records(folder: Path) -> Iterator[dict[str, Any]]:
    if not (folder / OUTPUT).exists():
        return
    with (folder / OUTPUT).open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def titles(folder: Path) -> Iterator[tuple[str, str]]:
    for record in records(folder):
        yield record["url"], " ".join((record["title"] or "").split())


def require_count(runs: dict[str, list[Run]], expected: int) -> None:
    """Equal outputs could all be short of the same items."""
    output = next(iter(runs.values()))[0].output
    if not len(output) == output.total() == expected:
        raise BenchmarkError(
            f"expected {expected:,} records, got {output.total():,}, {len(output):,} different"
        )


def _measure(name: str, command: Command, read: Reader | None) -> Run:
    # A new folder each time, so that no run resumes from another's state.
    with tempfile.TemporaryDirectory() as folder:
        timed = subprocess.run(
            [sys.executable, "-I", "-S", STOPWATCH, *command], cwd=folder, capture_output=True, text=True
        )
        if not timed.stdout.startswith("0 "):
            raise BenchmarkError(f"{name} did not exit with 0:\n{timed.stderr[-2000:]}")
        Path(folder, PRINTED).write_text(timed.stderr, encoding="utf-8")
        output = Counter(read(Path(folder)) if read else ())
        state_bytes = sum(path.stat().st_size for path in Path(folder).glob(".aro/*"))
    if read and not output:
        raise BenchmarkError(f"{name} produced nothing:\n{timed.stderr[-2000:]}")
    _, *times, peak_kib = timed.stdout.split()
    return Run(*map(float, times), int(peak_kib) * 1024, state_bytes, output)


def _require_same(baseline: str, expected: Counter[Hashable], name: str, found: Counter[Hashable]) -> None:
    differences = [
        f"{label} {items.total():,}, such as {list(items)[:3]}"
        for label, items in (("lacks", expected - found), ("adds", found - expected))
        if items
    ]
    if differences:
        raise BenchmarkError(f"against the first run of {baseline}, {name} {'; '.join(differences)}")
