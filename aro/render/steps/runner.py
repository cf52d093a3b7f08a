"""Takes a page's steps in order, and reads the page."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from aro.errors import counted, shorten
from aro.html.walls import Wall
from aro.http.errors import FetchError, LoginRequired, Skipped
from aro.http.request import Request
from aro.http.response import Response
from aro.render.steps import input, screenshots
from aro.render.steps.context import StepContext
from aro.render.steps.errors import CannotAct, blocked_by
from aro.render.steps.page import LivePage, Obstacle
from aro.render.steps.progress import Progress, snapshot_with_dropped_rows
from aro.render.tab import Condition, Overdue, Tab
from aro.steps import DEFAULT_LIMIT, END, Step, StepKind, identity_of

_MAX_SCREENS = 25  # of scrolling, for each load that is allowed
_MAX_STATES_SIZE = 8  # times max-size, for all the states of a pager
_SCREENSHOT_SECONDS = 10
_PASSIVE = (StepKind.SCROLL, StepKind.WAIT_FOR)


class StepRunner:
    def __init__(self, tab: Tab, request: Request, context: StepContext) -> None:
        self._tab = tab
        self._page = LivePage(tab)
        self._request = request
        self._context = context
        self._steps = tab.settings.steps
        self._current: int | None = None  # the step under way
        self._obstacle: Obstacle | None = None  # what that step is waiting on
        self._remarks: list[str] = []
        self._keeps_rows = False
        self._logged_in = False

    async def read(self) -> Response:
        """The page that the tab has begun to load, once its steps are done."""
        pager = next((index for index, step in enumerate(self._steps) if step.pages), len(self._steps))
        if self._steps or not self._tab.settings.wait_for:
            await self._tab.settle()
        for index in range(pager):
            await self._take(index)
        first, *later = await self._turn_pages(pager) if self._steps[pager:] else [await self._state()]
        first.later_states, first.logged_in = tuple(later), self._logged_in
        first.remarks = [*(later[-1] if later else first).remarks, *self._remarks]
        return first

    @asynccontextmanager
    async def explaining_failures(self) -> AsyncIterator[None]:
        """Goes around the tab's supervision, since that ends a step that waits in vain."""
        try:
            yield
        except (CannotAct, FetchError) as error:
            if self._current is None:
                if isinstance(error, Overdue) and (wanted := self._tab.settings.wait_for):
                    meant = self._page.nearest(wanted)
                    error.hint = f'Did you mean "{meant}"?' if meant else error.hint
                raise
            raise await self._failure(self._current, error) from None

    async def _take(self, index: int) -> None:
        step, page = self._begin(index), self._page
        if not await self._reach(step):
            self._end(step, "not there")
            return
        outcome = ""
        match step.kind:
            case StepKind.FILL:
                is_last = all(later.kind in _PASSIVE for later in self._steps[index + 1 :])
                if await input.fill(page, step.values[0], self._context, is_last=is_last):
                    self._logged_in = True
                    self._tab.client.credentials.note_login()
            case StepKind.SELECT:
                await page.elements("select", step.values)
            case StepKind.PRESS:
                await self._tab.page.keyboard.press(step.target)
            case StepKind.CLICK if step.repeat:
                outcome = await self._load_all(step, self._click_for_more)
            case StepKind.CLICK:
                await input.click(page)
            case StepKind.SCROLL:
                outcome = await self._load_all(step, self._scroll_for_more)
        await self._tab.settle()
        self._end(step, outcome)

    def _begin(self, index: int) -> Step:
        self._current = index
        self._renew()
        return self._steps[index]

    def _renew(self) -> None:
        """Each step, and each round of one, has the limits of a page of its own."""
        self._tab.renew_limits()
        del self._tab.response.redirects[1:]

    def _end(self, step: Step, outcome: str) -> None:
        self._current = None
        if trace := self._context.trace:
            trace(f"{step.place.rpartition(':')[2]:>4}    {step}{f'  → {outcome}' if outcome else ''}")

    async def _reach(self, step: Step) -> bool:
        """Wait for the step's element. False if the step is to be passed over."""
        self._require_page()
        if step.kind is StepKind.PRESS or step.target == END:
            return True
        is_ready = partial(self._is_ready, step)
        if await is_ready():
            return True
        # A list's control may well be there and spent, as on a list of one page.
        if step.optional or ((step.repeat or step.pages) and self._obstacle and self._obstacle.state):
            found, self._obstacle = await self._soon(is_ready), None
            return found
        await self._tab.settle(is_ready)
        self._require_page()
        return True

    async def _is_ready(self, step: Step) -> bool:
        self._obstacle = await self._page.choose(step)
        return self._obstacle is None

    async def _is_there(self, step: Step) -> bool:
        return await self._page.choose(step) is None

    def _require_page(self) -> None:
        if not self._tab.shows_page:
            response, self._obstacle = self._tab.response, None
            answer = response.media_type if response.status == 200 else f"HTTP {response.status}"
            raise CannotAct(f"the browser got {shorten(answer)} in place of a page")

    async def _soon(self, condition: Condition) -> bool:
        is_true = await self._tab.comes_true(condition)
        self._require_page()
        return is_true

    async def _load_all(self, step: Step, load_more: Callable[[Step, Progress], Awaitable[bool]]) -> str:
        self._keeps_rows, loads = True, 0
        progress = await Progress.of(self._page)
        while loads < (step.cap or DEFAULT_LIMIT):
            await self._page.lists("keepRows")
            if not await load_more(step, progress):
                break
            loads += 1
        else:
            await self._note_limit(step, "load")
        await self._page.lists("stopKeepingRows")
        if progress.has_lost_rows:
            advice = "; for a pager, write `pages: true`" if step.repeat and step.kind == "click" else ""
            self._remark(step, f"could not keep all the rows that the list dropped{advice}")
        return counted(loads, "load")

    async def _click_for_more(self, step: Step, progress: Progress) -> bool:
        return await self._click_again(step) and await self._soon(progress.has_grown)

    async def _click_again(self, step: Step) -> bool:
        self._renew()
        if not await self._soon(partial(self._is_there, step)):
            return False
        await input.click(self._page)
        await self._tab.settle()
        return True

    async def _scroll_for_more(self, step: Step, progress: Progress) -> bool:
        """Scrolls until the page is longer. A list that draws only the rows in view has one length."""
        page, height = self._page, None
        for _ in range(_MAX_SCREENS):
            self._renew()
            is_chosen = step.target != END
            if is_chosen and not await self._is_there(step):
                return False
            height = height or await page.lists("height")
            has_moved = await page.lists("scroll", is_chosen)
            await self._tab.settle()
            self._require_page()
            has_grown = await progress.has_grown()
            if not (has_moved or has_grown):
                await page.lists("nudge")
                await self._tab.settle()
                return await self._soon(progress.has_grown)
            if has_grown and (not has_moved or (height and await page.lists("height") > height)):
                break
        return True

    async def _turn_pages(self, pager: int) -> list[Response]:
        """The steps after a pager's are taken in each of its states."""
        step, states = self._begin(pager), list[Response]()
        has_more = await self._reach(step)
        progress = await Progress.of(self._page)
        room = _MAX_STATES_SIZE * self._tab.settings.max_size
        limit = step.cap or DEFAULT_LIMIT
        for clicks in range(limit + 1):
            for index in range(pager + 1, len(self._steps)):
                await self._take(index)
            if states and progress.only_remarked:
                states.pop()
            states.append(await self._state(f"-{len(states) + 1}" * bool(states)))
            self._begin(pager)
            if len(states) > 1 and (wall := states[-1].wall):
                raise CannotAct(f"the site shows a {wall}", wall.advice)
            if (room := room - len(states[-1].content)) < 0:
                self._remark(step, f"stopped at {_MAX_STATES_SIZE} times max-size")
                break
            if clicks == limit:
                await self._note_limit(step, "click")
            elif not (has_more and await self._turn_page(step, progress)):
                break
        self._end(step, counted(len(states), "page"))
        return states

    async def _turn_page(self, step: Step, progress: Progress) -> bool:
        await progress.catch_up()
        try:
            return await self._click_again(step) and await self._soon(progress.has_turned)
        except Skipped as refusal:
            self._remark(step, f"stopped at a page that is skipped ({refusal.reason})")
            return False

    async def _state(self, ending: str = "") -> Response:
        tab, self._current = self._tab, None
        if self._steps:
            tab.renew_limits()
        if wanted := tab.settings.wait_for:
            await tab.settle(partial(self._page.matches, wanted))
        keeps_rows, self._keeps_rows = self._keeps_rows and tab.shows_page, False
        response = await (snapshot_with_dropped_rows(self._page) if keeps_rows else tab.snapshot())
        tab.relay.answers = []  # each state of a pager has its own
        if (place := tab.settings.screenshot) and tab.shows_page:
            path = Path(place)
            is_file = path.suffix.lower() == ".png" and not place.endswith("/")
            path = path.with_stem(path.stem + ending) if is_file else path / self._picture_name(ending)
            tab.renew_limits()
            await screenshots.save(self._page, path, self._context.secrets)
        return response

    def _picture_name(self, ending: str) -> str:
        request, secrets = self._request, self._context.secrets
        body = secrets.placeholders.pack(request.body or b"")
        identity = f"{body!r}{identity_of(self._steps, secrets.placeholders)}"
        return screenshots.name_for(request.url, identity, secrets, ending)

    async def _note_limit(self, step: Step, noun: str) -> None:
        if not step.cap and (step.kind is StepKind.SCROLL or await self._is_there(step)):
            self._remark(
                step, f"stopped at its limit of {counted(DEFAULT_LIMIT, noun)} (set another with `repeat`)"
            )

    def _remark(self, step: Step, text: str) -> None:
        self._remarks.append(self._context.secrets.hide(f"pages where {step} ({step.place}) {text}"))

    async def _failure(self, index: int, error: CannotAct | FetchError) -> FetchError:
        step, hide = self._steps[index], self._context.secrets.hide
        details = [error.detail] if isinstance(error, FetchError) and error.detail else []
        if isinstance(error, Overdue) and self._obstacle:
            error = blocked_by(self._obstacle, step, self._page)
        elif isinstance(error, Overdue):
            error = CannotAct("the page never settled", "Allow more time with --timeout.")
        problem = error.reason if isinstance(error, FetchError) else error.message
        self._end(step, "failed")
        if self._tab.response.url != self._request.url:
            details.insert(0, f"at {shorten(self._tab.response.url.partition('?')[0], 200)}")
        wall = None
        with suppress(Exception):  # a page that is stuck answers no call
            async with asyncio.timeout(_SCREENSHOT_SECONDS):
                if self._tab.shows_page:
                    details.append(f"screenshot: {await self._picture_of_failure(index)}")
                wall = (await self._tab.snapshot()).wall
        # Steps that type nothing were not written for a login page, so the login is lost.
        if wall is Wall.LOGIN and not any(each.kind is StepKind.FILL for each in self._steps):
            return LoginRequired(wall.value, hide("; ".join([f"in place of {step}", *details])), wall.advice)
        place = f" ({step.place})" if step.place else ""
        reason = f"step {index + 1} failed, {step}{place}: {problem}"
        return FetchError(hide(reason), hide("; ".join(details)), error.hint and hide(error.hint))

    async def _picture_of_failure(self, index: int) -> Path:
        place = self._tab.settings.screenshot
        folder = Path(place) if place else self._context.state_folder / "screenshots"
        folder = folder.parent if folder.suffix.lower() == ".png" else folder
        path = folder / self._picture_name(f"-step-{index + 1}-failed")
        await screenshots.save(self._page, path, self._context.secrets)
        return path
