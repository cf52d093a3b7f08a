"""Download: a response's body, straight to disk."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from aro.actions.compute import base_of
from aro.actions.files import path_text
from aro.actions.request import FETCH_OPTIONS, fetch_good
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import PAGE_OPTIONS
from aro.shapes import DURATION, SIZE, Option, Options
from aro.values import Value

registry = Registry()

_DEFAULTS = {"timeout": 3600, "max-size": 4 * 2**30}
_OPTIONS = {
    **{name: option for name, option in FETCH_OPTIONS.items() if name not in PAGE_OPTIONS},
    "timeout": Option(DURATION, "Seconds that the whole download may take (default 3600)."),
    "max-size": Option(SIZE, "The largest file (default 4 GiB)."),
}


@registry.verb(
    "Download",
    wrappers=("url",),
    takes=Options(_OPTIONS),
    needs=("to",),
    uses=("network", "download"),
    example='Download the <file> from "https://practice.test/files/covers.zip" to "files/".',
)
async def download(address: Value, call: Call) -> Value:
    """Saves a URL's body, whole or not at all: in a folder (`"dir/"`) under a safe name that is free, or
    as the file that you name. Gives `path`, `url`, `size` and `type`. A bot check, a login page, or any
    page in place of a file such as a PDF is an error, and an older copy is kept.
    """
    url, written = _absolute(address, call), path_text(call.to)
    place = call.run.trusted.writable(written)
    state, work = call.run.state, call.frame.work
    if not work.in_page and (earlier := state.downloads.find(state.phase, url, written)):
        return earlier  # the run may have moved the file since, or added to it
    receive, in_folder = partial(_receive, url, call), written.endswith("/")
    save = partial(call.run.downloads.save, url, work.destination(place), receive, in_folder=in_folder)
    file = await work.request(call.site, (url, written), save, is_safe=False)
    if not work.in_page:
        state.downloads.add(state.phase, url, written, file)
    return file


def _absolute(address: Value, call: Call) -> str:
    from aro import urls
    from aro.http.request import web_address

    if type(address) is str and address.strip() and call.frame.knows("#page"):
        address = urls.resolve(address, base_of(call.frame.lookup("#page"))) or address
    # Here, and not only in the request, which a resumed run leaves out.
    return call.run.client.credentials.grant(web_address(address), {})


async def _receive(url: str, call: Call, draft: Path) -> Response:
    """Fill the draft with the body."""
    with ExitStack() as attempt:

        def begin(response: Response) -> Callable[[bytes], object]:
            attempt.close()
            draft.parent.mkdir(parents=True, exist_ok=True)
            return attempt.enter_context(draft.open("wb")).write

        options = _DEFAULTS | call.argument
        options["headers"] = {"Accept-Encoding": "identity", **options.get("headers", {})}
        return await fetch_good(url, call, options, sink=begin, refresh=False)
