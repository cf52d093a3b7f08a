"""Sending a form as a browser would."""

import re
from typing import Any
from urllib.parse import urlencode

from msgspec.structs import replace

from aro.actions.forms import BY_HAND, LOGIN, Entry, Form
from aro.actions.request import fetch
from aro.actions.sending import Payload, payload_of
from aro.errors import AroError, shorten
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Option, Shape, is_object
from aro.values import Value, plain

registry = Registry()


def _answers(value: Value) -> Value:
    # Other shapes quote what they were given, which here may be a password.
    if not is_object(value):
        raise AroError("expected the form's fields", 'Write them by name, as in `with { user: "reader" }`.')
    return plain(value)


_FIELDS = Shape("fields", lambda value: True, _answers)
FORM_OPTIONS = {"fields": Option(_FIELDS, "For a form: the fields to change, as Submit takes them.")}


@registry.verb(
    "Submit",
    takes=_FIELDS,
    allows=("to",),
    uses=("network",),
    example=LOGIN + '\nSubmit the <home> from the <login> with { user: "reader", password: "practice" }.',
)
async def submit(blank: Value, call: Call) -> Response:
    """Submits a form from Parse, and gives the response. `with` sets fields, and null removes one.
    `add: { ... }` adds fields that the form lacks. `to` sends it to another URL than the form's action.
    """
    if not isinstance(blank, Form):
        raise AroError("Submit needs a form", f"Get one with: Parse the <f: form> from the <page>. {BY_HAND}")
    from aro.html.addresses import is_login_address
    from aro.http.request import web_address

    to = web_address(call.to) if call.site.action.to else None
    url, payload, has_password = submission(blank, call.argument or {}, call, to=to)
    is_login = has_password or (payload.method == "POST" and is_login_address(url))
    return await fetch(url, call, {}, payload, login=is_login)


def submission(
    blank: Form, answers: dict[str, Value], call: Call, *, to: str | None = None
) -> tuple[str, Payload, bool]:
    """The URL and what a browser would send to it, and whether that holds a password."""
    form = blank.filled(answers)
    url, entries = _destination(form, to), list(form.entries())
    passwords = {control.name for control in form.controls if control.kind == "password"}
    has_password = any(value and name in passwords for name, value, _ in entries)
    if has_password and form.method != "POST":
        raise AroError(
            "this form has no `method=post`, so Submit would put the password into the URL",
            "The page's JavaScript sends it. Log in with browser `steps`, or POST the fields with Request.",
        )
    if has_password:
        _guard_password(form, url, call, is_named=to is not None)
    headers, codec = _provenance(form, url), form.encoding()[1]
    if form.method == "POST":
        headers["Content-Type"], body = _body(entries, form.setting("enctype").lower(), codec)
        return url, Payload("POST", headers, body), has_password
    return f"{url.partition('?')[0]}?{_body(entries, '', codec)[1].decode()}", Payload("GET", headers), False


def form_or_urls(source: Value, options: dict[str, Any], call: Call) -> tuple[Value, Payload, bool]:
    """For a statement that takes either: a form stands for its URL, and is filled in with `fields`."""
    if not isinstance(source, Form):
        if "fields" in options:
            raise AroError("`fields` is for a form", "To post values of your own, write `form`.")
        return source, payload_of(options), False
    if extra := options.keys() & {"method", "body", "form"}:
        raise AroError(f"a form has its own `{min(extra)}`", "Change its values with `fields`.")
    url, payload, has_password = submission(source, options.get("fields", {}), call)
    if leaves_its_origin(source, url):
        if "query" in options:
            raise AroError("the form goes to another origin, which gets no `query`", "Use `fields` instead.")
        return url, payload, has_password  # the page chose that origin, so it gets none of our headers
    return url, replace(payload, headers=payload.headers | options.get("headers", {})), has_password


def leaves_its_origin(form: Form, url: str) -> bool:
    from aro import urls
    from aro.http.credentials import may_share

    return bool(form.page) and not may_share(urls.origin(form.page or ""), urls.origin(url))


def _destination(form: Form, to: str | None) -> str:
    from aro import urls

    if to is not None:
        return to
    url = urls.resolve(form.action or "")
    if form.method == "DIALOG" or not url or not urls.is_web(url):
        hint = "Name one with `to URL`." if form.page else "Parse the response, not its body."
        raise AroError("the form leads to no web address", hint)
    return urls.redact(urls.defragment(url))


def _guard_password(form: Form, url: str, call: Call, *, is_named: bool) -> None:
    from aro.http.logins import is_downgrade, password_refusal

    if not (refusal := password_refusal(url, form.trail, call.run.trusted)):
        return
    if is_downgrade(url, form.trail):
        raise AroError(refusal, "Name an https address with `to URL`.")
    if not is_named:
        address = shorten(url.partition("?")[0], 200)
        raise AroError(refusal, f'If you trust it, end the statement with `to "{address}"`.')


def _provenance(form: Form, url: str) -> dict[str, str]:
    """Referer and Origin, under the browsers' default policy: strict-origin-when-cross-origin."""
    from aro import urls
    from aro.http.redirects import referer

    if not form.page:
        return {}
    page = referer(form.page, urls.origin(url))
    origin = {"Origin": urls.origin(page) if page else "null"} if form.method == "POST" else {}
    return ({"Referer": page} if page else {}) | origin


def _body(entries: list[Entry], enctype: str, codec: str) -> tuple[str, bytes]:
    """The media type and the bytes."""

    def encoded(string: str) -> bytes:
        return re.sub(r"\r\n?|\n", "\r\n", string).encode(codec, "xmlcharrefreplace")

    pairs = [(encoded(name), encoded(value)) for name, value, _ in entries]
    if enctype == "text/plain":
        return enctype, b"".join(b"%s=%s\r\n" % pair for pair in pairs)
    if enctype != "multipart/form-data":
        return "application/x-www-form-urlencoded", urlencode(pairs, safe="*").replace("~", "%7E").encode()
    from hashlib import sha256

    # No value can hold its own digest, and unlike a random boundary it lets a recording be replayed.
    boundary = sha256(repr(pairs).encode()).hexdigest()[:32].encode()
    parts = []
    for (name, value), (_, _, kind) in zip(pairs, entries, strict=True):
        quoted = name.replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
        no_file = b'; filename=""\r\nContent-Type: application/octet-stream' if kind == "file" else b""
        head = b'Content-Disposition: form-data; name="%s"%s' % (quoted, no_file)
        parts.append(b"--%s\r\n%s\r\n\r\n%s\r\n" % (boundary, head, value))
    return f"{enctype}; boundary={boundary.decode()}", b"".join(parts) + b"--%s--\r\n" % boundary
