"""JSON Feed 1.0 and 1.1. A field of the wrong type counts as absent."""

from typing import Any

from aro.errors import AroError
from aro.extract.feeds.fields import Entry, Feed, address, enclosure, line, text_as_html, with_absolute_links
from aro.extract.feeds.source import OtherKind
from aro.values.dates import feed_date


def json_feed(feed: dict[str, Any], url: str | None) -> Feed:
    items = feed.get("items")
    if type(items) is not list or "jsonfeed.org" not in _text(feed, "version"):
        raise OtherKind("this is JSON, but not a feed: it lacks JSON Feed's `version` or `items`")
    if not all(type(item) is dict for item in items):
        raise AroError("the feed is malformed: one of its `items` is not an object")
    base = url or address(_text(feed, "feed_url"), None)
    link, icon = (address(_text(feed, name), base) for name in ("home_page_url", "icon"))
    author = _author(feed)
    return {
        "title": line(_text(feed, "title")),
        "link": link,
        "description": line(_text(feed, "description")),
        "image": icon and {"url": icon, "title": None, "link": None},
        "entries": [_entry(item, base or link, author) for item in items],
    }


def _entry(item: dict[str, Any], base: str | None, feed_author: str | None) -> Entry:
    content = _text(item, "content_html") or text_as_html(_text(item, "content_text"))
    return {
        "title": line(_text(item, "title")),
        "link": address(_text(item, "url") or _text(item, "external_url"), base),
        "id": str(item["id"]) if type(item.get("id")) in (str, int, float) else None,
        "published": feed_date(_text(item, "date_published")),
        "updated": feed_date(_text(item, "date_modified")),
        "author": _author(item) or feed_author,
        "summary": text_as_html(_text(item, "summary")) or None,
        "content": with_absolute_links(content, base),
        "categories": _each(item, "tags", str),
        "enclosures": [
            found
            for file in _each(item, "attachments", dict)
            for found in enclosure(
                _text(file, "url"), _text(file, "mime_type"), file.get("size_in_bytes"), base
            )
        ],
    }


def _author(holder: dict[str, Any]) -> str | None:
    people = _each(holder, "authors", dict) or _each(holder, "author", dict)
    return ", ".join(filter(None, (line(_text(person, "name")) for person in people))) or None


def _text(holder: dict[str, Any], name: str) -> str:
    return value if type(value := holder.get(name)) is str else ""


def _each(holder: dict[str, Any], name: str, kind: type) -> list[Any]:
    value = holder.get(name)
    return [item for item in (value if type(value) is list else [value]) if type(item) is kind]
