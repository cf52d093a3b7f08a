"""Crawl 200 hosts that each answer after 100 ms, with default politeness, against the least time possible."""

import tempfile
from math import ceil
from pathlib import Path
from statistics import median

from aro.http.pacing import MAX_CONNECTIONS
from benchmarks.harness import Options, network, report, tree
from benchmarks.harness.commands import BENCHMARKS_FOLDER, OUTPUT, aro_by_workers
from benchmarks.harness.timing import compare, require_count, titles

HOSTS = 200
LINKS = 384  # on each host's start page
LATENCY = 0.1
PER_HOST = 4  # the default of --concurrency


def run(options: Options) -> str:
    links = options.size(LINKS, quick=16)
    with tempfile.TemporaryDirectory() as site:
        _write_site(Path(site), links)
        with network.serve_on_hosts(Path(site), HOSTS, LATENCY) as urls:
            starts = Path(site, "starts.csv")
            starts.write_text("".join(f"{url}index.html\n" for url in urls))
            flags = ["--urls", starts, "-o", OUTPUT]
            commands = aro_by_workers((), "run", BENCHMARKS_FOLDER / "hosts.aro", *flags)
            runs = compare(commands, options.repeats or 3, read=titles)
    pages = HOSTS * (1 + links)
    require_count(runs, pages)
    bound, formula = _bound(links)
    rows = [["The bound", f"{bound:.1f}", f"{pages / bound:,.0f}", "100%", ""]]
    for name, own in runs.items():
        seconds, cpu = median(run.seconds for run in own), median(run.own_cpu_seconds for run in own)
        rows.append(
            [name, f"{seconds:.1f}", f"{pages / seconds:,.0f}", f"{bound / seconds:.0%}", f"{cpu:.1f}"]
        )
    header = ["Command", "Seconds", "Pages a second", "Share of the bound", "Owner's CPU seconds"]
    return f"{report.table(header, rows)}\n\nEvery run gave all {pages:,} pages. {formula}"


def _bound(links: int) -> tuple[float, str]:
    first_rounds = 2 * ceil(HOSTS / MAX_CONNECTIONS)
    seconds = LATENCY * (first_rounds + max(ceil(links / PER_HOST), ceil(HOSTS * links / MAX_CONNECTIONS)))
    return seconds, (
        f"Each host gives robots.txt, then its start page, then the {links} pages that this links to. "
        f"With {PER_HOST} requests at once to a host and {MAX_CONNECTIONS} in all, the bound is "
        f"`{LATENCY} s * ({first_rounds} + max(ceil({links} / {PER_HOST}), "
        f"ceil({HOSTS} * {links} / {MAX_CONNECTIONS}))) = {seconds:.1f} s`."
    )


def _write_site(site: Path, links: int) -> None:
    head = "<!doctype html><meta charset=utf-8>"
    (site / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")
    anchors = "".join(f"<li><a href={number}.html>Page {number}</a>" for number in range(links))
    (site / "index.html").write_text(f"{head}<title>Home</title><ul>{anchors}</ul>")
    for number in range(links):
        page = f"{head}<title>Page {number}</title><a href=index.html>Home</a>{tree.TEXT}"
        (site / f"{number}.html").write_text(page)
