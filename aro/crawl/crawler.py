"""The owner's side of one crawl: leases pages to executors and commits their results, until none is left."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

from msgspec import Struct

from aro import urls
from aro.crawl.admission import Admission
from aro.crawl.commit import Committer
from aro.crawl.executors import Executor, share_out
from aro.crawl.outages import Outage, Outages
from aro.crawl.pipeline import Pipeline, Result, Stages
from aro.crawl.plan import Plan
from aro.crawl.queued import moved_key
from aro.crawl.rules import Rules
from aro.crawl.scheduler import Scheduler
from aro.crawl.start_steps import READ_AS_START, StartsWithSteps
from aro.crawl.twins import Twins
from aro.effects import Links
from aro.errors import AroError
from aro.store.frontier import Outcome, Page, PageStatus
from aro.store.once import Once
from aro.store.state import State
from aro.trusted import TrustedInputs

if TYPE_CHECKING:
    from aro.crawl.sitemaps import SitemapSeeder
    from aro.crawl.workers.pool import WorkerPool

MAX_LEASED = 4096
COMMIT_SECONDS = 0.25
_LONGEST_COMMIT_SECONDS = 5
_SYNC_SHARE = 0.03  # of a crawl's time, at most
_TICK = 0.02


class Script(Struct, frozen=True):
    """What the owner needs of the script, besides its handlers."""

    once: Once | None
    trusted: TrustedInputs
    takes_failures: bool  # it has a CrawlFailure Handler
    has_other_crawls: bool
    commit: Callable[[], None]
    blame: Callable[[Page, Outcome, AroError], Outcome]  # reports an error, and gives the page's outcome
    say: Callable[[str], None]
    must_wait: Callable[[], bool] | None = None  # for whoever reads the records as they come


class Crawler:
    def __init__(
        self, state: State, stages: Stages, script: Script, plan: Plan, pool: "WorkerPool | None"
    ) -> None:
        settings, secrets = stages.settings, stages.client.placeholders
        self.rules = Rules(settings)
        self._state = state
        self._stages = stages
        self._script = script
        self._pool = pool
        self._local_only = False
        self._scheduler = Scheduler(state.frontier, by_depth=bool(plan.by_depth))
        self._admission = Admission(state, self.rules, self._scheduler, script.once, secrets)
        self._committer = Committer(
            state, self._admission, self._scheduler, secrets, script.trusted, script.blame, script.say
        )
        self._twins = Twins(state.frontier)
        self._starts = StartsWithSteps([], "", {})
        self._outages = Outages(state, stages)
        # A handler that reads what others have stored or written must not overtake their commits.
        self._pipeline = Pipeline(stages, self.rules, _LocalOwner(self), batched=not plan.sees_other_pages)
        self.local = Executor(self._pipeline)
        self._leased: dict[int, Page] = {}
        self._claims: dict[int, tuple[str, str]] = {}  # the key and kind that each redirected page has taken
        self._yielded: dict[int, list[Page]] = {}  # by leased page, those whose redirects led to it
        self._arrived: deque[tuple[Executor, list[Result]]] = deque()
        self._checks: dict[str, asyncio.Task[None]] = {}  # by host
        self._commit_due = 0.0
        self._end: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self, starts: list[Links]) -> None:
        """The first of `starts` has what the whole crawl carries."""
        state, kind = self._state, starts[0].kind
        keys = [urls.key(url) + links.identity for links in starts for url in links.urls]
        if state.phase > 1 and not state.frontier.starts(state.phase):
            again = sum(state.frontier.is_handled(key, kind) for key in keys)
            state.notes.add(["start URLs that an earlier Crawl had already handled"] * again)
        for links in starts:
            self._admission.add(links, 0)
        self._admission.flush()
        queued = state.frontier.starts(state.phase)
        self._starts = StartsWithSteps(queued, kind, state.info.steps_led_to)
        for key in keys + queued + state.info.led_to.get(state.phase, []):
            self._widen_scope(key.partition("#")[0])
        self._script.commit()
        try:
            if self._stages.settings.sitemap:
                from aro.crawl.sitemaps import SitemapSeeder

                seeder = SitemapSeeder(state, self._stages.client, self._stages.settings)
                every_url = [url for links in starts for url in links.urls]
                await self._seed(seeder, Links(kind, every_url, carry=starts[0].carry))
            elif self._starts:  # they go first, to settle where they lead
                self._scheduler.stay_within(0)
                await self._drain()
                self._scheduler.stay_within(None)
            await self._drain()
            while self._script.takes_failures and await self._report_broken_links():
                await self._drain()  # the handler may have queued pages
        finally:
            self._outages.close()
        state.info.reached_max_pages |= state.frontier.skip_queued() > 0
        if self._script.once:
            self._script.once.carry_over()

    def receive(self, executor: Executor, results: list[Result]) -> None:
        self._arrived.append((executor, results))
        self.advance()

    def advance(self) -> None:
        """Commit the results that have arrived, and lease more pages."""
        # While a handler's savepoint is open, its rollback would take other pages' effects with it.
        if self._end.done() or self._state.is_reserved:
            return
        try:
            while self._arrived:
                self._commit(*self._arrived.popleft())
            could_lease = self._lease()
            if time.monotonic() >= self._commit_due:
                self._checkpoint()
                for host in self._outages.stalled():
                    self._start_check(host)
            if could_lease and not (self._leased or self._checks):
                for host in self._outages.hosts_with_failures():
                    self._start_check(host, idle=True)
                if not self._checks:
                    self._end.set_result(None)
        except Exception as error:
            self.abort(error)

    def claim(self, page: int, url: str) -> bool:
        """A page is handled once for each final URL, however many redirects lead there."""
        redirected, key = self._leased[page], urls.key(url)
        # A start with a body or steps keeps its own row, so where it led is noted for a resume.
        if not redirected.depth and urls.sent_part(redirected.key):
            self._starts.note_move(redirected.key, key)
            if self._widen_scope(key):
                self._state.info.led_to.setdefault(self._state.phase, []).append(key)
            return True
        identity, frontier = (moved_key(redirected, url), redirected.kind), self._state.frontier
        if not redirected.depth:
            self._widen_scope(key)
        self._claims.pop(page, None)  # an attempt on a worker that was lost
        row = frontier.id_of(*identity)
        is_on_its_way = row in self._leased and row not in self._claims
        if is_on_its_way:
            self._yielded.setdefault(row, []).append(redirected)
        is_taken = is_on_its_way or identity in self._claims.values() or frontier.is_handled(*identity)
        is_taken |= self._starts.include(*identity)
        self._claims[page] = ("", "") if is_taken else identity
        return not is_taken

    def claim_content(self, page: int, url: str, digest: bytes) -> str | None:
        return self._twins.claim(self._leased[page], url, digest)

    def abort(self, error: Exception) -> None:
        if not self._end.done():
            self._end.set_exception(error)
        self._pipeline.cancel()  # at once: after an error, no other page may touch the state

    def _checkpoint(self) -> None:
        """A commit waits for the pages' files, so a slow disk gets fewer."""
        started = time.monotonic()
        self._script.commit()
        spacing = min(self._state.disk.sync_seconds / _SYNC_SHARE, _LONGEST_COMMIT_SECONDS)
        self._commit_due = started + max(COMMIT_SECONDS, spacing) + self._state.disk.sync_seconds

    def _widen_scope(self, key: str) -> bool:
        """Each worker has a copy of the rules."""
        if is_wider := self.rules.start_at(key):
            self._admission.seen.clear()
            for executor in (self.local, *(self._pool.executors if self._pool else ())):
                executor.target.widen_scope(key)
        return is_wider

    async def _seed(self, seeder: "SitemapSeeder", starts: Links) -> None:
        """Start URLs go first, to settle the scope. Pages at depth 2 wait: a sitemap may list them."""
        self._local_only, self._pipeline.inspect = True, seeder.as_sitemap
        self._scheduler.stay_within(0)
        await self._drain()
        self._local_only, self._pipeline.inspect = False, None
        self._scheduler.stay_within(1)
        async with aclosing(seeder.steps(starts, self._admission)) as steps:
            async for _ in steps:
                self._script.commit()
                if self._committer.handled == self._stages.settings.max_pages:
                    self._state.notes.add(["sitemap walks that stopped because max-pages was reached"])
                    break
                await self._drain()
        self._scheduler.stay_within(None)

    async def _report_broken_links(self) -> bool:
        """Says whether there were any."""
        found = False
        for link, outcome in self._state.links.broken():
            result = await self._stages.handlers.handle_failure(link, outcome)
            self._committer.commit([link], [result])
            found = True
            if time.monotonic() >= self._commit_due:
                self._checkpoint()
                await asyncio.sleep(0)  # for Ctrl-C
        return found

    async def _drain(self) -> None:
        """Runs until the scheduler has no page left."""
        self._end = asyncio.get_running_loop().create_future()
        self._commit_due = time.monotonic() + COMMIT_SECONDS
        try:
            while not self._end.done():
                if self._pool and not self._local_only:
                    self._pool.tick(self._pipeline.busy_seconds, self._state.frontier.has_queued)
                self.advance()
                await asyncio.wait([self._end], timeout=_TICK)
            self._end.result()
        finally:
            self._end.cancel()
            for check in self._checks.values():
                check.cancel()
            await asyncio.gather(*self._pipeline.cancel(), *self._checks.values(), return_exceptions=True)

    def _lease(self) -> bool:
        """False if there is no executor to lease to, as while workers start, or if the crawl must wait."""
        if self._script.must_wait and self._script.must_wait():
            return False
        settings = self._stages.settings
        executors = self._pool.available(self.local) if self._pool and not self._local_only else [self.local]
        self._pipeline.is_shared = len(executors) > 1
        most = (
            min(MAX_LEASED, settings.max_pages - self._committer.handled)
            if settings.max_pages
            else MAX_LEASED
        )
        lookahead = sum(executor.lookahead for executor in executors) // max(1, self._scheduler.hosts)
        per_host = max(2 * settings.concurrency, len(executors)) + lookahead
        while executors and (room := most - len(self._leased)) > 0:
            if not (pages := self._scheduler.take(room, per_host)):
                break
            pages = self._twins.marked(pages)
            if self._claims:
                pages = self._without_claimed(pages)
            if self._starts:
                pages = self._without_starts(pages)
            for page in pages:
                self._leased[page.id] = page
            if pages:
                share_out(pages[0].host, pages, executors)
        for executor in executors:
            executor.send()
        return bool(executors)

    def _without_claimed(self, pages: list[Page]) -> list[Page]:
        """Drops the pages that a redirect has reached, since they are being handled already."""
        claimed = set(self._claims.values())
        duplicates = [page for page in pages if (page.key, page.kind) in claimed]
        return self._without(pages, duplicates, "redirected", None)

    def _without_starts(self, pages: list[Page]) -> list[Page]:
        duplicates = [page for page in pages if page.depth and self._starts.include(page.key, page.kind)]
        return self._without(pages, duplicates, "skipped", READ_AS_START)

    def _without(
        self, pages: list[Page], duplicates: list[Page], status: PageStatus, reason: str | None
    ) -> list[Page]:
        for page in duplicates:
            self._state.frontier.set_status(page.id, Outcome(status, reason, page.url))
        self._scheduler.done(duplicates)
        left_out = {page.id for page in duplicates}
        return [page for page in pages if page.id not in left_out]

    def _commit(self, executor: Executor, results: list[Result]) -> None:
        pages = executor.take_back([result.page for result in results])
        final_failures = self._outages.sort(pages, results)
        kept, rejected = self._committer.commit(pages, results)
        if kept or rejected:
            executor.target.confirm(kept, rejected)
        self._scheduler.done(pages)
        for page in pages:
            del self._leased[page.id]
            self._twins.release(page.id)
        for page in pages if self._claims else ():
            self._claims.pop(page.id, None)
        self._handle_failures(final_failures)
        self._requeue_yielded()
        for host in self._outages.due():
            self._start_check(host)

    def _requeue_yielded(self) -> None:
        """A page may fail when asked for directly, yet open through a redirect, as one that sets a cookie."""
        frontier = self._state.frontier
        for row in [row for row in self._yielded if row not in self._leased]:
            target = frontier.page(row)
            if frontier.is_handled(target.key, target.kind):
                del self._yielded[row]
            elif not any(page.id in self._leased for page in self._yielded[row]):
                for page in self._yielded.pop(row):
                    frontier.set_status(page.id, Outcome("queued"))
                    self._scheduler.added(page.host, page.depth)

    def _handle_failures(self, failures: list[tuple[Page, Outcome]]) -> None:
        # While a failure was held, a redirect may have reached its page.
        is_handled = self._state.frontier.is_handled
        failures = [(page, outcome) for page, outcome in failures if not is_handled(page.key, page.kind)]
        for page, _ in failures:
            self._leased[page.id] = page
            self._scheduler.resume(page)
            self.local.add(page.host, [page], send=False)
        self._pipeline.submit_failures(failures)

    def _start_check(self, host: str, *, idle: bool = False) -> None:
        if host not in self._checks:
            self._checks[host] = asyncio.create_task(self._check(host, idle=idle))

    async def _check(self, host: str, *, idle: bool) -> None:
        """Find out whether a host's failures are those of single pages, or of the whole site."""
        try:
            outage = await self._outages.check(host, idle=idle)
            while self._state.is_reserved:
                await asyncio.sleep(_TICK)
            if outage and self._must_stop(outage):
                self._state.frontier.requeue("held")
                raise outage
            self._handle_failures(self._outages.release(host))
        except Exception as error:
            self.abort(error)
        del self._checks[host]
        self.advance()

    def _must_stop(self, outage: Outage) -> bool:
        """A site that was never reached is left to a script that has other sites or expects failures."""
        if not self._outages.all_start_hosts_down():
            return False
        script = self._script
        return bool(self._committer.handled) or (
            outage.outcome.transient and not (script.has_other_crawls or script.takes_failures)
        )


class _LocalOwner:
    """The crawler, as its own pipeline sees it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.abort: Callable[[Exception], None] = crawler.abort

    def receive(self, results: list[Result]) -> None:
        self._crawler.receive(self._crawler.local, results)

    async def claim(self, page: int, url: str) -> bool:
        return self._crawler.claim(page, url)

    async def claim_content(self, page: int, url: str, digest: bytes) -> str | None:
        return self._crawler.claim_content(page, url, digest)
