"""Tells the formats of feeds apart."""

from aro.extract.feeds.fields import Feed
from aro.extract.feeds.json_feed import json_feed
from aro.extract.feeds.source import as_utf8, other_kind
from aro.extract.feeds.xml import Xml
from aro.extract.feeds.xml_feed import ROOTS, xml_feed
from aro.values import parse_json


def read_feed(source: bytes | str, url: str | None, charset: str | None = None) -> Feed:
    """RSS, Atom or JSON Feed, whole or not at all. `url` is where it came from; `charset` is its header's."""
    data = as_utf8(source, charset, "feed")
    document = Xml(data, "feed")
    if document.root in ROOTS:
        return xml_feed(*document.tree(), url)
    if not document.root and data.lstrip().startswith(b"{"):
        return json_feed(parse_json(data.decode(), "the feed"), url)
    raise other_kind(data, "feed")
