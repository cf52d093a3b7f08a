"""The layer that writes each exchange to a WARC file, less its secrets."""

import asyncio
import os
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, Any

import httpx
from msgspec import json
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from aro import __version__, urls
from aro.errors import AroError, UsageError
from aro.files import atomic_write, fsync, translate_os_errors
from aro.http.bodies import Tapped, fatal_os_errors
from aro.http.errors import FetchError
from aro.http.layers import Layer
from aro.http.packing import packed_body, packed_fields, plain_body, without_framing
from aro.http.prepared import PreparedRequest
from aro.http.warc.format import (
    BODY_FIELD,
    FAULT_FIELD,
    HIDDEN,
    PACKED_FIELD,
    RESUMED_FIELD,
    Fault,
    masked,
    seal,
    target,
    whole_length,
)
from aro.http.warc.tokens import IssuedTokens, may_issue_token
from aro.placeholders import Placeholders

_PUBLIC = ("User-Agent", "Accept", "Accept-Encoding", "Content-Type")
_IN_MEMORY = 2**18


class _Writer(WARCWriter):  # type: ignore[misc]
    # Only a record that holds an HTTP message has a payload. Other readers reject a digest of none.
    NO_PAYLOAD_DIGEST_TYPES = (*WARCWriter.NO_PAYLOAD_DIGEST_TYPES, "metadata")


_BUILDER = _Writer(None, warc_version="1.1")


class Recorder:
    def __init__(self, inner: Layer, path: Path, placeholders: Placeholders, *, resumed: bool) -> None:
        self._placeholders = placeholders
        self._tokens = IssuedTokens()
        self._inner = inner
        self._path = path
        try:
            self._archive = _Archive(path, resumed)
        except AroError as error:
            raise UsageError(f"--record: {error.message}", error.hint) from None
        # One thread keeps the records in order, and a large body from holding up the crawl.
        self._writer = ThreadPoolExecutor(1)

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        started = time.monotonic()
        try:
            response = await self._inner.handle(request)
        except (FetchError, asyncio.CancelledError) as error:
            if fault := _fault(error, request, started):
                await self._write(request, None, BytesIO(), {FAULT_FIELD: json.encode(fault).decode()})
            raise
        # Beside the recording, since the system's temporary folder may be memory.
        spool = SpooledTemporaryFile(_IN_MEMORY, dir=str(self._path.parent))  # noqa: SIM115

        def write(chunk: bytes) -> None:
            with fatal_os_errors("write", self._path):
                spool.write(chunk)

        async def finish(body: Tapped) -> None:
            with spool:  # if this task is cancelled, the closing ends a long write
                notes = {}
                if body.fault:
                    if not (fault := _fault(body.fault, request, started)):
                        return
                    cause = "disconnect" if isinstance(body.fault, FetchError) else "time"
                    notes = {"WARC-Truncated": cause, FAULT_FIELD: json.encode(fault).decode()}
                    spool.truncate(min(body.size, _IN_MEMORY))
                elif not _is_whole(request, response, body):
                    notes = {"WARC-Truncated": "length" if body.size else "unspecified"}
                await self._write(request, response, spool, notes)

        response.stream = Tapped(response, write, finish)
        return response

    async def _write(
        self,
        request: PreparedRequest,
        response: httpx.Response | None,
        body: IO[bytes],
        notes: dict[str, str],
    ) -> None:
        if response and may_issue_token(request):
            self._tokens.learn(request, response.headers.raw, await plain_body(response.headers, body) or b"")
        if response and _is_html(response) and self._tokens.wants_page(request, response.headers.raw):
            page = await plain_body(response.headers, body) or b""
            self._tokens.learn_from_page(request, response.headers.raw, page)
        request = masked(request, self._placeholders)
        if response and self._placeholders:
            response, body, packed = await self._packed(response, body)
            notes = notes | {PACKED_FIELD: packed} if packed else notes
        if self._tokens:
            request = self._tokens.hide_in(request)
            if response:
                response, body = await self._without_tokens(response, body)
        sealed = await seal(request)

        def write() -> None:
            with fatal_os_errors("write", self._path):
                self._archive.add(_records(request, sealed, response, body, notes))

        await asyncio.get_running_loop().run_in_executor(self._writer, write)

    async def _packed(
        self, response: httpx.Response, body: IO[bytes]
    ) -> tuple[httpx.Response, IO[bytes], str]:
        """The response and its body without the secrets that they echo, and the parts that changed."""
        fields = packed_fields(self._placeholders, response.headers.raw)
        parts = ["headers"] if fields != response.headers.raw else []
        if (content := await packed_body(self._placeholders, response.headers, body)) is not None:
            fields, body, parts = without_framing(fields), BytesIO(content), [*parts, "body"]
        return httpx.Response(response.status_code, headers=fields), body, " ".join(parts)

    async def _without_tokens(
        self, response: httpx.Response, body: IO[bytes]
    ) -> tuple[httpx.Response, IO[bytes]]:
        fields = [(name, self._tokens.hide(value)) for name, value in response.headers.raw]
        content = await plain_body(response.headers, body)
        if content and (hidden := self._tokens.hide(content)) != content:
            fields, body = without_framing(fields), BytesIO(hidden)
        return httpx.Response(response.status_code, headers=fields), body

    async def aclose(self) -> None:
        self._writer.shutdown()
        await self._inner.aclose()
        with fatal_os_errors("write", self._path):
            fsync(self._path)


class _Archive:
    """The file. It holds whole exchanges only, unless the process is killed."""

    def __init__(self, path: Path, resumed: bool) -> None:
        if path.suffix != ".gz":
            raise AroError(f"the name {path} does not end in .warc.gz")
        if path.is_dir():
            raise AroError(f"{path} is a folder")
        self._path = path
        self._started = resumed and path.exists()
        info = {"software": f"aro/{__version__}", "format": "WARC File Format 1.1"}
        self._waiting = [_BUILDER.create_warcinfo_record(ascii(path.name)[1:-1], info)]
        with translate_os_errors("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=path.parent).close()
            if self._started:
                self._cut_torn_end()
                self._waiting[0].rec_headers.add_header(RESUMED_FIELD, "true")

    def _cut_torn_end(self) -> None:
        with self._path.open("r+b") as file:
            try:
                file.truncate(whole_length(file))
            except zlib.error:
                message = f"cannot resume {self._path}: it is damaged, or is not a recording"
                raise AroError(message, "Name another file, or start over with --fresh.") from None

    def add(self, records: list[Any]) -> None:
        if self._started:
            _append(self._path, self._waiting + records)
        elif records[-1].rec_type == "response" or not self._path.exists():
            with atomic_write(self._path) as draft:
                draft.touch(0o600)
                _append(draft, self._waiting + records)
        else:  # a run that reaches no server must not replace an earlier recording
            self._waiting += records
            return
        self._started, self._waiting = True, []


def _append(path: Path, records: list[Any]) -> None:
    start = path.stat().st_size
    try:
        with path.open("ab") as file:
            writer = _Writer(file, gzip=True)
            for record in records:
                record.raw_stream.seek(0)  # a write that failed may have read it
                writer.write_record(record)
    except BaseException:
        os.truncate(path, start)
        raise


class _Head(StatusAndHeaders):  # type: ignore[misc]
    def to_ascii_bytes(self, filter_func: object = None) -> Any:
        """The bytes as they came. warcio would escape those beyond ASCII."""
        return self.to_bytes(encoding="latin-1")


def _records(
    request: PreparedRequest,
    sealed: str,
    response: httpx.Response | None,
    body: IO[bytes],
    notes: dict[str, str],
) -> list[Any]:
    """The request, and then the response or a note of why there was none."""
    address = target(request.address)
    fields = [("Host", urls.host(address))] + [
        (name, value.encode(errors="replace").decode("latin-1") if name in _PUBLIC else HIDDEN)
        for name, value in request.fields.items()
    ]
    line = f"{request.method} {address.removeprefix(urls.origin(address))} HTTP/1.1"
    asked = _BUILDER.create_warc_record(
        address,
        "request",
        http_headers=_Head(line, fields, is_http_request=True),
        warc_headers_dict={BODY_FIELD: sealed, "WARC-Truncated": "unspecified"} if sealed else {},
    )
    notes = notes | {
        "WARC-Concurrent-To": asked.rec_headers["WARC-Record-ID"],
        "WARC-Date": asked.rec_headers["WARC-Date"],
    }
    if response is None:
        return [asked, _fault_record(address, notes)]
    status = f"{response.status_code} {response.reason_phrase}"
    head = _Head(status, _response_fields(request, response), protocol="HTTP/1.1")
    size = body.seek(0, 2)
    body.seek(0)
    answer = _BUILDER.create_warc_record(
        address, "response", body, size, warc_headers_dict=notes, http_headers=head
    )
    return [asked, answer]


def _fault_record(address: str, notes: dict[str, str]) -> Any:
    block = f"error: {notes[FAULT_FIELD]}\r\n".encode()
    return _BUILDER.create_warc_record(
        address, "metadata", BytesIO(block), len(block), "application/warc-fields", warc_headers_dict=notes
    )


def _response_fields(request: PreparedRequest, response: httpx.Response) -> list[tuple[str, str]]:
    fields = []
    for raw_name, raw_value in response.headers.raw:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        if name.lower() in ("set-cookie", "set-cookie2"):
            pair, semicolon, attributes = value.partition(";")
            value = f"{pair[: pair.find('=') + 1]}{HIDDEN}{semicolon}{attributes}"
        elif name.title() not in _PUBLIC and request.fields.get(name.title()) == value:
            value = HIDDEN
        if name.lower() != "transfer-encoding":  # the wire has taken the chunks apart
            fields.append((name, value))
    return fields


def _is_html(response: httpx.Response) -> bool:
    return not response.is_redirect and "html" in response.headers.get("content-type", "html").lower()


def _is_whole(request: PreparedRequest, response: httpx.Response, body: Tapped) -> bool:
    return body.whole or request.method == "HEAD" or response.headers.get("content-length") == str(body.size)


def _fault(error: BaseException, request: PreparedRequest, started: float) -> Fault | None:
    """What the client makes of an error, or None if the run, not the request, was stopped."""
    if isinstance(error, FetchError):
        return Fault.of(error)
    # A timeout arrives as a cancellation, and redirects may have used some of its time.
    timeout = request.settings.timeout
    if isinstance(error, asyncio.CancelledError) and time.monotonic() - started > timeout / 2:
        return Fault("timed out", f"after {timeout:g} s", transient=True)
    return None
