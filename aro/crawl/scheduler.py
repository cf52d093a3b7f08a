"""Which pages are next. Hosts take turns, and only a few pages of each are held in memory."""

from collections import deque

from aro.store.frontier import Frontier, Page

_READ_AHEAD = 256
_START = (-1, 0)


class _HostQueue:
    __slots__ = ("active", "more", "next", "position")

    def __init__(self) -> None:
        self.active: dict[int, int] = {}  # the depth of each page that was given out, by id
        self.next: deque[Page] = deque()
        self.more = True  # whether the frontier may hold pages beyond `next`
        self.position = _START  # the depth and id of the last page that was read from the frontier


class Scheduler:
    """If `by_depth`, a page waits for all that could still lead to it by a shorter way."""

    def __init__(self, frontier: Frontier, *, by_depth: bool) -> None:
        self._frontier = frontier
        self._by_depth = by_depth
        self._queues: dict[str, _HostQueue] = {}
        self._turns: dict[str, None] = {}  # an ordered set of hosts
        self._waiting: set[str] = set()  # hosts that are a level ahead of the others
        self._floor = 0  # no unfinished page is nearer to a start
        self._ceiling: int | None = None
        for host in frontier.queued_hosts():
            self.added(host, 0)

    @property
    def hosts(self) -> int:
        return len(self._queues)

    def added(self, host: str, depth: int) -> None:
        queue = self._queues.get(host) or self._queues.setdefault(host, _HostQueue())
        queue.more = True
        if depth < queue.position[0]:
            queue.next.clear()
            queue.position = _START
        elif self._by_depth and depth == queue.position[0]:  # an old row may have been queued again
            queue.next.clear()
            queue.position = (depth, 0)
        self._turns[host] = None

    def stay_within(self, depth: int | None) -> None:
        """Lease no page deeper than this for now."""
        self._ceiling = depth
        self._turns = dict.fromkeys(self._queues)

    def take(self, most: int, per_host: int) -> list[Page]:
        """Some pages of the next host, which then has at most `per_host` out."""
        while self._turns or self._raise_floor():
            del self._turns[host := next(iter(self._turns))]
            queue = self._queues[host]
            if (room := per_host - len(queue.active)) <= 0:
                continue
            first = self._head(host, queue)
            if first is None:
                if not queue.active:
                    del self._queues[host]
                    self._waiting.discard(host)
            elif (self._ceiling is not None and first.depth > self._ceiling) or (
                self._by_depth and queue.active and first.depth > min(queue.active.values())
            ):
                continue
            elif self._by_depth and first.depth > self._floor + 1:
                self._waiting.add(host)
            else:
                self._turns[host] = None
                return _take_level(queue, min(room, max(1, most // len(self._turns))))
        return []

    def done(self, pages: list[Page]) -> None:
        queues, turns = self._queues, self._turns
        for page in pages:
            del queues[page.host].active[page.id]
            turns[page.host] = None

    def resume(self, page: Page) -> None:
        """Marks a finished page as leased again."""
        queue = self._queues.get(page.host) or self._queues.setdefault(page.host, _HostQueue())
        queue.active[page.id] = page.depth

    def forget(self, host: str, page: int) -> None:
        """A page is no longer queued, though it may have been read ahead."""
        if queue := self._queues.get(host):
            queue.next = deque(each for each in queue.next if each.id != page)

    def _head(self, host: str, queue: _HostQueue) -> Page | None:
        # A page that was queued again keeps its old id, so the queue is read once more from its start.
        if not (queue.next or queue.more or queue.active) and queue.position != _START:
            queue.more, queue.position = True, _START
        while not queue.next and queue.more:
            most = max(16, _READ_AHEAD // len(self._queues))
            pages = self._frontier.queued(host, most, queue.position)
            queue.more = len(pages) == most
            queue.next.extend(page for page in pages if page.id not in queue.active)
            if pages:
                queue.position = (pages[-1].depth, pages[-1].id)
            elif not queue.active and queue.position != _START:
                queue.more, queue.position = True, _START
        return queue.next[0] if queue.next else None

    def _raise_floor(self) -> bool:
        """Give waiting hosts another turn, if the pages that they waited for are done."""
        if not self._waiting:
            return False
        depths = []
        for host, queue in self._queues.items():
            head = self._head(host, queue)
            depths += [*queue.active.values(), *([head.depth] if head else [])]
            if depths and depths[-1] <= self._floor:
                return False
        if min(depths, default=self._floor) <= self._floor:
            return False
        self._floor = min(depths)
        self._turns = dict.fromkeys(self._waiting)
        self._waiting.clear()
        return True


def _take_level(queue: _HostQueue, most: int) -> list[Page]:
    """The next pages that have the same depth."""
    waiting, depth, pages = queue.next, queue.next[0].depth, list[Page]()
    while waiting and waiting[0].depth == depth and len(pages) < most:
        pages.append(page := waiting.popleft())
        queue.active[page.id] = depth
    return pages
