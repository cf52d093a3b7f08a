"""usage: aro sitemap URL [--feeds]

Lists the pages in a sitemap, or in all the sitemaps of a site, a URL a line.
Example: aro sitemap https://practice.test/
"""

import sys
from collections.abc import Mapping
from typing import Any

from aro import urls
from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Fetcher, typed_address
from aro.cli.arguments import parsed
from aro.cli.loop import complete
from aro.cli.streams import is_file
from aro.crawl.sitemap_walk import walk
from aro.effects import HTML
from aro.errors import AroError, FatalError, UsageError
from aro.extract.feeds import advertised_feeds
from aro.runtime.console import Console
from aro.shapes import SWITCH, Option

FLAGS = {"feeds": Option(SWITCH, "List the feeds that the page advertises too."), **NETWORK_FLAGS}


def main(arguments: list[str]) -> int:
    (address,), options = parsed(arguments, __doc__, FLAGS, "the URL")
    if is_file(address):
        raise UsageError(
            f"`{address}` is no URL", "In a script, Parse the <list: sitemap> reads a file's text."
        )
    return complete(_list(typed_address(address), options, Console(sys.stdout, sys.stderr)))


async def _list(url: str, options: Mapping[str, Any], console: Console) -> int:
    def warn(message: str) -> None:
        console.say(f"Warning: {message}")

    async with Fetcher(options, [url]) as fetcher:
        feeds = []
        if options.get("feeds"):
            try:
                feeds = await _feeds(fetcher, url)
            except AroError as error:
                warn(error.message)
        try:
            async for page in walk(fetcher.client, fetcher.settings, url, warn):
                console.log(page["url"])
        except AroError as error:
            if not feeds or isinstance(error, FatalError):
                raise
            warn(error.message)
    for feed in feeds:
        console.log(feed)
    return 0


async def _feeds(fetcher: Fetcher, url: str) -> list[str]:
    """A sitemap advertises none, so the home page stands in for it."""
    try:
        page = await fetcher.get(url, accept=HTML)
    except AroError:
        page = await fetcher.get(f"{urls.origin(url)}/", accept=HTML)
    return advertised_feeds(page.document)
