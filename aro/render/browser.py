"""Pages as Chromium shows them, once their scripts have run."""

import asyncio
import gc
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Browser as Process
from playwright.async_api import BrowserContext, Error

from aro.errors import AroError
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.http.response import Response
from aro.render.assets import Assets
from aro.render.chromium import PATIENCE, Chromium, first_line
from aro.render.steps.context import StepContext
from aro.render.steps.runner import StepRunner
from aro.render.tab import Tab
from aro.settings import Settings

MAX_TABS = 4
_PAGES_PER_TAB = 50  # a bound on whatever Chromium and Playwright keep of old pages
_PAGES_PER_COLLECTION = 10  # a tab that is never idle keeps the documents that it has left
# Playwright keeps a request and a response for each page that a tab has shown. Once the tab is closed they
# are cyclic garbage, but so old that Python would not look at them for thousands of pages.
_PAGES_PER_PYTHON_COLLECTION = 100


@dataclass
class _Window:
    """A tab in a context of its own, so that pages that are open at once do not disturb each other."""

    process: Process
    context: BrowserContext
    tab: Tab
    made_with: tuple[object, ...]  # what a context cannot change later
    pages: int = 0


class Browser:
    def __init__(self, client: Client, step_context: StepContext, *, shows_images: bool) -> None:
        self._client = client
        self._step_context = step_context
        self._chromium = Chromium(shows_images=shows_images)
        self._assets = Assets(client)
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._idle: list[_Window] = []
        self._pages = 0

    async def close(self) -> None:
        await self._chromium.close()

    async def render(self, request: Request, response: Response, settings: Settings) -> Response:
        async with self._tabs:
            self._pages += 1
            if self._pages % _PAGES_PER_PYTHON_COLLECTION == 0:
                gc.collect()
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
        window = await self._window(process, settings)
        tab, is_sound = window.tab, False
        try:
            tab.begin(settings)
            steps = StepRunner(tab, request, self._step_context)
            async with steps.explaining_failures():
                page = await tab.supervise(_read(tab, steps, request, response))
            with suppress(Exception):  # the page has been read, even if it now hangs
                async with asyncio.timeout(PATIENCE):
                    await tab.leave()
                    if (window.pages + 1) % _PAGES_PER_COLLECTION == 0:
                        await tab.session.send("HeapProfiler.collectGarbage")
                is_sound = True
            # Storage is not saved, so a resumed run must repeat this request.
            page.logged_in |= tab.login.stored_token
            # Exporting is slow, so it is left to the requests that may be logins.
            if tab.login.wrote_database and (page.logged_in or not (request.admit or request.referrer)):
                with suppress(Error, TimeoutError):  # not every value can be exported
                    await asyncio.wait_for(self._keep_databases(window.context), PATIENCE)
            return page
        finally:
            window.pages += 1
            if is_sound and not tab.relay.fault and window.pages < _PAGES_PER_TAB:
                self._idle.append(window)
            else:
                await _close(window.context)

    async def _window(self, process: Process, settings: Settings) -> _Window:
        databases = self._client.credentials.storage.databases
        made_with = (settings.user_agent, databases)
        while self._idle:
            window = self._idle.pop()
            if window.process is process:
                if window.made_with == made_with and not window.tab.has_ended:
                    return window
                await _close(window.context)
        origins = [{"origin": at, "localStorage": [], "indexedDB": kept} for at, kept in databases.items()]
        state: Any = {"cookies": [], "origins": origins} if origins else None
        async with asyncio.timeout(PATIENCE):
            context = await process.new_context(
                user_agent=settings.user_agent,
                service_workers="block",
                accept_downloads=False,
                storage_state=state,
            )
        try:
            tab = Tab(self._client)
            await asyncio.wait_for(tab.open(context, self._assets), PATIENCE)
        except BaseException:
            await _close(context)
            raise
        return _Window(process, context, tab, made_with)

    async def _keep_databases(self, context: BrowserContext) -> None:
        state: Any = await context.storage_state(indexed_db=True)
        for kept in state["origins"]:
            if "indexedDB" in kept:
                self._client.credentials.store_databases(kept["origin"], kept["indexedDB"])


async def _close(context: BrowserContext) -> None:
    with suppress(Exception):
        await asyncio.wait_for(context.close(), PATIENCE)


async def _read(tab: Tab, steps: StepRunner, request: Request, response: Response) -> Response:
    await tab.load(request, response)
    return await steps.read()
