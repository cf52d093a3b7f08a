"""Single requests."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from aro.errors import AroError, shorten
from aro.http.binary import Binary
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import HEADERS, REQUEST_OPTIONS
from aro.shapes import ANY, DURATION, OBJECT, Choice, Option, Options
from aro.values import Value, listed, text, to_json

if TYPE_CHECKING:
    from aro.http.request import Request
    from aro.http.response import Response

registry = Registry()

FETCH_OPTIONS = {
    "headers": Option(HEADERS, "Extra headers, sent to this origin alone."),
    **REQUEST_OPTIONS,
}
_OPTIONS = {
    "method": Option(Choice("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"), "The HTTP method."),
    "query": Option(OBJECT, "Parameters to add to the URL's query."),
    "body": Option(ANY, "Text as it is; an object or a list as JSON."),
    "form": Option(OBJECT, "Fields to send as a form would."),
    **FETCH_OPTIONS,
}


@registry.verb(
    "Request",
    aliases=("Http",),
    prepositions=("from", "to", "via", "with"),
    places=("http-client",),
    wrappers=("url",),
    takes=Options(_OPTIONS, shorthand="body"),
    uses=("network",),
    example='Request the <page> from "https://practice.test/".',
)
async def request(url: Value, call: Call) -> "Response":
    """Fetches a URL with GET, or with `to` or a body POSTs to it. Gives `url`, `status`, `headers`, `body`
    and `redirects`.
    """
    options = dict(call.argument)
    if call.site.target == "http-client":
        url = options.pop("body", None)
        if url is None:
            raise AroError("the request has no URL", 'Write: Request the <page> from "https://...".')
    body, content_type = None, None
    if "form" in options:
        body, content_type = encode_pairs(options["form"]).encode(), "application/x-www-form-urlencoded"
    elif isinstance(options.get("body"), Binary):
        body, content_type = options["body"].content, "application/octet-stream"
    elif "body" in options:
        content = options["body"]
        body, content_type = (
            content.encode() if type(content) is str else to_json(content),
            "application/json",
        )
    if content_type:
        options["headers"] = {"Content-Type": content_type, **options.get("headers", {})}
    posts = body is not None or call.site.action.preposition.text == "to"
    method = options.get("method", "POST" if posts else "GET")
    return await fetch(url, call, options, method=method, body=body, login=_is_login(method, url, body))


def _is_login(method: str, url: Value, body: bytes | None) -> bool:
    from aro.http.logins import is_login

    return type(url) is str and is_login(method, url, body or b"")


@registry.verb(
    "Probe",
    prepositions=("from", "for", "at"),
    wrappers=("url",),
    takes=Options(
        {
            **{name: FETCH_OPTIONS[name] for name in ("headers", "robots", "user-agent")},
            "timeout": Option(DURATION, "Seconds to wait for an answer (default 2)."),
        }
    ),
    uses=("network",),
    example='Probe the <health> from "https://practice.test/".',
)
async def probe(url: Value, call: Call) -> dict[str, Value]:
    """Asks once whether a URL answers. Gives `target` and `reachable`, with `status` and `latency` in
    milliseconds, or else with `reason`.
    """
    from aro.http import wire  # noqa: F401 (or its loading would count as the server's time)
    from aro.http.errors import FetchError

    address = _address(url, call, {})
    options = {"timeout": 2, "retries": 0, **call.argument}
    # A flag such as --cache must not answer for the server.
    settings = call.run.settings(call.frame.settings, options).updated({"cache": False, "cache-ttl": None})
    started = time.monotonic()
    try:
        response = await call.run.client.fetch(_ask(address, options, cut_at=1, refresh=False), settings)
    except FetchError as error:
        return {"target": url, "reachable": False, "reason": error.message}
    latency = round((time.monotonic() - started) * 1000, 1)
    return {"target": url, "reachable": True, "status": response.status, "latency": latency}


async def fetch_good(address: Value, call: Call, options: dict[str, Any], **details: Any) -> "Response":
    """A request whose status the script cannot look at, so that a bad one is an error."""
    response = await fetch(address, call, options, **details)
    if not response.ok:
        message = f"{shorten(_shown(response.url), 200)} answered with status {response.status}"
        raise AroError(message, "Use Request to look at the status yourself.")
    return response


async def fetch(
    address: Value, call: Call, options: dict[str, Any], *, login: bool = False, **details: Any
) -> "Response":
    """One request on behalf of a statement."""
    from aro.html.walls import Wall
    from aro.http.errors import FetchError
    from aro.http.logins import opens_session
    from aro.runtime.failed_requests import failure_notes

    run, work, url = call.run, call.frame.work, _address(address, call, options)
    ask, settings = _ask(url, options, **details), run.settings(call.frame.settings, options)
    if login:
        run.client.credentials.note_login()
    try:
        if work.in_page and not ask.sink:
            identity = (ask.method, ask.url, tuple(ask.headers.items()))
            send = partial(run.renderer.fetch, ask, settings)
            response = await work.request(call.site, identity, send, is_safe=ask.method in ("GET", "HEAD"))
        elif work.in_page:
            response = await run.client.fetch(ask, settings)
        else:
            span = call.site.action.span
            response = await run.requests.fetch(ask, settings, span, login=login)
    except FetchError as error:
        raise error.at(_shown(url)) from None
    if ask.method not in ("GET", "HEAD"):
        work.walled = 0  # the script has answered the form that it was shown
    if ask.sink and response.ok:  # Download judges the body, which is in a file
        return response
    if response.wall is Wall.BOT_CHECK and response.ok:
        raise AroError(f"cannot read {_shown(url)}: the site shows a bot check in its place")
    work.walled += bool(response.wall and response.ok and ask.method == "GET" and not login)
    if not login and opens_session(url, response):
        run.client.credentials.note_login()
    for remark in (*failure_notes(response, ask.body), *response.remarks):
        call.note(remark)
    return response


def _address(address: Value, call: Call, options: dict[str, Any]) -> str:
    from aro.http.request import web_address

    url = call.run.client.credentials.grant(web_address(address), {})
    if query := encode_pairs(options.get("query", {})):
        url += f"{'&' if '?' in url else '?'}{query}"
    return url


def _ask(url: str, options: dict[str, Any], **details: Any) -> "Request":
    from aro.http.request import Request

    return Request(url, headers=options.get("headers", {}), **details)


def _shown(url: str) -> str:
    """A query may hold a key or a password."""
    return url.partition("?")[0] + "?…" * ("?" in url)


def encode_pairs(fields: dict[str, Value]) -> str:
    """A list repeats its name, and null is left out."""
    pairs = ((name, item) for name, value in fields.items() for item in listed(value))
    return urlencode([(name, text(item)) for name, item in pairs if item is not None])
