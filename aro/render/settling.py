"""Decides when a page has finished, from its requests and from what its scripts have scheduled.

A page with nothing to come is done at once. Work that may never end, such as a clock or a poller, is waited
for only while it makes progress.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from msgspec import Struct

TICK = 0.05
_QUIET = 0.5  # seconds without a request or a new element, after which no more are expected
_PROMPT = 1.2  # seconds after a new kind of request, within which a short timer is waited for
_PATIENCE = 5  # seconds for a page that only repeats a request, or only grows
_PATIENCE_IF_UNFINISHED = 15
_POLLS = 5  # repeats that are waited for, however long they take
_COMPILING = 0.1  # seconds for an imported script to start: Chromium gives no sign of that
_LOAD = "load"  # stands among the requests in flight until the document has loaded
_RANDOM_OR_TIME = re.compile(r"0\.\d{8,}|(?<!\d)(\d{10})(?:\d{3})?(?!\d)")


class PageState(Struct):
    """What monitor.js reports. Times are in seconds from now."""

    loaded: bool = True
    busy: bool = False
    untracked: bool = True
    unfinished: bool = False
    elements: int = 0
    next_timer: float = 1e6
    next_timeout: float = 1e6
    next_prompt_timeout: float = 1e6


class Activity:
    """One document's requests. Chromium's own events cover the moments before and after the relay has one."""

    def __init__(self) -> None:
        self._in_flight: dict[str, bool] = {}  # by Chromium's id: whether it is a script that code asked for
        self._drained = asyncio.Event()
        self._events = 0
        self._awaited = self._polling = 0  # requests that the relay has: new ones, and repeats
        self.reset()

    def reset(self) -> None:
        self._forget()
        self._expect(_LOAD)

    def _expect(self, request: str, *, is_import: bool = False) -> None:
        self._in_flight[request] = is_import
        self._events += 1
        self._drained.clear()

    def _forget(self) -> None:
        self._in_flight.clear()
        self._drained.set()
        self._seen: set[int] = set()
        self._polls = 0
        # Seconds since: any sign of life; a new request; a new kind of request; an imported script.
        self._quiet = self._since_new = self._since_new_kind = 0.0
        self._since_import = _COMPILING
        self._last_sent, self._since_sent = "", 0.0
        self._patience: float = _PATIENCE

    def on_sent(self, event: dict[str, Any]) -> None:
        if event.get("type") in ("Script", "Stylesheet", "XHR", "Fetch", "Document"):
            is_import = event["type"] == "Script" and event["initiator"]["type"] == "script"
            self._expect(event["requestId"], is_import=is_import)
            self._last_sent, self._since_sent = event["requestId"], 0

    def on_leaving(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab":
            self._expect(event["frameId"])

    def on_stayed(self, event: dict[str, Any]) -> None:
        self.on_ended({"requestId": event["frameId"]})

    def on_loaded(self, event: object) -> None:
        self.on_ended({"requestId": _LOAD})

    def on_ended(self, event: dict[str, Any]) -> None:
        if (is_import := self._in_flight.pop(event["requestId"], None)) is None:
            return
        self._events += 1
        if is_import:
            self._since_import = 0
        if not self._in_flight:
            self._drained.set()

    @contextmanager
    def relaying(self, url: str, body: bytes | None) -> Iterator[None]:
        asked = _without_cache_busters(f"{url} {(body or b'').decode('latin-1')}")
        request, kind = hash(asked), hash((re.sub(r"\d+", "", asked),))
        is_new, is_new_kind = request not in self._seen, kind not in self._seen
        self._seen |= {request, kind}
        self._awaited += is_new
        self._polling += not is_new
        try:
            yield
        finally:
            self._awaited -= is_new
            self._polling -= not is_new
            self._polls = 0 if is_new else self._polls + 1
            if is_new:
                self._since_new = 0
            if is_new_kind:
                self._since_new_kind = 0
            if self._follows_polls:
                self._quiet = 0

    @property
    def _follows_polls(self) -> bool:
        return self._polls < _POLLS or self._since_new < self._patience

    async def pause(self) -> None:
        """Until no request is in flight, but briefly."""
        with suppress(TimeoutError):
            async with asyncio.timeout(4 * TICK if self._awaited else TICK):
                await self._drained.wait()

    async def settle(self, probe: Callable[[], Awaitable[PageState | None]]) -> bool:
        """False if the page was still busy at the time limit. `probe` gives None to stop the wait."""
        clock = asyncio.get_running_loop().time
        elements, last = 0, clock()
        self._quiet = self._since_new = self._since_new_kind = 0
        while True:
            await self.pause()
            events = self._events
            if not (page := await probe()):
                return True
            # Capped, so that a busy page or machine is not taken for a quiet one.
            self._pass(min(clock() - last, 2 * TICK))
            last = clock()
            self._patience = _PATIENCE_IF_UNFINISHED if page.unfinished else _PATIENCE
            if not page.loaded:
                self._quiet = self._since_new = self._since_new_kind = 0
            elif page.elements > elements and self._since_new < self._patience:
                elements, self._quiet = page.elements, 0
            if not self._expects_more(page, has_changed=events != self._events):
                was_cut_short = self._since_new >= self._patience
                self._forget()
                return not was_cut_short
            if not self._in_flight and (events == self._events or self._quiet > TICK):
                is_imminent = page.busy and self._quiet < TICK
                await asyncio.sleep(
                    0.002 if is_imminent else min(max(page.next_timer, self._quiet / 4), TICK)
                )

    def _pass(self, seconds: float) -> None:
        self._quiet += seconds
        self._since_new += seconds
        self._since_new_kind += seconds
        self._since_import += seconds
        self._since_sent += seconds

    def _expects_more(self, page: PageState, *, has_changed: bool) -> bool:
        if not page.loaded or self._awaited or (self._polling and self._follows_polls):
            return True
        # After a long timer all has been quiet, and the relay may not have its request yet.
        if (
            self._last_sent in self._in_flight
            and self._since_sent < _QUIET
            and self._since_new < self._patience
        ):
            return True
        if self._since_new_kind + page.next_prompt_timeout < _PROMPT or self._since_import < _COMPILING:
            return True
        if page.unfinished and self._since_new + page.next_timeout < _PATIENCE - _QUIET:
            return True
        is_unsure = has_changed or self._in_flight or page.busy or page.untracked or page.unfinished
        return self._quiet + (0 if is_unsure else page.next_timer) < _QUIET


def _without_cache_busters(text: str) -> str:
    """A number that looks like a time, but is not the present, is an id or a cursor."""
    return _RANDOM_OR_TIME.sub(
        lambda found: found[0] if found[1] and abs(int(found[1]) - time.time()) > 600 else "", text
    )
