"""One crawl, until its frontier is empty."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

from msgspec.structs import replace

from aro import urls
from aro.crawl.admission import Admission
from aro.crawl.failures import failure_of, is_login_redirect, outcome_of
from aro.crawl.outages import Outage, Outages
from aro.crawl.roles import Crew, Handle, Handlers
from aro.crawl.rules import Rules
from aro.crawl.scheduler import Scheduler
from aro.effects import Links
from aro.errors import AroError, FatalError
from aro.html.limits import TooCostly
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Carrier, Request
from aro.http.response import Response
from aro.settings import Settings
from aro.store.frontier import Outcome, Page
from aro.store.once import Once
from aro.store.state import State
from aro.store.work import UnitOfWork

if TYPE_CHECKING:
    from aro.crawl.sitemaps import Seeding

MAX_ACTIVE = 2048
COMMIT_SECONDS = 0.25
_IN_A_WORKER = 16


class Crawler:
    def __init__(
        self,
        state: State,
        client: Client,
        settings: Settings,
        handlers: Handlers,
        crew: Crew | None,
        once: Once | None,
    ) -> None:
        self._crew = crew
        self._state = state
        self._frontier = state.frontier
        self._client = client
        self._settings = settings
        self._handlers = handlers
        self._seeding: Seeding | None = None
        if settings.sitemap:
            from aro.crawl import sitemaps

            self._seeding = sitemaps.Seeding(state, client, settings)
        by_depth = handlers.read_depth or settings.depth is not None
        self._scheduler = Scheduler(self._frontier, by_depth=by_depth)
        self._admission = Admission(state, Rules(settings), self._scheduler.added, once, client.placeholders)
        self._once = once
        self._outages = Outages(state, client, settings)
        self._checking: set[str] = set()  # hosts
        self._owner = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_handlers: set[tuple[str, str]] = set()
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
        self._state.info.reached_max_pages |= self._frontier.skip_queued() > 0
        if self._once:
            self._once.carry_over()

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
                    for host in self._outages.stalled():
                        self._check_soon(host)
            self._end.result()
        finally:
            self._stop()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _dispatch(self) -> None:
        limit = self._settings.max_pages
        room = MAX_ACTIVE if limit is None else min(MAX_ACTIVE, limit - self._handled)
        # More than the host's limit, so that a page in its handler or between retries holds up no request.
        per_host = self._settings.concurrency * 2 + (self._crew.size * _IN_A_WORKER if self._crew else 0)
        while len(self._tasks) < room and (page := self._scheduler.take(per_host)):
            self._tasks.add(asyncio.create_task(self._supervise(self._attend(page))))
        if not self._tasks:
            for host in self._outages.hosts_with_failures():
                self._check_soon(host, idle=True)
        if not self._tasks:
            self._end.set_result(None)

    def _check_soon(self, host: str, *, idle: bool = False) -> None:
        if host not in self._checking:
            self._checking.add(host)
            self._tasks.add(asyncio.create_task(self._supervise(self._check(host, idle=idle))))

    async def _check(self, host: str, *, idle: bool) -> None:
        """Find out whether a host's failures are those of single pages, or of the whole site."""
        outage = await self._outages.check(host, idle=idle)
        if outage and self._must_stop(outage):
            async with self._owner:
                self._frontier.requeue("held")
                self._end.set_exception(outage)
                self._stop()
            return
        for page, outcome in self._outages.release(host):
            await self._handle(page, outcome, None)
        self._checking.remove(host)

    def _must_stop(self, outage: Outage) -> bool:
        """A site that was never reached is left to a script that has other sites or expects failures."""
        if not self._frontier.start_hosts() <= self._outages.down.keys():
            return False
        handlers = self._handlers
        return bool(self._handled) or (
            outage.outcome.transient and handlers.are_the_only_crawl and not handlers.take_failures
        )

    async def _attend(self, page: Page) -> None:
        if not (self._crew and self._crew.size) or (self._seeding and not page.depth):
            await self._visit(page, None, None)
        elif not await self._crew.attend(page, self._visit):
            await self._handle(
                page, Outcome("failed", "it keeps crashing or hanging workers", cause="lost"), None
            )
        self._scheduler.done(page)

    async def _supervise(self, work: Awaitable[None]) -> None:
        try:
            await work
            self._tasks.discard(asyncio.current_task())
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
        if outage := self._outages.down.get(page.host):
            await self._fail(page, outage.for_other_pages)
            return
        self._client.placeholders.trust(page.url)
        targets: list[str] = []

        def admit(target: str) -> None:
            targets.append(target)
            self._admission.admit_redirect(page, target)

        accept = tuple(page.accept.split(",")) if page.accept else ()
        try:
            response = await self._client.fetch(
                Request(page.url, accept=accept, admit=admit, carrier=carrier), self._settings
            )
        except FetchError as error:
            outcome = outcome_of(error, page.url, targets)
            await (self._skip(page, outcome) if outcome.fate == "skipped" else self._fail(page, outcome))
            return
        if failure := failure_of(response):
            await self._fail(page, failure)
            return
        self._outages.answered(page.host)
        final = urls.key(response.url) if response.redirects else page.key
        if self._seeding and not page.depth and (read := self._seeding.as_sitemap(response)):
            async with self._owner:
                self._settle(page, read, response, UnitOfWork(self._state, exclusive=False, page=page.id))
            return
        identity = (final, page.kind)
        self._redirected = self._redirected or bool(response.redirects)
        if self._redirected and (identity in self._in_handlers or self._frontier.is_handled(*identity)):
            async with self._owner:
                self._frontier.set_status(page.id, Outcome("redirected", None, response.url))
            return
        self._in_handlers.add(identity)
        try:
            await self._handle(page, Outcome("handled", status=response.status), response, handle)
        finally:
            self._in_handlers.remove(identity)

    async def _fail(self, page: Page, outcome: Outcome) -> None:
        if not self._outages.hold(page, outcome):
            await self._handle(page, outcome, None)
            return
        async with self._owner:
            self._frontier.set_status(page.id, Outcome("held"))
        if self._outages.is_due(page.host):
            self._check_soon(page.host)

    async def _skip(self, page: Page, outcome: Outcome) -> None:
        async with self._owner:
            if self._frontier.accept_of(page.id) != page.accept:  # since it left the queue
                self._scheduler.added(page.host, page.depth)
            else:
                self._frontier.set_status(page.id, outcome)

    async def _handle(
        self, page: Page, outcome: Outcome, response: Response | None, handle: Handle | None = None
    ) -> None:
        work = UnitOfWork(self._state, exclusive=self._handlers.read_state, page=page.id, kind=page.kind)
        if not work.exclusive:
            outcome = await self._run_handlers(page, outcome, response, work, handle)
        async with self._owner:
            if work.exclusive:
                outcome = await self._run_handlers(page, outcome, response, work)
            self._settle(page, outcome, response, work)

    async def _run_handlers(
        self,
        page: Page,
        outcome: Outcome,
        response: Response | None,
        work: UnitOfWork,
        handle: Handle | None = None,
    ) -> Outcome:
        try:
            if response:
                await (handle or self._handlers.page)(page, response, work)
            elif not is_login_redirect(outcome):
                await self._handlers.failure(page, outcome, work)
                outcome = replace(outcome, taken=self._handlers.take_failures)
            work.write_files()
        except FatalError:
            raise
        except AroError as error:
            work.discard()
            if isinstance(error, TooCostly) and response:  # the page is at fault, not the script
                refusal = Outcome(
                    "failed", "HTML too costly to parse", error.message, outcome.status, cause="lost"
                )
                return await self._run_handlers(page, refusal, None, work)
            self._handlers.raised(page, error)
            place = f"{error.span.source.name}:{error.span.line}" if error.span else "writing a file"
            after = f", after {outcome.reason}" if outcome.reason else ""
            return Outcome("raised", f"error at {place}{after}", error.message, outcome.status, cause="lost")
        return outcome

    def _settle(self, page: Page, outcome: Outcome, response: Response | None, work: UnitOfWork) -> None:
        """A page's effects and its mark go into the same transaction."""
        conceal = self._client.placeholders.conceal_all
        work.effects.unfollowed = [replace(miss, keys=conceal(miss.keys)) for miss in work.effects.unfollowed]
        work.keep()
        settled = page.id
        if response and response.redirects and (key := urls.key(response.url)) != page.key:
            settled = self._frontier.redirect(page, key, response.url, urls.host(key))
            if not page.depth:
                self._admission.start_at(key)
        self._frontier.set_status(settled, outcome)
        self._handled += outcome.fate in ("handled", "raised")
        for links in work.effects.links:
            self._admission.admit(links, page.depth + 1, settled)
