"""A page's microdata and RDFa, in JSON-LD's shape."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from aro import urls
from aro.extract.json_ld import type_name, types_of
from aro.html.document import Document, Node
from aro.html.text import text_of
from aro.values import Unreadable, Value

Item = dict[str, Value]
Attributes = dict[str, str | None]

MAX_DEPTH = 100
_MAX_GROWTH = 50  # references and nested properties may repeat a page's content this many times
_SCHEMA = re.compile(r"(?:https?://(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_URL_ATTRIBUTES = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    "object": "data",
}
_VALUE_ATTRIBUTES = {"data": "value", "meter": "value", "time": "datetime"}


def items_in(document: Document, scope: Node) -> list[Item]:
    """The microdata and RDFa in `scope`."""
    return [*_Microdata(document).items(scope), *_Rdfa(document).items(scope)]


def of_types(items: list[Item], types: Collection[str]) -> list[Item]:
    """The objects of these types at any depth, in order."""
    wanted = {type_name(name).lower() for name in types}
    found: list[Item] = []
    pending: list[Value] = [items]
    while pending:
        value = pending.pop()
        if type(value) is list:
            pending += reversed(value)
        elif type(value) is dict:
            if any(name.lower() in wanted for name in types_of(value)):
                found.append(value)
            pending += (item for key, item in reversed(value.items()) if key != "@context")
    return found


class _Syntax:
    """Microdata and RDFa Lite differ in little but the names of their attributes."""

    item_attribute: str
    type_attribute: str
    name_attribute: str
    identifiers: tuple[str, ...]

    def __init__(self, document: Document) -> None:
        self._document = document
        self._spent = 0
        self._nested: set[int] = set()

    def items(self, scope: Node) -> list[Item]:
        """Those that are no other item's property."""
        nodes = scope.css(f"[{self.item_attribute}]")
        return [self._item(node, ()) for node in nodes if node.mem_id not in self._nested]

    def _item(self, node: Node, outer: tuple[int, ...]) -> Item:
        if len(outer) > MAX_DEPTH:
            raise Unreadable(f"the page's structured data is nested over {MAX_DEPTH} deep")
        attributes, inside = node.attributes, (*outer, node.mem_id)
        types = (attributes.get(self.type_attribute) or "").split()
        values: dict[str, list[Value]] = {}
        if not outer and (context := self._context(node, types)):
            values["@context"] = [context]
        if types:
            values["@type"] = [_short(name) for name in types]
        if identifier := next(filter(None, map(attributes.get, self.identifiers)), None):
            values["@id"] = [self._url(identifier)]
        for holder, own in self._properties(node, attributes):
            for name in dict.fromkeys(map(_short, (own[self.name_attribute] or "").split())):
                if self.item_attribute not in own:
                    values.setdefault(name, []).append(self._value(holder, own))
                elif holder.mem_id not in inside:
                    self._nested.add(holder.mem_id)
                    values.setdefault(name, []).append(self._item(holder, inside))
        return {name: found[0] if len(found) == 1 else found for name, found in values.items()}

    def _properties(self, item: Node, attributes: Attributes) -> Iterator[tuple[Node, Attributes]]:
        pending, seen = [*item.iter(), *self._references(attributes)][::-1], {item.mem_id}
        while pending:
            self._spend(1)
            if not (node := pending.pop()).is_element_node or node.mem_id in seen:
                continue
            seen.add(node.mem_id)
            own = node.attributes
            if self.name_attribute in own:
                yield node, own
            if self.item_attribute not in own:
                pending += reversed([*node.iter()])

    def _value(self, node: Node, attributes: Attributes) -> str:
        tag = node.tag or ""
        if "content" in attributes:
            value = attributes["content"] or ""
        elif link := self._link(tag, attributes):
            value = self._url(link)
        else:
            value = attributes.get(_VALUE_ATTRIBUTES.get(tag, "")) or text_of(node)
            self._spend(len(node.css("*")) if node.child else 0)
        self._spend(len(value) + 1)
        return value.strip()

    def _url(self, written: str) -> str:
        return urls.resolve(written, self._document.base) or written

    def _spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > 1_000_000 and self._spent > _MAX_GROWTH * self._page_size:
            raise Unreadable(f"the page's structured data repeats its content over {_MAX_GROWTH} times")

    @cached_property
    def _page_size(self) -> int:
        return len(self._document.root.html or "")

    def _context(self, node: Node, types: list[str]) -> str | None:
        return "https://schema.org" if any(map(_SCHEMA.match, types)) else None

    def _link(self, tag: str, attributes: Attributes) -> str | None:
        return attributes.get(_URL_ATTRIBUTES.get(tag, ""))

    def _references(self, attributes: Attributes) -> list[Node]:
        return []


class _Microdata(_Syntax):
    item_attribute, type_attribute, name_attribute = "itemscope", "itemtype", "itemprop"
    identifiers = ("itemid",)

    def _references(self, attributes: Attributes) -> list[Node]:
        return [
            self._by_id[name] for name in (attributes.get("itemref") or "").split() if name in self._by_id
        ]

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        return {node.attrs.sget("id"): node for node in reversed(self._document.root.css("[id]"))}


class _Rdfa(_Syntax):
    item_attribute, type_attribute, name_attribute = "typeof", "typeof", "property"
    identifiers = ("about", "resource", "href", "src")

    def _context(self, node: Node, types: list[str]) -> str | None:
        holder: Node | None = node
        while holder and holder.is_element_node and "vocab" not in holder.attrs:
            self._spend(1)
            holder = holder.parent
        vocabulary = holder.attrs.sget("vocab") if holder and holder.is_element_node else ""
        return super()._context(node, [*types, f"{vocabulary}/"]) or vocabulary or None

    def _link(self, tag: str, attributes: Attributes) -> str | None:
        return attributes.get("resource") or attributes.get("href") or attributes.get("src")


def _short(name: str) -> str:
    """A name of schema.org's, as JSON-LD writes it."""
    return name[prefix.end() :].rstrip("/") if (prefix := _SCHEMA.match(name)) else name
