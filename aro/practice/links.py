"""Where the link checker's links lead: redirects, dead ends and a second host."""

import httpx

from aro.practice.replies import error, redirect, render

NEIGHBOUR_HOST = "elsewhere.practice.test"

REDIRECTS = {
    "old-manual": ("/docs/", 301),
    "older-manual": ("/links/old-manual", 302),
    "old-offer": ("/links/expired-offer", 301),
}


def detour(request: httpx.Request, name: str) -> httpx.Response:
    if name in REDIRECTS:
        return redirect(*REDIRECTS[name])
    return error(410 if name == "withdrawn" else 404)


def neighbour(request: httpx.Request) -> httpx.Response:
    if request.url.path == "/":
        status, title, text = 200, "Elsewhere", "This is another host. A crawl comes here only if you let it."
    else:
        status, title, text = 404, "Not Found", "This host has only a home page."
    return httpx.Response(status, html=render("neighbour.html", title=title, text=text))
