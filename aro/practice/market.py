"""A market stall whose stock changes each day, and which can be told to have a bad day."""

import os
import re
from dataclasses import replace
from datetime import date
from html import escape

import httpx

from aro.errors import UsageError, shorten, suggest
from aro.practice import catalogue
from aro.practice.catalogue import Book
from aro.practice.replies import error, page, pager, redirect, render

DAY_VARIABLE = "ARO_PRACTICE_DAY"
TROUBLE_VARIABLE = "ARO_PRACTICE_TROUBLE"
TROUBLES = {
    "bot-check": "Every page is a bot check, with status 200.",
    "outage": "Every page answers 500.",
    "redesign": "The pages look the same, but the price has another class.",
    "expired-login": "Every page redirects to the login form, and so do the members’ pages.",
    "broken-page": "The last page of the list answers 500.",
}

_STOCK_SIZE = 24
_PAGE_SIZE = 8
_DAYS_BETWEEN_OFFERS = 12
_OFFER_FACTOR = 0.8


def day() -> int:
    """The number that the environment gives, or else the day of the year."""
    chosen = os.environ.get(DAY_VARIABLE)
    if not chosen:
        return date.today().timetuple().tm_yday
    if not re.fullmatch(r"[0-9]{1,9}", chosen):
        hint = f"Write {DAY_VARIABLE}=2, or unset it for today."
        raise UsageError(f"{DAY_VARIABLE} is `{shorten(chosen)}`, which is not the number of a day", hint)
    return int(chosen)


def trouble() -> str | None:
    chosen = os.environ.get(TROUBLE_VARIABLE)
    if chosen and chosen not in TROUBLES:
        message = f"{TROUBLE_VARIABLE} is `{shorten(chosen)}`, which the practice site does not know"
        raise UsageError(message, suggest(chosen, TROUBLES))
    return chosen or None


def stock(day: int) -> list[Book]:
    """Newest first. Each day one book arrives, the oldest is sold, and others go on offer or off it."""
    priced = [(book, book.price) for book in catalogue.books() if book.price is not None]
    shelf = [priced[(day + place) % len(priced)] for place in reversed(range(_STOCK_SIZE))]
    return [
        book if (book.id + day) % _DAYS_BETWEEN_OFFERS else replace(book, price=price * _OFFER_FACTOR)
        for book, price in shelf
    ]


def listing(request: httpx.Request) -> httpx.Response:
    if reply := _closed():
        return reply
    today = day()
    pages = catalogue.paginate(stock(today), _PAGE_SIZE)
    number = catalogue.page_number(pages, request.url.params.get("page", "1"))
    if number is None:
        return error(404)
    if number == len(pages) and trouble() == "broken-page":
        return error(500)
    cards = "".join(render("market-card.html", **_markup(book)) for book in pages[number])
    troubles = "".join(f"<li><code>{name}</code>: {effect}</li>\n" for name, effect in TROUBLES.items())
    links = pager("/market/", number, len(pages))
    return page(render("market.html", day=today, cards=cards, pager=links, troubles=troubles))


def detail(request: httpx.Request, slug: str) -> httpx.Response:
    if reply := _closed():
        return reply
    book = next((book for book in stock(day()) if book.slug == slug), None)
    return page(render("market-book.html", **_markup(book))) if book else error(404)


def _closed() -> httpx.Response | None:
    """The response that replaces every page today, if there is one."""
    match trouble():
        case "bot-check":
            return httpx.Response(200, html=render("bot-check.html"))
        case "outage":
            return error(500)
        case "expired-login":
            return redirect("/login", 302)
    return None


def _markup(book: Book) -> dict[str, object]:
    price_class = "amount" if trouble() == "redesign" else "price"
    return {
        "path": f"/market/{book.slug}/",
        "title": escape(book.title),
        "price": f'<p class="{price_class}">${book.price:,.2f}</p>',
        "description": escape(book.description),
    }
