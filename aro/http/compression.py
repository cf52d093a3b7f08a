"""Content-Encoding, undone a bounded piece at a time, so that a bomb is stopped before it is whole."""

import re
import sys
import zlib
from collections.abc import Iterator
from typing import Any

from aro.http.errors import FetchError

ACCEPTED = "gzip, deflate, br, zstd"
_PIECE = 2**18
_MAX_LAYERS = 3
_FRAME_START = re.compile(  # gzip, zlib, zstd, and zstd's skippable frame
    rb"\x1f\x8b|\x78[\x01\x5e\x9c\xda]|\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"
)


def is_gzip_file(url: str, encoding: str) -> bool:
    """Some servers call a .gz file's own compression an encoding. A download keeps it."""
    return "gzip" in encoding and url.partition("?")[0].endswith((".gz", ".tgz"))


class Decompressor:
    def __init__(self, header: str) -> None:
        names = [name.strip().removeprefix("x-") for name in header.lower().split(",")]
        # Browsers ignore names that they do not know, such as `identity` or a misplaced `utf-8`.
        layers = [name for name in names if name in ("gzip", "deflate", "br", "zstd")]
        if len(layers) > _MAX_LAYERS or "compress" in names:
            raise FetchError("bad compression", f"Content-Encoding: {header}")
        self._codecs = [_Brotli() if name == "br" else _Frames(name) for name in reversed(layers)]
        self._fed: set[_Brotli | _Frames] = set()

    def feed(self, chunk: bytes, layer: int = 0) -> Iterator[bytes]:
        if layer == len(self._codecs):
            yield chunk
        elif chunk:
            self._fed.add(codec := self._codecs[layer])
            try:
                for piece in codec.feed(chunk):
                    yield from self.feed(piece, layer + 1)
            except codec.error as error:
                raise FetchError("bad compression", str(error)) from None

    def finish(self) -> None:
        if not all(codec.complete for codec in self._fed):
            raise FetchError("truncated body", "the compressed data ends early", transient=True)


class _Frames:
    """gzip, deflate or zstd: any number of frames, one after another. Other text after them is ignored."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._frame: Any = None
        self._between = b""  # what follows a frame, until there is enough to tell whether it is another
        self._ended = False
        self.complete = False
        self.error: type[Exception] = _zstd().ZstdError if name == "zstd" else zlib.error

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data and not self._ended:
            if self._frame is None:
                if self.complete and not (data := self._next_frame(data)):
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

    def _next_frame(self, data: bytes) -> bytes:
        data, self._between = (self._between + data).lstrip(b"\0\r\n "), b""  # some servers pad a frame
        if _FRAME_START.match(data):
            return data
        if len(data) < 4:
            self._between = data
        else:
            self._ended = True
        return b""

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
