"""Download: a response's body, straight to disk."""

import asyncio
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from aro.actions.compute import base_of
from aro.actions.files import path_text
from aro.actions.request import FETCH_OPTIONS, fetch_good
from aro.errors import AroError, shorten
from aro.files import draft_for, translate_os_errors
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
_NEVER_HTML = re.compile(
    r"\.(?:pdf|zip|t?gz|bz2|xz|zst|tar|7z|rar|jar|whl|deb|rpm|apk|dmg|exe|msi|iso|epub|docx|xlsx|pptx|od[pst]"
    r"|jpe?g|png|gif|webp|avif|tiff?|bmp|ico|mp[34]|m4[av]|ogg|wav|flac|webm|mkv|mov|avi|woff2?|[ot]tf"
    r"|parquet|sqlite|[ct]sv|jsonl?|ndjson|geojson|ics)$",
    re.I,
)
# These may hold HTML, as exported tables do, but are not served as HTML.
_NO_PAGE = re.compile(r"\.(?:xls|doc|ppt|rtf|xml|rss|atom|svg|txt|md|ya?ml|toml|css|js|bin|dat)$", re.I)
_PAGE = re.compile(r"\.x?html?$", re.I)
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?:<\?xml[^>]*+>|<!--(?>.*?-->))\s*+)*+"
    rb"<(?:!doctype html|html|head|body|meta|script|style|iframe|form|main|div"
    rb"|h[1-3]|p|a|b|br|center|title)[\s>]",
    re.I | re.S,
)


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
    place = call.run.given.writable(written)
    state, work = call.run.state, call.frame.work
    if not work.in_page and (earlier := state.download(url, written)):
        return earlier  # the run may have moved the file since, or added to it
    with translate_os_errors("write", place):
        save = _into_folder if written.endswith("/") or place.is_dir() else _as_file
        path, response, size = await save(url, work.destination(place), call)
    state.disk.note_saved(path)
    file = {"path": path.as_posix(), "url": response.url, "size": size, "type": response.media_type or None}
    if not work.in_page:
        state.save_download(url, written, file)
    return file


def _absolute(address: Value, call: Call) -> str:
    from aro import urls
    from aro.http.request import web_address

    if type(address) is str and address.strip() and call.frame.knows("#page"):
        address = urls.resolve(address, base_of(call.frame.lookup("#page"))) or address
    # Here, and not only in the request, which a resumed run leaves out.
    return call.run.client.credentials.grant(web_address(address), {})


async def _as_file(url: str, path: Path, call: Call) -> tuple[Path, Response, int]:
    async with _turn(path, call):
        with call.run.state.disk.atomic_write(path) as draft:
            response, size = await _receive(url, draft, call)
            _refuse_stand_in(response, draft, url, path.name, chosen=True)
            return path, response, size


async def _into_folder(url: str, folder: Path, call: Call) -> tuple[Path, Response, int]:
    from aro.files.names import land, name_for, url_tag

    draft = draft_for(folder / url_tag(url))
    async with _turn(draft, call):
        try:
            draft.unlink(missing_ok=True)
            response, size = await _receive(url, draft, call)
            name = name_for(response.url, response.media_type, response.fields.get("content-disposition", ""))
            _refuse_stand_in(response, draft, url, name, chosen=False)
            return land(draft, name, url, call.run.state.disk.before_rename), response, size
        finally:
            with suppress(OSError):
                draft.unlink()


def _refuse_stand_in(response: Response, draft: Path, url: str, name: str, *, chosen: bool) -> None:
    """Fail if a page came in place of the file. `chosen` says that the script gave the name."""
    from aro.files.names import name_for
    from aro.html.walls import MAX_SIZE

    with draft.open("rb") as file:
        response.content = file.read(MAX_SIZE + 1)
    response.refuse_wall()
    if not _HTML_START.match(response.content) or (chosen and _PAGE.search(name)):
        return
    asked = name_for(url)
    # A script may well keep a page as text. Only the site's own names say that such a file is no page.
    named_by_site = [asked] if chosen else [asked, name]
    wrong = [each for each in (name, asked) if _NEVER_HTML.search(each)]
    wrong += [each for each in named_by_site if response.is_html and _NO_PAGE.search(each)]
    if wrong:
        message = f"{shorten(url.partition('?')[0], 200)} answered with an HTML page in place of {wrong[0]}"
        raise AroError(message, "Nothing was saved. To keep the page, name a file that ends in .html.")


def _turn(path: Path, call: Call) -> asyncio.Lock:
    """Downloads that would share a draft go one after the other."""
    memory = call.run.memory
    locks: WeakValueDictionary[str, asyncio.Lock] = memory.setdefault("downloads", WeakValueDictionary())
    return locks.setdefault(str(path.resolve()).casefold(), asyncio.Lock())


async def _receive(url: str, draft: Path, call: Call) -> tuple[Response, int]:
    """Fill the draft with the body. Gives the response and the body's size."""
    size = 0
    with ExitStack() as attempt:

        def begin(response: Response) -> Callable[[bytes], None]:
            nonlocal size
            size = 0
            attempt.close()
            draft.parent.mkdir(parents=True, exist_ok=True)
            file = attempt.enter_context(draft.open("wb"))

            def write(chunk: bytes) -> None:
                nonlocal size
                size += file.write(chunk)

            return write

        options = _DEFAULTS | call.argument
        options["headers"] = {"Accept-Encoding": "identity", **options.get("headers", {})}
        response = await fetch_good(url, call, options, sink=begin, refresh=False)
    return response, size
