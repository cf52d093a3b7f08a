"""usage: aro feed URL|FILE [--json] [-o FILE]

Prints an RSS, Atom or JSON feed as Markdown. Given a page, it reads the feed that the page advertises.
Example: aro feed https://practice.test/
"""

import sys
from collections.abc import Mapping
from typing import Any

from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Fetcher
from aro.cli.arguments import parsed
from aro.cli.loop import complete
from aro.cli.streams import is_file, local_response, output_path, record_format, save, save_records
from aro.extract.feeds import feed_markdown, find_feed
from aro.extract.feeds.fields import Feed
from aro.files.formats.tables import Table
from aro.runtime.console import Console
from aro.shapes import SWITCH, TEXT, Option
from aro.values import json_text, to_json

FLAGS = {
    "json": Option(SWITCH, "Print every field, as JSON."),
    "o": Option(TEXT, "The file to write. One such as .csv or .xlsx gets a record for each entry."),
    **NETWORK_FLAGS,
}


def main(arguments: list[str]) -> int:
    (source,), options = parsed(arguments, __doc__, FLAGS, "the URL or file")
    path = output_path(options)
    chosen = None if options.get("json") else record_format(path, options)
    feed = complete(_read(source, options))
    if path and chosen:
        save_records(Table("entries", lambda: map(to_json, feed["entries"])), path, chosen)
        return 0
    text = json_text(feed) if options.get("json") else feed_markdown(feed)
    console = Console(sys.stdout, sys.stderr)
    if path:
        save(text, path)
    elif options.get("json"):
        console.json(text, console.out)
    else:
        console.log(text)
    return 0


async def _read(source: str, options: Mapping[str, Any]) -> Feed:
    async with Fetcher(options, [source]) as fetcher:
        if not is_file(source):
            return await fetcher.feed(source)
        return await find_feed(local_response(source, fetcher.settings.max_size), fetcher.get)
