"""Runs a crawl with the script's handlers, as one phase of a run that can be resumed."""

from hashlib import sha256

from msgspec.structs import replace

from aro import urls
from aro.crawl.crawler import Crawler
from aro.effects import Links
from aro.errors import AroError, FatalError, UsageError, shorten
from aro.html.shell import looks_like_shell
from aro.http.errors import FetchError
from aro.http.response import Response
from aro.program import FAILURE, Program, constant
from aro.runtime.frame import Frame
from aro.settings import Settings
from aro.store.frontier import Outcome, Page
from aro.store.info import Starts, Verdict
from aro.store.once import Once
from aro.store.state import State
from aro.store.verdict import judge
from aro.store.work import UnitOfWork
from aro.syntax.nodes import Action, ObjectOf, walk
from aro.values import Value, from_json


class ChangedStarts(FatalError, UsageError):
    """The run stays as it is, to be resumed."""


async def run_crawl(frame: Frame, starts: Links, settings: Settings) -> None:
    run, state = frame.run, frame.run.state
    frame.work.keep()
    state.advance()
    starts = _same_starts(starts, state, may_differ=run.flags.get("resume", False))
    if state.reached - state.phase <= 1:
        run.requests.restore_cookies()
    if not state.replaying:
        sites = {urls.origin(url): url for url in starts.urls}.values()
        settings = replace(
            settings, logged_in=run.logged_in or any(map(run.client.credentials.has_any, sites))
        )
        crew = await run.muster(frame, settings) if run.muster else None
        once = Once(state, state.last_good) if state.last_good and _follows_once(run.program) else None
        await Crawler(state, run.client, settings, ScriptHandlers(frame, settings), crew, once).run(
            starts, run.commit
        )
    state.advance()
    if state.replaying:
        return
    run.commit()
    if state.last_good:
        verdict = judge(state, accept=run.flags.get("accept", False), midway=True).verdict
        state.is_suspect = verdict is Verdict.SUSPECT
    # With nothing read, what follows could only overwrite good files with empty ones.
    if run.analysis.crawls == 1 and not run.program.playing("Handler", FAILURE):
        require_a_start(state)


def _same_starts(starts: Links, state: State, *, may_differ: bool) -> Links:
    """The start URLs to queue. A resumed crawl never takes in others than those that it began with."""
    keys = sorted(set(map(urls.key, starts.urls)))
    now = Starts(sha256("\n".join(keys).encode()).hexdigest(), len(keys), "".join(starts.urls[:1]))
    then = state.info.starts.setdefault(state.phase, now)
    if then.digest == now.digest:
        return starts
    if may_differ:
        return replace(starts, urls=[])

    def shown(each: Starts) -> str:
        return shorten(each.first, 100) + f" and {each.count - 1:,} more" * (each.count > 1)

    raise ChangedStarts(
        f"the start URLs have changed since this run began: they were {shown(then)}, and are {shown(now)}",
        "Add --resume to go on with the old ones, or --fresh to start anew.",
    )


def _follows_once(program: Program) -> bool:
    return any(
        pair.key.text == "once" and constant(pair.value) is not False
        for node in walk(*program.feature_sets)
        if type(node) is Action and type(node.argument) is ObjectOf
        for pair in node.argument.pairs
    )


def require_a_start(state: State) -> None:
    if start := state.frontier.first_unread_start():
        outcome = start.outcome
        raise FetchError(outcome.reason or "", outcome.detail or "", outcome.hint).at(start.url)


class ScriptHandlers:
    def __init__(self, frame: Frame, settings: Settings) -> None:
        self._frame = frame
        self._run = frame.run
        self._settings = settings
        self.read_state = "read" in frame.run.analysis.handler_uses
        self.read_depth = "depth" in frame.run.analysis.handler_uses
        self.take_failures = bool(frame.run.program.playing("Handler", FAILURE))
        self.are_the_only_crawl = frame.run.analysis.crawls == 1

    async def page(self, page: Page, response: Response, work: UnitOfWork) -> None:
        work.effects.notes += response.remarks
        if (
            response.is_html
            and not (self._settings.render or self._settings.wait_for)
            and looks_like_shell(response.text)
        ):
            work.effects.notes.append("pages that look like empty JavaScript shells (try --render)")
        await self._invoke(page.kind, {"response": response, "#page": response, "event": _event(page)}, work)

    async def failure(self, page: Page, outcome: Outcome, work: UnitOfWork) -> None:
        event = _event(page) | {"status": outcome.status, "reason": outcome.reason}
        await self._invoke(FAILURE, {"#page": page.url, "event": event}, work)

    def raised(self, page: Page, error: AroError) -> None:
        error.message = self._run.console.secrets.hide(error.message)  # the state keeps it too
        self._run.report(error, f"page: {page.url}")

    async def _invoke(self, kind: str, given: dict[str, Value], work: UnitOfWork) -> None:
        await self._run.dispatch("Handler", kind, Frame(self._run, given, self._frame, work, self._settings))


def _event(page: Page) -> dict[str, Value]:
    event = {"url": page.url, "depth": page.depth, "referrer": page.referrer}
    return event | from_json(page.carry) if page.carry else event
