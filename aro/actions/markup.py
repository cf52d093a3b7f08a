"""What the HTML actions share: finding the document in a value, and selectors as shapes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from aro.errors import AroError
from aro.html.element import Element
from aro.http.response import Response
from aro.runtime.call import Call
from aro.runtime.frame import Frame
from aro.shapes import Shape, is_text
from aro.values import Value, describe, json_text

if TYPE_CHECKING:
    from aro.html.document import Document, Node
    from aro.html.markdown import MarkdownPage
    from aro.html.selectors import Selector

_DOCUMENTS_KEPT = 4
_MARKDOWN_KINDS = "kinds that make Markdown"


def markup(value: Value, call: Call) -> "tuple[Document, Node]":
    """The document in HTML text, a response or an element, and the node to search in. Each is parsed once."""
    if type(value) is Element:
        return value.document, value.node
    if isinstance(value, Response):
        document = value.trusted().document
    else:
        documents: dict[str, Any] = call.run.memory.setdefault("documents", {})
        if (html := html_of(value, call)) not in documents:
            if len(documents) == _DOCUMENTS_KEPT:
                del documents[next(iter(documents))]
            documents[html] = _parsed(html, call)
        document = documents[html]
    return document, document.root


def _parsed(text: str, call: Call) -> "Document":
    """The body of an XML response is XML too, if it is well formed."""
    from aro.html.document import Document

    if any(response.is_xml and response.text == text for response in _responses(call.frame)):
        from aro.html.xml_parser import NotXml

        with suppress(NotXml):
            return Document(text, xml=True)
    return Document(text)


def _responses(frame: Frame | None) -> Iterator[Response]:
    while frame is not None:
        yield from (value for value in frame.variables.values() if isinstance(value, Response))
        frame = frame.caller


def markdown_page(value: Value, call: Call) -> "MarkdownPage":
    if isinstance(value, Response):
        call.run.memory.setdefault(_MARKDOWN_KINDS, set()).add(call.frame.work.kind)
        return value.trusted().parsed.markdown
    from aro.html.markdown import MarkdownPage

    return MarkdownPage(html_of(value, call), None)


def link_source(response: Response, call: Call) -> "Document | MarkdownPage":
    """The tree to take all links from. Once a handler has made Markdown, it is expected to do so again."""
    makes_markdown = call.frame.work.kind in call.run.memory.get(_MARKDOWN_KINDS, ())
    return response.trusted().parsed.any_tree(prefer_markdown=makes_markdown)


def html_of(value: Value, call: Call) -> str:
    if isinstance(value, Response):
        return value.trusted().markup()
    if type(value) in (list, dict) and call.site.target_qualifier == "body":
        return json_text(value)  # a page that happens to be JSON too
    if type(value) is not str:
        raise AroError(f"expected HTML text, a response or an element, got {describe(value)}")
    if not call.site.target_qualifier and re.fullmatch(r"https?://[^\s<]+", value):
        raise AroError("this is a URL, not a page", "Request it first, and Parse the response.")
    return value


def page_of(value: Value) -> Value:
    """The response or text that an element came from. Any other value is returned as it is."""
    return value.page if type(value) is Element else value


def _selector(spec: str) -> "tuple[str, Selector]":
    from aro.html.selectors import selector
    from aro.html.selectors.syntax import before_operations

    if before_operations(spec) != spec.strip():
        raise AroError("operations after `|` go only in the fields of `record` and `records`")
    return spec, selector(spec)


def _element_selector(written: str) -> "tuple[str, Selector]":
    _, chosen = _selector(written)
    chosen.require_nodes(written)
    return written, chosen


SELECTOR = Shape('a selector, such as "h1", "a@href" or "//a/@href"', is_text, _selector)
ELEMENTS = Shape('a selector, such as "table#rates" or "//table[2]"', is_text, _element_selector)
