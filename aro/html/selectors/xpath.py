"""A selector written in XPath."""

from collections.abc import Iterator
from typing import Any

from aro.errors import AroError, shorten
from aro.html.document import Node
from aro.html.selectors.base import MAX_LENGTH, Match, Selector, match_at
from aro.html.xpath.compiler import Evaluate, compile_expression
from aro.html.xpath.functions import CONVERSIONS, Context
from aro.html.xpath.syntax import Call, Expression, Filter, Operation, Path, parse
from aro.html.xpath.tree import Attribute, Item, OutOfTime, page_of


class XPathSelector(Selector):
    """`.` is the row, or the root element of a document."""

    def __init__(self, spec: str) -> None:
        self._spec = spec
        try:
            if len(spec) > MAX_LENGTH:
                raise AroError(f"it is longer than {MAX_LENGTH:,} characters")
            expression = parse(spec.strip().removeprefix("xpath:"))
            self._kind, self._evaluate, _, self._first = compile_expression(expression)
        except AroError as error:
            raise AroError(f'"{shorten(spec)}" is not valid XPath: {error.message}', error.hint) from None
        self.attribute = _attribute_picked(expression)
        self.is_computed = self._kind is not list
        # A computed number has a decimal point in any language, as a `value` has.
        self._computed_from = "value" if self._kind is float else _attribute_read(expression)

    def nodes(self, scope: Node) -> list[Node]:
        if self.is_computed:
            return []
        return [
            item.parent if isinstance(item, Attribute) else item
            for item in self._result(self._evaluate, scope)
        ]

    def first_match(self, scope: Node) -> Match | None:
        item = self._first and self._result(self._first, scope)
        return (item and _match(item)) or super().first_match(scope)

    def _matches(self, scope: Node) -> Iterator[Match]:
        result = self._result(self._evaluate, scope)
        if self.is_computed:
            # Empty text and NaN are what functions make of a path that finds nothing.
            if result != "" and result == result:
                text = result if self._kind is str else CONVERSIONS[self._kind, str](result)
                yield Match(text, None, self._computed_from)
        else:
            yield from filter(None, map(_match, result))

    def _result(self, evaluate: Evaluate, scope: Node) -> Any:
        page = page_of(scope.parser)
        page.start(self)
        try:
            result = evaluate(Context(page.top if scope.is_document_node else scope, 1, 1, page))
            page.tick()
        except OutOfTime:
            hint = 'It searches the page again for each node. Narrow it, or take the nearest with "[1]".'
            raise AroError(f'"{shorten(self._spec)}" takes too long on this page', hint) from None
        return result


def _match(item: Item) -> Match | None:
    return Match(item.text_content, item.parent, item.tag) if isinstance(item, Attribute) else match_at(item)


def _attribute_read(expression: Expression) -> str | None:
    """The attribute that a function's text comes from, as in `normalize-space(@content)`."""
    while isinstance(expression, Call) and expression.arguments:
        expression = expression.arguments[0]
    return _attribute_picked(expression)


def _attribute_picked(expression: Expression) -> str | None:
    match expression:
        case Path(_, steps) if steps[-1].axis == "attribute":
            return steps[-1].test
        case Filter(source, _):
            return _attribute_picked(source)
        case Operation("|", left, right):
            return _attribute_picked(left) or _attribute_picked(right)
    return None
