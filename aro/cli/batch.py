"""usage: aro batch FILE|- [--format FORMAT] [--main-content] [-o FOLDER]

Fetches the URLs in a file: one on each line, with `#` for comments. One failure does not stop the rest.
Example: aro batch urls.txt --main-content -o pages
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aro import urls
from aro.app.flags import runner_options
from aro.app.reading import typed_address
from aro.cli.arguments import expect, split_known
from aro.cli.pages import PAGE_FLAGS, read_many
from aro.errors import UsageError, as_usage_error, printable
from aro.files import read_text
from aro.secrets import SECRET_NAME
from aro.shapes import TEXT, Option

FLAGS = {"o": Option(TEXT, "The folder that gets a file for each page."), **PAGE_FLAGS}


def main(arguments: list[str]) -> int:
    words, named = split_known(arguments, __doc__, FLAGS)
    (source,), options = expect(words, __doc__, "the file of URLs"), runner_options(named, FLAGS)
    found = _listed(source)
    if not found:
        raise UsageError(f"{source} lists no URL", "Write one on each line, from https:// on.")
    _refuse_shared_login(found, options)
    return read_many(found, named, options, follow=False)


def _listed(source: str) -> list[str]:
    with as_usage_error():
        text = (
            sys.stdin.buffer.read().decode("utf-8-sig", "replace")
            if source == "-"
            else read_text(Path(source))
        )
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        # A spreadsheet adds quotes, and separators for its empty columns.
        written = f" {line.strip()}".partition("\t")[0].partition(" #")[0].strip().rstrip(",;").strip('"')
        try:
            found += [typed_address(written)] if written else []
        except UsageError as error:
            print(printable(f"skipped line {number} of {source}: {error.message}"), file=sys.stderr)
    return found


def _refuse_shared_login(found: list[str], options: Mapping[str, Any]) -> None:
    private = "cookie" in options or any(map(SECRET_NAME.search, options.get("header", ())))
    if private and len(hosts := set(map(urls.host, found))) > 1:
        raise UsageError(
            f"your cookie or key would go to all {len(hosts)} sites in the list", "Run a batch for each site."
        )
