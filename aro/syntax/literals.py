"""Builds numbers, regexes and strings."""

import math
import re

from aro.errors import Span, shorten
from aro.syntax.nodes import Expression, Literal, Regex, Template, Word
from aro.syntax.tokens import mistake, part

_CONSTANTS = {"true": True, "false": False, "null": None, "nil": None, "none": None}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0", "\\": "\\", '"': '"', "'": "'", "$": "$"}
_BASES = {"0x": 16, "0b": 2}


def constant(span: Span, word: Word) -> Literal:
    return Literal(span, _CONSTANTS[word.text.casefold()])


def number(span: Span, word: Word) -> Literal:
    text = word.text.replace("_", "").lower()
    digits = text.removeprefix("-")
    base = _BASES.get(digits[:2], 10)
    if base == 10 and not digits.isdigit():
        if math.isinf(float(text)):
            raise mistake("This number is too large.", span, "The largest number is about 1.8e308.")
        return Literal(span, float(text))
    # Twenty digits are already out of range, and int() refuses thousands.
    size = int(digits.lstrip("0")[:20] or "0") if base == 10 else int(digits, base)
    value = size if digits == text else -size
    if not -(2**63) <= value < 2**63:
        raise mistake(
            "This whole number does not fit in 64 bits.",
            span,
            "Put it in quotes if it is an identifier, or write it like 1.5e20 if it need not be exact.",
        )
    return Literal(span, value)


def regex(span: Span, word: Word) -> Regex:
    pattern, _, flags = word.text[1:].rpartition("/")
    if set(flags) - set("ismg"):
        raise mistake(
            f"A regex cannot have the flags `{shorten(flags)}`.",
            part(span, len(pattern) + 2, len(word.text)),
            "The flags are i, s, m and g. For a slash inside a regex write \\/, and put a path in quotes.",
        )
    return Regex(span, pattern, flags)


def raw_string(span: Span, word: Word) -> Literal:
    return Literal(span, word.text[1:-1].replace("\\'", "'"))


def long_string(span: Span, word: Word) -> Literal:
    opener, *lines = word.text[:-3].split("\n")
    margin = 0 if lines[-1].strip() else len(lines[-1])
    values = []
    start = len(opener) + 1
    for line in lines:
        indent = min(margin, len(line) - len(line.lstrip()))
        values.append(_unescape(part(span, start + indent, start + len(line))))
        start += len(line) + 1
    # Drop the line of the closing quotes, then at most one blank line before it.
    for line in reversed(lines[-2:]):
        if line.strip():
            break
        values.pop()
    return Literal(span, "\n".join(values))


def string(span: Span, word: Word) -> Literal | Template:
    text = word.text
    if "${" not in text:
        return Literal(span, _unescape(part(span, 1, len(text) - 1)))
    parts: list[Expression] = []
    start = 1
    for found in re.finditer(r"\\.|\$\{|\"$", text):
        if found.start() < start or found[0].startswith("\\"):
            continue
        if found.start() > start:
            plain = part(span, start, found.start())
            parts.append(Literal(plain, _unescape(plain)))
        if found[0] == "${":
            start = _interpolation_end(word, found.start())
            parts.append(_interpolation(part(span, found.start(), start)))
    if len(parts) == 1 and parts[0].span == part(span, 1, len(text) - 1) and isinstance(parts[0], Literal):
        return Literal(span, parts[0].value)  # every `${` was escaped
    return Template(span, tuple(parts))


def fixed_text(value: Literal | Template, role: str) -> str:
    """The text of a string that stands where nothing is evaluated."""
    if isinstance(value, Template):
        raise mistake(
            f"${{...}} does not work in {role}.",
            value.span,
            "Build the text in a statement of its own first. For a plain dollar sign write \\$.",
        )
    return str(value.value)


def _interpolation_end(word: Word, start: int) -> int:
    depth = 0
    for found in re.compile(r"'(?:\\'|[^'])*'|[{}]").finditer(word.text, start):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth == 0:
            return found.end()
    raise mistake(
        "This `${` is never closed.",
        part(word.span, start, start + 2),
        "End it with `}`, and use 'single quotes' for text inside it. For a plain dollar sign write \\$.",
    )


def _interpolation(span: Span) -> Expression:
    from aro.syntax.parser import parse_rule  # imported late: the parser imports this module

    value: Expression = parse_rule("interpolation", Span(span.source, span.start + 2, span.end - 1))[0]
    return value


def _unescape(span: Span) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] in _ESCAPES:
            return _ESCAPES[found[1]]
        if found[2] and (code := int(found[2], 16)) <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
        hint = "For a backslash write \\\\, or use 'single quotes'. The other escapes are "
        hint += "\\n \\r \\t \\\" \\' \\0 \\$ and \\u{hex}."
        if found[1].startswith("u"):
            hint = "Write a Unicode character's number in braces, like \\u{e9} or \\u{1F600}."
        raise mistake(f"`{shorten(found[0])}` is not a valid escape.", part(span, *found.span()), hint)

    text = span.text
    return re.sub(r"\\(u\{([0-9a-fA-F]+)\}|.?)", character, text) if "\\" in text else text
