"""The tools of the MCP server. Their docstrings are what an assistant reads."""

from collections.abc import Mapping
from functools import partial, wraps
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec.structs import replace
from pydantic import Field

from aro import __version__
from aro.app.flags import runner_options
from aro.app.job import Job
from aro.app.load import MAX_SCRIPT_BYTES, load_text
from aro.app.reading import Fetcher
from aro.crawl.sitemap_walk import walk
from aro.errors import AroError, LoadError
from aro.extract.feeds import feed_markdown
from aro.mcp.paging import Pager, Tool
from aro.pages.batch import batch_job, pieces
from aro.pages.first_script import PREVIEWED, checked_examples, first_script
from aro.pages.presentation import READABLE, Presentation
from aro.pages.rendering import Rendering
from aro.runtime.console import Console
from aro.values import Value, json_text, listed

MAX_PAGES = 200
MAX_SITEMAP_URLS = 50_000

Format = Literal["markdown", "text", "json"]

_EXTRACT = """(Extract: Tool takes <url>, <spec>) {
    Request the <page> from <url>.
    Parse the <found: %s> from the <page> with <spec>.
    Return an <OK: status> with <found>.
}"""


class Tools:
    """No URL here is the user's own, so none may be private unless --allow-private says so."""

    def __init__(self, flags: Mapping[str, Value]) -> None:
        self._flags = flags
        self._fetcher = Fetcher(runner_options(flags))

    async def serve(self) -> None:
        server = MCPServer("aro", version=__version__, log_level="WARNING")
        pager, hints = Pager(), ToolAnnotations(read_only_hint=True)
        for tool in (self.fetch, self.extract, self.crawl, self.feed, self.sitemap, self.new, self.check):
            server.tool(annotations=hints, structured_output=False)(_explained(pager.paged(tool)))
        async with self._fetcher:
            await server.run_stdio_async()

    async def fetch(
        self,
        url: str,
        format: Format = "markdown",
        main_content: bool = True,
        render: bool = False,
        scroll: bool = False,
    ) -> str:
        """Read a web page. `json` adds its title, author, date and other metadata.

        `render` runs the page's JavaScript in a browser, which is slower. `scroll` also scrolls to the end
        of a list that keeps loading.
        """
        shown = Presentation(format, main_content)
        options = Rendering(scroll).options() | ({"render": True} if render else {})
        response = await self._fetcher.get(url, self._fetcher.settings.updated(options), accept=READABLE)
        notes = [f"Note: {remark}" for remark in dict.fromkeys(response.remarks)] if render or scroll else []
        return "\n".join([shown.piece(shown.article(response)), *notes])

    async def extract(self, url: str, fields: dict[str, Any], each: str | None = None) -> str:
        """Pick records from a page by CSS or XPath, as JSON Lines: one for each match of `each`, or one.

        `fields` maps names to "css" (the text), "css@attribute", "//xpath", or ["css"] (all matches).
        Within `each`, start XPath with "./". Add " | number" to read a price, or " | url" to make a link
        absolute.
        """
        loaded = load_text(_EXTRACT % ("records" if each else "record"), Path("extract"))
        parameters = {
            **self._flags,
            "url": url,
            "spec": {"each": each, "fields": fields} if each else fields,
        }
        job = Job(loaded, parameters, Console(StringIO(), StringIO()), trusting=False)
        with job.state(lasting=False) as state:
            await job.run(state)
            unmatched = [
                f'The selector "{css}" never matched. {hint}'.rstrip()
                for _, css, hint in state.selectors.unmatched()
            ]
        assert job.returned
        return "\n".join([*map(json_text, listed(job.returned.value)), *unmatched])

    async def crawl(
        self,
        url: str,
        max_pages: Annotated[int, Field(ge=1, le=MAX_PAGES)] = 10,
        scope: Literal["path", "host"] = "host",
        format: Format = "markdown",
        main_content: bool = True,
    ) -> str:
        """Read a page and those that it links to on the same site, nearest first, obeying robots.txt."""
        shown, said = Presentation(format, main_content), StringIO()
        flags = {**self._flags, "max-pages": max_pages, "scope": scope}
        job = batch_job([url], shown, flags, Console(said, said), follow=True, trusting=False)
        with job.state(lasting=False) as state:
            await job.run(state)
            return "\n".join([*shown.joined(pieces(state)), said.getvalue()])

    async def feed(self, url: str, format: Literal["markdown", "json"] = "markdown") -> str:
        """Read an RSS, Atom or JSON feed, or the one that a page advertises."""
        feed = await self._fetcher.feed(url)
        return json_text(feed) if format == "json" else feed_markdown(feed)

    async def sitemap(self, url: str) -> str:
        """List the URLs in a sitemap, or in all of a site's sitemaps, each with its last change if known."""
        lines: list[str] = []
        async for entry in walk(self._fetcher.client, self._fetcher.settings, url, lines.append):
            lines.append(f"{entry['url']} {entry['lastmod'] or ''}".rstrip())
            if len(lines) >= MAX_SITEMAP_URLS:
                return "\n".join([*lines, f"Only the first {MAX_SITEMAP_URLS:,} are listed."])
        return "\n".join(lines)

    async def new(self, url: str, examples: dict[str, str | int | float | list[str]] | None = None) -> str:
        """Write an ARO crawl script for a page, and show the first records that it finds. Nothing is saved.

        Without `examples` it finds the page's rows, product or article. `examples` maps each field's name to
        its text on the page, or to the first items of a list. Up to four more pages of the site are read.
        """
        given = checked_examples(
            (name, str(text)) for name, texts in (examples or {}).items() for text in listed(texts)
        )
        # The other tools read frames by default. A script does not, so nor does its preview.
        get = partial(self._fetcher.get, settings=replace(self._fetcher.settings, iframes=False))
        flags = {name: value for name, value in self._flags.items() if name != "iframes"}
        script = await first_script(await get(url), given, get, flags)
        found = f"It finds {script.count} on this page. The first:"
        return "\n".join([script.text, found, *map(json_text, script.records[:PREVIEWED]), *script.notes])

    async def check(self, script: Annotated[str, Field(max_length=MAX_SCRIPT_BYTES)]) -> str:
        """Find the mistakes in the text of an ARO crawl script, without running it. Imports are not read."""
        try:
            warnings = load_text(script, Path("script.aro")).analysis.warnings
        except LoadError as error:
            return str(error)
        return "\n\n".join(["No mistakes found.", *map(str, warnings)])


def _explained(tool: Tool) -> Tool:
    """The SDK shows the assistant the message of a ToolError, and of no other exception."""

    @wraps(tool)
    async def call(**arguments: Any) -> str:
        try:
            return await tool(**arguments)
        except AroError as error:
            raise ToolError(f"{error.message}. {error.hint or ''}".strip()) from None

    return call
