"""Follows the tree builder's stack through a page, and adds up the work that parsing it would take."""

import re
from collections import defaultdict
from typing import NamedTuple

from aro.html.tags import BLOCKS, FORMATTING, RAW_TEXT, REST_OF_TAG, TABLE_PARTS, VOID, names

MAX_DEPTH = 10_000
MAX_NAMES = 10_000  # Different names of tags and attributes.

# Work is counted in steps down the stack, of about 2 ns each.
FREE_STEPS = 100_000_000
STEPS_PER_CHARACTER = 50
STEPS_TO_REOPEN = 500
_FEW_ATTRIBUTES = 8

FLAGS = re.ASCII | re.DOTALL | re.VERBOSE
COMMENT = r"!-- (?: -?> | .*? (?: --!?> | \Z ) )"
ATTRIBUTE = re.compile(
    r"""[\s/]*+ ([^\s/>][^\s/>=]*+) (?: \s*+=\s*+ (?: "[^"]*+" | '[^']*+' | [^\s>]*+ ) )?+""", FLAGS
)
_TOKEN = re.compile(
    rf"""<(?: {COMMENT} | (?P<end>/)? (?P<name>[a-zA-Z][^\s/>]*+) (?P<attributes> {REST_OF_TAG} ) >?
    (?(end) | (?P<leaf> [^<]*+ </(?P=name)> )? ) )""",
    FLAGS,
)
_RAW_TEXT_END = {name: re.compile(rf"</(?i:{name})[\s/>]|\Z", FLAGS) for name in RAW_TEXT}

# Elements that end each other go by one name.
_KIN = {"dt": "dd", "th": "td", "thead": "tbody", "tfoot": "tbody"} | {f"h{n}": "h1" for n in range(2, 7)}
_FOREIGN = ("svg", "math")
_NEVER_OPENED = VOID | names("html head body")
_ENDED_BY_NEXT = TABLE_PARTS | names("a button nobr")
_ENDED_BY_SIBLING = names("optgroup option rp rt")
_SCOPES = names("applet caption foreignobject marquee object table td template")
_SPECIAL = BLOCKS | _SCOPES | names("button noscript select")
_ALWAYS_HTML = FORMATTING | names("blockquote br dd div dl h1 hr img li meta ol p pre span table ul")


def obstacle(text: str) -> str | None:
    """Why this page would take too long to parse, if it would."""
    stack = _Stack()
    steps_left = FREE_STEPS + STEPS_PER_CHARACTER * len(text)
    seen_names: set[str] = set()
    seen_attributes: set[str] = set()
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        end, name, attributes, leaf = token.groups()
        if not name:
            continue
        name = name.lower()
        seen_names.add(name)
        if attributes not in seen_attributes:
            attribute_names = ATTRIBUTE.findall(attributes)
            seen_names.update(attribute_names)
            steps_left -= len(attribute_names) ** 2
            if len(attribute_names) < _FEW_ATTRIBUTES:
                seen_attributes.add(attributes)
        name = _KIN.get(name, name)
        if end:
            stack.end(name)
        elif not leaf and name in RAW_TEXT and not stack.foreign_root():
            raw_end = _RAW_TEXT_END[name].search(text, position)
            position = raw_end.end() if raw_end else position
        elif not leaf or name in _SPECIAL:
            stack.start(name, attributes)
            if leaf:
                stack.end(name)
        depth = len(stack.elements)
        steps_left -= depth + (len(stack.unclosed) * STEPS_TO_REOPEN if name in _SPECIAL else 0)
        if depth > MAX_DEPTH + 1:
            return f"its elements are nested more than {MAX_DEPTH:,} deep"
        if len(seen_names) > MAX_NAMES:
            return f"it has more than {MAX_NAMES:,} different tag and attribute names"
        if steps_left < 0:
            return "it has too many unclosed tags, or too many attributes on a tag"
    return None


class _Open(NamedTuple):
    """An open element, and the depths of the nearest elements that other tags cannot close past."""

    name: str
    attributes: str
    special: int
    list_item: int
    scope: int
    table: int
    unclosed_outside: dict[tuple[str, str], None]


class _Stack:
    """The tree builder's stack of open elements, simplified. It errs towards leaving elements open."""

    def __init__(self) -> None:
        self.unclosed: dict[tuple[str, str], None] = {}  # Formatting that each block reopens, oldest first.
        self.elements = [_Open("html", "", 0, 0, 0, 0, self.unclosed)]
        self._depths: defaultdict[str, list[int]] = defaultdict(list)

    def foreign_root(self) -> str | None:
        """`svg` or `math` while inside one, where every tag nests and none holds raw text."""
        for name in _FOREIGN:
            if self._depths[name] and self._depths[name][-1] > self.elements[-1].special:
                return name
        return None

    def start(self, name: str, attributes: str) -> None:
        if foreign_root := self.foreign_root():
            if name not in _ALWAYS_HTML:
                if not attributes.endswith("/"):
                    self._open(name, attributes, special=name == "foreignobject")
                return
            self.end(foreign_root)
        if name in _NEVER_OPENED or (name in TABLE_PARTS and not self._depths["table"]):
            return
        if (name == "form" and self._depths["form"]) or (name in _FOREIGN and attributes.endswith("/")):
            return
        if name in ("li", "dd"):
            self._close(name, self.elements[-1].list_item)
        elif name in _ENDED_BY_SIBLING:
            self._end_sibling(name)
        elif name in _ENDED_BY_NEXT:
            self.end(name)
        if name in BLOCKS:
            self.end("p")
        self._open(name, attributes, special=name in _SPECIAL)

    def _open(self, name: str, attributes: str, *, special: bool) -> None:
        depth, parent = len(self.elements), self.elements[-1]
        self.elements.append(
            _Open(
                name,
                attributes,
                depth if special else parent.special,
                depth if special and name not in ("address", "div", "p") else parent.list_item,
                depth if name in _SCOPES else parent.scope,
                depth if name in ("table", "template") else parent.table,
                self.unclosed,
            )
        )
        self._depths[name].append(depth)
        if name in _SCOPES:
            self.unclosed = {}

    def end(self, name: str) -> None:
        top = self.elements[-1]
        if name in TABLE_PARTS or name == "table":
            self._close(name, top.table)
        elif name == "form":
            self._close(name, len(self.elements) - 1)  # What is open inside a form outlives it.
        elif name in _SPECIAL:
            self._close(name, top.scope)
        elif not self._close(name, top.special) and name in FORMATTING:
            newest = next(reversed(self.unclosed), None)
            if newest and newest[0] == name:
                del self.unclosed[newest]

    def _end_sibling(self, name: str) -> None:
        """Unlike `<li>`, these tags close only the innermost element, and most only in their own parent."""
        if name in ("rp", "rt"):
            siblings = ["rp", "rt"] if self._depths["ruby"] else []
        else:
            siblings = ["option", name] if self._depths["select"] else ["option"]
        for sibling in siblings:
            self._close(sibling, len(self.elements) - 1)

    def _close(self, name: str, fence: int) -> bool:
        """Close the innermost `name` and everything in it, unless it lies outside the depth `fence`."""
        depths = self._depths[name]
        if not depths or depths[-1] < fence:
            return False
        target = depths[-1]
        while len(self.elements) > target:
            element = self.elements.pop()
            self._depths[element.name].pop()
            if element.name in _SCOPES:
                self.unclosed = element.unclosed_outside
            elif element.name in FORMATTING and len(self.elements) > target:
                self.unclosed[element.name, element.attributes] = None
        return True
