"""Crawl 100,000 pages and then 1,000,000, with default workers: speed and memory should stay the same."""

from benchmarks import scale
from benchmarks.harness import Options


def run(options: Options) -> str:
    return scale.run(options, smaller=100_000)
