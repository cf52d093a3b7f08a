"""The layer that answers from a WARC file, and from nowhere else."""

import asyncio
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from email.utils import formatdate
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

import httpx
from warcio.archiveiterator import WARCIterator

from aro import urls
from aro.errors import AroError, UsageError
from aro.http.bodies import PIECE, Stored, fatal_os_errors
from aro.http.errors import FetchError
from aro.http.packing import unpacked_body, unpacked_fields
from aro.http.prepared import PreparedRequest
from aro.http.warc.format import PACKED_FIELD, masked, seal
from aro.http.warc.index import Answer, Key, comparable, index, read_head
from aro.placeholders import Placeholders

_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(;.*)?\r?\n")


class Replayer:
    def __init__(self, path: Path, placeholders: Placeholders) -> None:
        self._placeholders = placeholders
        self._path = path
        try:
            self._answers = index(path)
        except AroError as error:
            raise UsageError(f"--replay: {error.message}", error.hint) from None

    async def handle(self, request: PreparedRequest) -> httpx.Response:
        await asyncio.sleep(0)
        key = await self._key(masked(request, self._placeholders))
        if key not in self._answers and self._placeholders:  # other recordings hold the secrets themselves
            key = await self._key(request)
        if answers := self._answers.get(key):
            # Answers are given in turn, and the last one from then on.
            return await self._response(answers.pop(0) if len(answers) > 1 else answers[0])
        if request.address == f"{urls.origin(request.address)}/robots.txt":
            return httpx.Response(404)
        detail = f"{self._path.name} has no {request.method} of it{' with this body' * bool(request.body)}"
        raise FetchError("not in the recording", detail, "Record this run again with --record.")

    async def aclose(self) -> None:
        """The file is open only while a response is read."""

    async def _key(self, request: PreparedRequest) -> Key:
        key = Key(request.method, comparable(request.address), "")
        if request.body:
            key = key._replace(body=sha256(request.body).hexdigest())
            if key not in self._answers:
                key = key._replace(body=await seal(request))
        return key

    async def _response(self, answer: Answer) -> httpx.Response:
        if answer.head is None or answer.body is None:
            assert answer.fault
            raise answer.fault.error()
        with ExitStack() as stack:
            with fatal_os_errors("read", self._path):
                file = stack.enter_context(self._path.open("rb"))
            record, status, headers = _open(file, answer.head)
            framing, packed = headers, record.rec_headers.get_header(PACKED_FIELD, "")
            recorded = record.rec_headers.get_header("WARC-Date", "")
            if answer.body != answer.head:
                record, _, framing = _open(file, answer.body)
            body = Stored(_pieces(record, status, framing, answer), stack.pop_all().close)
        if "headers" in packed:
            headers = httpx.Headers(unpacked_fields(self._placeholders, headers.raw, own=False))
        if "date" not in headers:  # a page's "yesterday" is counted from it
            with suppress(ValueError):
                headers["Date"] = formatdate(datetime.fromisoformat(recorded).timestamp(), usegmt=True)
        if "body" in packed:
            body = await unpacked_body(self._placeholders, body, own=False)
        return httpx.Response(status, headers=headers, stream=body)


def _open(file: IO[bytes], offset: int) -> tuple[Any, int, httpx.Headers]:
    """A record that is read as far as its body."""
    file.seek(offset)
    record = next(WARCIterator(file, no_record_parse=True))
    while True:
        words, fields = read_head(record.raw_stream)
        if len(words) < 2 or not re.fullmatch(rb"[1-9]\d\d", words[1]):
            raise FetchError("bad response", "what was recorded is not valid HTTP")
        if (status := int(words[1])) >= 200 or status == 101:
            return record, status, httpx.Headers(fields)


def _pieces(record: Any, status: int, headers: httpx.Headers, answer: Answer) -> Iterator[bytes]:
    """All that was recorded, and only then the fault, as the client met them the first time."""
    stream = record.raw_stream
    if "chunked" in headers.get("transfer-encoding", "").lower():
        whole = yield from _unchunked(stream)
    else:
        promised = headers.get("content-length", "")
        whole = not re.fullmatch("[0-9]{1,18}", promised) or stream.limit >= int(promised)
        yield from iter(partial(stream.read, PIECE), b"")
    if answer.fault:
        raise answer.fault.error()
    if record.rec_headers.get_header("WARC-Truncated") or not (whole or status in (204, 304)):
        raise FetchError("truncated body", "the recording does not hold all of it")


def _unchunked(stream: IO[bytes]) -> Generator[bytes, None, bool]:
    """Returns whether the last chunk was reached, which warcio's own reader does not tell."""
    line = stream.readline(PIECE)
    if not _CHUNK_SIZE.fullmatch(line):  # some tools take the chunks apart and leave the header
        yield line
        yield from iter(partial(stream.read, PIECE), b"")
        return True
    while size := _CHUNK_SIZE.fullmatch(line):
        if not (left := int(size[1], 16)):
            return True
        while left and (piece := stream.read(min(left, PIECE))):
            left -= len(piece)
            yield piece
        stream.readline(2)
        line = stream.readline(PIECE)
    return False
