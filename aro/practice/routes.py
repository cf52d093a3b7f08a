"""Which section of the site answers a request, and the HTTP behaviour that they all share."""

import hashlib
import re
from collections.abc import Callable

import httpx

from aro.practice import api, club, downloads, feeds, links, market, members, shop, static
from aro.practice.replies import error, redirect

# A view takes the request, then the groups of its path pattern.
View = Callable[..., httpx.Response]

ROUTES: dict[str, dict[str, View]] = {
    r"/books/": {"GET": shop.listing},
    r"/books/([a-z0-9-]+)/": {"GET": shop.detail},
    r"/covers/([a-z0-9-]+)\.svg": {"GET": shop.cover},
    r"/market/": {"GET": market.listing},
    r"/market/([a-z0-9-]+)/": {"GET": market.detail},
    r"/login": {"GET": members.login_form, "POST": members.log_in},
    r"/members/.*": {"GET": members.members_page},
    r"/api/books": {"GET": api.list_books},
    r"/api/search": {"POST": api.search},
    r"/api/token": {"POST": club.log_in},
    r"/api/club": {"GET": club.reading_list},
    r"/links/([a-z-]+)": {"GET": links.detour},
    r"/feed\.xml": {"GET": feeds.new_books},
    r"/sitemap\.xml": {"GET": feeds.sitemap_index},
    r"/sitemaps/(books|pages)\.xml": {"GET": feeds.sitemap},
    r"/files/latest": {"GET": downloads.attachment},
    r"/files/covers\.zip": {"GET": downloads.cover_archive},
}


def respond(request: httpx.Request) -> httpx.Response:
    """Answer one request to the practice site, or to its neighbour `elsewhere.practice.test`."""
    response = _dispatch(request)
    if response.status_code == 200:
        etag = response.headers["ETag"] = f'"{hashlib.sha256(response.content).hexdigest()[:16]}"'
        if request.method in ("GET", "HEAD") and _client_has(etag, request):
            return httpx.Response(304, headers={"ETag": etag})
    if request.method == "HEAD":
        return httpx.Response(response.status_code, headers=response.headers)
    return response


def _dispatch(request: httpx.Request) -> httpx.Response:
    if request.url.host == links.NEIGHBOUR_HOST:
        return links.neighbour(request)
    path = request.url.path
    if route := _route(path):
        views, groups = route
        if view := views.get("GET" if request.method == "HEAD" else request.method):
            return view(request, *groups)
        allowed = [*views, "HEAD"] if "GET" in views else [*views]
        return error(405, headers={"Allow": ", ".join(allowed)})
    if _route(f"{path}/"):
        return redirect(request.url.copy_with(path=f"{path}/").raw_path.decode(), 301)
    return error(404)


def _route(path: str) -> tuple[dict[str, View], tuple[str, ...]] | None:
    for pattern, views in ROUTES.items():
        if match := re.fullmatch(pattern, path):
            return views, match.groups()
    if path in static.files_in("public"):
        return {"GET": static.serve}, ()
    return None


def _client_has(etag: str, request: httpx.Request) -> bool:
    known = request.headers.get_list("If-None-Match", split_commas=True)
    return any(tag.removeprefix("W/") in (etag, "*") for tag in known)
