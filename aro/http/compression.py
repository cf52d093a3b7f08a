"""Content-Encoding, undone a bounded piece at a time, so that a bomb is stopped before it is whole."""

import sys
import zlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

from aro.http.errors import FetchError

ACCEPTED = "gzip, deflate, br, zstd"
_PIECE = 2**18
_MAX_LAYERS = 3


def decompressed(chunks: AsyncIterator[bytes], header: str) -> AsyncIterator[bytes]:
    names = [name.strip().removeprefix("x-") for name in header.lower().split(",")]
    # Browsers ignore names that they do not know, such as `identity` or a misplaced `utf-8`.
    layers = [name for name in names if name in ("gzip", "deflate", "br", "zstd")]
    if len(layers) > _MAX_LAYERS or "compress" in names:
        raise FetchError("bad compression", f"Content-Encoding: {header}")
    for name in reversed(layers):
        chunks = _undo(chunks, _Brotli() if name == "br" else _Frames(name))
    return chunks


async def _undo(chunks: AsyncIterator[bytes], codec: "_Brotli | _Frames") -> AsyncIterator[bytes]:
    empty = True
    async for chunk in chunks:
        empty = empty and not chunk
        try:
            for piece in codec.feed(chunk):
                yield piece
        except codec.error as error:
            raise FetchError("bad compression", str(error)) from None
    if not empty and not codec.complete:
        raise FetchError("truncated body", "the compressed data ends early", transient=True)


class _Frames:
    """gzip, deflate or zstd: any number of frames, one after another."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._frame: Any = None
        self.complete = False
        self.error: type[Exception] = _zstd().ZstdError if name == "zstd" else zlib.error

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._frame is None:
                if self.complete and not (data := data.lstrip(b"\0\r\n ")):  # some servers pad the end
                    return
                self._frame = self._open(data[0])
                self.complete = False
            frame = self._frame
            while True:
                yield (piece := frame.decompress(data, _PIECE))
                data = getattr(frame, "unconsumed_tail", b"")
                if frame.eof or (len(piece) < _PIECE and not data):
                    break
            if frame.eof:
                data, self._frame, self.complete = frame.unused_data, None, True

    def _open(self, first_byte: int) -> Any:
        if self._name == "zstd":
            return _zstd().ZstdDecompressor()
        # Servers send deflate both with and without zlib's header.
        bare = self._name == "deflate" and first_byte & 0x0F != 8
        return zlib.decompressobj(-zlib.MAX_WBITS if bare else zlib.MAX_WBITS | 32)


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._stream = brotli.Decompressor()
        self.error: type[Exception] = brotli.error

    @property
    def complete(self) -> bool:
        return bool(self._stream.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        while piece := self._stream.process(data, output_buffer_limit=_PIECE):
            yield piece
            data = b""


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
