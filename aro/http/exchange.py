"""One request and its answer, within the limits of time and size. A worker process may do this part."""

import asyncio
from collections.abc import Callable
from fnmatch import fnmatchcase

import httpx

from aro.http import compression
from aro.http.errors import FetchError, Skipped
from aro.http.prepared import PreparedRequest
from aro.http.request import Request
from aro.http.response import Response


async def exchange(
    transport: httpx.AsyncBaseTransport, request: PreparedRequest, ask: Request, seconds: float
) -> Response:
    body = None
    try:
        async with asyncio.timeout(seconds):
            answer = await transport.handle_async_request(request)
            assert isinstance(answer.stream, httpx.AsyncByteStream)
            body = answer.stream
            response = Response(ask.url, answer.status_code, answer.headers.raw)
            await _read(body, response, ask, request.settings.max_size)
    except httpx.InvalidURL as error:
        raise FetchError("bad URL", str(error)) from None
    except TimeoutError:
        hint = "Allow more time with --timeout."
        raise FetchError("timed out", f"after {request.settings.timeout:g} s", hint, transient=True) from None
    finally:
        if body:  # outside the time limit: closing is when a recording is compressed
            await body.aclose()
    return response


async def _read(stream: httpx.AsyncByteStream, response: Response, ask: Request, max_size: int) -> None:
    if response.ok and ask.accept and not _accepted(response.media_type, ask.accept):
        wanted = "HTML" if "text/html" in ask.accept else " or ".join(ask.accept)
        raise Skipped(f"not {wanted}", response.media_type)
    if response.status == 206 and "Range" not in ask.headers:
        raise FetchError("truncated body", "the server sent only a part", transient=True)
    if ask.method == "HEAD" or (ask.sink and not response.ok):
        return
    chunks = aiter(stream)
    encoding = response.fields.get("content-encoding", "")
    # Some servers call a .gz file's own compression an encoding. A download keeps it.
    if encoding and not (
        ask.sink and "gzip" in encoding and ask.url.partition("?")[0].endswith((".gz", ".tgz"))
    ):
        chunks = compression.decompressed(chunks, encoding)
    pieces: list[bytes] = []
    write: Callable[[bytes], object] = ask.sink(response) if ask.sink else pieces.append
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if size > max_size and not ask.cut_at:
            raise FetchError("body too large", f"over {max_size:,} bytes", "Allow more with --max-size.")
        write(chunk)
        if ask.cut_at and size > ask.cut_at:
            break
    response.content = b"".join(pieces)


def _accepted(media_type: str, accept: tuple[str, ...]) -> bool:
    return media_type in accept or not media_type or any(fnmatchcase(media_type, kind) for kind in accept)
