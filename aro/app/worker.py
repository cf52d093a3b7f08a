"""A worker: a pipeline of its own, fed by the owner. It keeps nothing that a run needs."""

import asyncio
import gc
import os
import pickle
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

from aro import __version__
from aro.app.flags import state_folder
from aro.app.hosting import GC_THRESHOLDS
from aro.app.network import connect
from aro.app.plugins import registries_of, vocabulary
from aro.crawl.pipeline import Pipeline, Result, Stages
from aro.crawl.workers.channel import Channel, decode_pages, encode_results, portable
from aro.crawl.workers.processes import Frames, framed
from aro.crawl.workers.turns import BorrowedTurns
from aro.errors import AroError, FatalError
from aro.http.client import Client
from aro.http.robots import Robots
from aro.http.transport import preload
from aro.registry import Registry
from aro.runtime.console import Console
from aro.runtime.error_log import ErrorLog
from aro.runtime.handlers import ScriptHandlers
from aro.runtime.run import Run
from aro.runtime.workers import Plugin, WorkerConfig
from aro.store.state import State
from aro.values import Value

if TYPE_CHECKING:
    from aro.runtime.downloads import Receive

_PR_SET_PDEATHSIG = 1


class _OwnersConsole(Console):
    def __init__(self, channel: Channel) -> None:
        super().__init__(sys.stdout, sys.stderr)
        self._channel = channel

    def log(self, text: str, *, to_stderr: bool = False) -> None:
        self._channel.notify("log", text, to_stderr)

    def say(self, text: str) -> None:
        self._channel.notify("say", self.secrets.hide(text))


class _OwnersDownloads:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._spools: dict[int, IO[bytes]] = {}
        self.folder: Path | None = None

    async def save(self, url: str, place: Path, receive: "Receive", *, in_folder: bool) -> dict[str, Value]:
        from aro.files import translate_os_errors

        # Beside the state if it is on this machine, since the temporary folder may be in memory.
        with translate_os_errors("write", place), TemporaryDirectory(dir=self.folder) as folder:
            response = await receive(draft := Path(folder, "download"))
            with draft.open("rb") as spool:
                self._spools[id(spool)] = spool
                try:
                    return dict(
                        await self._channel.call("save_download", url, place, in_folder, response, id(spool))
                    )
                finally:
                    del self._spools[id(spool)]

    def read(self, spool: int) -> bytes:
        from aro.runtime.downloads import PIECE

        return self._spools[spool].read(PIECE)


class _OwnersErrorLog(ErrorLog):
    def __init__(self, console: Console, channel: Channel) -> None:
        super().__init__(console)
        self._channel = channel

    def _show(self, error: AroError, context: str, text: str) -> None:
        self._channel.notify("report", error, context)


class WorkerServer:
    """Answers the owner's calls, and forwards the pipeline's calls to the owner."""

    _run: Run | None = None
    _pipeline: Pipeline

    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._registries: dict[tuple[Plugin, ...], Registry] = {}
        self.channel: Channel = Channel(
            send,
            {
                "configure": self._configure,
                "submit": self._submit,
                "confirm": lambda *pages: self._pipeline.confirm(*pages),
                "widen_scope": lambda key: self._pipeline.widen_scope(key),
                "credentials": lambda *change: self._client.credentials.apply(*change),
                "allow_secret": lambda *place: self._client.placeholders.allow(*place),
                "slowed": lambda host: self._turns.slowed(host),
                "read_spool": lambda spool: self._downloads.read(spool),
                "ping": lambda: self.channel.notify("pong"),
                "close": self._close,
            },
            self.abort,
        )
        self._turns = BorrowedTurns(self.channel)
        self._downloads = _OwnersDownloads(self.channel)

    def receive(self, results: list[Result]) -> None:
        assert self._run
        selectors = self._run.selectors
        self.channel.notify(
            "selectors", {key: count.take() for key, count in selectors.items() if count.tries}
        )
        self.channel.notify("results", encode_results(results))
        self.channel.flush()  # before the next handler, which may take long

    def claim(self, page: int, url: str) -> Awaitable[bool]:
        return self.channel.call("claim", page, url)

    def claim_content(self, page: int, url: str, digest: bytes) -> Awaitable[str | None]:
        return self.channel.call("claim_content", page, url, digest)

    def abort(self, error: Exception) -> None:
        self.channel.notify("abort", portable(error))

    def _configure(self, packed: bytes) -> Awaitable[None] | None:
        version, pickled = pickle.loads(packed)
        if version != __version__:
            raise FatalError(
                f"a worker has aro {__version__}, not {version}", "Install the same on every node."
            )
        config: WorkerConfig = pickle.loads(pickled)
        _enter_environment(config)
        if (plugins := tuple(config.plugins)) not in self._registries:
            self._registries[plugins] = _vocabulary(plugins)
        registry, console, earlier = self._registries[plugins], _OwnersConsole(self.channel), self._run
        console.secrets = config.secrets
        self._client = client = self._connect(config, registry)
        self._run = run = Run(
            config.program,
            config.analysis,
            registry,
            State(None),
            console,
            config.trusted,
            config.parameters,
            config.flags,
            lambda: client,
        )
        run.errors = _OwnersErrorLog(console, self.channel)
        run.downloads = self._downloads  # type: ignore[assignment]
        self._downloads.folder = folder if os.access(folder := state_folder(config.flags), os.W_OK) else None
        run.root.variables.update(config.variables)
        stages = Stages(client, run.renderer, ScriptHandlers(run.root, config.settings), config.settings)
        self._pipeline = Pipeline(stages, config.rules, self)
        return earlier.close() if earlier else None

    def _connect(self, config: WorkerConfig, registry: Registry) -> Client:
        client = connect(
            config.flags,
            config.trusted,
            (),
            folder=state_folder(config.flags),
            resumed=False,
            placeholders=config.secrets.placeholders,
            transports=registry.transports,
        )
        preload()  # now, so that the first request starts when its turn does
        client.credentials, client.pacer = config.credentials, self._turns
        client.credentials.on_change = lambda *change: self.channel.notify("credentials", *change)
        client.placeholders.on_allow = lambda *place: self.channel.notify("allow_secret", *place)
        client.robots = Robots(lambda origin, settings: self.channel.call("robots", origin, settings))
        return client

    def _submit(self, pages: bytes, executors: int) -> None:
        self._turns.executors, self._pipeline.is_shared = executors, executors > 1
        self._pipeline.submit(decode_pages(pages))

    async def _close(self) -> None:
        if self._run:
            await asyncio.gather(*self._pipeline.cancel(), return_exceptions=True)
            await self._run.close()


def _enter_environment(config: WorkerConfig) -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]  # the owner's proxies count, not this machine's
    os.environ.update(config.environment)
    with suppress(OSError):  # another machine may not have the folder
        os.chdir(config.folder)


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


async def _serve(connection: socket.socket) -> None:
    # Sending blocks, so that results leave at once and not when the handlers give the event loop a turn.
    def send(batch: bytes) -> None:
        try:
            connection.sendall(framed(batch))
        except OSError:
            os._exit(0)

    server, frames = WorkerServer(send), Frames()

    def read() -> None:
        try:
            data = connection.recv(2**18)
        except OSError:
            data = b""
        if not data:
            os._exit(0)
        for batch in frames.feed(data):
            server.channel.receive(batch)

    asyncio.get_running_loop().add_reader(connection.dup(), read)
    connection.setblocking(True)
    await asyncio.Event().wait()


def main(descriptor: int, owner: int) -> None:
    import uvloop

    if sys.platform == "linux":  # the kernel ends us with the owner, even if we are stuck in C
        import ctypes
        import signal

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # A worker ends with no last flush, and a plugin may print.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    if os.getppid() == owner:
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
        gc.enable()
        uvloop.run(_serve(socket.socket(fileno=descriptor)))
