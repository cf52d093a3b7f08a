"""The frames that a page shows, and a frame's document in a form that can be inlined in the page."""

import re
from html import escape

from aro import urls
from aro.html.document import Document, Node
from aro.html.limits import TooCostly
from aro.render.locating import Located

_HIDING = re.compile(r"(?:^|;)\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse))", re.I)
_STYLED_SIZE = re.compile(r"(?:^|;)\s*+(width|height)\s*+:([^;!]*)", re.I)
_NO_SIZE = re.compile(r"0+(?:\.0+)?(?:[a-z]+|%)?|1(?:px)?", re.I)  # trackers use a single pixel too
_ADDRESSES = ("href", "src", "action", "formaction", "poster", "cite", "data")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(,(?=\s|$)|\s[^,]*|$)")
# These would apply to the whole page, or turn the rest of it into text.
_PAGE_WIDE = "base, link:not([itemprop]), meta:not([itemprop]), plaintext, script, style, title:not(svg *)"


def is_hidden(frame: Located) -> bool:
    styled = _STYLED_SIZE.findall(frame.attributes.get("style", ""))
    sizes = frame.attributes | {name.lower(): size for name, size in styled}
    if any(_NO_SIZE.fullmatch(sizes.get(name, "").strip()) for name in ("width", "height")):
        return True
    node: Node | None = frame.node
    while node is not None and node.is_element_node:
        attributes = node.attributes
        if "hidden" in attributes or _HIDING.search(attributes.get("style") or ""):
            return True
        node = node.parent
    return False


def may_run_scripts(frame: Located) -> bool:
    return "allow-scripts" in frame.attributes.get("sandbox", "allow-scripts").lower().split()


def framed_body(html: str, url: str | None, room: int) -> tuple[str, str | None]:
    """A document's body as a `<div data-frame>` with absolute links, and the document's base address."""
    document = Document(html, url)
    base, body = document.base, document.root.css_first("body")
    if body is None:
        return "", base
    for node in reversed(body.css(_PAGE_WIDE)):
        node.decompose()
    for form in body.css("form:not([action]), form[action='']"):
        form.attrs["action"] = url or ""
    for name in (*_ADDRESSES, "srcset"):
        for node in body.css(f"[{name}]"):
            if name == "src" and not node.attrs.sget(name).strip():
                continue
            node.attrs[name] = address = _absolute(name, node.attrs.sget(name), base, room)
            room -= len(address)
    return f'<div data-frame="{escape(url or "")}">{body.inner_html}</div>', base


def _absolute(name: str, value: str, base: str | None, room: int) -> str:
    # Each link repeats the base, so a long one could make a small document huge.
    if len(base or "") * (1 + value.count(",") * (name == "srcset")) > room:
        raise TooCostly("the frame is too large once its links are absolute")
    if name == "srcset":
        return _CANDIDATE.sub(lambda found: (urls.resolve(found[1], base) or found[1]) + found[2], value)
    return urls.resolve(value, base) or value
