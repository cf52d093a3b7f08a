"""usage: aro why PATH URL

Says what became of a URL in the script's last run, and which pages led to it.
Example: aro why crawl.aro https://practice.test/private/
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from aro import urls
from aro.app.flags import runner_flags
from aro.app.job import last_run
from aro.cli.arguments import parsed
from aro.diagnostics import of_the_command
from aro.net.ask import web_address
from aro.runtime.console import Console
from aro.store.frontier import Frontier, Visit

_TRAIL = 10


def main(arguments: list[str]) -> int:
    (path, address), options = parsed(arguments, __doc__, runner_flags("state"), "the script", "the URL")
    with of_the_command():
        url = urls.redact(web_address(address))
    with last_run(Path(path), options) as state:
        visits = state.frontier.visits(urls.normalize(url))
        lines = [line for visit in visits for line in _story(visit, state.frontier)]
    never = "  never seen: it was no start URL, and no Follow picked a link to it"
    console = Console(sys.stdout, sys.stderr)
    console.log(console.secrets.hide("\n".join([url, *(lines or [never])])))
    return 0


def _story(visit: Visit, frontier: Frontier) -> Iterator[str]:
    outcome = visit.outcome
    if outcome.fate == "redirected":
        what = f"redirected to {outcome.detail}"
    elif outcome.fate == "raised":
        what = f"{outcome.reason}: {outcome.detail}"
    else:
        what = "waiting in the queue" if outcome.fate == "queued" else outcome.fate
        if outcome.reason:
            what += f": {outcome.reason}"
        elif outcome.status:
            what += f" (HTTP {outcome.status})"
        if outcome.detail:
            what += f" ({outcome.detail})"
    yield f"  as {visit.kind}, at depth {visit.depth}: {what}"
    if not visit.referrer:
        yield "  it is a start URL"
    for step in range(_TRAIL):
        if not visit.referrer:
            break
        yield f"  {'which was ' if step else ''}linked from {visit.referrer}"
        visit = min(frontier.visits(urls.normalize(visit.referrer)), key=lambda found: found.depth)
