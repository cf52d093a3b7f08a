"""Where a response leads, and what of its request goes along."""

from msgspec.structs import replace

from aro import urls
from aro.http.credentials import may_share
from aro.http.errors import BadRedirect
from aro.http.request import MAX_URL_LENGTH, Request
from aro.http.response import Response

MAX_REDIRECTS = 20
_REDIRECTS = (301, 302, 303, 307, 308)


def check_trail(trail: list[str]) -> None:
    """`trail` holds each URL that has redirected so far."""
    if len(trail) > MAX_REDIRECTS:
        raise BadRedirect("too many redirects", f"over {MAX_REDIRECTS}")


def next_address(request: Request, response: Response) -> str | None:
    if response.status in _REDIRECTS:
        location = response.fields.get("location")
        if location is None:
            raise BadRedirect("bad redirect", "it names no location")
        target = urls.resolve(urls.escape_header(location), request.url)
        if not target or not urls.is_web(target):
            raise BadRedirect("bad redirect", "it leads to no web address")
        return target
    return response.refresh if request.refresh else None


def redirected(request: Request, status: int, target: str) -> Request:
    target = urls.redact(urls.defragment(target))
    if request.admit:
        request.admit(target)
    at_home = may_share(urls.origin(request.url), urls.origin(target))
    if status in (200, 303) or (status in (301, 302) and request.method == "POST"):
        headers = request.bodiless_headers()
        request = replace(
            request, method="HEAD" if request.method == "HEAD" else "GET", body=None, headers=headers
        )
    if request.body and not at_home:
        raise BadRedirect("bad redirect", f"it would send the request's body to {urls.origin(target)}")
    return replace(request, url=target, headers=request.headers if at_home else {})


def referer(page: str, origin: str) -> str:
    """The Referer header, or "", by the browsers' default policy: strict-origin-when-cross-origin."""
    if "#" in page:
        page = urls.defragment(page)
    if page.startswith(origin) and page[len(origin) : len(origin) + 1] == "/" and len(page) <= MAX_URL_LENGTH:
        return page
    return "" if page.startswith("https:") and origin.startswith("http:") else f"{urls.origin(page)}/"
