"""Crawl and Follow."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from aro import urls
from aro.actions.forms import Form
from aro.actions.link_finding import (
    given_links,
    is_page,
    links_to_check,
    logout_addresses,
    logout_links,
    page_links,
    renders,
)
from aro.actions.markup import SELECTOR
from aro.actions.repositories import keep_aliases, merge_attachments
from aro.actions.request import FETCH_OPTIONS
from aro.actions.sending import SEND_OPTIONS, Payload, with_query
from aro.actions.steps import SCREENSHOT, prepared, queued_with, steps_option
from aro.actions.submit import FORM_OPTIONS, form_or_urls, leaves_its_origin
from aro.effects import HTML, Links
from aro.errors import AroError
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import PAGE_OPTIONS, REACH_OPTIONS
from aro.shapes import ANY, OBJECT, SWITCH, Option, Options, Shape, is_text
from aro.values import Value, listed, to_json

registry = Registry()

_SENT = frozenset({*SEND_OPTIONS, *FORM_OPTIONS, "render"})

_EXAMPLE = """\
(Shop: Crawler) {
    Crawl the <Listing> from "https://practice.test/books/" with { max-pages: 2 }.
}

(Turn pages: Listing Handler) {
    Log <response: url> to the <console>.
    Follow the <Listing> from the <response> with "a.next".
}"""


def _media_types(value: Value) -> tuple[str, ...]:
    names = [name.lower() for name in listed(value)]
    if "any" in names or "*/*" in names or "*" in names:
        return ()
    if wrong := [name for name in names if name != "html" and "/" not in name]:
        raise AroError(
            f'"{wrong[0]}" is not a media type', 'Write "html", "any", or one like "application/pdf".'
        )
    return tuple(kind for name in names for kind in (HTML if name == "html" else (name,)))


def _carried(value: Value) -> bytes:
    fields = OBJECT.convert(value)
    if taken := fields.keys() & {"url", "depth", "referrer", "status", "reason"}:
        raise AroError(f"<event> has a `{min(taken)}` of its own", "Carry the value under another name.")
    return to_json(fields)


_CARRY = Option(Shape("an object", lambda value: True, _carried), "Fields to add to the handler's `<event>`.")
_ACCEPT = Shape(
    "a media type, or a list of them", lambda value: all(map(is_text, listed(value))), _media_types
)
_START = Options(
    {
        "url": Option(ANY, "The address."),
        **{name: option for name, option in SEND_OPTIONS.items() if name != "headers"},
        "carry": _CARRY,
    }
)
_FOLLOW_OPTIONS = {
    "select": Option(SELECTOR, "The links to take: `css` for their `href`, or `css@attribute`."),
    **{name: REACH_OPTIONS[name] for name in ("include", "exclude", "scope")},
    "accept": Option(
        _ACCEPT, 'Media types to handle: "html" (the default for links), "any", or as in "image/*".'
    ),
    **SEND_OPTIONS,
    **FORM_OPTIONS,
    "render": PAGE_OPTIONS["render"],
    "steps": steps_option("Render these pages, and run these [steps](#steps) on each.", in_crawl=True),
    "carry": _CARRY,
    "check": Option(
        SWITCH,
        "Also take images, scripts and style sheets, and run the CrawlFailure Handler for every page that "
        "holds a dead link or a dead `#fragment`.",
    ),
    "once": Option(SWITCH, "Skip pages that an earlier good run handled, and keep their records."),
}
_CRAWL_OPTIONS = {
    **REACH_OPTIONS,
    "carry": _CARRY,
    **SEND_OPTIONS,
    **FORM_OPTIONS,
    **FETCH_OPTIONS,
    "steps": steps_option(
        "Render the crawl, and run these [steps](#steps) on each start URL.", in_crawl=True
    ),
    "screenshot": SCREENSHOT,
}


@registry.verb(
    "Crawl",
    result="kind",
    supplies=("response",),
    wrappers=("url",),
    takes=Options(_CRAWL_OPTIONS),
    uses=("network", "crawl"),
    example=_EXAMPLE,
)
async def crawl(addresses: Value, call: Call) -> None:
    """Fetches a URL, or a list of them, runs the named handlers on each page, and returns when no page is
    left to follow. In place of a URL you can give an object with `url` and its own `method`, `query`, `body`,
    `form` or `carry`."""
    from aro.runtime.crawling import run_crawl

    if call.frame.work.in_page:
        raise AroError("a handler cannot start a crawl of its own", "Queue pages from here with Follow.")
    options, run = dict(prepared(call.argument, call)), call.run
    # Its `headers` are for the whole crawl, and all else that is sent is for the start URLs.
    own = {name: value for name, value in options.items() if name not in ("headers", "render")}
    items = listed(addresses)
    requests = [_start_request(item) for item in items if type(item) is dict]
    plain = [item for item in items if type(item) is not dict] if requests else addresses
    starts = [_start(plain, own, call), *(_start(each["url"], own | each, call) for each in requests)]
    if steps := options.pop("steps", ()):
        options = {"render": True, "start-steps": steps} | options
        starts = queued_with(steps, starts, call, is_start=True)
    with run.client.credentials.lending(
        [url for links in starts for url in links.urls], options.get("headers", {})
    ):
        await run_crawl(
            call.frame, starts, run.settings(call.frame.settings, options), partial(merge_attachments, call)
        )


def _start_request(item: dict[str, Value]) -> dict[str, Any]:
    if item.get("url") is None:
        raise AroError("expected a URL, got an object with no `url`", 'Write { url: "...", form: { ... } }.')
    return _START.convert(item)


def _start(source: Value, options: dict[str, Any], call: Call) -> Links:
    from aro.http.request import web_address

    addresses, payload = _queueable(source, options, call)
    if isinstance(source, Form) and leaves_its_origin(source, str(addresses)):
        # A start URL gets the user's headers and cookies, so a page must not choose it.
        hint = "Crawl its address with `form`, or Follow the form from a handler."
        raise AroError("a crawl cannot start from a form that goes to another origin", hint)
    found = [
        call.run.client.credentials.grant(with_query(web_address(address, routes=renders(call)), options), {})
        for address in listed(addresses)
        if address is not None
    ]
    if media_type := call.argument.get("headers", {}).get("Content-Type"):
        payload = replace(payload, headers=payload.headers | {"Content-Type": media_type})
    return _sending(Links(call.name, found, carry=options.get("carry")), payload, None, call)


@registry.verb(
    "Follow",
    result="kind",
    supplies=("response",),
    wrappers=("url",),
    takes=Options(_FOLLOW_OPTIONS, shorthand="select"),
    uses=("follow",),
    example=_EXAMPLE,
)
def follow(source: Value, call: Call) -> None:
    """Queues a page's links, URLs or a form for the named handlers. Links are handled only if they lead to
    HTML. Requests to one URL with different methods or bodies are different pages, and a queued POST is
    retried like a GET."""
    work, options = call.frame.work, call.argument
    if not work.in_page:
        raise AroError("Follow works only while a Crawl runs", "Start with Crawl; its handlers Follow.")
    payload = None
    if type(source) is Form or not _SENT.isdisjoint(options):
        source, payload = _queueable(source, options, call)
    from_page = is_page(source, call)
    found, unendorsed = page_links(source, call) if from_page else (given_links(source, call), [])
    written: list[str] = []
    if options.get("check"):
        written, resources = links_to_check(source, from_page, call)
        found = list(dict.fromkeys(found + resources))
    linked = found
    if "query" in options:
        foreign = _foreign(found, call) if from_page else ()
        found = [url if url in foreign else with_query(url, options) for url in found]
    if "attach" in call.run.analysis.uses:
        keep_aliases(linked, found, call)
    groups: dict[str | None, list[str]] = {None: found}
    if "include" in options or "exclude" in options:
        from aro.crawl.rules import filtered

        groups = {}
        for url in found:
            reason = filtered(url, options.get("include", ()), options.get("exclude", ()))
            groups.setdefault(reason, []).append(url)
    if call.frame.settings.logged_in or call.run.logged_in:
        logouts = logout_links(source, found, call) if from_page else logout_addresses(found)
        groups = {reason: [url for url in group if url not in logouts] for reason, group in groups.items()}
        groups["it would log out"] = list(logouts)
    if unendorsed:
        groups["marked nofollow"] = unendorsed
    if options.get("check"):
        taken = set(groups.get(None, ()))
        checked = [url for url in written if urls.defragment(url) in taken]
        checked += sorted(taken.difference(map(urls.defragment, written)))
        work.effects.checked += tuple((call.name, urls.redact(url)) for url in checked)
    scope = None if "scope" in call.run.flags else options.get("scope")
    shared = (options.get("accept", HTML if from_page else ()), scope, options.get("carry"))
    for refused, group in groups.items():
        links = Links(call.name, group, *shared, refused, options.get("once", False))
        batches = _by_origin(links, payload, from_page, call) if payload and not refused else [links]
        if "steps" in options and not refused:
            batches = queued_with(prepared(options, call)["steps"], batches, call)
        work.effects.links += batches


def _queueable(source: Value, options: dict[str, Any], call: Call) -> tuple[Value, Payload]:
    if isinstance(source, Form) and "select" in options:
        raise AroError("a form has no links to select", "To fill it in, write `with { fields: { ... } }`.")
    source, payload, has_password = form_or_urls(source, options, call)
    if has_password:
        raise AroError("a queued form is stored, so it cannot hold a password", "Log in with Submit.")
    return source, payload


def _by_origin(links: Links, payload: Payload, from_page: bool, call: Call) -> list[Links]:
    """A page's link to another origin gets none of the script's headers, and no body."""
    render = None if "render" in call.run.flags else call.argument.get("render")
    foreign = _foreign(links.urls, call) if from_page else ()
    own = _sending(
        replace(links, urls=[url for url in links.urls if url not in foreign]),
        payload,
        render,
        call,
        linked=from_page,
    )
    if not foreign:
        return [own]
    refused = "it would send the request's body to another origin" if payload.body else None
    others = replace(links, urls=[url for url in links.urls if url in foreign], refused=refused)
    return [own, _sending(others, Payload(payload.method), render, call)]


def _foreign(links: list[str], call: Call) -> set[str]:
    from aro.http.credentials import may_share

    page = call.frame.lookup("#page")
    home = urls.origin(page.url if isinstance(page, Response) else page)
    return {url for url in links if not urls.is_web(url) or not may_share(home, urls.origin(url))}


def _sending(
    links: Links, payload: Payload, render: bool | None, call: Call, *, linked: bool = False
) -> Links:
    from aro.crawl.queued import queued

    request, identity = queued(
        payload.method, payload.headers, payload.body, render, call.run.client.placeholders, linked=linked
    )
    return replace(links, request=request, identity=identity)
