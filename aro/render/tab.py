"""A tab of Chromium, which shows one page after another."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import ValidationError, convert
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
from aro.render.session import Session
from aro.render.settling import TICK, PageState
from aro.settings import Settings

_MONITOR = Path(__file__).with_name("monitor.js").read_text(encoding="utf-8")
_SNAPSHOT = Path(__file__).with_name("snapshot.js").read_text(encoding="utf-8")
# A page may have broken the built-ins that the monitor needs.
_PROBE = """async wasUsed => {
    try { return await __aro.probe(wasUsed) } catch { return { loaded: document.readyState == "complete" } }
}"""
_STILL_CHANGING = (
    "rendered pages that were read while still polling or growing (say what to wait for with wait-for)"
)

_FORESEEN = 5  # seconds within which a timer may still bring what a step looks for

Condition = Callable[[], Awaitable[object]]


class Overdue(FetchError):
    """The timeout ran out."""


class Tab:
    request: Request
    response: Response  # the document that is shown, as it was served

    def __init__(self, client: Client) -> None:
        self.client = client
        self.settings = Settings()
        self.has_ended = False  # it has crashed or was closed
        self._shown = ""  # the URL of the last document
        self._is_running = False  # that document's scripts
        self._was_settled = self._was_cut_short = False
        self._world: int | None = None

    async def open(self, context: BrowserContext, assets: Assets) -> None:
        self.page = await context.new_page()
        self.page.set_default_timeout(0)
        self.page.once("crash", self._ended)
        self.page.once("close", self._ended)
        self.session = await context.new_cdp_session(self.page)
        send = self.session.send
        self._frame = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self.login = Session(self.session, self.client.credentials)
        self.relay = Relay(self.session, self._frame, self.client, assets, self.login)
        await asyncio.gather(
            send("Page.enable"),
            send("Page.addScriptToEvaluateOnNewDocument", {"source": _MONITOR}),
            send(
                "Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}
            ),
            send("Fetch.enable"),
        )

        # Or else Chromium would draw a tab strip and an address bar again for each page.
        window = (await send("Browser.getWindowForTarget"))["windowId"]
        await send("Browser.setWindowBounds", {"windowId": window, "bounds": {"windowState": "fullscreen"}})

    def begin(self, settings: Settings) -> None:
        """Get ready for the next page."""
        self.settings, self._plain = settings, settings.as_served()
        self.relay.answers, self.relay.wants_pictures = [], bool(settings.screenshot)
        self._was_cut_short = self.login.wrote_database = self.login.stored_token = False
        self.renew_limits()

    async def leave(self) -> None:
        """Stop the page, and add what it has changed to the run's session."""
        await self.relay.stop()
        if self._is_running:
            self._is_running = False
            if changes := await self._evaluate("window.__aro?.leave()"):
                await self.login.leave(changes)

    @property
    def shows_page(self) -> bool:
        """False once a navigation has ended at something else, such as JSON or an error status."""
        return is_page(self.request, self.response)

    async def load(self, request: Request, response: Response, fragment: str = "") -> None:
        """Begin to show a response."""
        if response.route:
            fragment = urls.route(self.client.placeholders.reveal(response.url + response.route))
        response.route = self._route(response, fragment)
        self.request, self.response = request, response
        if not self.shows_page:
            self.relay.navigation = None
            return
        # Or else it would be a jump or a reload, or the last page could make requests in another's name.
        is_alike = fragment or response.url == self._shown
        if self._shown and (is_alike or urls.origin(response.url) != urls.origin(self._shown)):
            await self.page.goto("about:blank")
        await self.login.enter(response.url)
        self.relay.serve(request, response, self._plain)
        self._shown, self._world, self._is_running, self._was_settled = response.url, None, True, False
        answer = await self.session.send("Page.navigate", {"url": response.url + fragment})
        if answer.get("errorText") and not self.relay.navigation:
            raise Error(answer["errorText"])

    async def call(self, function: str, argument: object = None) -> Any:
        """Call a JavaScript function, which may be async, in an isolated world.

        That shares the page's DOM, but not the globals that its scripts have redefined.
        """
        if self._world is None:
            # Without a name it would be a new world, and Chromium sets up all the old ones for each page.
            named = {"frameId": self._frame, "worldName": "aro"}
            world = await self.session.send("Page.createIsolatedWorld", named)
            self._world = world["executionContextId"]
        return await self._evaluate(f"({function})({json.dumps(argument)})", contextId=self._world)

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

    async def comes_true(self, condition: Condition) -> bool:
        """Whether something is so, or comes to be before the page has nothing more planned."""
        clock = asyncio.get_running_loop().time
        deadline, is_planned = clock() + min(_FORESEEN, self._seconds_left / 3), True
        while self.shows_page:
            if await condition():
                return True
            if not is_planned:
                break
            page = await self._probe()
            if is_planned := not page or clock() + page.next_timeout < deadline:
                await asyncio.sleep(page.next_timeout if page else 0)
            await self.settle()
        return False

    async def seconds_to_next_timer(self) -> float:
        """Zero if none is due soon."""
        page = await self._probe()
        return page.next_timer if page and page.next_timer < _FORESEEN else 0

    async def snapshot(self) -> Response:
        """The page as it stands."""
        while self.shows_page:
            try:
                html, fragment = await self.call(_SNAPSHOT, self.settings.max_size)
            except Error:
                if not self.relay.navigation:
                    raise
            if not self.relay.navigation:
                return self._rendered(html, fragment)
            await self.settle()
        return self.response

    def renew_limits(self) -> None:
        """Allow what comes next, such as one step, the whole timeout and as many requests as a new page."""
        self._seconds_left = self.settings.timeout
        self.relay.requests = self.relay.pictures = 0

    async def supervise(self, work: Coroutine[Any, Any, Response]) -> Response:
        """Watches from outside, since a page that is stuck or has crashed answers no call."""
        task = asyncio.create_task(work)
        clock = asyncio.get_running_loop().time
        try:
            while self._seconds_left > 0:
                before = clock()
                await asyncio.wait([task], timeout=TICK)
                if self.relay.fault:
                    raise self.relay.fault
                if self.has_ended:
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

    def _ended(self, page: object) -> None:
        self.has_ended = True

    async def _evaluate(self, expression: str, **where: object) -> Any:
        call = {"expression": expression, "returnByValue": True, "awaitPromise": True, **where}
        answer = await self.session.send("Runtime.evaluate", call)
        if "exceptionDetails" in answer:
            raise Error("the page cannot be read")
        return answer["result"].get("value")

    async def _wait(self, until: Condition | None) -> None:
        activity = self.relay.activity
        if until:
            pause = 0.005
            await activity.pause()
            while not (self.relay.navigation or await until()):
                await asyncio.sleep(pause := min(2 * pause, TICK))
                await activity.pause()
        elif not await activity.settle(self._probe):
            self._was_cut_short = True
        self._was_settled = True

    async def _probe(self) -> PageState | None:
        if self.relay.navigation:
            return None
        probe = f"({_PROBE})({json.dumps(self._was_settled)})"
        with suppress(ValidationError):
            return convert(await self._evaluate(probe), PageState)
        return PageState()

    async def _follow(self, navigation: Navigation) -> None:
        """Where a script navigates, the client goes as it would after a redirect."""
        request, response = self.request, self.response
        trail = [*response.redirects, response.url]
        check_trail(trail)
        await self.leave()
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

    def _rendered(self, html: str, fragment: str) -> Rendered:
        relay = self.relay
        rendered = Rendered(self.response, html, [*map(str, relay.misses)])
        asked = self.response.route
        # An app that has taken its route out of the address still shows that view.
        route = self._route(self.response, fragment) if fragment.startswith(("#/", "#!")) else asked
        if route != asked:
            rendered.redirects = [*rendered.redirects, rendered.url + asked]
        rendered.url += route
        rendered.answers = [answer for place in relay.answers for answer in place]
        if self.settings.capture:
            rendered.capture(self.settings.capture)
        rendered.remarks += [BLOCKED] * relay.blocked + [_STILL_CHANGING] * self._was_cut_short
        if len(rendered.content) > self.settings.max_size:
            detail = f"over {self.settings.max_size:,} bytes once rendered"
            raise FetchError("body too large", detail, "Allow more with --max-size.")
        if relay.misses and not self.settings.wait_for:
            vital = [miss for miss in relay.misses if miss.vital]
            if vital or looks_like_shell(html):
                hint = "If the page is complete without it, name something that it shows with wait-for."
                miss = (vital or relay.misses)[0]
                raise FetchError("script or data not loaded", str(miss), hint)
        return rendered

    def _route(self, response: Response, fragment: str) -> str:
        return urls.route(self.client.placeholders.conceal(response.url + fragment)) if fragment else ""

    def _overdue(self) -> AroError:
        css, relay = self.settings.wait_for, self.relay
        causes = [f"after {self.settings.timeout:g} s", *map(str, relay.misses[:3])]
        causes += [f"still waiting for {shorten(url.partition('?')[0], 200)}" for url in relay.pending[:1]]
        if css:
            hint = "Check the selector, or allow more time with --timeout."
            return Overdue(f'wait-for "{shorten(css)}" never matched', "; ".join(causes), hint)
        hint = "Say what to wait for with wait-for, or allow more time with --timeout."
        return Overdue("page never settled", "; ".join(causes), hint)
