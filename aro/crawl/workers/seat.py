"""One page's stay with one worker.

The owner still decides every request: robots.txt, pacing, credentials, retries and redirects. The worker
makes each exchange, keeps the body, and runs the handlers on it when it is told to.
"""

from typing import Any

from aro import urls
from aro.crawl.workers.remote import Lost, Remote
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.response import Response
from aro.runtime.run import Run
from aro.store.frontier import Page
from aro.store.selectors import SelectorCount
from aro.store.work import UnitOfWork


class Seat:
    def __init__(self, remote: Remote, run: Run, *, keeps_body: bool) -> None:
        self._remote = remote
        self._life = remote.life
        self._run = run
        self._keeps_body = keeps_body
        self._asked: dict[str, None] = {}
        self._held = 0  # the number of the exchange whose body the worker has

    def __enter__(self) -> "Seat":
        self._remote.load += 1
        return self

    def __exit__(self, *error: object) -> None:
        self._remote.load -= 1
        self._release()

    async def carry(self, request: PreparedRequest, ask: Request, seconds: float) -> Response:
        self._release()
        run = self._run
        trail = tuple(self._asked)[:-1] if ask.url in self._asked else tuple(self._asked)
        self._asked[ask.url] = None
        trusted = bool(run.flags.get("allow-private")) or run.given.names_host(urls.hostname(ask.url))
        number, reply = self._call(
            "fetch", ask.url, request.fields, ask.accept, seconds, trusted, self._keeps_body, trail
        )
        response: Response = await reply
        self._held = number if self._keeps_body else 0
        return response

    async def handle(self, page: Page, response: Response, work: UnitOfWork) -> None:
        held, self._held = self._held, 0
        work.effects, selectors = await self._call("handle", page, held or response, response.redirects)[1]
        for change in work.effects.files:
            self._run.given.note_written(change.path)
        for key, count in selectors.items():
            self._run.selectors.setdefault(key, SelectorCount()).add(count)

    def _call(self, method: str, *arguments: Any) -> tuple[int, Any]:
        if self._remote.life != self._life:
            raise Lost
        return self._remote.call(method, *arguments)

    def _release(self) -> None:
        if self._held and self._remote.life == self._life:
            self._remote.tell("drop", self._held)
        self._held = 0
