"""Single requests."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any

from aro.actions.sending import SEND_OPTIONS, Payload, payload_of, with_query
from aro.actions.steps import SCREENSHOT, SELECTOR, prepared, steps_option
from aro.errors import AroError, shorten
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import REQUEST_OPTIONS
from aro.shapes import DURATION, Option, Options
from aro.values import Value

if TYPE_CHECKING:
    from aro.http.request import Request
    from aro.http.response import Response

registry = Registry()

FETCH_OPTIONS = {
    "headers": SEND_OPTIONS["headers"],
    **REQUEST_OPTIONS,
    "wait-for": Option(SELECTOR, REQUEST_OPTIONS["wait-for"].doc),
}
_OPTIONS = {
    **SEND_OPTIONS,
    **FETCH_OPTIONS,
    "steps": steps_option("Render, and run these [steps](#steps) before the page is read.", in_crawl=False),
    "screenshot": SCREENSHOT,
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
    """Fetches a URL with GET, or sends a POST if you write `to` or give a body. Gives `url`, `status`,
    `headers`, `body` and `redirects`."""
    options = dict(prepared(call.argument, call))
    if call.site.target == "http-client":
        url = options.pop("body", None)
        if url is None:
            raise AroError("the request has no URL", 'Write: Request the <page> from "https://...".')
    from aro.http.logins import is_login

    payload = payload_of(options, posts=call.site.action.preposition.text == "to")
    logs_in = type(url) is str and is_login(payload.method, url, payload.body or b"")
    logs_in |= any(step.names_password_field for step in options.get("steps", ()))
    response = await fetch(url, call, options, payload, login=logs_in)
    if not response.was_rendered:
        for remark in call.run.renderer.context.advice.for_served(response, call.site):
            call.note(remark)
    return response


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
    """Checks once whether a URL responds. Gives `target` and `reachable`, and either `status` and `latency`
    (in milliseconds) or `reason`."""
    from aro.http.errors import FetchError
    from aro.http.transport import preload

    preload()  # or its loading would count as the server's time
    options = {"timeout": 2, "retries": 0, **call.argument}
    # A flag such as --cache must not answer for the server.
    settings = call.run.settings(call.frame.settings, options).updated({"cache": False, "cache-ttl": None})
    sent = _request(url, call, options, payload_of(options), cut_at=1, refresh=False)
    started = time.monotonic()
    try:
        response = await call.run.client.fetch(sent, settings)
    except FetchError as error:
        return {"target": url, "reachable": False, "reason": error.message}
    latency = round((time.monotonic() - started) * 1000, 1)
    return {"target": url, "reachable": True, "status": response.status, "latency": latency}


async def fetch_good(
    address: Value, call: Call, options: dict[str, Any], payload: Payload | None = None, **details: Any
) -> "Response":
    """A request whose status the script cannot look at, so that a bad one is an error."""
    response = await fetch(address, call, options, payload, **details)
    if not response.ok:
        message = f"{shorten(_shown(response.url), 200)} answered with status {response.status}"
        raise AroError(message, "Use Request to look at the status yourself.")
    return response


async def fetch(
    address: Value,
    call: Call,
    options: dict[str, Any],
    payload: Payload | None = None,
    *,
    login: bool = False,
    **details: Any,
) -> "Response":
    """One request on behalf of a statement."""
    from aro.html.walls import Wall
    from aro.http.errors import FetchError
    from aro.http.logins import opens_session
    from aro.runtime.failed_requests import failure_notes

    run, work, settings = call.run, call.frame.work, call.run.settings(call.frame.settings, options)
    sent = _request(address, call, options, payload or payload_of(options), **details)
    url, only_reads = sent.url, sent.method in ("GET", "HEAD") and not settings.steps
    if login:
        run.client.credentials.note_login()
    try:
        if work.in_page and not sent.sink:
            identity = (sent.method, sent.url, tuple(sent.headers.items()), settings.steps)
            send = partial(run.renderer.fetch, sent, settings)
            response = await work.request(call.site, identity, send, is_safe=only_reads)
        elif work.in_page:
            response = await run.client.fetch(sent, settings)
        else:
            span = call.site.action.span
            response = await run.requests.fetch(sent, settings, span, login=login)
    except FetchError as error:
        raise error.at(_shown(url)) from None
    if not only_reads:
        work.walled = 0  # the script has answered the form that it was shown
    if sent.sink and response.ok:  # Download judges the body, which is in a file
        return response
    if response.wall is Wall.BOT_CHECK and response.ok:
        raise AroError(f"cannot read {_shown(url)}: the site shows a bot check in its place")
    work.walled += bool(response.wall and response.ok and sent.method == "GET" and not login)
    if not login and opens_session(url, response):
        run.client.credentials.note_login()
    sources = run.data_sources.of_page(response) if response.answers and not login else ()
    for remark in (*failure_notes(response, sent.body), *response.remarks, *sources):
        call.note(remark)
    return response


def _request(
    address: Value, call: Call, options: dict[str, Any], payload: Payload, **details: Any
) -> "Request":
    from aro.http.request import Request, web_address

    url = with_query(call.run.client.credentials.grant(web_address(address, routes=True), {}), options)
    page = call.frame.lookup("#page") if call.frame.work.in_page else None
    referrer = getattr(page, "url", None)
    return Request(url, payload.method, payload.headers, payload.body, referrer=referrer, **details)


def _shown(url: str) -> str:
    """A query may hold a key or a password."""
    return url.partition("?")[0] + "?…" * ("?" in url)
