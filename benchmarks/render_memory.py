"""Render 2,000 pages and kill Chromium halfway: no record should be lost, and memory should stay the same."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import BenchmarkError, Options, network, report, script_shop, storefront
from benchmarks.harness.commands import BENCHMARKS_FOLDER, OUTPUT, aro
from benchmarks.harness.timing import records

LISTINGS = 100
SAMPLES = 10
PARTS = ("aro", "Playwright", "Chromium")


def run(options: Options) -> str:
    listings = options.size(LISTINGS, quick=2)
    products = listings * storefront.PRODUCTS_PER_LISTING
    with tempfile.TemporaryDirectory() as name, script_shop.site(listings) as site:
        folder = Path(name)
        log = folder / "access.log"  # each page asks for its JSON once
        with network.serve(site, f"{script_shop.NGINX_RULES} location /api/ {{ access_log {log}; }}") as url:
            flags = ["--render", "--url", url + storefront.FIRST_LISTING, "-o", OUTPUT]
            command = aro("run", BENCHMARKS_FOLDER / "shop.aro", *flags)
            with subprocess.Popen(command, cwd=folder) as crawl:
                rows = list(_watch(crawl, log, listings + products))
        saved = [record["sku"] for record in records(folder)]
    if crawl.returncode or not len(saved) == len(set(saved)) == products:
        raise BenchmarkError(f"exit code {crawl.returncode}, and {len(saved):,} of {products:,} records")
    table = report.table(["Pages", *(f"{part} MB" for part in PARTS)], rows)
    return f"{table}\n\nAll {products:,} records were saved, each once. Sizes are proportional set sizes."


def _watch(crawl: subprocess.Popen[bytes], log: Path, pages: int) -> Iterator[list[str]]:
    for sample in range(SAMPLES):
        due = pages * (2 * sample + 1) // (2 * SAMPLES)
        while crawl.poll() is None and log.read_bytes().count(b"\n") < due:
            time.sleep(0.1)
        processes = list(_processes(crawl.pid))
        sizes: Counter[str] = Counter()
        for _, part, size in processes:
            sizes[part] += size
        yield [f"{due:,}", *(f"{sizes[part] / 1e6:.0f}" for part in PARTS)]
        if sample == SAMPLES // 2:
            browser = next((pid for pid, part, _ in processes if part == "Chromium"), None)
            if browser is None:
                raise BenchmarkError("there was no browser to kill")
            os.kill(browser, signal.SIGKILL)


def _processes(pid: int, depth: int = 0) -> Iterator[tuple[int, str, int]]:
    """The id, part and size of a process, and then of those under it."""
    folder = Path(f"/proc/{pid}")
    with suppress(OSError):  # it has just ended
        if "run-driver" in (folder / "cmdline").read_text() or depth:
            depth += 1
        if size := re.search(r"^Pss: +(\d+)", (folder / "smaps_rollup").read_text(), re.M):
            yield pid, PARTS[min(depth, 2)], int(size[1]) * 1024
        for children in folder.glob("task/*/children"):
            for child in children.read_text().split():
                yield from _processes(int(child), depth)
