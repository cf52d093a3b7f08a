"""The entry set's own requests. A resumed run executes the entry set again, from their stored responses."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from msgspec import json, msgpack

from aro import urls
from aro.errors import SiteFailure, Span
from aro.html.walls import Wall, holds_password_field
from aro.http.errors import FetchError, HostUnavailable
from aro.http.logins import opens_session
from aro.http.request import Request
from aro.http.response import Response
from aro.placeholders import Placeholders
from aro.render.rendered import Rendered
from aro.secrets import is_secret_name
from aro.settings import Settings
from aro.steps import identity_of
from aro.syntax.nodes import Action, ForEach, ForRange, While, walk
from aro.values import to_json

if TYPE_CHECKING:
    from aro.runtime.run import Run

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CHECKPOINT_SHARE = 20  # checkpoints take at most 1/N of the run's time
_WHY_AGAIN = {
    "login": "it logs in",
    "sent": "it was never answered",
    "failed": "the site answered with an error",
}


class _Refusal(NamedTuple):
    """A 401 or 403 from a site that had let the run in."""

    url: str
    status: int
    phase: int
    is_in_loop: bool


class EntryRequests:
    def __init__(self, run: "Run") -> None:
        self.on_answered: Callable[[], object] | None = None
        self.unsafe_in_flight = 0  # requests that may change something
        self._run = run
        # A login needs a fresh token from these: the last GET of each host, and the last password form.
        self._before_login: dict[str | None, int] = {}
        self._failed: int | None = None  # the last answer, if it was a transient failure
        self._failed_in: int | None = None  # the phase of the last request, if it failed like that
        self._last_ok: dict[str, tuple[Request, Settings] | None] = {}  # by origin: a GET to test it with
        self._refusal: _Refusal | None = None  # of the last request
        self._cookies_restored = False
        self._checkpoint_due = 0.0
        self._mentioned: set[str] = set()

    async def fetch(self, ask: Request, settings: Settings, span: Span, *, login: bool) -> Response:
        state = self._run.state
        if self._run.reader:
            await self._run.pause()
        if not state.answers or ask.sink:  # a Download keeps its own result
            self.restore_cookies()
            self.checkpoint()
            return await self._send(ask, settings)
        answers, is_safe = state.answers, ask.method in _SAFE_METHODS
        secrets = self._run.client.placeholders
        line = f"{ask.method} {secrets.mask(ask.url)}"
        steps = identity_of(settings.steps, secrets)
        request = sha256(f"{line}{steps} ".encode() + secrets.pack(ask.body or b"")).digest()
        target = None if is_safe else line.partition("?")[0]
        # In a loop, a request with another body is that of another item.
        is_in_loop = (span.source.name, span.start) in self._in_loops
        taken = answers.take(state.phase, request, None if is_in_loop else target)
        answer, status, stored = taken or (0, None, b"")
        if status == "answered":
            return self._note(answer, ask, settings, _restored(stored, secrets))
        if status and not is_safe:
            self._mention(ask, span, _WHY_AGAIN["login" if login else status])
        # With the old session's cookies, a site would not show its login form.
        if status != "login":
            self.restore_cookies()
        self.checkpoint()
        answer = answer or answers.add(state.phase, request, target)
        if login:
            self._mark_login(answer, ask)
        self.unsafe_in_flight += not is_safe
        try:
            response = await self._send(ask, settings)
            if not login and opens_session(ask.url, response):
                self._mark_login(answer, ask)
            elif not login and status != "login":
                self._failed = answer if self.site_failed else None
                if self._is_refusal(ask, response):  # it did nothing, and a new login may let it through
                    answers.remove(answer)
                    self._refusal = _Refusal(ask.url, response.status, state.phase, is_in_loop)
                else:
                    answers.update(answer, "answered", _stored(response, secrets))
            if self._run.client.credentials.unsaved:  # later requests may need these cookies
                self.checkpoint(now=True)
            return self._note(answer, ask, settings, response)
        finally:
            self.unsafe_in_flight -= not is_safe
            if self.on_answered and not self.unsafe_in_flight:
                self.on_answered()

    @cached_property
    def _in_loops(self) -> set[tuple[str, int]]:
        """Where each statement starts that is inside a loop."""
        nodes = walk(*self._run.program.feature_sets)
        inside = walk(*(node for node in nodes if type(node) in (ForEach, ForRange, While)))
        return {(node.span.source.name, node.span.start) for node in inside if type(node) is Action}

    @property
    def site_failed(self) -> bool:
        """At the last request since the last Crawl, with a transient failure."""
        return self._failed_in == self._run.state.phase

    @property
    def lost_login(self) -> str | None:
        """The evidence, if the last request since the last Crawl was refused by a site that had answered."""
        if (refusal := self._refusal) and refusal.phase == self._run.state.phase:
            return f"the login is lost: {urls.host(refusal.url)} answers with HTTP {refusal.status}"
        return None

    async def require_login(self) -> None:
        """A loop that ended on a refusal is unfinished if what the site gave before is refused now too."""
        if not (self._refusal and self._refusal.is_in_loop and (evidence := self.lost_login)):
            return
        if known := self._last_ok[urls.origin(self._refusal.url)]:
            ask, settings = known
            with suppress(FetchError):
                uncached = settings.updated({"cache": False, "cache-ttl": None})
                if self._is_refusal(ask, await self._run.client.fetch(ask, uncached)):
                    raise SiteFailure(evidence)

    def _is_refusal(self, ask: Request, response: Response) -> bool:
        if response.status not in (401, 403) or response.wall is Wall.BOT_CHECK:
            return False
        run = self._run
        logged_in = (
            run.logged_in or run.client.credentials.has_any(ask.url) or any(map(is_secret_name, ask.headers))
        )
        return urls.origin(ask.url) in self._last_ok and (response.status == 401 or logged_in)

    def _mark_login(self, answer: int, ask: Request) -> None:
        assert self._run.state.answers
        keys = () if ask.method in _SAFE_METHODS else (urls.host(ask.url), None)
        for each in (answer, *(self._before_login.pop(key, 0) for key in keys)):
            self._run.state.answers.update(each, "login")

    async def _send(self, ask: Request, settings: Settings) -> Response:
        may_pass = False
        try:
            response = await self._run.renderer.fetch(ask, settings)
            may_pass = response.status >= 500 or response.status == 429 or bool(response.wall)
            return response
        except FetchError as error:
            may_pass = error.transient or isinstance(error, HostUnavailable)
            raise
        finally:
            self._failed = self._refusal = None
            self._failed_in = self._run.state.phase if may_pass else None

    def _note(self, answer: int, ask: Request, settings: Settings, response: Response) -> Response:
        if response.ok:
            origin = urls.origin(ask.url)
            self._last_ok[origin] = (
                (ask, settings) if ask.method == "GET" and not settings.steps else self._last_ok.get(origin)
            )
        if ask.method in _SAFE_METHODS:
            self._before_login[urls.host(ask.url)] = answer
            if response.is_html and holds_password_field(response.content):
                self._before_login[None] = answer
        return response

    def forget_failure(self) -> None:
        """The last response stopped the run, so it is asked for again on resuming."""
        if self._failed and self._run.state.answers:
            self._run.state.answers.update(self._failed, "failed")

    def restore_cookies(self) -> None:
        """Those of an earlier process. They yield to those of a newer login."""
        if not self._cookies_restored:
            self._cookies_restored = True
            for url, header in self._run.state.cookies.all():
                self._run.client.credentials.receive(url, header, restoring=True)

    def checkpoint(self, *, now: bool = False) -> None:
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
    stored = [response.url, response.status, fields, secrets.pack(response.content), response.redirects]
    if isinstance(response, Rendered):
        stored.append(secrets.pack(to_json([response.missed, response.captured])))
    return msgpack.encode(stored)


def _restored(stored: bytes, secrets: Placeholders) -> Response:
    url, status, fields, content, redirects, *rendering = msgpack.decode(stored)
    response = Response(url, status, [(name, secrets.unpack(value)) for name, value in fields])
    secrets.trust(url)
    response.content, response.redirects = secrets.unpack(content), redirects
    if rendering:
        missed, captured = json.decode(secrets.unpack(rendering[0]))
        response = Rendered(response, response.text, missed)
        response.captured, response.remarks = captured, []
    return response
