"""Check that `examples/crawl.aro` finds the same HTML pages as Scrapy in two real manuals."""

from pathlib import Path

from benchmarks.harness import Options, manuals, network, report
from benchmarks.harness.commands import EXAMPLES, OUTPUT, aro, peer
from benchmarks.harness.timing import compare, records

SCRIPT = EXAMPLES / "crawl.aro"


def run(options: Options) -> str:
    rows = [[package, *_page_counts(package, options)] for package in (manuals.POSTGRESQL, manuals.PYTHON)]
    return f"{report.table(['Manual', 'aro', 'Scrapy'], rows)}\n\nThe sets of pages are equal."


def _page_counts(package: str, options: Options) -> list[str]:
    with network.serve(manuals.folder(package)) as url:
        # The manuals call their home page index.html; starting at / would count it twice.
        flags = ["--url", f"{url}index.html", "-o", OUTPUT]
        commands = {"aro": aro("run", SCRIPT, *flags), "Scrapy": peer(options, "scrapy_titles.py", *flags)}
        runs = compare(commands, options.repeats or 1, read=_urls)
    return [f"{own[0].output.total():,}" for own in runs.values()]


def _urls(folder: Path) -> list[str]:
    return [record["url"] for record in records(folder)]
