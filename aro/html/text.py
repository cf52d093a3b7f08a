"""The text that a reader sees."""

import re

from aro.html.document import Node
from aro.html.tags import BLOCKS, UNSEEN, names

_SET_APART = BLOCKS | names("br button optgroup option select textarea")
# Elements whose meaning is in their layout, which plain text has to spell out.
NOTATION = names("math rt sub sup")
# They say again, for other software, what stands beside them.
ALTERNATIVES = names("annotation annotation-xml rp")
TEX = "annotation[encoding$=tex i]"
_SPECIAL = UNSEEN | ALTERNATIVES | NOTATION
_EXPONENT = re.compile(r"[-−–+(]?(?:\d|[b-df-np-z]\b)")  # A raised a, e or o ends an ordinal.


def text_of(node: Node) -> str:
    """The text under `node` on one line, with blocks kept apart and inline runs kept whole."""
    pieces: list[str] = []
    ancestors: list[tuple[Node, str]] = []
    drawn: Node | None = None
    current = node.first_child
    if current is None:
        pieces.append(node.text_content or "")
    while current is not None or ancestors:
        if current is None:
            current, gap = ancestors.pop()
            pieces.append(gap)
        elif (text := current.text_content) is not None:
            pieces.append(text)
        elif (tag := current.tag) in _SPECIAL:
            if tag in NOTATION:
                opening, source, closing = spelling(current, _last_character(pieces))
                drawn = drawn_copy(current) or drawn
                pieces.append(opening)
                ancestors.append((current, closing))
                current = source.first_child
                continue
        elif drawn is None or current.mem_id != drawn.mem_id:
            gap = " " if tag in _SET_APART else ""
            pieces.append(gap)
            ancestors.append((current, gap))
            current = current.first_child
            continue
        current = current.next
    return " ".join("".join(pieces).split())


def _last_character(pieces: list[str]) -> str:
    return next(filter(None, pieces[:-20:-1]), "")[-1:]


def spelling(node: Node, before: str) -> tuple[str, Node, str]:
    """For an element of `NOTATION`: what to write first, the element to read, and what to write last."""
    if node.tag == "math":
        tex = node.css_first(TEX)
        return "", tex if tex is not None and tex.first_child is not None else node, ""
    if node.tag == "rt":
        return ("(", node, ")") if node.first_child is not None else ("", node, "")
    return script_sign(node.tag or "", before, node.text()), node, ""


def script_sign(tag: str, before: str, text: str) -> str:
    """What keeps a `sup` or a `sub` from running into the character before it: 10^3, but 1st and H2O."""
    if tag == "sub":
        return "_" if before.isdigit() and text[:1].isdigit() else ""
    return "^" if (before.isalnum() or before == ")") and _EXPONENT.match(text) else ""


def drawn_copy(formula: Node) -> Node | None:
    """KaTeX follows a formula's MathML with the same formula in styled spans."""
    after = formula.parent.next if formula.tag == "math" and formula.parent else None
    return after if after and after.is_element_node and after.attrs.get("class") == "katex-html" else None
