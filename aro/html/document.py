"""A page, parsed once and then only read."""

from functools import cached_property
from typing import TypeAlias

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from aro import urls
from aro.html.limits import refuse_hostile

# `==` on nodes compares their HTML. Compare `mem_id` to ask whether two are the same node.
Node: TypeAlias = LexborNode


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
        element = self.root.css_first("base[href]")
        declared = element and urls.resolve(element.attrs.sget("href"), self.url)
        return declared if declared and not declared.startswith(("data:", "javascript:")) else self.url

    @cached_property
    def language(self) -> str | None:
        attributes = self._html.attributes
        return (attributes.get("lang") or attributes.get("xml:lang") or "").strip() or None

    @cached_property
    def title(self) -> str:
        element = self.root.css_first("title:not(svg *, math *)")
        return " ".join(element.text().split()) if element else ""
