"""Parse pages and extract their main text, against trafilatura in its fast mode. Only that is timed.

The pages are those of two manuals, or the `html` of each line of the JSON Lines file in ARO_BENCHMARK_PAGES.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from aro.extract.article import Article
from aro.html.document import Document
from benchmarks.harness import BenchmarkError, Options, manuals, report
from benchmarks.harness.commands import peer


def run(options: Options) -> str:
    header = ["Pages", "aro, ms a page", "trafilatura, ms a page", "Times as fast", "Text against theirs"]
    return report.table(header, [_compare(name, pages, options) for name, pages in _collections().items()])


def _collections() -> dict[str, list[str]]:
    if given := os.environ.get("ARO_BENCHMARK_PAGES"):
        with Path(given).open(encoding="utf-8") as lines:
            return {Path(given).name: [json.loads(line)["html"] for line in lines]}
    return {
        package: [
            path.read_text(encoding="utf-8") for path in sorted(manuals.folder(package).rglob("*.html"))
        ]
        for package in manuals.FOLDERS
    }


def _compare(name: str, pages: list[str], options: Options) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pages.jsonl")
        path.write_text("".join(json.dumps({"html": page}) + "\n" for page in pages))
        command = peer(options, "trafilatura_texts.py", path)
        runs = [(*_ours(pages), *_theirs(command)) for _ in range(options.repeats or 3)]
    ours, our_size, theirs, their_size = map(median, zip(*runs, strict=True))
    times = [f"{1000 * seconds / len(pages):.2f}" for seconds in (ours, theirs)]
    return [f"{name} ({len(pages):,})", *times, f"{theirs / ours:.1f}", f"{our_size / their_size:.0%}"]


def _ours(pages: list[str]) -> tuple[float, float]:
    """Seconds, and characters of text. Like the peer, it reads one page first so that all is loaded."""
    Article(Document(pages[0]), {}).field("page_type")
    started = time.process_time()
    characters = sum(len(Article(Document(page), {}).text) for page in pages)
    return time.process_time() - started, characters


def _theirs(command: list[str]) -> tuple[float, float]:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"trafilatura failed:\n{done.stderr[-2000:]}")
    seconds, characters = map(float, done.stdout.split())
    return seconds, characters
