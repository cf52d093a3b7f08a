"""How XML is kept in a Lexbor tree, so that selectors and text are the same code as for HTML.

Lexbor folds the case of names, and gives some a meaning (`link` is empty, `title` is not shown). So each
name is stored in a form that is lower case and means nothing in HTML: `pubDate` as `pub_date`, `pub_date`
as `pub__date`, `g:id` as `g_1id`, and `link` as `link_0`.
"""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from aro.html.tags import RAW_TEXT, VOID, names

_MEANINGFUL = (VOID | RAW_TEXT) | names(
    "annotation annotation-xml datalist dialog hidden math noscript plaintext rp rt sub sup template"
)
_ESCAPES = {"_": "__", ":": "_1", ".": "_2", **{chr(code): f"_{chr(code + 32)}" for code in range(65, 91)}}
_TABLE = str.maketrans(_ESCAPES)
_UNESCAPES = {"_0": "", **{escape: character for character, escape in _ESCAPES.items()}}
_TAG = re.compile(r'<(/?)([^ >]+)((?: [^ =]+="[^"]*")*)>')
_ATTRIBUTE = re.compile(r' ([^ =]+)=("[^"]*")')


class XmlTree(LexborHTMLParser):
    prefixed_names: frozenset[str]  # of its elements and attributes, as written
    size: int  # of its source


def is_xml(node: LexborNode) -> bool:
    return type(node.parser) is XmlTree


@lru_cache(maxsize=4096)
def stored_name(name: str) -> str:
    return f"{name}_0" if name in _MEANINGFUL else name.translate(_TABLE)


@lru_cache(maxsize=4096)
def written_name(stored: str) -> str:
    return re.sub("_.", lambda escape: _UNESCAPES[escape[0]], stored)


def name_of(element: LexborNode) -> str:
    return written_name(element.tag or "") if is_xml(element) else element.tag or ""


def attributes_of(element: LexborNode) -> dict[str, str]:
    if is_xml(element):
        return {written_name(name): value or "" for name, value in element.attributes.items()}
    return {name: value or "" for name, value in element.attributes.items()}


def attribute_of(node: LexborNode, name: str) -> str | None:
    """The name's case matters only in XML."""
    if not node.is_element_node:
        return None
    attributes = node.attributes
    name = stored_name(name) if type(node.parser) is XmlTree else name.lower()
    if name in attributes:
        return attributes[name] or ""
    # SVG keeps capitals in some names, such as viewBox.
    return next((value or "" for key, value in attributes.items() if key.lower() == name), None)


def markup_of(node: LexborNode) -> str:
    html = node.html or ""
    return _TAG.sub(_written_tag, html).replace("&nbsp;", "\xa0") if is_xml(node) else html


def _written_tag(tag: re.Match[str]) -> str:
    attributes = "".join(f" {written_name(name)}={value}" for name, value in _ATTRIBUTE.findall(tag[3]))
    return f"<{tag[1]}{written_name(tag[2])}{attributes}>"
