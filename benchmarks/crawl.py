"""Save the URL and title of every page in ten copies of the PostgreSQL manual, at 16 connections."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Options, manuals, network, report
from benchmarks.harness.commands import EXAMPLES, OUTPUT, aro, peer
from benchmarks.harness.timing import compare, records

COPIES = 10
CONNECTIONS = 16


def run(options: Options) -> str:
    with manuals.copies(manuals.POSTGRESQL, COPIES) as site, network.serve(site) as url:
        flags = ["--url", url, "--concurrency", CONNECTIONS, "-o", OUTPUT]
        commands = {
            "aro": aro("run", EXAMPLES / "crawl.aro", *flags),
            "Scrapy, usual spider": peer(options, "scrapy_titles.py", *flags, "--usual"),
            "Scrapy, hand-tuned spider": peer(options, "scrapy_titles.py", *flags),
        }
        return report.timings(compare(commands, options.repeats or 3, read=_titles))


def _titles(folder: Path) -> Iterator[tuple[str, str]]:
    for record in records(folder):
        yield record["url"], " ".join((record["title"] or "").split())
