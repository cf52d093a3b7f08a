"""What a script writes to pick values from a page: `css`, `css@attribute` or `@attribute`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from aro.errors import AroError, shorten
from aro.html.document import Node
from aro.html.selectors.relative import Path, first_match, matches
from aro.html.selectors.syntax import Step, mask, split_outside, steps_of
from aro.html.text import text_of

_ATTRIBUTE_NAME = re.compile(r"""[^\s"'<>/=@,|()\[\]]+""")
_MAX_LENGTH = 4096
_MAX_BRACKETS = 32  # Lexbor parses nested brackets by recursion.
_HINTS = {
    r"^\s*$": 'Write a CSS selector such as "h1", "a@href" or "@href".',
    r"::text\b": 'Leave out "::text": a selector gives the text of its element.',
    r"::attr\(": 'Name an attribute with "@", as in "a@href".',
    r"^\(?\.{0,2}/|\[@|/@|\btext\(\)": 'This looks like XPath. Write CSS: "div.item > a@href".',
    r":(contains|has-text)\(": 'Write :lexbor-contains("text"), which looks in the element\'s own text.',
    r":(eq|gt|lt)\(|:(first|last)(?![\w-])": "Write :first-child, :last-child or :nth-of-type(2).",
    r"\[[^\]\"']*=[^\]\"']*\]": "Put the attribute's value in quotes, as in \"a[href^='/books/']\".",
    r"[#.]\d": "A name that starts with a digit needs the long form, as in \"[id='1st']\".",
    r"": 'Write CSS, then "@name" if you want an attribute: "article.book > a@href".',
}


class Match(NamedTuple):
    """A value, with the node that has it and, unless it is that node's text, the attribute's name.

    A value that XPath computed has no node.
    """

    value: str
    node: Node | None
    attribute: str | None


class Selector:
    """Searches a document or a row as `querySelectorAll` does. A leading combinator starts from the row."""

    def __init__(self, spec: str) -> None:
        css, *attributes = split_outside(spec, "@")
        self.css = css
        self.attribute = attributes[0].lower() if attributes else None
        self._paths = _paths(css or ":scope")
        if not (
            (css or attributes)
            and len(attributes) <= 1
            and all(map(_ATTRIBUTE_NAME.fullmatch, attributes))
            and all(_is_css(step.css) for path in self._paths for step in path)
        ):
            hint = next(hint for sign, hint in _HINTS.items() if re.search(sign, spec[:_MAX_LENGTH]))
            raise AroError(f'"{shorten(spec)}" is not a valid selector', hint)

    def nodes(self, scope: Node) -> list[Node]:
        return matches(scope, self._paths)

    def values(self, scope: Node) -> list[str]:
        """The text of each match, or the attribute of each match that has it."""
        return list(self._values(self.nodes(scope)))

    def first(self, scope: Node) -> str | None:
        """The first of `values`, if there is one."""
        node = first_match(scope, self._paths)
        if node is None:
            return None
        if self.attribute is None:
            return text_of(node)
        value = _attribute(node, self.attribute)
        return next(self._values(self.nodes(scope)), None) if value is None else value

    def matches(self, scope: Node) -> list[Match]:
        """`values`, each with where it came from."""
        nodes = self.nodes(scope)
        return [Match(value, node, self.attribute) for node in nodes for value in self._values([node])]

    def first_match(self, scope: Node) -> Match | None:
        node = first_match(scope, self._paths)
        if node is None:
            return None
        for value in self._values([node]):
            return Match(value, node, self.attribute)
        return next(iter(self.matches(scope)), None)

    def _values(self, nodes: list[Node]) -> Iterator[str]:
        if self.attribute is None:
            return map(text_of, nodes)
        return (value for node in nodes if (value := _attribute(node, self.attribute)) is not None)


@lru_cache(maxsize=1024)
def selector(spec: str) -> Selector:
    return Selector(spec)


def split_pipes(spec: str) -> tuple[str, list[str]]:
    """Part `".price | trim | number"` into its selector and the names of its operations."""
    head, *operations = split_outside(spec, "|")
    return head, operations


def _attribute(node: Node, name: str) -> str | None:
    attributes = node.attributes
    if name in attributes:
        return attributes[name] or ""
    # SVG keeps capitals in some names, such as viewBox.
    return next((value or "" for key, value in attributes.items() if key.lower() == name), None)


def _paths(css: str) -> list[Path]:
    branches = split_outside(css, ",")
    paths = [_relative_path(branch) for branch in branches]
    if not any(paths):
        return [[Step(" ", css)]]
    return [path or [Step(" ", branch)] for path, branch in zip(paths, branches, strict=True)]


def _relative_path(css: str) -> Path | None:
    """The steps of a selector that starts from the scope, which Lexbor cannot run by itself."""
    if css.startswith((">", "+", "~")):
        css = f":scope {css}"
    path = steps_of(css)
    scope = mask(path[0].css).find(":scope")
    if scope < 0:
        return None
    condition = css[:scope] + path[0].css[scope + len(":scope") :]
    return [Step("", condition), *path[1:]] if condition else path[1:] or [Step("", "*")]


def _is_css(css: str) -> bool:
    # Lexbor closes open brackets by itself, which would hide an "@" or "|" that follows them.
    if not mask(css + " ,").endswith(",") or len(css) > _MAX_LENGTH or css.count("(") > _MAX_BRACKETS:
        return False
    try:
        LexborHTMLParser("").css_first(css)
    except (SelectolaxError, UnicodeError):
        return False
    return True
