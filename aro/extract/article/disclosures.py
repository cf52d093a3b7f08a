"""Controls that hold content, such as the questions that open a FAQ's answers."""

import re

from aro.extract.article.boilerplate import HEADINGS
from aro.extract.article.outline import Outline, one_line
from aro.html.document import Node

_OPENS = ("aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle")
_CONTROL_TAGS = ("button", "summary", "label")
# A label such as "Show more" says what a click does, and is no content.
_COMMAND = re.compile(
    r"(?i)\W*(?:show|hide|read|see|view|load|expand|collapse|toggle|open|close|copy|share|click|add|more)\b"
)
_LEVELS = 4


def titles_of(outline: Outline, kept: set[int]) -> set[int]:
    """The blocks of controls that are the titles of `kept` blocks."""
    return {index - 1 for index in kept if index and index - 1 not in kept and _is_title(outline, index - 1)}


def _is_title(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    around = _around(block.nodes[0]) if block.nodes else []
    control = next(filter(_is_control, around), None)
    text = one_line(block.text)
    if control is None or "aria-haspopup" in control.attrs or not any(map(str.isalpha, text)):
        return False
    if text.rstrip(" +-−▾▼›").endswith(("?", "？", "؟")):
        return True
    is_heading = any(node.tag in (*HEADINGS, "dt") for node in around)
    opens = any(name in control.attrs for name in _OPENS) or "accordion" in control.attrs.sget("class")
    if _COMMAND.match(text):
        return is_heading and opens  # A title may start as a command does: "Open days".
    is_summary = any(node.tag == "summary" for node in around)
    return is_heading or is_summary or (opens and _shares_a_box_with_next(outline, index))


def _shares_a_box_with_next(outline: Outline, index: int) -> bool:
    """A menu's button may stand just before the text too, but in another part of the page."""
    box = outline.blocks[index].box
    while box > 1 and outline.ends[box] <= index + 1:
        if outline.ends[box] - outline.starts[box] > 1:
            return False
        box = outline.parents[box]
    return box > 1 and one_line(outline.blocks[index].text).lower() != "menu"


def _is_control(node: Node) -> bool:
    tag, attributes = node.tag, node.attributes
    is_marked = attributes.get("role") in ("button", "tab") or not attributes.keys().isdisjoint(_OPENS)
    return is_marked or tag in _CONTROL_TAGS or (tag == "a" and (attributes.get("href") or "")[:1] == "#")


def _around(text: Node) -> list[Node]:
    found: list[Node] = []
    while len(found) < _LEVELS and (parent := text.parent) is not None and parent.is_element_node:
        found.append(text := parent)
    return found
