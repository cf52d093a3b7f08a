"""A body that is no text. Decoding it would change its bytes, so scripts get it as a value of its own."""

import re
from typing import TYPE_CHECKING

from aro.errors import AroError, shorten
from aro.html.decoding import binary_kind
from aro.values import Fields, Value

if TYPE_CHECKING:
    from aro.http.response import Response

_TEXT_TYPE = re.compile(r"text/.*|.*[/+-](?:json|jsonl|ndjson|xml|yaml|toml|csv|javascript|urlencoded)|")
# The MIME Sniffing Standard's binary data bytes, in as much of a body as it reads.
_CONTROL, _SNIFFED = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]"), 1445


class Binary(Fields):
    """It can be written, sent, hashed or encoded. Whatever would take it for text fails in `data`."""

    noun = "a binary body"
    names = ("size", "text")

    def __init__(self, response: "Response") -> None:
        self._response = response
        self.content = response.content
        self.size = len(response.content)

    @property
    def text(self) -> str:
        return self._response.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binary) and other.content == self.content

    def __hash__(self) -> int:
        return hash(self.content)

    def data(self) -> Value:
        address = shorten(self._response.url.partition("?")[0], 200)
        hint = "Write it to a file, or Compute its `base64-encode`. To decode it anyway, take its `text`."
        raise AroError(f"the body of {address} is binary data, not text", hint)


def is_binary(response: "Response") -> bool:
    content = response.content
    if binary_kind(content):
        return True
    if _TEXT_TYPE.fullmatch(response.media_type):
        # A server that knows no better calls any file text. UTF-16 has these bytes only until it is decoded.
        if not _CONTROL.search(content, 0, _SNIFFED):
            return False
        start = response.text[:_SNIFFED]
        if start.lstrip().startswith("<") or not _CONTROL.search(start.encode()):
            return False
    return response.text.encode() != content
