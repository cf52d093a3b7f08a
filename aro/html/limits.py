"""Limits on the work that one page may cause.

The HTML Standard's tree builder searches its stack of open elements for most tags, and reopens unclosed
formatting elements in every block, so a hostile page can keep a parser busy for hours. Each parse
therefore has a budget of CPU time, far above what a real page needs.
"""

import re

from aro.errors import AroError
from aro.html.tags import REST_OF_TAG

MAX_DEPTH = 10_000
MAX_ATTRIBUTES = 1000  # on one tag; counted only if a tag may be long enough for that to matter
_FREE_SECONDS, _SECONDS_PER_BYTE = 0.4, 150e-9  # A usual page takes about 5 ns a byte.
_WINDOW = 32_768
_REST_OF_TAG = re.compile(REST_OF_TAG.encode(), re.VERBOSE)


class TooCostly(AroError):
    pass


def refusal(reason: str = "it has too many unclosed tags or different names") -> TooCostly:
    return TooCostly(
        f"this HTML would take too long to parse: {reason}",
        "The page is broken or hostile. Exclude it from the crawl, or read its body as plain text.",
    )


def time_budget(size: int) -> float:
    return _FREE_SECONDS + _SECONDS_PER_BYTE * size


def may_have_huge_tag(html: bytes) -> bool:
    """False if no tag has attributes in two whole windows, which bounds how many it can have."""
    for edge in range(0, len(html) - _WINDOW, _WINDOW):
        # A tag that spans this edge is between two attributes there, or in a value in either kind of quotes.
        after_quotes = (html.find(quote, edge, edge + _WINDOW) + 1 for quote in b"\"'")
        for start in (edge, *filter(None, after_quotes)):
            rest = _REST_OF_TAG.match(html, start, start + _WINDOW)
            if rest and rest.end() == start + _WINDOW:
                return True
    return False
