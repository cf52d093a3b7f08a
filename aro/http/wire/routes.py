"""How each origin is reached: at which addresses, or through which proxy."""

import asyncio
import ipaddress
import os
import socket
import sys
import time
from contextlib import suppress

from msgspec import Struct

from aro import urls
from aro.http.errors import FetchError, Skipped, timed_out
from aro.http.guard import Guard
from aro.http.prepared import PreparedRequest

_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")
_KEEP_SECONDS = 300
_MAX_ROUTES = 10_000


class Route(Struct, frozen=True):
    hostname: str
    proxy: str  # empty for none
    pinned: str  # the addresses of a name, in the form of CURLOPT_RESOLVE; empty for none
    secure: bool
    expires: float


class Routes:
    def __init__(self, guard: Guard, proxy: str | None) -> None:
        self._guard = guard
        self._proxy = proxy
        self._routes: dict[tuple[str, str | None], Route] = {}
        self._system_proxies = _system_proxies()

    def known(self, request: PreparedRequest) -> Route | None:
        route = self._routes.get(_key(request))
        return route if route and route.expires > time.monotonic() else None

    async def find(self, request: PreparedRequest, seconds: float) -> Route:
        url = request.address
        hostname, secure, pinned = urls.hostname(url), url.startswith("https:"), ""
        proxy = _usable(request.proxy or self._proxy or self._system_proxy(url))
        try:
            async with asyncio.timeout(seconds):
                addresses = await (self.judge(hostname) if proxy else self._resolve(hostname))
        except TimeoutError:
            raise timed_out(request.settings.timeout) from None
        if addresses and addresses != [hostname]:
            port = urls.parts(url).get("port", 443 if secure else 80)
            pinned = f"{hostname}:{port}:" + ",".join(f"[{ip}]" if ":" in ip else ip for ip in addresses)
        if len(self._routes) >= _MAX_ROUTES:
            self._routes.clear()
        route = Route(hostname, proxy, pinned, secure, time.monotonic() + _KEEP_SECONDS)
        self._routes[_key(request)] = route
        return route

    async def judge(self, hostname: str) -> list[str]:
        """Apply the guard to a host that something else connects to, by what its name resolves to here."""
        if self._guard.trusts(hostname):
            return []
        try:
            return await self._resolve(hostname)
        except Skipped:
            raise
        except FetchError:  # behind a proxy, names often do not resolve here at all
            return []

    async def _resolve(self, hostname: str) -> list[str]:
        """The permitted addresses. libcurl's resolver would not say whether a failure is temporary."""
        if _ip_address(hostname):
            return self._guard.permitted(hostname, [hostname])
        try:
            found = await asyncio.get_running_loop().getaddrinfo(hostname, 0, type=socket.SOCK_STREAM)
        except UnicodeError:
            raise FetchError("bad URL", "no request can be made for it") from None
        except OSError as error:
            hint = "Check the spelling of the host, and that you are online."
            temporary = error.errno == socket.EAI_AGAIN
            raise FetchError("host not found", hostname, hint, transient=temporary) from None
        return self._guard.permitted(hostname, list(dict.fromkeys(str(entry[4][0]) for entry in found)))

    def _system_proxy(self, url: str) -> str:
        proxies = self._system_proxies
        proxy = proxies.get(url.partition(":")[0]) or proxies.get("all")
        return proxy if proxy and not _is_exempt(url, proxies.get("no", "")) else ""


def _key(request: PreparedRequest) -> tuple[str, str | None]:
    url = request.address
    return url[: url.index("/", len("https://"))], request.proxy


def _system_proxies() -> dict[str, str]:
    if sys.platform == "linux" and not any(name.lower().endswith("_proxy") for name in os.environ):
        return {}  # saves a slow import
    from urllib.request import getproxies

    return getproxies()


def _is_exempt(url: str, no_proxy: str) -> bool:
    from urllib.request import proxy_bypass

    if address := _ip_address(urls.hostname(url)):
        for entry in no_proxy.split(","):
            with suppress(ValueError):
                if address in ipaddress.ip_network(entry.strip(), strict=False):
                    return True
    return bool(proxy_bypass(urls.host(url)))


def _usable(proxy: str) -> str:
    if proxy and "://" not in proxy:
        return f"http://{proxy}"
    if proxy and proxy.partition(":")[0].lower() not in _PROXY_SCHEMES:
        raise FetchError("unusable proxy", f"its scheme is none of {', '.join(_PROXY_SCHEMES)}")
    return proxy


def _ip_address(hostname: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(hostname)
    return None
