"""A request: the one value that passes through the fetch and render stages."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from aro import urls
from aro.errors import AroError, shorten
from aro.http.response import Response
from aro.values import Value, describe

MAX_URL_LENGTH = 4096


class Request(Struct, frozen=True, gc=False):
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = {}  # for the origin of `url` alone
    body: bytes | None = None
    accept: tuple[str, ...] = ()  # other media types are declined unread
    admit: Callable[[str], None] | None = None  # may decline where a redirect leads
    sink: Callable[[Response], Callable[[bytes], object]] | None = None  # takes a good body instead of memory
    cut_at: int | None = None  # a longer body is cut short, not refused
    refresh: bool = True  # whether a prompt meta refresh counts as a redirect
    follow: bool = True  # or else a redirect is the answer
    referrer: str | None = None  # the page that led here
    only_reads: bool = False  # it is treated as a GET is, whatever its method: robots.txt and retries apply
    urgent: bool = False  # it does not queue behind the requests that wait for a slow host
    initiator: str | None = None  # the origin of the rendered page that asks; no other gets credentials

    def bodiless_headers(self) -> dict[str, str]:
        """The headers for a later request, which does not send this one's body."""
        return {name: value for name, value in self.headers.items() if not name.startswith("Content-")}


class BadAddress(AroError):
    def __init__(self, given: Value, message: str, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.given = given


def web_address(value: Value, *, routes: bool = False) -> str:
    """A script's value as an absolute http or https URL. With `routes`, a fragment like `#/about` stays."""
    if type(value) is not str:
        raise BadAddress(value, f"expected a URL, got {describe(value)}")
    url = urls.resolve(value)
    if url and urls.is_web(url):
        return urls.defragment(url) + (urls.route(url) if routes else "")
    shown = shorten(re.sub(r"[^/\s]*@", "", value), 200)
    if "://" in value or not value.strip():
        raise BadAddress(value, f'"{shown}" is not a web address', "One looks like https://example.com/page.")
    if value.startswith(("/", ".", "?", "#")):
        hint = "Make it absolute first, with url-resolve or `| url`."
    else:
        hint = f"Write it in full: {'http' if re.match(r'localhost|[0-9.]+(:|/|$)', value) else 'https'}://{shown}"
    raise BadAddress(value, f'"{shown}" has no scheme, such as https://', hint)


def is_page(request: Request, response: Response) -> bool:
    """Whether a response is a whole HTML page."""
    is_whole = request.method != "HEAD" and not (request.sink or request.cut_at)
    return response.status == 200 and response.is_html and is_whole
