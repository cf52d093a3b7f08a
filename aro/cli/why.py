"""usage: aro why PATH URL [--run N]

Explains what happened to a URL in the script's last run, and which pages led to it.
Example: aro why crawl.aro https://practice.test/private/
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from aro import urls
from aro.app.flags import runner_flags
from aro.cli.arguments import parsed
from aro.cli.history import RUN_FLAG, chosen_run
from aro.crawl.queued import described
from aro.errors import as_usage_error
from aro.http.request import web_address
from aro.placeholders import Placeholders
from aro.runtime.console import Console
from aro.store.frontier import Frontier, Visit

_TRAIL = 10
_VISITS = 50
_WORDS = {
    "queued": "waiting in the queue",
    "held": "waiting in the queue",
    "earlier": "handled by an earlier run",
}


def main(arguments: list[str]) -> int:
    (path, address), options = parsed(
        arguments, __doc__, runner_flags("state") | RUN_FLAG, "the script", "the URL"
    )
    with as_usage_error():
        url = urls.redact(web_address(address, routes=True))
    with chosen_run(Path(path), options) as (_, _, state):
        if not state.frontier.visits(_key(url)):
            url = Placeholders.of(os.environ).mask(url)
        visits = state.frontier.visits(_key(url))
        lines = [line for visit in visits[:_VISITS] for line in _story(visit, state.frontier)]
        if len(visits) > _VISITS:
            lines.append(f"  … and {len(visits) - _VISITS:,} more requests to this URL")
    never = "  never seen: it was not a start URL, and no Follow picked a link to it"
    console = Console(sys.stdout, sys.stderr)
    console.log(console.secrets.hide("\n".join([url, *(lines or [never])])))
    return 0


def _key(url: str) -> str:
    return urls.key(urls.normalize(url) + urls.route(url))


def _story(visit: Visit, frontier: Frontier) -> Iterator[str]:
    outcome = visit.outcome
    if outcome.page_status == "redirected":
        what = f"{outcome.reason or 'redirected to'} {outcome.detail}"
    elif outcome.page_status == "raised":
        what = f"{outcome.reason}: {outcome.detail}"
    else:
        what = _WORDS.get(outcome.page_status, outcome.page_status)
        if outcome.reason:
            what += f": {outcome.reason}"
        elif outcome.status:
            what += f" (HTTP {outcome.status})"
        if outcome.detail:
            what += f" ({outcome.detail})"
    method = "" if visit.method == "GET" else f" by {visit.method}"
    yield f"  as {visit.kind}{method}, at depth {visit.depth}: {what}"
    if visit.request:
        yield from (f"  with {part}" for part in described(visit.request))
    if not visit.referrer:
        yield "  it is a start URL"
    for step in range(_TRAIL):
        if not visit.referrer:
            break
        yield f"  {'which was ' if step else ''}linked from {visit.referrer}"
        visit = min(frontier.visits(_key(visit.referrer)), key=lambda found: found.depth)
