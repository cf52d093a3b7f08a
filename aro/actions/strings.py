"""Verbs and operations on text. Each passes null on, since a record's field may be null."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from aro.actions.compute import characters, option
from aro.actions.lists import items_of
from aro.errors import AroError
from aro.http.binary import Binary
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.operators import check_length
from aro.shapes import TEXT, Option, Options, Shape, is_text, whole
from aro.values import Unreadable, Value, describe, json_text, listed, plain, text
from aro.values.patterns import bounded, pattern, search

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from regex import Match, Pattern

registry = Registry()

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"})
_SEPARATOR = Options(
    {"separator": Option(Shape("text", is_text), "What goes between the items.")}, "separator"
)
_SOUGHT = Shape(
    "text that is not empty, or a regular expression",
    lambda value: hasattr(value, "pattern") or (is_text(value) and bool(value)),
)
_GROUP = r"\$(?:\$|(\d)|<(\w+)>)"


def _url_encode(value: str) -> str:
    from urllib.parse import quote

    return quote(value, safe="")


def _url_decode(value: str) -> str:
    from urllib.parse import unquote_plus

    try:
        return value if re.search("%(?![0-9a-fA-F]{2})", value) else unquote_plus(value, errors="strict")
    except UnicodeDecodeError:
        return value


def _to_base64(value: Value, signs: bytes = b"+/") -> str:
    from base64 import b64encode

    return b64encode(value.content if isinstance(value, Binary) else text(value).encode(), signs).decode()


def _from_base64(value: str, signs: bytes = b"+/") -> str:
    from base64 import b64decode

    packed = "".join(value.split())
    try:
        return b64decode(packed + "=" * (-len(packed) % 4), signs, validate=True).decode()
    except ValueError:
        raise Unreadable(f"{describe(value)} is not the Base64 of UTF-8 text") from None


def _lines(value: str) -> list[str]:
    lines = value.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default")  # with tables, and with HTML in the text escaped


def _simple(
    name: str, change: Callable[[str], Value], sample: str, doc: str, read: Callable[[Value], Value] = text
) -> None:
    example = f"Compute the <result: {name}> from {json_text(sample)}."
    registry.operation(name, doc=doc, example=example)(
        lambda value, call: (
            change(value) if type(value) is str else _each(value, lambda item: change(read(item)))
        )
    )


def _each(value: Value, change: Callable[[Value], Value]) -> Value:
    """A list is changed item by item, as in `| split "," | trim`."""
    if type(value) is list:
        return [_each(item, change) for item in value]
    return None if value is None else change(value)


def _html_unescape(value: str) -> str:
    from html import unescape
    from html.entities import html5

    def character(found: re.Match[str]) -> str:
        return unescape(found[0]) if found[0][1] == "#" else html5.get(found[0][1:], found[0])

    # Only whole references, so that the `&copy=1` of a query stays.
    return re.sub(r"&(?:#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|\w+);", character, value)


def _titlecase(value: str) -> str:
    """Unlike `str.title`, this gives `5th` and `John's`; `O'Hare` is two words."""
    word = pattern(r"\b\w['’](?=\w{3})|\w+(?:['’]\w+)*")
    titled: str = word.sub(lambda found: found[0].capitalize(), value)
    return titled


_simple("trim", str.strip, "  tides ", "The text without white space at its ends.")
_simple("uppercase", str.upper, "Tides", "The text in upper case.")
_simple("lowercase", str.lower, "Tides", "The text in lower case.")
_simple("titlecase", _titlecase, "NEW YORK", "The text with a capital only at the start of each word.")


@registry.operation("lines", example='Compute the <result: lines> from "a\\nb\\n".')
def lines(value: Value, call: Call) -> Value:
    """A list of the lines, without line breaks. In a record's field, `<br>` and blocks end a line."""
    node = call.source.node if call.source and not call.source.attribute else None
    if node is not None and node.is_element_node and type(value) is str and "\n" not in value:
        from aro.html.text import lines_of

        if " ".join(found := lines_of(node)) == value:  # no earlier operation has changed it
            return found
    return _each(value, lambda item: _lines(text(item)))


_simple("markdown", lambda value: _markdown().render(value).rstrip(), "# Tides", "Markdown as HTML.")
_simple("html-escape", lambda value: value.translate(_ENTITIES), "a < b", "Text made safe to put in HTML.")
_simple("html-unescape", _html_unescape, "salt &amp; sea", "Text with HTML's character references decoded.")
_simple(
    "json-escape", lambda value: json_text(value)[1:-1], "a\nb", "Text escaped for use inside a JSON string."
)
_simple("url-encode", _url_encode, "salt & sea", "Text percent-encoded for use as a query value.")
_simple(
    "url-decode", _url_decode, "salt+%26+sea", "Percent-encoded text, decoded. Malformed text is unchanged."
)
_simple("base64-encode", _to_base64, "tides", "The text in Base64.", read=lambda value: value)
_simple("base64-decode", _from_base64, "dGlkZXM=", "The text, decoded from Base64.")
_simple(
    "base64url-encode",
    lambda value: _to_base64(value, b"-_").rstrip("="),
    "tides",
    "The text in URL-safe Base64, without padding.",
    read=lambda value: value,
)
_simple(
    "base64url-decode",
    lambda value: _from_base64(value, b"-_"),
    "dGlkZXM",
    "The text, decoded from URL-safe Base64.",
)
_simple("basename", lambda path: PurePosixPath(path).name, "out/a.csv", "The last part of a path.")
_simple("dirname", lambda path: str(PurePosixPath(path).parent), "out/a.csv", "A path without its last part.")
_simple("stem", lambda path: PurePosixPath(path).stem, "out/a.csv", "A file's name without its extension.")
_simple(
    "extension",
    lambda path: PurePosixPath(path).suffix[1:],
    "a.csv",
    "A file name's extension: what follows the last dot.",
)
_simple("absolute", lambda path: str(Path(path).resolve()), "out/a.csv", "The absolute form of a path.")


@registry.operation(
    "path-join",
    takes=Options(
        {"path": Option(Shape("text or a list", lambda value: True), "The part or parts to add.")}, "path"
    ),
    example='Compute the <path: path-join> from "out" with "a.csv".',
)
def path_join(value: Value, call: Call) -> str | None:
    """Joins a folder and the parts below it into one path. The parts cannot lead out of the folder."""
    parts = [*listed(value), *listed(option(call, "path"))]
    if value is None or not parts or None in parts:
        return None
    below = PurePosixPath(*(text(part).lstrip("/") for part in parts[1:]))
    if ".." in below.parts:
        raise AroError(f"{describe(str(below))} may lead out of its folder", "Put `..` in the first part.")
    return str(text(parts[0]) / below)


@registry.operation(
    "clip",
    aliases=("take",),
    takes=Options({"length": Option(whole(0), "How many to keep (default 80).")}, "length"),
    example='Compute the <start: clip> from "The Salt Road" with 8.',
)
def clip(value: Value, call: Call) -> Value:
    """The first characters of a text, or the first items of a list."""
    value, length = plain(value), option(call, "length", 80)
    if type(value) is list:
        return value[:length]
    return None if value is None else "".join(characters(text(value))[:length])


@registry.operation(
    "replace",
    takes=Options(
        {
            "find": Option(_SOUGHT, "The text or regular expression to look for.", required=True),
            "replace": Option(
                TEXT, "The replacement. `$1` and `$<name>` are groups; `$$` is `$`.", required=True
            ),
        }
    ),
    needs=("with",),
    example='Compute the <slug: replace> from "salt road" with { find: " ", replace: "-" }.',
)
def replace(value: Value, call: Call) -> Value:
    """The text with each occurrence of a text, or each match of a regular expression, replaced."""
    old, new = option(call, "find"), option(call, "replace")
    if old is None:
        raise AroError("`replace` cannot share this `with` clause", "Give it a Compute of its own.")
    change = _replace_text if is_text(old) else _replace_matches
    return _each(value, lambda item: change(text(item), old, new))


def _replace_text(subject: str, old: str, new: str) -> str:
    check_length(len(subject) + subject.count(old) * (len(new) - len(old)))
    return subject.replace(old, new)


def _replace_matches(subject: str, old: "Pattern[str]", new: str) -> str:
    length = len(subject)

    def group(reference: re.Match[str], found: "Match[str]") -> str:
        number, name = reference.groups()
        if name in old.groupindex or (number and int(number) <= old.groups):
            return found[name or int(number)] or ""
        return reference[0] if number or name else "$"

    def replacement(found: "Match[str]") -> str:
        nonlocal length
        filled = re.sub(_GROUP, lambda reference: group(reference, found), new) if "$" in new else new
        length += len(filled) - len(found[0])
        check_length(length)
        return filled

    return bounded(old, subject, lambda arguments: old.sub(replacement, **arguments))


@registry.verb(
    "Join", result="rebinds", takes=_SEPARATOR, example='Join the <line> from ["a", "b"] with ", ".'
)
@registry.operation("join", takes=_SEPARATOR, example='Compute the <line: join> from ["a", "b"] with ", ".')
def join(value: Value, call: Call) -> str | None:
    """The items of a list as one text. Nulls are left out, and counted in the summary."""
    if value is None:
        return None
    items, separator = items_of(value), str(option(call, "separator", ""))
    pieces = [text(item) for item in items if item is not None]
    for _ in range(len(items) - len(pieces)):
        call.note("nulls left out of a joined text")
    check_length(sum(map(len, pieces)) + len(separator) * len(pieces))
    return separator.join(pieces)


@registry.verb("Split", needs=("by",), example='Split the <tags> from "sea, salt" by /,\\s*/.')
def split(value: Value, call: Call) -> list[str] | None:
    """The pieces between the matches of a regular expression, empty ones too."""
    if value is None:
        return None
    compiled = pattern(call.by)
    pieces = bounded(compiled, _subject(value), lambda arguments: compiled.split(**arguments))
    return pieces[:: compiled.groups + 1]


@registry.operation(
    "split", by_name=False, needs=("by",), example='Compute the <tags: split> from "sea|salt" by "|".'
)
def split_(value: Value, call: Call) -> list[str] | None:
    """The pieces between the occurrences of a text, or the matches of a regular expression."""
    separator = _SOUGHT.convert(call.by)
    return (
        _subject(value).split(separator) if is_text(separator) and value is not None else split(value, call)
    )


@registry.operation(
    "find", by_name=False, needs=("by",), example='Compute the <year: find> from "May 2024" by /\\d{4}/.'
)
def find(value: Value, call: Call) -> Value:
    """The first match of a regular expression, or its first group that matched. Null if there is no match."""
    compiled = pattern(call.by)

    def first(item: Value) -> str | None:
        found = search(compiled, _subject(item))
        if found is None:
            return None
        return next((group for group in found.groups() or [found[0]] if group is not None), None)

    return _each(value, first)


@registry.operation(
    "captures", needs=("by",), example='Compute the <found: captures> from "page 3" by /(?<page>\\d+)/.'
)
def captures(value: Value, call: Call) -> dict[str, str] | None:
    """The first `match` of a regular expression, with its groups by number and by name; or `{}`."""
    if value is None:
        return None
    found = search(pattern(call.by), _subject(value))
    return _groups(found) if found else {}


@registry.operation(
    "all-captures", needs=("by",), example='Compute the <found: all-captures> from "3 of 12" by /\\d+/.'
)
def all_captures(value: Value, call: Call) -> list[dict[str, str]] | None:
    """A list with the `captures` of each match."""
    if value is None:
        return None
    compiled = pattern(call.by)
    found = bounded(compiled, _subject(value), lambda arguments: list(compiled.finditer(**arguments)))
    return list(map(_groups, found))


def _groups(found: "Match[str]") -> dict[str, str]:
    groups = [("match", found[0]), *enumerate(found.groups(), 1), *found.groupdict().items()]
    return {str(name): group for name, group in groups if group is not None}


def _subject(value: Value) -> str:
    if type(plain(value)) in (list, dict):
        raise AroError(f"expected text, got {describe(value)}")
    return text(value)
