"""One request from start to end: robots.txt, pacing, retries, redirects hop by hop, and limits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from aro import urls
from aro.extras import require
from aro.http import compression, robots
from aro.http.credentials import Credentials
from aro.http.errors import TRANSIENT_STATUSES, FetchError
from aro.http.pacing import Host, Recorded
from aro.http.prepared import PreparedRequest
from aro.http.redirects import check_trail, next_address, redirected
from aro.http.request import MAX_URL_LENGTH, Request
from aro.http.response import Response
from aro.http.transport import Network
from aro.placeholders import Placeholders
from aro.render.blocklist import blocklist
from aro.settings import Settings

if TYPE_CHECKING:
    from aro.render.browser import Browser

MAX_CONNECTIONS = 512
_IDEMPOTENT = ("GET", "HEAD", "PUT", "DELETE", "OPTIONS")


class Client:
    def __init__(
        self,
        network: Network,
        first_headers: Mapping[str, str],
        placeholders: Placeholders | None = None,
        *,
        live: bool = True,
    ) -> None:
        """With no `live` server, nothing waits."""
        self.credentials = Credentials(first_headers, placeholders)
        self.placeholders = self.credentials.placeholders
        self.live = live
        self._network = network
        self._hosts: defaultdict[str, Host] = defaultdict(Host if live else Recorded)
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)
        self.robots = robots.Robots(self._fetch_robots)

    @cached_property
    def _browser(self) -> "Browser":
        require("playwright.async_api", "browser", "rendering")
        from aro.render.browser import Browser

        return Browser(self)

    async def close(self) -> None:
        if "_browser" in self.__dict__:
            await self._browser.close()
        await self._network.close()

    async def fetch(self, ask: Request, settings: Settings) -> Response:
        """The final response, whatever its status. Raises FetchError if there is none."""
        if settings.blacklist_file:
            blocklist(settings.blacklist_file)  # a bad file is an error even if no page comes to need it
        if self.placeholders:  # a worker knows a response only by the URL that it requested
            ask = replace(ask, url=self.placeholders.conceal(ask.url), carrier=None)
        first, redirects = ask, list[str]()
        seconds = settings.timeout
        while True:
            if len(ask.url) > MAX_URL_LENGTH * 16:
                raise FetchError("URL too long", f"over {MAX_URL_LENGTH * 16} characters")
            origin = urls.origin(ask.url)
            host = self._hosts[urls.host(origin)]
            if settings.robots and (ask.method in ("GET", "HEAD") or ask.initiator):
                host.crawl_delay = await self.robots.admit(
                    self.placeholders.reveal(ask.url), origin, settings
                )
            response, spent = await self._retry(ask, origin, host, settings, seconds)
            target = next_address(ask, response) if ask.follow else None
            if target is None:
                response.redirects = redirects
                if settings.cache_ttl and first.method == "GET" and response.wall:  # it may have gone since
                    return await self.fetch(first, replace(settings, cache=True, cache_ttl=None))
                if settings.changes_pages and is_page(ask, response):
                    return await self._as_shown(ask, response, settings)
                return response
            redirects.append(ask.url)
            check_trail(redirects)
            seconds -= spent
            ask = redirected(ask, response.status, self.placeholders.conceal(urls.redact(target)))

    async def _as_shown(self, ask: Request, response: Response, settings: Settings) -> Response:
        if settings.render or settings.wait_for:
            origin = urls.origin(response.url)
            response = await self._browser.render(ask, response, settings)
            if urls.origin(response.url) != origin:
                ask = replace(ask, headers={})
        if (settings.javascript or settings.iframes) and is_page(ask, response):
            from aro.render.inline_frames import complete

            await complete(self, ask, response, settings)
        return response

    def failing_hosts(self) -> dict[str, float]:
        """The hosts whose last requests all failed, and since when."""
        return {name: host.failing_since for name, host in self._hosts.items() if host.failing_since}

    def is_paced(self, url: str, settings: Settings) -> bool:
        """Whether requests to this URL's host wait for a delay."""
        return bool(settings.delay or self._hosts[urls.host(url)].crawl_delay)

    async def _fetch_robots(self, url: str, settings: Settings) -> Response:
        ask = Request(url, cut_at=robots.MAX_BYTES, refresh=False)
        return await self.fetch(ask, replace(settings, robots=False))

    async def _retry(
        self, ask: Request, origin: str, host: Host, settings: Settings, seconds: float
    ) -> tuple[Response, float]:
        """One hop, tried again after a passing fault. Gives the response and the time that it took."""
        retries = settings.retries if ask.method in _IDEMPOTENT else 0
        attempt = 0
        while True:
            started = await host.enter(settings, urgent=ask.urgent)
            try:
                async with self._connections:
                    sent = time.monotonic()
                    response = await self._exchange(ask, origin, settings, seconds)
                host.record(started, failed=response.status in TRANSIENT_STATUSES)
                if response.status in (429, 503):
                    host.slow_down(started, response.fields.get("retry-after"))
                else:
                    host.recover()
                if attempt == retries or response.status not in TRANSIENT_STATUSES or host.is_closed():
                    return response, time.monotonic() - sent
            except FetchError as error:
                host.record(started, failed=error.transient)
                if error.transient:
                    host.record_failure(started)
                if attempt == retries or not error.transient:
                    raise
            finally:
                host.leave()
            await host.back_off(attempt)
            attempt += 1

    async def _exchange(self, ask: Request, origin: str, settings: Settings, seconds: float) -> Response:
        headers = {
            "User-Agent": settings.user_agent,
            "Accept": "*/*",
            "Accept-Encoding": compression.ACCEPTED,
        }
        trusted = ask.initiator in (None, origin)
        headers |= self.credentials.headers(ask.url, origin, ask.headers) if trusted else ask.headers
        request = PreparedRequest(ask.method, self.placeholders.reveal(ask.url), headers, ask.body, settings)
        carrier = ask.carrier or self._network.send
        response = await carrier(request, ask, seconds)
        for cookie in response.cookies if trusted else ():
            self.credentials.receive(ask.url, cookie)
        return response


def is_page(ask: Request, response: Response) -> bool:
    return (
        response.status == 200 and response.is_html and ask.method != "HEAD" and not (ask.sink or ask.cut_at)
    )
