"""Results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from benchmarks.harness.timing import Run


def machine() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB; {platform.freedesktop_os_release()['PRETTY_NAME']}; "
        f"Python {platform.python_version()}."
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    alignment = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, alignment, *rows))


def timings(runs: dict[str, list[Run]]) -> str:
    """Each command's medians, and its time as a multiple of the first command's."""
    baseline = next(iter(runs))
    unit = median(run.seconds for run in runs[baseline])
    rows = []
    for name, own in runs.items():
        seconds = [run.seconds for run in own]
        rows.append(
            [
                name,
                f"{median(seconds):.3f}",
                f"{min(seconds):.3f} to {max(seconds):.3f}",
                f"{median(seconds) / unit:.2f}",
                f"{median(run.peak_bytes for run in own) / 1e6:.0f}",
            ]
        )
    note = f"Medians of interleaved runs, {len(runs[baseline])} of each command."
    if (count := runs[baseline][0].output.total()) > 1:
        note += f" Every run gave the same {count:,} records."
    return f"{table(['Command', 'Seconds', 'Range', 'Time ratio', 'Peak MB'], rows)}\n\n{note}"
