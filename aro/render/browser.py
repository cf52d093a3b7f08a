"""Pages as Chromium shows them, once their scripts have run."""

import asyncio
from contextlib import suppress

from playwright.async_api import Browser as Process

from aro.errors import AroError, FatalError, shorten
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.http.response import Response
from aro.render.assets import Assets
from aro.render.chromium import PATIENCE, Chromium, first_line
from aro.render.tab import Tab
from aro.settings import Settings

MAX_TABS = 4

_IS_SELECTOR = "css => { try { document.querySelector(css); return true } catch { return false } }"
_MATCHES = """css => document.readyState != "loading" && !!document.querySelector(css)"""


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
            tab = Tab(self._client, settings)
            await asyncio.wait_for(tab.open(context, self._assets), PATIENCE)
            return await tab.supervise(_read(tab, request, response))
        finally:
            with suppress(Exception):
                await asyncio.wait_for(context.close(), PATIENCE)


async def _read(tab: Tab, request: Request, response: Response) -> Response:
    css = tab.settings.wait_for
    if css and not await tab.call(_IS_SELECTOR, css):
        hint = 'The browser reads it, so write plain CSS such as "article.book", not XPath.'
        raise FatalError(f'wait-for: "{shorten(css)}" is no CSS selector', hint)
    await tab.load(request, response)
    await tab.settle((lambda: tab.call(_MATCHES, css)) if css else None)
    # Steps run here.
    return await tab.snapshot()
