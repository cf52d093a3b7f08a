"""A response as HTTP sees it: status, headers and bytes."""

import re
from functools import lru_cache

from aro.effects import HTML

_CHARSET = re.compile(r';\s*charset\s*=\s*["\']?([^\s;,"\']+)', re.I)
# A cookie's bytes that are not UTF-8 are kept as U+F780 to U+F7FF, as the encoding x-user-defined keeps them.
# Unlike Python's surrogate escapes, those can be stored in SQLite and JSON.
_PRIVATE = re.compile("[\uf780-\uf7ff]")
_TO_PRIVATE = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}

RawHeaders = list[tuple[bytes, bytes]]


def header_text(raw: bytes) -> str:
    """Text from which `header_bytes` gives back the same bytes."""
    text = raw.decode(errors="surrogateescape")
    if text.isascii():
        return text
    text = _PRIVATE.sub(lambda found: found[0].encode().decode("ascii", "surrogateescape"), text)
    return text.translate(_TO_PRIVATE)


def header_bytes(text: str) -> bytes:
    return (text if text.isascii() else text.translate(_FROM_PRIVATE)).encode(errors="surrogateescape")


@lru_cache(maxsize=128)  # most headers are the same on every page of a site
def _field(header: tuple[bytes, bytes]) -> tuple[str, str]:
    return header[0].decode("latin-1").lower(), header[1].decode("latin-1")


def _combined(headers: RawHeaders) -> dict[str, str]:
    """A repeated header is one list of values. Of several Locations, the last counts."""
    values: dict[str, list[str]] = {}
    for name, value in map(_field, headers):
        values.setdefault(name, []).append(value)
    return {name: found[-1] if name == "location" else ", ".join(found) for name, found in values.items()}


class Message:
    def __init__(self, url: str, status: int, raw_headers: RawHeaders) -> None:
        self.url = url
        self.status = status
        self.fields = dict(map(_field, raw_headers))  # by lower-case name, a character for each byte
        if len(self.fields) < len(raw_headers):
            self.fields = _combined(raw_headers)
        self.cookies: list[str] = []
        if "set-cookie" in self.fields:
            self.cookies = [
                header_text(value) for name, value in raw_headers if name.lower() == b"set-cookie"
            ]
        self.content = b""
        self.redirects: list[str] = []
        self.remarks: list[str] = []  # a reason, with no URL, for each part of the page that was left out
        self.content_type = self.fields.get("content-type", "")
        self.media_type = self.content_type.partition(";")[0].partition(",")[0].strip().lower()

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def is_html(self) -> bool:
        return self.media_type in HTML or not self.media_type

    @property
    def charset(self) -> str | None:
        found = _CHARSET.search(self.content_type)
        return found[1] if found else None
