"""Per-host rate limits. A request waits for a turn, and reports its outcome when it gives the turn back."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable
from copy import copy
from datetime import UTC
from typing import Protocol

from msgspec import Struct

from aro.http.errors import TRANSIENT_STATUSES, FetchError, HostUnavailable

MAX_CONNECTIONS = 512
MAX_WAIT = 600
FIRST_PAUSE = 0.25
KEEP_SECONDS = 1.0  # for which a turn may pass from request to request, before others get their chance
NO_ANSWER = 0  # in place of a status: the connection failed or timed out
NO_VERDICT = -1  # in place of a status: the request says nothing about the host's health
_MAX_PENALTY = 8.0
_POLL_SECONDS = 0.005
_OUTAGE = 32  # connection failures in a row


class Limits(Struct, frozen=True, gc=False):
    concurrency: int
    delay: float
    crawl_delay: float | None = None  # of the site's robots.txt, if that was read
    urgent: bool = False  # the request goes before those that wait for a slow host


class Turn(Struct, frozen=True, gc=False):
    host: str
    started: float
    until: float  # it may be passed on until then


class Pacing(Protocol):
    async def acquire(self, host: str, limits: Limits) -> Turn: ...

    def release(self, turn: Turn, status: int, retry_after: float = 0) -> None: ...

    def is_paced(self, host: str) -> bool:
        """Whether the site's robots.txt asks for a delay."""


class _Slots:
    """A first-come semaphore. Each caller brings its own limit, since requests have their own settings."""

    __slots__ = ("_waiting", "keeps_spare", "taken")

    def __init__(self) -> None:
        self.taken = 0
        self.keeps_spare = False  # the last of several slots is for urgent callers
        self._waiting: deque[tuple[int, bool, asyncio.Future[float]]] = deque()

    def room(self, limit: int, urgent: bool) -> int:
        return limit - self.taken - (self.keeps_spare and limit > 1 and not urgent)

    def wait(self, limit: int, urgent: bool = False) -> asyncio.Future[float]:
        """Take a slot once there is room. Gives what `pass_on` was given, or 0."""
        granted = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if urgent else self._waiting.append)((limit, urgent, granted))
        return granted

    def pass_on(self, until: float) -> bool:
        """Give a taken slot straight to the first who waits, if it may have one."""
        if not self._waiting:
            return False
        limit, urgent, granted = self._waiting[0]
        if self.room(limit, urgent) < 0 or granted.done():
            return False
        self._waiting.popleft()
        granted.set_result(until)
        return True

    def free(self) -> None:
        self.taken -= 1
        waiting = self._waiting
        while waiting and (self.room(*waiting[0][:2]) > 0 or waiting[0][2].done()):
            if not (granted := waiting.popleft()[2]).done():
                self.taken += 1
                granted.set_result(0)


class _Host:
    def __init__(self) -> None:
        self.slots = _Slots()
        self.crawl_delay = self.penalty = 0.0
        self.last_start = self.closed_until = self._slowed_at = float("-inf")
        self.failing_since: float | None = None  # when the first of the failures in a row began
        self.error: FetchError | None = None  # for every request, once the host is given up
        self.has_paused = False  # it has asked for a pause at some time
        self.unstarted = 0  # turns on their way to a worker
        self._unanswered = 0
        self._has_asked_to_wait = False

    def wait(self, limits: Limits, now: float) -> float:
        """The seconds until the next request may start."""
        if self.unstarted:
            return _POLL_SECONDS
        pause = max(self.crawl_delay, 0 if limits.urgent else self.penalty)
        asked = max(self.closed_until, self.last_start + pause) - now
        if asked > MAX_WAIT:
            detail = f"it asks for {asked:.0f} s, and the limit is {MAX_WAIT} s"
            raise HostUnavailable("host asks for a long wait", detail, "Try again later.")
        return max(asked, self.last_start + limits.delay - now)

    def record(self, started: float, status: int, retry_after: float) -> None:
        if status != NO_ANSWER and status not in TRANSIENT_STATUSES:
            self.failing_since, self._has_asked_to_wait = None, False
        elif self.failing_since is None:
            self.failing_since = started
        # Or the request that tests for an outage would wait for others to time out.
        self.slots.keeps_spare = self.failing_since is not None
        self._unanswered = self._unanswered + 1 if status == NO_ANSWER else 0
        if status in (429, 503) or self._unanswered >= _OUTAGE:
            self._slow_down(started, retry_after)
        elif self.penalty and status != NO_ANSWER:
            self.penalty = self.penalty * 0.6 if self.penalty > 0.01 else 0.0

    def _slow_down(self, started: float, retry_after: float) -> None:
        now = time.monotonic()
        # Requests that were already under way tell nothing about the slower pace.
        if started >= self._slowed_at:
            self.penalty = min(max(self.penalty * 2, FIRST_PAUSE), _MAX_PENALTY)
            self._slowed_at = now
        self.closed_until = max(self.closed_until, now + retry_after)
        self.has_paused |= bool(retry_after)
        if retry_after and not self._has_asked_to_wait:  # a host that asks for one pause is not down
            self._has_asked_to_wait, self.failing_since = True, self.closed_until


class Pacer:
    """The one place that counts a run's requests, wherever they are sent from."""

    def __init__(self, *, live: bool = True) -> None:
        """A host that is not `live` exists only in a recording, and needs no pauses."""
        self.on_slowed: Callable[[str], object] = lambda host: None
        self._live = live
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self.failing: set[str] = set()  # the hosts whose last requests all failed
        self._connections = _Slots()

    async def acquire(self, host: str, limits: Limits) -> Turn:
        state, connections = self._hosts[host], self._connections
        if limits.crawl_delay is not None:
            state.crawl_delay = limits.crawl_delay
        has_slot, until, granted = False, 0.0, None  # `until` is set once it has a connection too
        try:
            if state.slots.room(limits.concurrency, limits.urgent) > 0:
                state.slots.taken += 1
            else:
                until = await (granted := state.slots.wait(limits.concurrency, limits.urgent))
            has_slot, granted = True, None
            if self._live and (limits.delay or state.crawl_delay or state.penalty or state.has_paused):
                if until:
                    connections.free()
                    until = 0
                while not state.error and (seconds := state.wait(limits, time.monotonic())) > 0:
                    await asyncio.sleep(seconds)
            if state.error:
                raise copy(state.error)
            state.last_start = started = time.monotonic()
            if not until:
                if connections.taken < MAX_CONNECTIONS:
                    connections.taken += 1
                else:
                    await (granted := connections.wait(MAX_CONNECTIONS))
                    state.last_start = started = time.monotonic()
                until = started + KEEP_SECONDS
        except BaseException:
            if granted and granted.done() and not granted.cancelled():  # just as this task was cancelled
                has_slot, until = True, has_slot or granted.result()
            if until:
                connections.free()
            if has_slot:
                state.slots.free()
            raise
        return Turn(host, started, until)

    def release(self, turn: Turn, status: int, retry_after: float = 0) -> None:
        state = self._hosts[turn.host]
        if status != NO_VERDICT and (status != 200 or state.penalty or state.failing_since):
            state.record(turn.started, status, retry_after)
            (self.failing.add if state.failing_since else self.failing.discard)(turn.host)
            if state.penalty:
                self.on_slowed(turn.host)
        # With all connections in use, another host's request would close this one to open its own.
        if not (time.monotonic() < turn.until and state.slots.pass_on(turn.until)):
            self._connections.free()
            state.slots.free()

    def is_paced(self, host: str) -> bool:
        return bool(self._hosts[host].crawl_delay)

    def expect_start(self, host: str) -> None:
        """The last turn's request starts some time later. A pause counts from `started`."""
        self._hosts[host].unstarted += 1

    def started(self, host: str) -> None:
        state = self._hosts[host]
        state.unstarted, state.last_start = state.unstarted - 1, time.monotonic()

    def is_free(self, host: str, limits: Limits) -> bool:
        """Whether one request may follow another at once."""
        state = self._hosts[host]
        is_slowed = state.penalty or state.failing_since or state.closed_until > time.monotonic()
        return not (limits.delay or state.crawl_delay or is_slowed)

    def failing_since(self, host: str) -> float:
        """When the host's unbroken run of failures began; infinity if there is none."""
        return self._hosts[host].failing_since or float("inf")

    def give_up(self, host: str, error: FetchError | None) -> None:
        """Fail every request to a host with this error, until it is None again."""
        self._hosts[host].error = error
        self.on_slowed(host)


def retry_after_seconds(header: str | None) -> float:
    if not header:
        return 0
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(header)
        return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
