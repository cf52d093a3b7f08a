"""How hard one host is pressed."""

import asyncio
import random
import time
from collections import deque
from email.utils import parsedate_to_datetime

from aro.http.errors import HostUnavailable
from aro.settings import Settings

MAX_WAIT = 600
_FIRST_PENALTY = 0.25
_MAX_PENALTY = 8.0
_OUTAGE = 32  # faults in a row


class Host:
    __slots__ = (
        "_active",
        "_closed_until",
        "_excused",
        "_faults",
        "_last_start",
        "_penalty",
        "_slowed_at",
        "_waiting",
        "crawl_delay",
        "failing_since",
    )

    def __init__(self) -> None:
        self.crawl_delay = 0.0
        self._active = self._faults = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_start = self._slowed_at = self._closed_until = float("-inf")
        self._penalty = 0.0
        self.failing_since: float | None = None  # when the first of the failures in a row began
        self._excused = False

    async def enter(self, settings: Settings, *, urgent: bool = False) -> float:
        """Wait for a turn, and give the time at which it began. An `urgent` request goes first."""
        while self._active >= settings.concurrency + urgent:
            self._waiting.append(turn := asyncio.get_running_loop().create_future())
            try:
                await turn
            except asyncio.CancelledError:
                self._wake()
                raise
        self._active += 1
        try:
            while (wait := self._wait(settings.delay, 0 if urgent else self._penalty)) > 0:
                await asyncio.sleep(wait)
        except BaseException:
            self.leave()
            raise
        self._last_start = time.monotonic()
        return self._last_start

    def leave(self) -> None:
        self._active -= 1
        self._wake()

    def slow_down(self, started: float, retry_after: str | None) -> None:
        now = time.monotonic()
        # Requests that were already under way tell nothing about the slower pace.
        if started >= self._slowed_at:
            self._penalty = min(max(self._penalty * 2, _FIRST_PENALTY), _MAX_PENALTY)
            self._slowed_at = now
        self._closed_until = max(self._closed_until, now + _seconds(retry_after))
        if retry_after and not self._excused:  # a host that asks for one pause is not down
            self._excused, self.failing_since = True, self._closed_until

    def record(self, started: float, *, failed: bool) -> None:
        if not failed:
            self.failing_since, self._excused = None, False
        elif self.failing_since is None:
            self.failing_since = started

    async def back_off(self, attempt: int) -> None:
        await asyncio.sleep(min(_FIRST_PENALTY * 2**attempt, 30) * random.uniform(1, 2))

    def record_failure(self, started: float) -> None:
        """In an outage, a slow pace keeps the queue from draining into failures."""
        self._faults += 1
        if self._faults >= _OUTAGE:
            self.slow_down(started, None)

    def is_closed(self) -> bool:
        return self._closed_until - time.monotonic() > MAX_WAIT

    def recover(self) -> None:
        self._faults = 0
        self._penalty = self._penalty * 0.6 if self._penalty > 0.01 else 0.0

    def _wait(self, delay: float, penalty: float) -> float:
        now = time.monotonic()
        asked = max(self._closed_until, self._last_start + max(self.crawl_delay, penalty)) - now
        if asked > MAX_WAIT:
            detail = f"it asks for {asked:.0f} s, and the limit is {MAX_WAIT} s"
            raise HostUnavailable("host asks for a long wait", detail, "Try again later.")
        return max(asked, self._last_start + delay - now)

    def _wake(self) -> None:
        while self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)
                return


class Recorded(Host):
    """A host that exists only in a recording, and needs no sparing."""

    async def back_off(self, attempt: int) -> None:
        pass

    def _wait(self, delay: float, penalty: float) -> float:
        return 0


def _seconds(retry_after: str | None) -> float:
    if not retry_after:
        return 0
    try:
        if retry_after.replace(".", "", 1).isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
