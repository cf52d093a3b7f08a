"""Parses XPath 1.0."""

import re
from typing import NamedTuple, TypeAlias

from aro.errors import AroError, shorten, suggest
from aro.html.xpath.tree import AXES, NODE_TYPES

_NAME = r"[^\W\d][\w.\-\u00b7\u0300-\u1fff\u3099\u309a]*"
_TOKEN = re.compile(
    rf"""\s*(?: (?P<text>"[^"]*"|'[^']*') | (?P<number>[0-9]+\.?[0-9]*|\.[0-9]+)
    | (?P<name>(?:{_NAME}|\*)(?::(?:{_NAME}|\*))?) | (?P<sign>//|::|\.\.|[!<>]=|\S) | (?P<end>$) )""",
    re.VERBOSE,
)
_LEVELS = (("or",), ("and",), ("=", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "div", "mod"))
_MAX_NESTING = 24  # Expressions are parsed and evaluated by recursion.
_MAX_OPERATORS = 150
_HINTS = {
    "@": 'Put "/" before an attribute, as in "//a/@href".',
    "=": 'Compare with a single "=".',
    "$": "There are no variables here. Put the value into the text, as in \"//a[@id='${<id>}']\".",
    "'": "Close the quotes.",
    '"': "Close the quotes.",
    "&": 'Join conditions with "and" or "or".',
    "::": 'Leave out "::text": a selector gives the text of its element. For an attribute, write "/@href".',
}
_EXAMPLE = "XPath 1.0 looks like \"//div[@class='item']/a/@href\"."


class Call(NamedTuple):
    name: str
    arguments: "tuple[Expression, ...]"


class Operation(NamedTuple):
    operator: str
    left: "Expression"
    right: "Expression"


class Filter(NamedTuple):
    source: "Expression"
    predicates: "tuple[Expression, ...]"


class Step(NamedTuple):
    axis: str
    test: str  # a name, `*`, or a node type such as `text()`
    predicates: "tuple[Expression, ...]" = ()


class Root(NamedTuple):
    pass


class Path(NamedTuple):
    start: "Expression | None"  # None is the context node
    steps: tuple[Step, ...]


Expression: TypeAlias = str | float | Call | Operation | Filter | Root | Path
ANY_DEPTH = Step("descendant-or-self", "node()")  # what `//` stands for


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(source: str) -> Expression:
    parser = _Parser(source)
    expression = parser.expression()
    parser.expect("", "the end")
    return expression


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        kinds = ((found.lastgroup or "", found) for found in _TOKEN.finditer(source))
        self._tokens = [_Token(kind, found[kind], found.start(kind)) for kind, found in kinds]
        self._index = self._nesting = self._operators = 0

    def expression(self) -> Expression:
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            raise AroError(f"its brackets are more than {_MAX_NESTING} deep")
        expression = self._binary(0)
        self._nesting -= 1
        return expression

    def expect(self, text: str, wanted: str = "") -> None:
        if self._peek().text != text:
            raise self._unexpected(wanted or f'"{text}"')
        self._index += 1

    def _peek(self, ahead: int = 0) -> _Token:
        return self._tokens[min(self._index + ahead, len(self._tokens) - 1)]

    def _take(self, *texts: str) -> str | None:
        if (text := self._peek().text) not in texts:
            return None
        self._index += 1
        return text

    def _take_operator(self, *texts: str) -> str | None:
        operator = self._take(*texts)
        self._operators += operator is not None
        if self._operators > _MAX_OPERATORS:
            raise AroError(f"it has more than {_MAX_OPERATORS} operators")
        return operator

    def _unexpected(self, wanted: str) -> AroError:
        token = self._peek()
        place = f'at "{shorten(self._source[token.start :], 20)}"' if token.text else "at its end"
        return AroError(f"expected {wanted} {place}", _HINTS.get(token.text, _EXAMPLE))

    def _binary(self, level: int) -> Expression:
        if level == len(_LEVELS):
            return self._unary()
        left = self._binary(level + 1)
        while operator := self._take_operator(*_LEVELS[level]):
            left = Operation(operator, left, self._binary(level + 1))
        return left

    def _unary(self) -> Expression:
        if self._take_operator("-"):
            return Operation("*", -1.0, self._unary())
        left = self._path()
        while self._take_operator("|"):
            left = Operation("|", left, self._path())
        return left

    def _path(self) -> Expression:
        token = self._peek()
        if token.text == "/" and not self._starts_step(self._peek(1)):
            self._index += 1
            return Root()
        if token.text in ("/", "//"):
            return Path(Root(), self._further_steps())
        if (start := self._primary()) is None:
            return Path(None, (self._step(), *self._further_steps()))
        if predicates := self._predicates():
            start = Filter(start, predicates)
        return Path(start, steps) if (steps := self._further_steps()) else start

    def _primary(self) -> Expression | None:
        token = self._peek()
        if token.kind in ("text", "number"):
            self._index += 1
            return token.text[1:-1] if token.kind == "text" else float(token.text)
        if self._take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if token.kind != "name" or self._peek(1).text != "(" or f"{token.text}()" in NODE_TYPES:
            return None
        self._index += 2
        arguments = [] if self._peek().text == ")" else [self.expression()]
        while self._take(","):
            arguments.append(self.expression())
        self.expect(")")
        return Call(token.text, tuple(arguments))

    @staticmethod
    def _starts_step(token: _Token) -> bool:
        return token.kind == "name" or token.text in (".", "..", "@")

    def _further_steps(self) -> tuple[Step, ...]:
        steps: list[Step] = []
        while slashes := self._take("/", "//"):
            steps += [ANY_DEPTH, self._step()] if slashes == "//" else [self._step()]
        return tuple(steps)

    def _step(self) -> Step:
        if dots := self._take(".", ".."):
            return Step("self" if dots == "." else "parent", "node()")
        axis = "attribute" if self._take("@") else "child"
        if axis == "child" and self._peek(1).text == "::":
            if (axis := self._peek().text) not in AXES:
                raise AroError(
                    f'"{axis}" is not an axis', _HINTS["::"] if self._is_pseudo() else suggest(axis, AXES)
                )
            self._index += 2
        return Step(axis, self._node_test(), self._predicates())

    def _is_pseudo(self) -> bool:
        """Whether this is Scrapy's `a::text` or `a::attr(href)`."""
        return self._peek(2).text == "attr" or (self._peek(2).text == "text" and self._peek(3).text != "(")

    def _node_test(self) -> str:
        token = self._peek()
        if token.kind != "name":
            raise self._unexpected("a name")
        self._index += 1
        if not self._take("("):
            return token.text
        if f"{token.text}()" not in NODE_TYPES:
            hint = 'A function goes around a path, as in "xpath:normalize-space(//h1)".'
            raise AroError(f"{token.text}() cannot be a step", hint)
        self._index += token.text == "processing-instruction" and self._peek().kind == "text"
        self.expect(")")
        return f"{token.text}()"

    def _predicates(self) -> tuple[Expression, ...]:
        predicates = []
        while self._take_operator("["):
            predicates.append(self.expression())
            self.expect("]")
        return tuple(predicates)
