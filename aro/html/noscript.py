"""Repairs an `<iframe>` that is left open in `<noscript>`, as tracking snippets often have it.

A browser skips all of `<noscript>`. A parser that reads it takes the rest of the page for the frame's text.
"""

import re
from collections.abc import Iterable

_LEFT_OPEN = re.compile(r"(<iframe\b(?:[^<]++|<(?!/?(?:iframe|noscript)))*+)(?=</noscript)", re.IGNORECASE)


def has_open_iframe(iframe_texts: Iterable[str]) -> bool:
    return any("</noscript" in text.lower() for text in iframe_texts)


def with_iframes_closed(html: str) -> str:
    return _LEFT_OPEN.sub(r"\1</iframe>", html)
