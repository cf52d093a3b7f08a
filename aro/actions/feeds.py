"""Feeds and sitemaps."""

from aro.errors import AroError
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.settings import PAGE_OPTIONS, REQUEST_OPTIONS
from aro.shapes import Options
from aro.values import Value, describe, json_text

registry = Registry()


@registry.qualifier(
    "feed",
    example='Request the <answer> from "https://practice.test/feed.xml".\n'
    "Parse the <news: feed> from the <answer>.",
)
def feed(value: Value, call: Call) -> Value:
    """An RSS, Atom or JSON feed as `title`, `link`, `description`, `image` and `entries`. Each entry has
    `title`, `link`, `id`, `published`, `updated`, `author`, `summary`, `content`, `categories` and
    `enclosures`.
    """
    from aro.extract.feeds import feed_in, read_feed

    if isinstance(value, Response):
        return feed_in(value.trusted())
    # A JSON Feed has been read already by the time that it is `<response: body>`.
    return read_feed(json_text(value) if type(value) is dict else _text(value), None)


@registry.qualifier(
    "sitemap",
    example='Request the <answer> from "https://practice.test/sitemaps/books.xml".\n'
    "Parse the <map: sitemap> from the <answer>.",
)
def sitemap(value: Value, call: Call) -> Value:
    """One sitemap, in XML or plain text, gzipped or not. Its pages are `urls`, and those of an index are
    `sitemaps`; each has `url` and `lastmod`.
    """
    from aro.extract.feeds.sitemap import Sitemap

    if isinstance(value, Response):
        document = Sitemap(value.trusted().content, value.url)
    else:
        document = Sitemap(_text(value), None)
    listed = list(document)
    for _ in range(document.unusable):
        call.note("sitemap entries that are not web addresses")
    return {"urls": [], "sitemaps": listed} if document.is_index else {"urls": listed, "sitemaps": []}


@registry.verb(
    "Discover",
    wrappers=("url",),
    takes=Options({name: option for name, option in REQUEST_OPTIONS.items() if name not in PAGE_OPTIONS}),
    uses=("network",),
    example='Discover the <pages> from "https://practice.test/".',
)
async def discover(address: Value, call: Call) -> list[Value]:
    """Lists every page in a site's sitemaps, or in one sitemap and those below it, as `url` and `lastmod`."""
    from aro.crawl.sitemap_walk import walk
    from aro.http.request import web_address

    run = call.run
    url = run.client.credentials.grant(web_address(address), {})
    settings = run.settings(call.frame.settings, call.argument)
    pages = walk(run.client, settings, url, lambda message: run.console.say(f"Warning: {message}"))
    return [page async for page in pages]


def _text(value: Value) -> str:
    if type(value) is not str:
        raise AroError(f"expected text or a response, got {describe(value)}")
    if value.startswith(("http://", "https://")) and len(value.split(None, 1)) == 1 and "\n" not in value:
        raise AroError("this is a URL, not a document", "Request it first, and Parse the response.")
    return value
