"""The transport that reaches real servers: httpx's interface over aiohttp's connections."""

import asyncio
import os
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.helpers import is_ip_address
from yarl import URL

from aro import urls
from aro.http.errors import FetchError
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest


class _GuardedResolver(AbstractResolver):
    """aiohttp connects to just these addresses, so a second DNS answer cannot get round the guard."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._system = aiohttp.ThreadedResolver()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._system.resolve(host, port, family)
        permitted = self._guard.permitted(host, [result["host"] for result in found])
        return [result for result in found if result["host"] in permitted]

    async def close(self) -> None:
        await self._system.close()


class _Answer(aiohttp.ClientResponse):
    """aiohttp takes a reset for the end of a body that has no stated length. This remembers how it ended."""

    closing: asyncio.Future[None] | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        self.closing = connection.protocol.closed if connection.protocol is not None else None
        if self.closing:
            self.closing.remove_done_callback(_was_reset)
            self.closing.add_done_callback(_was_reset)  # or asyncio complains that no one looked
        return await super().start(connection)

    def is_cut_short(self) -> bool:
        return _was_reset(self.closing) and not {"content-length", "transfer-encoding"} & set(
            map(str.lower, self.headers)
        )


def _was_reset(closing: asyncio.Future[None] | None) -> bool:
    return bool(closing and closing.done() and not closing.cancelled() and closing.exception())


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.content.readany():
                yield chunk
            if isinstance(self._response, _Answer) and self._response.is_cut_short():
                raise ConnectionResetError
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise FetchError("truncated body", "the server stopped before the end", transient=True) from None

    async def aclose(self) -> None:
        self._response.release()


class Wire(httpx.AsyncBaseTransport):
    def __init__(self, guard: Guard, proxy: str | None) -> None:
        self._guard = guard
        self._proxy = proxy
        self._resolver = _GuardedResolver(guard)
        self._routes: dict[str, str | None] = {}
        self._direct = self._session(self._resolver)
        # The user named the proxy, so it may be on a private address; the hosts behind it may not.
        self._proxied = self._session(aiohttp.ThreadedResolver())

    @staticmethod
    def _session(resolver: AbstractResolver) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            response_class=_Answer,
            max_field_size=2**16,
            max_line_size=2**16,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        assert isinstance(request, PreparedRequest)
        origin = urls.origin(request.address)
        try:
            proxy = self._routes[origin] if origin in self._routes else await self._route(origin)
            response = await (self._proxied if proxy else self._direct).request(
                request.method,
                URL(request.address, encoded=True),
                headers=request.fields,
                data=request.body,
                allow_redirects=False,
                proxy=proxy,
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error) from None
        return httpx.Response(response.status, headers=response.raw_headers, stream=_Body(response))

    async def _route(self, origin: str) -> str | None:
        """Find an origin's proxy, and judge the addresses that the resolver will not be asked for."""
        hostname = urls.hostname(origin)
        proxy = self._proxy
        if not proxy and (proxies := getproxies()) and not proxy_bypass(urls.host(origin)):
            proxy = proxies.get(origin.partition(":")[0]) or proxies.get("all")
        if is_ip_address(hostname):
            self._guard.permitted(hostname, [hostname])
        elif proxy:
            with suppress(OSError):  # behind a proxy, names often do not resolve here at all
                await self._resolver.resolve(hostname, 0, socket.AF_UNSPEC)
        if proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        if proxy and not proxy.lower().startswith(("http://", "https://")):
            raise FetchError("unusable proxy", "only http:// and https:// proxies are supported")
        self._routes[origin] = proxy
        return proxy

    async def aclose(self) -> None:
        await asyncio.gather(self._direct.close(), self._proxied.close())


def _explain(error: Exception) -> FetchError:
    """aiohttp's own messages may quote headers and logins, so none is passed on whole."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            detail = getattr(error.certificate_error, "verify_message", "")
            hint = "To trust a certificate authority of your own, name its file in SSL_CERT_FILE."
            return FetchError("TLS certificate not trusted", detail, hint)
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return FetchError("TLS handshake failed", hint="If the server speaks plain HTTP, use http://.")
        case aiohttp.ClientHttpProxyError():
            return FetchError("proxy refused", f"it answered {error.status}", transient=error.status >= 500)
        case aiohttp.ClientProxyConnectionError():
            return FetchError("proxy unreachable", f"{error.host}:{error.port}", transient=True)
        case aiohttp.ClientConnectorDNSError():
            hint = "Check the spelling of the host, and that you are online."
            return FetchError("host not found", error.host, hint, transient=error.errno == socket.EAI_AGAIN)
        case aiohttp.ClientConnectorError():
            refused = isinstance(error.os_error, ConnectionRefusedError)  # Windows gives it another errno
            reason = "connection refused" if refused else "cannot connect"
            detail = os.strerror(error.errno).lower() if error.errno and not refused else ""
            return FetchError(
                reason, detail, "Check the host and port, and that the server is up.", transient=True
            )
        case aiohttp.ClientResponseError():
            return FetchError("bad response", "the server does not speak valid HTTP")
        case ValueError():
            return FetchError("bad URL", "no request can be made for it")
    return FetchError("connection lost", transient=True)
