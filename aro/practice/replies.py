"""Templates, and the kinds of response that every section builds."""

import re
from functools import cache
from pathlib import Path
from string import Template

import httpx

CONTENT = Path(__file__).with_name("content")

# Not `mimetypes`, whose answers differ from one machine to the next.
MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".rss": "application/rss+xml",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".xml": "application/xml",
    ".zip": "application/zip",
}

ERROR_EXPLANATIONS = {
    404: "There is no page at this address.",
    405: "This address does not take that kind of request.",
    410: "This page was taken down, and will not be back.",
    500: "Something went wrong on our side.",
}


@cache
def _template(name: str) -> Template:
    return Template((CONTENT / "templates" / name).read_text(encoding="utf-8"))


def render(name: str, /, **markup: object) -> str:
    """Fill a template. The values are markup: escaping is the caller's job."""
    return _template(name).substitute(markup)


def page(main: str, status: int = 200, headers: dict[str, str] | None = None) -> httpx.Response:
    """Put `main` inside the site's header and footer, titled after its `h1`."""
    [title] = re.findall(r"<h1>(.*?)</h1>", main)
    return httpx.Response(status, headers=headers, html=render("layout.html", title=title, main=main))


def pager(path: str, current: int, last: int) -> str:
    def link(number: int, label: object, attributes: str) -> str:
        query = f"?page={number}" if number > 1 else ""
        return f'<a{attributes} href="{path}{query}">{label}</a>'

    links = [link(n, n, ' aria-current="page"' if n == current else "") for n in range(1, last + 1)]
    if current > 1:
        links.insert(0, link(current - 1, "Previous", ' class="previous" rel="prev"'))
    if current < last:
        links.append(link(current + 1, "Next", ' class="next" rel="next"'))
    return "\n  ".join(links)


def error(status: int, headers: dict[str, str] | None = None) -> httpx.Response:
    reason = httpx.codes.get_reason_phrase(status)
    main = render("error.html", status=status, reason=reason, explanation=ERROR_EXPLANATIONS[status])
    return page(main, status, headers)


def redirect(location: str, status: int) -> httpx.Response:
    return httpx.Response(status, headers={"Location": location})


def file(name: str, content: bytes) -> httpx.Response:
    return httpx.Response(200, headers={"Content-Type": MEDIA_TYPES[Path(name).suffix]}, content=content)
