"""The links that a crawl takes from a page."""

from functools import lru_cache

from aro import urls
from aro.html.document import Node
from aro.html.selectors import Selector, selector

_resolve = lru_cache(maxsize=8192)(urls.resolve)


def link_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """What `chosen` picks, which is the `href` unless it names an attribute. By default, every link."""
    if chosen is None:
        return [link.attrs.sget("href") for link in scope.css("a[href]")]
    return (chosen if chosen.attribute else selector(f"{chosen.css}@href")).values(scope)


def absolute(hrefs: list[str], base: str) -> tuple[list[str], int]:
    """Each distinct address, without fragments, and how many links could not be parsed."""
    # Pages of one folder share most links, and a link that starts with a name or a slash needs no more of
    # the base.
    folder = base.partition("?")[0].partition("#")[0].rpartition("/")[0] + "/"
    distinct = dict.fromkeys([href.partition("#")[0] for href in hrefs])
    found = [
        _resolve(href, folder if href[:1] > " " and href[0] != "?" and ":" not in href else base)
        for href in distinct
    ]
    return [url for url in found if url], found.count(None)
