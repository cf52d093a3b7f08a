"""Compute, and its operations on URLs, numbers and any value."""

import math

from aro.errors import AroError, shorten
from aro.http.binary import Binary
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime import operators
from aro.runtime.call import Call
from aro.shapes import Option, Options, Shape, is_text, whole
from aro.values import Unreadable, Value, describe, plain, text, to_sorted_json
from aro.values.abridged import Abridged
from aro.values.patterns import compile_pattern

registry = Registry()

UNPARSABLE = "links that could not be parsed"
TYPES = ("String", "Integer", "Int", "Float", "Double", "Number", "Boolean", "Bool", "List", "Object")


def base_of(page: Value) -> Value:
    return page if is_text(page) else page.parsed.any_tree().base if page.is_html else page.url


_BASE = Shape("a URL or a response", lambda value: isinstance(value, str | Response), base_of)


@registry.verb(
    "Compute",
    aliases=("Calculate", "Derive"),
    prepositions=("from", "for", "with"),
    routes="operation",
    example='Compute the <price: trim|number> from " $1,299.00 ".',
)
def compute(value: Value, call: Call) -> Value:
    """Applies the operations in its qualifier, from left to right. Without a qualifier, it gives a name to
    the value of an expression."""
    return value


@registry.operation(
    "url-resolve",
    aliases=("url",),
    by_name=False,
    takes=Options({"base": Option(_BASE, "The page that the link is on: its URL, or the response.")}, "base"),
    example='Compute the <link: url-resolve> from "../a.html" with { base: "https://practice.test/docs/" }.',
)
def url_resolve(href: Value, call: Call) -> str | None:
    """A link as an absolute URL, by a browser's rules. A link that cannot be parsed gives null, and is
    counted in the summary. In a record's field, a `srcset` gives its largest image, and a lazy-loaded image's
    `src` gives the real address."""
    from aro import urls

    if href is None:
        return None
    if (source := call.source) and source.node and source.attribute not in (None, "href"):
        from aro.html.images import image_address

        href = image_address(_link(href), source.attribute, source.node)
        if not href.strip() and not source.attribute.endswith("action"):
            return None  # Unlike an empty link or form action, it does not mean the page itself.
    base = option(call, "base")
    if resolved := urls.resolve(_link(href), base):
        return resolved
    if base is None and urls.resolve(href, "https://host/"):
        hint = "Add `with { base: <response> }`; or for `| url`, Parse the response and not its body."
        raise AroError(f'"{shorten(href)}" is relative, and there is no page to resolve it against', hint)
    if base is not None and not urls.resolve(base):
        raise AroError(
            f'the base "{shorten(base)}" is not an absolute URL', "Write it in full, from https:// on."
        )
    call.note(UNPARSABLE)
    return None


@registry.operation(
    "url-normalize", example='Compute the <key: url-normalize> from "HTTP://Shop.test:80/a/../%7Eb#c".'
)
def url_normalize(url: Value, call: Call) -> str | None:
    """The normalized URL by which a crawl recognises a page: without the fragment, tracking parameters and
    session ids. Null stays null."""
    from aro import urls

    if url is None:
        return None
    if not urls.resolve(_link(url)):
        raise Unreadable(f'"{shorten(url)}" is not an absolute URL', "Resolve it first, with url-resolve.")
    return urls.key(urls.normalize(url))


@registry.operation("url-defragment", example='Compute the <page: url-defragment> from "/guide#install".')
def url_defragment(url: Value, call: Call) -> str | None:
    """The text before the first `#`."""
    return None if url is None else _link(url).partition("#")[0]


@registry.operation(
    "url-parts", example='Compute the <parts: url-parts> from "https://shop.test:8443/a?b=1".'
)
def url_parts(url: Value, call: Call) -> Value:
    """A URL's `scheme`, `host`, `port`, `path`, `query` and `fragment`. Parts that it lacks are left out."""
    from aro import urls

    return None if url is None else urls.parts(_link(url))


@registry.operation("length", aliases=("count",), example="Compute the <size: length> from [1, 2, 3].")
def length(value: Value, call: Call) -> int:
    """How many characters (as a reader sees them), items or fields there are."""
    if type(value) is Abridged:
        return value.size
    if type(value := plain(value)) not in (str, list, dict):
        raise (Unreadable if value is None else AroError)(f"{describe(value)} has no length")
    return len(characters(value) if type(value) is str else value)


@registry.operation("hash", aliases=("sha256",), example='Compute the <digest: hash> from "tides".')
def hash_(value: Value, call: Call) -> str:
    """SHA-256 in hex: of text, or of a list or an object as JSON with sorted keys."""
    from hashlib import sha256

    if isinstance(value, Binary):
        return sha256(value.content).hexdigest()
    return sha256(
        to_sorted_json(value) if type(plain(value)) in (list, dict) else text(value).encode()
    ).hexdigest()


@registry.operation(
    "fixed",
    takes=Options({"places": Option(whole(0, 15), "The number of decimal places (default 2).")}, "places"),
    example="Compute the <price: fixed> from 19.989 with 2.",
)
def fixed(value: Value, call: Call) -> int | float | None:
    """A number rounded to a given number of decimal places. Halves round away from zero."""
    from decimal import ROUND_HALF_UP, Context, Decimal

    if value is None:
        return None
    amount = operators.in_range(operators.number(value, "round"))
    if amount == int(amount):
        return amount
    step = Decimal(10) ** -option(call, "places", 2)
    return float(Decimal(repr(amount)).quantize(step, ROUND_HALF_UP, Context(prec=40))) or 0.0


@registry.operation("floor", by_name=False, example="Compute the <half: floor> from 7 / 2.")
def floor(value: Value, call: Call) -> int | float | None:
    """A number rounded down to a whole number."""
    return None if value is None else operators.in_range(math.floor(operators.number(value, "round")))


@registry.operation("identity", aliases=TYPES, example="Compute the <same: identity> from 3.")
def identity(value: Value, call: Call) -> Value:
    """The value unchanged. A type's name, as in `<total> as Float`, converts nothing."""
    return value


def option(call: Call, name: str, default: Value = None) -> Value:
    """One option of the `with` clause, which the operations of a chain share."""
    options = call.argument
    return options.get(name, default) if isinstance(options, dict) else default


def characters(value: str) -> str | list[str]:
    """What a reader takes for single characters: an accent or a flag is part of one."""
    return value if value.isascii() and "\r" not in value else compile_pattern(r"\X").findall(value)


def _link(value: Value) -> str:
    if type(value) is not str:
        hint = "Take its items one by one, with `for each`." if type(value) is list else None
        raise AroError(f"expected a URL, got {describe(value)}", hint)
    return value
