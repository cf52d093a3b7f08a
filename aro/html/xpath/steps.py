"""Takes one step of a path from a set of nodes. The result is in document order."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from aro.html.tags import names
from aro.html.xml_tree import attribute_of, stored_name
from aro.html.xpath.functions import Context
from aro.html.xpath.syntax import Call, Expression, Operation, Path, Step
from aro.html.xpath.tree import AXES, NODE_TYPES, Attribute, Item, Page, outermost, qualified_name

_BACKWARD = ("ancestor", "ancestor-or-self", "preceding", "preceding-sibling")
_DOWNWARD = ("child", "descendant", "descendant-or-self")
_CSS_OPERATORS = {"=": "=", "contains": "*=", "starts-with": "^="}
# In SVG, Lexbor takes `xlink:href` for `href`, and so on.
_ALSO_PREFIXED = names("actuate arcrole href lang role show space title type xlink")
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_TAG_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,99}")  # as long as `tags` takes


class Predicate(NamedTuple):
    holds: Callable[[Context], Any]
    is_positional: bool  # it looks at `position()` or `last()`
    offset: int | None = None  # from 0, if it is as plain as `[2]`; -1 for `[last()]`


def filtered(items: Iterable[Item], predicates: Iterable[Predicate], page: Page) -> Iterable[Item]:
    """Lazily, so that `following::p[1]` stops at the first."""
    for predicate in predicates:
        if (index := predicate.offset) is None:
            items = _passing(items, predicate, page)
        else:
            items = list(items)[-1:] if index < 0 else islice(items, index, index + 1)
    return items


def _passing(items: Iterable[Item], predicate: Predicate, page: Page) -> Iterator[Item]:
    size = len(items := list(items)) if predicate.is_positional else 0
    for position, item in enumerate(items, 1):
        page.tick()
        if predicate.holds(Context(item, position, size, page)):
            yield item


class Walk:
    """With `any_depth`, a child step is taken from every descendant too, as in `//td[1]`."""

    def __init__(self, step: Step, predicates: list[Predicate], *, any_depth: bool) -> None:
        self._axis = "descendant" if any_depth else step.axis
        self._along = AXES[self._axis]
        positional = [index for index, each in enumerate(predicates) if each.is_positional]
        self._is_positional = bool(positional)
        self._counts_siblings = any_depth and self._is_positional
        self._attribute = _attribute_name(Path(None, (step._replace(predicates=()),)))
        # These have a form for HTML and one for XML.
        self._fits = [_node_test(step, is_xml) for is_xml in (False, True)]
        self._css: list[str] = []
        if self._axis == "descendant" and (step.test == "*" or _PLAIN_NAME.fullmatch(step.test)):
            conditions = step.predicates[: min(positional, default=None)]
            self._css = [_css(step.test, conditions, is_xml) for is_xml in (False, True)]
            settled = [index for index, each in enumerate(conditions) if _is_settled_by_css(each)]
            predicates = [each for index, each in enumerate(predicates) if index not in settled]
        self._predicates = predicates
        self._tag = step.test.lower() if _TAG_NAME.fullmatch(step.test) else None

    def results(self, starts: list[Item], page: Page) -> list[Item]:
        if len(starts) == 1 and not self._counts_siblings:
            found = list(self._from(starts[0], page))
            return found[::-1] if self._axis in _BACKWARD else found
        if self._axis == "descendant" and (self._counts_siblings or not self._is_positional):
            found = [item for start in outermost(starts) for item in self._candidates(start, page)]
            if self._counts_siblings:
                return self._among_siblings(found, page)
            return list(filtered(found, self._predicates, page))
        if self._keeps_order(starts):
            return [item for start in starts for item in self._from(start, page)]
        if self._is_positional:
            return page.in_order(item for start in starts for item in self._from(start, page))
        return list(filtered(page.in_order(self._reached(starts, page)), self._predicates, page))

    def finds_any(self, starts: list[Item], page: Page) -> bool:
        if len(starts) != 1 or self._counts_siblings:
            return bool(self.results(starts, page))
        return next(iter(self._from(starts[0], page)), None) is not None

    @property
    def can_go_first(self) -> bool:
        return self._axis in ("attribute", "child", "descendant") and not self._counts_siblings

    def first(self, start: Item, following: "Walk | None", page: Page) -> Item | None:
        """The first result, if it is plain that no later one can lead `following` to an earlier node."""
        if self._axis == "child" and not self._predicates:
            eldest = start.first_child
            if eldest is None or self._fits[page.is_xml](eldest):
                return eldest  # as is usual for `text()`
        if self._css and not self._predicates and not isinstance(start, Attribute):
            found: Item | None = start.css_first(self._css[page.is_xml])
            if found is not None and found.mem_id == start.mem_id:
                return None
        else:
            found = next(iter(self._from(start, page)), None)
        if found is None or following is None or self._axis != "descendant" or following._axis == "attribute":
            return found
        if following._axis == "descendant" and not following._is_positional:
            return found
        child = found.first_child
        is_leaf = child is None or (child.is_text_node and child.next is None and bool(self._css))
        return found if is_leaf or next(iter(self._candidates(found, page)), None) is None else None

    def _keeps_order(self, starts: list[Item]) -> bool:
        """Whether the results from one start all come before those from the next."""
        if self._axis == "following-sibling":
            parents: list[Item] = [start.parent or start for start in starts]
            return len({each.mem_id for each in outermost(parents)}) == len(starts)
        if self._axis in _DOWNWARD:
            return len(outermost(starts)) == len(starts)
        return self._axis in ("attribute", "self")

    def _from(self, start: Item, page: Page) -> Iterable[Item]:
        found = self._candidates(start, page)
        return filtered(found, self._predicates, page) if self._predicates else found

    def _candidates(self, start: Item, page: Page) -> Iterable[Item]:
        page.tick()
        if not isinstance(start, Attribute):
            if self._css:
                if self._css[0] == self._tag and start is page.root and not page.is_xml:
                    return start.parser.tags(self._css[0])  # twice as fast as a selector
                found = start.css(self._css[page.is_xml])
                return found[1:] if found and found[0].mem_id == start.mem_id else found
            if name := self._attribute:
                value = attribute_of(start, name)
                return (
                    [] if value is None else [Attribute(start, name if page.is_xml else name.lower(), value)]
                )
        return filter(self._fits[page.is_xml], self._along(start))

    def _reached(self, starts: list[Item], page: Page) -> Iterator[Item]:
        """In linear time: once an axis meets a node again, all that lies beyond has been seen too."""
        seen: set[object] = set()
        fits = self._fits[page.is_xml]
        for start in reversed(starts) if self._axis in _BACKWARD else starts:
            page.tick()
            for item in self._along(start):
                if item.mem_id in seen:
                    break
                seen.add(item.mem_id)
                if fits(item):
                    yield item

    def _among_siblings(self, found: list[Item], page: Page) -> list[Item]:
        families: dict[int, list[Item]] = {}
        for item in found:
            assert item.parent is not None
            families.setdefault(item.parent.mem_id, []).append(item)
        kept = {item.mem_id for each in families.values() for item in filtered(each, self._predicates, page)}
        return [item for item in found if item.mem_id in kept]


def _node_test(step: Step, is_xml: bool) -> Callable[[Item], bool]:
    """A name is compared as the document writes it, prefix and all, so no namespace has to be declared."""
    if step.test in NODE_TYPES:
        return NODE_TYPES[step.test]
    name = step.test if is_xml else step.test.lower()
    if step.axis != "attribute" and name == "*":
        return lambda item: item.is_element_node
    if step.axis != "attribute" and "*" not in name:
        tag = stored_name(name) if is_xml else name
        return lambda item: item.is_element_node and (item.tag or "").lower() == tag
    pattern = re.escape(name).replace(r"\*:", "(?:.+:)?").replace(r"\*", ".+")
    fits = re.compile(pattern, 0 if is_xml else re.I).fullmatch
    wants_attribute = step.axis == "attribute"
    return lambda item: (wants_attribute or item.is_element_node) and bool(fits(qualified_name(item)))


def _css(test: str, conditions: Iterable[Expression], is_xml: bool) -> str:
    """CSS for at least the elements that pass. Lexbor finds these far faster than a walk would."""
    spelled = stored_name if is_xml else str.lower
    css = "*" if test == "*" else spelled(test)
    for name, operator, text in filter(None, map(_attribute_test, conditions)):
        quoted = text.replace("\\", "\\\\").replace('"', '\\"')
        css += f'[{spelled(name)}{operator}"{quoted}" s]' if operator else f"[{spelled(name)}]"
    return css


def _is_settled_by_css(condition: Expression) -> bool:
    test = _attribute_test(condition)
    return test is not None and test[0].lower() not in _ALSO_PREFIXED


def _attribute_test(condition: Expression) -> tuple[str, str, str] | None:
    """The name, the CSS operator and the text, for a condition that CSS can say."""
    match condition:
        case Operation(operator, subject, str(text)) | Call(operator, (subject, str(text))):
            name = _attribute_name(subject)
            if name and operator in _CSS_OPERATORS and text and text.isprintable():
                return name, _CSS_OPERATORS[operator], text
        case Call("has-class", (str(word),)) if _PLAIN_NAME.fullmatch(word):
            return "class", "~=", word
        case _ if name := _attribute_name(condition):
            return name, "", ""
    return None


def _attribute_name(expression: Expression) -> str | None:
    """That of `@name`."""
    match expression:
        case Path(None, (Step("attribute", name, ()),)) if _PLAIN_NAME.fullmatch(name) and name != "xmlns":
            return name
    return None
