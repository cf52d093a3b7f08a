"""Where requests go: to the practice site, or to the wire."""

import httpx

from aro.net.guard import Guard
from aro.net.outgoing import Outgoing


class Router(httpx.AsyncBaseTransport):
    def __init__(self, guard: Guard, proxy: str | None) -> None:
        self._guard = guard
        self._proxy = proxy
        self._wire: httpx.AsyncBaseTransport | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        assert isinstance(request, Outgoing)
        if "practice.test" in request.address and f".{request.url.host}".endswith(".practice.test"):
            from aro.practice import respond

            return await httpx.MockTransport(respond).handle_async_request(request)
        if self._wire is None:
            from aro.net.wire import Wire

            self._wire = Wire(self._guard, self._proxy)
        return await self._wire.handle_async_request(request)

    async def aclose(self) -> None:
        if self._wire:
            await self._wire.aclose()
