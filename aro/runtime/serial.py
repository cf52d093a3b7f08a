"""Runs handlers one at a time, for a script whose handlers read repositories, while their requests overlap.

A handler that comes to a request is rolled back, so that others can run while the request is sent. It then
starts again from its top, and finds the response ready. The result is that of some one-at-a-time order.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from aro.runtime.frame import Leave
from aro.runtime.run import Run
from aro.store.frontier import Page
from aro.store.state import State
from aro.store.work import UnitOfWork

T = TypeVar("T")
_MAX_RESTARTS = 100  # each runs the handler from its top, so the cost grows with the square
_CHANGING = frozenset({"files", "publish", "metrics"})  # other pages change these between two attempts


class _Restart(Leave):
    pass


class _Sent:
    def __init__(self, request: Hashable, send: Callable[[], Awaitable[Any]]) -> None:
        self.request = request
        self.task = asyncio.ensure_future(send())
        self.taken_by: int | None = None  # one page gets the response, however many waited for it


class _Attempt(UnitOfWork):
    def __init__(
        self,
        state: State,
        page: Page,
        sent: dict[Hashable, _Sent],
        shared: dict[Hashable, _Sent],
        may_restart: bool,
    ) -> None:
        super().__init__(state, exclusive=True, page=page.id, kind=page.kind)
        self._sent = sent  # by statement, and by how often that has run before
        self._shared = shared
        self._may_restart = may_restart
        self._times: Counter[Hashable] = Counter()

    async def request(
        self, statement: Hashable, request: Hashable, send: Callable[[], Awaitable[T]], *, is_safe: bool
    ) -> T:
        key = (statement, self._times[statement])
        self._times[statement] += 1
        sent = self._sent.get(key)
        if sent and sent.request == request and sent.taken_by in (None, self._page):
            sent.taken_by = self._page
            return await sent.task  # type: ignore[no-any-return]
        # What follows a read may turn out not to be needed, so it must be harmless.
        is_changed = sent and sent.request != request
        if is_changed or not (self._may_restart and self.is_repeatable) or (self.has_read and not is_safe):
            self._may_restart = False
            return await send()
        if self.has_read and not sent:  # handlers that all lack the same record ask for it once
            if request not in self._shared:
                self._shared[request] = _Sent(request, send)
            self._sent[key] = self._shared[request]
        else:
            self._sent[key] = _Sent(request, send)
        raise _Restart


class SerialExecution:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._lock = asyncio.Lock()
        self._shared: dict[Hashable, _Sent] = {}
        # A plugin's own effects, and a trace, cannot be taken back.
        is_repeatable = not (run.flags.get("trace") or run.registry.plugins)
        is_repeatable &= _CHANGING.isdisjoint(run.analysis.handler_uses)
        self._restarts = _MAX_RESTARTS if is_repeatable and "network" in run.analysis.handler_uses else 0

    async def execute(self, page: Page, handlers: Callable[[UnitOfWork], Awaitable[None]]) -> UnitOfWork:
        """Gives the work, whose records and files are already in the state."""
        sent: dict[Hashable, _Sent] = {}
        restarts = 0
        try:
            while True:
                work = _Attempt(self._run.state, page, sent, self._shared, restarts < self._restarts)
                with suppress(_Restart):
                    async with self._lock:
                        await self._attempt(work, handlers)
                    return work
                restarts += 1
                await asyncio.wait([each.task for each in sent.values()])
        finally:
            for each in sent.values():
                if self._shared.get(each.request) is each:
                    del self._shared[each.request]
                if not each.task.cancel() and not each.task.cancelled():
                    each.task.exception()  # it may not have been needed after all

    async def _attempt(self, work: UnitOfWork, handlers: Callable[[UnitOfWork], Awaitable[None]]) -> None:
        console = self._run.console
        console.held = [] if self._restarts else None
        try:
            await handlers(work)
            work.keep()
        except BaseException as error:
            work.discard()
            if isinstance(error, _Restart):
                console.held = None
            raise
        finally:
            console.release()
