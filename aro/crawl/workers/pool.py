"""A run's workers: how many there are, when they are started, and what happens to a lost one's pages."""

import asyncio
import os
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from aro.crawl.executors import Executor
from aro.crawl.pipeline import Result
from aro.errors import UsageError
from aro.http.client import Client
from aro.http.pacing import Pacer
from aro.store.frontier import Outcome, Page

if TYPE_CHECKING:
    from aro.crawl.crawler import Crawler
    from aro.crawl.workers.cluster import Cluster
    from aro.crawl.workers.worker import Connection, Worker

MOST_ADDED = 8
_BUSY_SHARE = 0.6
_BUSY_SECONDS = 0.1
_BACKLOG = 24  # pages
_TRIES_ALONE = 2
_CRASHES = Outcome("failed", "it keeps crashing or hanging workers", cause="lost")

# Given the way to call one worker, the further methods that it may call.
Services = Callable[[Callable[..., Awaitable[Any]]], dict[str, Callable[..., Any]]]


class Assignment(Struct, eq=False):
    """One crawl, for the workers."""

    crawler: "Crawler"
    config: Callable[[], bytes]
    may_start: Callable[[], bool]  # asked when workers would help
    patience: float  # the seconds of silence after which a worker counts as hung


class WorkerPool:
    def __init__(self, client: Client, services: Services, wanted: int | None) -> None:
        """With no number `wanted`, workers are added once the owner is busy, and it goes on taking pages."""
        assert isinstance(client.pacer, Pacer)
        self.client = client
        self.pacer = client.pacer
        self.services = services
        self.wanted = wanted
        self.assignment: Assignment | None = None
        self.patience = 0.0
        self.size = 1  # how many executors share the pages just now
        self._cluster: Cluster | None = None
        self._workers: list[Worker] = []
        # A lost worker's pages are retried one by one, to find the one that crashes workers.
        self._suspects: deque[Page] = deque()
        self._crashes: Counter[int] = Counter()
        self._quarantine: Worker | None = None
        self._error: Exception | None = None
        self._since = (0.0, 0.0, 0.0)

    @property
    def crawler(self) -> "Crawler":
        assert self.assignment
        return self.assignment.crawler

    @property
    def executors(self) -> list[Executor]:
        return [worker.executor for worker in self._all()]

    @property
    def replacements(self) -> int:
        return sum(worker.replacements for worker in self._all())

    async def join(self, address: str) -> None:
        """Place the workers on a Ray cluster: by default, one for each of its cores."""
        from aro.crawl.workers.cluster import Cluster

        self._cluster = Cluster(address)
        cores = await self._cluster.connect()
        self.wanted = self.wanted or cores

    def begin(self, assignment: Assignment) -> None:
        if self.wanted and not self._cluster and os.name != "posix":
            raise UsageError("--workers needs Linux or macOS")
        self.assignment, self.patience = assignment, assignment.patience
        self._since = (time.monotonic(), time.thread_time(), 0)
        self.client.credentials.on_change = partial(self._broadcast, "credentials")
        self.client.placeholders.on_allow = partial(self._broadcast, "allow_secret")
        self.pacer.on_slowed = lambda host: self._broadcast("slowed", host)
        if (self.wanted or self._workers) and not assignment.may_start():
            self.assignment = None
            return
        for worker in self._all():
            worker.configure()
        self._start(self.wanted or 0)

    def end(self) -> None:
        self.assignment = None

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in self._all()))
        if self._cluster:
            self._cluster.close()

    def available(self, local: Executor) -> list[Executor]:
        """Those that may be leased pages now."""
        if not self.assignment:
            return [local]
        self._retry_a_suspect()
        ready = [worker.executor for worker in self._workers if worker.is_ready]
        executors = ready if self.wanted else [local, *ready]
        self.size = max(1, len(executors))
        return executors

    def tick(self, busy_seconds: float, has_queued: Callable[[int], bool]) -> None:
        """Add workers if the owner is the bottleneck. `busy_seconds` is what its handlers have taken."""
        if self._error:
            raise self._error
        now = (time.monotonic(), time.thread_time(), busy_seconds)
        elapsed, computing, handling = (
            after - before for after, before in zip(now, self._since, strict=True)
        )
        # On a loaded machine, a busy owner gets little processor time, but its handlers still take long.
        is_busy = max(computing, handling) > _BUSY_SHARE * max(elapsed, _BUSY_SECONDS)
        if self._workers or not self.assignment or (elapsed < _BUSY_SECONDS and not is_busy):
            return
        self._since = now
        if is_busy and _spare_cores() and has_queued(_BACKLOG):
            if self.assignment.may_start():
                self._start(min(_spare_cores(), MOST_ADDED))
            else:
                self.assignment = None

    def receive(self, worker: "Worker", results: list[Result]) -> None:
        if self.assignment:
            self.crawler.receive(worker.executor, results)

    def take_credentials(self, method: str, arguments: tuple[Any, ...]) -> None:
        """A worker's change travels ahead of the pages that were found after it.

        It goes back to that worker too, so that all end with the same cookie when two set it at once.
        """
        self.client.credentials.apply(method, arguments)
        self._broadcast("credentials", method, arguments)

    def lost(self, worker: "Worker") -> None:
        executor = worker.executor
        if worker is not self._quarantine:
            self._suspects += executor.take_back(list(executor.pages))
        for page in list(executor.pages):
            self._crashes[page] += 1
            if self._crashes[page] < _TRIES_ALONE:
                self._suspects.extendleft(executor.take_back([page]))
            else:
                self.receive(worker, [Result(page, _CRASHES)])

    def fail(self, error: Exception) -> None:
        self._error = error

    def _retry_a_suspect(self) -> None:
        if not self._suspects:
            return
        worker = self._quarantine = self._quarantine or self._new_worker()
        if worker.is_ready and not worker.executor.pages:
            page = self._suspects.popleft()
            worker.executor.add(page.host, [page])
            worker.executor.send()

    def _start(self, count: int) -> None:
        self._workers += [self._new_worker() for _ in range(count - len(self._workers))]

    def _new_worker(self) -> "Worker":
        from aro.crawl.workers.processes import Process
        from aro.crawl.workers.worker import Worker

        connection: Connection = self._cluster.actor() if self._cluster else Process()
        return Worker(connection, self)

    def _all(self) -> list["Worker"]:
        return [*self._workers, *filter(None, [self._quarantine])]

    def _broadcast(self, method: str, *arguments: Any) -> None:
        for worker in self._all():
            worker.notify(method, *arguments)


def _spare_cores() -> int:
    if os.name != "posix":
        return 0
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) - 1
