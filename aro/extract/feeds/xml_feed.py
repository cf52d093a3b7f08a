"""RSS 0.9x, 1.0 and 2.0, and Atom. They borrow each other's elements, so one reader serves them all."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import escape
from typing import Any
from xml.etree.ElementTree import Element

from aro import urls
from aro.errors import AroError
from aro.extract.feeds import fields
from aro.extract.feeds.fields import Entry, Feed, address, line
from aro.extract.feeds.source import OtherKind
from aro.extract.feeds.vocabularies import usual_names
from aro.html.tags import VOID
from aro.values.dates import feed_date

ROOTS = ("rss", "RDF", "feed")

_BASE = "http://www.w3.org/XML/1998/namespace}base"
_LANGUAGE = "http://www.w3.org/XML/1998/namespace}lang"
_ABOUT = "http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_MAILBOX = re.compile(r"[^\s@]+@\S+ \((.+)\)")

FieldParser = Callable[
    [list[Element], str | None], Any
]  # It gets the children of one name, and the base address.
Source = tuple[str, FieldParser, str]  # A field, its reader, and the name of the children that may hold it.
Children = dict[str, list[Element]]


def xml_feed(root: Element, tags: Iterable[str], url: str | None) -> Feed:
    names = usual_names(root, tags)
    item_tags = {tag for tag, name in names.items() if name == "item"}
    candidates = root.iter(*item_tags) if len(item_tags) == 1 else root.iter()
    items = [item for item in candidates if item.tag in item_tags]
    top, base = _children(root, names), _base(root, url)
    if names[root.tag] == "atom:feed":
        channel = top
    elif "channel" in top:
        channel, base = _children(top["channel"][0], names), _base(top["channel"][0], base)
    else:
        raise OtherKind("this is XML, but not a feed: it has no <channel>")
    about = _read(channel, _CHANNEL, base)
    images = top.get("image") or channel.get("image")
    image = _read(_children(images[0], names), _IMAGE, base) if images else {}
    logo, link = image.get("url") or about.get("logo"), about.get("link")
    present = set(names.values())
    dated = partial(_date, language=about.get("language") or root.get(_LANGUAGE))
    sources = [
        (field, dated if read is _date else read, name) for field, read, name in _ENTRY if name in present
    ]
    return {
        "title": about.get("title"),
        "link": link,
        "description": about.get("description"),
        "image": logo and {"url": logo, "title": image.get("title"), "link": image.get("link")},
        "entries": [_entry(item, names, sources, base or link, about.get("author")) for item in items],
    }


def _entry(
    item: Element, names: dict[str, str], sources: list[Source], base: str | None, feed_author: str | None
) -> Entry:
    parts, base = _children(item, names), _base(item, base)
    if "media:group" in parts:
        parts = _children(parts["media:group"][0], names) | parts
    entry: Entry = {
        "title": None,
        "link": None,
        "id": item.get(_ABOUT),
        "published": None,
        "updated": None,
        "author": feed_author,
        "summary": None,
        "content": None,
        "categories": [],
        "enclosures": _enclosures(parts, base),
    }
    entry |= _read(parts, sources, base)
    if not entry["link"] and urls.is_web(entry["id"] or ""):
        marks = [guid.get("isPermaLink", "").lower() for guid in parts.get("guid", ())]
        entry["link"] = None if "false" in marks else address(entry["id"], None)
    return entry


def _children(parent: Element, names: dict[str, str]) -> Children:
    children: Children = {}
    for child in parent:
        if (name := names[child.tag]) in children:
            children[name].append(child)
        else:
            children[name] = [child]
    return children


def _read(children: Children, sources: list[Source], base: str | None) -> dict[str, Any]:
    """For each field, the first source that holds anything wins."""
    found = {}
    for field, read, name in sources:
        if name in children and field not in found and (value := read(children[name], base)):
            found[field] = value
    return found


def _base(element: Element, outer: str | None) -> str | None:
    declared = element.get(_BASE)
    return (declared and urls.resolve(declared, outer)) or outer


def _text(elements: list[Element], base: str | None) -> str:
    return (elements[0].text or "").strip()


def _date(elements: list[Element], base: str | None, language: str | None = None) -> str | None:
    return feed_date(elements[0].text, language)


def _rss_line(elements: list[Element], base: str | None) -> str | None:
    element = elements[0]
    if len(element) or "html" in element.get("type", ""):
        return fields.html_as_line(_markup(element))
    return fields.untyped_as_line(element.text or "")


def _atom_line(elements: list[Element], base: str | None) -> str | None:
    element = _decoded(elements[0])
    is_html = len(element) or "html" in element.get("type", "")
    return _rss_line([element], base) if is_html else line(element.text)


def _decoded(element: Element) -> Element:
    """Atom holds content of a type that is neither text nor XML in Base64. Atom 0.3 says so in `mode`."""
    media_type = element.get("type", "").partition(";")[0].strip().lower()
    is_encoded = "/" in media_type and not media_type.startswith("text/") and not media_type.endswith("xml")
    if len(element) or element.get("mode", "base64" if is_encoded else "") != "base64":
        return element
    decoded = Element(element.tag, element.attrib)
    try:
        decoded.text = b64decode("".join((element.text or "").split()), validate=True).decode()
    except UnicodeDecodeError:
        pass  # an image or the like, which has no text
    except ValueError:
        return element
    return decoded


def _rss_html(elements: list[Element], base: str | None) -> str | None:
    return fields.with_absolute_links(_markup(elements[0]), _base(elements[0], base))


def _atom_html(elements: list[Element], base: str | None) -> str | None:
    """It is plain text unless it says otherwise."""
    element = _decoded(elements[0])
    if not len(element) and "html" not in element.get("type", ""):
        return fields.text_as_html((element.text or "").strip())
    is_wrapped = len(element) == 1 and _local(element[0].tag) == "div"  # which is no part of the content
    html = _inner_html(element[0]) if is_wrapped else _markup(element)
    return fields.with_absolute_links(html, _base(element, base))


def _markup(element: Element) -> str:
    return _inner_html(element) if len(element) else element.text or ""


def _inner_html(parent: Element) -> str:
    try:
        return "".join(_serialised(parent))
    except RecursionError:
        raise AroError("the feed's markup is nested too deeply") from None


def _serialised(parent: Element) -> Iterator[str]:
    yield escape(parent.text or "", quote=False)
    for child in parent:
        tag = _local(child.tag)
        attributes = "".join(f' {_local(name)}="{escape(value)}"' for name, value in child.items())
        yield f"<{tag}{attributes}>{''.join(_serialised(child))}{'' if tag in VOID else f'</{tag}>'}"
        yield escape(child.tail or "", quote=False)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _address(links: list[Element], base: str | None) -> str | None:
    for link in links:
        if url := address(link.get("href") or link.text, _base(link, base)):
            return url
    return None


def _alternate(links: list[Element], base: str | None) -> str | None:
    """Of the links to the thing itself, one to a page comes first."""
    others = []
    for link in links:
        if link.get("rel", "alternate") == "alternate":
            if "html" in link.get("type", "html"):
                return _address([link], base)
            others.append(link)
    return _address(others, base)


def _people(elements: list[Element], base: str | None) -> str | None:
    return _person(elements[0]) if len(elements) == 1 else ", ".join(filter(None, map(_person, elements)))


def _person(element: Element) -> str | None:
    for part in element:
        if _local(part.tag) == "name":
            return line(part.text)
    written = fields.untyped_as_line(element.text or "")
    mailbox = written and "@" in written and _MAILBOX.fullmatch(written)
    return mailbox[1] if mailbox else written


def _categories(elements: list[Element], base: str | None) -> list[str]:
    terms = {}
    for element in elements:
        if term := fields.untyped_as_line(element.get("term") or element.text or ""):
            terms[term] = True
    return list(terms)


def _enclosures(parts: Children, base: str | None) -> list[Entry]:
    found = []
    for file in parts.get("enclosure", ()):
        found += fields.enclosure(file.get("url"), file.get("type"), file.get("length"), _base(file, base))
    for file in parts.get("atom:link", ()):
        if file.get("rel") == "enclosure":
            found += fields.enclosure(
                file.get("href"), file.get("type"), file.get("length"), _base(file, base)
            )
    return found


def _sources(*rows: tuple[str, FieldParser, str]) -> list[Source]:
    return [(field, read, name) for field, read, names in rows for name in names.split()]


_TITLE = (
    ("title", _rss_line, "title"),
    ("title", _atom_line, "atom:title"),
    ("title", _rss_line, "dc:title media:title"),
)
_LINK = (("link", _address, "link"), ("link", _alternate, "atom:link"))
_IMAGE = _sources(("url", _address, "url"), *_TITLE, *_LINK)
_CHANNEL = _sources(
    *_TITLE,
    *_LINK,
    ("description", _rss_line, "description"),
    ("description", _atom_line, "atom:subtitle atom:tagline itunes:summary"),
    ("author", _people, "atom:author"),  # Only Atom's entries inherit one.
    ("language", _text, "language dc:language"),
    ("logo", _address, "atom:logo atom:icon itunes:image"),
)
_ENTRY = _sources(
    *_TITLE,
    *_LINK,
    ("id", _text, "guid atom:id"),
    ("published", _date, "pubdate atom:published dc:date atom:issued dc:issued dc:created atom:created"),
    ("updated", _date, "atom:updated atom:modified dc:modified"),
    ("author", _people, "dc:creator author atom:author itunes:author"),
    ("summary", _rss_html, "description"),
    ("summary", _atom_html, "atom:summary"),
    ("summary", _rss_html, "dc:description itunes:summary"),
    ("summary", _atom_html, "media:description"),
    ("content", _rss_html, "content:encoded"),
    ("content", _atom_html, "atom:content"),
    ("categories", _categories, "category"),
)
