"""Pages and assets that are plain files under `content/`."""

from functools import cache
from pathlib import Path

import httpx

from aro.practice.replies import CONTENT, error, file, page


@cache
def files_in(folder: str) -> dict[str, Path]:
    """A folder's files by URL path. Requests only look up this table, so none can name another file."""
    root = CONTENT / folder
    return {
        f"/{path.relative_to(root).as_posix()}".removesuffix("index.html"): path
        for path in root.rglob("*")
        if path.is_file()
    }


def serve(request: httpx.Request, folder: str = "public") -> httpx.Response:
    path = files_in(folder).get(request.url.path)
    if path is None:
        return error(404)
    # Read as text, so that a checkout with CRLF line ends serves the same bytes.
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".html" and not text.startswith("<!doctype"):
        return page(text)
    return file(path.name, text.encode())
