"""What the recorder and the replayer agree on."""

import asyncio
import re
import zlib
from hashlib import scrypt, sha256
from typing import IO, Self

from msgspec import Struct

from aro import urls
from aro.http.bodies import PIECE
from aro.http.errors import FetchError, Skipped
from aro.http.prepared import PreparedRequest
from aro.placeholders import Placeholders

GZIP = b"\x1f\x8b"
HIDDEN = "redacted"
# WARC allows fields of one's own, and other readers ignore them.
BODY_FIELD = "Aro-Body-Seal"
FAULT_FIELD = "Aro-Fault"
PACKED_FIELD = "Aro-Placeholders"  # where they stand for secrets: "headers", "body", or both
RESUMED_FIELD = "Aro-Resumed"

_PASSWORD = re.compile(r"([?&](?:[^&=]*(?:password|passwd|passphrase|pwd)[^&=]*|pass|pw)=)[^&]*", re.I)
_BOUNDARY = re.compile(r'multipart/.*boundary="?([^";]+)', re.I)


class Fault(Struct, omit_defaults=True):
    """A FetchError, as it is recorded."""

    reason: str
    detail: str = ""
    hint: str | None = None
    transient: bool = False
    declined: bool = False

    @classmethod
    def of(cls, error: FetchError) -> Self:
        return cls(error.reason, error.detail, error.hint, error.transient, isinstance(error, Skipped))

    def error(self) -> FetchError:
        kind = Skipped if self.declined else FetchError
        return kind(self.reason, self.detail, self.hint, transient=self.transient)


def target(address: str) -> str:
    """The address as it is recorded. A form that uses GET puts its password there."""
    return _PASSWORD.sub(rf"\1{HIDDEN}", address)


def masked(request: PreparedRequest, placeholders: Placeholders) -> PreparedRequest:
    """The request with placeholders for its secrets, so that it is the same whatever their values."""
    if not placeholders:
        return request
    body = request.body and placeholders.mask(request.body.decode(errors="surrogateescape")).encode(
        errors="surrogateescape"
    )
    origin = urls.origin(request.address)
    address = origin + placeholders.mask(request.address.removeprefix(origin))
    return PreparedRequest(request.method, address, request.fields, body, request.settings)


async def seal(request: PreparedRequest) -> str:
    """A digest of a body. The body may hold a password, so the hash is deliberately slow."""
    body = request.body or b""
    if not body:
        return ""
    if boundary := _BOUNDARY.match(request.fields.get("Content-Type", "")):
        body = body.replace(boundary[1].encode(), b"")
    salt = target(request.address).encode()
    sealed = await asyncio.to_thread(scrypt, sha256(body).digest(), salt=salt, n=2**13, r=8, p=1, dklen=16)
    return f"scrypt:{sealed.hex()}"


def whole_length(file: IO[bytes]) -> int:
    """Where the last whole gzip member ends. Raises zlib.error at damage, as opposed to an early end."""
    file.seek(end := 0)
    member = zlib.decompressobj(zlib.MAX_WBITS | 16)
    while data := file.read(PIECE // 4):
        while data:
            member.decompress(data, PIECE)
            data = member.unconsumed_tail
            if member.eof:
                data, member = member.unused_data, zlib.decompressobj(zlib.MAX_WBITS | 16)
                end = file.tell() - len(data)
    return end
