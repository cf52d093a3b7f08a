"""Takes a page's steps in order, and reads the page."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, nullcontext
from functools import partial

from aro.errors import counted
from aro.html.walls import Wall
from aro.http.errors import FetchError, Skipped
from aro.http.request import Request
from aro.http.response import Response
from aro.render import pictures
from aro.render.steps import input
from aro.render.steps.context import StepContext
from aro.render.steps.dialogs import watching_dialogs
from aro.render.steps.errors import CannotAct
from aro.render.steps.failures import step_failure, wait_for_failure
from aro.render.steps.page import LivePage
from aro.render.steps.progress import Progress, grows_when_scrolled, snapshot_with_dropped_rows
from aro.render.steps.repeating import click_for_more, scroll_for_more, turn_page
from aro.render.steps.screenshots import Screenshots
from aro.render.tab import Overdue, Tab
from aro.steps import DEFAULT_LIMIT, END, Step, StepKind, may_log_in

_MAX_STATES_SIZE = 8  # times max-size, for all the states of a pager
_ROWS_LOST = "could not keep all the rows that the list dropped"
_PASSIVE = (StepKind.SCROLL, StepKind.WAIT_FOR)


class StepRunner:
    def __init__(self, tab: Tab, request: Request, context: StepContext) -> None:
        self._tab = tab
        self._page = LivePage(tab)
        self._url = request.url
        self._context = context
        self._screenshots = Screenshots(self._page, request, context)
        self._steps = tab.settings.steps
        self._current: int | None = None  # the step under way
        self._loader: Step | None = None  # the last step whose list may have dropped rows
        self._remarks: list[str] = []
        self._logged_in = False

    async def read(self) -> Response:
        """The page that the tab has begun to load, once its steps are done."""
        pager = next((index for index, step in enumerate(self._steps) if step.pages), len(self._steps))
        if self._steps or not self._tab.settings.wait_for:
            await self._tab.settle()
        needs_login = self._steps and self._tab.client.credentials.logged_in and not may_log_in(self._steps)
        if needs_login and self._tab.response.wall is Wall.LOGIN:
            return self._tab.response  # the login is lost, and the steps are not for this page's controls
        with watching_dialogs(self._tab, self._note_popup) if self._steps else nullcontext():
            for index in range(pager):
                await self._take(index)
            first, *later = await self._turn_pages(pager) if self._steps[pager:] else [await self._state()]
        first.was_rendered, first.later_states, first.logged_in = True, tuple(later), self._logged_in
        first.remarks = [*(later[-1] if later else first).remarks, *dict.fromkeys(self._remarks)]
        loaders = {step.kind for step in self._steps if step.loads_more}
        if self._tab.shows_page and StepKind.CLICK not in loaders:  # a scroll may end at a button
            try_scrolling = None if loaders else partial(grows_when_scrolled, self._page)
            first.remarks += await self._context.advice.for_rendered(first, try_scrolling)
        return first

    @asynccontextmanager
    async def explaining_failures(self) -> AsyncIterator[None]:
        """Goes around the tab's supervision, since that is what ends a step that waits in vain."""
        try:
            yield
        except (CannotAct, FetchError) as error:
            if (index := self._current) is not None:
                self._end(self._steps[index], "failed")
                raise await step_failure(
                    index, error, self._page, self._screenshots, self._context.secrets
                ) from None
            if isinstance(error, Overdue) and (wanted := self._tab.settings.wait_for):
                raise await wait_for_failure(error, wanted, self._page) from None
            raise

    async def _take(self, index: int) -> None:
        step, page = self._begin(index), self._page
        if not await self._reach(step):
            self._end(step, "not there" if step.optional else "nothing to click")
            return
        if self._loader and step.kind is not StepKind.WAIT_FOR:
            await page.lists("stopKeepingRows")
        outcome = ""
        match step.kind:
            case _ if step.loads_more:
                outcome = counted(await self._load_all(step), "load")
            case StepKind.FILL:
                is_last = all(later.kind in _PASSIVE for later in self._steps[index + 1 :])
                if await input.fill(page, step.values[0], self._context, is_last=is_last):
                    self._logged_in = True
                    self._tab.client.credentials.note_login()
            case StepKind.SELECT:
                await page.elements("select", step.values)
            case StepKind.PRESS:
                await self._tab.page.keyboard.press(step.target)
            case StepKind.CLICK:
                await input.click(page)
        await self._tab.settle()
        self._end(step, outcome)

    def _begin(self, index: int) -> Step:
        self._current = index
        self._page.renew_limits()
        return self._steps[index]

    def _end(self, step: Step, outcome: str) -> None:
        self._current = None
        if trace := self._context.trace:
            line = f"{step.place.rpartition(':')[2]:>4}    {step} on {self._url}"
            trace(f"{line}  → {outcome}" if outcome else line)

    async def _reach(self, step: Step) -> bool:
        """Wait for the step's element. False if the step is to be skipped."""
        page, is_ready = self._page, partial(self._page.is_ready_for, step)
        page.require_page()
        if (
            step.kind is StepKind.PRESS
            or (step.kind, step.target) == (StepKind.SCROLL, END)
            or await is_ready()
        ):
            return True
        # A list's button may be there but disabled, as on a list of one page.
        if step.optional or ((step.repeat or step.pages) and page.obstacle and page.obstacle.state):
            return await page.comes_true(is_ready)
        await self._tab.settle(is_ready)
        page.require_page()
        return True

    async def _load_all(self, step: Step) -> int:
        load_more = scroll_for_more if step.kind is StepKind.SCROLL else click_for_more
        self._loader, loads = step, 0
        progress = await Progress.of(self._page)
        while loads < step.limit:
            await self._page.lists("keepRows")
            if not await self._goes_on(load_more(self._page, step, progress)):
                break
            loads += 1
        else:
            await self._note_limit(step, "load")
        if await progress.has_lost_rows():
            self._remark(
                step, _ROWS_LOST + "; for a pager, write `pages: true`" * (step.kind is StepKind.CLICK)
            )
        return loads

    async def _turn_pages(self, pager: int) -> list[Response]:
        """The steps after a pager's are taken in each of its states."""
        step, states = self._begin(pager), list[Response]()
        has_more = await self._reach(step)
        progress = await Progress.of(self._page)
        room = _MAX_STATES_SIZE * self._tab.settings.max_size
        for clicks in range(step.limit + 1):
            for index in range(pager + 1, len(self._steps)):
                await self._take(index)
            if progress.only_added_note:
                states.pop()
            states.append(await self._state(f"-{len(states) + 1}" if states else ""))
            self._begin(pager)
            if len(states) > 1 and (wall := states[-1].wall):
                raise CannotAct(f"the site shows a {wall}", wall.advice)
            if (room := room - len(states[-1].content)) < 0:
                self._remark(step, f"stopped at {_MAX_STATES_SIZE} times max-size")
                break
            if clicks == step.limit:
                await self._note_limit(step, "click")
            elif not (has_more and await self._turn_page(step, progress)):
                if progress.ended_by_relabelling:
                    states.pop()
                break
        self._end(step, counted(len(states), "page"))
        return states

    async def _turn_page(self, step: Step, progress: Progress) -> bool:
        try:
            return await self._goes_on(turn_page(self._page, step, progress))
        except Skipped as refusal:
            self._remark(step, f"stopped at a page that is skipped ({refusal.reason})")
            return False

    async def _goes_on(self, load: Awaitable[bool]) -> bool:
        """A list has not ended if the site refused the request for more of it."""
        earlier = {str(miss) for miss in self._tab.relay.misses}
        if await load:
            return True
        for miss in self._tab.relay.misses:
            if miss.is_denied and str(miss) not in earlier:
                hint = "Log in first, slow down with --delay, or stop sooner with a number of repeats."
                raise CannotAct(f"the site refused the rest of the list ({miss})", hint)
        return False

    async def _state(self, ending: str = "") -> Response:
        """`ending` tells its screenshot from those of other states."""
        tab, loader = self._tab, self._loader
        self._current = self._loader = None
        if self._steps:
            tab.renew_limits()
        if wanted := tab.settings.wait_for:
            await tab.settle(partial(self._page.matches, wanted))
        if loader and tab.shows_page:
            response, is_whole = await snapshot_with_dropped_rows(self._page)
            if not is_whole:
                self._remark(loader, _ROWS_LOST)
        else:
            response = await tab.snapshot()
        tab.relay.answers = []  # each state of a pager has its own
        if tab.settings.screenshot and tab.shows_page:
            tab.renew_limits()
            await self._screenshots.of_page(tab.settings.screenshot, ending)
            response.remarks += [pictures.MISSED] * len(tab.relay.missed_pictures)
        return response

    async def _note_limit(self, step: Step, noun: str) -> None:
        if not step.cap and (step.kind is StepKind.SCROLL or await self._page.is_ready_for(step)):
            option = "`repeat`" if step.place else "--max-scrolls"
            self._remark(
                step, f"stopped at its limit of {counted(DEFAULT_LIMIT, noun)} (set another with {option})"
            )

    def _note_popup(self, event: object) -> None:
        if self._current is not None:
            self._remark(self._steps[self._current], "opened a popup, which is not read")

    def _remark(self, step: Step, text: str) -> None:
        self._remarks.append(self._context.secrets.hide(f"pages where {step.cited} {text}"))
