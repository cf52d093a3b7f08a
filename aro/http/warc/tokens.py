"""Keeps the tokens that a login issues, or its pages hold, out of a recording, as is done for its cookies.

Each is replaced by the same stand-in everywhere: in the login's answer, and in later URLs and bodies. In a
replay the page gets the stand-in and sends it back, so its requests still match.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from aro import urls
from aro.http.logins import is_login, is_token_name, sends_password
from aro.http.packing import Fields
from aro.http.prepared import PreparedRequest
from aro.http.warc.stand_ins import StandIns
from aro.placeholders import is_secret_name

_TOKEN = re.compile(r"(?:Bearer )?(\w[\w.~+/=|:-]{11,})", re.A)
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]+\.[\w-]+\.([\w-]{12,})", re.A)
_JSON_FIELD = re.compile(r'"([\w-]+)"\s*:\s*("[\w.~+/=|:\\ -]+")', re.A)
_URL_FIELD = re.compile(r"[?&#]([\w-]+)=([^&#]+)")
# A few words, a date, a time or an address, as in `token_type` or `session_expires`.
_NOT_RANDOM = re.compile(r"(?=.{,23}$)(?:[A-Z]*+[a-z_.-]*+){1,3}|\d{4}-\d\d-\d\d[T\d:.+Z-]*|\d{,13}|\w+://.*")
_RENEWAL = re.compile(r"/(?:tokens?[-_]?)?(?:refresh|renew)(?:[-_]?tokens?)?/?$|/tokens?/?$", re.I)
_LONG = 20  # characters, from which a field such as `key` or `session` is taken for a token
# In a page: `name: "value"`, `name="value"` and `setItem("name", "value")`, also inside a quoted string.
_QUOTE = r"""(?:\\*+["'`]|&quot;|&#3[49];)"""
_VALUE = r"(?:[\w.~+/=|: -]|\\++/){12,4096}+"
_PAGE_FIELD = re.compile(rf"(?<![\w-])([\w-]++){_QUOTE}?\]?\s*+[:=,]\s*+{_QUOTE}({_VALUE}){_QUOTE}", re.A)
_NAMED_TAG = re.compile(r"<(?:meta|input)\b[^<>]*", re.I)
_ATTRIBUTE = re.compile(r"""\s(name|id|content|value)\s*=\s*["']?((?:Bearer )?[^\s"'>]*)""", re.I)
_SESSION_TOKEN = re.compile(r"(?:access|api|auth|bearer|\bid|refresh|session|user)[-_]?token$|jwt$", re.I)
_COOKIE = re.compile(r"(?:^|;)\s*([\w.-]+)=([^;]+)")
# These are of no use without the session's cookie, and may change on every page.
_CSRF = re.compile(r"[cx]srf|authenticity|verification|^_token$", re.I)
_LANDING_PAGES = 3  # a login's own answer, and a page that only forwards, may come first
_FIRST_PAGES = 8  # by then, a visit has its cookies and its login
_REMEMBERED = 2**21  # characters of each


def may_issue_token(request: PreparedRequest) -> bool:
    is_renewal = _RENEWAL.search(request.address.partition("?")[0])
    return bool(is_renewal) or is_login(request.method, request.address, request.body or b"")


class IssuedTokens:
    def __init__(self) -> None:
        self._stand_ins = StandIns()
        self._first_pages: list[str] = []
        self._has_logged_in = False
        self._landing_pages = 0  # still to come after a login

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def wants_page(self, request: PreparedRequest, fields: Fields) -> bool:
        return len(self._first_pages) < _FIRST_PAGES or self._is_private(request, fields)

    def learn_from_page(self, request: PreparedRequest, fields: Fields, body: bytes) -> None:
        page = body.decode(errors="replace")
        if self._is_private(request, fields):
            # What was recorded openly, or is in the page's own address, a replay would send unchanged.
            for value in self._secrets_in(page, request, fields):
                if not any(value in text for text in (request.address, *self._first_pages)):
                    self._add(value)
        if len(self._first_pages) < _FIRST_PAGES:
            self._first_pages.append(page[:_REMEMBERED])

    def _is_private(self, request: PreparedRequest, fields: Fields) -> bool:
        """Whether the response may be one user's own."""
        is_known = self._has_logged_in or "Cookie" in request.fields or "Authorization" in request.fields
        return is_known or any(name.lower() == b"set-cookie" for name, _ in fields)

    def _secrets_in(self, page: str, request: PreparedRequest, fields: Fields) -> set[str]:
        """A name as vague as `token` or `key` counts only on the first pages after a login."""
        follows_login = self._landing_pages > 0
        self._landing_pages -= 1
        values = set(_values_in_page(page)) if follows_login or _may_hold_token(page) else set()
        secrets = {value for value in _credentials(request, fields) if value in page}
        counts = Counter(name for name, _ in values)
        for name, value in values:
            is_vague = is_token_name(name) or (is_secret_name(name) and len(value) >= _LONG)
            is_secret = _SESSION_TOKEN.search(name) or (is_vague and follows_login and counts[name] == 1)
            if (is_secret or (is_vague and _JWT.search(value))) and not _CSRF.search(name):
                secrets.add(value)
        return secrets

    def learn(self, login: PreparedRequest, fields: Fields, body: bytes) -> None:
        # Without a password it may be no login at all: `/tokens` may list coins, each with its `token`.
        has_password = sends_password(login.body or b"")
        if has_password:
            self._has_logged_in, self._landing_pages = True, _LANDING_PAGES
        values = list(_named_values(fields, body.decode(errors="replace").strip()))
        counts = Counter(name for name, _ in values)
        for name, value in values:
            if counts[name] > 1 and not has_password:
                continue
            is_secret = is_token_name(name) or (has_password and is_secret_name(name) and len(value) >= _LONG)
            if is_secret or _JWT.search(value):
                self._add(value)

    def _add(self, value: str) -> None:
        if jwt := _JWT.search(value):
            self._stand_ins.add(jwt[1])  # a page may read the rest, which is of no use without the signature
        elif (found := _TOKEN.fullmatch(value)) and not _NOT_RANDOM.fullmatch(found[1]):
            self._stand_ins.add(found[1])

    def hide(self, data: bytes) -> bytes:
        return self._stand_ins.hide(data)

    def hide_in(self, request: PreparedRequest) -> PreparedRequest:
        origin = urls.origin(request.address)
        address = origin + self.hide(request.address.removeprefix(origin).encode()).decode()
        body = request.body and self.hide(request.body)
        return PreparedRequest(request.method, address, request.fields, body, request.settings)


def _may_hold_token(page: str) -> bool:
    """A quick search that saves most pages the slow one."""
    lowered = page.lower()
    names = (lowered[max(0, found.start() - 10) : found.end()] for found in re.finditer("token", lowered))
    return "eyJ" in page or "jwt" in lowered or any(map(_SESSION_TOKEN.search, names))


def _values_in_page(page: str) -> Iterator[tuple[str, str]]:
    """Those that a script, an attribute, a meta tag or a form's field gives a name."""
    for name, value in _PAGE_FIELD.findall(page):
        yield name.removeprefix("data-"), value.replace("\\", "")
    for tag in _NAMED_TAG.findall(page):
        found = {name.lower(): value for name, value in _ATTRIBUTE.findall(tag)}
        yield found.get("name", found.get("id", "")), found.get("content", found.get("value", ""))


def _credentials(request: PreparedRequest, fields: Fields) -> Iterator[str]:
    """The session's cookies and its Authorization, which a page may repeat under any name."""
    given = (
        value.decode("latin-1").partition(";")[0] for name, value in fields if name.lower() == b"set-cookie"
    )
    for name, value in _COOKIE.findall(";".join([request.fields.get("Cookie", ""), *given])):
        if (is_secret_name(name) or name.lower().endswith("sid")) and not _CSRF.search(name):
            yield value
    yield request.fields.get("Authorization", "").rpartition(" ")[2]


def _named_values(fields: Fields, body: str) -> Iterator[tuple[str, str]]:
    """Those of the headers, of a redirect's address and of a JSON body. A body of one word is a token."""
    for name, value in ((name.decode("latin-1"), value.decode("latin-1")) for name, value in fields):
        if name.lower() == "location":
            yield from _URL_FIELD.findall(value)
        elif "cookie" not in name.lower():
            yield name, value
    if not body.startswith(("{", "[")):
        yield "token", body.strip('"')
        return
    for name, quoted in _JSON_FIELD.findall(body):
        with suppress(ValueError):
            yield name, json.loads(quoted)
