"""A worker: makes exchanges and runs handlers when the owner says so. It keeps no state of its own."""

import asyncio
import ctypes
import gc
import os
import pickle
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aro import __version__
from aro.app.plugins import registries_of, vocabulary
from aro.crawl.workers.messages import Briefing, Outbox, Plugin, opened
from aro.crawl.workers.processes import read_batch, write_batch
from aro.crawl.workers.remote import Lost
from aro.effects import Effects
from aro.errors import AroError, FatalError
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.response import Response
from aro.http.transport import Network, Router
from aro.registry import Registry
from aro.runtime.console import Console
from aro.runtime.crawling import ScriptHandlers
from aro.runtime.run import Run
from aro.store.frontier import Page
from aro.store.selectors import SelectorCounts
from aro.store.state import State
from aro.store.work import UnitOfWork
from aro.urls import hostname

_PR_SET_PDEATHSIG = 1
_LONG_TURN = 0.2


class _Relay(Console):
    """The owner does the printing."""

    def __init__(self, outbox: Outbox) -> None:
        super().__init__(sys.stdout, sys.stderr)
        self.outbox = outbox

    def log(self, text: str, *, to_stderr: bool = False) -> None:
        self.outbox.post((0, "err" if to_stderr else "out", text))

    def say(self, text: str) -> None:
        self.outbox.post((0, "say", text))


class _Reporting(Run):
    console: _Relay

    def report(self, error: AroError, context: str) -> None:
        if (place := str(error.span)) not in self.reported:
            self.reported[place] = context
            self.console.outbox.post((0, "report", (error, context)))


class Worker:
    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._outbox = Outbox(send)
        self._tasks: set[asyncio.Task[None]] = set()
        self._bodies: dict[int, Response] = {}
        self._turn_began: list[float] = []  # if a handler has run in this turn of the event loop
        self._trusted: set[str] = set()
        self._transport: Network | None = None
        self._registries: dict[tuple[Plugin, ...], Registry] = {}

    def receive(self, batch: bytes) -> None:
        for number, method, arguments in opened(batch):
            if method == "drop":
                self._bodies.pop(arguments[0], None)
            elif method == "ping":
                self._outbox.post((-1, False, None))
            else:
                self._tasks.add(task := asyncio.create_task(self._answer(number, method, arguments)))
                task.add_done_callback(self._tasks.discard)

    async def _answer(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            self._outbox.post((number, False, await getattr(self, method)(number, *arguments)))
        except AroError as error:
            self._outbox.post((number, True, error))
        except Exception as error:
            self._outbox.post((number, True, FatalError(f"a worker failed: {type(error).__name__}: {error}")))

    async def brief(self, number: int, packed: bytes) -> None:
        told: Briefing = pickle.loads(packed)
        if told.version != __version__:
            raise FatalError(
                f"a worker has aro {__version__}, not {told.version}", "Install the same on every node."
            )
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            del os.environ[name]  # the owner's proxies count, not this machine's
        os.environ.update(told.environment)
        if (plugins := tuple(told.plugins)) not in self._registries:
            self._registries[plugins] = _vocabulary(plugins)
        self._settings = told.settings
        self._transport = self._transport or Network(
            Router(Guard(self._trusted.__contains__), told.flags.get("proxy"))
        )
        self._run = run = _Reporting(
            told.program,
            told.analysis,
            self._registries[plugins],
            State(None),
            _Relay(self._outbox),
            told.given,
            told.parameters,
            told.flags,
            _no_client,
        )
        run.root.variables.update(told.variables)
        self._handlers = ScriptHandlers(run.root, told.settings)

    async def fetch(
        self,
        number: int,
        url: str,
        fields: dict[str, str],
        accept: tuple[str, ...],
        seconds: float,
        trusted: bool,
        keep: bool,
        redirects: tuple[str, ...],
    ) -> Response:
        assert self._transport
        if trusted:
            self._trusted.add(hostname(url))
        request = PreparedRequest("GET", url, fields, None, self._settings)
        response = await self._transport.send(request, Request(url, accept=accept), seconds)
        if not keep:
            return response
        response.redirects = list(redirects)
        response.refresh, response.wall = (
            response.refresh,
            response.wall,
        )  # worked out here, where the body is
        self._bodies[number], head = response, copy(response)
        head.content = b""
        return head

    async def handle(
        self, number: int, page: Page, body: int | Response, redirects: list[str]
    ) -> tuple[Effects, SelectorCounts]:
        await self._take_turn()
        response = self._bodies.pop(body) if isinstance(body, int) else body
        response.redirects = redirects
        work = UnitOfWork(self._run.state, exclusive=False, page=page.id, kind=page.kind)
        await self._handlers.page(page, response, work)
        return work.effects, {key: count.take() for key, count in self._run.selectors.items() if count.tries}

    async def _take_turn(self) -> None:
        """After slow handlers, let replies out: a worker that is silent for long is taken for hung."""
        while self._turn_began and time.monotonic() - self._turn_began[0] > _LONG_TURN:
            await asyncio.sleep(0.005)
        if not self._turn_began:
            self._turn_began.append(time.monotonic())
            asyncio.get_running_loop().call_soon(self._turn_began.clear)


def _vocabulary(plugins: tuple[Plugin, ...]) -> Registry:
    sources: list[str | Registry] = []
    with TemporaryDirectory() as folder:
        for index, plugin in enumerate(plugins):
            path = Path(plugin.name)
            if plugin.text is None:
                sources += registries_of(import_module(plugin.name))
                continue
            if not path.is_file() or path.read_text(encoding="utf-8") != plugin.text:  # on another machine
                (path := Path(folder, f"{index}-{path.name}")).write_text(plugin.text, encoding="utf-8")
            sources.append(str(path))
        return vocabulary(sources)


def _no_client() -> Any:
    raise AroError("this action makes requests, but does not declare that it uses the network")


async def _serve(channel: socket.socket) -> None:
    reader, writer = await asyncio.open_connection(sock=channel, limit=2**22)
    worker = Worker(partial(write_batch, writer))
    with suppress(Lost):
        while True:
            worker.receive(await read_batch(reader))
    os._exit(0)


def main(descriptor: int, owner: int) -> None:
    import uvloop

    if sys.platform == "linux":  # the kernel ends us with the owner, even if we are stuck in C
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # A worker ends with no last flush, and a plugin may print.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if os.getppid() == owner:
        gc.freeze()
        gc.set_threshold(20_000, 20, 50)
        uvloop.run(_serve(socket.socket(fileno=descriptor)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
