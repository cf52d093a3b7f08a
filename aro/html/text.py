"""The text that a reader sees."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from aro.html.document import Node
from aro.html.tags import BLOCKS, UNSEEN, names
from aro.html.visibility import MAY_HIDE, is_hidden, is_invisible, is_struck
from aro.html.xml_tree import is_xml

_SET_APART = BLOCKS | names("br button optgroup option select textarea")
# Elements whose meaning is in their layout, which plain text has to spell out.
NOTATION = names("math rt sub sup")
# They repeat the content beside them, for other software.
ALTERNATIVES = names("annotation annotation-xml rp")
TEX = "annotation[encoding$=tex i]"
_SKIPPED = UNSEEN | ALTERNATIVES | {"datalist", "-comment", None}
_VERBATIM = names("script style textarea")
STRUCK = "struck"
_HINTED_LEVELS, _MOST_CLASSES = 4, 20
_EXPONENT = re.compile(r"[-−–+(]?(?:\d|[b-df-np-z]\b)")  # A raised a, e or o ends an ordinal.


def text_of(node: Node) -> str:
    """The visible text under `node` on one line, with blocks kept apart and inline runs kept whole.

    The text of a `script`, a `style` or a `textarea` is data, and is only trimmed.
    """
    first = node.first_child
    if first is None:
        text = node.text_content or node.comment_content or ""
        holder = node.parent if text else None
    elif first.next is None and (only := first.text_content) is not None:
        text, holder = only, node
    else:
        return " ".join("".join(_pieces(node)).split())
    return text.strip() if holder is not None and holder.tag in _VERBATIM else " ".join(text.split())


def lines_of(node: Node) -> list[str]:
    """The visible text under `node`, divided at each `<br>`, block and line of a `pre`. None is blank."""
    sources: dict[int, Node] = {}
    lines: list[list[str]] = [[]]
    for index, piece in enumerate(_pieces(node, sources)):
        if piece == " " and index not in sources:
            lines.append([])
        elif "\n" in piece and index in sources and _is_in_pre(sources[index]):
            first, *rest = piece.split("\n")
            lines[-1].append(first)
            lines += ([line] for line in rest)
        else:
            lines[-1].append(piece)
    return [text for line in lines if (text := " ".join("".join(line).split()))]


def _is_in_pre(node: Node | None) -> bool:
    while node is not None and node.tag != "pre":
        node = node.parent
    return node is not None


def text_parts(node: Node) -> list[tuple[str, str]]:
    """The visible text under `node`, as one `(text, hints)` for each text node. White space is kept.

    `hints` are words: the tag and the classes of the element that holds the text, then of the next few
    around it up to `node`, as in `"sup .cents span .price"`. The last is `STRUCK` if the text is struck
    through. The gap between blocks is `(" ", "")`.
    """
    sources: dict[int, Node] = {}
    pieces = _pieces(node, sources)
    if node.is_text_node:
        pieces, sources = [node.text_content or ""], {0: node}
    struck: dict[int, bool] = {}
    return [
        (piece, _hints(sources[index], node, struck) if index in sources else "")
        for index, piece in enumerate(pieces)
        if index in sources or piece == " "
    ]


def _hints(text: Node, top: Node, struck: dict[int, bool]) -> str:
    words: list[str] = []
    for holder in islice(_ancestors(text), _HINTED_LEVELS):
        words += (
            holder.tag or "",
            *(f".{name}" for name in holder.attrs.sget("class").split()[:_MOST_CLASSES]),
        )
        if top.mem_id in (holder.mem_id, text.mem_id):
            break
    unknown = list(takewhile(lambda holder: holder.mem_id not in struck, _ancestors(text)))
    for holder in reversed(unknown):
        assert holder.parent is not None
        struck[holder.mem_id] = struck.get(holder.parent.mem_id) or is_struck(holder)
    assert text.parent is not None
    return " ".join([*words, STRUCK] if struck.get(text.parent.mem_id) else words)


def _ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)


def _pieces(node: Node, sources: dict[int, Node] | None = None) -> list[str]:
    """`sources` is given the text node behind each piece that has one."""
    pieces: list[str] = []
    ancestors: list[tuple[Node, str, bool]] = []
    drawn: Node | None = None
    invisible, in_xml = False, is_xml(node)
    styled = {element.mem_id for element in node.css(MAY_HIDE)}
    current = node.first_child
    while current is not None or ancestors:
        if current is None:
            current, closing, invisible = ancestors.pop()
            pieces.append(closing)
        elif (text := current.text_content) is not None:
            if not invisible:
                if sources is not None:
                    sources[len(pieces)] = current
                pieces.append(text)
        elif (tag := current.tag) not in _SKIPPED and (drawn is None or current.mem_id != drawn.mem_id):
            is_styled = current.mem_id in styled
            if not (is_styled and is_hidden(current)):
                if tag in NOTATION and not invisible:
                    opening, source, closing = spelling(current, _last_character(pieces))
                    drawn = drawn_copy(current) or drawn
                else:
                    opening = closing = " " if tag in _SET_APART or (in_xml and _abuts(current)) else ""
                    source = current
                pieces.append(opening)
                ancestors.append((current, closing, invisible))
                if is_styled:
                    invisible = is_invisible(current, invisible)
                current = source.first_child
                continue
        current = current.next
    return pieces


def _abuts(element: Node) -> bool:
    """XML does not say which elements are blocks. Those with no text between them are taken to be."""
    return any(each is not None and each.is_element_node for each in (element.prev, element.next))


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
