"""Builds a Response from the bytes that arrive, within the limit of size."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from aro.http.compression import Decompressor, is_gzip_file
from aro.http.errors import FetchError, Skipped, too_large
from aro.http.message import RawHeaders
from aro.http.request import Request
from aro.http.response import Response

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_DISCARDED = 2**16  # reading this much of an unwanted body is cheaper than a new connection


class ResponseReader:
    """Call `start`, then `write` for each chunk, and then `finish` or `fail`."""

    _response: Response
    _keep: Callable[[bytes], object]
    _decompressor: Decompressor | None = None
    _size = 0
    _discards = False  # only the head matters
    _is_cut = False

    def __init__(self, request: Request, max_size: int) -> None:
        self._request = request
        self._max_size = max_size
        self._pieces: list[bytes] = []

    def attach(self, pause: Callable[[bool], None]) -> None:
        """Chunks are dealt with as they come, so there is never a need to pause."""

    def start(self, status: int, headers: RawHeaders) -> None:
        request = self._request
        self._response = response = Response(request.url, status, headers)
        if status < 300 and request.accept and response.media_type not in request.accept:
            _check_type(response.media_type, request.accept)
        if status == 206 and "Range" not in request.headers:
            raise FetchError("truncated body", "the server sent only a part", transient=True)
        is_followed = status in _REDIRECTS and request.follow
        if is_followed or request.method == "HEAD" or (request.sink and status >= 300):
            self._discards = True
            return
        encoding = response.fields.get("content-encoding")
        if encoding and not (request.sink and is_gzip_file(request.url, encoding)):
            self._decompressor = Decompressor(encoding)
        self._keep = request.sink(response) if request.sink else self._pieces.append

    def write(self, chunk: bytes) -> bool:
        """Gives whether more of the body is wanted."""
        if self._discards:
            self._size += len(chunk)
            return self._size <= _MAX_DISCARDED
        cut_at = self._request.cut_at
        for piece in self._decompressor.feed(chunk) if self._decompressor else (chunk,):
            self._size += len(piece)
            if self._size > self._max_size and not cut_at:
                raise too_large(self._max_size)
            self._keep(piece)
            if cut_at and self._size > cut_at:
                self._is_cut = True
                return False
        return True

    def finish(self) -> Response:
        if self._decompressor and not self._is_cut:
            self._decompressor.finish()
        self._response.content = b"".join(self._pieces)
        return self._response

    def fail(self, error: FetchError) -> Response:
        """Raises the error, unless it spoiled only a body that nobody reads."""
        if self._discards:
            return self._response
        raise error


def _check_type(media_type: str, accept: tuple[str, ...]) -> None:
    if media_type and not any(fnmatchcase(media_type, kind) for kind in accept):
        wanted = "HTML" if "text/html" in accept else " or ".join(accept)
        raise Skipped(f"not {wanted}", media_type)
