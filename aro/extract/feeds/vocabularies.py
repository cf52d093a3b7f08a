"""One name for each element of a feed, whatever prefix and letter case the feed gives it."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

# The prefix under which each vocabulary goes here, whatever a feed calls it.
_PREFIXES = {
    "www.w3.org/2005/atom": "atom:",
    "purl.org/atom/ns#": "atom:",
    "purl.org/dc/elements/1.1": "dc:",
    "purl.org/dc/terms": "dc:",
    "purl.org/rss/1.0/modules/content": "content:",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes:",
    "search.yahoo.com/mrss": "media:",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
}
_SYNONYMS = {"atom:entry": "item", "atom:category": "category", "dc:subject": "category"}


def usual_names(root: Element, tags: Iterable[str]) -> dict[str, str]:
    """For each tag, a name such as `title` or `atom:title`. An entry is an `item`."""
    namespace, name = _split(root.tag)
    channels = [] if name == "feed" else [child for child in root if _split(child.tag)[1] == "channel"]
    # An element in an entry's position is an entry, even in the wrong vocabulary.
    parts = {part.tag for holder in (root, *channels) for part in holder}
    entries = {tag for tag in parts if _split(tag)[1] in ("item", "entry")}
    own = {"", namespace, *(_split(tag)[0] for tag in entries)}
    own_prefix = "atom:" if name == "feed" else ""
    return {tag: "item" if tag in entries else _name(tag, own, own_prefix) for tag in tags}


def _name(tag: str, own: set[str], own_prefix: str) -> str:
    namespace, name = _split(tag)
    prefix = _PREFIXES.get(namespace.partition("//")[2].rstrip("/").lower())
    if prefix is None and namespace in own:
        prefix = own_prefix
    elif prefix is None:
        prefix = f"{namespace.partition(':')[2]}:" if namespace.startswith("undeclared:") else "other:"
    return _SYNONYMS.get(prefix + name, prefix + name)


def _split(tag: str) -> tuple[str, str]:
    namespace, _, name = tag.rpartition("}")
    return namespace, name.lower()
