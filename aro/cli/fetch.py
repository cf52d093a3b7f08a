"""usage: aro fetch URL|FILE|- [--format FORMAT] [--main-content] [--depth N] [-o PATH]

Prints a page as Markdown: styled on a terminal, and plain in a pipe.
Example: aro fetch https://practice.test/docs/ --main-content
"""

import os
import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

from aro import urls
from aro.app.flags import runner_flags, runner_options
from aro.app.reading import Fetcher
from aro.cli.arguments import expect, split_known
from aro.cli.loop import complete
from aro.cli.pages import PAGE_FLAGS, READING_DEFAULTS, presentation, print_part, read_many, rendering
from aro.cli.streams import is_file, output_path, record_format, save, save_records, saved_page
from aro.errors import AroError, UsageError
from aro.files.formats.tables import Table
from aro.http.response import Response
from aro.pages.presentation import READABLE
from aro.runtime.console import Console
from aro.shapes import TEXT, Option

_CRAWL_FLAGS = runner_flags("depth", "max-pages", "scope", "include", "sitemap", "nofollow")
FLAGS = {
    "o": Option(
        TEXT, "The file to write, whose extension sets the default format; or a folder, as for a crawl."
    ),
    "base": Option(TEXT, "The URL that a FILE came from, to make its links absolute."),
    **_CRAWL_FLAGS,
    **PAGE_FLAGS,
}
_FORMATS = {".txt": "text", ".json": "json", ".jsonl": "json", ".csv": "csv", ".xml": "xml"}


def main(arguments: list[str]) -> int:
    words, named = split_known(arguments, __doc__, FLAGS)
    (source,), options = expect(words, __doc__, "the URL or file"), runner_options(named, FLAGS)
    if options.keys() & _CRAWL_FLAGS.keys():
        if is_file(source):
            raise UsageError("a crawl starts from a URL, not from a file")
        return read_many([urls.defragment(source) + urls.route(source)], named, options, follow=True)
    if _is_folder(options.get("o", "-")) and not is_file(source):
        return read_many([urls.defragment(source)], named, options, follow=False)
    path = output_path(options)
    implied = _FORMATS.get(path.suffix.lower()) if path else None
    table = None if implied or "format" in options else record_format(path, options)
    console = Console(sys.stdout, sys.stderr)
    shown = presentation({"format": implied or ("json" if table else "markdown"), **options})
    options |= rendering(options, many=False).options()
    response = saved_page(source, options) if is_file(source) else complete(_from_web(source, options))
    if options["screenshot"] and not response.is_html:
        raise AroError(f"cannot take a screenshot of {urls.redact(source)}: it is not an HTML page")
    for remark, count in Counter(response.remarks).items():
        console.say(f"Note: {remark}: {count}")
    try:
        piece = shown.piece(shown.article(response))
    except AroError as error:
        raise AroError(f"cannot read {urls.redact(source)}: {error.message}", error.hint) from None
    if path and table:
        save_records(Table("pages", lambda: [piece.encode()]), path, table)
    elif path:
        save(piece, path)
    elif shown.format == "markdown" and sys.stdout.isatty():
        from aro.pages.terminal import styled

        for stretch in styled(piece):
            print("\n".join(stretch.lines))
    else:
        print_part(piece, shown, console)
    return 0


def _is_folder(place: str) -> bool:
    return place not in ("", "-") and (place.endswith("/") or os.path.isdir(place))  # noqa: PTH112


async def _from_web(url: str, options: Mapping[str, Any]) -> Response:
    async with Fetcher(READING_DEFAULTS | dict(options), [url]) as fetcher:
        return await fetcher.get(url, accept=READABLE)
