"""The one style: where lines end, how they are indented, and how tokens are spaced and spelled."""

import re

from msgspec import Struct

from aro.syntax.items import CLOSERS, OPENERS, Item

INDENT = " " * 4

_STAYS_ON_LINE = {"STOP", "COMMA", "COLON", "BLOCK", "RPAR"}
_NO_SPACE_BEFORE = {"STOP", "COMMA", "COLON", "RPAR", "RSQB", "MEMBER", "INDEX"}
_NO_SPACE_AFTER = {"HEADER", "LPAR", "LSQB", "INDEX", "NEGATION"}
_FILTER_PARTS = {"FILTER_WORD", "LESSTHAN", "MORETHAN", "SEMICOLON"}
# Words whose letter case is part of the tree.
_AS_WRITTEN = {"ASCENDING", "DESCENDING", "RECURSIVELY", "NAME", "VERB", "TYPE", "PATH", "UNIT"}


class _Level(Struct):
    """An open bracket, or the script itself."""

    kind: str
    indent: int  # of its closer
    spread: bool = True  # whether its content stands on lines of its own
    midway: bool = False  # through a statement or an element


class Layout:
    def __init__(self, items: list[Item]) -> None:
        self._levels = [_Level("BLOCK", -1)]
        self._parts: list[str] = []
        self._indent = 0  # of the present line
        self._due = 0  # newlines that must come before the next token
        last_import = next((item for item in reversed(items) if item.kind == "PATH"), None)
        for before, item in zip([None, *items], items, strict=False):
            if before:
                self._separate(before, item)
            starts_line = not self._parts or "\n" in self._parts[-1]
            self._parts.append(_spelling(item, self._indent, starts_line))
            if item.kind != "COMMENT":
                self._follow(item)
            if item is last_import:
                self._due = 2

    @property
    def text(self) -> str:
        return "".join(self._parts) + "\n" if self._parts else ""

    def _separate(self, before: Item, item: Item) -> None:
        level = self._levels[-1]
        if not (newlines := self._newlines(before, item, level)):
            self._parts.append(" " if _spaced(before, item) else "")
            return
        continues = level.midway and level.spread
        self._indent = level.indent if item.kind in CLOSERS else level.indent + 1 + continues
        self._parts.append("\n" * newlines + INDENT * self._indent)
        self._due = 0

    def _newlines(self, before: Item, item: Item, level: _Level) -> int:
        blank_allowed = level.spread and not level.midway and before.kind not in OPENERS
        written = min(item.newlines, 2 if blank_allowed else 1)
        if item.kind == "COMMENT":
            return written and max(written, self._due)
        if item.kind in CLOSERS:
            return int(
                before.kind not in OPENERS if level.spread else before.kind == "COMMENT" and written > 0
            )
        if item.follows_brace and before.kind != "COMMENT":
            return 0
        if self._due or before.kind == "COMMENT":
            return max(written, self._due)
        return 0 if item.kind in _STAYS_ON_LINE or level.kind == "HEADER" else written

    def _follow(self, item: Item) -> None:
        level = self._levels[-1]
        level.midway, self._due = True, 0
        if item.kind in OPENERS:
            spread = item.kind == "BLOCK" or (item.spread and item.kind not in ("HEADER", "LPAR"))
            indent = level.indent + 1 if item.kind == "BLOCK" else self._indent
            self._levels.append(_Level(item.kind, indent, spread))
            self._due = int(spread)
        elif item.kind in CLOSERS:
            if self._levels.pop().kind == "BLOCK":
                self._levels[-1].midway = False
                self._due = 2 if len(self._levels) == 1 else 1
        elif item.kind in ("STOP", "PATH", "COMMA"):
            level.midway = False
            self._due = int(item.kind != "COMMA" or (level.kind == "LBRACE" and level.spread))


def _spaced(before: Item, item: Item) -> bool:
    pair = before.kind, item.kind
    if item.kind == "COMMENT" or pair in (("NEGATION", "NUMBER"), ("MORETHAN", "TAKES")):
        return True  # `-1` and `- 1` parse differently
    if before.kind == "HEADER":
        return item.span.text[0] == "*"  # without the space, it would start a comment
    if pair in (("NAME", "LPAR"), ("LBRACE", "RBRACE")) or not _FILTER_PARTS.isdisjoint(pair):
        return False
    return item.kind not in _NO_SPACE_BEFORE and before.kind not in _NO_SPACE_AFTER


def _spelling(item: Item, indent: int, starts_line: bool) -> str:
    text = item.span.text
    match item.kind:
        case "COMMENT":
            return _shifted(item, indent) if starts_line and "\n" in text else text.rstrip()
        case "LONG_STRING":
            return _long_string(text, INDENT * (indent + 1))
        case "REFERENCE" | "VERB" if text[0] == "<":
            return _reference(text)
        case "STOP":
            return "."
        case "PUBLISH":
            return "Publish"
        case "ARTICLE" | "IS_NOT":
            return " ".join(text.lower().split())
    return text.lower() if item.kind == text.upper() and item.kind not in _AS_WRITTEN else text


def _reference(text: str) -> str:
    name, colon, qualifier = (part.strip() for part in text[1:-1].partition(":"))
    if colon and qualifier[0] not in "\"'":
        qualifier = re.sub(r" ?([.|]) ?", r"\1", " ".join(qualifier.split()))
    return f"<{name}: {qualifier}>" if colon else f"<{name}>"


def _long_string(text: str, margin: str) -> str:
    """The closing quotes set the margin, so they move together with the lines."""
    _, *lines, last = text[:-3].split("\n")
    if last.strip():
        return text
    values = (line[min(len(last), len(line) - len(line.lstrip())) :] for line in lines)
    return "\n".join(['"""', *(value and margin + value for value in values), margin + '"""'])


def _shifted(comment: Item, indent: int) -> str:
    """A comment's later lines move as far as its first, if they have the room."""
    first, *rest = comment.span.text.split("\n")
    margin = comment.span.source.text[comment.span.start - comment.span.column + 1 : comment.span.start]
    if margin.strip() or not all(line.startswith(margin) for line in rest if line):
        return comment.span.text
    return "\n".join([first, *(line and INDENT * indent + line.removeprefix(margin) for line in rest)])
