"""What a queued page sends besides a plain GET of its URL, in the form that the frontier keeps."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256

from msgspec import Struct, msgpack
from msgspec.structs import replace

from aro.http.request import Request
from aro.placeholders import Placeholders
from aro.settings import Settings
from aro.store.frontier import Page


class _Stored(Struct, omit_defaults=True):
    """Secrets are packed, as the state holds none."""

    method: str = "GET"
    headers: dict[str, bytes] = {}
    body: bytes | None = None
    render: bool | None = None  # in place of the crawl's setting


def queued(
    method: str, headers: dict[str, str], body: bytes | None, render: bool | None, secrets: Placeholders
) -> tuple[bytes | None, str]:
    """The request to store, and the ending of its page's key: method and body are part of its identity."""
    packed = {name: secrets.pack(value.encode()) for name, value in headers.items()}
    stored = _Stored(method, packed, None if body is None else secrets.pack(body), render)
    if stored == _Stored():
        return None, ""
    is_plain = method == "GET" and not body
    identity = "" if is_plain else f"#{method}-{sha256(stored.body or b'').hexdigest()[:24]}"
    return msgpack.encode(stored), identity


def request_for(
    page: Page, settings: Settings, secrets: Placeholders, admit: Callable[[str], None]
) -> tuple[Request, Settings]:
    secrets.trust(page.url)
    request = Request(page.url, accept=_media_types(page.accept), admit=admit, referrer=page.referrer)
    if not page.request:
        return request, settings
    stored = msgpack.decode(page.request, type=_Stored)
    headers = {name: secrets.unpack(value).decode() for name, value in stored.headers.items()}
    body = None if stored.body is None else secrets.unpack(stored.body)
    if stored.render is not None:
        settings = replace(
            settings, render=stored.render, wait_for=settings.wait_for if stored.render else None
        )
    return replace(request, method=stored.method, headers=headers, body=body, only_reads=True), settings


@cache
def _media_types(accept: str) -> tuple[str, ...]:
    return tuple(accept.split(",")) if accept else ()
