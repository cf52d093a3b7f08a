"""Runs libcurl's transfers on the event loop."""

import asyncio
import select
import selectors
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress

import pycurl

MAX_CONNECTIONS = 512  # idle ones included
_TO_SELECTOR = {
    pycurl.POLL_IN: selectors.EVENT_READ,
    pycurl.POLL_OUT: selectors.EVENT_WRITE,
    pycurl.POLL_INOUT: selectors.EVENT_READ | selectors.EVENT_WRITE,
}
_TO_CURL = {events: action for action, events in _TO_SELECTOR.items()}  # POLL_* and CSELECT_* are equal


class Multi(ABC):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, MAX_CONNECTIONS)
        self._multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, MAX_CONNECTIONS)
        self._running: dict[pycurl.Curl, asyncio.Future[int]] = {}
        self._waking: asyncio.Handle | None = None

    def add(self, curl: pycurl.Curl) -> asyncio.Future[int]:
        """Start a transfer. The future gets libcurl's result code."""
        self._multi.add_handle(curl)
        self._running[curl] = done = self._loop.create_future()
        self.wake()
        return done

    def discard(self, curl: pycurl.Curl) -> None:
        if self._running.pop(curl, None):
            self._multi.remove_handle(curl)
            self.wake()  # another transfer may be waiting for its connection

    def wake(self) -> None:
        """Let libcurl work soon. Transfers that start in one turn of the loop share one call."""
        if not self._waking:
            self._waking = self._loop.call_soon(self._woken)

    def close(self) -> None:
        for curl, done in list(self._running.items()):
            self.discard(curl)
            done.cancel()
        if self._waking:
            self._waking.cancel()
        self._multi.close()

    def _woken(self) -> None:
        self._waking = None
        self._work()

    @abstractmethod
    def _work(self) -> None: ...

    def _collect(self) -> None:
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._finish(curl, pycurl.E_OK)
        for curl, code, _ in failed:
            self._finish(curl, code)

    def _finish(self, curl: pycurl.Curl, code: int) -> None:
        self._multi.remove_handle(curl)
        if not (done := self._running.pop(curl)).cancelled():
            done.set_result(code)


class SelectorMulti(Multi):
    """libcurl's sockets are in an epoll or kqueue of their own, which the loop watches as one descriptor."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = selectors.DefaultSelector()
        self._watched: set[int] = set()
        self._timer: asyncio.Handle | None = None
        self._due = float("inf")
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)
        self._loop.add_reader(self._selector.fileno(), self._work)

    def close(self) -> None:
        self._loop.remove_reader(self._selector.fileno())
        if self._timer:
            self._timer.cancel()
        super().close()
        self._selector.close()

    def _watch(self, action: int, descriptor: int, multi: object, data: object) -> None:
        if descriptor in self._watched:
            self._watched.remove(descriptor)
            self._selector.unregister(descriptor)
        if events := _TO_SELECTOR.get(action):
            self._watched.add(descriptor)
            self._selector.register(descriptor, events)

    def _work(self) -> None:
        act = self._multi.socket_action
        # Sockets come first, so that a response which arrived while the loop was busy does not time out.
        for key, events in self._selector.select(0):
            act(key.fd, _TO_CURL[events])
        act(pycurl.SOCKET_TIMEOUT, 0)
        self._collect()
        # Asking once here is cheaper than a timer callback, which libcurl calls several times a request.
        milliseconds = self._multi.timeout()
        if milliseconds == 0:
            self.wake()
        elif milliseconds > 0 and (due := time.monotonic() + milliseconds / 1000) < self._due:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, self._loop.call_later(milliseconds / 1000, self._timed)

    def _timed(self) -> None:
        self._due, self._timer = float("inf"), None
        self._work()


class ThreadMulti(Multi):
    """For Windows, whose event loop cannot watch a socket. A thread does the waiting, and nothing else."""

    _LONGEST_WAIT = 0.01  # for timeouts, and for sockets that were opened after the wait began

    def __init__(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._waiting: asyncio.Future[None] | None = None

    def close(self) -> None:
        if self._waiting:
            self._waiting.remove_done_callback(self._waited)
            self._waiting.cancel()
        self._thread.shutdown()
        super().close()

    def _work(self) -> None:
        self._multi.perform()
        self._collect()
        if self._multi.timeout() == 0:
            self.wake()
        elif self._running and not self._waiting:
            self._waiting = self._loop.run_in_executor(self._thread, self._wait, *self._multi.fdset())
            self._waiting.add_done_callback(self._waited)

    def _wait(self, reading: list[int], writing: list[int], failing: list[int]) -> None:
        if reading or writing:
            with suppress(OSError):  # libcurl has closed one of them since
                select.select(reading, writing, failing + writing, self._LONGEST_WAIT)
        else:
            time.sleep(self._LONGEST_WAIT)

    def _waited(self, waiting: object) -> None:
        self._waiting = None
        self._work()


def open_multi() -> Multi:
    return ThreadMulti() if sys.platform == "win32" else SelectorMulti()
