"""Keeps the tokens that a login issues out of a recording, as is done for its cookies.

Each is replaced by the same stand-in everywhere: in the login's answer, and in later URLs and bodies. In a
replay the page gets the stand-in and sends it back, so its requests still match.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from aro import urls
from aro.http.logins import is_login, is_token_name, sends_password
from aro.http.packing import Fields
from aro.http.prepared import PreparedRequest
from aro.http.warc.format import HIDDEN
from aro.placeholders import SPELLINGS, is_secret_name

_TOKEN = re.compile(r"(?:Bearer )?(\w[\w.~+/=|:-]{11,})", re.A)
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]+\.[\w-]+\.([\w-]{12,})", re.A)
_JSON_FIELD = re.compile(r'"([\w-]+)"\s*:\s*("[\w.~+/=|:\\ -]+")', re.A)
_URL_FIELD = re.compile(r"[?&#]([\w-]+)=([^&#]+)")
# A few words, a date, a time or an address, as in `token_type` or `session_expires`.
_NOT_RANDOM = re.compile(r"(?=.{,23}$)(?:[A-Z]*+[a-z_.-]*+){1,3}|\d{4}-\d\d-\d\d[T\d:.+Z-]*|\d{,13}|\w+://.*")
_RENEWAL = re.compile(r"/(?:tokens?[-_]?)?(?:refresh|renew)(?:[-_]?tokens?)?/?$|/tokens?/?$", re.I)
_LONG = 20  # characters, from which a field such as `key` or `session` is taken for a token
_LATEST = 200  # spellings that are searched for. A site may issue a token for each page


def may_issue_token(request: PreparedRequest) -> bool:
    is_renewal = _RENEWAL.search(request.address.partition("?")[0])
    return bool(is_renewal) or is_login(request.method, request.address, request.body or b"")


class IssuedTokens:
    def __init__(self) -> None:
        self._stand_ins: dict[bytes, bytes] = {}

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def learn(self, login: PreparedRequest, fields: Fields, body: bytes) -> None:
        # Without a password it may be no login at all: `/tokens` may list coins, each with its `token`.
        has_password = sends_password(login.body or b"")
        values = list(_named_values(fields, body.decode(errors="replace").strip()))
        counts = Counter(name for name, _ in values)
        for name, value in values:
            if counts[name] > 1 and not has_password:
                continue
            is_secret = is_token_name(name) or (has_password and is_secret_name(name) and len(value) >= _LONG)
            if jwt := _JWT.search(value):
                self._add(jwt[1])  # a page may read the rest, which is of no use without the signature
            elif is_secret and (token := _TOKEN.fullmatch(value)) and not _NOT_RANDOM.fullmatch(token[1]):
                self._add(token[1])

    def hide(self, data: bytes) -> bytes:
        for token, stand_in in self._stand_ins.items():
            data = data.replace(token, stand_in)
        return data

    def hide_in(self, request: PreparedRequest) -> PreparedRequest:
        origin = urls.origin(request.address)
        address = origin + self.hide(request.address.removeprefix(origin).encode()).decode()
        body = request.body and self.hide(request.body)
        return PreparedRequest(request.method, address, request.fields, body, request.settings)

    def _add(self, token: str) -> None:
        stand_in = f"{HIDDEN}{sha256(token.encode()).hexdigest()[:8]}".encode()
        for spelling in {spell(token).encode() for spell in SPELLINGS}:
            self._stand_ins.pop(spelling, None)
            self._stand_ins[spelling] = stand_in
        self._stand_ins = dict(list(self._stand_ins.items())[-_LATEST:])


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
