"""What tells two requests to one URL apart."""

import re
from collections.abc import Mapping
from contextlib import suppress

from msgspec import DecodeError, Raw, json

# They say who asks, when, or how the bytes travel, and many differ on every page.
_INCIDENTAL = re.compile(
    "^(referer|origin|cookie|user-agent|content-type|accept-encoding|cache-control|date)$|^sec-"
    "|auth(?!or$)|(?<!page-)(?<!next-)(?<!continuation-)token|[cx]srf|api-?key|nonce|signature|timestamp"
    "|trace|correlation|request-?id|requested-with",
    re.I,
)


def choosing_headers(headers: Mapping[str, object]) -> list[str]:
    """The names of those that may choose the content, such as Accept-Language or X-Store."""
    return sorted(name for name in headers if not _INCIDENTAL.search(name))


def canonical_body(body: bytes, media_type: str) -> bytes:
    """With its fields in order. Deeper down, as in `sort: { a: 1, b: 1 }`, order may have a meaning."""
    if media_type.startswith("application/x-www-form-urlencoded"):
        return b"&".join(sorted(body.split(b"&"), key=lambda pair: pair.partition(b"=")[0]))
    if "json" in media_type:
        with suppress(DecodeError, UnicodeError, RecursionError):
            return json.encode(dict(sorted(json.decode(body, type=dict[str, Raw]).items())))
    return body
