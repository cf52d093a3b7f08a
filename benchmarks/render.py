"""Render a shop of 300 pages that a script draws from JSON, and save 8 fields of each product."""

from collections.abc import Hashable, Iterator
from pathlib import Path

from aro.render.chromium import FEATURES_FLAG, installed
from benchmarks.harness import BenchmarkError, Options, network, report, script_shop, storefront
from benchmarks.harness.commands import BENCHMARKS_FOLDER, OUTPUT, aro, peer
from benchmarks.harness.timing import compare, records, require_count

LISTINGS = 15
TABS = (4, 8)  # Crawlee's best number depends on the machine


def run(options: Options) -> str:
    if not (chromium := installed()):
        raise BenchmarkError("install Debian's chromium")
    listings = options.size(LISTINGS, quick=1)
    with script_shop.site(listings) as site, network.serve(site, script_shop.NGINX_RULES) as url:
        flags = ["--url", url + storefront.FIRST_LISTING, "-o", OUTPUT]
        browser = [
            "--chromium",
            chromium,
            f"--flag={FEATURES_FLAG}",
        ]  # what speeds aro up may speed up Crawlee
        commands = {"aro, `--render`": aro("run", BENCHMARKS_FOLDER / "shop.aro", "--render", *flags)}
        for tabs in TABS[:1] if options.quick else TABS:
            crawlee = peer(options, "crawlee_render.py", *flags, *browser, "--concurrency", tabs)
            commands[f"Crawlee, best settings, {tabs} tabs"] = crawlee
            commands[f"Crawlee, patched to reuse its {tabs} tabs"] = [*crawlee, "--reuse-tabs"]
        runs = compare(commands, options.repeats or 3, read=_products)
    require_count(runs, listings * storefront.PRODUCTS_PER_LISTING)
    return f"{report.timings(runs)} The peak is that of the largest process."


def _products(folder: Path) -> Iterator[Hashable]:
    return (frozenset(record.items()) for record in records(folder))
