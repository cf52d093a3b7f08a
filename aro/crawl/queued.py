"""What a queued page sends besides a plain GET of its URL, in the form that the frontier keeps."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256

from msgspec import Struct, msgpack
from msgspec.structs import replace

from aro import urls
from aro.effects import Links
from aro.errors import shorten
from aro.http.fingerprint import canonical_body, choosing_headers
from aro.http.request import Request
from aro.placeholders import Placeholders
from aro.settings import Settings
from aro.steps import Steps, identity_of, split_key
from aro.store.frontier import Page


class _Stored(Struct, omit_defaults=True):
    """Secrets are packed, as the state holds none."""

    method: str = "GET"
    headers: dict[str, bytes] = {}
    body: bytes | None = None
    render: bool | None = None  # in place of the crawl's setting
    steps: Steps = ()
    takes_start_steps: bool = False  # a Crawl's own are not stored, so they may hold any password


def queued(
    method: str,
    headers: dict[str, str],
    body: bytes | None,
    render: bool | None,
    secrets: Placeholders,
    *,
    linked: bool,
) -> tuple[bytes | None, str]:
    """The request to store, and the ending of its page's key: its method, body and headers.

    Of a `linked` page only the language counts, so that a site crawled with a header has each page once.
    """
    packed = {name: secrets.pack(value.encode()) for name, value in headers.items()}
    stored = _Stored(method, packed, None if body is None else secrets.pack(body), render)
    if stored == _Stored():
        return None, ""
    chosen = {
        name: packed[name] for name in choosing_headers(headers) if not linked or name == "Accept-Language"
    }
    if method == "GET" and not body and not chosen:
        return msgpack.encode(stored), ""
    content = secrets.pack(canonical_body(body or b"", headers.get("Content-Type", "")))
    return msgpack.encode(stored), f"#{method}-{sha256(msgpack.encode((chosen, content))).hexdigest()[:24]}"


def with_steps(links: Links, steps: Steps, secrets: Placeholders, *, is_start: bool = False) -> Links:
    """Steps are part of a page's identity too."""
    stored = msgpack.decode(links.request, type=_Stored) if links.request else _Stored()
    stored.steps = () if is_start else tuple(step.packed(secrets) for step in steps)
    stored.takes_start_steps = is_start
    return replace(
        links, request=msgpack.encode(stored), identity=links.identity + identity_of(steps, secrets)
    )


def moved_key(page: Page, url: str) -> str:
    """The key of the page that a redirect leads to. The steps go along."""
    return urls.key(url) + split_key(page.key)[1]


def described(request: bytes) -> list[str]:
    """What tells a stored request from others to its URL. A header's value may be a credential."""
    stored = msgpack.decode(request, type=_Stored)
    fields = (stored.body or b"").decode(errors="replace").split("&")  # a long one must not hide the others
    shown = "&".join(shorten(field, max(40, 300 // len(fields))) for field in fields)
    body = [f"the body {shorten(shown, 1000)}"] if shown else []
    steps = (
        ["the Crawl's steps"] if stored.takes_start_steps else [f"the step {step}" for step in stored.steps]
    )
    return body + [f"the header {name}" for name in choosing_headers(stored.headers)] + steps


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
        settings = replace(settings, render=True) if stored.render else settings.unrendered()
    if stored.takes_start_steps:
        settings = replace(settings, steps=settings.start_steps)
    elif stored.steps:
        settings = replace(settings, steps=tuple(step.unpacked(secrets) for step in stored.steps))
    return replace(request, method=stored.method, headers=headers, body=body, only_reads=True), settings


@cache
def _media_types(accept: str) -> tuple[str, ...]:
    return tuple(accept.split(",")) if accept else ()
