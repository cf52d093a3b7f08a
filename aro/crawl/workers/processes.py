"""A worker as a child process, on a private socket."""

import asyncio
import os
import socket
import subprocess
import sys

from aro.crawl.workers.remote import Lost

_LENGTH = 8


def write_batch(writer: asyncio.StreamWriter, batch: bytes) -> None:
    if not writer.is_closing():
        writer.write(len(batch).to_bytes(_LENGTH) + batch)


async def read_batch(reader: asyncio.StreamReader) -> bytes:
    try:
        return await reader.readexactly(int.from_bytes(await reader.readexactly(_LENGTH)))
    except (asyncio.IncompleteReadError, OSError):
        raise Lost from None


class Process:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._writer: asyncio.StreamWriter | None = None

    async def start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "aro.app.worker", str(theirs.fileno()), str(os.getpid())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the owner
            )
        self._reader, self._writer = await asyncio.open_connection(sock=ours, limit=2**22)

    def send(self, batch: bytes) -> None:
        if self._writer:
            write_batch(self._writer, batch)

    async def receive(self) -> bytes:
        return await read_batch(self._reader)

    def kill(self, *, for_good: bool) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
        if self._writer:
            self._writer.close()
