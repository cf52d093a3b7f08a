"""Where leased pages are processed: in the owner, or in a worker. The crawler treats all alike."""

from collections import Counter
from typing import Protocol

from aro.store.frontier import Page

_MAX_LOOKAHEAD = 768


class Target(Protocol):
    """A pipeline, or a proxy for one in another process."""

    def submit(self, pages: list[Page]) -> None: ...

    def confirm(self, kept: list[int], rejected: list[int]) -> None: ...

    def widen_scope(self, key: str) -> None: ...


class Executor:
    """The owner's record of the pages that are leased to one pipeline."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.pages: dict[int, Page] = {}
        self.hosts: Counter[str] = Counter()
        self.lookahead = 0  # pages beyond those being fetched, enough to keep it busy between two batches
        self._unsent: list[Page] = []

    def add(self, host: str, pages: list[Page], *, send: bool = True) -> None:
        self.hosts[host] += len(pages)
        if send:
            self._unsent += pages
        for page in pages:
            self.pages[page.id] = page

    def send(self) -> None:
        if self._unsent:
            pages, self._unsent = self._unsent, []
            self.target.submit(pages)

    def take_back(self, ids: list[int]) -> list[Page]:
        pages, hosts = list(map(self.pages.pop, ids)), self.hosts
        for page in pages:
            hosts[page.host] -= 1
            if not hosts[page.host]:
                del hosts[page.host]
        self.lookahead = min(max(3 * len(pages), self.lookahead * 3 // 4), _MAX_LOOKAHEAD)
        return pages


def share_out(host: str, pages: list[Page], executors: list[Executor]) -> None:
    """Evenly, since each executor gets an even share of the host's connections."""
    size = -(-len(pages) // (4 * len(executors))) if len(executors) > 1 else len(pages)
    for start in range(0, len(pages), size):
        least_busy = min(executors, key=lambda executor: (executor.hosts[host], len(executor.pages)))
        least_busy.add(host, pages[start : start + size])
