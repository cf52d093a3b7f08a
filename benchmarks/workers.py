"""The owner's ceiling: the pages that it passes for each second of its own CPU time, start-up included.

However many workers there are, a crawl goes no faster than this.
"""

from importlib.util import find_spec
from statistics import median

from benchmarks.harness import BenchmarkError, Options, report, tree
from tests.support.cluster import two_nodes

PAGES = 50_000


def run(options: Options) -> str:
    if not find_spec("ray"):
        raise BenchmarkError("install this project's `cluster` extra")
    pages, repeats = options.size(PAGES, quick=2_000), options.repeats or 3
    measured = {"`--workers 2`": tree.crawl(pages, repeats, "--workers", 2)}
    with two_nodes() as (cluster, _):
        measured["Ray, two nodes of one worker each"] = tree.crawl(
            pages, repeats, "--cluster", cluster.address
        )
    rows = []
    for name, runs in measured.items():
        seconds, cpu = median(run.seconds for run in runs), median(run.own_cpu_seconds for run in runs)
        rows.append([name, f"{pages / seconds:,.0f}", f"{cpu:.1f}", f"{pages / cpu:,.0f}"])
    header = ["Workers", "Pages a second", "Owner's CPU seconds", "Ceiling, pages a second"]
    return (
        f"{report.table(header, rows)}\n\nEvery run gave {pages:,} different pages. All ran on one machine."
    )
