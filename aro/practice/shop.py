"""The bookshop: listings, a page for each book, and covers."""

from html import escape

import httpx

from aro.practice import catalogue, covers
from aro.practice.catalogue import Book
from aro.practice.replies import error, file, page, pager, render


def listing(request: httpx.Request) -> httpx.Response:
    pages = catalogue.paginate(catalogue.books())
    number = catalogue.page_number(pages, request.url.params.get("page", "1"))
    if number is None:
        return error(404)
    cards = "".join(render("book-card.html", **_markup(book)) for book in pages[number])
    links = pager("/books/", number, len(pages))
    return page(render("listing.html", number=number, last=len(pages), cards=cards, pager=links))


def detail(request: httpx.Request, slug: str) -> httpx.Response:
    book = catalogue.find(slug)
    return page(render("book.html", **_markup(book))) if book else error(404)


def cover(request: httpx.Request, slug: str) -> httpx.Response:
    book = catalogue.find(slug)
    return file(request.url.path, covers.draw(book).encode()) if book and book.has_cover else error(404)


def _markup(book: Book) -> dict[str, object]:
    """What the templates show of a book. A missing value has no element of the usual class."""
    title = escape(book.title)
    cover = '<div class="no-cover">No cover yet</div>'
    if book.has_cover:
        cover = f'<img class="cover" src="{book.cover_path}" alt="Cover of {title}" width="200" height="300">'
    price = '<p class="no-price">Price on request</p>'
    if book.price is not None:
        price = f'<p class="price">${book.price:,.2f}</p>'
    return {
        "id": book.id,
        "path": book.path,
        "title": title,
        "cover": cover,
        "price": price,
        "rating": book.rating,
        "stars": "★" * book.rating + "☆" * (5 - book.rating),
        "stock": f"{book.stock} in stock" if book.stock else "Out of stock",
        "description": escape(book.description),
        "tags": " ".join(f'<span class="tag">{escape(tag)}</span>' for tag in book.tags),
        "imprint": escape(book.imprint),
        "year": book.year,
        "pages": book.pages,
    }
