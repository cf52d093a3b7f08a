"""What the peers' crawlers share."""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from urllib.parse import urljoin


def command_line() -> ArgumentParser:
    parser = ArgumentParser()
    parser.add_argument("--url", required=True)
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--lexbor", action="store_true", help="parse with selectolax's Lexbor")
    parser.add_argument("-o", dest="output", required=True)
    return parser


def title_and_hrefs(body: bytes) -> tuple[str | None, list[str]]:
    """Read a UTF-8 page with Lexbor."""
    document = lexbor().LexborHTMLParser(body)
    title = document.css_first("title")
    return title.text() if title else None, [link.attrs.sget("href") for link in document.css("a[href]")]


# Each variant imports only its own parser.
lexbor = cache(lambda: import_module("selectolax.lexbor"))
turbohtml = cache(lambda: import_module("turbohtml"))


class Links:
    """Much cheaper than building a request for every link, for the crawler's own filters to drop."""

    def __init__(self, start: str) -> None:
        self._origin = urljoin(start, "/")
        self._seen = {start}

    def new(self, base: str, hrefs: Iterable[str]) -> Iterator[str]:
        for href in {href.strip().partition("#")[0] for href in hrefs}:
            url = urljoin(base, href)
            if url not in self._seen and url.startswith(self._origin):
                self._seen.add(url)
                yield url
