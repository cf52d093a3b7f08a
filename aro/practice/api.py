"""The catalogue as JSON, paged in two common ways: by Link header, and by a field of the answer."""

import json
import re

import httpx

from aro.practice import catalogue
from aro.practice.catalogue import Book


def list_books(request: httpx.Request) -> httpx.Response:
    number = _positive(request.url.params.get("page", 1))
    size = _positive(request.url.params.get("per_page", catalogue.PAGE_SIZE))
    if number is None or size is None:
        return _refuse("page and per_page must be whole numbers from 1 up")
    pages = catalogue.paginate(catalogue.books(), size)
    relations = {"next": number + 1, "prev": number - 1, "first": 1, "last": len(pages)}
    link = ", ".join(
        f'<{request.url.copy_set_param("page", target)}>; rel="{relation}"'
        for relation, target in relations.items()
        if target in pages
    )
    records = [record(book, request.url) for book in pages.get(number, ())]
    return httpx.Response(200, headers={"Link": link}, json=records)


def search(request: httpx.Request) -> httpx.Response:
    query = json_object(request)
    if not isinstance(query.get("tag"), str):
        return _refuse('send a JSON object such as {"tag": "sea", "page": 1}')
    number = _positive(query.get("page", 1))
    if number is None:
        return _refuse("page must be a whole number from 1 up")
    pages = catalogue.paginate([book for book in catalogue.books() if query["tag"] in book.tags], size=5)
    results = [record(book, request.url) for book in pages.get(number, ())]
    next_page = number + 1 if number + 1 in pages else None
    return httpx.Response(200, json={"results": results, "next_page": next_page})


def json_object(request: httpx.Request) -> dict[str, object]:
    """The request's body, or an empty object if that is anything else."""
    try:
        body = json.loads(request.read())
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def record(book: Book, base: httpx.URL) -> dict[str, object]:
    return {
        "id": book.id,
        "title": book.title,
        "url": str(base.join(book.path)),
        "price": book.price,
        "cover": book.cover_path and str(base.join(book.cover_path)),
        "tags": book.tags,
        "stock": book.stock,
        "rating": book.rating,
        "imprint": book.imprint,
        "year": book.year,
    }


def _positive(value: object) -> int | None:
    digits = str(value)
    return int(digits) if re.fullmatch(r"[1-9][0-9]{0,8}", digits) else None


def _refuse(advice: str) -> httpx.Response:
    return httpx.Response(400, json={"error": advice})
