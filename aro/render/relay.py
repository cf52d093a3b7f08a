"""Answers the requests of one document in Chromium, through the client.

This speaks the DevTools protocol. Playwright's own routes miss redirects, and grant every CORS request.
"""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace
from playwright.async_api import CDPSession

from aro import urls
from aro.errors import shorten
from aro.http.client import Client
from aro.http.errors import FetchError
from aro.http.request import Request
from aro.http.response import Response
from aro.render import pictures
from aro.render.assets import Assets
from aro.render.blocklist import Blocked, blocklist
from aro.render.rendered import Answer
from aro.render.session import Session
from aro.render.settling import Activity
from aro.settings import Settings

MAX_REQUESTS = 500
_ANSWERS_STUDIED = 50  # for the source of a page's records
_DATA = ("Script", "XHR", "Fetch")
_SHARED = ("Script", "Stylesheet")
_RELAYED = (*_DATA, *_SHARED, "Preflight", "Other")
_CLIENT_HEADERS = ("User-Agent", "Accept-Encoding", "Cookie", "Sec-Ch-", "Upgrade-Insecure-Requests")
_SPENT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "content-disposition")

Event = dict[str, Any]


class Miss(NamedTuple):
    """A script or data that a page did not get. It is `vital` if the page's own site withheld it."""

    url: str
    reason: str
    vital: bool
    is_denied: bool  # the page's own site answered 401 or 403

    def __str__(self) -> str:
        return f"{shorten(self.url.partition('?')[0], 200)}: {self.reason}"  # a query may hold a key


class Navigation(NamedTuple):
    request: Request
    fragment: str


class Relay:
    def __init__(
        self, devtools: CDPSession, frame: str, client: Client, assets: Assets, session: Session
    ) -> None:
        self._devtools = devtools
        self._frame = frame
        self._client = client
        self._assets = assets
        self._session = session
        self._settings = Settings()
        self._document: Response | None = None
        self._origin: str | None = None
        self._headers: dict[str, str] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.activity = Activity()
        self.pending: list[str] = []
        self.wants_pictures = False
        self.requests = self.blocked = self.pictures = 0
        self.missed_pictures: set[str] = set()  # Chromium may ask twice for one that fails
        self.misses: list[Miss] = []
        self.answers: list[list[Answer]] = []  # a place for each request for data, in the order of asking
        self.navigation: Navigation | None = None
        self.fault: Exception | None = None
        devtools.on("Fetch.requestPaused", self._paused)
        devtools.on("Network.requestWillBeSent", self.activity.on_sent)
        devtools.on("Network.loadingFinished", self.activity.on_ended)
        devtools.on("Page.frameRequestedNavigation", self.activity.on_leaving)
        devtools.on("Page.navigatedWithinDocument", self.activity.on_stayed)
        devtools.on("Page.loadEventFired", self.activity.on_loaded)
        devtools.on("Network.loadingFailed", self.activity.on_ended)

    def serve(self, request: Request, document: Response, settings: Settings) -> None:
        """Answer the next navigation with `document`, and then its requests."""
        self._document, self._settings = document, settings
        self._origin = urls.origin(document.url)
        self._headers = request.bodiless_headers()
        self.misses, self.navigation, self.blocked, self.missed_pictures = [], None, 0, set()

    async def stop(self) -> None:
        self._origin = None
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _paused(self, event: Event) -> None:
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._frame
        if (self._document or not self._origin) and not is_page:
            return  # it is from a page that has been read, which might take a refusal for a lost login
        self._tasks.add(task := asyncio.create_task(self._answer(event)))
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, event: Event) -> None:
        try:
            reply = await self._reply(event)
        except Exception as error:
            self.fault = self.fault or error
            return
        paused = {"requestId": event["requestId"]}
        with suppress(Exception):  # the page may have gone, or given the request up
            if reply:
                with suppress(Exception):  # Chromium refuses a malformed status or header
                    await self._devtools.send("Fetch.fulfillRequest", paused | reply)
                    return
            await self._devtools.send("Fetch.failRequest", paused | {"errorReason": "Aborted"})

    async def _reply(self, event: Event) -> Event | None:
        paused, kind = event["request"], event["resourceType"]
        if not self._origin or not urls.is_web(paused["url"]):
            return None
        if kind == "Document" and event["frameId"] == self._frame:
            document, self._document = self._document, None
            if document:
                self.activity.reset()
                return _as_page(document)
            self.navigation = Navigation(self._request_for(paused), paused.get("urlFragment", ""))
            return None
        own_frame = kind == "Document" and urls.origin(paused["url"]) == self._origin
        is_picture = kind in pictures.KINDS and self.wants_pictures
        if not (is_picture or ((kind in _RELAYED or own_frame) and not _is_optional(paused))):
            return None
        try:
            blocklist(self._settings.blacklist_file).admit(paused["url"], self._origin)
        except Blocked:
            self.blocked += 1
            return None
        self.pictures += is_picture
        self.requests += not is_picture
        if self.requests > MAX_REQUESTS:
            raise FetchError("page makes too many requests", f"over {MAX_REQUESTS}")
        request = self._request_for(paused)
        with self.activity.relaying(request.url, request.body):
            return await self._relay(request, kind, _headers(paused).get("Cookie", ""))

    async def _relay(self, request: Request, kind: str, cookie: str) -> Event | None:
        """The client has the cookies for the page's own origin. Chromium decides on a sibling host's."""
        is_own = urls.origin(request.url) == request.initiator
        is_sibling = not is_own and urls.site(request.url) == urls.site(request.initiator or "")
        place: list[Answer] = []
        if kind in ("XHR", "Fetch") and request.method != "OPTIONS":
            self.answers.append(place)
        if is_own:
            await self._session.notice(request.url, cookie)
        elif is_sibling and cookie:
            request = replace(request, headers={**request.headers, "Cookie": cookie})
        if not (response := await self._fetch(request, kind)):
            return None
        answer = Answer(request, response)
        is_wanted = answer.matches(self._settings.capture) or len(self.answers) <= _ANSWERS_STUDIED
        if is_wanted and not 300 <= response.status < 400:
            place.append(answer)
        reply = _fulfilment(response, response.fields)
        if response.cookies and is_own:
            await self._session.send_cookies()
        elif response.cookies and is_sibling:
            reply["responseHeaders"] += [{"name": "set-cookie", "value": each} for each in response.cookies]
            self._session.has_new_cookies = True
        return reply

    async def _fetch(self, request: Request, kind: str) -> Response | None:
        if kind in pictures.KINDS:
            return await self._fetch_picture(request)
        source = self._assets if kind in _SHARED else self._client
        self.pending.append(request.url)
        try:
            response = await source.fetch(request, self._settings)
        except FetchError as error:
            self._missed(request, kind, error.reason, withheld=True)
            return None
        finally:
            self.pending.remove(request.url)
        if (status := response.status) >= 400:
            # Working pages often get 401 and 404 too.
            self._missed(
                request, kind, f"HTTP {status}", withheld=status >= 500 or status == 429, status=status
            )
        return response

    async def _fetch_picture(self, request: Request) -> Response | None:
        response = None
        if self.pictures <= MAX_REQUESTS:
            self.pending.append(request.url)
            try:
                response = await pictures.fetch_picture(self._client, self._assets, request, self._settings)
            finally:
                self.pending.remove(request.url)
        if not response:
            self.missed_pictures.add(request.url)
        return response

    def _missed(self, request: Request, kind: str, reason: str, *, withheld: bool, status: int = 0) -> None:
        if kind in _DATA:
            is_own_site = urls.site(request.url) == urls.site(request.initiator or "")
            is_denied = is_own_site and status in (401, 403)
            self.misses.append(Miss(request.url, reason, withheld and is_own_site, is_denied))

    def _request_for(self, paused: Event) -> Request:
        url = urls.redact(paused["url"])
        sent = _headers(paused)
        headers = {name: value for name, value in sent.items() if not name.startswith(_CLIENT_HEADERS)}
        # Origin differs after a redirect from elsewhere, in a sandboxed frame, and in a request that the
        # previous page sends as it unloads.
        initiator = self._origin if sent.get("Origin", self._origin) == self._origin else "null"
        if urls.origin(url) == initiator:
            headers |= self._headers
        body = b"".join(b64decode(part.get("bytes", "")) for part in paused.get("postDataEntries", ()))
        return Request(url, paused["method"], headers, body or None, follow=False, initiator=initiator)


def _headers(paused: Event) -> dict[str, str]:
    return {name.title(): value for name, value in paused["headers"].items()}


def _is_optional(paused: Event) -> bool:
    """Icons, prefetches and event streams go by the same kinds as workers and data."""
    headers = _headers(paused)
    return "Sec-Purpose" in headers or headers.get("Accept", "").startswith(("image/", "text/event-stream"))


def _as_page(response: Response) -> Event:
    content_type = response.fields.get("content-type") if response.media_type else None
    # Chromium never guesses UTF-8.
    if not response.content.isascii() and response.text.encode() == response.content:
        content_type = f"{response.media_type or 'text/html'}; charset=utf-8"
    return _fulfilment(response, response.fields | {"content-type": content_type or "text/html"})


def _fulfilment(response: Response, fields: dict[str, str]) -> Event:
    headers = [item for item in fields.items() if item[0] not in (*_SPENT_HEADERS, "set-cookie")]
    return {
        "responseCode": response.status,
        "responsePhrase": "Relayed",  # Chromium wants one for a status that it does not know
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(response.content).decode(),
    }
