"""Reading a form, filling it in and sending it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from msgspec.structs import replace

from aro.actions.markup import SELECTOR, markup, page_of
from aro.actions.request import fetch
from aro.diagnostics import AroError, shorten, suggest
from aro.html.element import attributes_of
from aro.net.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Shape, is_object
from aro.values import Fields, Value, listed, plain, text

if TYPE_CHECKING:
    from aro.html.document import Document
    from aro.html.forms import Control

registry = Registry()

Entry = tuple[str, str, str]  # name, value, and the kind of control

_LOGIN = 'Request the <page> from "https://practice.test/login".\nParse the <login: form> from the <page>.'
_BY_HAND = "To post fields of your own, use Request with `{ form: { ... } }`."


class Form(Fields):
    """A form as it would be sent by pressing `button`, which is its first unless another is named."""

    noun = "the form"
    names = ("action", "method", "fields")

    def __init__(
        self, attributes: dict[str, str], controls: "list[Control]", document: "Document", source: Value
    ) -> None:
        self._attributes = attributes
        self._document = document
        self._source = source
        self.controls = controls
        self.button = next((control for control in controls if control.submits), None)
        self.page = document.url
        self.trail: list[str] = [*source.redirects, source.url] if isinstance(source, Response) else []

    def setting(self, name: str) -> str:
        """An attribute that the button may overrule."""
        own = self._attributes.get(name, "")
        return self.button.attributes.get(f"form{name}", own) if self.button else own

    @property
    def action(self) -> str | None:
        from aro import urls

        written = self.setting("action")
        return (urls.resolve(written, self._document.base) or written) if written else self.page

    @property
    def method(self) -> str:
        written = self.setting("method").upper()
        return written if written in ("POST", "DIALOG") else "GET"

    @property
    def fields(self) -> dict[str, Value]:
        grouped = defaultdict(list)
        for name, value, _ in self.entries():
            grouped[name].append(value)
        return {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}

    def encoding(self) -> tuple[str, str]:
        from aro.html.decoding import writing_encoding

        if "accept-charset" in self._attributes or not isinstance(self._source, Response):
            return writing_encoding(self._attributes.get("accept-charset", "").replace(",", " ").split())
        return self._source.writing_encoding

    def entries(self) -> Iterator[Entry]:
        radios = {each.name: each for each in self.controls if each.kind == "radio" and each.active}
        for control in self.controls:
            name, kind = control.name, control.kind
            if not control.active or (control.submits and control is not self.button):
                continue
            if kind == "image":
                yield from ((f"{name}.{axis}" if name else axis, "0", kind) for axis in "xy")
            elif kind == "hidden" and name.lower() == "_charset_":
                yield name, self.encoding()[0], kind
            elif name and (kind != "radio" or radios[name] is control):
                yield from ((name, value, kind) for value in control.values)
                if direction := control.attributes.get("dirname"):
                    yield direction, "rtl" if control.attributes.get("dir") == "rtl" else "ltr", "hidden"

    def filled(self, answers: dict[str, Value]) -> "Form":
        places = defaultdict(list)
        for place, control in enumerate(self.controls):
            if control.name:
                places[control.name].append(place)
        form = Form(self._attributes, list(self.controls), self._document, self._source)
        pressed = next((place for place, control in enumerate(self.controls) if control.submits), None)
        for name, answer in answers.items():
            if name not in places:
                hint = " ".join(filter(None, (suggest(name, places, "`{}`"), _BY_HAND)))
                raise AroError(f"the form has no field `{shorten(name)}`", hint)
            controls = _answered([self.controls[place] for place in places[name]], answer)
            for place, control in zip(places[name], controls, strict=True):
                form.controls[place] = control
                pressed = place if control.submits and control.active else pressed
        form.button = None if pressed is None else form.controls[pressed]
        return form


def _answered(controls: "list[Control]", answer: Value) -> "list[Control]":
    """The controls of one name, made to send `answer`. Each value keeps the place of its control."""
    name, kinds = controls[0].name, {control.kind for control in controls}
    if any(type(plain(item)) in (dict, list) for item in listed(answer)):
        raise AroError(f"the field `{name}` takes text, a number, true, false, null or a list of these")
    if "file" in kinds and answer is not None:
        raise AroError(f"the field `{name}` is for a file, and Submit does not upload files")
    if type(answer) is bool and "checkbox" in kinds:
        return [replace(each, active=answer) if each.kind == "checkbox" else each for each in controls]
    values = [text(item) for item in listed(answer) if item is not None]
    if answer is not None and all(control.submits for control in controls):
        meant = next((control for control in controls if control.values == values), controls[0])
        sent = meant.values if type(answer) is bool else values
        return [replace(each, values=sent, active=each is meant and answer is not False) for each in controls]
    holders = [control for control in controls if not control.submits] or controls
    shares = {control: values[place : place + 1] for place, control in enumerate(holders)}
    shares[holders[-1]] = values[len(holders) - 1 :]
    return [replace(each, values=shares.get(each, []), active=bool(shares.get(each))) for each in controls]


@registry.qualifier("form", takes=SELECTOR, example=_LOGIN)
def form(value: Value, call: Call) -> Form:
    """A form's `action`, `method` and `fields`, as a browser would submit it. Without a selector, the only
    form, or else the only one with a password field.
    """
    from aro.html.forms import Forms

    document, scope = markup(value, call)
    written, chosen = call.argument or SELECTOR.convert("form")
    matches = chosen.nodes(scope) if call.argument else [scope]
    candidates = {found.mem_id: found for match in matches for found in match.css("form")}
    if not candidates and call.argument:
        problem = "matches no form, nor anything that holds one" if matches else "matches nothing"
        raise AroError(f'"{shorten(written)}" {problem}', 'Name the form itself, as in "form#login".')
    if not candidates:
        raise AroError("the page has no form", "If a script builds it, Request with `{ render: true }`.")
    forms = Forms(document)
    node = forms.choose(list(candidates.values()))
    return Form(attributes_of(node), forms.controls(node), document, page_of(value))


def _answers(value: Value) -> Value:
    # Other shapes quote what they were given, which here may be a password.
    if not is_object(value):
        raise AroError("expected the form's fields", 'Write them by name, as in `with { user: "reader" }`.')
    return plain(value)


@registry.verb(
    "Submit",
    takes=Shape("fields", lambda value: True, _answers),
    allows=("to",),
    uses=("network",),
    example=_LOGIN + '\nSubmit the <home> from the <login> with { user: "reader", password: "practice" }.',
)
async def submit(blank: Value, call: Call) -> Response:
    """Sends a form from Parse, `with` these fields changed (null drops one), and gives the response. `to` a
    URL takes the place of the form's action.
    """
    if not isinstance(blank, Form):
        raise AroError(
            "Submit needs a form", f"Get one with: Parse the <f: form> from the <page>. {_BY_HAND}"
        )
    form = blank.filled(call.argument or {})
    url, entries = _destination(form, call), list(form.entries())
    passwords = {control.name for control in form.controls if control.kind == "password"}
    secret = any(value and name in passwords for name, value, _ in entries)
    if secret:
        _guard_password(form, url, call)
    headers, codec = _provenance(form, url), form.encoding()[1]
    if form.method == "POST":
        headers["Content-Type"], body = _body(entries, form.setting("enctype").lower(), codec)
        return await fetch(url, call, {"headers": headers}, method="POST", body=body)
    bare = url.partition("?")[0]
    url = f"{bare}?{_body(entries, '', codec)[1].decode()}"
    response = await fetch(url, call, {"headers": headers})
    if secret:  # addresses end up in messages and records
        visited = [bare, *(hop.partition("?")[0] for hop in [*response.redirects, response.url][1:])]
        *response.redirects, response.url = visited
    return response


def _destination(form: Form, call: Call) -> str:
    from aro import urls
    from aro.net.ask import web_address

    if call.site.action.to:
        return urls.defragment(web_address(call.to))
    url = urls.resolve(form.action or "")
    if form.method == "DIALOG" or not url or not urls.is_web(url):
        hint = "Name one with `to URL`." if form.page else "Parse the response, not its body."
        raise AroError("the form leads to no web address", hint)
    return urls.redact(urls.defragment(url))


def _guard_password(form: Form, url: str, call: Call) -> None:
    from aro import urls
    from aro.net.credentials import may_share

    origin, hostname = urls.origin(url), urls.hostname(url)
    if url.startswith("http:") and any(step.startswith("https:") for step in form.trail):
        message = f"refused to send a password from an https page to {origin}, which is not encrypted"
        raise AroError(message, "Name an https address with `to URL`.")
    # Hosts are named without their port, so the page's own origin has to vouch for that.
    neighbours = [urls.origin(step) for step in form.trail if urls.hostname(step) == hostname]
    named = call.run.given.names_host(hostname) and (not neighbours or may_share(neighbours[0], origin))
    if not named and not call.site.action.to:
        hint = f'If you trust it, end the statement with `to "{shorten(url.partition("?")[0], 200)}"`.'
        raise AroError(f"refused to send a password to {origin}, which you did not name", hint)


def _provenance(form: Form, url: str) -> dict[str, str]:
    """Referer and Origin, under the browsers' default policy: strict-origin-when-cross-origin."""
    from aro import urls

    if not form.page:
        return {}
    home = urls.origin(form.page)
    if home.startswith("https:") and url.startswith("http:"):
        return {"Origin": "null"} if form.method == "POST" else {}
    referer = {"Referer": form.page if home == urls.origin(url) else f"{home}/"}
    return referer | {"Origin": home} if form.method == "POST" else referer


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
