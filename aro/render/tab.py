"""One page in Chromium, from its first document until it is read."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from msgspec.structs import replace
from playwright.async_api import BrowserContext, Error

from aro import urls
from aro.errors import AroError, shorten
from aro.html.shell import looks_like_shell
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.redirects import check_trail
from aro.http.request import Request, is_page
from aro.http.response import Response
from aro.render.assets import Assets
from aro.render.blocklist import BLOCKED
from aro.render.relay import Navigation, Relay
from aro.render.rendered import Rendered
from aro.settings import Settings

_TICK = 0.05
_QUIET_TICKS = 10
_SNAPSHOT = """limit => {
    document.querySelectorAll("noscript").forEach(element => element.remove());
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    const html = doctype + (document.documentElement?.outerHTML ?? "");
    return html.slice(0, limit + 1).toWellFormed();
}"""


Condition = Callable[[], Awaitable[object]]


class Tab:
    request: Request
    response: Response  # the document that is shown, as it was served

    def __init__(self, client: Client, settings: Settings) -> None:
        self.client = client
        self.settings = settings
        self._plain = settings.as_served()
        self._seconds_left = settings.timeout

    async def open(self, context: BrowserContext, assets: Assets) -> None:
        self.page = await context.new_page()
        self.page.set_default_timeout(0)
        self.session = await context.new_cdp_session(self.page)
        self._frame = (await self.session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self.relay = Relay(self.session, self._frame, self.client, assets, self._plain)
        await self.session.send("Fetch.enable")
        await self._enter_world()

    @property
    def shows_page(self) -> bool:
        """False once a navigation has ended at something else, such as JSON or an error status."""
        return is_page(self.request, self.response)

    async def load(self, request: Request, response: Response, fragment: str = "") -> None:
        """Begin to show a response."""
        self.request, self.response = request, response
        self.relay.serve(request, response)
        if not self.shows_page:
            return
        try:
            await self.page.goto(response.url + fragment, wait_until="commit")
            await self._enter_world()
        except Error:
            if not self.relay.navigation:
                raise

    async def call(self, function: str, argument: object = None) -> Any:
        """Call a JavaScript function, which may be async, in an isolated world.

        That shares the page's DOM, but not the globals that its scripts have redefined.
        """
        call = {"expression": f"({function})({json.dumps(argument)})", "contextId": self._world}
        answer = await self.session.send(
            "Runtime.evaluate", call | {"returnByValue": True, "awaitPromise": True}
        )
        if "exceptionDetails" in answer:
            raise Error("the page cannot be read")
        return answer["result"].get("value")

    async def settle(self, until: Condition | None = None) -> None:
        """Wait until the page has finished reacting, or else for a condition. Navigations are followed."""
        while self.shows_page:
            try:
                await self._wait(until)
            except Error:
                if not self.relay.navigation:
                    raise
            if not self.relay.navigation:
                return
            await self._follow(self.relay.navigation)

    async def snapshot(self) -> Response:
        """The page as it stands."""
        while self.shows_page:
            try:
                html = await self.call(_SNAPSHOT, self.settings.max_size)
            except Error:
                if not self.relay.navigation:
                    raise
            if not self.relay.navigation:
                return self._rendered(html)
            await self.settle()
        return self.response

    def renew_limits(self) -> None:
        """Allow what comes next, such as one step, the whole timeout and as many requests as a new page."""
        self._seconds_left = self.settings.timeout
        self.relay.requests = 0

    async def supervise(self, work: Coroutine[Any, Any, Response]) -> Response:
        """Watches from outside, since a page that is stuck or has crashed answers no call."""
        ended = asyncio.Event()
        self.page.once("crash", lambda _: ended.set())
        self.page.once("close", lambda _: ended.set())
        task = asyncio.create_task(work)
        clock = asyncio.get_running_loop().time
        try:
            while self._seconds_left > 0:
                before = clock()
                await asyncio.wait([task], timeout=_TICK)
                if self.relay.fault:
                    raise self.relay.fault
                if ended.is_set():
                    raise Error("the tab crashed")
                if task.done():
                    return task.result()
                # Time spent waiting for a host's delay does not count toward the timeout.
                if not any(self.client.is_paced(url, self.settings) for url in self.relay.pending):
                    self._seconds_left -= clock() - before
            raise self._overdue()
        finally:
            task.cancel()
            await asyncio.gather(task, self.relay.stop(), return_exceptions=True)

    async def _wait(self, until: Condition | None) -> None:
        relay = self.relay
        quiet = 0
        while quiet < _QUIET_TICKS and not relay.navigation:
            before = relay.requests
            await asyncio.sleep(_TICK)
            if until:
                if await until():
                    return
                continue
            ready = await self.call('() => document.readyState == "complete"')
            quiet = quiet + 1 if ready and not relay.pending and relay.requests == before else 0

    async def _follow(self, navigation: Navigation) -> None:
        """Where a script navigates, the client goes as it would after a redirect."""
        request, response = self.request, self.response
        trail = [*response.redirects, response.url]
        check_trail(trail)
        await self.relay.stop()
        await self.page.goto("about:blank")
        onward, fragment = navigation
        if request.admit and onward.url != response.url:
            request.admit(onward.url)
        # A form that is posted elsewhere must not act in the user's name there.
        initiator = None if onward.method == "GET" else onward.initiator
        onward = replace(onward, accept=request.accept, admit=request.admit, follow=True, initiator=initiator)
        self.relay.pending.append(onward.url)
        arrived = await self.client.fetch(onward, self._plain)
        self.relay.pending.remove(onward.url)
        if urls.origin(arrived.url) != urls.origin(response.url):
            request = replace(request, headers={})
        arrived.redirects = trail + arrived.redirects
        await self.load(request, arrived, fragment)

    def _rendered(self, html: str) -> Rendered:
        relay = self.relay
        rendered = Rendered(self.response, html, [*map(str, relay.misses)])
        rendered.remarks += [BLOCKED] * relay.blocked
        if len(rendered.content) > self.settings.max_size:
            detail = f"over {self.settings.max_size:,} bytes once rendered"
            raise FetchError("body too large", detail, "Allow more with --max-size.")
        if relay.misses and not self.settings.wait_for:
            vital = [miss for miss in relay.misses if miss.vital]
            if vital or looks_like_shell(html):
                hint = "If the page is whole without it, name something that it shows with wait-for."
                miss = (vital or relay.misses)[0]
                raise FetchError("script or data not loaded", str(miss), hint)
        return rendered

    def _overdue(self) -> AroError:
        css, relay = self.settings.wait_for, self.relay
        causes = [f"after {self.settings.timeout:g} s", *map(str, relay.misses[:3])]
        causes += [f"still waiting for {shorten(url.partition('?')[0], 200)}" for url in relay.pending[:1]]
        if css:
            hint = "Check the selector, or allow more time with --timeout."
            return FetchError(f'wait-for "{shorten(css)}" never matched', "; ".join(causes), hint)
        hint = "Say what to wait for with wait-for, or allow more time with --timeout."
        return FetchError("page never settled", "; ".join(causes), hint)

    async def _enter_world(self) -> None:
        world = await self.session.send("Page.createIsolatedWorld", {"frameId": self._frame})
        self._world = world["executionContextId"]
