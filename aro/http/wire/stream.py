"""A response from the wire as an httpx response, for the cache, a recording or a plugin to read."""

import asyncio
from collections.abc import AsyncIterator, Callable

import httpx

from aro.http.message import RawHeaders
from aro.http.prepared import PreparedRequest
from aro.http.wire import Wire

_MAX_UNREAD = 2**20


async def open_response(wire: Wire, request: PreparedRequest) -> httpx.Response:
    body = _Body(wire, request)
    try:
        status, headers = await body.head()
    except BaseException:
        await body.aclose()
        raise
    return httpx.Response(status, headers=headers, stream=body)


class _Body(httpx.AsyncByteStream):
    def __init__(self, wire: Wire, request: PreparedRequest) -> None:
        self._head: tuple[int, RawHeaders] | None = None
        self._unread = bytearray()
        self._pause: Callable[[bool], None] = lambda paused: None
        self._news = asyncio.Event()
        # The caller has the real time limit. This one ends a transfer that a plugin has abandoned.
        self._transfer = asyncio.create_task(wire.transfer(request, self, request.settings.timeout + 1))
        self._transfer.add_done_callback(self._ended)

    def attach(self, pause: Callable[[bool], None]) -> None:
        self._pause = pause

    def start(self, status: int, headers: RawHeaders) -> None:
        self._head = status, headers
        self._news.set()

    def write(self, chunk: bytes) -> bool:
        self._unread += chunk
        self._news.set()
        if len(self._unread) > _MAX_UNREAD:
            self._pause(True)
        return True

    def _ended(self, transfer: asyncio.Task[None]) -> None:
        self._news.set()
        if not transfer.cancelled():
            transfer.exception()  # or asyncio logs an error that came after the reader stopped

    async def head(self) -> tuple[int, RawHeaders]:
        await self._news.wait()
        if not self._head:
            self._transfer.result()
        assert self._head
        return self._head

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._unread or not self._transfer.done():
            if not self._unread:
                self._news.clear()
                await self._news.wait()
                continue
            chunk = bytes(self._unread)
            self._unread.clear()
            if len(chunk) > _MAX_UNREAD and not self._transfer.done():
                self._pause(False)
            yield chunk
        self._transfer.result()

    async def aclose(self) -> None:
        self._transfer.cancel()
