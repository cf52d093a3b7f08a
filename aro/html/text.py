"""The text that a reader sees."""

from aro.html.document import Node
from aro.html.tags import BLOCKS, UNSEEN, names

_SET_APART = BLOCKS | names("br button optgroup option select textarea")


def text_of(node: Node) -> str:
    """The text under `node` on one line, with blocks kept apart and inline runs kept whole."""
    pieces: list[str] = []
    ancestors: list[tuple[Node, str]] = []
    current = node.first_child
    if current is None:
        pieces.append(node.text_content or "")
    while current is not None or ancestors:
        if current is None:
            current, gap = ancestors.pop()
            pieces.append(gap)
        elif (text := current.text_content) is not None:
            pieces.append(text)
        elif (tag := current.tag) not in UNSEEN:
            gap = " " if tag in _SET_APART else ""
            pieces.append(gap)
            ancestors.append((current, gap))
            current = current.first_child
            continue
        current = current.next
    return " ".join("".join(pieces).split())
