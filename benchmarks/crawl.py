"""Save the URL and title of every page in ten copies of the PostgreSQL manual, at 16 connections."""

from benchmarks.harness import Options, manuals, network, report
from benchmarks.harness.commands import CONNECTIONS, EXAMPLES, OUTPUT, aro_by_workers, peer, scrapy_spiders
from benchmarks.harness.timing import compare, titles

COPIES = 10


def run(options: Options) -> str:
    copies = options.size(COPIES, quick=1)
    with manuals.copies(manuals.POSTGRESQL, copies) as site, network.serve(site) as url:
        flags = ["--url", url, "--concurrency", CONNECTIONS, "-o", OUTPUT]
        commands = {
            **aro_by_workers((1, 2), "run", EXAMPLES / "crawl.aro", *flags),
            **scrapy_spiders(options, "scrapy_titles.py", *flags),
            "Scrapy, hand-tuned with Lexbor": peer(options, "scrapy_titles.py", *flags, "--lexbor"),
            "Crawlee, hand-tuned": peer(options, "crawlee_titles.py", *flags),
            "Crawlee, hand-tuned with Lexbor": peer(options, "crawlee_titles.py", *flags, "--lexbor"),
        }
        return report.timings(compare(commands, options.repeats or 3, read=titles))
