"""A cache of recently seen links. Most links repeat, and dropping them here saves frontier lookups."""

from collections import defaultdict

from aro.effects import Links

_KEPT = 20_000  # for each way of following links


class SeenLinks:
    def __init__(self) -> None:
        self._depths: defaultdict[tuple[object, ...], dict[str, int]] = defaultdict(dict)

    def new(self, links: Links, depth: int) -> list[str]:
        """The URLs that have not been added at this depth or a smaller one."""
        if links.identity:
            return links.urls
        depth_of, unseen = self._depths[links.treatment].get, depth + 1
        return [url for url in links.urls if depth_of(url, unseen) > depth]

    def add(self, links: Links, urls: list[str], depth: int) -> None:
        if links.identity:
            return
        depths = self._depths[links.treatment]
        if len(depths) > _KEPT:
            depths.clear()
        for url in urls:
            depths[url] = depth

    def clear(self) -> None:
        self._depths.clear()
