"""The flags and output that `fetch` and `batch` share."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aro.app.flags import NETWORK_FLAGS, RUNNER_FLAGS, runner_flags
from aro.cli import stop_on_signals
from aro.cli.loop import complete
from aro.errors import AroError, UsageError, counted
from aro.extract.article_options import ARTICLE_OPTIONS
from aro.pages.presentation import EXTENSIONS, Presentation
from aro.pages.rendering import Rendering
from aro.runtime.console import Console
from aro.shapes import SWITCH, TEXT, Choice, Option, Shape, whole
from aro.steps import DEFAULT_LIMIT
from aro.values import Value

if TYPE_CHECKING:
    from aro.store.state import State

_LANGUAGE = Shape(
    "one language code, such as en or pt-BR",
    lambda value: bool(re.fullmatch(r"(?i)[a-z]{2,3}([-_]\w+)*", str(value))),
)
PAGE_FLAGS = {
    "format": Option(Choice(*EXTENSIONS), f"One of {', '.join(EXTENSIONS)} (default markdown)."),
    "main-content": Option(SWITCH, "Keep only the main content. Otherwise only boilerplate is left out."),
    **ARTICLE_OPTIONS,
    "lang": Option(_LANGUAGE, "Refuse pages in any other language, as in `en`."),
    "scroll": Option(SWITCH, f"Render, and scroll until nothing more loads, or {DEFAULT_LIMIT} times."),
    "max-scrolls": Option(whole(1, 1_000_000), "Scroll, and stop after this many loads."),
    "screenshot": Option(
        TEXT, "Render, and save a picture as this .png file, or of each page in this folder."
    ),
    **runner_flags("raw-csv", "fresh", "retry-failed", "accept", "workers", "cluster"),
    **NETWORK_FLAGS,
}
# A page is read with its frames, as a person sees it.
READING_DEFAULTS = {"iframes": True}


def presentation(options: Mapping[str, Any]) -> Presentation:
    return Presentation(
        options.get("format", "markdown"),
        any(options.get(name) for name in ("main-content", "precision", "recall")),
        options.get("lang"),
        {name: options[name] for name in options.keys() & ARTICLE_OPTIONS.keys()},
        options.get("raw-csv", False),
    )


def rendering(options: Mapping[str, Any], *, many: bool) -> Rendering:
    if (place := options.get("screenshot")) is not None:
        from aro.app.outputs import require_writable

        ending = "" if place.endswith("/") or Path(place).is_dir() else Path(place).suffix.lower()
        if place in ("", "-") or ending not in ("", ".png"):
            raise UsageError("--screenshot needs a .png file or a folder", "End a folder's name with /.")
        if ending and many:
            raise UsageError("--screenshot needs a folder for several pages", "As in --screenshot shots/")
        require_writable(Path(place) if ending else Path(place, "page.png"))
    return Rendering(options.get("scroll", "max-scrolls" in options), options.get("max-scrolls"), place)


def read_many(
    urls: list[str], named: Mapping[str, Value], options: Mapping[str, Any], *, follow: bool
) -> int:
    """Into the folder that -o names, from which a stopped run resumes; or else to stdout.

    `named` holds the flags as they were written, and `options` as they were converted.
    """
    from aro.app.outputs import require_writable
    from aro.pages.batch import batch_job, files, pieces
    from aro.pages.folder import write_index

    console, shown = Console(sys.stdout, sys.stderr), presentation(options)
    folder = Path(options["o"]) if options.get("o", "-") != "-" else None
    if folder:
        require_writable(folder / "page")
    passed = {name: named[name] for name in named.keys() & RUNNER_FLAGS.keys() - {"o", *ARTICLE_OPTIONS}}
    flags, rendered = READING_DEFAULTS | passed, rendering(options, many=True)
    job = batch_job(urls, shown, flags, console, folder=folder, follow=follow, rendering=rendered)
    stop_on_signals(resumable=folder is not None, before=job.interrupt)
    with job.state(lasting=folder is not None) as state:
        try:
            complete(job.run(state))
        except AroError as error:
            error.span = None  # the script is ours, not the user's
            raise
        finally:
            if not follow:
                _list_unread_urls(state, console)
        kept = sum(state.repositories.sizes().values())
        if folder:
            index = ""
            if kept and shown.format == "markdown":
                fetched = ((name, console.secrets.hide(url)) for name, url in files(state))
                index = f", listed in {write_index(folder, fetched).name}"
            console.say(f"Wrote {counted(kept, 'file')} to {folder}{index}.")
        else:
            for part in shown.joined(pieces(state, None if follow else urls)):
                print_part(part, shown, console)
    return state.info.verdict.exit_code if kept else 1


def _list_unread_urls(state: "State", console: Console) -> None:
    """The summary gives one URL for each reason, but the user asked for every one of these."""
    from aro.store.report_queries import ReportQueries

    for status, reason, _, _ in state.frontier.counts_by_reason():
        if status in ("failed", "raised", "skipped"):
            for url, _, _ in ReportQueries(state.database).cases(status, reason):
                console.say(f"{'skipped' if status == 'skipped' else 'failed'} {url}: {reason}")


def print_part(part: str, shown: Presentation, console: Console) -> None:
    if shown.format == "json":
        console.json(part, console.out)
    else:
        console.log(part)
