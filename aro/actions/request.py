"""Single requests."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from aro.diagnostics import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import HEADERS, REQUEST_OPTIONS
from aro.shapes import ANY, OBJECT, Choice, Option, Options
from aro.values import Value, listed, text, to_json

if TYPE_CHECKING:
    from aro.net.response import Response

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
    elif "body" in options:
        content = options["body"]
        body, content_type = (
            content.encode() if type(content) is str else to_json(content),
            "application/json",
        )
    if content_type:
        options["headers"] = {"Content-Type": content_type, **options.get("headers", {})}
    posts = body is not None or call.site.action.preposition.text == "to"
    return await fetch(
        url, call, options, method=options.get("method", "POST" if posts else "GET"), body=body
    )


async def fetch(address: Value, call: Call, options: dict[str, Any], **details: Any) -> "Response":
    """One request on behalf of a statement."""
    from aro.net.ask import Ask, web_address
    from aro.net.errors import FetchError

    run = call.run
    url = run.client.credentials.grant(web_address(address).partition("#")[0], {})
    if query := encode_pairs(options.get("query", {})):
        url += f"{'&' if '?' in url else '?'}{query}"
    try:
        ask = Ask(url, headers=options.get("headers", {}), **details)
        return await run.client.fetch(ask, run.settings(call.frame.settings, options))
    except FetchError as error:
        # A query may hold a key or a password.
        raise error.at(url.partition("?")[0] + "?…" * ("?" in url)) from None


def encode_pairs(fields: dict[str, Value]) -> str:
    """A list repeats its name, and null is left out."""
    return urlencode([(name, text(item)) for name, value in fields.items() for item in listed(value)])
