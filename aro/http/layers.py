"""The slower way to a response, for requests that pass through a recording, the cache or a plugin."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import httpx

from aro.http.errors import FetchError, timed_out
from aro.http.message import header_bytes
from aro.http.prepared import PreparedRequest
from aro.http.reader import ResponseReader
from aro.http.request import Request
from aro.http.response import Response

if TYPE_CHECKING:
    from aro.http.wire import Wire


class Layer(Protocol):
    async def handle(self, request: PreparedRequest) -> httpx.Response:
        """The response, whose body is still to be read and is still compressed."""

    async def aclose(self) -> None: ...


class Servers:
    """The innermost layer: the practice site, or else the wire."""

    def __init__(self, wire: Callable[[], "Wire"]) -> None:
        self._wire = wire

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        if request.is_practice():
            from aro.practice import respond

            return respond(as_httpx(request))
        from aro.http.wire.stream import open_response

        return await open_response(self._wire(), request)

    async def aclose(self) -> None:
        """The wire belongs to the Network."""


class OptionalCache:
    """Sends the requests that ask for it through the cache, which is opened for the first of them."""

    def __init__(self, inner: Layer, open_cache: Callable[[Layer], Layer]) -> None:
        self._inner = inner
        self._open_cache = open_cache

    @cached_property
    def _cache(self) -> Layer:
        return self._open_cache(self._inner)

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        cached = request.wants_cache() and not request.is_practice()
        return await (self._cache if cached else self._inner).handle(request)

    async def aclose(self) -> None:
        await self._inner.aclose()


async def send_through(layer: Layer, prepared: PreparedRequest, request: Request, seconds: float) -> Response:
    reader, body = ResponseReader(request, prepared.settings.max_size), None
    try:
        async with asyncio.timeout(seconds):
            answer = await layer.handle(prepared)
            assert isinstance(answer.stream, httpx.AsyncByteStream)
            body = answer.stream
            reader.start(answer.status_code, answer.headers.raw)
            async for chunk in body:
                if not reader.write(chunk):
                    break
        return reader.finish()
    except TimeoutError:
        return reader.fail(timed_out(prepared.settings.timeout))
    except FetchError as error:
        return reader.fail(error)
    finally:
        if body:  # outside the time limit: closing is when a recording is compressed
            await body.aclose()


def as_httpx(request: PreparedRequest) -> httpx.Request:
    headers = [(name.encode(), header_bytes(value)) for name, value in request.fields.items()]
    try:
        return httpx.Request(request.method, request.address, headers=headers, content=request.body)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise FetchError("bad URL", str(error)) from None
