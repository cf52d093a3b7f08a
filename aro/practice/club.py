"""The book club's API, whose login gives a token and no cookie."""

import httpx

from aro.practice import api, catalogue, market
from aro.practice.members import PASSWORD, USER

TOKEN = "b00c-c1ub-4e7d91a2"  # fixed and public, as the password is
MONTHS = ("April", "May", "June")
BOOKS_A_MONTH = 3


def log_in(request: httpx.Request) -> httpx.Response:
    fields = api.json_object(request)
    if (fields.get("user"), fields.get("password")) != (USER, PASSWORD):
        return httpx.Response(401, json={"error": "That user name and password do not match."})
    return httpx.Response(200, json={"token": TOKEN})


def reading_list(request: httpx.Request) -> httpx.Response:
    """This month's books, or with `month` those of an earlier one."""
    if request.headers.get("Authorization") != f"Bearer {TOKEN}" or market.trouble() == "expired-login":
        return httpx.Response(401, headers={"WWW-Authenticate": "Bearer"}, json={"error": "Log in first."})
    month = request.url.params.get("month")
    if month is not None and month not in MONTHS:
        return httpx.Response(404, json={"error": f"month must be one of {', '.join(MONTHS)}"})
    shelves = catalogue.paginate(catalogue.books(), BOOKS_A_MONTH)
    books = shelves[1 + (MONTHS.index(month) if month else len(MONTHS))]
    return httpx.Response(
        200, json={"months": MONTHS, "books": [api.record(book, request.url) for book in books]}
    )
