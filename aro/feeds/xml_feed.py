"""RSS 0.9x, 1.0 and 2.0, and Atom. They borrow each other's elements, so one reader serves them all."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element

from aro import urls
from aro.diagnostics import AroError
from aro.feeds import fields
from aro.feeds.dates import iso_date
from aro.feeds.fields import Entry, Feed, address, line
from aro.feeds.source import OtherKind

ROOTS = ("rss", "RDF", "feed")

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
_BASE = "http://www.w3.org/XML/1998/namespace}base"
_ABOUT = "http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_VOID = ("area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr")
_MAILBOX = re.compile(r"[^\s@]+@\S+ \((.+)\)")

Children = dict[str, list[Element]]


def xml_feed(root: Element, url: str | None) -> Feed:
    return _Reader(root).feed(root, _base(root, url))


class _Reader:
    def __init__(self, root: Element) -> None:
        namespace, _, name = root.tag.rpartition("}")
        self._is_atom = name == "feed"
        own = "" if name == "RDF" else namespace
        self._names = {tag: self._name(tag, own) for tag in {element.tag for element in root.iter()}}

    def _name(self, tag: str, own: str) -> str:
        namespace, _, name = tag.rpartition("}")
        if namespace in (own, ""):
            return f"atom:{name}" if self._is_atom else name
        if namespace.startswith("undeclared:"):
            return f"{namespace.partition(':')[2]}:{name}"
        return _PREFIXES.get(namespace.partition("//")[2].rstrip("/").lower(), "other:") + name

    def _children(self, parent: Element) -> Children:
        names = self._names
        children: Children = {}
        for child in parent:
            if (name := names[child.tag]) in children:
                children[name].append(child)
            else:
                children[name] = [child]
        return children

    def feed(self, root: Element, base: str | None) -> Feed:
        top = self._children(root)
        channels = [root] if self._is_atom else top.get("channel")
        if not channels:
            raise OtherKind("this is XML, but not a feed: it has no <channel>")
        about, inner = self._children(channels[0]), base if self._is_atom else _base(channels[0], base)
        link = _link(about, inner)
        author = _author(about, "atom:author")  # only Atom's entries inherit one
        tags = sorted(tag for tag, name in self._names.items() if name in ("item", "atom:entry"))
        items = [item for tag in tags for item in root.iter(tag)]
        return {
            "title": _line(about, "title", "atom:title", "dc:title"),
            "link": link,
            "description": _line(about, "description", "atom:subtitle", "atom:tagline", "itunes:summary"),
            "image": self._image(about | top, inner),
            "entries": [self._entry(item, _base(item, inner or link), author) for item in items],
        }

    def _image(self, about: Children, base: str | None) -> Entry | None:
        image = self._children(about["image"][0]) if "image" in about else {}
        cover = about["itunes:image"][0].get("href") if "itunes:image" in about else None
        url = address(_text(image, "url") or _text(about, "atom:logo", "atom:icon") or cover, base)
        return {"url": url, "title": _line(image, "title"), "link": _link(image, base)} if url else None

    def _entry(self, item: Element, base: str | None, feed_author: str | None) -> Entry:
        parts = self._children(item)
        if "media:group" in parts:
            parts = self._children(parts["media:group"][0]) | parts
        identity = _text(parts, "guid", "atom:id") or item.get(_ABOUT)
        link = _link(parts, base)
        if not link and identity and urls.is_web(identity):
            marks = [guid.get("isPermaLink", "").lower() for guid in parts.get("guid", ())]
            link = None if "false" in marks else address(identity, None)
        return {
            "title": _line(parts, "title", "atom:title", "dc:title", "media:title"),
            "link": link,
            "id": identity,
            "published": iso_date(
                _text(parts, "pubDate", "atom:published", "dc:date", "atom:issued", "pubdate")
            ),
            "updated": iso_date(_text(parts, "atom:updated", "atom:modified", "dc:modified")),
            "author": _author(parts, "dc:creator", "author", "atom:author", "itunes:author") or feed_author,
            "summary": _html(
                parts,
                base,
                "description",
                "atom:summary",
                "dc:description",
                "itunes:summary",
                "media:description",
            ),
            "content": _html(parts, base, "content:encoded", "atom:content"),
            "categories": _categories(parts),
            "enclosures": _enclosures(parts, base),
        }


def _base(element: Element, outer: str | None) -> str | None:
    declared = element.get(_BASE)
    return (declared and urls.resolve(declared, outer)) or outer


def _text(parts: Children, *names: str) -> str | None:
    """Here and below, the first of `names` that holds anything wins."""
    for name in names:
        if name in parts and (text := parts[name][0].text) and (text := text.strip()):
            return text
    return None


def _line(parts: Children, *names: str) -> str | None:
    for name in names:
        if name in parts:
            element = parts[name][0]
            text = element.text or ""
            if len(element) or "html" in element.get("type", ""):
                found = fields.html_as_line(_markup(element, name))
            else:
                found = line(text) if name.startswith("atom:") else fields.untyped_as_line(text)
            if found:
                return found
    return None


def _html(parts: Children, base: str | None, *names: str) -> str | None:
    for name in names:
        if name in parts:
            element = parts[name][0]
            if html := fields.with_absolute_links(_markup(element, name), _base(element, base)):
                return html
    return None


def _markup(element: Element, name: str) -> str:
    text = element.text or ""
    if len(element):
        if len(element) == 1 and name.startswith("atom:") and _local(element[0].tag) == "div":
            element = element[0]  # Atom's wrapper is no part of the content
        try:
            return "".join(_serialised(element))
        except RecursionError:
            raise AroError("the feed's markup is nested too deeply") from None
    is_plain = name.startswith(("atom:", "media:")) and "html" not in element.get("type", "")
    return fields.text_as_html(text) if is_plain else text


def _serialised(parent: Element) -> Iterator[str]:
    yield escape(parent.text or "", quote=False)
    for child in parent:
        tag = _local(child.tag)
        attributes = "".join(f' {_local(name)}="{escape(value)}"' for name, value in child.items())
        yield f"<{tag}{attributes}>{''.join(_serialised(child))}{'' if tag in _VOID else f'</{tag}>'}"
        yield escape(child.tail or "", quote=False)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _link(parts: Children, base: str | None) -> str | None:
    for link in parts.get("link", ()):
        if url := address(link.text or link.get("href"), _base(link, base)):
            return url
    pages = [link for link in parts.get("atom:link", ()) if link.get("rel", "alternate") == "alternate"]
    for link in pages:
        if "html" in link.get("type", "html"):
            return address(link.get("href"), _base(link, base))
    return address(pages[0].get("href"), _base(pages[0], base)) if pages else None


def _author(parts: Children, *names: str) -> str | None:
    for name in names:
        if name in parts:
            found = parts[name]
            if (
                people := _person(found[0])
                if len(found) == 1
                else ", ".join(filter(None, map(_person, found)))
            ):
                return people
    return None


def _person(element: Element) -> str | None:
    for part in element:
        if _local(part.tag) == "name":
            return line(part.text)
    written = fields.untyped_as_line(element.text or "")
    mailbox = written and "@" in written and _MAILBOX.fullmatch(written)
    return mailbox[1] if mailbox else written


def _categories(parts: Children) -> list[str]:
    found = {}
    for name in ("category", "atom:category", "dc:subject"):
        for element in parts.get(name, ()):
            if term := fields.untyped_as_line(element.get("term") or element.text or ""):
                found[term] = True
    return list(found)


def _enclosures(parts: Children, base: str | None) -> list[Entry]:
    found = []
    for file in parts.get("enclosure", ()):
        found += fields.enclosure(file.get("url"), file.get("type"), file.get("length"), _base(file, base))
    for link in parts.get("atom:link", ()):
        if link.get("rel") == "enclosure":
            found += fields.enclosure(
                link.get("href"), link.get("type"), link.get("length"), _base(link, base)
            )
    return found
