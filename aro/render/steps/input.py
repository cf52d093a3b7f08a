"""The mouse and the keyboard. Each function acts on the element that was last chosen."""

from aro import urls
from aro.http.logins import password_refusal
from aro.render.steps.context import StepContext
from aro.render.steps.errors import CannotAct
from aro.render.steps.page import LivePage


async def click(page: LivePage) -> None:
    """With the real mouse, unless something such as a cookie banner is in its way."""
    if point := await page.elements("aim"):
        await page.tab.page.mouse.click(*point)
    if not point or await page.elements("missed"):
        await page.elements("click")


async def fill(page: LivePage, value: str, context: StepContext, *, is_last: bool) -> bool:
    """Gives whether the value is a password or another secret."""
    field, placeholders = await page.elements("field"), context.secrets.placeholders
    if is_secret := bool(field["isPassword"] or placeholders.name_for(value)):
        if not value:
            raise CannotAct("the password is empty", "Is its environment variable set?")
        context.secrets.add_typed(value)
        _guard_password(page, field["action"], context)
    if is_secret or context.secrets.hide(value) != value:
        await page.elements("noteSecret")
    if field["isPicked"]:
        if not await page.elements("setValue", value):
            raise CannotAct("the field does not take that value", 'Write a date as "2024-12-31".')
        return is_secret
    if not await page.elements("selectText"):
        raise CannotAct("the field does not keep the focus", "Close what lies over it with a click step.")
    keyboard = page.tab.page.keyboard
    await (keyboard.insert_text(value) if value else keyboard.press("Delete"))
    await page.elements("typed", is_last)
    return is_secret


def _guard_password(page: LivePage, action: str, context: StepContext) -> None:
    """Both the page, whose scripts can read it, and the address of its form."""
    response = page.tab.response
    trail = [*response.redirects, response.url]
    for url in filter(urls.is_web, (response.url, urls.redact(action))):
        if refusal := password_refusal(url, trail, context.trusted):
            raise CannotAct(refusal, "If you trust that site, Request its login page by its own address.")
