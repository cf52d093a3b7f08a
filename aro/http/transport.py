"""Where requests go: to the practice site, or to the wire, through the cache if they ask for it."""

from collections.abc import Awaitable, Callable

import httpx

from aro.http.errors import FetchError
from aro.http.exchange import exchange
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.response import Response

Layer = Callable[[httpx.AsyncBaseTransport], httpx.AsyncBaseTransport]


class Network:
    def __init__(self, transport: httpx.AsyncBaseTransport) -> None:
        self._transport = transport

    def send(self, prepared: PreparedRequest, request: Request, seconds: float) -> Awaitable[Response]:
        """One hop, within the limits of time and size. Raises FetchError if there is no response."""
        return exchange(self._transport, prepared, request, seconds)

    async def close(self) -> None:
        await self._transport.aclose()


def preload() -> None:
    """Import the wire now, so that the first request is not slower than the rest."""
    import aro.http.wire  # noqa: F401


class Router(httpx.AsyncBaseTransport):
    def __init__(self, guard: Guard, proxy: str | None, cached: Layer = lambda wire: wire) -> None:
        """`cached` puts the cache in front of the wire."""
        self._guard = guard
        self._proxy = proxy
        self._cached = cached
        self._wire: httpx.AsyncBaseTransport | None = None
        self._cache: httpx.AsyncBaseTransport | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        assert isinstance(request, PreparedRequest)
        if _is_practice(request):
            from aro.practice import respond

            return await httpx.MockTransport(respond).handle_async_request(request)
        if self._wire is None:
            from aro.http.wire import Wire

            self._wire = Wire(self._guard, self._proxy)
        if request.settings.cache or request.settings.cache_ttl is not None:
            if self._cache is None:
                self._cache = self._cached(self._wire)
            return await self._cache.handle_async_request(request)
        return await self._wire.handle_async_request(request)

    async def aclose(self) -> None:
        if self._wire:
            await self._wire.aclose()


class Offline(Network):
    """For tests: the practice site, and nothing else."""

    def __init__(self) -> None:
        super().__init__(Router(Guard(lambda hostname: False), None))

    def send(self, prepared: PreparedRequest, request: Request, seconds: float) -> Awaitable[Response]:
        if not _is_practice(prepared):
            hint = "Record the site with --record, and test with `url` and `replay`."
            raise FetchError("a test on given HTML has no network", hint=hint)
        return super().send(prepared, request, seconds)


def _is_practice(request: PreparedRequest) -> bool:
    return "practice.test" in request.address and f".{request.url.host}".endswith(".practice.test")
