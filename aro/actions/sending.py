"""What a statement sends: the options and forms that Request, Submit, Download, Crawl and Follow share."""

from typing import Any
from urllib.parse import unquote_plus, urlencode

from msgspec import Struct

from aro.errors import AroError
from aro.http.binary import Binary
from aro.settings import HEADERS
from aro.shapes import ANY, OBJECT, Choice, Option
from aro.values import Value, listed, text, to_json

SEND_OPTIONS = {
    "method": Option(Choice("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"), "The HTTP method."),
    "query": Option(OBJECT, "Parameters to set in the URL's query."),
    "body": Option(ANY, "The request body. Text is sent as it is, and an object or a list as JSON."),
    "form": Option(OBJECT, "Fields to send as URL-encoded form data."),
    "headers": Option(HEADERS, "Extra headers, sent only to this origin."),
}


class Payload(Struct, frozen=True):
    method: str = "GET"
    headers: dict[str, str] = {}
    body: bytes | None = None


def payload_of(options: dict[str, Any], *, posts: bool = False) -> Payload:
    """A body, or `posts`, makes POST the default method."""
    if "form" in options and "body" in options:
        raise AroError("a request has a `form` or a `body`, not both")
    body, media_type = None, "application/json"
    if "form" in options:
        body, media_type = encode_pairs(options["form"]).encode(), "application/x-www-form-urlencoded"
    elif isinstance(content := options.get("body"), Binary):
        body, media_type = content.content, "application/octet-stream"
    elif "body" in options:
        body = content.encode() if type(content) is str else to_json(content)
    headers = ({} if body is None else {"Content-Type": media_type}) | options.get("headers", {})
    return Payload(options.get("method", "POST" if posts or body is not None else "GET"), headers, body)


def with_query(url: str, options: dict[str, Any]) -> str:
    """A parameter takes the place of the URL's own of that name. The others stay as they are spelt."""
    query = encode_pairs(options["query"]) if "query" in options else ""
    if not query:
        return url
    names = {_name(pair) for pair in query.split("&")}
    page, mark, route = url.partition("#")
    address, _, own = page.partition("?")
    kept = [pair for pair in own.split("&") if pair and _name(pair) not in names]
    return f"{address}?{'&'.join([*kept, query])}{mark}{route}"


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def encode_pairs(fields: dict[str, Value]) -> str:
    """A list repeats its name, and null is left out."""
    pairs = ((name, item) for name, value in fields.items() for item in listed(value))
    return urlencode([(name, text(item)) for name, item in pairs if item is not None])
