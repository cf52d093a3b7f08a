"""Follow a shop's listings and save 8 fields of each product as CSV: 20,000 pages, at 16 connections."""

import csv
from collections.abc import Hashable, Iterator
from pathlib import Path

from benchmarks.harness import Options, network, report, storefront
from benchmarks.harness.commands import BENCHMARKS_FOLDER, CONNECTIONS, aro_by_workers, peer, scrapy_spiders
from benchmarks.harness.timing import compare, require_count

LISTINGS = 1_000
OUTPUT = "out.csv"


def run(options: Options) -> str:
    listings = options.size(LISTINGS, quick=25)
    with storefront.site(listings) as site, network.serve(site) as url:
        flags = ["--url", url + storefront.FIRST_LISTING, "--concurrency", CONNECTIONS, "-o", OUTPUT]
        commands = {
            **aro_by_workers((1,), "run", BENCHMARKS_FOLDER / "shop.aro", *flags),
            **scrapy_spiders(options, "scrapy_shop.py", *flags),
            "Scrapy, hand-tuned with Lexbor": peer(options, "scrapy_shop.py", *flags, "--lexbor"),
        }
        runs = compare(commands, options.repeats or 3, read=_products)
        sizes = [page.stat().st_size for page in site.iterdir()]
    require_count(runs, listings * storefront.PRODUCTS_PER_LISTING)
    return f"{report.timings(runs)} A page is {sum(sizes) / len(sizes) / 1e3:.0f} kB on average."


def _products(folder: Path) -> Iterator[Hashable]:
    with (folder / OUTPUT).open(encoding="utf-8-sig", newline="") as lines:
        for row in csv.DictReader(lines):
            yield tuple((row | {"price": float(row["price"])}).items())
