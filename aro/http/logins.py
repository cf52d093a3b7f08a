"""Tells a login from other requests. A resumed run repeats a login, and no other POST."""

import re
from collections.abc import Sequence

from aro import urls
from aro.http.credentials import may_share
from aro.http.response import Response
from aro.trusted import TrustedInputs

_PASSWORD_FIELD = re.compile(
    rb"(?:passwor[dt]|passwd|pwd|client_secret|grant_type|(?<![\w-])(?:(?:user|login)[-_]?)?pass|%5Bpass)"
    rb'(?:%5D)?"?\s*[=:]',
    re.I,
)
_TOKEN = rb"(?:(?:access|auth|bearer|csrf|id|refresh|session)[-_]?)?token|jwt"
_KEY_FIELD = re.compile(
    rb"(?<![\w-])(?:(?:api|access|app)[-_]?(?:key|secret)|secret|refresh[-_]?token)\"?\s*[=:]", re.I
)
_TOKEN_FIELD = re.compile(rb'"(?:' + _TOKEN + rb')"\s*:\s*"', re.I)
_TOKEN_PATH = re.compile(
    r"/(?:auth|authenticate|csrf|sessions?|(?:access|csrf)?[-_]?tokens?)/?(?:\?|$)", re.I
)


def is_login(method: str, url: str, body: bytes) -> bool:
    """A GET of a token counts too: it is safe to repeat, and its answer goes stale."""
    from aro.html.addresses import is_login_address

    if sends_password(body) or is_login_address(url):
        return True
    return bool(
        _TOKEN_PATH.search(url) and (method == "GET" or _KEY_FIELD.search(url.encode() + b" " + body))
    )


def sends_password(body: bytes) -> bool:
    return bool(_PASSWORD_FIELD.search(body))


def is_token_name(name: str) -> bool:
    return bool(re.fullmatch(_TOKEN, name.encode(), re.I))


def opens_session(url: str, response: Response) -> bool:
    """Whether a request was a login, by its answer. `/sessions` also names checkouts and bookings."""
    return response.logged_in or bool(
        _TOKEN_PATH.search(url) and ("set-cookie" in response.fields or _TOKEN_FIELD.search(response.content))
    )


def password_refusal(url: str, trail: Sequence[str], trusted: TrustedInputs) -> str | None:
    """Why a password must not be sent to a URL. `trail` holds the pages that led to its form."""
    origin, hostname = urls.origin(url), urls.hostname(url)
    if is_downgrade(url, trail):
        return f"refused to send a password from an https page to {origin}, which is not encrypted"
    # Trusted hosts carry no port, so the port must match the page's own origin.
    neighbours = [urls.origin(step) for step in trail if urls.hostname(step) == hostname]
    if trusted.names_host(hostname) and (not neighbours or may_share(neighbours[0], origin)):
        return None
    return f"refused to send a password to {origin}, which you did not name"


def is_downgrade(url: str, trail: Sequence[str]) -> bool:
    return url.startswith("http:") and any(step.startswith("https:") for step in trail)
