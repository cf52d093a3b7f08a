"""A page, parsed once and then only read."""

from functools import cached_property
from typing import TypeAlias

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from aro import urls
from aro.html.limits import refuse_hostile

# `==` on nodes compares their HTML. Compare `mem_id` to ask whether two are the same node.
Node: TypeAlias = LexborNode

BASE = "base[href]"
TITLE = "title:not(svg *, math *)"


def base_url(href: str | None, url: str | None) -> str | None:
    declared = None if href is None else urls.resolve(href, url)
    return declared if declared and not declared.startswith(("data:", "javascript:")) else url


class Document:
    """`root` is the document node, the parent of `<html>`. With `scripting`, `<noscript>` holds only text."""

    def __init__(self, text: str, url: str | None = None, *, scripting: bool = False) -> None:
        refuse_hostile(text)
        # Mutation events only fill <selectedcontent>, and take quadratic time in the number of options.
        options = LexborDocumentOptions.WO_EVENTS
        html = LexborHTMLParser(text.removeprefix("\ufeff"), options=options, scripting=scripting).root
        assert html is not None and html.parent is not None
        self._html = html
        self.root: Node = html.parent
        self.url = url

    @cached_property
    def base(self) -> str | None:
        """The address that the page's links are relative to."""
        element = self.root.css_first(BASE)
        return base_url(element.attrs.sget("href") if element else None, self.url)

    @cached_property
    def language(self) -> str | None:
        attributes = self._html.attributes
        return (attributes.get("lang") or attributes.get("xml:lang") or "").strip() or None

    @cached_property
    def title(self) -> str:
        element = self.root.css_first(TITLE)
        return " ".join(element.text().split()) if element else ""
