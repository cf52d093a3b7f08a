"""usage: aro new URL|FILE|- [--example NAME=TEXT ...] [-o FILE]

Writes a first script for a page, and shows the records that it finds there.
Examples: aro new https://practice.test/books/ -o books.aro
          aro new https://practice.test/books/ --example title="The Salt Road" --example price=12.50
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aro import urls
from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Fetcher
from aro.app.summary import table
from aro.cli.arguments import REPEATED, parsed
from aro.cli.loop import complete
from aro.cli.streams import is_file, output_path, save, saved_page
from aro.errors import UsageError
from aro.html.document import Document
from aro.pages.first_script import (
    PREVIEWED,
    UNKNOWN_ADDRESS,
    FirstScript,
    Records,
    checked_examples,
    first_script,
)
from aro.runtime.console import Console
from aro.shapes import SWITCH, TEXT, Option

FLAGS = {
    "example": Option(REPEATED, "NAME=TEXT: a field, and its value on the page. Repeat a NAME for a list."),
    "o": Option(TEXT, "The file to write the script to. Otherwise it is printed."),
    "force": Option(SWITCH, "Replace that file if it exists."),
    "base": Option(TEXT, "The URL that a FILE came from."),
    **NETWORK_FLAGS,
}
_MOST_COLUMNS = 5  # With more fields, each record is shown as a column.
_SIDE_BY_SIDE = 3


def main(arguments: list[str]) -> int:
    (source,), options = parsed(arguments, __doc__, FLAGS, "the URL or file")
    examples = checked_examples(example.partition("=")[::2] for example in options.get("example", []))
    _refuse_to_replace(path := output_path(options), options)
    script = complete(
        _written(source, examples, options, str(path or "script.aro")), networked=not is_file(source)
    )
    console = Console(sys.stdout, sys.stderr)
    if path:
        _refuse_to_replace(path, options)  # the requests took a while
        save(script.text.removesuffix("\n"), path)
    else:
        console.log(script.text.removesuffix("\n"))
    _preview(script, console)
    console.say(
        f"Wrote {path}. Run it with: {script.command}" if path else "To save the script, add -o FILE."
    )
    return 0


def _refuse_to_replace(path: Path | None, options: Mapping[str, Any]) -> None:
    if path and path.suffix.lower() in (".csv", ".json", ".jsonl", ".sqlite", ".xlsx", ".parquet"):
        hint = f"Write -o {path.with_suffix('.aro')}. Running that script saves the records."
        raise UsageError(f"`aro new` writes a script, and {path} is a name for records", hint)
    if path and path.is_file() and not options.get("force"):
        raise UsageError(f"{path} exists already", "Choose another name, or add --force to replace it.")


async def _written(
    source: str, examples: Mapping[str, list[str]], options: Mapping[str, Any], name: str
) -> FirstScript:
    if is_file(source):
        page = saved_page(source, options)
        page.url = page.url or _own_address(page.document)
        page.set_content(page.content)  # so that it is read with that address
        return await first_script(page, examples, None, options, name)
    async with Fetcher(options, [source]) as fetcher:
        return await first_script(await fetcher.get(source), examples, fetcher.get, options, name)


def _own_address(document: Document) -> str:
    from aro.extract.metadata import Metadata

    url = Metadata(document).field("canonical_url")
    return url if url and urls.is_web(url) else UNKNOWN_ADDRESS


def _preview(script: FirstScript, console: Console) -> None:
    records = script.records
    console.say(f"\nThe script finds {script.count} on this page:")
    shown = records[:PREVIEWED]
    names = list(records[0]) if records else []
    if len(records) == 1 or len(names) > _MOST_COLUMNS:
        shown = shown[:_SIDE_BY_SIDE]
        rows: Records = [
            {"field": name, **{f"record {n}": record.get(name) for n, record in enumerate(shown, 1)}}
            for name in names
        ]
    else:
        rows = shown
    for line in table(rows) if rows else ():
        console.say(line)
    if len(records) > len(shown):
        console.say("  …")
    for note in script.notes:
        console.say(note)
