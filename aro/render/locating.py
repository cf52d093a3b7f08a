"""Where scripts and iframes are in a page's source, so that the rest of it can stay as it is."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from aro.html.document import Document, Node
from aro.html.tags import REST_OF_TAG

_REST_OF_TAG = re.compile(f"{REST_OF_TAG} >?", re.X | re.A)


class Located(NamedTuple):
    node: Node
    attributes: dict[str, str]
    text: str
    start: int
    end: int


def locate(html: str, url: str | None, tag: str) -> tuple[list[Located], str | None]:
    """The live elements of one raw-text kind, in source order, and the page's base address."""
    opening = re.compile(rf"<{tag}(?=[\s/>])", re.I | re.A)
    if not opening.search(html):
        return [], url
    # The parser keeps no offsets, so each tag carries its own. It also knows which are only text.
    mark = f"at-{os.urandom(8).hex()}"
    marks = re.compile(rf" {mark}=\d+ ")
    document = Document(opening.sub(lambda at: f"{at[0]} {mark}={at.start()} ", html), url, scripting=True)
    closing = re.compile(rf"</{tag}(?=[\s/>])[^>]*+>?", re.I | re.A)
    found = []
    for node in document.root.css(f"{tag}[{mark}]:not(svg *, math *)"):
        attributes = {name: marks.sub("", value or "") for name, value in node.attributes.items()}
        start, text = int(attributes.pop(mark)), marks.sub("", node.text())
        rest = _REST_OF_TAG.match(html, start)
        assert rest is not None
        closed = closing.search(html, rest.end() + len(text))
        found.append(Located(node, attributes, text, start, (closed or rest).end()))
    return sorted(found, key=lambda element: element.start), document.base


def spliced(html: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """`html` with new text from each start to each end. The changes come in order."""
    pieces: list[str] = []
    position = 0
    for start, end, text in changes:
        pieces += html[position:start], text
        position = end
    return "".join([*pieces, html[position:]])
