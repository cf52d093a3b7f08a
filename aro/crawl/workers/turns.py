"""Keeps per-host limits exact across workers, without a message for each request.

A worker borrows turns from the owner's pacer. While a host needs no pauses, the worker may keep a turn for a
moment and pass it from one request to the next.
"""

import asyncio
import time
from collections import defaultdict, deque
from itertools import count

from aro.crawl.workers.channel import Channel
from aro.http.errors import TRANSIENT_STATUSES
from aro.http.pacing import KEEP_SECONDS, NO_ANSWER, NO_VERDICT, Limits, Pacer, Turn


class LentTurns:
    """The owner's side, for one worker."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._turns: dict[int, Turn] = {}
        self._unstarted: set[int] = set()
        self._numbers = count()

    async def lend(self, host: str, limits: Limits) -> tuple[int, float]:
        """The turn's number, and the seconds for which it may be passed on."""
        turn, number = await self._pacer.acquire(host, limits), next(self._numbers)
        self._turns[number] = turn
        if self._pacer.is_free(host, limits):
            return number, KEEP_SECONDS
        self._unstarted.add(number)
        self._pacer.expect_start(host)
        return number, 0

    def started(self, number: int) -> None:
        if number in self._unstarted:
            self._unstarted.remove(number)
            self._pacer.started(self._turns[number].host)

    def take_back(self, number: int, status: int, retry_after: float) -> None:
        self.started(number)
        if turn := self._turns.pop(number, None):
            self._pacer.release(turn, status, retry_after)

    def take_back_all(self) -> None:
        for number in list(self._turns):
            self.take_back(number, NO_VERDICT, 0)


class _Borrowed(Turn, frozen=True):
    number: int
    limits: Limits


class _Host:
    def __init__(self) -> None:
        self.waiting: deque[tuple[Limits, asyncio.Future[_Borrowed]]] = deque()
        self.held = 0
        self.asked = 0
        self.slowed_at = float("-inf")
        self.crawl_delay = 0.0


class BorrowedTurns:
    """The worker's side. It replaces the pacer of the worker's client."""

    def __init__(self, channel: Channel) -> None:
        self.executors = 1  # how many share each host's connections
        self._channel = channel
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._tasks: set[asyncio.Task[None]] = set()

    async def acquire(self, host: str, limits: Limits) -> Turn:
        state, granted = self._hosts[host], asyncio.get_running_loop().create_future()
        state.crawl_delay = limits.crawl_delay or state.crawl_delay
        state.waiting.append((limits, granted))
        self._ask(host, state)
        try:
            return await granted  # type: ignore[no-any-return]
        except asyncio.CancelledError:
            if not granted.cancelled() and not granted.exception():
                self.release(granted.result(), NO_VERDICT)
            raise

    def release(self, turn: Turn, status: int, retry_after: float = 0) -> None:
        assert type(turn) is _Borrowed
        state = self._hosts[turn.host]
        if status == NO_ANSWER or status in TRANSIENT_STATUSES:
            self.slowed(turn.host)
        may_pass_on = turn.started > state.slowed_at and time.monotonic() < turn.until
        if not (may_pass_on and self._pass_on(turn, state)):
            self._give_back(turn, state, status, retry_after)

    def is_paced(self, host: str) -> bool:
        return bool(self._hosts[host].crawl_delay)

    def slowed(self, host: str) -> None:
        """From now on, the owner decides when this host's next request starts."""
        self._hosts[host].slowed_at = time.monotonic()

    def _pass_on(self, turn: _Borrowed, state: _Host) -> bool:
        while state.waiting:
            limits, granted = state.waiting[0]
            if not granted.done() and limits != turn.limits:
                break
            state.waiting.popleft()
            if not granted.done():
                granted.set_result(turn)
                return True
        return False

    def _give_back(self, turn: _Borrowed, state: _Host, status: int, retry_after: float) -> None:
        state.held -= 1
        self._channel.notify("return_turn", turn.number, status, retry_after)
        self._ask(turn.host, state)

    def _ask(self, host: str, state: _Host) -> None:
        while state.asked < len(state.waiting):
            limits = state.waiting[state.asked][0]
            if state.held + state.asked >= -(-limits.concurrency // self.executors):
                return
            state.asked += 1
            self._tasks.add(task := asyncio.create_task(self._borrow(host, state, limits)))
            task.add_done_callback(self._tasks.discard)

    async def _borrow(self, host: str, state: _Host, limits: Limits) -> None:
        try:
            number, seconds = await self._channel.call("borrow_turn", host, limits)
        except Exception as error:
            state.asked -= 1
            if state.waiting and not (granted := state.waiting.popleft()[1]).done():
                granted.set_exception(error)
            self._ask(host, state)
            return
        state.asked -= 1
        state.held += 1
        now = time.monotonic()
        turn = _Borrowed(host, now, now + seconds, number, limits)
        if not self._pass_on(turn, state):
            self._give_back(turn, state, NO_VERDICT, 0)
        elif not seconds:
            await asyncio.sleep(0)  # the request goes out first
            self._channel.notify("turn_started", number)
