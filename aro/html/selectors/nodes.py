"""Selectors that pick nodes: CSS, with `#text` for text and `#unknown` for tags that HTML does not define."""

import re
from functools import lru_cache

from aro.errors import AroError, shorten
from aro.html.document import Node
from aro.html.element import TEXT, children_of
from aro.html.selectors import Selector, selector
from aro.html.selectors.syntax import mask, split_outside
from aro.html.tags import BLOCKS, FORMATTING, RAW_TEXT, VOID, names

# With the obsolete ones that the HTML Standard still lists.
_DEFINED = (BLOCKS | FORMATTING | RAW_TEXT | VOID) - {"image"} | names(
    """a abbr acronym applet audio bdi bdo blink body button canvas cite data datalist del dfn frameset head
    html ins isindex kbd label map mark marquee math menuitem meter multicol nextid noscript object optgroup
    option output picture plaintext progress q rb rp rt rtc ruby samp select selectedcontent slot spacer span
    sub sup svg template time var video"""
)
_UNDEFINED = f":not({','.join(sorted(_DEFINED))}):not(svg *, math *)"


class Picker:
    """Searches below a scope, as a selector does. If `inclusive`, the scope itself may match too."""

    def __init__(self, css: str, *, inclusive: bool = False) -> None:
        self._elements: list[Selector] = []
        self._text_parents: list[Selector] = []
        for written in split_outside(css, ","):
            if text := next(iter(_uses(TEXT, written)), None):
                before = _spelled_out(written[: text.start()].strip())
                if text.end() < len(written) or before.endswith(("+", "~")):
                    hint = 'Write "#text", "p #text" or "p > #text". For the id, write "[id=text]".'
                    raise AroError(f'"{shorten(written)}" does not say which text to take', hint)
                self._text_parents += map(selector, _parents(before))
            else:
                branch = _spelled_out(written)
                self._elements += map(selector, _or_scope(branch) if inclusive else [branch])

    def nodes(self, scope: Node) -> list[Node]:
        """In document order."""
        if len(self._elements) == 1 and not self._text_parents:
            return self._elements[0].nodes(scope)
        wanted = {node.mem_id for each in self._elements for node in each.nodes(scope)}
        for each in self._text_parents:
            for parent in each.nodes(scope):
                wanted.update(child.mem_id for child in children_of(parent) if child.is_text_node)
        found: list[Node] = []
        top: Node | None = scope
        while top is not None and len(found) < len(wanted):  # `+` and `~` lead to later siblings
            found += (node for node in top.traverse(include_text=True) if node.mem_id in wanted)
            top = top.next
        return found


picker = lru_cache(maxsize=256)(Picker)


def _uses(name: str, css: str) -> list[re.Match[str]]:
    """Where `name` stands in the place of a tag, outside quotes and brackets."""
    masked = mask(css)
    return [use for use in re.finditer(rf"(?<![^\s>+~]){name}(?![\w-])", css) if masked[use.start()] == "#"]


def _spelled_out(css: str) -> str:
    for found in reversed(_uses("#unknown", css)):
        css = css[: found.start()] + _UNDEFINED + css[found.end() :]
    return css


def _parents(before: str) -> list[str]:
    """Selectors for the elements whose own text `before #text` means."""
    if not before:
        return [":scope", "*"]
    if before.endswith(">"):
        return _or_scope(before[:-1].strip() or ":scope")
    return [*_or_scope(before), *_or_scope(f"{before} *")]


def _or_scope(css: str) -> list[str]:
    relative = css.startswith((">", "+", "~")) or ":scope" in mask(css)
    return [css] if relative else [css, f":scope:is({css})"]
