"""Runs a job inside the caller's process, and restores that process's settings afterwards."""

import asyncio
import gc
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")
GC_THRESHOLDS = (20_000, 20, 50)  # a script's values rarely form cycles


class _RareCollections:
    """Raises the garbage collector's thresholds for as long as any run is under way."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._runs = 0
        self._before = gc.get_threshold()

    def __enter__(self) -> None:
        with self._lock:
            self._runs += 1
            if self._runs == 1:
                self._before = gc.get_threshold()
                if 0 < self._before[0] < GC_THRESHOLDS[0]:
                    gc.set_threshold(*GC_THRESHOLDS)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs and gc.get_threshold() == GC_THRESHOLDS:  # or the caller has set its own
                gc.set_threshold(*self._before)


rare_collections = _RareCollections()


class Background(Generic[T]):
    """A coroutine on a thread and event loop of its own, so that it works where a loop is running."""

    def __init__(self, work: Callable[[], Awaitable[T]]) -> None:
        self.outcome: Future[T] = pending()
        self._task: Future[asyncio.Task[T]] = pending()
        self._thread = threading.Thread(target=self._main, args=(work,), name="aro", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], object]) -> None:
        """On its loop, unless that has ended."""
        with suppress(RuntimeError):
            self._task.result().get_loop().call_soon_threadsafe(function)

    def stop(self) -> None:
        """Cancel the work if it is still under way, and wait for its thread to end."""
        if not self.outcome.done():
            self.call(lambda: (task := self._task.result()).cancelling() or task.cancel())
        if threading.current_thread() is not self._thread:  # a finalizer may run on any thread
            self._thread.join()

    def _main(self, work: Callable[[], Awaitable[T]]) -> None:
        async def main() -> T:
            task = asyncio.current_task()
            assert task
            self._task.set_result(task)
            return await work()

        try:
            self.outcome.set_result(asyncio.run(main()))
        except BaseException as error:
            if not self._task.done():  # there is no loop, as when file descriptors have run out
                self._task.set_exception(RuntimeError(error))
            self.outcome.set_exception(error)


def pending() -> Future[T]:
    """A future that those who wait for it cannot cancel."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    return future
