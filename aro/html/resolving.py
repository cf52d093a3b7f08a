"""Makes a page's links absolute. Pages share most of their links, so the results are cached."""

import re
from functools import lru_cache
from urllib.parse import quote

from aro import urls

_resolve = lru_cache(maxsize=8192)(urls.resolve)
_LONGEST_CACHED = 500
# A link whose fragment needs no escape, and does not follow white space that would be trimmed without it.
_PLAIN_FRAGMENT = re.compile(r"((?:[^#]*[!-\"$-~])?)(#[\w.:%/-]*)", re.ASCII)


class Resolver:
    """Resolves a link against no more of the base than it needs, so that other pages can use the result."""

    __slots__ = ("_folder", "_page", "_root")

    def __init__(self, base: str) -> None:
        self._page = self._folder = self._root = urls.defragment(base)
        path = self._page.partition("?")[0]
        if urls.is_web(path) and (end_of_host := path.find("/", len("https://"))) > 0:
            self._folder, self._root = path[: path.rfind("/") + 1], path[: end_of_host + 1]

    def page(self, href: str) -> str | None:
        """For an `href` with no fragment."""
        if not href:
            return self._page
        if len(href) > _LONGEST_CACHED:
            return urls.resolve(href, self._page)
        if ":" in href:
            return _resolve(href, None if urls.is_web(href) else self._page)
        if href[0] == "/":
            return _resolve(href, self._root)
        return _resolve(href, self._folder if href[0] > " " and href[0] != "?" else self._page)

    def target(self, href: str) -> str | None:
        """With its fragment."""
        if "#" not in href:
            return self.page(href) if href else _resolve(href, self._page)
        if not (plain := _PLAIN_FRAGMENT.fullmatch(href)):
            return urls.resolve(href, self._page)
        page = self.page(plain[1]) if plain[1] else _resolve("#", self._page)
        return page and page.removesuffix("#") + plain[2]


def absolute(hrefs: list[str], base: str) -> tuple[list[str], int]:
    """Each distinct address, without fragments, and how many links could not be parsed."""
    found = list(map(Resolver(base).page, dict.fromkeys([href.partition("#")[0] for href in hrefs])))
    return list(filter(None, found)), found.count(None)


def with_query_in(codec: str, href: str) -> str:
    """A browser escapes a link's query in the page's own encoding, and all else in UTF-8."""
    path, mark, query = urls.defragment(href).partition("?")
    written = re.sub(r"[^\x00-\x7f]+", lambda run: quote(run[0], "", codec, "xmlcharrefreplace"), query)
    return path + mark + written
