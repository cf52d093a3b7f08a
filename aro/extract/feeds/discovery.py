"""The feeds that a page advertises."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from aro import urls
from aro.errors import AroError, shorten
from aro.extract.feeds.feed import read_feed
from aro.extract.feeds.fields import Feed
from aro.extract.feeds.source import IsPage

if TYPE_CHECKING:
    from aro.html.document import Document
    from aro.http.response import Response

# Plain application/json is left out: WordPress gives it to its API.
_LINKS = ", ".join(
    f"link[rel~=alternate i][type^='application/{kind}' i][href]"
    for kind in ("rss+xml", "atom+xml", "feed+json", "rdf+xml")
)


def advertised_feeds(page: "Document") -> list[str]:
    """In the page's order, which puts the main feed first."""
    found = (urls.resolve(link.attrs.sget("href"), page.base) for link in page.root.css(_LINKS))
    return list(dict.fromkeys(urls.redact(urls.defragment(url)) for url in found if url and urls.is_web(url)))


def feed_in(response: "Response") -> Feed:
    return read_feed(response.content, response.url or None, response.charset)


async def find_feed(response: "Response", get: Callable[[str], Awaitable["Response"]]) -> Feed:
    """The feed in a response, or else the first that it advertises, which `get` fetches."""
    try:
        return feed_in(response)
    except IsPage:
        advertised = advertised_feeds(response.document)
    except AroError as error:
        raise _at(response, error.message) from None
    if not advertised:
        raise _at(response, "this is an HTML page, and it advertises no feed")
    response = await get(advertised[0])
    try:
        return feed_in(response)
    except AroError as error:
        raise _at(response, error.message) from None


def _at(response: "Response", cause: str) -> AroError:
    return AroError(f"cannot read {shorten(response.url, 200) or 'the file'}: {cause}")
