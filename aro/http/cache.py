"""The disk cache: a folder for each URL, and in it a body and an entry for each set of request headers.

Each file is replaced atomically, and an entry holds the digests of itself and of its body. So whatever
a crash or a second run leaves behind is either a matching pair or a miss.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from email.utils import formatdate
from functools import partial
from hashlib import sha256
from pathlib import Path

import httpx
from msgspec import DecodeError, Struct, msgpack
from msgspec.structs import replace

from aro import __version__, urls
from aro.http.bodies import PIECE, Stored, Tapped, fatal_os_errors
from aro.http.layers import Layer
from aro.http.packing import packed_body, packed_fields, unpacked_body, unpacked_fields, without_framing
from aro.http.prepared import PreparedRequest
from aro.placeholders import Placeholders

_LASTING_STATUSES = (200, 203, 204, 300, 301, 308, 404, 410)
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_CREDENTIALS = ("Cookie", "Authorization")
_NEVER_KEPT = (b"set-cookie", b"set-cookie2", b"connection", b"keep-alive", b"transfer-encoding")
# These describe the stored bytes, whatever a 304 says of its own empty body.
_OF_THE_BODY = (b"content-length", b"content-encoding", b"content-type", b"content-range")
_ABANDONED_AFTER = 3600
# Windows cannot replace or delete a file that another process is reading.
_UNLESS_IN_USE = suppress(PermissionError) if sys.platform == "win32" else nullcontext()

_Fields = list[tuple[bytes, bytes]]


class _Entry(Struct):
    asked: str  # a digest of every request header, which settles any Vary
    status: int
    fields: _Fields
    body: str  # its digest
    checked: float = 0
    trusted: bool = True  # whether the guard would have let this host be private
    packed_fields: bool = False  # whether placeholders stand for secrets there
    packed_body: bool = False


class Cache:
    def __init__(
        self,
        inner: Layer,
        folder: Path,
        trusts: Callable[[str], bool],
        placeholders: Placeholders,
    ) -> None:
        """`trusts` says whether a host may have a private address."""
        self._inner = inner
        self._folder = folder
        self._drafts = folder / "drafts"
        self._trusts = trusts
        self._placeholders = placeholders
        self._writing = partial(fatal_os_errors, "keep the cache in", folder)
        with self._writing():
            for level in (folder.parent, folder, self._drafts):
                level.mkdir(0o700, parents=True, exist_ok=True)
            self._put(folder / ".gitignore", b"*\n")
            for draft in self._drafts.iterdir():
                with suppress(FileNotFoundError):
                    if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                        draft.unlink()

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            self._forget(request.address)  # the request may change the page
        if request.method != "GET" or request.body or _wants_the_server(request):
            return await self._inner.handle(request)
        path = self._place(request)
        entry = _load(path, request)
        if entry and entry.packed_fields:
            entry.fields = unpacked_fields(self._placeholders, entry.fields)
        if entry and self._is_fresh(entry, request):
            if body := await self._body(path, entry):
                response = httpx.Response(entry.status, headers=entry.fields, stream=body)
                # As RFC 9110, 6.6.1 asks. A page's "yesterday" is counted from it.
                response.headers.setdefault("Date", formatdate(entry.checked, usegmt=True))
                return response
        elif entry and (conditions := _conditions(entry)):
            asking = replace(request, fields=request.fields | conditions)
            response = await self._inner.handle(asking)
            if response.status_code != 304:
                return self._keeping(path, request, response)
            await response.aclose()
            if refreshed := await self._refreshed(path, entry, request, response):
                return refreshed
        return self._keeping(path, request, await self._inner.handle(request))

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def _body(self, path: Path, entry: _Entry) -> Stored | None:
        body = await _open_body(path, entry)
        return await unpacked_body(self._placeholders, body) if body and entry.packed_body else body

    def _forget(self, address: str) -> None:
        with self._writing():
            for path in self._home(address).glob("*"):
                with _UNLESS_IN_USE:
                    path.unlink(missing_ok=True)

    def _home(self, address: str) -> Path:
        name = _digest(address)
        return self._folder / name[:2] / name[2:32]

    def _place(self, request: PreparedRequest) -> Path:
        # A new session takes the place of the last one, or else each run would add a copy of the site.
        fields = _varying(request) | {name: "" for name in _CREDENTIALS if name in request.fields}
        return self._home(request.address) / _digest(sorted(fields.items()))[:16]

    def _is_fresh(self, entry: _Entry, request: PreparedRequest) -> bool:
        if entry.trusted and not self._trusts(urls.hostname(request.address)):
            return False  # it may have come from a private address, which only the wire can judge
        if "no-cache" in request.fields.get("Cache-Control", "").lower():
            return False
        return 0 <= time.time() - entry.checked < (request.settings.cache_ttl or 0)

    async def _refreshed(
        self, path: Path, entry: _Entry, request: PreparedRequest, unchanged: httpx.Response
    ) -> httpx.Response | None:
        news = _without(unchanged.headers.raw, _OF_THE_BODY)
        fields = _without(entry.fields, tuple(name.lower() for name, _ in news)) + news
        if not (body := await self._body(path, entry)):
            return None
        response = httpx.Response(entry.status, headers=fields, stream=body)
        with self._writing():
            if _may_keep(response):
                self._save(path, replace(entry, fields=fields), request)
            else:
                _remove(path)
        return response

    def _keeping(self, path: Path, request: PreparedRequest, response: httpx.Response) -> httpx.Response:
        """The response, which enters the cache if it is read to its end."""
        with self._writing():
            if not _may_keep(response):
                if response.status_code < 500 and response.status_code not in (408, 429):
                    _remove(path)
                return response
            descriptor, name = tempfile.mkstemp(dir=self._drafts)
        draft, digest = os.fdopen(descriptor, "wb"), sha256()

        def write(chunk: bytes) -> None:
            digest.update(chunk)
            with self._writing():
                draft.write(chunk)

        async def finish(body: Tapped) -> None:
            with self._writing(), ExitStack() as cleanup:
                cleanup.callback(Path(name).unlink, missing_ok=True)
                draft.close()
                if body.whole and not body.rejected:
                    for level in (path.parent.parent, path.parent):
                        level.mkdir(0o700, exist_ok=True)
                    entry = _Entry(
                        _asked(request), response.status_code, response.headers.raw, digest.hexdigest()
                    )
                    with Path(name).open("rb") as file:
                        packed = await packed_body(self._placeholders, response.headers, file)
                    if packed is not None:
                        Path(name).write_bytes(packed)
                        entry.fields, entry.body = without_framing(entry.fields), sha256(packed).hexdigest()
                        entry.packed_body = True
                    _move(Path(name), path.with_suffix(".body"))
                    self._save(path, entry, request)

        response.stream = Tapped(response, write, finish)
        return response

    def _save(self, path: Path, entry: _Entry, request: PreparedRequest) -> None:
        fields, trusted = _without(entry.fields, _NEVER_KEPT), self._trusts(urls.hostname(request.address))
        fields = packed_fields(self._placeholders, fields)
        data = msgpack.encode(
            replace(entry, fields=fields, checked=time.time(), trusted=trusted, packed_fields=True)
        )
        self._put(path, sha256(data).digest() + data)

    def _put(self, path: Path, data: bytes) -> None:
        with tempfile.NamedTemporaryFile(dir=self._drafts, delete=False) as draft:
            draft.write(data)
        _move(Path(draft.name), path)


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()


def _asked(request: PreparedRequest) -> str:
    return _digest((request.address, sorted(_varying(request).items())))


def _varying(request: PreparedRequest) -> dict[str, str]:
    """Which page leads to another first differs from run to run, and makes no difference to that page."""
    fields = {name: value for name, value in request.fields.items() if name != "Referer"}
    # Every release gives the first one's name here, so that an upgrade does not empty the cache.
    if agent := fields.get("User-Agent"):
        fields["User-Agent"] = agent.replace(f"aro/{__version__} ", "aro/0.1.0 ")
    return fields


def _without(fields: _Fields, names: tuple[bytes, ...]) -> _Fields:
    return [(name, value) for name, value in fields if name.lower() not in names]


def _wants_the_server(request: PreparedRequest) -> bool:
    own_terms = any(name == "Range" or name.startswith("If-") for name in request.fields)
    return own_terms or "no-store" in request.fields.get("Cache-Control", "").lower()


def _may_keep(response: httpx.Response) -> bool:
    return (
        response.status_code in _LASTING_STATUSES
        and "no-store" not in response.headers.get("cache-control", "").lower()
        and "*" not in response.headers.get("vary", "")
    )


def _conditions(entry: _Entry) -> dict[str, str]:
    return {
        condition: value.decode()
        for name, value in entry.fields
        if (condition := _VALIDATORS.get(name.decode("latin-1").lower())) and re.fullmatch(b"[ -~]+", value)
    }


def _load(path: Path, request: PreparedRequest) -> _Entry | None:
    with suppress(OSError, DecodeError):
        data = path.read_bytes()
        if sha256(data[32:]).digest() == data[:32]:
            entry = msgpack.decode(data[32:], type=_Entry)
            return entry if entry.asked == _asked(request) else None
    return None


async def _open_body(path: Path, entry: _Entry) -> Stored | None:
    """The body, if it is the entry's own. It stays open, so that another run cannot swap it."""
    with suppress(OSError), ExitStack() as stack:
        file = stack.enter_context(path.with_suffix(".body").open("rb"))
        digest = sha256()
        while piece := file.read(PIECE):
            digest.update(piece)
            await asyncio.sleep(0)
        if digest.hexdigest() == entry.body:
            file.seek(0)
            return Stored(iter(partial(file.read, PIECE), b""), stack.pop_all().close)
    return None


def _remove(path: Path) -> None:
    with _UNLESS_IN_USE:
        path.unlink(missing_ok=True)
        path.with_suffix(".body").unlink(missing_ok=True)


def _move(draft: Path, path: Path) -> None:
    with _UNLESS_IN_USE:
        draft.replace(path)
