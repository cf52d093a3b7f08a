"""The event loop of a command."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

from aro.app.hosting import GC_THRESHOLDS

T = TypeVar("T")
_SOCKETS = 10_240


def complete(work: Coroutine[Any, Any, T], *, networked: bool = True) -> T:
    with runner(networked=networked) as loop:
        return loop.run(work)


def runner(*, networked: bool = True) -> asyncio.Runner:
    gc.freeze()  # start-up's objects live until exit
    gc.set_threshold(*GC_THRESHOLDS)
    gc.enable()
    factory = None
    if networked and sys.platform != "win32":
        import resource

        import uvloop

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _SOCKETS:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(_SOCKETS, hard) if hard > 0 else _SOCKETS, hard))
        factory = uvloop.new_event_loop
    return asyncio.Runner(loop_factory=factory)
