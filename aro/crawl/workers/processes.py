"""A worker as a child process, on a private socket."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Iterator

from aro.crawl.workers.channel import WorkerLost

_LENGTH = 8
# Collecting garbage during imports would only slow the start.
_MAIN = "import gc; gc.disable(); from aro.app.worker import main; main({}, {})"


def framed(batch: bytes) -> bytes:
    return len(batch).to_bytes(_LENGTH) + batch


class Frames:
    """Cuts a stream of bytes into the batches that were `framed`."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= (end := _LENGTH + int.from_bytes(buffer[:_LENGTH])):
            batch = bytes(buffer[_LENGTH:end])
            del buffer[:end]
            yield batch


class Process:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._writer: asyncio.StreamWriter | None = None

    async def start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _MAIN.format(theirs.fileno(), os.getpid())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the owner
            )
        self._reader, self._writer = await asyncio.open_connection(sock=ours, limit=2**22)
        self._frames = Frames()

    def send(self, batch: bytes) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(framed(batch))

    async def receive(self) -> list[bytes]:
        try:
            if data := await self._reader.read(2**22):
                return list(self._frames.feed(data))
        except OSError:
            pass
        raise WorkerLost

    def kill(self, *, for_good: bool) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
        if self._writer:
            self._writer.close()
