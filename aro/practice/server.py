"""The practice site on loopback ports, for a browser."""

import errno
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
from aiohttp import web

from aro.errors import UsageError
from aro.practice import market
from aro.practice.links import NEIGHBOUR_HOST
from aro.practice.routes import respond

_LOOPBACK = "127.0.0.1"


@asynccontextmanager
async def serving(port: int) -> AsyncIterator[tuple[str, str]]:
    """Gives the origins of the site and of its neighbour, which has a port of its own."""
    # Refuse a mistake in either variable now, and not with each page.
    market.day()
    market.trouble()
    with _listen(port) as own, _listen(0) as other:
        site, neighbour = (f"http://{_LOOPBACK}:{each.getsockname()[1]}" for each in (own, other))

        async def answer(request: web.BaseRequest) -> web.Response:
            home = site.replace(_LOOPBACK, "localhost") if request.host.startswith("localhost:") else site
            is_home = request.get_extra_info("sockname") == own.getsockname()
            url = httpx.URL(home if is_home else f"https://{NEIGHBOUR_HOST}")
            try:
                url = url.copy_with(raw_path=request.rel_url.raw_path_qs.encode("ascii"))
            except (httpx.InvalidURL, UnicodeError):
                raise web.HTTPBadRequest from None
            content = await request.read()
            reply = respond(httpx.Request(request.method, url, headers=request.raw_headers, content=content))
            # No browser can reach the names that only aro answers to.
            body = reply.content.replace(b"https://practice.test", home.encode())
            body = body.replace(f"https://{NEIGHBOUR_HOST}".encode(), neighbour.encode())
            headers = [
                pair for pair in reply.headers.multi_items() if pair[0] not in ("content-length", "etag")
            ]
            return web.Response(status=reply.status_code, headers=headers, body=body)

        # A malformed request has its 400, and need not be logged.
        quiet = logging.Logger("practice", logging.CRITICAL)
        runner = web.ServerRunner(web.Server(answer, logger=quiet), shutdown_timeout=0.2)
        await runner.setup()
        try:
            for each in (own, other):
                await web.SockSite(runner, each).start()
            yield site, neighbour
        finally:
            await runner.cleanup()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = (
            "another program is using it"
            if error.errno == errno.EADDRINUSE
            else os.strerror(error.errno or 0).lower()
        )
        hint = "Choose another with --port N, or any free one with --port 0."
        raise UsageError(f"cannot listen on port {port}: {cause}", hint) from None
