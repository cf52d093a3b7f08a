"""How requests are made and crawls are bounded. Each setting is an option in a script and a flag."""

import re
from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct, structs

from aro import __version__
from aro.errors import AroError, shorten
from aro.shapes import (
    DURATION,
    PATTERNS,
    SECONDS,
    SIZE,
    SWITCH,
    TEXT,
    Choice,
    Option,
    Shape,
    is_object,
    is_text,
    whole,
)
from aro.steps import Steps
from aro.values import Value, plain, text


class Settings(Struct, frozen=True):
    depth: int | None = None
    max_pages: int | None = None
    scope: str = "host"
    include: tuple[Any, ...] = ()
    exclude: tuple[Any, ...] = ()
    concurrency: int = 4
    delay: float = 0
    timeout: float = 30
    retries: int = 3
    max_size: int = 32 * 2**20
    sitemap: bool = False
    robots: bool = True
    nofollow: bool = False
    cache: bool = False
    cache_ttl: float | None = None
    render: bool = False
    wait_for: str | None = None
    steps: Steps = ()
    start_steps: Steps = ()  # those of a Crawl, which are for its start URLs
    screenshot: str | None = None
    javascript: bool = False
    wait: int = 0
    iframes: bool = False
    iframe_scope: str = "origin"
    capture: tuple[Any, ...] = ()
    blacklist_file: str | None = None
    proxy: str | None = None
    logged_in: bool = False  # the crawl sends cookies or private headers
    user_agent: str = f"aro/{__version__} (a crawler that obeys robots.txt)"

    def updated(self, options: Mapping[str, Any]) -> Self:
        """These settings, with those of `options` that are settings."""
        named = {name.replace("-", "_"): value for name, value in options.items()}
        if named.get("capture"):
            named["render"] = True
        return structs.replace(self, **{name: named[name] for name in named.keys() & self.__struct_fields__})

    @property
    def renders(self) -> bool:
        return bool(self.render or self.wait_for or self.steps or self.screenshot)

    @property
    def changes_pages(self) -> bool:
        return self.renders or self.javascript or self.iframes

    def unrendered(self) -> Self:
        return structs.replace(self, render=False, wait_for=None, steps=(), screenshot=None)

    def as_served(self) -> Self:
        """These settings, for a response that is wanted as the server sent it."""
        return structs.replace(self.unrendered(), javascript=False, iframes=False)


def _header_value(value: Value) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", line := text(value).strip()):
        raise AroError("a header cannot hold a line break or a control character")
    return line


def _headers(value: Value) -> dict[str, str]:
    for name in plain(value):
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise AroError(f"`{shorten(name)}` cannot be the name of a header")
    return {name.title(): _header_value(item) for name, item in plain(value).items() if item is not None}


HEADERS = Shape("an object of header names and values", is_object, _headers)
FILE = Shape("the name of a file", lambda value: is_text(value) and value != "" and "\0" not in value)
SCOPE = Choice("path", "host", "domain", "any")

REACH_OPTIONS = {
    "depth": Option(whole(0), "Follow links at most this many steps from a start URL."),
    "max-pages": Option(whole(1), "Stop when this many pages have been handled."),
    "scope": Option(
        SCOPE, "Stay within a start URL's `path`, `host` (the default) or `domain`. `any` allows all."
    ),
    "include": Option(PATTERNS, "Follow only URLs that match one of these regular expressions."),
    "exclude": Option(PATTERNS, "Skip URLs that match any of these regular expressions."),
    "sitemap": Option(SWITCH, "Also start from the pages in the site's sitemaps."),
    "nofollow": Option(SWITCH, "Obey `nofollow` in a link's `rel`, in meta robots and in X-Robots-Tag."),
}
PAGE_OPTIONS = {
    "render": Option(SWITCH, "Render HTML pages in Chromium, and read them after their scripts have run."),
    "wait-for": Option(Shape("a selector", is_text), "Render, and wait until this selector matches."),
    "javascript": Option(SWITCH, "Run a page's inline scripts without a browser, and keep what they write."),
    "wait": Option(
        whole(0, 600_000), "With `javascript`, run timers due within this many milliseconds (default 0)."
    ),
    "capture": Option(
        PATTERNS, "Render, and keep the responses to the page's matching requests in `captured`."
    ),
    "iframes": Option(SWITCH, "Replace each iframe with the body of its document."),
    "iframe-scope": Option(
        Choice("origin", "any"), "Read iframes from the page's own `origin` (the default) or from `any`."
    ),
    "blacklist-file": Option(FILE, "A file of more hosts that frames and rendered pages may not request."),
}
REQUEST_OPTIONS = {
    "concurrency": Option(whole(1, 256), "Concurrent requests per host (default 4)."),
    "delay": Option(SECONDS, "Seconds between requests to one host (default 0; a longer Crawl-delay wins)."),
    "timeout": Option(DURATION, "Seconds that a whole request may take (default 30)."),
    "retries": Option(whole(0, 100), "How often to retry after a temporary failure (default 3)."),
    "max-size": Option(SIZE, "The largest body, once decompressed (default 32 MiB)."),
    "robots": Option(SWITCH, "Obey robots.txt (default true)."),
    "cache": Option(SWITCH, "Keep responses on disk, and download again only what has changed."),
    "cache-ttl": Option(SECONDS, "Use a cached response for this many seconds without asking the server."),
    "proxy": Option(TEXT, "An HTTP or SOCKS proxy, in place of http_proxy and https_proxy."),
    **PAGE_OPTIONS,
    "user-agent": Option(Shape("text", is_text, _header_value), "The User-Agent header."),
}
