"""Tells a login from other requests. A resumed run repeats a login, and no other POST."""

import re

from aro.http.response import Response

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

    if _PASSWORD_FIELD.search(body) or is_login_address(url):
        return True
    return bool(
        _TOKEN_PATH.search(url) and (method == "GET" or _KEY_FIELD.search(url.encode() + b" " + body))
    )


def opens_session(url: str, response: Response) -> bool:
    """Whether a request was a login, by its answer. `/sessions` also names checkouts and bookings."""
    return bool(
        _TOKEN_PATH.search(url) and ("set-cookie" in response.fields or _TOKEN_FIELD.search(response.content))
    )
