"""The fetch stage: robots.txt, pacing, credentials and retries, for each hop of a request's redirects."""

import asyncio
import time
from collections.abc import Awaitable, Mapping

from msgspec.structs import replace

from aro import urls
from aro.http import compression, robots
from aro.http.credentials import Credentials
from aro.http.errors import TRANSIENT_STATUSES, FetchError
from aro.http.pacing import (
    FIRST_PAUSE,
    MAX_WAIT,
    NO_ANSWER,
    NO_VERDICT,
    Limits,
    Pacer,
    Pacing,
    retry_after_seconds,
)
from aro.http.prepared import PreparedRequest
from aro.http.redirects import check_trail, next_address, redirected, referer
from aro.http.request import MAX_URL_LENGTH, Request
from aro.http.response import Response
from aro.http.transport import Network
from aro.placeholders import Placeholders
from aro.settings import Settings

_IDEMPOTENT = ("GET", "HEAD", "PUT", "DELETE", "OPTIONS")
_MAX_PAUSE = 30


class Client:
    """A worker's client gets its credentials, its turns and its robots.txt files from the owner's."""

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
        self.pacer: Pacing = Pacer(live=live)
        self.robots = robots.Robots(self._download_robots)
        self.live = live
        self._network = network

    @property
    def placeholders(self) -> Placeholders:
        return self.credentials.placeholders

    async def close(self) -> None:
        await self._network.close()

    async def fetch(self, request: Request, settings: Settings) -> Response:
        """The final response, whatever its status. Raises FetchError if there is none."""
        secrets = self.credentials.placeholders
        if secrets:
            request = replace(request, url=secrets.conceal(request.url))
        first, redirects, seconds, route = request, [], settings.timeout, ""
        if "#" in request.url:
            request, route = replace(request, url=urls.defragment(request.url)), urls.route(request.url)
        while True:
            response, seconds = await self._hop(request, settings, seconds)
            if not request.follow or (target := next_address(request, response)) is None:
                break
            redirects.append(request.url)
            check_trail(redirects)
            if settings.cache_ttl and request.method not in ("GET", "HEAD"):  # it leads to its own result
                settings = replace(settings, cache=True, cache_ttl=None)
            target = secrets.conceal(urls.redact(target))
            request = redirected(request, response.status, target)
            route = urls.route(target) if "#" in target else route
        response.redirects = redirects
        if route:
            response.route = route
        if settings.cache_ttl and first.method == "GET" and response.wall:  # it may have gone since
            return await self.fetch(first, replace(settings, cache=True, cache_ttl=None))
        return response

    def is_paced(self, url: str, settings: Settings) -> bool:
        """Whether requests to this URL's host wait for a delay."""
        return bool(settings.delay) or self.pacer.is_paced(urls.host(url))

    async def _hop(self, request: Request, settings: Settings, seconds: float) -> tuple[Response, float]:
        """One URL, retried after a transient failure. Gives the response and the seconds that are left."""
        if len(request.url) > MAX_URL_LENGTH * 16:
            raise FetchError("URL too long", f"over {MAX_URL_LENGTH * 16} characters")
        url = self.credentials.placeholders.reveal(request.url)
        host = urls.host(url)
        origin = f"{url.partition(':')[0]}://{host}"
        crawl_delay = None
        if settings.robots and (request.method in ("GET", "HEAD") or request.initiator or request.only_reads):
            file = self.robots.known(origin) or await self.robots.read(origin, settings)
            crawl_delay = robots.admit(file, url, settings.user_agent)
        limits = Limits(settings.concurrency, settings.delay, crawl_delay, request.urgent)
        retries = settings.retries if request.method in _IDEMPOTENT or request.only_reads else 0
        has_credentials = request.initiator in (None, origin)
        attempt = 0
        while True:
            turn = await self.pacer.acquire(host, limits)
            sent, status, wait = time.monotonic(), NO_VERDICT, 0.0
            try:
                own = request.headers
                if has_credentials:
                    own = self.credentials.headers(request.url, origin, own)
                headers = {
                    "User-Agent": settings.user_agent,
                    "Accept": "*/*",
                    "Accept-Encoding": compression.ACCEPTED,
                    **own,
                }
                if request.referrer and "Referer" not in own and (page := referer(request.referrer, origin)):
                    headers["Referer"] = page
                prepared = PreparedRequest(
                    request.method, url, headers, request.body, settings, settings.proxy
                )
                response = await self._network.send(prepared, request, seconds)
                for cookie in response.cookies if has_credentials else ():
                    self.credentials.receive(request.url, cookie)
                if (status := response.status) in (429, 503):
                    wait = retry_after_seconds(response.fields.get("retry-after"))
                if status not in TRANSIENT_STATUSES or attempt == retries or wait > MAX_WAIT:
                    return response, seconds - (time.monotonic() - sent)
            except FetchError as error:
                status = NO_ANSWER if error.transient else NO_VERDICT
                if attempt == retries or not error.transient:
                    raise
            finally:
                self.pacer.release(turn, status, wait)
            await self._back_off(attempt)
            attempt += 1

    async def _back_off(self, attempt: int) -> None:
        from random import uniform

        if self.live:
            await asyncio.sleep(min(FIRST_PAUSE * 2**attempt, _MAX_PAUSE) * uniform(1, 2))

    def _download_robots(self, origin: str, settings: Settings) -> Awaitable[robots.RobotsFile]:
        request = Request(f"{origin}/robots.txt", cut_at=robots.MAX_BYTES, refresh=False)
        return robots.parsed(self.fetch(request, replace(settings, robots=False)))
