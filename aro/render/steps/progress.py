"""Tells whether a click or a scroll has brought anything new, by the page's texts, links and pictures."""

import asyncio
from collections import Counter
from contextlib import suppress
from secrets import token_hex
from typing import Self

from aro.http.errors import too_large
from aro.http.response import Response
from aro.render.steps.page import LivePage

_SMALL_CHANGE = 3  # strings; a clock or a counter may be all that has changed
_TICKER_SECONDS = 1.1  # within which a clock ticks
_TRIAL_SECONDS = 3


class Progress:
    def __init__(self, page: LivePage) -> None:
        self._page = page
        self._last: Counter[str] = Counter()
        self._most: Counter[str] = Counter()  # how often each string has been shown at once
        self._states: set[int] = set()
        self._gains = 0
        self._knows_tickers = False
        self._control: Counter[str] = Counter()  # the label of a pager's control
        self.only_added_note = False  # the last turn added a few words, such as "No more results"
        self._relabellings: list[bool] = []  # for each turn, whether those took the place of that label

    @classmethod
    async def of(cls, page: LivePage) -> Self:
        progress = cls(page)
        await progress.catch_up()
        return progress

    async def catch_up(self) -> None:
        """Mark all that the page shows now as seen."""
        self._note(await self._read())

    async def note_control(self) -> None:
        self._control = Counter(await self._page.lists("controlContent"))

    async def has_grown(self) -> bool:
        """Whether the page shows something that it never has."""
        now = await self._read_steady(self._most)
        has_grown = bool(now - self._most)
        self._gains += has_grown
        self._note(now)
        return has_grown

    async def has_changed_much(self) -> bool:
        return len((await self._read()).keys() - self._last.keys()) >= _SMALL_CHANGE

    async def has_turned(self) -> bool:
        """Whether the page is in a state that it has not been in."""
        now = await self._read_steady(self._last)
        added = now - self._last
        if not added or now.keys() == self._last.keys() or _fingerprint(now) in self._states:
            return False
        is_small, removed = added.total() < _SMALL_CHANGE, self._last - now
        self.only_added_note = is_small and not removed
        self._relabellings.append(is_small and bool(removed) and removed <= self._control)
        self._note(now)
        return True

    @property
    def ended_by_relabelling(self) -> bool:
        """If an earlier turn changed only the control too, then that is where the page shows its content."""
        return self._relabellings[-1:] == [True] and not any(self._relabellings[:-1])

    async def has_lost_rows(self) -> bool:
        """A line such as "20 of 50" comes and goes with each load, and is no row."""
        kept = await self._page.lists("droppedContent")
        return len(self._most.keys() - self._last.keys() - set(kept)) > 2 * self._gains + 2

    async def _read(self) -> Counter[str]:
        return Counter(await self._page.lists("content"))

    async def _read_steady(self, known: Counter[str]) -> Counter[str]:
        """The first time that a few strings change in place, see whether they do so with no step."""
        now = await self._read()
        is_small = 0 < (now - known).total() <= _SMALL_CHANGE and now.total() <= self._last.total()
        if self._knows_tickers or not is_small:
            return now
        self._knows_tickers = True
        await self._page.lists("watchTickers", _TICKER_SECONDS + await self._page.tab.seconds_to_next_timer())
        return await self._read()

    def _note(self, now: Counter[str]) -> None:
        self._last = now
        self._most |= now
        self._states.add(_fingerprint(now))


def _fingerprint(content: Counter[str]) -> int:
    return hash(frozenset(content.items()))


async def grows_when_scrolled(page: LivePage) -> bool:
    """Tried once the page has been read, so that an error here cannot lose the page."""
    page.tab.renew_limits()
    with suppress(Exception):
        async with asyncio.timeout(min(_TRIAL_SECONDS, page.tab.settings.timeout / 2)):
            if await page.lists("jumpToEnd"):
                await page.tab.settle()
                return bool(await page.lists("hasLongerList"))
    return False


async def snapshot_with_dropped_rows(page: LivePage) -> tuple[Response, bool]:
    """Also gives whether all of them could be put back. A later step may have changed their list."""
    prefix = f"dropped-{token_hex(8)}-"
    dropped = await page.lists("markDropped", prefix)
    response = await page.tab.snapshot()
    if not page.tab.shows_page:
        return response, True
    await page.lists("forgetDropped")
    content = response.content
    for index, rows in enumerate(dropped["rows"]):
        content = content.replace(f"<!--{prefix}{index}-->".encode(), rows.encode())
    if len(content) > page.tab.settings.max_size:
        raise too_large(page.tab.settings.max_size)
    response.set_content(content)
    return response, dropped["isWhole"]
