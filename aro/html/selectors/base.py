"""What CSS and XPath selectors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from msgspec import Struct

from aro.errors import AroError, shorten
from aro.html.document import Node
from aro.html.selectors.syntax import is_xpath
from aro.html.text import text_of
from aro.html.xml_tree import attribute_of

MAX_LENGTH = 4096


class Match(Struct, frozen=True, gc=False):
    """A value, with the node that has it and, unless it is that node's text, the attribute's name.

    A value that XPath computed has no node.
    """

    value: str
    node: Node | None
    attribute: str | None


class Selector(ABC):
    """Searches a document or a row. Results are in document order."""

    attribute: str | None = None  # the one that it picks
    is_computed = False  # it gives one value and no nodes, as `xpath:count(//a)` does

    @abstractmethod
    def nodes(self, scope: Node) -> list[Node]:
        """The elements and text nodes that match. For an attribute, the element that it belongs to."""

    def matches(self, scope: Node) -> list[Match]:
        """The text of each match, or the attribute of each match that has it. Blank text nodes give none."""
        return list(self._matches(scope))

    def first_match(self, scope: Node) -> Match | None:
        return next(self._matches(scope), None)

    def values(self, scope: Node) -> list[str]:
        return [match.value for match in self._matches(scope)]

    def first(self, scope: Node) -> str | None:
        match = self.first_match(scope)
        return None if match is None else match.value

    def require_nodes(self, written: str) -> None:
        """For a place where a value is of no use."""
        if self.is_computed:
            hint = 'Write a path, such as "//div[@class]".'
            raise AroError(f'"{shorten(written)}" computes a value, but elements are needed here', hint)
        if self.attribute:
            test = f"[@{self.attribute}]" if is_xpath(written) else f"[{self.attribute}]"
            hint = f'For elements that have that attribute, write "{test}".'
            raise AroError(f'"{shorten(written)}" picks an attribute, but elements are needed here', hint)

    @abstractmethod
    def _matches(self, scope: Node) -> Iterator[Match]: ...


def match_at(node: Node, attribute: str | None = None) -> Match | None:
    if attribute is not None:
        value = attribute_of(node, attribute)
        return None if value is None else Match(value, node, attribute)
    text = text_of(node)
    return Match(text, node, None) if text or not node.is_text_node else None


def matches_at(nodes: Iterable[Node], attribute: str | None) -> Iterator[Match]:
    return filter(None, (match_at(node, attribute) for node in nodes))
