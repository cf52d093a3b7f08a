"""Bodies on their way to the disk, and back from it."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from aro.errors import AroError, FatalError
from aro.files import translate_os_errors

PIECE = 2**16


@contextmanager
def fatal_os_errors(doing: str, path: Path) -> Iterator[None]:
    """A disk that fails would fail every page, so it stops the run."""
    try:
        with translate_os_errors(doing, path):
            yield
    except AroError as error:
        raise FatalError(error.message, error.hint) from None


class Tapped(httpx.AsyncByteStream):
    """Copies what the client reads to `write`, and calls `finish` when the client closes it."""

    def __init__(
        self,
        response: httpx.Response,
        write: Callable[[bytes], object],
        finish: Callable[["Tapped"], Awaitable[None]],
    ) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._stream = response.stream
        self._write = write
        self._finish = finish
        self.size = 0
        self.whole = False
        self.fault: BaseException | None = None  # what broke the stream
        self.rejected = False  # the client rejected what it read

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._stream:
                self._write(chunk)
                self.size += len(chunk)
                yield chunk
        except (AroError, asyncio.CancelledError) as fault:
            self.fault = fault
            raise
        self.whole = True

    async def aclose(self) -> None:
        self.rejected = sys.exception() is not None  # the client closes a body in a `finally`
        try:
            await self._stream.aclose()
        finally:
            await self._finish(self)


class Stored(httpx.AsyncByteStream):
    """A body from the disk. Other tasks, and Ctrl-C, get a turn between its pieces."""

    def __init__(self, pieces: Iterator[bytes], close: Callable[[], object]) -> None:
        self._pieces = pieces
        self._close = close

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self._pieces:
            yield piece
            await asyncio.sleep(0)

    async def aclose(self) -> None:
        self._close()
