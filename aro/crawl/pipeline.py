"""The stages that a leased page goes through: fetch, render, handle.

The owner and each worker have a pipeline. It is given pages in batches, and gives back their results in
batches. It writes nothing itself.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from aro import urls
from aro.crawl.allocator import keep_freed_memory
from aro.crawl.failures import failure_of, outcome_of
from aro.crawl.queued import moved_key, request_for
from aro.crawl.rules import Rules
from aro.crawl.seen import SeenLinks
from aro.crawl.traps import Traps
from aro.crawl.twins import SAME_PAGE, digest_of
from aro.effects import Effects, Links
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.response import Response
from aro.render.renderer import Renderer
from aro.settings import Settings
from aro.steps import split_key
from aro.store.frontier import Outcome, Page

_BATCH_SECONDS = 0.05
_LONG_TURN = 0.2


class Result(Struct, array_like=True, gc=False):
    page: int
    outcome: Outcome | None = None  # None for the usual one: handled, with status 200
    effects: Effects | None = None  # None if no handler has run
    url: str | None = None  # where its redirects led
    digest: bytes | None = None  # of a page that may have a twin


class Handlers(Protocol):
    """The script, as far as a crawl knows it."""

    async def handle(self, page: Page, response: Response) -> Result: ...

    async def handle_failure(self, page: Page, outcome: Outcome) -> Result: ...


class Owner(Protocol):
    """What a pipeline needs of the process that has the frontier."""

    def receive(self, results: list[Result]) -> None: ...

    def claim(self, page: int, url: str) -> Awaitable[bool]:
        """Whether a page that was redirected to `url` is the one to handle it."""

    def claim_content(self, page: int, url: str, digest: bytes) -> Awaitable[str | None]:
        """The URL of the page's twin, if that is the one to be handled."""

    def abort(self, error: Exception) -> None: ...


class Stages(Struct, frozen=True):
    client: Client
    renderer: Renderer
    handlers: Handlers
    settings: Settings


class _Queue:
    """One host's leased pages, and the number of tasks that work through them."""

    __slots__ = ("listings", "pages", "tasks")

    def __init__(self) -> None:
        self.listings: deque[Page] = deque()  # these go first
        self.pages: deque[Page] = deque()
        self.tasks = 0


class Pipeline:
    def __init__(self, stages: Stages, rules: Rules, owner: Owner, *, batched: bool = True) -> None:
        """Unless `batched`, each result is delivered before the next handler runs."""
        keep_freed_memory()
        self.seen = SeenLinks()
        self.rules = rules
        self.busy_seconds = 0.0  # spent in turns of the event loop in which handlers ran
        self.inspect: Callable[[Page, Response], Outcome | None] | None = (
            None  # may keep a page from handlers
        )
        self.is_shared = False  # other pipelines work on the same crawl, so pages come in no fixed order
        self._listing_kinds: set[str] = set()  # those that have led to new pages while it was shared
        self._traps = Traps()
        self._stages = stages
        self._owner = owner
        self._batched = batched
        self._queues: dict[str, _Queue] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_hand = 0
        self._results: list[Result] = []
        self._timer: asyncio.TimerHandle | None = None
        self._unconfirmed: dict[int, list[tuple[Links, int]]] = {}  # by page
        self._busy_since: list[float] = []  # if a handler has run in this turn of the event loop

    def submit(self, pages: list[Page]) -> None:
        self._in_hand += len(pages)
        # Twice the host's limit, so that a page in its handler or between retries holds up no request.
        most = 2 * self._stages.settings.concurrency
        for page in pages:
            queue = self._queues.get(page.host) or self._queues.setdefault(page.host, _Queue())
            (queue.listings if page.kind in self._listing_kinds else queue.pages).append(page)
            if queue.tasks < most:
                queue.tasks += 1
                self._start(self._work_through(page.host, queue))

    def submit_failures(self, failures: list[tuple[Page, Outcome]]) -> None:
        """Pages that have finally failed, for the CrawlFailure handlers."""

        async def handle(page: Page, outcome: Outcome) -> None:
            self._finish(page, await self._stages.handlers.handle_failure(page, outcome))

        self._in_hand += len(failures)
        for failure in failures:
            self._start(handle(*failure))

    def confirm(self, kept: list[int], rejected: list[int]) -> None:
        """Which of the pages that change files were committed. Only their links count as seen."""
        for page in rejected:
            self._unconfirmed.pop(page, None)
        for page in kept:
            for links, depth in self._unconfirmed.pop(page, ()):
                self.seen.add(links, links.urls, depth)

    def widen_scope(self, key: str) -> None:
        self.rules.start_at(key)
        self.seen.clear()  # what was out of scope may be in it now

    def cancel(self) -> list["asyncio.Task[None]"]:
        """Gives the tasks, to wait for."""
        if self._timer:
            self._timer.cancel()
        for task in self._tasks:
            task.cancel()
        return list(self._tasks)

    async def _process(self, page: Page) -> Result:
        stages, redirects = self._stages, list[str]()
        admit = partial(self._admit, page, redirects)
        request, settings = request_for(page, stages.settings, stages.client.placeholders, admit)
        try:
            response = served = await stages.client.fetch(request, settings)
            if settings.changes_pages:
                response = await stages.renderer.render(request, response, settings)
        except FetchError as error:
            return Result(page.id, outcome_of(error, page.url, redirects))
        # The next request needs two turns of the event loop to go out. The server then works while we do.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        if failure := failure_of(response):
            return Result(page.id, failure)
        if not page.depth and response.redirects and urls.sent_part(page.key):
            await self._owner.claim(page.id, response.url)  # it is handled in any case
        moved_to = response.url if response.redirects and _has_moved(page, served.url, response.url) else None
        if moved_to and not await self._owner.claim(page.id, moved_to):
            return Result(page.id, Outcome("redirected", None, moved_to))
        if self.inspect and (outcome := self.inspect(page, response)):
            return Result(page.id, outcome, Effects(), moved_to)
        key, digest = moved_key(page, moved_to) if moved_to else page.key, None
        if (page.is_mirrored or urls.is_folder_page(key)) and "#" not in key:
            digest = digest_of(key, response.content)
            if twin := await self._owner.claim_content(page.id, moved_to or page.url, digest):
                return Result(page.id, Outcome("redirected", SAME_PAGE, twin), None, moved_to)
        if not self._busy_since:
            self._note_busy()
        elif time.monotonic() - self._busy_since[0] > _LONG_TURN:
            await self._let_others_run()
        result = await stages.handlers.handle(page, response)
        result.url, result.digest = moved_to, digest
        if result.effects:
            self._traps.observe(page, response, result.effects)
        return result

    def _admit(self, page: Page, redirects: list[str], target: str) -> None:
        redirects.append(target)
        self.rules.admit_redirect(page, target)

    async def _work_through(self, host: str, queue: _Queue) -> None:
        while pages := queue.listings or queue.pages:
            page = pages.popleft()
            self._finish(page, result := await self._process(page))
            # Listings that each lead to the next keep the frontier short. Unless they overtake the other
            # pages, and their links go out at once, some pipeline runs out of work.
            if self.is_shared and result.effects and result.effects.links:
                self._listing_kinds.add(page.kind)
                if self._results and queue.pages and not queue.listings:
                    self._deliver()
        queue.tasks -= 1
        if not queue.tasks:
            del self._queues[host]

    def _finish(self, page: Page, result: Result) -> None:
        if (effects := result.effects) and effects.links:
            self._leave_out_seen(page, effects)
        self._results.append(result)
        self._in_hand -= 1
        # Once half of the lease is done, so that the next one arrives before the rest is.
        if len(self._results) >= self._in_hand or not self._batched:
            self._deliver()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._deliver)

    def _leave_out_seen(self, page: Page, effects: Effects) -> None:
        depth, found, effects.links = page.depth + 1, effects.links, []
        for links in found:
            if new := self.seen.new(links, depth):
                effects.links.append(links := replace(links, urls=new))
                if effects.files:  # a file that cannot be written takes the page's links with it
                    self._unconfirmed.setdefault(page.id, []).append((links, depth))
                else:
                    self.seen.add(links, new, depth)

    def _deliver(self) -> None:
        if self._timer:
            self._timer.cancel()
        results, self._results, self._timer = self._results, [], None
        try:
            self._owner.receive(results)
        except Exception as error:  # raised in a timer, it would leave the owner waiting for these pages
            self._owner.abort(error)

    def _note_busy(self) -> None:
        self._busy_since.append(time.monotonic())
        asyncio.get_running_loop().call_soon(self._note_free)

    def _note_free(self) -> None:
        self.busy_seconds += time.monotonic() - self._busy_since.pop()

    async def _let_others_run(self) -> None:
        """After slow handlers: or else requests would time out unread, and a worker would seem to hang."""
        while self._busy_since and time.monotonic() - self._busy_since[0] > _LONG_TURN:
            await asyncio.sleep(0.005)
        if not self._busy_since:
            self._note_busy()

    def _start(self, work: Awaitable[None]) -> None:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._ended)

    def _ended(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self._owner.abort(error)


def _has_moved(page: Page, served_at: str, url: str) -> bool:
    """Different POSTs often lead to one URL, as do different pages' steps, and are still different pages."""
    plain, steps = split_key(page.key)
    if urls.sent_part(plain) or urls.key(url) == plain:
        return False
    # Its request is stored for the new URL, and may have headers for this origin alone.
    return not steps or (page.depth > 0 and url == served_at and urls.origin(url) == urls.origin(page.url))
