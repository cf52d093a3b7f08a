"""An element or a text node, as a script holds it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from aro.values import Fields, Value

if TYPE_CHECKING:
    from aro.html.document import Document, Node

TEXT = "#text"


class Element(Fields):
    """`page` is the response or the text that `document` was made from."""

    __slots__ = ("document", "node", "page")
    noun = "an element"
    names = ("name", "attributes", "text", "html", "parent", "children")

    def __init__(self, node: "Node", document: "Document", page: Value) -> None:
        self.node = node
        self.document = document
        self.page = page

    @property
    def name(self) -> str:
        from aro.html.xml_tree import name_of

        return TEXT if self.node.is_text_node else name_of(self.node)

    @property
    def attributes(self) -> dict[str, str]:
        from aro.html.xml_tree import attributes_of

        return attributes_of(self.node) if self.node.is_element_node else {}

    @property
    def text(self) -> str:
        from aro.html.text import text_of

        return self.node.text_content or text_of(self.node)

    @property
    def html(self) -> str:
        from aro.html.xml_tree import markup_of

        return markup_of(self.node)

    @property
    def parent(self) -> "Element | None":
        node = self.node.parent
        return Element(node, self.document, self.page) if node and node.is_element_node else None

    @property
    def children(self) -> "list[Element]":
        return [Element(node, self.document, self.page) for node in children_of(self.node)]

    def data(self) -> Value:
        """Without its relatives, which lead back to it. `html` holds all that is in it."""
        return {"name": self.name, "attributes": self.attributes, "text": self.text, "html": self.html}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Element) and self.node.mem_id == other.node.mem_id

    def __hash__(self) -> int:
        return self.node.mem_id


def children_of(node: "Node") -> "Iterator[Node]":
    """Elements and text, but no comments."""
    return (child for child in node.iter(include_text=True) if child.is_element_node or child.is_text_node)
