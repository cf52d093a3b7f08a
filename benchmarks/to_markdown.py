"""Crawl the Python manual into Markdown files, at 16 connections. Scrapy converts with turbohtml."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Options, manuals, network, report, words
from benchmarks.harness.commands import CONNECTIONS, EXAMPLES, OUTPUT, aro_by_workers, scrapy_spiders
from benchmarks.harness.timing import compare, records


def run(options: Options) -> str:
    manual = manuals.folder(manuals.PYTHON)
    # Served as a site of its own, the tutorial links to nothing else that exists.
    with network.serve(manual / "tutorial" if options.quick else manual) as url:
        flags = ["--url", f"{url}index.html", "--concurrency", CONNECTIONS, "-o", OUTPUT]
        commands = {
            **aro_by_workers((1,), "run", EXAMPLES / "docs-to-markdown.aro", *flags),
            **scrapy_spiders(options, "scrapy_markdown.py", *flags),
        }
        runs = compare(commands, options.repeats or 3, read=_pages)
    return f"{report.timings(runs)} {words.agreement(runs, at_least=0.95)}"


def _pages(folder: Path) -> Iterator[words.Page]:
    for record in records(folder):
        yield words.Page(record["url"], (folder / record["file"]).read_text(encoding="utf-8"))
