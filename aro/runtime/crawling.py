"""Runs a crawl with the script's handlers, as one phase of a run that can be resumed."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from hashlib import sha256
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from aro import urls
from aro.crawl.crawler import Crawler, Script
from aro.crawl.pipeline import Stages
from aro.crawl.plan import Plan, make_plan
from aro.crawl.workers.pool import Assignment, WorkerPool
from aro.effects import Links
from aro.errors import FatalError, UsageError, shorten
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.program import FAILURE, follows_with
from aro.render.renderer import check_settings
from aro.runtime.frame import Frame
from aro.runtime.handlers import ScriptHandlers
from aro.runtime.run import Run, uninterrupted
from aro.settings import Settings
from aro.steps import may_log_in
from aro.store.info import Starts, Verdict
from aro.store.once import Once
from aro.store.state import State
from aro.store.verdict import judge

if TYPE_CHECKING:
    from aro.runtime.workers import WorkerSetup

_LEAST_PATIENCE = 5


class ChangedStarts(FatalError, UsageError):
    """The run stays as it is, to be resumed."""


async def run_crawl(
    frame: Frame, starts: list[Links], settings: Settings, complete_records: Callable[[], Awaitable[None]]
) -> None:
    """`complete_records` runs after the last page, and before the records are judged."""
    run, state = frame.run, frame.run.state
    frame.work.keep()
    state.advance()
    first = [url for links in starts for url in links.urls[:1]][:1]
    starts = _same_starts(starts, state, may_differ=run.flags.get("resume", False))
    if settings.start_steps and (state.replaying or state.frontier.handled_in(state.phase)):
        await _log_in_again(run, first, settings)
    if state.reached - state.phase <= 1:
        run.requests.restore_cookies()
    if not state.replaying:
        await _crawl(frame, starts, settings)
    state.advance()
    await complete_records()
    if state.replaying:
        return
    run.commit()
    if state.last_good:
        verdict = judge(state, accept=run.flags.get("accept", False), midway=True).verdict
        state.is_suspect = verdict is Verdict.SUSPECT
    # With nothing read, what follows could only overwrite good files with empty ones.
    if run.analysis.crawls == 1 and not run.program.playing("Handler", FAILURE):
        require_a_start(state)


async def _log_in_again(run: Run, starts: list[str], settings: Settings) -> None:
    """A resumed crawl does not read its start URL again, but needs the session that its steps opened."""
    steps = tuple(takewhile(lambda step: not step.loads_more, settings.start_steps))
    if not may_log_in(steps):
        return
    settings = replace(settings, steps=steps, screenshot=None, cache=False, cache_ttl=None)
    for url in starts:
        try:
            await run.renderer.fetch(Request(url), settings)
        except FetchError as error:  # the crawl finds out whether it needed a login
            run.console.say(f"Warning: {error.at(url).message}")


async def _crawl(frame: Frame, starts: list[Links], settings: Settings) -> None:
    run, state = frame.run, frame.run.state
    check_settings(settings)
    sites = {urls.origin(url): url for links in starts for url in links.urls}.values()
    settings = replace(settings, logged_in=run.logged_in or any(map(run.client.credentials.has_any, sites)))
    plan = make_plan(run.analysis.uses, run.analysis.handler_uses, settings, run.flags)
    handlers = ScriptHandlers(frame, settings, one_at_a_time=bool(plan.one_at_a_time))
    once = Once(state, state.last_good) if state.last_good and follows_with(run.program, "once") else None
    script = Script(
        once,
        run.trusted,
        handlers.takes_failures,
        run.analysis.crawls > 1,
        run.commit,
        handlers.blame,
        run.console.say,
        run.reader.is_behind if run.reader else None,
    )
    crawler = Crawler(state, Stages(run.client, run.renderer, handlers, settings), script, plan, run.pool)

    def explain(plan: Plan, *, workers_wanted: bool) -> None:
        state.info.plan = list(
            dict.fromkeys([*state.info.plan, *plan.explained(workers_wanted=workers_wanted)])
        )

    # A statement is always named, since its author can change it. A flag is named once workers would help.
    explain(plan, workers_wanted=bool(run.pool and plan.in_owner and plan.in_owner.span))
    if pool := run.pool:

        @cache
        def setup() -> "WorkerSetup":
            from aro.runtime.workers import WorkerSetup

            return WorkerSetup(frame, settings)

        def may_start() -> bool:
            obstacle = plan.in_owner or setup().obstacle(asked_for=bool(pool.wanted))
            explain(replace(plan, in_owner=obstacle), workers_wanted=True)
            return not obstacle

        patience = max(settings.timeout, _LEAST_PATIENCE)
        pool.begin(Assignment(crawler, lambda: setup().config(crawler.rules), may_start, patience))
    try:
        await crawler.run(starts)
    finally:
        if pool:
            pool.end()


@asynccontextmanager
async def worker_pool(run: Run) -> AsyncIterator[None]:
    """Lets the run's crawls use workers, as far as its flags allow."""
    if run.flags.get("workers") == 1 and "cluster" not in run.flags:
        yield
        return

    def services(call_worker: Callable[..., Awaitable[Any]]) -> dict[str, Callable[..., Any]]:
        from aro.runtime.workers import services

        return services(run, call_worker)

    run.pool = pool = WorkerPool(run.client, services, run.flags.get("workers"))
    try:
        if "cluster" in run.flags:
            await pool.join(run.flags["cluster"])
        yield
    finally:
        if pool.replacements:
            run.console.say(f"Note: workers that were lost and replaced: {pool.replacements}")
        await uninterrupted(pool.close())


def _same_starts(starts: list[Links], state: State, *, may_differ: bool) -> list[Links]:
    """The start URLs to queue. A resumed crawl never takes in others than those that it began with."""
    keys = sorted({urls.key(url) + links.identity for links in starts for url in links.urls})
    now = Starts(
        sha256("\n".join(keys).encode()).hexdigest(),
        len(keys),
        next((url for links in starts for url in links.urls), ""),
    )
    then = state.info.starts.setdefault(state.phase, now)
    if then.digest == now.digest:
        return starts
    if may_differ:
        return [replace(starts[0], urls=[])]

    def shown(each: Starts) -> str:
        return shorten(each.first, 100) + f" and {each.count - 1:,} more" * (each.count > 1)

    raise ChangedStarts(
        f"the start URLs have changed since this run began: they were {shown(then)}, and are {shown(now)}",
        "Add --resume to continue with the old ones, or --fresh to start over.",
    )


def require_a_start(state: State) -> None:
    if start := state.frontier.first_unread_start():
        outcome = start.outcome
        raise FetchError(outcome.reason or "", outcome.detail or "", outcome.hint).at(start.url)
