"""Crawl a site and one ten times its size: pages a second and memory should stay the same."""

from statistics import median

from benchmarks.harness import BenchmarkError, Options, report, tree
from benchmarks.harness.commands import EXAMPLES, OUTPUT, aro
from benchmarks.harness.timing import Run, compare, records

SIZES = (20_000, 200_000)


def run(options: Options, sizes: tuple[int, int] = SIZES) -> str:
    measured = {pages: _crawl(pages, options.repeats or (3 if pages == sizes[0] else 1)) for pages in sizes}
    speeds = {pages: pages / median(run.seconds for run in runs) for pages, runs in measured.items()}
    peaks = {pages: median(run.peak_bytes for run in runs) for pages, runs in measured.items()}
    rows = [
        [
            f"{pages:,}",
            f"{speeds[pages]:,.0f}",
            f"{speeds[pages] / speeds[sizes[0]]:.2f}",
            f"{peaks[pages] / 1e6:.0f}",
            f"{peaks[pages] / peaks[sizes[0]]:.2f}",
        ]
        for pages in sizes
    ]
    return report.table(["Pages", "Pages a second", "Ratio", "Peak MB", "Ratio"], rows)


def _crawl(pages: int, repeats: int) -> list[Run]:
    with tree.serve(pages) as url:
        flags = ["--url", url, "--concurrency", 16, "--max-pages", pages, "-o", OUTPUT]
        command = {"aro": aro("run", EXAMPLES / "crawl.aro", *flags)}
        # Which pages the limit cuts off varies, so only their number is compared.
        runs = compare(command, repeats, read=lambda folder: [len({row["url"] for row in records(folder)})])[
            "aro"
        ]
    if list(runs[0].output) != [pages]:
        raise BenchmarkError(f"expected {pages:,} different pages, got {list(runs[0].output)}")
    return runs
