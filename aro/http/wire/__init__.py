"""Connections to real servers, made by libcurl."""

import time

from aro.http.errors import FetchError
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest
from aro.http.reader import ResponseReader
from aro.http.request import Request
from aro.http.response import Response
from aro.http.wire.multi import open_multi
from aro.http.wire.routes import Routes
from aro.http.wire.transfer import Receiver, Transfer


class Wire:
    def __init__(self, guard: Guard, proxy: str | None) -> None:
        """`proxy` is for the requests that name none of their own."""
        self.routes = Routes(guard, proxy)
        self._guard = guard
        self._multi = open_multi()
        self._idle: list[Transfer] = []

    async def send(self, prepared: PreparedRequest, request: Request, seconds: float) -> Response:
        reader = ResponseReader(request, prepared.settings.max_size)
        try:
            await self.transfer(prepared, reader, seconds)
        except FetchError as error:
            return reader.fail(error)
        return reader.finish()

    async def transfer(self, request: PreparedRequest, receiver: Receiver, seconds: float) -> None:
        """Send the request, and pass the response to `receiver` as it arrives."""
        if not (route := self.routes.known(request)):
            started = time.monotonic()
            route = await self.routes.find(request, seconds)
            seconds -= time.monotonic() - started
        transfer = self._idle.pop() if self._idle else Transfer(self._guard, self._multi)
        try:
            transfer.conclude(await transfer.start(request, route, receiver, seconds))
        finally:
            transfer.release()
            self._idle.append(transfer)

    def close(self) -> None:
        self._multi.close()
        while self._idle:
            self._idle.pop().close()
