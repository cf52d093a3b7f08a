"""usage: aro sitemap URL [--feeds] [-o FILE]

Lists the pages in a sitemap, or in all the sitemaps of a site, one URL per line.
Example: aro sitemap https://practice.test/
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from aro import urls
from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Fetcher, typed_address
from aro.cli.arguments import parsed
from aro.cli.loop import complete
from aro.cli.streams import is_file, output_path, record_format, save, save_records
from aro.crawl.sitemap_walk import walk
from aro.effects import HTML
from aro.errors import AroError, FatalError, UsageError
from aro.extract.feeds import advertised_feeds
from aro.files.formats.tables import Table
from aro.files.rows import Rows
from aro.runtime.console import Console
from aro.shapes import SWITCH, TEXT, Option
from aro.values import Value, to_json

FLAGS = {
    "feeds": Option(SWITCH, "List the feeds that the page advertises too."),
    "o": Option(TEXT, "The file to write. One such as .csv or .xlsx gets a record for each page."),
    **NETWORK_FLAGS,
}


def main(arguments: list[str]) -> int:
    (address,), options = parsed(arguments, __doc__, FLAGS, "the URL")
    if is_file(address):
        raise UsageError(
            f"`{address}` is not a URL", "In a script, Parse the <list: sitemap> reads a file's text."
        )
    url, console, path = typed_address(address), Console(sys.stdout, sys.stderr), output_path(options)
    if path is None:
        complete(_list(url, options, console, lambda page: console.log(page["url"])))
        return 0
    chosen, pages = record_format(path, options), Rows()
    complete(_list(url, options, console, lambda page: pages.add([to_json(page) if chosen else page["url"]])))
    if chosen:
        save_records(Table("pages", pages.__iter__, lambda: ["url"]), path, chosen)
    else:
        save("\n".join(pages), path)
    return 0


async def _list(
    url: str, options: Mapping[str, Any], console: Console, found: Callable[[Value], None]
) -> None:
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
                found(page)
        except AroError as error:
            if not feeds or isinstance(error, FatalError):
                raise
            warn(error.message)
    for feed in feeds:
        found({"url": feed})


async def _feeds(fetcher: Fetcher, url: str) -> list[str]:
    """A sitemap advertises no feeds, so the home page is read instead."""
    try:
        page = await fetcher.get(url, accept=HTML)
    except AroError:
        page = await fetcher.get(f"{urls.origin(url)}/", accept=HTML)
    return advertised_feeds(page.document)
