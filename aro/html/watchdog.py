"""Stops a parse by Lexbor that has used up its time budget.

selectolax cannot cancel a parse. But it releases the GIL, and Lexbor reads its input in place. So the
parser gets a private copy of the page, and a thread overwrites that copy with spaces when time is up.
The parser then runs through the rest at once. A parse that ends in time pays only for the copy.
"""

import os
import threading
import time

from aro.html.limits import refusal, time_budget

_POLL_SECONDS = 0.05


class TimedInput:
    """A context manager that gives the bytes to parse, and raises `TooCostly` if parsing took too long."""

    __slots__ = ("_copy", "_deadline", "_expired")

    def __init__(self, html: bytes) -> None:
        self._copy = bytes(memoryview(html))
        self._expired = False
        self._deadline: float | None = None  # set by the watchdog, so that a quick parse reads no clock

    def __enter__(self) -> bytes:
        _watchdog.watch(self)
        return self._copy

    def __exit__(self, *error: object) -> None:
        _watchdog.running.discard(self)
        if self._expired:
            raise refusal()

    @property
    def was_noticed(self) -> bool:
        """True of every parse that outlasts a poll, and of few others."""
        return self._deadline is not None

    def check(self) -> None:
        if self._deadline is None:
            self._deadline = time.process_time() + time_budget(len(self._copy))
        elif time.process_time() > self._deadline:
            import ctypes

            self._expired = True
            ctypes.memset(self._copy, ord(" "), len(self._copy))  # type: ignore[arg-type]


class _Watchdog:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.running: set[TimedInput] = set()
        self._used = False
        self._alive = threading.Lock()  # held while there is a thread

    def watch(self, parse: TimedInput) -> None:
        self.running.add(parse)
        self._used = True
        if self._alive.acquire(False):
            threading.Thread(target=self._run, name="aro-html-watchdog", daemon=True).start()

    def _run(self) -> None:
        """Poll until no page has been parsed for a whole interval."""
        while True:
            self._used = False
            time.sleep(_POLL_SECONDS)
            for parse in self.running.copy():
                parse.check()
            if not (self._used or self.running):
                self._alive.release()
                # A parse that began just before the release found this thread alive, and started no other.
                if not (self.running and self._alive.acquire(False)):
                    return


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.reset)  # A child process has no copy of the thread.
