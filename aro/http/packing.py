"""Responses as the cache and a recording store them: a server may echo a secret in a header or a link."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO

import httpx

from aro.http.bodies import PIECE, Stored
from aro.http.compression import Decompressor
from aro.http.errors import FetchError
from aro.placeholders import Placeholders

Fields = list[tuple[bytes, bytes]]
_LARGEST = 2**26  # a larger body is a download, and is stored as it came


async def packed_body(placeholders: Placeholders, headers: httpx.Headers, file: IO[bytes]) -> bytes | None:
    """The body, decompressed and with placeholders. None if it holds no secret."""
    if not placeholders or (body := await plain_body(headers, file)) is None:
        return None
    packed = placeholders.pack(body)
    return None if packed == body else packed


async def plain_body(headers: httpx.Headers, file: IO[bytes]) -> bytes | None:
    """The body, decompressed. None if it is too large to be searched."""
    file.seek(0)
    body = bytearray()
    with suppress(FetchError):  # a body that was cut short is searched as far as it goes
        decompressor = Decompressor(headers.get("content-encoding", ""))
        async for chunk in Stored(iter(partial(file.read, PIECE), b""), lambda: None):
            for piece in decompressor.feed(chunk):
                body += piece
                if len(body) > _LARGEST:
                    return None
    return bytes(body)


def packed_fields(placeholders: Placeholders, fields: Fields) -> Fields:
    return [(name, placeholders.pack(value)) for name, value in fields]


def unpacked_fields(placeholders: Placeholders, fields: Fields, *, own: bool = True) -> Fields:
    return [(name, placeholders.unpack(value, own=own)) for name, value in fields]


def without_framing(fields: Fields) -> Fields:
    """The headers for a packed body, whose length and encoding are no longer those that were sent."""
    return [field for field in fields if field[0].lower() not in (b"content-length", b"content-encoding")]


async def unpacked_body(placeholders: Placeholders, stored: Stored, *, own: bool = True) -> Stored:
    body, fault = bytearray(), None
    try:
        async for piece in stored:
            body += piece
    except FetchError as error:
        fault = error
    finally:
        await stored.aclose()

    def pieces() -> Iterator[bytes]:
        yield placeholders.unpack(bytes(body), own=own)
        if fault:
            raise fault

    return Stored(pieces(), lambda: None)
