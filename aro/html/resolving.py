"""Makes a page's links absolute. Pages share most of their links, so the results are cached."""

import re
from functools import lru_cache
from urllib.parse import quote

from aro import urls

_resolve = lru_cache(maxsize=4096)(urls.resolve)
_LONGEST_CACHED, _MOST_PER_FOLDER = 500, 2048
_needs_no_escape = re.compile(r"[\w.:%/-]*", re.ASCII).fullmatch
# No dot segment, scheme, query or character to escape: such a path is simply appended to its folder.
_is_plain = re.compile(r"(?:/?[\w-][\w.-]*+)++/?", re.ASCII).fullmatch


@lru_cache(maxsize=16)
def _known_in(folder: str) -> dict[str, str]:
    """The links that lead to the same URL from every page of a folder."""
    return {}


class Resolver:
    """Resolves a link against no more of the base than it needs, so that other pages can use the result."""

    __slots__ = ("_folder", "_known", "_page", "_root")

    def __init__(self, base: str) -> None:
        self._page = self._folder = self._root = urls.defragment(base)
        path = self._page.partition("?")[0]
        if urls.is_web(path) and (end_of_host := path.find("/", len("https://"))) > 0:
            self._folder, self._root = path[: path.rfind("/") + 1], path[: end_of_host + 1]
        self._known = _known_in(self._folder)

    def pages(self, hrefs: list[str]) -> list[str | None]:
        """The URL for each distinct link, without fragments."""
        known, paths = self._known.get, dict.fromkeys([href.partition("#")[0] for href in hrefs])
        return [known(path) or (self._learn(path) if path else self._page) for path in paths]

    def target(self, href: str) -> str | None:
        """The URL for one link, with its fragment."""
        path, mark, fragment = href.partition("#")
        # White space at the end of `path` is trimmed only if nothing follows it.
        if (mark and not _needs_no_escape(fragment)) or "" < path[-1:] <= " ":
            return urls.resolve(href, self._page)
        url = self._known.get(path) or (self._learn(path) if path else self._own_url(href))
        return url and url + mark + fragment

    def _own_url(self, href: str) -> str | None:
        url = _resolve(href[:1], self._page)
        return url and url.removesuffix("#")

    def _learn(self, path: str) -> str | None:
        if urls.is_web(path):
            base = None
        elif ":" in path or path[0] <= " " or path[0] == "?":
            base = self._page
        else:
            base = self._root if path[0] == "/" else self._folder
        if len(path) > _LONGEST_CACHED:
            return urls.resolve(path, base)
        if base and base != self._page and _is_plain(path):
            url = (folder := _resolve("./", base)) and folder + path.removeprefix("/")
        else:
            url = _resolve(path, base)
        if url and (base != self._page or base == self._folder):
            if len(self._known) == _MOST_PER_FOLDER:
                self._known.clear()
            self._known[path] = url
        return url


def absolute(hrefs: list[str], base: str, *, routes: bool = False) -> tuple[list[str], int]:
    """Each distinct address, and how many links could not be parsed. Of fragments, only `routes` can stay."""
    resolver = Resolver(base)
    if routes:
        targets = map(resolver.target, dict.fromkeys(hrefs))
        found = list(dict.fromkeys(url and urls.defragment(url) + urls.route(url) for url in targets))
    else:
        found = resolver.pages(hrefs)
    return list(filter(None, found)), found.count(None)


def with_query_in(codec: str, href: str) -> str:
    """A browser escapes a link's query in the page's own encoding, and all else in UTF-8."""
    path, mark, query = urls.defragment(href).partition("?")
    written = re.sub(r"[^\x00-\x7f]+", lambda run: quote(run[0], "", codec, "xmlcharrefreplace"), query)
    return path + mark + written + urls.route(href)
