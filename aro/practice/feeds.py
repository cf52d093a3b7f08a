"""The feed of new books, and the sitemaps."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape

import httpx

from aro.practice import catalogue, static
from aro.practice.replies import file

_FEED_LENGTH = 10
_OPENING_DAY = datetime(2025, 1, 6, 9, tzinfo=UTC)


def _shelved(book: catalogue.Book) -> datetime:
    return _OPENING_DAY + timedelta(days=3 * book.id)


def new_books(request: httpx.Request) -> httpx.Response:
    items = [
        f"<item><title>{escape(book.title)}</title><link>{request.url.join(book.path)}</link>"
        f"<guid>{request.url.join(book.path)}</guid><pubDate>{format_datetime(_shelved(book))}</pubDate>"
        f"<description>{escape(escape(book.description, quote=False))}</description>"
        f"{''.join(f'<category>{tag}</category>' for tag in book.tags)}</item>"
        for book in catalogue.books()[::-1][:_FEED_LENGTH]
    ]
    about = (
        f"<title>New at Practice Books</title><link>{request.url.join('/')}</link>"
        "<description>The latest books to reach the shelves.</description>"
    )
    return _xml("feed.rss", ['<rss version="2.0"><channel>', about, *items, "</channel></rss>"])


def sitemap_index(request: httpx.Request) -> httpx.Response:
    addresses = [request.url.join(f"/sitemaps/{name}.xml") for name in ("pages", "books")]
    return _sitemap("sitemapindex", [f"<sitemap><loc>{url}</loc></sitemap>" for url in addresses])


def sitemap(request: httpx.Request, name: str) -> httpx.Response:
    if name == "books":
        pages = {book.path: f"<lastmod>{_shelved(book).date()}</lastmod>" for book in catalogue.books()}
    else:
        manual = sorted(path for path in static.files_in("public") if path.startswith("/docs/"))
        pages = dict.fromkeys(["/", "/books/", "/tables/", *manual], "")
    entries = [f"<url><loc>{request.url.join(path)}</loc>{more}</url>" for path, more in pages.items()]
    return _sitemap("urlset", entries)


def _sitemap(root: str, entries: list[str]) -> httpx.Response:
    start = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return _xml("sitemap.xml", [start, *entries, f"</{root}>"])


def _xml(name: str, lines: list[str]) -> httpx.Response:
    return file(name, "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""]).encode())
