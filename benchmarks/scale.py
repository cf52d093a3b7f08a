"""Crawl a site and one ten times its size, with default workers: speed and memory should stay the same."""

from statistics import median

from benchmarks.harness import Options, report, tree

SMALLER = 20_000


def run(options: Options, smaller: int = SMALLER) -> str:
    smaller = options.size(smaller, quick=1_000)
    measured = {
        pages: tree.crawl(pages, options.repeats or repeats)
        for pages, repeats in ((smaller, 3), (smaller * 10, 1))
    }
    speeds = {pages: pages / median(run.seconds for run in runs) for pages, runs in measured.items()}
    peaks = {pages: median(run.peak_bytes for run in runs) for pages, runs in measured.items()}
    rows = [
        [
            f"{pages:,}",
            f"{speeds[pages]:,.0f}",
            f"{speeds[pages] / speeds[smaller]:.2f}",
            f"{peaks[pages] / 1e6:.0f}",
            f"{peaks[pages] / peaks[smaller]:.2f}",
            f"{median(run.state_bytes for run in runs) / pages:,.0f}",
        ]
        for pages, runs in measured.items()
    ]
    header = ["Pages", "Pages a second", "Ratio", "Peak MB", "Ratio", "State MB per million URLs"]
    note = "The peak is that of the largest process, owner or worker. The state includes the records."
    return f"{report.table(header, rows)}\n\n{note}"
