"""One crawl, until its frontier is empty."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING

from aro import urls
from aro.crawl.admission import Admission
from aro.crawl.roles import Crew, Handle, Handlers
from aro.crawl.rules import Rules
from aro.crawl.scheduler import Scheduler
from aro.diagnostics import AroError
from aro.effects import Links
from aro.files import Halt
from aro.html.limits import TooCostly
from aro.net.ask import Ask, Carrier
from aro.net.client import Client
from aro.net.errors import Declined, FetchError, HeldBack
from aro.net.response import Response
from aro.settings import Settings
from aro.store.frontier import Outcome, Page
from aro.store.state import State
from aro.store.work import Work

if TYPE_CHECKING:
    from aro.crawl.seeding import Seeding

MAX_ACTIVE = 2048
COMMIT_SECONDS = 0.25
_IN_A_WORKER = 16


class Crawler:
    def __init__(
        self, state: State, client: Client, settings: Settings, handlers: Handlers, crew: Crew | None
    ) -> None:
        self._crew = crew
        self._state = state
        self._frontier = state.frontier
        self._client = client
        self._settings = settings
        self._handlers = handlers
        self._seeding: Seeding | None = None
        if settings.sitemap:
            from aro.crawl import seeding

            self._seeding = seeding.Seeding(state, client, settings)
        by_depth = handlers.read_depth or settings.depth is not None
        self._scheduler = Scheduler(self._frontier, by_depth=by_depth)
        self._admission = Admission(state, Rules(settings), self._scheduler.added)
        self._owner = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_handlers: set[tuple[str, str]] = set()
        self._held: AroError | None = None
        self._redirected = False  # only a redirect can bring a page up twice
        self._end: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._handled = self._frontier.handled_in(state.phase)

    async def run(self, starts: Links, commit: Callable[[], None]) -> None:
        keys = [urls.key(url) for url in starts.urls]
        if self._state.phase > 1 and not self._frontier.starts(self._state.phase):
            again = sum(self._frontier.is_handled(key, starts.kind) for key in keys)
            self._state.count_notes(["start URLs that an earlier Crawl had already handled"] * again)
        self._admission.admit(starts, 0, None)
        for key in keys + self._frontier.starts(self._state.phase):
            self._admission.start_at(key)
        commit()
        if self._seeding:
            await self._drain_sitemaps(self._seeding, starts, commit)
        await self._drain(commit)
        self._frontier.skip_queued("max-pages was reached")

    async def _drain_sitemaps(self, seeding: "Seeding", starts: Links, commit: Callable[[], None]) -> None:
        """Start URLs go first, to settle the scope. Pages at depth 2 wait: a sitemap may list them."""
        self._scheduler.stay_within(0)
        await self._drain(commit)
        self._scheduler.stay_within(1)
        async with aclosing(seeding.steps(starts, self._admission)) as steps:
            async for _ in steps:
                commit()
                if self._handled == self._settings.max_pages:
                    self._state.count_notes(["sitemap walks that stopped because max-pages was reached"])
                    break
                await self._drain(commit)
        self._scheduler.stay_within(None)

    async def _drain(self, commit: Callable[[], None]) -> None:
        """Handle pages until the scheduler has none to give."""
        self._end = asyncio.get_running_loop().create_future()
        try:
            self._dispatch()
            while not self._end.done():
                await asyncio.wait([self._end], timeout=COMMIT_SECONDS)
                if not self._end.done():
                    async with self._owner:
                        if not self._end.done():
                            commit()
            self._end.result()
        finally:
            self._stop()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._held:
            commit()
            raise Halt(self._held.message, "Run the same command later to carry on.")

    def _dispatch(self) -> None:
        limit = self._settings.max_pages
        room = MAX_ACTIVE if limit is None else min(MAX_ACTIVE, limit - self._handled)
        # More than the host's limit, so that a page in its handler or between retries holds up no request.
        per_host = self._settings.concurrency * 2 + (self._crew.size * _IN_A_WORKER if self._crew else 0)
        while len(self._tasks) < room and not self._held and (page := self._scheduler.take(per_host)):
            self._tasks.add(asyncio.create_task(self._attend(page)))
        if not self._tasks:
            self._end.set_result(None)

    async def _attend(self, page: Page) -> None:
        try:
            if not (self._crew and self._crew.size) or (self._seeding and not page.depth):
                await self._visit(page, None, None)
            elif not await self._crew.attend(page, self._visit):
                await self._handle(page, Outcome("failed", "it keeps crashing or hanging workers"), None)
            self._tasks.discard(asyncio.current_task())
            self._scheduler.done(page)
            if not self._end.done():
                self._dispatch()
        except Exception as error:
            if not self._end.done():
                self._end.set_exception(error)
            self._stop()

    def _stop(self) -> None:
        """At once: after a fault, no other page may touch the state."""
        self._end.cancel()
        for task in self._tasks:
            task.cancel()

    async def _visit(self, page: Page, carrier: Carrier | None, handle: Handle | None) -> None:
        accept = tuple(page.accept.split(",")) if page.accept else ()
        ask = Ask(
            page.url, accept=accept, admit=partial(self._admission.admit_redirect, page), carrier=carrier
        )
        try:
            response = await self._client.fetch(ask, self._settings)
        except Declined as declined:
            await self._skip(page, declined)
            return
        except FetchError as error:
            if isinstance(error, HeldBack) and self._is_the_site(page):
                self._held = error.at(page.url)
                return
            await self._handle(page, Outcome("failed", error.reason, error.detail, hint=error.hint), None)
            return
        if not response.ok:
            await self._handle(page, Outcome("failed", f"HTTP {response.status}", "", response.status), None)
            return
        final = urls.key(response.url) if response.redirects else page.key
        if self._seeding and not page.depth and (read := self._seeding.as_sitemap(response)):
            async with self._owner:
                self._settle(page, read, response, Work(self._state, alone=False, page=page.id))
            return
        identity = (final, page.kind)
        self._redirected = self._redirected or bool(response.redirects)
        if self._redirected and (identity in self._in_handlers or self._frontier.is_handled(*identity)):
            async with self._owner:
                self._frontier.settle(page.id, Outcome("redirected", None, response.url))
            return
        self._in_handlers.add(identity)
        try:
            await self._handle(page, Outcome("handled", status=response.status), response, handle)
        finally:
            self._in_handlers.remove(identity)

    def _is_the_site(self, page: Page) -> bool:
        """Whether the crawl is well into this host and has no other. Then it should wait, not fail each
        page.
        """
        return self._scheduler.hosts == 1 and self._frontier.has_handled(urls.origin(page.key))

    async def _skip(self, page: Page, why: Declined) -> None:
        async with self._owner:
            if self._frontier.accept_of(page.id) != page.accept:  # since it left the queue
                self._scheduler.added(page.host, page.depth)
            else:
                self._frontier.settle(page.id, Outcome("skipped", why.reason, why.detail, hint=why.hint))

    async def _handle(
        self, page: Page, outcome: Outcome, response: Response | None, handle: Handle | None = None
    ) -> None:
        work = Work(self._state, alone=self._handlers.read_state, page=page.id)
        if not work.alone:
            outcome = await self._run_handlers(page, outcome, response, work, handle)
        async with self._owner:
            if work.alone:
                outcome = await self._run_handlers(page, outcome, response, work)
            self._settle(page, outcome, response, work)

    async def _run_handlers(
        self,
        page: Page,
        outcome: Outcome,
        response: Response | None,
        work: Work,
        handle: Handle | None = None,
    ) -> Outcome:
        try:
            if response:
                await (handle or self._handlers.page)(page, response, work)
            else:
                await self._handlers.failure(page, outcome, work)
            work.write_files()
        except Halt:
            raise
        except AroError as error:
            work.discard()
            if isinstance(error, TooCostly) and response:  # the page is at fault, not the script
                refusal = Outcome("failed", "HTML too costly to parse", error.message, outcome.status)
                return await self._run_handlers(page, refusal, None, work)
            self._handlers.raised(page, error)
            place = f"{error.span.source.name}:{error.span.line}" if error.span else "writing a file"
            after = f", after {outcome.reason}" if outcome.reason else ""
            return Outcome("raised", f"error at {place}{after}", error.message, outcome.status)
        return outcome

    def _settle(self, page: Page, outcome: Outcome, response: Response | None, work: Work) -> None:
        """A page's effects and its mark go into the same transaction."""
        work.keep()
        settled = page.id
        if response and response.redirects and (key := urls.key(response.url)) != page.key:
            settled = self._frontier.redirect(page.id, key, response.url, urls.host(key))
            if not page.depth:
                self._admission.start_at(key)
        self._frontier.settle(settled, outcome)
        self._handled += outcome.fate in ("handled", "raised")
        for links in work.effects.links:
            self._admission.admit(links, page.depth + 1, settled)
