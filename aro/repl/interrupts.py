"""Ctrl-C stops one entry, and the session continues."""

import asyncio
import signal
import time
from _thread import interrupt_main
from collections.abc import Coroutine
from threading import Event, Thread
from typing import Any

# CPU time, not wall time, so that work that is being cancelled on a busy machine does not look stuck.
_GRACE_SECONDS = 0.2


def run_interruptibly(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, None]) -> None:
    """Raises CancelledError after Ctrl-C.

    Work is cancelled where it next waits, which is safe. A loop that never waits is broken into soon after,
    and anything else at a second Ctrl-C.
    """
    task, over = loop.create_task(work), Event()
    reminder = Thread(target=_remind, args=(over,))

    def cancel(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, break_in)
        loop.call_soon_threadsafe(task.cancel)
        reminder.start()

    def break_in(number: int, frame: object) -> None:
        if asyncio.current_task(loop):
            raise asyncio.CancelledError

    before = signal.signal(signal.SIGINT, cancel)
    try:
        loop.run_until_complete(task)
    finally:
        signal.signal(signal.SIGINT, break_in)  # does nothing, now that no task runs
        over.set()
        if reminder.is_alive():
            reminder.join()
        signal.signal(signal.SIGINT, before)


def _remind(over: Event) -> None:
    since = time.process_time()
    while not over.wait(0.05):
        if time.process_time() - since > _GRACE_SECONDS:
            interrupt_main()
            since = time.process_time()
