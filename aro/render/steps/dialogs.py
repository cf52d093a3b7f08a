"""What a step may open besides a page: a question, or another window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from playwright.async_api import Dialog, Error

from aro.render.tab import Tab


@contextmanager
def watching_dialogs(tab: Tab, on_popup: Callable[[object], None]) -> Iterator[None]:
    """Playwright would answer Cancel to "Are you sure?", and so undo the step that asked."""
    tab.page.on("dialog", _accept)
    tab.session.on("Page.windowOpen", on_popup)
    try:
        yield
    finally:
        tab.page.remove_listener("dialog", _accept)
        tab.session.remove_listener("Page.windowOpen", on_popup)


async def _accept(dialog: Dialog) -> None:
    with suppress(Error):  # the page may have gone
        await dialog.accept()
