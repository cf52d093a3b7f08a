"""From a page to a script that has been tried on it: what `aro new` and the MCP tool share."""

import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from msgspec import Struct

from aro import urls
from aro.app.job import Job
from aro.app.load import load_text
from aro.html.document import Document
from aro.http.response import Response
from aro.pages.presentation import document_of
from aro.runtime.console import Console
from aro.suggest.draft import Draft
from aro.suggest.script import CARRIED, noun_of, script_for, start_kind
from aro.values import Value, from_json, to_json

Get = Callable[..., Awaitable[Response]]

UNKNOWN_ADDRESS = "https://example.com/"  # stands in for that of a saved page which does not give its own
_CRAWL_OPTIONS = ("render", "wait-for", "javascript", "wait", "iframes")
_TRIAL = """
(Application-Start: Trial takes <trial-page>) {
    When the <outcome> from the <%s> with <trial-page>.
    Return an <OK: status> with <outcome: stored>.
}
"""


class FirstScript(Struct, frozen=True):
    text: str
    command: str  # that runs it
    records: list[dict[str, Value]]  # what it takes from the page
    notes: list[str]


async def first_script(
    page: Response,
    examples: Mapping[str, Sequence[str]],
    get: Get | None,
    options: Mapping[str, Any],
    name: str = "script.aro",
) -> FirstScript:
    """`get` fetches more pages of the site. `options` are the flags with which `page` was fetched."""
    from aro.suggest.examples import from_examples

    document = _document(page)
    draft = from_examples(document, examples)
    crawl_options = {option: options[option] for option in _CRAWL_OPTIONS if option in options}
    address = "URL" if page.url == UNKNOWN_ADDRESS else urls.redact(page.url)
    command = shlex.join(["aro", "run", name, "--url", address, "-o", f"{noun_of(draft)}s.csv"])
    text = script_for(draft, command, crawl_options)
    return FirstScript(text, command, await _stored(draft, start_kind(draft), page), list(draft.notes))


def _document(page: Response) -> Document:
    document_of(page)  # refuses a file that is no page
    return page.document


async def _stored(draft: Draft, kind: str, page: Response, row: Value = None) -> list[dict[str, Value]]:
    """What the script's own handler stores for a page. It makes no request."""
    loaded = load_text(script_for(draft, "", {}) + _TRIAL % kind, Path("script.aro"))
    given = {"html": page.text, "url": page.url, "event": {CARRIED: row}}
    job = Job(loaded, {"trial-page": given}, Console(StringIO(), StringIO()), trusting=False)
    with job.state(lasting=False) as state:
        await job.run(state)
    assert job.returned
    return list(from_json(to_json(job.returned.value)))
