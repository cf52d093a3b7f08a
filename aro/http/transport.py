"""Where a request goes. From the outside in: recording, replay, cache, plugins, and the wire.

A request that needs none of these layers goes straight to the wire, and httpx is not even imported.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aro.http.errors import FetchError
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.response import Response

if TYPE_CHECKING:
    from aro.http.layers import Layer
    from aro.http.wire import Wire

Wrapper = Callable[["Layer"], "Layer"]


class Network:
    def __init__(
        self,
        guard: Guard,
        proxy: str | None = None,
        *,
        transports: Sequence[Callable[[Any], Any]] = (),
        cache: Wrapper | None = None,
        archives: Sequence[Wrapper] = (),
    ) -> None:
        """`transports` are those of plugins, and `archives` replay or record."""
        self._guard = guard
        self._proxy = proxy
        self._transports = transports
        self._cache = cache
        self._archives = archives
        self._always_layered = bool(transports or archives)
        if self._always_layered:
            self._layers  # noqa: B018 (a bad file or plugin is reported before the first request)

    def send(self, prepared: PreparedRequest, request: Request, seconds: float) -> Awaitable[Response]:
        """One hop, within the limits of time and size. Raises FetchError if there is no response."""
        if self._always_layered or prepared.wants_cache() or prepared.is_practice():
            from aro.http.layers import send_through

            return send_through(self._layers, prepared, request, seconds)
        return self._wire.send(prepared, request, seconds)

    async def close(self) -> None:
        try:
            if "_layers" in vars(self):
                await self._layers.aclose()
        finally:
            if "_wire" in vars(self):
                self._wire.close()

    @cached_property
    def _wire(self) -> "Wire":
        from aro.http.wire import Wire

        return Wire(self._guard, self._proxy)

    @cached_property
    def _layers(self) -> "Layer":
        from aro.http.layers import OptionalCache, Servers

        layer: Layer = Servers(lambda: self._wire)
        if self._transports:
            from aro.http.plugins import PluginTransports

            layer = PluginTransports(layer, self._transports, lambda host: self._wire.routes.judge(host))
        if self._cache:
            layer = OptionalCache(layer, self._cache)
        for wrap in self._archives:
            layer = wrap(layer)
        return layer


class Offline(Network):
    """For tests: a recording, or else the practice site and nothing more."""

    def __init__(self, replayer: "Layer | None" = None) -> None:
        super().__init__(
            Guard(lambda hostname: False), archives=[lambda unused: replayer] if replayer else []
        )

    def send(self, prepared: PreparedRequest, request: Request, seconds: float) -> Awaitable[Response]:
        if not self._archives and not prepared.is_practice():
            hint = "Record the site with --record, and test with `url` and `replay`."
            raise FetchError("a test on given HTML has no network", hint=hint)
        return super().send(prepared, request, seconds)


def preload() -> None:
    """Import the wire now, so that the first request is not slower than the rest."""
    import aro.http.wire  # noqa: F401
