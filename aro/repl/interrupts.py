"""Ctrl-C stops one entry, and leaves the session whole."""

import asyncio
import signal
from _thread import interrupt_main
from collections.abc import Coroutine
from threading import Timer
from typing import Any

_GRACE_SECONDS = 0.2


def run_interruptibly(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, None]) -> None:
    """Raises CancelledError after Ctrl-C.

    Work is cancelled where it next waits, which is safe. A loop that never waits is broken into soon after.
    """
    task = loop.create_task(work)
    reminders: list[Timer] = []

    def interrupt(number: int, frame: object) -> None:
        if task.done():
            return
        reminders.append(Timer(_GRACE_SECONDS, interrupt_main))
        reminders[-1].start()
        if len(reminders) == 1:
            loop.call_soon_threadsafe(task.cancel)
        elif asyncio.current_task(loop):
            raise asyncio.CancelledError

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        loop.run_until_complete(task)
    finally:
        for reminder in reminders:
            reminder.cancel()
            reminder.join()
        signal.signal(signal.SIGINT, before)
