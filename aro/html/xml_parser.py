"""Reads XML into a tree for selectors. No DTD is fetched, and no entity of a document's own is expanded."""

import re
from html.entities import html5
from xml.parsers import expat

from selectolax.lexbor import LexborNode

from aro.errors import AroError
from aro.html.limits import MAX_ATTRIBUTES, MAX_DEPTH
from aro.html.xml_tree import XmlTree, stored_name

_MAX_NAMES = 10_000  # Lexbor's table of names does not grow.
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:]]>|\Z)|<!--.*?(?:-->|\Z)|&(?!#[0-9]+;|#x[0-9a-fA-F]+;|(?:amp|lt|gt|quot|apos);)(\w+;)?",
    re.DOTALL,
)
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


class NotXml(AroError):
    pass


def parse_xml(source: str) -> XmlTree:
    """Stray `&`, HTML's entities and control characters are common in feeds, and harmless, so they pass."""
    builder = _Builder(len(source))
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.text.append
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    document = source.lstrip("\ufeff \t\r\n")
    try:
        parser.Parse(_AMPERSAND.sub(_repaired, _CONTROL.sub(" ", document)), True)
    except expat.ExpatError as error:
        line = error.lineno + source.count("\n", 0, len(source) - len(document))
        message = f"line {line} of this XML cannot be read: {expat.ErrorString(error.code)}"
        raise NotXml(message, "To read it leniently, as HTML, Parse <response: body> instead.") from None
    builder.tree.prefixed_names = frozenset(name for name in builder.names if ":" in name)
    return builder.tree


def _repaired(found: re.Match[str]) -> str:
    if not found[0].startswith("&"):
        return found[0]
    characters = html5.get(found[1] or "")
    return "".join(f"&#{ord(each)};" for each in characters) if characters else f"&amp;{found[1] or ''}"


def _refuse_declaration(*declaration: object) -> None:
    raise _refusal("it declares entities or attributes of its own")


def _refusal(reason: str) -> AroError:
    return AroError(f"this XML is not read: {reason}", "Exclude it from the crawl, or read its body as text.")


class _Builder:
    def __init__(self, size: int) -> None:
        self.tree = XmlTree("<!doctype html>")  # Without a doctype, classes and ids match in any case.
        self.tree.size = size
        self.text: list[str] = []
        self.names: set[str] = set()
        self._open: list[LexborNode] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.names.update(attributes, (name,))
        if len(self._open) >= MAX_DEPTH:
            raise _refusal(f"it is more than {MAX_DEPTH:,} levels deep")
        if len(attributes) > MAX_ATTRIBUTES:
            raise _refusal(f"a tag has more than {MAX_ATTRIBUTES:,} attributes")
        if len(self.names) > _MAX_NAMES:
            raise _refusal(f"it has more than {_MAX_NAMES:,} different names")
        element = self._append(self.tree.create_node(stored_name(name)))
        for key, value in attributes.items():
            element.attrs[stored_name(key)] = value
        self._open.append(element)

    def end(self, name: str) -> None:
        self._flush()
        self._open.pop()

    def _append(self, element: LexborNode) -> LexborNode:
        """What is inserted is a copy, which is returned."""
        if self._open:
            self._flush()
            self._open[-1].insert_child(element)
            inserted = self._open[-1].last_child
        else:
            html = self.tree.root
            assert html is not None and html.prev is not None
            html.prev.remove()  # the doctype
            html.replace_with(element)
            inserted = self.tree.root
        assert inserted is not None
        return inserted

    def _flush(self) -> None:
        if self.text:
            self._open[-1].insert_child("".join(self.text))
            self.text.clear()
