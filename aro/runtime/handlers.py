"""The handle stage: runs a script's handlers on one page, and gives back what they want changed."""

from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from aro.crawl.failures import is_login_redirect
from aro.crawl.pipeline import Result
from aro.effects import Effects
from aro.errors import AroError, FatalError
from aro.html.limits import TooCostly
from aro.http.response import Response
from aro.program import FAILURE, follows_with
from aro.render.steps.advice import ListAdvice
from aro.runtime.failed_requests import failure_notes
from aro.runtime.frame import Frame
from aro.settings import Settings
from aro.store.frontier import AFTER_FAILURE, Outcome, Page
from aro.store.work import UnitOfWork
from aro.values import Value, from_json

_SHELLS = "pages that look like empty JavaScript shells (try --render)"


class ScriptHandlers:
    def __init__(self, frame: Frame, settings: Settings, *, one_at_a_time: bool = False) -> None:
        """`frame` is that of the Crawl statement, whose names the handlers see."""
        self._frame = frame
        self._run = frame.run
        self._settings = settings
        self._is_rendered = settings.renders
        self._advice = ListAdvice(has_script=not frame.run.program.is_built_in)
        self.takes_failures = bool(frame.run.program.playing("Handler", FAILURE))
        self._checks_links = self.takes_failures and follows_with(frame.run.program, "check")
        self._execute: Callable[[Page, Callable[[UnitOfWork], Awaitable[None]]], Awaitable[UnitOfWork]] | None
        self._execute = None
        if one_at_a_time:
            from aro.runtime.serial import SerialExecution

            self._execute = SerialExecution(frame.run).execute

    async def handle(self, page: Page, response: Response) -> Result:
        outcome = None if response.status == 200 else Outcome("handled", status=response.status)
        given = {"response": response, "#page": response, "event": _event(page)}
        dispatch: Callable[[UnitOfWork], Awaitable[None]] = partial(self._dispatch, page.kind, given)
        if response.later_states:
            dispatch = partial(self._dispatch_states, page, (response, *response.later_states))
        try:
            anchors = _anchors(response) if self._checks_links and response.is_html else ()
            result = await self._result(page, dispatch, outcome)
        except FatalError:
            raise
        except TooCostly as error:  # the page is at fault, not the script
            refusal = Outcome(
                "failed", "HTML too costly to parse", error.message, response.status, cause="lost"
            )
            return await self.handle_failure(page, refusal)
        except AroError as error:
            return self._raised(page, Outcome("handled", status=response.status), error)
        assert result.effects
        result.effects.anchors = anchors
        result.effects.notes += [*response.remarks, *failure_notes(response)]
        if response.answers and (records := [record for _, _, record in result.effects.records]):
            result.effects.notes += self._run.data_sources.of_records(page.kind, response, records)
        if not response.was_rendered:
            result.effects.notes += self._advice.for_served(response, page.kind)
        if not (self._is_rendered or page.request) and response.is_shell:
            result.effects.notes.append(_SHELLS)
        return result

    async def handle_failure(self, page: Page, outcome: Outcome) -> Result:
        if not self.takes_failures or is_login_redirect(outcome):
            return Result(page.id, outcome, Effects())
        given = {
            "#page": page.url,
            "event": _event(page) | {"status": outcome.status, "reason": outcome.reason},
        }
        try:
            taken = replace(outcome, taken=self._is_wanted(given))
            return await self._result(page, partial(self._dispatch, FAILURE, given), taken)
        except FatalError:
            raise
        except AroError as error:
            return self._raised(page, outcome, error)

    def _is_wanted(self, given: dict[str, Value]) -> bool:
        """A failure that no handler's `when` accepts still counts in the verdict."""
        frame = Frame(self._run, given, self._frame, self._frame.work, self._settings)
        handlers = self._run.program.playing("Handler", FAILURE)
        return any(self._run.interpreter.passes_guard(each, frame) for each in handlers)

    def blame(self, page: Page, outcome: Outcome, error: AroError) -> Outcome:
        """Report a handler's error, and give the outcome of its page."""
        error.message = self._run.console.secrets.hide(error.message)  # the state keeps it too
        self._run.errors.report(error, f"page: {page.url}")
        place = f"{error.span.source.name}:{error.span.line}" if error.span else "writing a file"
        after = AFTER_FAILURE + outcome.reason if outcome.reason else ""
        return Outcome("raised", f"error at {place}{after}", error.message, outcome.status, cause="lost")

    def _raised(self, page: Page, outcome: Outcome, error: AroError) -> Result:
        return Result(page.id, self.blame(page, outcome, error), Effects())

    async def _result(
        self, page: Page, dispatch: Callable[[UnitOfWork], Awaitable[None]], outcome: Outcome | None
    ) -> Result:
        if self._execute:
            work = await self._execute(page, dispatch)
        else:
            work = UnitOfWork(self._run.state, exclusive=False, page=page.id, kind=page.kind)
            await dispatch(work)
        return Result(page.id, outcome, work.finished())

    async def _dispatch_states(self, page: Page, states: tuple[Response, ...], work: UnitOfWork) -> None:
        """The states of one page share its unit of work, so all of them are committed or none."""
        for state in states:
            await self._dispatch(page.kind, {"response": state, "#page": state, "event": _event(page)}, work)

    def _dispatch(self, kind: str, given: dict[str, Value], work: UnitOfWork) -> Awaitable[None]:
        return self._run.interpreter.dispatch(
            "Handler", kind, Frame(self._run, given, self._frame, work, self._settings)
        )


def _anchors(page: Response) -> tuple[str, ...]:
    """The empty fragment, which every page has, and the others."""
    root = page.document.root
    ids = (element.attrs.sget("id") for element in root.css("[id]"))
    return "", *ids, *(link.attrs.sget("name") for link in root.css("a[name]"))


def _event(page: Page) -> dict[str, Value]:
    event = {"url": page.url, "depth": page.depth, "referrer": page.referrer}
    return event | from_json(page.carry) if page.carry else event
