"""The httpx transports that plugins put around the wire, and the conversions on either side of them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import httpx
from msgspec.structs import replace

from aro import urls
from aro.errors import AroError, UsageError, shorten
from aro.http.compression import Decompressor, is_gzip_file
from aro.http.errors import FetchError, Skipped, timed_out, too_large
from aro.http.layers import Layer, as_httpx
from aro.http.message import header_text
from aro.http.packing import without_framing
from aro.http.prepared import PreparedRequest

# The request that the plugins were given, with its URL and Host as httpx wrote them. A plugin may send a
# wholly new request, so its settings cannot travel in `extensions`.
_original: ContextVar[tuple[PreparedRequest, httpx.URL, str]] = ContextVar("original")
_ROBOTS_ROOM = 2**20  # robots.txt is read whatever --max-size says


class PluginTransports:
    def __init__(
        self,
        inner: Layer,
        wrappers: Sequence[Callable[[Any], Any]],
        judge: Callable[[str], Awaitable[object]],
    ) -> None:
        """`judge` applies the address guard to a host name."""
        self._judge = judge
        self._judged: set[str] = set()
        self._transports: list[httpx.AsyncBaseTransport] = [_Inner(inner)]
        for wrap in wrappers:
            self._transports.append(_wrapped(wrap, self._transports[-1]))

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        hostname = urls.hostname(request.address)
        if hostname not in self._judged and not request.is_practice():
            await self._judge(hostname)  # a plugin may make connections of its own
            self._judged.add(hostname)
        outgoing = as_httpx(request)
        _original.set((request, outgoing.url, outgoing.headers["Host"]))
        with _as_fetch_errors(request):
            response = await self._transports[-1].handle_async_request(outgoing)
            if not isinstance(response, httpx.Response):
                raise TypeError(f"it gave {type(response).__name__}, not an httpx.Response")
        headers = response.headers.raw
        if response.is_stream_consumed and request.method != "HEAD":  # so httpx has decompressed it
            body = httpx.ByteStream(response.content)
            return httpx.Response(response.status_code, headers=without_framing(headers), stream=body)
        return httpx.Response(response.status_code, headers=headers, stream=_OuterBody(response, request))

    async def aclose(self) -> None:
        for transport in reversed(self._transports):  # few wrappers close what they wrap
            await transport.aclose()


def _wrapped(wrap: Callable[[Any], Any], inner: httpx.AsyncBaseTransport) -> httpx.AsyncBaseTransport:
    name = getattr(wrap, "__name__", type(wrap).__name__)
    try:
        transport = wrap(inner)
    except Exception as error:
        raise UsageError(f"the transport `{name}` failed: {type(error).__name__}: {error}") from error
    if not isinstance(transport, httpx.AsyncBaseTransport):
        kind = "a synchronous transport" if isinstance(transport, httpx.BaseTransport) else "no transport"
        hint = "Return an httpx.AsyncBaseTransport, which has `async def handle_async_request`."
        raise UsageError(f"the transport `{name}` returned {kind} ({type(transport).__name__})", hint)
    return transport


class _OuterBody(httpx.AsyncByteStream):
    def __init__(self, response: httpx.Response, request: PreparedRequest) -> None:
        self._stream = response.stream
        self._request = request

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_fetch_errors(self._request):
            async for chunk in _chunks(self._stream):
                yield chunk

    async def aclose(self) -> None:
        if isinstance(self._stream, httpx.AsyncByteStream):
            await self._stream.aclose()


class _Inner(httpx.AsyncBaseTransport):
    """The transport that a plugin is given to wrap."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        prepared = await _prepared(request)
        with _as_httpx_errors():
            response = await self._layer.handle(prepared)
        # httpx decompresses without a bound, so plugins get the plain body.
        headers, encoding = response.headers.raw, response.headers.get("content-encoding", "")
        if prepared.method == "HEAD" or is_gzip_file(prepared.address, encoding):
            encoding = ""
        body = _InnerBody(response, encoding, prepared.settings.max_size)
        headers = without_framing(headers) if encoding else headers
        return httpx.Response(response.status_code, headers=headers, stream=body, request=request)


class _InnerBody(httpx.AsyncByteStream):
    def __init__(self, response: httpx.Response, encoding: str, max_size: int) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._stream = response.stream
        self._encoding = encoding
        self._max_size = max_size

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            decompressor, size = Decompressor(self._encoding), 0
            async for chunk in self._stream:
                for piece in decompressor.feed(chunk):
                    if (size := size + len(piece)) > max(self._max_size, _ROBOTS_ROOM):
                        raise too_large(self._max_size)
                    yield piece
            decompressor.finish()

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _prepared(request: httpx.Request) -> PreparedRequest:
    original, original_url, original_host = _original.get()
    address = original.address if request.url == original_url else urls.resolve(str(request.url))
    if not address or not urls.is_web(address):
        raise FetchError("bad URL", "a transport plugin asked for something other than http or https")
    fields: dict[str, str] = {}
    for raw_name, raw_value in request.headers.raw:
        name, value = raw_name.decode("latin-1").title(), header_text(raw_value)
        separator = "; " if name == "Cookie" else ", "
        fields[name] = fields[name] + separator + value if name in fields else value
    if fields.get("Host") == original_host and "Host" not in original.fields:
        del fields["Host"]  # httpx added it, and does not update it when the URL changes
    body = b"".join([chunk async for chunk in _chunks(request.stream)])
    return replace(
        original, method=request.method, address=urls.defragment(address), fields=fields, body=body or None
    )


async def _chunks(stream: httpx.AsyncByteStream | httpx.SyncByteStream) -> AsyncIterator[bytes]:
    if isinstance(stream, httpx.AsyncByteStream):
        async for chunk in stream:
            yield chunk
    else:
        for chunk in stream:
            yield chunk


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    """A transport that retries or falls back catches httpx's exceptions."""
    try:
        yield
    except Skipped:
        raise
    except FetchError as error:
        raise _HTTPX_ERRORS.get(error.reason, httpx.ConnectError)(error.message) from error


_HTTPX_ERRORS: dict[str, type[httpx.RequestError]] = {
    "timed out": httpx.ReadTimeout,
    "connection lost": httpx.ReadError,
    "truncated body": httpx.ReadError,
    "body too large": httpx.DecodingError,
    "bad compression": httpx.DecodingError,
    "bad response": httpx.RemoteProtocolError,
    "bad request": httpx.LocalProtocolError,
    "bad URL": httpx.UnsupportedProtocol,
    "proxy refused": httpx.ProxyError,
}


@contextmanager
def _as_fetch_errors(request: PreparedRequest) -> Iterator[None]:
    try:
        yield
    except AroError:
        raise
    except Exception as error:
        if isinstance(error, httpx.RequestError) and isinstance(error.__cause__, FetchError):
            raise error.__cause__ from None
        if isinstance(error, httpx.TimeoutException):
            raise timed_out(request.settings.timeout) from None
        detail = shorten(f"{type(error).__name__}: {error}", 200)
        if isinstance(error, httpx.ConnectError | httpx.ProxyError):
            raise FetchError("cannot connect", detail, transient=True) from None
        if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
            raise FetchError("connection lost", detail, transient=True) from None
        raise FetchError("transport plugin failed", detail) from None
