"""Repeats a step until a list stops growing."""

from functools import partial

from aro.render.steps import input
from aro.render.steps.page import LivePage
from aro.render.steps.progress import Progress
from aro.steps import END, Step

_SCREENS_PER_LOAD = 25  # so that the limit on loads also ends a scroll that needs none


async def click_for_more(page: LivePage, step: Step, progress: Progress) -> bool:
    if not await _can_click_again(page, step):
        return False
    await _click_and_settle(page)
    return await page.comes_true(progress.has_grown)


async def turn_page(page: LivePage, step: Step, progress: Progress) -> bool:
    await progress.catch_up()
    if not await _can_click_again(page, step):
        return False
    await progress.note_control()
    await _click_and_settle(page)
    await page.comes_true(progress.has_changed_much)  # a word such as "Loading" may come first
    return await progress.has_turned()


async def _can_click_again(page: LivePage, step: Step) -> bool:
    page.renew_limits()
    return await page.comes_true(partial(page.is_ready_for, step))


async def _click_and_settle(page: LivePage) -> None:
    await input.click(page)
    await page.tab.settle()


async def scroll_for_more(page: LivePage, step: Step, progress: Progress) -> bool:
    """Scrolls until the page has loaded more. False at its end."""
    names_list, distances, has_gained = step.target != END, [], False
    is_unchanged = False
    for screens_left in reversed(range(_SCREENS_PER_LOAD)):
        page.renew_limits()
        if names_list and not await page.is_ready_for(step):
            return False
        has_moved, distance = await page.lists("scroll", [names_list, is_unchanged])
        await page.tab.settle()
        page.require_page()
        # Reading a long page at every screen would take time in the square of its length.
        is_unchanged = await page.lists("isUnchanged") and has_moved and distance >= 1 and screens_left > 0
        has_grown = not is_unchanged and await progress.has_grown()
        if not (has_moved or has_grown):
            await page.lists("nudge")
            await page.tab.settle()
            return await page.comes_true(progress.has_grown)
        # A list that draws only the rows in view has new ones on each screen, without loading any.
        if has_grown and (distance < 1 or await page.lists("distanceToEnd") > distance + 1):
            return True
        distances.append(distance)
        has_gained |= has_grown
    return has_gained or distances[-1] < distances[0]
