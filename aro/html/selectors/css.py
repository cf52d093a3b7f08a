"""A selector written in CSS: `css`, `css@attribute` or `@attribute`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from aro.errors import AroError, shorten
from aro.html.document import Node
from aro.html.element import TEXT
from aro.html.selectors.base import MAX_LENGTH, Match, Selector, match_at, matches_at
from aro.html.selectors.names import for_html, for_xml
from aro.html.selectors.relative import TEXT_NODES, Path, first_match, matches
from aro.html.selectors.syntax import Step, mask, split_outside, steps_of, without_own_pseudo_classes
from aro.html.text import text_of
from aro.html.xml_tree import XmlTree

_ATTRIBUTE_NAME = re.compile(r"""[^\s"'<>/=@,|()\[\]]+""")
_MAX_BRACKETS = 32  # Lexbor parses nested brackets by recursion.
_HINTS = {
    r"^\s*$": 'Write a CSS selector such as "h1", "a@href" or "@href".',
    r"::text\b": 'Leave out "::text": a selector gives the text of its element. "p > #text" is its own text.',
    r"::attr\(": 'Name an attribute with "@", as in "a@href".',
    r"\[@|/@|\btext\(\)|^[\w-]+(\(|/|::|\[\d+\])": 'XPath starts with "/", "./", "../", "(" or "xpath:".',
    r":(has-text|[\w-]*contains)\b": "Write :contains('text'), or :contains('text' i) for any case.",
    r":(eq|gt|lt)\(|:(first|last)(?![\w-])": "Write :first-child, :last-child or :nth-of-type(2).",
    r"\[[^\]\"']*=[^\]\"']*\]": "Put the attribute's value in quotes, as in \"a[href^='/books/']\".",
    r"[#.]\d": "A name that starts with a digit needs the long form, as in \"[id='1st']\".",
    r"(?<![^\s>+~,])\w+:\w+(?![\w(-])": 'Check the name after the colon. For XML\'s <g:id>, write "g|id".',
    r"": 'Write CSS, then "@name" if you want an attribute: "article.book > a@href".',
}


class CssSelector(Selector):
    """Searches as `querySelectorAll` does. A leading combinator starts from the row."""

    def __init__(self, spec: str) -> None:
        css, *attributes = split_outside(spec, "@")
        self.css = css
        self.attribute = attributes[0] if attributes else None
        if not (
            (css or attributes)
            and len(css) <= MAX_LENGTH
            and len(attributes) <= 1
            and all(map(_ATTRIBUTE_NAME.fullmatch, attributes))
            and all(
                _is_css(step.css) for path in self._html_paths() for step in path if step.css != TEXT_NODES
            )
        ):
            hint = next(hint for sign, hint in _HINTS.items() if re.search(sign, spec[:MAX_LENGTH]))
            raise AroError(f'"{shorten(spec)}" is not a valid selector', hint)
        self._paths = self._html_paths()
        self._gives_elements = not attributes and all(path[-1].css != TEXT_NODES for path in self._paths)

    def nodes(self, scope: Node) -> list[Node]:
        return matches(scope, self._paths_in(scope))

    def first_match(self, scope: Node) -> Match | None:
        node = first_match(scope, self._paths_in(scope))
        return None if node is None else match_at(node, self.attribute) or super().first_match(scope)

    def first(self, scope: Node) -> str | None:
        if not self._gives_elements:
            return super().first(scope)
        node = first_match(scope, self._paths_in(scope))  # The usual field, which has no use for a `Match`.
        return None if node is None else text_of(node)

    def _matches(self, scope: Node) -> Iterator[Match]:
        return matches_at(self.nodes(scope), self.attribute)

    def _html_paths(self) -> list[Path]:
        return _paths(for_html(self.css), self.attribute is None)

    def _paths_in(self, scope: Node) -> list[Path]:
        tree = scope.parser
        if isinstance(tree, XmlTree):
            return _xml_paths(self.css, self.attribute is None, tree.prefixed_names)
        return self._paths


@lru_cache(maxsize=256)
def _xml_paths(css: str, allows_text: bool, prefixed_names: frozenset[str]) -> list[Path]:
    return _paths(for_xml(css, prefixed_names), allows_text)


def _paths(css: str, allows_text: bool) -> list[Path]:
    """`#text` means text nodes only at the very end. Elsewhere it is an id, since text has nothing in it."""
    branches = split_outside(css or ":scope", ",")
    special = [(allows_text and _text_paths(branch)) or _relative_paths(branch) for branch in branches]
    if not any(special):
        return [[Step(" ", css)]]
    return [
        path for paths, each in zip(special, branches, strict=True) for path in paths or [[Step(" ", each)]]
    ]


def _relative_paths(css: str) -> list[Path]:
    """The steps of a selector that starts from the scope, which Lexbor cannot run by itself."""
    if css.startswith((">", "+", "~")):
        css = f":scope {css}"
    path = steps_of(css)
    scope = mask(path[0].css).find(":scope")
    if scope < 0:
        return []
    condition = css[:scope] + path[0].css[scope + len(":scope") :]
    return [[Step("", condition), *path[1:]] if condition else path[1:] or [Step("", "*")]]


def _text_paths(css: str) -> list[Path]:
    combinator, last = steps_of(css)[-1]
    if last != TEXT:
        return []
    before = css.removesuffix(TEXT).rstrip().removesuffix(combinator).rstrip() or ":scope"
    if combinator in ("", " "):
        anchors, combinator = [*or_scope(before), *or_scope(f"{before} *")], ">"
    else:
        anchors = or_scope(before) if combinator == ">" else [before]
    return [[*path, Step(combinator, TEXT_NODES)] for anchor in anchors for path in _paths(anchor, False)]


def or_scope(css: str) -> list[str]:
    """Selectors for what `css` matches below the scope, and for the scope itself."""
    return [css] if _relative_paths(css) else [css, f":scope:is({css})"]


def _is_css(css: str) -> bool:
    # Lexbor closes open brackets by itself, which would hide an "@" or "|" that follows them.
    if not mask(css + " ,").endswith(",") or css.count("(") > _MAX_BRACKETS or "|" in mask(css):
        return False
    try:
        LexborHTMLParser("").css_first(without_own_pseudo_classes(css))
    except (SelectolaxError, UnicodeError):
        return False
    return True
