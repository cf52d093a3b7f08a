"""Download: a response's body, straight to disk."""

from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from functools import partial
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from aro.actions.compute import base_of
from aro.actions.files import path_text
from aro.actions.request import FETCH_OPTIONS, fetch_good
from aro.actions.sending import SEND_OPTIONS, Payload, with_query
from aro.actions.submit import FORM_OPTIONS, form_or_urls
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import PAGE_OPTIONS
from aro.shapes import DURATION, SIZE, Option, Options
from aro.values import Value

registry = Registry()

_DEFAULTS = {"timeout": 3600, "max-size": 4 * 2**30}
_OPTIONS = {
    **SEND_OPTIONS,
    **FORM_OPTIONS,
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
async def download(source: Value, call: Call) -> Value:
    """Saves the body of a URL, a submitted form or a response, and never leaves a partial file. Name a file,
    or a folder (`"dir/"`) in which it picks a safe, unused name. Gives `path`, `url`, `size` and `type`.
    Getting a bot check, a login page, or an HTML page instead of a file such as a PDF is an error, and an
    older copy is kept."""
    written = path_text(call.to)
    if isinstance(source, Response):
        url, receive = source.url, partial(_copy, source.trusted())
        name = f"{url}#{sha256(source.content).hexdigest()}"  # one URL may give many answers
    else:
        address, payload, _ = form_or_urls(source, call.argument, call)
        url = _absolute(address, call)
        receive = partial(_receive, url, payload, call)
        name = _name(url, payload)
    place = call.run.trusted.writable(written)
    state, work = call.run.state, call.frame.work
    if not work.in_page and (earlier := state.downloads.find(state.phase, name, written)):
        return earlier  # the run may have moved the file since, or added to it
    save = partial(
        call.run.downloads.save, name, work.destination(place), receive, in_folder=written.endswith("/")
    )
    file = await work.request(call.site, (name, written), save, is_safe=False)
    if not work.in_page:
        state.downloads.add(state.phase, name, written, file)
        call.run.requests.checkpoint(now=name != url)  # so that a POST is not sent again
    return file


def _name(url: str, payload: Payload) -> str:
    """Different requests to one URL give different files."""
    from aro.http.fingerprint import choosing_headers

    headers = "".join(f"{name}: {payload.headers[name]}\n" for name in choosing_headers(payload.headers))
    if payload.method == "GET" and not payload.body and not headers:
        return url
    return f"{url}#{sha256(headers.encode() + (payload.body or b'')).hexdigest()}"


def _absolute(address: Value, call: Call) -> str:
    from aro import urls
    from aro.http.request import web_address

    if type(address) is str and address.strip() and call.frame.knows("#page"):
        address = urls.resolve(address, base_of(call.frame.lookup("#page"))) or address
    # Here, and not only in the request, which a resumed run leaves out.
    return call.run.client.credentials.grant(with_query(web_address(address), call.argument), {})


async def _copy(response: Response, draft: Path) -> Response:
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(response.content)
    return copy(response)  # the check of the saved file changes it


async def _receive(url: str, payload: Payload, call: Call, draft: Path) -> Response:
    """Fill the draft with the body."""
    with ExitStack() as attempt:

        def begin(response: Response) -> Callable[[bytes], object]:
            attempt.close()
            draft.parent.mkdir(parents=True, exist_ok=True)
            return attempt.enter_context(draft.open("wb")).write

        options = _DEFAULTS | call.argument
        options.pop("query", None)  # it is in the URL already
        payload = replace(payload, headers={"Accept-Encoding": "identity", **payload.headers})
        return await fetch_good(url, call, options, payload, sink=begin, refresh=False)
