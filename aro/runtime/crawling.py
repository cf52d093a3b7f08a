"""Runs a crawl with the script's handlers, as one phase of a run that can be resumed."""

from aro.crawl.crawler import Crawler
from aro.diagnostics import AroError
from aro.effects import Links
from aro.html.shell import looks_like_shell
from aro.net.errors import FetchError
from aro.net.response import Response
from aro.program import FAILURE
from aro.runtime.frame import Frame
from aro.settings import Settings
from aro.store.frontier import Outcome, Page
from aro.store.state import State
from aro.store.work import Work
from aro.values import Value, from_json


async def run_crawl(frame: Frame, starts: Links, settings: Settings) -> None:
    run, state = frame.run, frame.run.state
    frame.work.keep()
    state.advance()
    if state.reached - state.phase <= 1:
        for url, header in state.cookies():
            run.client.credentials.receive(url, header, restoring=True)
    if state.replaying:
        state.advance()
        return
    crew = await run.muster(frame, settings) if run.muster else None
    await Crawler(state, run.client, settings, ScriptHandlers(frame, settings), crew).run(starts, run.commit)
    state.advance()
    run.commit()
    # With nothing read, what follows could only overwrite good files with empty ones.
    if run.facts.crawls == 1 and not run.program.playing("Handler", FAILURE):
        require_a_start(state)


def require_a_start(state: State) -> None:
    if start := state.frontier.first_unread_start():
        outcome = start.outcome
        raise FetchError(outcome.reason or "", outcome.detail or "", outcome.hint).at(start.url)


class ScriptHandlers:
    def __init__(self, frame: Frame, settings: Settings) -> None:
        self._frame = frame
        self._run = frame.run
        self._settings = settings
        self.read_state = "read" in frame.run.facts.handler_uses
        self.read_depth = frame.run.facts.reads_depth

    async def page(self, page: Page, response: Response, work: Work) -> None:
        work.effects.notes += response.remarks
        if (
            response.is_html
            and not (self._settings.render or self._settings.wait_for)
            and looks_like_shell(response.text)
        ):
            work.effects.notes.append("pages that look like empty JavaScript shells (try --render)")
        await self._invoke(page.kind, {"response": response, "#page": response, "event": _event(page)}, work)

    async def failure(self, page: Page, outcome: Outcome, work: Work) -> None:
        event = _event(page) | {"status": outcome.status, "reason": outcome.reason}
        await self._invoke(FAILURE, {"#page": page.url, "event": event}, work)

    def raised(self, page: Page, error: AroError) -> None:
        self._run.report(error, f"page: {page.url}")

    async def _invoke(self, kind: str, given: dict[str, Value], work: Work) -> None:
        await self._run.dispatch("Handler", kind, Frame(self._run, given, self._frame, work, self._settings))


def _event(page: Page) -> dict[str, Value]:
    event = {"url": page.url, "depth": page.depth, "referrer": page.referrer}
    return event | from_json(page.carry) if page.carry else event
