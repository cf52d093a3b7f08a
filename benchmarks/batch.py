"""Save the main content of 5,000 URLs as Markdown files: the PostgreSQL manual's pages, over 16 hosts.

Trafilatura asks a host for one page at a time, so aro runs with `--concurrency 1`. Its threads only
download, so with no latency it is fastest with `--parallel 1`.
"""

import random
import re
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Options, manuals, network, report, words
from benchmarks.harness.commands import aro_by_workers, trafilatura
from benchmarks.harness.timing import compare, require_count

URLS = 5_000
HOSTS = 16
_FRONT_MATTER = re.compile(r"\A---\nurl: .*\ntitle: .*\n---\n")
FOLDER = "pages"


def run(options: Options) -> str:
    count = options.size(URLS, quick=160)
    with tempfile.TemporaryDirectory() as site, network.serve_on_hosts(Path(site), HOSTS) as hosts:
        names = _link_pages(Path(site), count)
        listed = Path(site, "urls.txt")
        listed.write_text("".join(f"{host}{name}\n" for host, name in zip(cycle(hosts), names)))
        commands = {
            **aro_by_workers((1,), "batch", listed, "--main-content", "--concurrency", 1, "-o", FOLDER),
            "trafilatura": trafilatura(
                options, "-i", listed, "--parallel", 1, "--name-from-url", "-o", FOLDER
            ),
        }
        runs = compare(commands, options.repeats or 3, read=_pages)
    require_count(runs, count)
    return f"{report.timings(runs)} {words.agreement(runs, at_least=0.7)}"


def _link_pages(site: Path, count: int) -> list[str]:
    """Number the pages, so that each can be recognised in either command's file names."""
    pages = sorted(manuals.folder(manuals.POSTGRESQL).glob("*.html"))
    random.Random(0).shuffle(pages)
    named = {f"page{number}.html": page for number, page in enumerate(islice(cycle(pages), count))}
    for name, page in named.items():
        (site / name).symlink_to(page)
    return list(named)


def _pages(folder: Path) -> Iterator[words.Page]:
    for path in (folder / FOLDER).rglob("*"):
        if name := re.search(r"page\d+", path.name):
            yield words.Page(name[0], _FRONT_MATTER.sub("", path.read_text(encoding="utf-8")))
