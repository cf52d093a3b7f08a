"""A run's workers: how many there are, and which one gets a page."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from aro.crawl.roles import Visit
from aro.crawl.workers.briefing import Assignment, assignment, has_foreign_plugins
from aro.crawl.workers.processes import Process
from aro.crawl.workers.remote import Link, Lost, Remote
from aro.crawl.workers.seat import Seat
from aro.errors import UsageError
from aro.http.response import Response
from aro.runtime.frame import Frame
from aro.runtime.run import Run
from aro.settings import Settings
from aro.store.frontier import Page
from aro.store.work import UnitOfWork

if TYPE_CHECKING:
    from aro.crawl.workers.cluster import Cluster

MOST_ADDED = 8
_BUSY_SHARE = 0.8
_BUSY_SECONDS = 0.5
_FULL = 24  # the owner takes a page itself once each added worker has this many, and twice its own
_LEAST_PATIENCE = 5
_TRIES_ALONE = 2


class Pool:
    def __init__(self, run: Run) -> None:
        self.size = 0
        self._own_load = 0
        self._run = run
        self._wanted: int | None = run.flags.get("workers")
        self._cluster: Cluster | None = None
        self._link: Callable[[], Link] = Process
        self._remotes: list[Remote] = []
        self._lone: Remote | None = None  # takes, one at a time, the pages whose worker was lost
        self._alone = asyncio.Lock()
        self._crawl: tuple[Frame, Settings] | None = None
        self._assignment: Assignment | None = None
        self._since = (time.monotonic(), time.thread_time())

    async def __aenter__(self) -> Self:
        run = self._run
        if "cluster" in run.flags:
            from aro.crawl.workers.cluster import Cluster

            self._cluster = Cluster(run.flags["cluster"])
            cores = await self._cluster.connect()
            self._wanted, self._link = self._wanted or cores, self._cluster.link
        elif self._wanted == 1:
            return self
        elif os.name != "posix":
            if self._wanted:
                raise UsageError("--workers needs Linux or macOS")
            return self
        elif not self._wanted:
            if _cores() == 1 or has_foreign_plugins(run.registry):
                return self
            run.on_commit.append(self._grow_if_busy)
        run.muster = self._muster
        return self

    async def __aexit__(self, *error: object) -> None:
        self._crawl = None
        if replaced := sum(remote.life for remote in self._everyone()):
            self._run.console.say(f"Note: workers that were lost and replaced: {replaced}")
        await asyncio.gather(*(remote.close() for remote in self._everyone()))
        if self._cluster:
            self._cluster.close()

    async def attend(self, page: Page, visit: Visit) -> bool:
        ready = [remote for remote in self._remotes if remote.is_ready]
        if self._wanted and not ready:
            ready = await _ready(self._remotes)
        remote = min(ready, key=lambda remote: remote.load, default=None)
        if remote is None or (not self._wanted and remote.load >= max(_FULL, 2 * self._own_load)):
            self._own_load += 1
            try:
                await visit(page, None, None)
            finally:
                self._own_load -= 1
            return True
        task = self._assignment
        assert task
        with suppress(Lost), Seat(remote, self._run, keeps_body=task.handles) as seat:
            await visit(page, seat.carry if task.fetches else None, seat.handle if task.handles else None)
            return True
        with suppress(Lost):
            await visit(page, None, self._handle_alone if task.handles else None)
            return True
        return False

    async def _handle_alone(self, page: Page, response: Response, work: UnitOfWork) -> None:
        """Most pages that go down with a worker are innocent. Alone, the guilty one shows."""
        async with self._alone:
            self._lone = self._lone or self._hire()
            for _ in range(_TRIES_ALONE):
                await _ready([self._lone])
                with suppress(Lost), Seat(self._lone, self._run, keeps_body=False) as seat:
                    return await seat.handle(page, response, work)
        raise Lost

    async def _muster(self, frame: Frame, settings: Settings) -> Self:
        self._crawl = (frame, settings)
        self._since = (time.monotonic(), time.thread_time())
        if self._wanted or self._remotes:
            task = self._assign()
            await asyncio.gather(
                *(remote.brief(task.briefing, self._patience) for remote in self._everyone())
            )
            self._employ(self._wanted or len(self._remotes))
            if self._wanted and not task.handles:
                self._run.state.count_notes(
                    ["crawls whose handlers stayed in the main process (see the manual)"]
                )
        return self

    def _grow_if_busy(self) -> None:
        now, used = time.monotonic(), time.thread_time()
        began, had_used = self._since
        if self._remotes or not self._crawl or self._run.state.phase % 2 == 0 or now - began < _BUSY_SECONDS:
            return
        self._since = (now, used)
        if (used - had_used) / (now - began) > _BUSY_SHARE and self._run.state.frontier.has_backlog():
            if self._assign().handles:
                self._employ(min(_cores() - 1, MOST_ADDED))
            else:
                self._crawl = None

    def _assign(self) -> Assignment:
        assert self._crawl
        self._assignment = assignment(*self._crawl)
        self._patience = max(self._crawl[1].timeout, _LEAST_PATIENCE)
        return self._assignment

    def _employ(self, count: int) -> None:
        assert self._assignment
        self.size = count if self._assignment.fetches or self._assignment.handles else 0
        self._remotes += [self._hire() for _ in range(self.size - len(self._remotes))]

    def _hire(self) -> Remote:
        assert self._assignment
        return Remote(self._link(), self._say, self._assignment.briefing, self._patience)

    def _say(self, told: Any, channel: str) -> None:
        if channel == "report":
            self._run.report(*told)
        elif channel == "say":
            self._run.console.say(told)
        else:
            self._run.console.log(told, to_stderr=channel == "err")

    def _everyone(self) -> list[Remote]:
        return [*self._remotes, *filter(None, [self._lone])]


async def _ready(remotes: list[Remote]) -> list[Remote]:
    """Those that are ready, as soon as one is."""
    while not (ready := [remote for remote in remotes if remote.is_ready]):
        if all(remote.keeper.done() for remote in remotes):
            remotes[0].keeper.result()
        await asyncio.sleep(0.01)
    return ready


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
