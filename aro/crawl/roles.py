"""Whom a crawl hands its pages to."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from aro.errors import AroError
from aro.http.request import Carrier
from aro.http.response import Response
from aro.store.frontier import Outcome, Page
from aro.store.work import UnitOfWork

Handle = Callable[[Page, Response, UnitOfWork], Awaitable[None]]
# Takes one page through the crawl, with its requests and its handlers each done here or elsewhere.
Visit = Callable[[Page, Carrier | None, Handle | None], Awaitable[None]]


class Handlers(Protocol):
    """The script, as far as a crawl knows it."""

    read_state: bool  # then pages are handled one at a time, so that each sees all before it
    read_depth: bool
    take_failures: bool
    are_the_only_crawl: bool

    async def page(self, page: Page, response: Response, work: UnitOfWork) -> None: ...
    async def failure(self, page: Page, outcome: Outcome, work: UnitOfWork) -> None: ...
    def raised(self, page: Page, error: AroError) -> None: ...


class Crew(Protocol):
    """Worker processes, if there are any just now."""

    size: int

    async def attend(self, page: Page, visit: Visit) -> bool:
        """Have the page visited. False means that it killed each worker that tried."""
