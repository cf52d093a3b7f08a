"""Parse each page and read 8 XPath fields from it, against parsel with the same expressions. CPU time."""

import gc
import json
import subprocess
import time
from pathlib import Path
from statistics import median

from aro.crawl.allocator import keep_freed_memory
from aro.html.document import Document
from aro.html.selectors import selector
from benchmarks.harness import BenchmarkError, Options, manuals, report, storefront
from benchmarks.harness.commands import peer

PRODUCT = (
    "//h1/text()",
    "//p[@class='price']/text()",
    "//p[contains(@class, 'stock')]/text()",
    "//th[.='Code']/following-sibling::td[1]/text()",
    "//tr[th='Brand']/td/text()",
    "//div[@class='product']/img/@src",
    "//section[@id='description']/p/text()",
    "(//li[@class='review'])[last()]/h4/text()",
)
MANUAL = (
    "//title/text()",
    "//link[@rel='next']/@href",
    "//meta[@name='viewport']/@content",
    "//div[@role='main']//section/@id",
    "//h4[.='Previous topic']/following-sibling::p[1]/a/@href",
    "//li[contains(@class, 'nav-item-1')]/a/text()",
    "(//dt[@id])[last()]/@id",
    "//div[@class='footer']/a[1]/@href",
)


def run(options: Options) -> str:
    keep_freed_memory()  # as a crawl does
    with storefront.site(5 if options.quick else 50) as shop:
        rows = [
            ["Shop", *_compare(shop, "product-*.html", PRODUCT, options)],
            ["Python manual", *_compare(manuals.folder(manuals.PYTHON), "library/*.html", MANUAL, options)],
        ]
    table = report.table(["Site", "Pages", "aro, ms a page", "parsel, ms a page", "Times as fast"], rows)
    return f"{table}\n\nBoth gave the same values, apart from white space."


def _compare(folder: Path, pattern: str, fields: tuple[str, ...], options: Options) -> list[str]:
    sources = [path.read_bytes() for path in sorted(folder.glob(pattern))]
    selectors = list(map(selector, fields))
    ours, theirs = [], []
    for _ in range(options.repeats or 5):
        gc.freeze()  # as the command does
        started = time.process_time()
        pages = (Document(source).root for source in sources)
        records = [[field.first(page) for field in selectors] for page in pages]
        ours.append(time.process_time() - started)
        command = peer(options, "parsel_fields.py", folder, pattern, *fields)
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"parsel did not exit with 0:\n{done.stderr[-2000:]}")
        seconds, expected = json.loads(done.stdout)
        theirs.append(seconds)
        if _words(records) != _words(expected):
            raise BenchmarkError("aro and parsel read different values")
    each = [1000 * median(times) / len(sources) for times in (ours, theirs)]
    return [f"{len(sources):,}", f"{each[0]:.2f}", f"{each[1]:.2f}", f"{each[1] / each[0]:.1f}"]


def _words(records: list[list[str | None]]) -> list[list[str] | None]:
    return [None if value is None else value.split() for record in records for value in record]
