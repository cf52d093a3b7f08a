"""Real sites to crawl: manuals that Debian packages as HTML."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import BenchmarkError

POSTGRESQL = "postgresql-doc-15"
PYTHON = "python3.11-doc"

FOLDERS = {
    POSTGRESQL: Path("/usr/share/doc/postgresql-doc-15/html"),
    PYTHON: Path("/usr/share/doc/python3.11/html"),
}


def folder(package: str) -> Path:
    if not FOLDERS[package].is_dir():
        raise BenchmarkError(f"install Debian's {package}")
    return FOLDERS[package]


@contextmanager
def copies(package: str, count: int) -> Iterator[Path]:
    """A site whose index page links to `count` copies of a manual."""
    with tempfile.TemporaryDirectory() as site:
        names = [f"copy-{number}" for number in range(count)]
        for name in names:
            Path(site, name).symlink_to(folder(package))
        links = "".join(f'<p><a href="{name}/index.html">{name}</a>' for name in names)
        Path(site, "index.html").write_text(f"<!doctype html><title>Copies</title>{links}")
        yield Path(site)
