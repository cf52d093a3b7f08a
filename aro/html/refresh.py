"""Links that a browser follows by itself."""

import re

from aro import urls
from aro.errors import AroError

_PROMPT_SECONDS = 5  # A page that waits longer is meant to be read.
_BODY_REACH = 2048  # Old pages put the tag at the top of the body.
_REFRESH_TAG = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_REFRESH = re.compile(
    r"""\s* (?=[\d.]) (?P<delay>\d*+) [\d.]*+ (?=[\s;,]) \s*+ [;,]? \s*+ (?:url\s*=\s*)?+
    (?: "(?P<double>[^"]*) | '(?P<single>[^']*) | (?P<bare>.*) )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL | re.ASCII,
)


def read_refresh(content: str) -> tuple[float, str | None]:
    """The seconds and the link of a `Refresh` header, or of a `<meta>` that stands for one."""
    if not (found := _REFRESH.match(content)):
        return 0, None
    return float(found["delay"] or 0), found["double"] or found["single"] or found["bare"]


def refresh_target(html: bytes, url: str) -> str | None:
    """The other web page that a prompt `<meta http-equiv=refresh>` leads to. `html` is UTF-8."""
    body = html.find(b"<body")
    top = html if body < 0 else html[: body + _BODY_REACH]
    # Plain searches are many times faster than one that ignores case, and this runs for every page.
    if not ((b"efresh" in top or b"EFRESH" in top) and _REFRESH_TAG.search(top)):
        return None

    from aro.html.document import Document

    try:
        document = Document(top, url, scripting=True)
    except AroError:
        return None  # Whoever reads the page will report it.
    for meta in document.root.css("meta[http-equiv=refresh i]"):
        delay, href = read_refresh(meta.attrs.sget("content"))
        if href and delay <= _PROMPT_SECONDS:
            target = urls.resolve(href, document.base)
            if target and urls.is_web(target) and urls.defragment(target) != urls.defragment(url):
                return target
    return None
