"""Refuses pages that would keep the parser busy for minutes. Nothing can interrupt it once it has begun.

The HTML tree builder searches its stack of open elements for most tags, reopens unclosed formatting
elements in every block, and compares each attribute with the ones before it. Few pages are big or odd
enough for that to matter. Those few get a rehearsal that follows the stack and adds up the work.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from aro.diagnostics import AroError
from aro.html.tags import BLOCKS, FORMATTING, RAW_TEXT, TABLE_PARTS, VOID, names

MAX_DEPTH = 10_000
MAX_NAMES = 10_000  # Different names of tags and attributes.

# Work is counted in steps down the stack, of about 2 ns each.
_FREE_STEPS = 100_000_000
_STEPS_PER_CHARACTER = 50
_STEPS_TO_REOPEN = 500
_HARMLESS_LENGTH = 500_000
_FEW_ATTRIBUTES = 8
_WINDOW = 4096
_TIDY_DEPTH = 64

_ATTRIBUTE = r"""[\s/]*+ ([^\s/>][^\s/>=]*+) (?: \s*+=\s*+ (?: "[^"]*+" | '[^']*+' | [^\s>]*+ ) )?+"""
_FLAGS = re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE
_ATTRIBUTE_NAME = re.compile(_ATTRIBUTE, _FLAGS)
_CROWDED_TAG = re.compile(rf"<[a-z] (?:{_ATTRIBUTE}){{{_WINDOW // 4}}}", _FLAGS)
_NOT_SOON_CLOSED = re.compile(
    rf"<(?=[bcefinstu]) ({'|'.join(sorted(FORMATTING))}) [\s/] (?! (?:[^<]*+<(?!!)){{1,12}}? /\1> )", _FLAGS
)
_ROOT_TAG = re.compile(r"<(?=[bh]) (?:html|body) [\s/]", _FLAGS)
_TOKEN = re.compile(
    r"""<(?: !-- (?: -?> | .*? (?: --!?> | \Z ) )
    | (?P<end>/)? (?P<name>[a-z][^\s/>]*+)
      (?P<attributes> (?: [^>=]++ | =\s*+ (?: "[^"]*+"? | '[^']*+'? )? )*+ ) >?
      (?(end) | (?P<leaf> [^<]*+ </(?P=name)> )? )
    )""",
    _FLAGS,
)
# Comments and scripts match too, so that the tags in them do not; but they give empty groups.
_WHOLE_TAG = re.compile(
    r"""<(?: !-- (?: -?> | .*? (?: --!?> | \Z ) )
    | script[\s>] (?: [^<]++ | <(?!/script[\s/>]|!--) )*+ </script>
    | ( (/?[a-z][^\s/>]*+) (?: [^>=]++ | =\s*+ (?: "[^"]*+"? | '[^']*+'? )? )*+ >? ) )""",
    _FLAGS,
)
_RAW_TEXT_END = {name: re.compile(rf"</{name}[\s/>]|\Z", _FLAGS) for name in RAW_TEXT}

# Elements that end each other go by one name.
_KIN = {"dt": "dd", "th": "td", "thead": "tbody", "tfoot": "tbody"} | {f"h{n}": "h1" for n in range(2, 7)}
_FOREIGN = ("svg", "math")
_NEVER_OPENED = VOID | names("html head body")
_ENDED_BY_NEXT = TABLE_PARTS | names("a button nobr")
_ENDED_BY_SIBLING = names("optgroup option rp rt")
_SCOPES = names("applet caption foreignobject marquee object table td template")
_SPECIAL = BLOCKS | _SCOPES | names("button noscript select")
_ALWAYS_HTML = FORMATTING | names("blockquote br dd div dl h1 hr img li meta ol p pre span table ul")


class TooCostly(AroError):
    pass


def refuse_hostile(text: str) -> None:
    if _could_be_slow(text):
        _examine(text)


@lru_cache(maxsize=1)  # a page may go to two parsers in a row
def _examine(text: str) -> None:
    if not _is_tidy(text):
        _rehearse(text)


def _could_be_slow(text: str) -> bool:
    tags = text.count("<")
    if len(text) > _HARMLESS_LENGTH:
        return True
    if tags > MAX_DEPTH:
        start_tags = tags - text.count("</")
        if start_tags > MAX_DEPTH or start_tags * (tags - start_tags // 2) > _FREE_STEPS:
            return True
    most_reopened = _FREE_STEPS // _STEPS_TO_REOPEN
    if (tags // 2) ** 2 > most_reopened and len(_NOT_SOON_CLOSED.findall(text)) * tags > most_reopened:
        return True
    # The attributes of repeated <html> and <body> tags pile up on one element.
    if len(text) > _HARMLESS_LENGTH // 8 and len(_ROOT_TAG.findall(text)) > 8:
        return True
    # A tag with thousands of attributes is the last one to start in its window.
    starts = (text.rfind("<", edge - _WINDOW, edge) for edge in range(_WINDOW, len(text), _WINDOW))
    return any(start >= 0 and _CROWDED_TAG.match(text, start) for start in starts)


def _is_tidy(text: str) -> bool:
    """Whether every tag is closed in order, none is deep, and names are few. It costs a tenth of a
    rehearsal.
    """
    tags = _WHOLE_TAG.findall(text)
    distinct = dict(tags)  # of each tag's text, its name
    if max(map(len, distinct), default=0) > _WINDOW:
        return False
    kinds = {tag: "" if name.lower() in VOID else name for tag, name in distinct.items()}
    stack = [""]
    for tag, _ in tags:
        if kind := kinds[tag]:
            if kind[0] != "/":
                stack.append(kind)
            elif len(stack) > _TIDY_DEPTH or stack.pop() != kind[1:]:
                return False
    words = set(_ATTRIBUTE_NAME.findall(" ".join(distinct)))
    return len(stack) <= _TIDY_DEPTH and len(words) <= MAX_NAMES and len(_ROOT_TAG.findall(text)) <= 8


def _rehearse(text: str) -> None:
    stack = _Stack()
    steps_left = _FREE_STEPS + _STEPS_PER_CHARACTER * len(text)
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
            attribute_names = _ATTRIBUTE_NAME.findall(attributes)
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
        steps_left -= depth + (len(stack.unclosed) * _STEPS_TO_REOPEN if name in _SPECIAL else 0)
        if depth > MAX_DEPTH + 1:
            raise _refusal(f"its elements are nested more than {MAX_DEPTH:,} deep")
        if len(seen_names) > MAX_NAMES:
            raise _refusal(f"it has more than {MAX_NAMES:,} different tag and attribute names")
        if steps_left < 0:
            raise _refusal("it has too many unclosed tags, or too many attributes on a tag")


def _refusal(reason: str) -> AroError:
    return TooCostly(
        f"this HTML would take too long to parse: {reason}",
        "The page is broken or hostile. Exclude it from the crawl, or read its body as plain text.",
    )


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
