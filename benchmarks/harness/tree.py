"""A site of any size that nginx makes up as it goes: page 12 links to pages 120 to 129."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import BenchmarkError, network
from benchmarks.harness.commands import CONNECTIONS, EXAMPLES, OUTPUT, aro
from benchmarks.harness.timing import Run, compare, records

_MENU = "".join(f"<a href=/{digit}>Section {digit}</a> " for digit in range(10))
TEXT = "<p>The tide comes in twice a day, and <b>goes out</b> as often.</p>" * 30


def crawl(pages: int, repeats: int, *flags: object) -> list[Run]:
    """Time aro as it saves the titles of exactly this many pages."""
    with serve(pages) as url:
        flags = ("--url", url, "--concurrency", CONNECTIONS, "--max-pages", pages, "-o", OUTPUT, *flags)
        runs = compare({"aro": aro("run", EXAMPLES / "crawl.aro", *flags)}, repeats, read=_count)["aro"]
    if list(runs[0].output) != [pages]:
        raise BenchmarkError(f"expected {pages:,} different pages, got {list(runs[0].output)}")
    return runs


def _count(folder: Path) -> list[int]:
    """Which pages the limit cuts off varies, so only their number is compared."""
    return [len({record["url"] for record in records(folder)})]


@contextmanager
def serve(pages: int) -> Iterator[str]:
    """Serve at least this many pages, and give the address of the first."""
    digits = len(str(pages)) - 1
    roots = "".join(f"<a href=/n{root}>Part</a>" for root in range(-(-pages // 10**digits)))
    children = "".join(f"<li><a href=/n${{n}}{digit}>Next</a>" for digit in range(10))
    page = f"<!doctype html><meta charset=utf-8><title>Page $n</title><nav>{_MENU}</nav>{TEXT}"
    rules = f"""
        default_type text/html;
        location = /robots.txt {{ return 404; }}
        location ~ "^/n(?<n>\\d{{1,{digits}}})$" {{ return 200 "{page}<ul>{children}</ul>"; }}
        location ~ "^/n?(?<n>\\d+)$" {{ return 200 "{page}"; }}
        location = / {{ return 200 "<title>Home</title>{roots}"; }}
    """
    with tempfile.TemporaryDirectory() as empty, network.serve(Path(empty), rules) as url:
        yield url
