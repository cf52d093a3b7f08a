"""Which page is next. Hosts take turns, and only a few pages of each are held in memory."""

from collections import deque

from aro.store.frontier import Frontier, Page

_READ_AHEAD = 64


class _Line:
    """One host's pages."""

    __slots__ = ("active", "more", "next")

    def __init__(self) -> None:
        self.active: dict[int, int] = {}  # depth by id
        self.next: deque[Page] = deque()
        self.more = True  # whether the frontier may hold pages beyond `next`


class Scheduler:
    """If `by_depth`, a page waits for all that could still lead to it by a shorter way."""

    def __init__(self, frontier: Frontier, *, by_depth: bool) -> None:
        self._frontier = frontier
        self._by_depth = by_depth
        self._lines: dict[str, _Line] = {}
        self._turns: dict[str, None] = {}  # an ordered set
        self._held: set[str] = set()
        self._floor = 0  # no unfinished page is nearer to a start
        self._ceiling: int | None = None
        for host in frontier.queued_hosts():
            self.added(host, 0)

    @property
    def hosts(self) -> int:
        return len(self._lines)

    def added(self, host: str, depth: int) -> None:
        line = self._lines.get(host) or self._lines.setdefault(host, _Line())
        line.more = True
        if line.next and depth < line.next[-1].depth:
            line.next.clear()
        self._turns[host] = None

    def stay_within(self, depth: int | None) -> None:
        """Give out no deeper page for now."""
        self._ceiling = depth
        self._turns = dict.fromkeys(self._lines)

    def take(self, per_host: int) -> Page | None:
        while self._turns or self._raise_floor():
            del self._turns[host := next(iter(self._turns))]
            line = self._lines[host]
            if len(line.active) >= per_host:
                continue
            page = self._head(host, line)
            if page is None:
                if not line.active:
                    del self._lines[host]
                    self._held.discard(host)
            elif (self._ceiling is not None and page.depth > self._ceiling) or (
                self._by_depth and line.active and page.depth > min(line.active.values())
            ):
                continue
            elif self._by_depth and page.depth > self._floor + 1:
                self._held.add(host)
            else:
                line.active[line.next.popleft().id] = page.depth
                self._turns[host] = None
                return page
        return None

    def done(self, page: Page) -> None:
        del self._lines[page.host].active[page.id]
        self._turns[page.host] = None

    def _head(self, host: str, line: _Line) -> Page | None:
        if not line.next and line.more:
            most = len(line.active) + max(4, _READ_AHEAD // len(self._lines))
            pages = self._frontier.queued(host, most)
            line.more = len(pages) == most
            line.next.extend(page for page in pages if page.id not in line.active)
        return line.next[0] if line.next else None

    def _raise_floor(self) -> bool:
        """Give held hosts another turn, if the pages that held them are done."""
        if not self._held:
            return False
        depths = []
        for host, line in self._lines.items():
            head = self._head(host, line)
            depths += [*line.active.values(), *([head.depth] if head else [])]
            if depths and depths[-1] <= self._floor:
                return False
        if min(depths, default=self._floor) <= self._floor:
            return False
        self._floor = min(depths)
        self._turns = dict.fromkeys(self._held)
        self._held.clear()
        return True
