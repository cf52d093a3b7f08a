"""The owner's end of one worker: calls it, watches it, and has it replaced."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Protocol

from aro.crawl.workers.messages import Outbox, opened
from aro.errors import FatalError

_START_SECONDS = 120
_FALSE_STARTS = 3


class Lost(Exception):
    """The worker crashed, hung or went away with its machine."""


class Link(Protocol):
    async def start(self) -> None: ...
    def send(self, batch: bytes) -> None: ...
    async def receive(self) -> bytes: ...
    def kill(self, *, for_good: bool) -> None: ...


class Remote:
    def __init__(self, link: Link, say: Callable[[Any, str], None], briefing: bytes, patience: float) -> None:
        """The worker is replaced if it says nothing for `patience` seconds."""
        self.load = 0  # pages in hand
        self.life = 0  # grows with each replacement
        self.is_ready = False
        self.briefing = briefing
        self.patience = patience
        self._link = link
        self._say = say
        self._outbox = Outbox(link.send)
        self._numbers = count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._silence = 0  # counted, not timed: the owner may have been too busy to listen
        self.keeper = asyncio.create_task(self._keep())  # ends only if there is no way to go on

    async def close(self) -> None:
        self.keeper.cancel()
        await asyncio.gather(self.keeper, return_exceptions=True)
        self._link.kill(for_good=True)

    def call(self, method: str, *arguments: Any) -> tuple[int, "asyncio.Future[Any]"]:
        number = next(self._numbers)
        self._waiting[number] = reply = asyncio.get_running_loop().create_future()
        self._outbox.post((number, method, arguments))
        return number, reply

    async def brief(self, briefing: bytes, patience: float) -> None:
        """For the next crawl."""
        self.briefing, self.patience = briefing, patience
        if self.is_ready:
            with suppress(Lost):
                await self.call("brief", briefing)[1]

    def tell(self, method: str, *arguments: Any) -> None:
        self._outbox.post((0, method, arguments))

    async def _keep(self) -> None:
        false_starts = 0
        while false_starts < _FALSE_STARTS:
            try:
                await self._live()
            except BaseExceptionGroup as errors:
                if not isinstance(errors.exceptions[0], Lost | TimeoutError):
                    self._forget(errors.exceptions[0])
                    raise errors.exceptions[0] from None
            false_starts = 0 if self.is_ready else false_starts + 1
            self._forget(Lost())
            self._link.kill(for_good=False)
        raise FatalError("a worker keeps failing to start", "Run with --workers 1.")

    async def _live(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            async with asyncio.timeout(_START_SECONDS):
                await self._link.start()
                tasks.create_task(self._listen())
                briefed = None
                while briefed is not self.briefing:  # the next crawl may have begun meanwhile
                    await self.call("brief", briefed := self.briefing)[1]
            self.is_ready, self._silence = True, 0
            while self._silence < self.patience:
                await asyncio.sleep(1)
                self._silence += 1
                self.tell("ping")
            raise Lost

    async def _listen(self) -> None:
        while True:
            batch = await self._link.receive()
            self._silence = 0
            for number, raised, value in opened(batch):
                if not number:
                    self._say(value, raised)
                elif (reply := self._waiting.pop(number, None)) and not reply.done():
                    (reply.set_exception if raised else reply.set_result)(value)

    def _forget(self, cause: BaseException) -> None:
        self.is_ready = False
        self.life += 1
        self._outbox.clear()
        waiting, self._waiting = self._waiting, {}
        for reply in waiting.values():
            if not reply.done():
                reply.set_exception(cause)
