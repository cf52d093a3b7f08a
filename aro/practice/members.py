"""A login form, and the pages behind it."""

import httpx

from aro.practice import market, static
from aro.practice.replies import page, redirect, render

# Fixed and public: the site keeps no state, and has nothing to protect.
USER = "reader"
PASSWORD = "practice"
FORM_TOKEN = "7f3a9c1e5b"
SESSION_COOKIE = "session=reading-room"


def login_form(request: httpx.Request) -> httpx.Response:
    return _form(200)


def log_in(request: httpx.Request) -> httpx.Response:
    fields = httpx.QueryParams(request.read().decode(errors="replace"))
    if fields.get("token") != FORM_TOKEN:
        return _form(403, "The form’s hidden token was missing or wrong. Send every field of the form.")
    if (fields.get("user"), fields.get("password")) != (USER, PASSWORD):
        return _form(401, "That user name and password do not match.")
    response = redirect("/members/", 303)
    response.headers["Set-Cookie"] = f"{SESSION_COOKIE}; Path=/; HttpOnly; SameSite=Lax"
    return response


def members_page(request: httpx.Request) -> httpx.Response:
    cookies = [
        cookie.strip() for header in request.headers.get_list("Cookie") for cookie in header.split(";")
    ]
    if SESSION_COOKIE not in cookies or market.trouble() == "expired-login":
        return redirect("/login", 302)
    return static.serve(request, "protected")


def _form(status: int, problem: str = "") -> httpx.Response:
    alert = f'<p class="error" role="alert">{problem}</p>' if problem else ""
    return page(render("login.html", alert=alert, user=USER, password=PASSWORD, token=FORM_TOKEN), status)
