"""A page's main element, and the page as its content is read. Both trees use these definitions."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from aro.html.document import Document, Node, next_element, previous_element

AnyNode = TypeVar("AnyNode")

STREAMED = "div[hidden][id*='S:']"
CODE_WRAPPERS = 3  # Elements between a block of code and the one beside its line numbers.
_MAIN = ("main:not([hidden], [data-frame] *)", "article:not([hidden], [data-frame] *)", "body")
_MAY_NEED_WORK = f"{STREAMED}, template[id*='B:'], pre, td:first-child:nth-last-child(2)"
_NUMBERS = re.compile(r"\d[\d\s.:|]*")


def main_of(first_match: Callable[[str], AnyNode | None]) -> AnyNode | None:
    """The first `<main>`, else the first `<article>`, else `<body>`."""
    return next((found for css in _MAIN if (found := first_match(css)) is not None), None)


def main_element(scope: Node) -> Node:
    return main_of(scope.css_first) or scope


def navigation_in(body: AnyNode, select: Callable[[AnyNode, str], Sequence[AnyNode]]) -> list[AnyNode]:
    """What a main element that is all of `<body>` leaves out: navigation that is declared to be apart."""
    bars = [bar for bar in select(body, "table[summary*=navigation i]") if select(bar, "a[accesskey]")]
    if not select(body, "div[role=main]"):
        return bars
    landmarks = select(body, "nav, div[role=navigation], div[role=search]")
    return bars + [landmark for landmark in landmarks if not select(landmark, "[role=main]")]


def main_text(scope: Node) -> str:
    from aro.html.text import text_of

    main = main_element(scope)
    if main.tag == "body" and navigation_in(main, Node.css):
        main = main.clone()
        for part in reversed(navigation_in(main, Node.css)):
            part.replace_with(" ")
    return text_of(main)


def readable(document: Document) -> Document:
    """With streamed parts in their places and code without line numbers. Most pages are so already."""
    root = document.root
    if document.is_xml or not any(map(_needs_work, root.css(_MAY_NEED_WORK))):
        return document
    from aro.html.line_numbers import drop_line_numbers
    from aro.html.streaming import place_streamed
    from aro.html.turbo import parse_page

    page = parse_page(f"<!doctype html>{root.html}")
    is_changed = place_streamed(page) | drop_line_numbers(page)
    return Document(page.html, document.url) if is_changed else document


def _needs_work(element: Node) -> bool:
    """A quick test, which saves most pages a second parse."""
    if element.tag == "pre":
        return _may_be_numbered(element)
    if element.tag != "td" or "data-line-number" in element.attrs:
        return True
    row = element.parent or element
    return _starts_with_number(element) and ("class" in element.attrs or row.css_first("pre") is not None)


def _may_be_numbered(code: Node) -> bool:
    """Line numbers are in elements of their own: the first in the code, or one beside it."""
    if _first_text(code)[:1].isdigit() and next(code.iter(), None) is not None:
        return True
    if (after := next_element(code)) is not None and _starts_with_number(after):
        return True
    holder = code
    for _ in range(CODE_WRAPPERS + 1):
        if (before := previous_element(holder)) is not None:
            return _starts_with_number(before)
        holder = holder.parent or holder
    return False


def _starts_with_number(element: Node) -> bool:
    return _NUMBERS.fullmatch(_first_text(element)) is not None


def _first_text(element: Node) -> str:
    texts = ((node.text_content or "").lstrip() for node in islice(element.traverse(True), 12))
    return next(filter(None, texts), "")
