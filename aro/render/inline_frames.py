"""Completes a page without a browser: with what its scripts write, and what its frames show."""

import asyncio
import re
from typing import NamedTuple

from msgspec.structs import replace

from aro import urls
from aro.effects import HTML
from aro.html.limits import TooCostly
from aro.http.client import Client
from aro.http.errors import FetchError, Skipped
from aro.http.request import Request
from aro.http.response import Response
from aro.render.blocklist import Blocked, blocklist
from aro.render.frames import framed_body, is_hidden, may_run_scripts
from aro.render.locating import Located, locate, spliced
from aro.settings import Settings

MAX_FRAMES = 20
MAX_CONSIDERED = 200  # with those that are then left out
MAX_DEPTH = 3
MAX_SIZE = 8 * 2**20
MAX_SECONDS = 15
SCRIPT_FAILED = "scripts that failed and were skipped"
_NOT_A_PAGE = re.compile(
    r"\s*+(?:[{\[]|(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b)", re.S
)


async def complete(client: Client, request: Request, page: Response, settings: Settings) -> None:
    """Change `page` in place, and note in its `remarks` what was left out."""
    if _NOT_A_PAGE.match(page.text):  # JSON and feeds are often served as HTML
        return
    inliner = _Inliner(client, request, page, settings)
    html = page.text
    try:
        if not settings.renders:
            html = await inliner.scripted(html, page.url)
        if settings.iframes:
            html = await inliner.framed(html, page.url, _Parent(trail=(page.url,)))
    except TooCostly:
        page.remarks.append("pages too costly to search for scripts and frames")
    if html != page.text:
        page.rewrite(html)


class _Parent(NamedTuple):
    trail: tuple[str, ...]  # its address, and those of the documents around it
    depth: int = 0
    at_home: bool = True  # whether all of these have the page's origin
    scripting: bool = True


class _Inliner:
    def __init__(self, client: Client, request: Request, page: Response, settings: Settings) -> None:
        self._client = client
        self._page = page
        self._settings = settings
        self._origin = urls.origin(page.url)
        self._headers = request.bodiless_headers()
        self._frames_left = MAX_FRAMES
        self._considered = 0
        self._room = min(MAX_SIZE, settings.max_size - len(page.content))
        self._deadline: float | None = None

    async def scripted(self, html: str, url: str | None) -> str:
        if self._settings.javascript:
            from aro.render.scripts import run_scripts

            html, failed = await asyncio.to_thread(run_scripts, html, url, self._settings.wait)
            self._page.remarks += [SCRIPT_FAILED] * failed
        return html

    async def framed(self, html: str, url: str | None, parent: _Parent) -> str:
        frames, base = locate(html, url, "iframe")
        wanted = [(frame, address) for frame in frames if (address := self._choose(frame, base, parent))]
        if not wanted:
            return html
        if self._deadline is None:
            self._deadline = asyncio.get_running_loop().time() + min(MAX_SECONDS, self._settings.timeout)
        bodies = await asyncio.gather(*(self._body(frame, address, parent) for frame, address in wanted))
        found = zip(wanted, bodies, strict=True)
        return spliced(html, ((frame.start, frame.end, body) for (frame, _), body in found if body))

    def _choose(self, frame: Located, base: str | None, parent: _Parent) -> str | None:
        """The address of a frame that is to be read. For `srcdoc` it is the parent's base."""
        source = frame.attributes.get("src", "").strip()
        url = base
        self._considered += 1
        try:
            if self._considered > MAX_CONSIDERED or not self._frames_left or parent.depth == MAX_DEPTH:
                raise Skipped("too many or too deep")
            if "srcdoc" not in frame.attributes:
                url = source and urls.resolve(source, base)
                if not url or not urls.is_web(url):
                    return None
                self._admit(url := urls.redact(urls.defragment(url)), parent)
            if is_hidden(frame):
                raise Skipped("hidden")
        except Skipped as error:
            self._remark(error)
            return None
        self._frames_left -= 1
        return url

    def _admit(self, url: str, parent: _Parent) -> None:
        blocklist(self._settings.blacklist_file).admit(url, self._page.url)
        if self._settings.iframe_scope == "origin" and urls.origin(url) != self._origin:
            raise Skipped("another origin; see --iframe-scope")
        if urls.key(url) in map(urls.key, parent.trail):
            raise Skipped("a page that frames itself")

    async def _body(self, frame: Located, url: str, parent: _Parent) -> str | None:
        inner = parent._replace(depth=parent.depth + 1, scripting=parent.scripting and may_run_scripts(frame))
        html = frame.attributes.get("srcdoc")
        try:
            # Time spent waiting for a host's delay does not count toward the deadline.
            paced = self._client.is_paced(url, self._settings)
            async with asyncio.timeout_at(None if paced else self._deadline):
                if html is None:
                    response = await self._fetch(url, parent)
                    html, url = response.text, response.url
                    at_home = parent.at_home and urls.origin(url) == self._origin
                    inner = inner._replace(trail=(*parent.trail, *response.redirects, url), at_home=at_home)
                if inner.scripting:
                    html = await self.scripted(html, url)
            body, base = framed_body(html, url, self._room)
            if (size := len(body.encode())) > self._room:
                raise Skipped("body too large")
            self._room -= size
            return await self.framed(body, base, inner)
        except FetchError as error:
            self._remark(error)
        except TooCostly:
            self._remark(Skipped("body too large"))
        except TimeoutError:
            self._remark(Skipped("timed out"))
        return None

    async def _fetch(self, url: str, parent: _Parent) -> Response:
        # A cross-origin frame gets no credentials, even for a request to the page's own origin.
        initiator = self._origin if parent.at_home else "null"
        request = Request(
            url,
            headers=self._headers if urls.origin(url) == initiator else {},
            accept=HTML,
            admit=lambda target: self._admit(target, parent),
            initiator=initiator,
        )
        settings = self._settings.as_served()
        settings = replace(settings, max_size=max(self._room, 1), retries=min(settings.retries, 1))
        response = await self._client.fetch(request, settings)
        if not response.ok:
            raise FetchError(f"HTTP {response.status}")
        return response

    def _remark(self, error: FetchError) -> None:
        blocked = isinstance(error, Blocked)
        self._page.remarks.append(error.reason if blocked else f"frames left out ({error.reason})")
