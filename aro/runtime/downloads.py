"""Moves downloaded bodies into place atomically. Only the owner does, so names never clash."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from aro.errors import AroError, shorten
from aro.files import draft_for, translate_os_errors
from aro.files.disk import Disk
from aro.files.names import land, name_for, url_tag
from aro.html.walls import MAX_SIZE
from aro.http.response import Response
from aro.values import Value

if TYPE_CHECKING:
    from aro.runtime.run import Run

PIECE = 2**20
Receive = Callable[[Path], Awaitable[Response]]  # fills a draft with the body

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


class Downloads:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def save(self, url: str, place: Path, receive: Receive, *, in_folder: bool) -> dict[str, Value]:
        with translate_os_errors("write", place):
            save = self._into_folder if in_folder or place.is_dir() else self._as_file
            path, response, size = await save(url, place, receive)
        self._disk.note_saved(path)
        return {
            "path": path.as_posix(),
            "url": response.url,
            "size": size,
            "type": response.media_type or None,
        }

    async def _as_file(self, url: str, path: Path, receive: Receive) -> tuple[Path, Response, int]:
        async with self._lock(path):
            with self._disk.atomic_write(path) as draft:
                response = await receive(draft)
                _refuse_html_page(response, draft, url, path.name, chosen=True)
                return path, response, draft.stat().st_size

    async def _into_folder(self, url: str, folder: Path, receive: Receive) -> tuple[Path, Response, int]:
        draft = draft_for(folder / url_tag(url))
        async with self._lock(draft):
            try:
                draft.unlink(missing_ok=True)
                response, size = await receive(draft), draft.stat().st_size
                name = name_for(
                    response.url, response.media_type, response.fields.get("content-disposition", "")
                )
                _refuse_html_page(response, draft, url, name, chosen=False)
                return land(draft, name, url, self._disk.before_rename), response, size
            finally:
                with suppress(OSError):
                    draft.unlink()

    def _lock(self, path: Path) -> asyncio.Lock:
        """Downloads that would share a draft go one after the other."""
        return self._locks.setdefault(str(path.resolve()).casefold(), asyncio.Lock())


async def save_from_worker(
    run: "Run",
    call_worker: Callable[..., Awaitable[Any]],
    url: str,
    place: Path,
    in_folder: bool,
    response: Response,
    spool: int,
) -> dict[str, Value]:
    """The worker has the body in a temporary file, and may be on another machine."""

    async def receive(draft: Path) -> Response:
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            while file.write(await call_worker("read_spool", spool)) == PIECE:
                pass
        return response

    run.trusted.note_written(str(place))
    return await run.downloads.save(url, place, receive, in_folder=in_folder)


def _refuse_html_page(response: Response, draft: Path, url: str, name: str, *, chosen: bool) -> None:
    """Fail if a page came in place of the file. `chosen` says that the script gave the name."""

    with draft.open("rb") as file:
        response.set_content(file.read(MAX_SIZE + 1))
    response.refuse_wall()
    if not _HTML_START.match(response.content) or (chosen and _PAGE.search(name)):
        return
    url = url.partition("#")[0]
    asked = name_for(url)
    # A script may well keep a page as text. Only the site's own names say that such a file is no page.
    named_by_site = [asked] if chosen else [asked, name]
    wrong = [each for each in (name, asked) if _NEVER_HTML.search(each)]
    wrong += [each for each in named_by_site if response.is_html and _NO_PAGE.search(each)]
    if wrong:
        message = f"{shorten(url.partition('?')[0], 200)} answered with an HTML page in place of {wrong[0]}"
        raise AroError(message, "Nothing was saved. To keep the page, name a file that ends in .html.")
