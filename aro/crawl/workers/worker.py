"""The owner's end of one worker: starts it, answers its calls, and replaces it if it is lost."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from aro.crawl.executors import Executor
from aro.crawl.workers.channel import Channel, WorkerLost, decode_results, encode
from aro.crawl.workers.turns import LentTurns
from aro.errors import FatalError
from aro.store.frontier import Page

if TYPE_CHECKING:
    from aro.crawl.workers.pool import Assignment, WorkerPool

_START_SECONDS = 120
_CLOSE_SECONDS = 5
_FALSE_STARTS = 3


class Connection(Protocol):
    """To a child process, or to a Ray actor."""

    async def start(self) -> None: ...

    def send(self, batch: bytes) -> None: ...

    async def receive(self) -> list[bytes]: ...

    def kill(self, *, for_good: bool) -> None: ...


class Worker:
    def __init__(self, connection: Connection, pool: "WorkerPool") -> None:
        self.executor = Executor(self)
        self.replacements = 0
        self._connection = connection
        self._pool = pool
        self._channel: Channel | None = None
        self._turns = LentTurns(pool.pacer)
        self._sent: Assignment | None = None
        self._accepted: Assignment | None = None
        self._silence = 0  # seconds, counted and not timed: the owner may have been too busy to listen
        self._supervisor = asyncio.create_task(self._supervise())

    @property
    def is_ready(self) -> bool:
        return self._accepted is not None and self._accepted is self._pool.assignment

    def submit(self, pages: list[Page]) -> None:
        self.notify("submit", encode(pages), self._pool.size)
        if self._channel:
            self._channel.flush()  # before the owner's own handlers, or the worker would run out of pages

    def confirm(self, kept: list[int], rejected: list[int]) -> None:
        self.notify("confirm", kept, rejected)

    def widen_scope(self, key: str) -> None:
        self.notify("widen_scope", key)

    def notify(self, method: str, *arguments: Any) -> None:
        """A worker that is not configured yet gets the change with its configuration."""
        if self._channel and self._sent and self._sent is self._pool.assignment:
            self._channel.notify(method, *arguments)

    def configure(self) -> None:
        """Send the present crawl's configuration, if the worker has started."""
        if self._channel and (assignment := self._pool.assignment):
            self._sent = assignment
            configured = self._channel.call("configure", assignment.config())
            configured.add_done_callback(lambda reply: self._configured(assignment, reply))

    async def close(self) -> None:
        if self._channel and self._accepted:  # it may have a browser to close
            await asyncio.wait([self._channel.call("close")], timeout=_CLOSE_SECONDS)
        self._supervisor.cancel()
        await asyncio.gather(self._supervisor, return_exceptions=True)
        self._disconnect()
        self._connection.kill(for_good=True)

    def _configured(self, assignment: "Assignment", reply: "asyncio.Future[None]") -> None:
        if reply.cancelled():
            return
        if isinstance(error := reply.exception(), Exception):
            assignment.crawler.abort(error)
        else:
            self._accepted = assignment
            assignment.crawler.advance()

    def _methods(self) -> dict[str, Callable[..., Any]]:
        pool = self._pool
        return {
            "results": lambda batch: pool.receive(self, decode_results(batch)),
            "claim": lambda page, url: pool.assignment and pool.crawler.claim(page, url),
            "claim_content": lambda *claim: pool.assignment and pool.crawler.claim_content(*claim),
            "abort": lambda error: pool.fail(error),
            "borrow_turn": self._turns.lend,
            "turn_started": self._turns.started,
            "return_turn": self._turns.take_back,
            "robots": pool.client.robots.read,
            "credentials": pool.take_credentials,
            "allow_secret": pool.client.placeholders.allow,
            "pong": lambda: None,
            **pool.services(self.call),
        }

    def call(self, method: str, *arguments: Any) -> "asyncio.Future[Any]":
        assert self._channel
        return self._channel.call(method, *arguments)

    async def _supervise(self) -> None:
        false_starts = 0
        try:
            while false_starts < _FALSE_STARTS:
                with suppress(WorkerLost, TimeoutError):
                    await self._serve()
                false_starts = 0 if self._accepted else false_starts + 1
                self.replacements += 1
                self._disconnect()
                self._connection.kill(for_good=False)
                self._pool.lost(self)
            raise FatalError("a worker keeps failing to start", "Run with --workers 1.")
        except Exception as error:
            self._pool.fail(error)

    async def _serve(self) -> None:
        """Until the worker is lost."""
        await asyncio.wait_for(self._connection.start(), _START_SECONDS)
        self._channel, self._silence = Channel(self._connection.send, self._methods(), self._pool.fail), 0
        self.configure()
        listener = asyncio.create_task(self._listen(self._channel))
        try:
            while self._silence < (self._pool.patience if self._accepted else _START_SECONDS):
                if (await asyncio.wait([listener], timeout=1))[0]:
                    listener.result()
                if self._silence:
                    self._channel.notify("ping")
                self._silence += 1
        finally:
            listener.cancel()

    async def _listen(self, channel: Channel) -> None:
        while True:
            for batch in await self._connection.receive():
                channel.receive(batch)
            self._silence = 0

    def _disconnect(self) -> None:
        if self._channel:
            self._channel.close()
        self._channel = self._sent = self._accepted = None
        self._turns.take_back_all()
