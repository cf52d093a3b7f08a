"""Pages as Chromium shows them, once their scripts have run."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Browser as Process
from playwright.async_api import BrowserContext, Error

from aro import urls
from aro.errors import AroError, FatalError, shorten
from aro.html.shell import looks_like_shell
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.redirects import check_trail
from aro.http.request import Request, is_page
from aro.http.response import Response
from aro.render.assets import Assets
from aro.render.blocklist import BLOCKED
from aro.render.chromium import PATIENCE, Chromium, first_line
from aro.render.relay import Navigation, Relay
from aro.settings import Settings

MAX_TABS = 4
_TICK = 0.05
_QUIET_TICKS = 10  # counted, not timed, so that a busy page or machine is not taken for a quiet one

_IS_SELECTOR = "css => { try { document.querySelector(css); return true } catch { return false } }"
_IS_READY = """css => css
    ? document.readyState != "loading" && !!document.querySelector(css)
    : document.readyState == "complete" """
_SNAPSHOT = """limit => {
    document.querySelectorAll("noscript").forEach(element => element.remove());
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    const html = doctype + (document.documentElement?.outerHTML ?? "");
    return html.slice(0, limit + 1).toWellFormed();
}"""


class Rendered(Response):
    names = (*Response.names, "missed")  # type: ignore[assignment]

    def __init__(self, source: Response, html: str, missed: list[str]) -> None:
        # The URL stays the one that was fetched, whatever a script has put in the address bar.
        super().__init__(source.url, source.status, [(b"content-type", b"text/html; charset=utf-8")])
        self.fields = source.fields
        self.content = html.encode()
        self.redirects = source.redirects
        self.missed = missed
        self.remarks = ["requests that a rendered page missed (see <response: missed>)"] * len(missed)


class Browser:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._chromium = Chromium()
        self._assets = Assets(client)
        self._tabs = asyncio.Semaphore(MAX_TABS)

    async def close(self) -> None:
        await self._chromium.close()

    async def render(self, request: Request, response: Response, settings: Settings) -> Response:
        async with self._tabs:
            # A browser's crash takes every open page with it, so each gets a second try.
            for _ in range(2):
                process = await self._chromium.running()
                try:
                    return await self._visit(process, request, response, settings)
                except AroError:
                    raise
                except Exception as error:  # a dead driver raises no narrower type
                    if await self._chromium.survived(process):
                        raise FetchError("cannot render", first_line(error) or "no answer") from None
            raise FetchError("browser crashed")

    async def _visit(
        self, process: Process, request: Request, response: Response, settings: Settings
    ) -> Response:
        # A new context for each page, so that pages share no storage.
        async with asyncio.timeout(PATIENCE):
            context = await process.new_context(
                user_agent=settings.user_agent, service_workers="block", accept_downloads=False
            )
        try:
            tab = _Tab(self._client, settings)
            await asyncio.wait_for(tab.open(context, self._assets), PATIENCE)
            return await tab.visit(request, response)
        finally:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), PATIENCE)


class _Tab:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._plain = settings.as_served()

    async def open(self, context: BrowserContext, assets: Assets) -> None:
        self._page = await context.new_page()
        self._page.set_default_timeout(0)
        self._session = await context.new_cdp_session(self._page)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._relay = Relay(self._session, self._frame, self._client, assets, self._plain)
        await self._session.send("Fetch.enable")
        await self._check_selector()

    async def visit(self, request: Request, response: Response) -> Response:
        ended = asyncio.Event()
        self._page.once("crash", lambda _: ended.set())
        self._page.once("close", lambda _: ended.set())
        work = asyncio.create_task(self._follow(request, response))
        try:
            return await self._supervise(work, ended)
        finally:
            work.cancel()
            await asyncio.gather(work, self._relay.stop(), return_exceptions=True)

    async def _check_selector(self) -> None:
        if css := self._settings.wait_for:
            await self._enter_world()
            if not await self._call(_IS_SELECTOR, css):
                hint = 'The browser reads it, so write plain CSS such as "article.book", not XPath.'
                raise FatalError(f'wait-for: "{shorten(css)}" is no CSS selector', hint)

    async def _supervise(self, work: asyncio.Task[Response], ended: asyncio.Event) -> Response:
        """Watches from outside, since a page that is stuck or has crashed answers no call."""
        clock = asyncio.get_running_loop().time
        left = self._settings.timeout
        while left > 0:
            before = clock()
            await asyncio.wait([work], timeout=_TICK)
            if self._relay.fault:
                raise self._relay.fault
            if ended.is_set():
                raise Error("the tab crashed")
            if work.done():
                return work.result()
            # Time spent waiting for a host's delay does not count toward the timeout.
            if not any(self._client.is_paced(url, self._settings) for url in self._relay.pending):
                left -= clock() - before
        raise self._overdue()

    async def _follow(self, request: Request, response: Response) -> Response:
        """Where a script navigates, the client goes as it would after a redirect."""
        fragment = ""
        while is_page(request, response):
            self._relay.serve(request, response)
            shown = await self._show(response, fragment)
            if isinstance(shown, Response):
                return shown
            trail = [*response.redirects, response.url]
            check_trail(trail)
            await self._relay.stop()
            await self._page.goto("about:blank")
            onward, fragment = shown
            if request.admit and onward.url != response.url:
                request.admit(onward.url)
            # A form that is posted elsewhere must not act in the user's name there.
            initiator = None if onward.method == "GET" else onward.initiator
            onward = replace(
                onward, accept=request.accept, admit=request.admit, follow=True, initiator=initiator
            )
            self._relay.pending.append(onward.url)
            arrived = await self._client.fetch(onward, self._plain)
            self._relay.pending.remove(onward.url)
            if urls.origin(arrived.url) != urls.origin(response.url):
                request = replace(request, headers={})
            arrived.redirects = trail + arrived.redirects
            response = arrived
        return response

    async def _show(self, response: Response, fragment: str) -> Response | Navigation:
        relay = self._relay
        try:
            await self._page.goto(response.url + fragment, wait_until="commit")
            await self._enter_world()
            await self._settle()
            html = await self._call(_SNAPSHOT, self._settings.max_size)
        except Error:
            if not relay.navigation:
                raise
        if relay.navigation:
            return relay.navigation
        rendered = Rendered(response, html, [*map(str, relay.misses)])
        rendered.remarks += [BLOCKED] * relay.blocked
        if len(rendered.content) > self._settings.max_size:
            detail = f"over {self._settings.max_size:,} bytes once rendered"
            raise FetchError("body too large", detail, "Allow more with --max-size.")
        if relay.misses and not self._settings.wait_for:
            vital = [miss for miss in relay.misses if miss.vital]
            if vital or looks_like_shell(html):
                hint = "If the page is whole without it, name something that it shows with wait-for."
                miss = (vital or relay.misses)[0]
                raise FetchError("script or data not loaded", str(miss), hint)
        return rendered

    async def _settle(self) -> None:
        relay, css = self._relay, self._settings.wait_for
        quiet = 0
        while quiet < _QUIET_TICKS and not relay.navigation:
            before = relay.requests
            await asyncio.sleep(_TICK)
            ready = await self._call(_IS_READY, css)
            if ready and css:
                return
            quiet = quiet + 1 if ready and not relay.pending and relay.requests == before else 0

    def _overdue(self) -> AroError:
        css, relay = self._settings.wait_for, self._relay
        causes = [f"after {self._settings.timeout:g} s", *map(str, relay.misses[:3])]
        causes += [f"still waiting for {shorten(url.partition('?')[0], 200)}" for url in relay.pending[:1]]
        if css:
            hint = "Check the selector, or allow more time with --timeout."
            return FetchError(f'wait-for "{shorten(css)}" never matched', "; ".join(causes), hint)
        hint = "Say what to wait for with wait-for, or allow more time with --timeout."
        return FetchError("page never settled", "; ".join(causes), hint)

    async def _enter_world(self) -> None:
        """An isolated world shares the page's DOM, but not the globals that its scripts have redefined."""
        world = await self._session.send("Page.createIsolatedWorld", {"frameId": self._frame})
        self._world = world["executionContextId"]

    async def _call(self, function: str, argument: object) -> Any:
        call = {"expression": f"({function})({json.dumps(argument)})", "contextId": self._world}
        answer = await self._session.send("Runtime.evaluate", call | {"returnByValue": True})
        if "exceptionDetails" in answer:
            raise Error("the page cannot be read")
        return answer["result"]["value"]
