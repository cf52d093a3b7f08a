"""A page, parsed once and then only read."""

import re
from codecs import BOM_UTF8
from functools import cached_property
from typing import TypeAlias

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from aro import urls
from aro.html.limits import MAX_ATTRIBUTES, MAX_DEPTH, may_have_huge_tag, refusal
from aro.html.navigation import NAVIGATING_TAGS, destination
from aro.html.noscript import has_open_iframe, with_iframes_closed
from aro.html.watchdog import TimedInput
from aro.html.xml_tree import attribute_of, is_xml

# `==` on nodes compares their HTML. Compare `mem_id` to ask whether two are the same node.
Node: TypeAlias = LexborNode

BASE = "base[href]"
TITLE = "title:not(svg *, math *)"
# Mutation events only fill <selectedcontent>, and take quadratic time in the number of options.
_OPTIONS = LexborDocumentOptions.WO_EVENTS.value
_ABSENT = "\0"  # The parser puts this character in no attribute.
_DECLARATION = re.compile(rb"\s*+<\?xml\s")
_XHTML = re.compile(rb"(?>\s|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+)?html[\s>]", re.I | re.DOTALL)
_HARMLESS_SIZE = 2048
_MANY_ELEMENTS = 200_000
_DEPTH_SAMPLE = 500


def hrefs_in(scope: Node) -> list[str]:
    return [link.attrs.sget("href") for link in scope.css("a[href]")]


def destinations_of(elements: list[Node]) -> list[str]:
    return [href for node in elements if (href := destination(node.tag, node.attrs.get)) is not None]


def depth_bound(elements: list[Node], stride: int, limit: int) -> int | None:
    """An upper bound on the depth of a page's elements, or None if one is found to be deeper than `limit`.

    An element is at most one level deeper than the one before it, so it is enough to measure a sample.
    """
    deepest = 0
    for element in elements[::stride]:
        depth, node = 0, element.parent
        while node is not None:
            depth, node = depth + 1, node.parent
        if depth > limit:
            return None
        deepest = max(deepest, depth)
    return deepest + stride


def base_url(href: str | None, url: str | None) -> str | None:
    declared = None if href is None else urls.resolve(href, url)
    return declared if declared and not declared.startswith(("data:", "javascript:")) else url


class Document:
    """`root` is the document node, the parent of `<html>`. With `scripting`, `<noscript>` holds only text."""

    def __init__(
        self, html: str | bytes, url: str | None = None, *, scripting: bool = False, xml: bool = False
    ) -> None:
        """Bytes are UTF-8. `xml` says that the source was served as XML."""
        source = html.encode(errors="ignore") if isinstance(html, str) else html
        source = source.removeprefix(BOM_UTF8)
        self._parser = _parse_xml(source, xml) or _without_doctype(_parse_html(source, scripting))
        top = self._parser.root
        assert top is not None and top.parent is not None
        self.root: Node = top.parent
        self.is_xml = is_xml(self.root)
        self.url = url

    @property
    def hrefs(self) -> list[str]:
        """`hrefs_in(root)`, without the cost of a selector."""
        hrefs = [link.attrs.sget("href", _ABSENT) for link in self._parser.tags("a")]
        return [href for href in hrefs if href != _ABSENT] if _ABSENT in hrefs else hrefs

    @property
    def destinations(self) -> list[str]:
        """`hrefs`, and then every other link by which a browser navigates."""
        tags = self._parser.tags
        links = tags("a")
        hrefs = [link.attrs.sget("href", _ABSENT) for link in links]
        if _ABSENT in hrefs:  # an anchor, or a link in SVG
            hrefs = [
                link.attrs.sget("xlink:href") if href == _ABSENT else href
                for link, href in zip(links, hrefs, strict=True)
                if href != _ABSENT or "xlink:href" in link.attrs
            ]
        # Frames replace the body, and each search takes a walk through the tree.
        for tag in NAVIGATING_TAGS[:-1] if self._parser.body else NAVIGATING_TAGS:
            if found := tags(tag):
                hrefs += destinations_of(found)
        return hrefs

    @cached_property
    def base(self) -> str | None:
        """The address that the page's links are relative to."""
        element = self.root.css_first(BASE) if self._parser.tags("base") else None
        return base_url(element.attrs.sget("href"), self.url) if element else self.url

    @cached_property
    def language(self) -> str | None:
        html = root_element(self.root)
        return (html.attributes.get("lang") or attribute_of(html, "xml:lang") or "").strip() or None

    @cached_property
    def title(self) -> str:
        element = self.root.css_first(TITLE)
        return " ".join(element.text().split()) if element else ""


def root_element(document: Node) -> Node:
    return next(child for child in document.iter() if child.is_element_node)


def previous_element(node: Node) -> Node | None:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


def next_element(node: Node) -> Node | None:
    after = node.next
    while after is not None and not after.is_element_node:
        after = after.next
    return after


def _without_doctype(parser: LexborHTMLParser) -> LexborHTMLParser:
    """Lexbor counts it as an element, so that `<html>` would be no `:first-child`."""
    assert parser.root is not None
    before = parser.root.prev
    while before is not None and before.tag != "-doctype":
        before = before.prev
    if before is not None:
        before.remove()
    return parser


def _parse_xml(source: bytes, is_served_as_xml: bool) -> LexborHTMLParser | None:
    """None for HTML. XHTML counts as that, and so does anything else that only starts as XML does."""
    if not (is_served_as_xml or _DECLARATION.match(source)):
        return None
    if not source or source.isspace() or _XHTML.match(source):
        return None
    from aro.html.xml_parser import NotXml, parse_xml

    try:
        return parse_xml(source.decode(errors="replace"))
    except NotXml:
        if is_served_as_xml:
            raise
        return None


def _parse_html(html: bytes, scripting: bool) -> LexborHTMLParser:
    parser = _parse(html, scripting)
    if (iframes := parser.tags("iframe")) and has_open_iframe(iframe.text() for iframe in iframes):
        return _parse(with_iframes_closed(html.decode(errors="replace")).encode(), scripting)
    return parser


def _parse(html: bytes, scripting: bool) -> LexborHTMLParser:
    if len(html) <= _HARMLESS_SIZE:
        return LexborHTMLParser(html, options=_OPTIONS, scripting=scripting)
    if may_have_huge_tag(html):
        _check_attributes(html)
    timed = TimedInput(html)
    with timed as source:
        parser = LexborHTMLParser(source, options=_OPTIONS, scripting=scripting)
    has_many_tags = len(html) > MAX_DEPTH * len("<p>") and html.count(b"<") > MAX_DEPTH
    if has_many_tags or timed.was_noticed:
        _check_tree(parser.css("*"), len(html))
    return parser


def _check_attributes(html: bytes) -> None:
    """Lexbor compares all of a tag's attributes with each other in one step, which no watchdog can stop."""
    from aro.html.turbo import parse_page

    if parse_page(html.decode(errors="replace")).xpath(f"//*[@*[{MAX_ATTRIBUTES + 1}]]"):
        raise refusal(f"a tag has more than {MAX_ATTRIBUTES:,} attributes")


def _check_tree(elements: list[Node], size: int) -> None:
    """A tree may be quick to build, and still slow for everything that reads it."""
    if len(elements) > max(size, _MANY_ELEMENTS):
        raise refusal("its unclosed formatting tags are reopened in every block")
    if depth_bound(elements, _DEPTH_SAMPLE, MAX_DEPTH) is None:
        raise refusal(f"it is more than {MAX_DEPTH:,} levels deep")
