"""Finds the data that scripts give to a name."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from aro.errors import AroError, shorten
from aro.extract.javascript.literals import CODE, Data, LiteralReader, read_literal
from aro.extract.javascript.tokens import Tokens, string_value
from aro.values import Missing, Unreadable, Value, json_text

if TYPE_CHECKING:
    from aro.html.document import Node

Path = list[str | None]  # None is a key that is computed
# `x =`, `a.x =`, `x:`, `x({})`; `x.a =` or `x.push()`; a change that only running can make, as `x.splice()`
Form = Literal["name", "member", "property", "call", "change", "code"]
_UPDATES = ("+=", "-=", "*=", "++", "--")
_MUTATORS = ("unshift", "splice", "pop", "shift", "sort", "reverse")
_MERGES = (["Object", "assign"], ["$", "extend"], ["jQuery", "extend"])
_GLOBALS = ("window", "self", "globalThis")
_ASSIGNED = re.compile(r"""[\w$]++(?:\.[\w$]++|\[["'][\w$-]*+["']\])*+\s*+=(?![=>])""")
_MAX_PARTS = 16
_TOP_LEVEL = (-1, -1)
_KEEPS_OR_EMPTY = re.compile(r"[^=;]+=[^=;(|]+\|\|\s*(?:\{\s*\}|\[\s*\])")  # x = x || {}


class _Assignment(NamedTuple):
    form: Form
    below: Path  # for a change, what it sets
    pushes: bool
    block: tuple[int, int]  # which script, and where the innermost `{` is; or _TOP_LEVEL
    literal: Data
    excerpt: str


def path_of(name: str) -> Path:
    """`window.a["b"]` as its keys, without the global object."""
    tokens = Tokens(name)
    path: Path = _path(tokens) if tokens.kind == "word" else [None]
    if None in path or tokens.kind != "end":
        path = [name]  # a quoted key, or a script's id
    if not name.strip() or len(path) > _MAX_PARTS:
        raise AroError(f"{json_text(shorten(name))} is not a name", 'Write one such as "window.store".')
    return path


def data_in(scripts: "list[Node]", name: str) -> Data:
    """What a page's scripts assign to the name, or the JSON in the script with that id."""
    for script in scripts:
        if script.attrs.sget("id") == name and "json" in script.attrs.sget("type"):
            return read_literal(script.text())
    return assigned([script.text() for script in scripts], name)


def assigned(scripts: list[str], name: str) -> Data:
    """If the name is not assigned itself, it may be a field of an object that is."""
    path = path_of(name)
    for length in range(len(path), 0, -1):
        if literal := _chosen(list(_assignments(scripts, path[:length])), name):
            value = literal.value
            for key in path[length:]:
                value = value.get(key, CODE) if type(value) is dict else CODE
            if value is not CODE:
                return Data(value, literal.omitted)
    hint = "Look for the name in the page's source. Data that a script fetches is in another response."
    raise Missing(f"no script assigns `{shorten(name)}`", hint)


def _chosen(found: list[_Assignment], name: str) -> Data | None:
    """The closest form wins. Placeholders such as `x = null` and `x = x || {}` give way to data."""
    changes = [each for each in found if each.form == "change"]
    for form in ("name", "member", "property", "call"):
        candidates = [each for each in found if each.form == form]
        if not candidates or (form == "call" and changes):
            continue
        data = [each for each in candidates if each.literal.value is not CODE]
        filled = [each for each in data if each.literal.value not in (None, {}, [], "")]
        if any(each.literal.value != filled[0].literal.value for each in filled):
            hint = "Give a longer name, or select one script and Parse its text."
            raise Unreadable(f"`{shorten(name)}` is given {len(filled)} values, which differ", hint)
        if filled:
            return _changed(filled[-1], found)
        code = [each for each in candidates if each.literal.value is CODE]
        if unknown := [each for each in code if not _KEEPS_OR_EMPTY.match(each.excerpt)]:
            raise _is_code(name, unknown[0])
        if data:
            return _changed(data[-1], found)
        if not changes:
            raise _is_code(name, code[0])
        return _from_changes(changes)
    certain = [each for each in changes if each.block == _TOP_LEVEL]
    return _from_changes(certain) if certain else None


def _is_code(name: str, assignment: _Assignment) -> AroError:
    hint = "Only running the script would give its value. Try `render: true`, and read the page."
    return Unreadable(f"`{shorten(name)}` is given code, not data: {shorten(assignment.excerpt)}", hint)


def _from_changes(changes: list[_Assignment]) -> Data:
    start: Value = [] if changes[0].pushes and not changes[0].below else {}
    first = changes[0]._replace(literal=Data(start, 0))
    return _changed(first, [first, *changes])


def _changed(first: _Assignment, found: list[_Assignment]) -> Data:
    """Apply the later changes. Those in other blocks may never run, so they are only counted."""
    value, omitted = first.literal
    for change in found[next(index for index, each in enumerate(found) if each is first) + 1 :]:
        if change.form == "change":
            is_certain = change.block in (first.block, _TOP_LEVEL)
            is_made = is_certain and _apply(change, value)
            omitted += change.literal.omitted + (not is_made or change.literal.value is CODE)
        elif change.form in ("code", first.form) and change.literal.value is CODE:
            omitted += change.form != "property" and not _KEEPS_OR_EMPTY.match(change.excerpt)
    return Data(value, omitted)


def _apply(change: _Assignment, holder: Value) -> bool:
    item = None if change.literal.value is CODE else change.literal.value
    for key in change.below if change.pushes else change.below[:-1]:
        holder = holder.get(key) if type(holder) is dict else None
    last = None if change.pushes else change.below[-1]
    if type(holder) is list and (change.pushes or last == str(len(holder))):
        holder.append(item)
    elif type(holder) is dict and last is not None:
        holder[last] = item
    else:
        return False
    return True


def _assignments(scripts: Iterable[str], wanted: Path) -> Iterator[_Assignment]:
    for number, source in enumerate(scripts):
        if (wanted[-1] or "") not in source:
            continue
        tokens, blocks, in_merge = Tokens(source), [], False
        reader = LiteralReader(tokens)
        while tokens.kind != "end":
            if tokens.kind not in ("word", "string"):
                if tokens.text == "{":
                    blocks.append(tokens.start)
                elif tokens.text == "}" and blocks:
                    blocks.pop()
                tokens.advance()
                continue
            before, start = tokens.previous, tokens.start
            path = _path(tokens)
            after, excerpt = tokens.text, source[start : start + 200]
            block = (number, blocks[-1]) if blocks else _TOP_LEVEL
            is_merged, in_merge = in_merge and before == "(", after == "(" and path in _MERGES
            if is_merged and path[: len(wanted)] == wanted:
                yield _Assignment("code", [], False, block, Data(CODE, 0), excerpt)
            elif target := _target(path, wanted, before, after):
                form, _, pushes = target
                tokens.advance()
                if form == "code" or after in _UPDATES:
                    yield _Assignment(*target, block, Data(CODE, 0), excerpt)
                elif form != "call" or tokens.text in ("{", "["):
                    yield _Assignment(*target, block, _value_or_code(tokens, reader, form), excerpt)
                    while pushes and tokens.take(",") and tokens.text != ")":
                        yield _Assignment(*target, block, _value_or_code(tokens, reader, form), excerpt)


def _value_or_code(tokens: Tokens, reader: LiteralReader, form: Form) -> Data:
    try:
        return _value(tokens, reader)
    except Unreadable:
        if form == "name":
            raise
        return Data(CODE, 0)  # a looser match must not hide a closer one


def _value(tokens: Tokens, reader: LiteralReader) -> Data:
    """In `a = window.a = 1`, the value comes after the last name."""
    while tokens.kind == "word" and _ASSIGNED.match(tokens.source, tokens.start):
        _path(tokens)
        tokens.advance()
    return Data(CODE, 0) if tokens.text == ")" else reader.read()


def _target(path: Path, wanted: Path, before: str, after: str) -> tuple[Form, Path, bool] | None:
    size = len(wanted)
    if after == ":":
        return ("property", [], False) if path == wanted and before in ("{", ",") else None
    starts = before != "." and path[:size] == wanted
    if after == "(":
        if path[-size:] == wanted and before != "function":
            return "call", [], False
        method = path[-1] if starts else None
        if method in _MUTATORS:
            return "code", [], False
        return ("change", path[size:-1], True) if method == "push" else None
    if after in _UPDATES and starts:
        return "change" if len(path) > size else "code", path[size:], False
    if after not in ("=", "||=", "??="):
        return None
    if starts:
        return "change" if len(path) > size else "name", path[size:], False
    return ("member", [], False) if path[-size:] == wanted else None


def _path(tokens: Tokens) -> Path:
    """Read a name and the keys that follow it."""
    path = [string_value(tokens.text) if tokens.kind == "string" else tokens.text]
    tokens.advance()
    while True:
        if tokens.take("."):
            if tokens.kind != "word":
                break
            path.append(tokens.text)
            tokens.advance()
        elif tokens.take("["):
            key = string_value(tokens.text) if tokens.kind == "string" else tokens.text
            if (kind := tokens.kind) in ("string", "number", "word"):
                tokens.advance()
            if not tokens.take("]"):
                return [None]
            path.append(None if kind == "word" else key)
        else:
            break
    return path[1:] if len(path) > 1 and path[0] in _GLOBALS else path
