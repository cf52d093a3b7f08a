"""The downloads that are more than a plain file."""

import io
import zipfile

import httpx

from aro.practice import catalogue, covers
from aro.practice.replies import file


def attachment(request: httpx.Request) -> httpx.Response:
    """A file whose name is only in a header, not in its address."""
    name = "catalogue.csv"
    response = file(name, catalogue.SOURCE.read_text(encoding="utf-8").encode())
    response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


def cover_archive(request: httpx.Request) -> httpx.Response:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for book in catalogue.books()[:3]:
            # A bare ZipInfo has a fixed date, so the bytes never change.
            archive.writestr(zipfile.ZipInfo(f"{book.slug}.svg"), covers.draw(book))
    return file(request.url.path, buffer.getvalue())
