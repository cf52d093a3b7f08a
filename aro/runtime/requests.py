"""The entry set's own requests. A resumed run executes the entry set again, from their stored responses."""

import time
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import msgpack

from aro import urls
from aro.errors import Span
from aro.html.walls import holds_password_field
from aro.http.errors import FetchError, HostUnavailable
from aro.http.request import Request
from aro.http.response import Response
from aro.placeholders import Placeholders
from aro.settings import Settings

if TYPE_CHECKING:
    from aro.runtime.run import Run

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CHECKPOINT_SHARE = 20  # checkpoints may take one part in this many of the time


class EntryRequests:
    def __init__(self, run: "Run") -> None:
        self.site_failed = False  # at the last request, in a way that may pass
        self.on_answered: Callable[[], object] | None = None
        self.unsafe_in_flight = 0  # requests that may change something
        self._run = run
        # A login needs a fresh token from these: the last GET of each host, and the last password form.
        self._before_login: dict[str | None, int] = {}
        self._failed: int | None = None
        self._cookies_restored = False
        self._checkpoint_due = 0.0
        self._mentioned: set[str] = set()

    async def fetch(self, ask: Request, settings: Settings, span: Span, *, login: bool) -> Response:
        state = self._run.state
        if not state.answers or ask.sink:  # a Download keeps its own result
            self.restore_cookies()
            self._checkpoint()
            return await self._send(ask, settings)
        answers, is_safe = state.answers, ask.method in _SAFE_METHODS
        secrets = self._run.client.placeholders
        line = f"{ask.method} {secrets.mask(ask.url)}"
        request = sha256(f"{line} ".encode() + secrets.pack(ask.body or b"")).digest()
        target = None if is_safe else line.partition("?")[0]
        answer, status, stored = answers.take(state.phase, request, target) or (0, None, b"")
        if status == "answered":
            return self._note(answer, ask, _restored(stored, secrets))
        if status and not is_safe:
            self._mention(ask, span, "it logs in" if login or status == "login" else "it was never answered")
        # With the old session's cookies, a site would not show its login form.
        if status != "login":
            self.restore_cookies()
        self._checkpoint()
        answer = answer or answers.add(state.phase, request, target)
        if login:
            earlier = (self._before_login.pop(key, 0) for key in (urls.host(ask.url), None) if not is_safe)
            for each in (answer, *earlier):
                answers.update(each, "login")
        self.unsafe_in_flight += not is_safe
        try:
            response = await self._send(ask, settings)
            self._failed = answer if self.site_failed else None
            if not login and status != "login":
                answers.update(answer, "answered", _stored(response, secrets))
            if self._run.client.credentials.unsaved:  # later requests may need these cookies
                self._checkpoint(now=True)
            return self._note(answer, ask, response)
        finally:
            self.unsafe_in_flight -= not is_safe
            if self.on_answered and not self.unsafe_in_flight:
                self.on_answered()

    async def _send(self, ask: Request, settings: Settings) -> Response:
        try:
            response = await self._run.renderer.fetch(ask, settings)
        except FetchError as error:
            self.site_failed, self._failed = error.transient or isinstance(error, HostUnavailable), None
            raise
        self.site_failed = response.status >= 500 or response.status == 429 or bool(response.wall)
        return response

    def _note(self, answer: int, ask: Request, response: Response) -> Response:
        if ask.method in _SAFE_METHODS:
            self._before_login[urls.host(ask.url)] = answer
            if response.is_html and holds_password_field(response.content):
                self._before_login[None] = answer
        return response

    def forget_failure(self) -> None:
        """The last response stopped the run, so it is asked for again on resuming."""
        if self._failed and self._run.state.answers:
            self._run.state.answers.remove(self._failed)

    def restore_cookies(self) -> None:
        """Those of an earlier process. They yield to those of a newer login."""
        if not self._cookies_restored:
            self._cookies_restored = True
            for url, header in self._run.state.cookies():
                self._run.client.credentials.receive(url, header, restoring=True)

    def _checkpoint(self, *, now: bool = False) -> None:
        """Commit the records so far, for `aro export`."""
        run, started = self._run, time.monotonic()
        if run.state.answers and not run.state.replaying and (now or started >= self._checkpoint_due):
            run.root.work.keep_so_far()
            run.commit()
            self._checkpoint_due = started + _CHECKPOINT_SHARE * (time.monotonic() - started)

    def _mention(self, ask: Request, span: Span, why: str) -> None:
        if (place := f"{span.source.name}:{span.line}") not in self._mentioned:
            self._mentioned.add(place)
            url = ask.url.partition("?")[0]
            self._run.console.say(f"{ask.method} {url} is sent again, since {why} ({place}).")


def _stored(response: Response, secrets: Placeholders) -> bytes:
    named = response.fields | ({"content-type": response.content_type} if response.content_type else {})
    fields = [
        (name.encode("latin-1"), secrets.pack(value.encode("latin-1"))) for name, value in named.items()
    ]
    return msgpack.encode(
        (response.url, response.status, fields, secrets.pack(response.content), response.redirects)
    )


def _restored(stored: bytes, secrets: Placeholders) -> Response:
    url, status, fields, content, redirects = msgpack.decode(stored)
    response = Response(url, status, [(name, secrets.unpack(value)) for name, value in fields])
    secrets.trust(url)
    response.content, response.redirects = secrets.unpack(content), redirects
    return response
