"""Tells what was typed: feature sets, statements, an expression or a selector."""

import re
from contextlib import suppress
from typing import Any

from msgspec import Struct

from aro.errors import AroError, LoadError, Source, Span
from aro.syntax import parse
from aro.syntax.nodes import Block, Expression, Literal, Node, Reference, Script, walk
from aro.syntax.parser import parse_rule

# Strings, comments and regular expressions: a bracket in one of these opens nothing.
_OPAQUE = re.compile(
    r'''"""[ \t]*\n[\s\S]*?"""|(""")|"(?!"")(?:\\.|[^"\\\n])*"|'(?:\\'|[^'\n])*'|\(\*[\s\S]*?\*\)|//.*'''
    r"|(?<![^\s(,])/(?!\s)(?:\\.|[^/\\\n])+/|\\."
)
_COMMENTS = re.compile(r"(?:\s+|//(?![\w*@.]).*|\(\*[\s\S]*?\*\))*")  # `//a` is XPath, and `// a` a comment
_XPATH = re.compile(r"\(*\s*\.{0,2}/|xpath:")
_FEATURE_SET = re.compile(r"""\([^()<>{}"':]+:|import\s""")
# A verb and then what no selector has, or a verb in capitals and then more words.
_STATEMENT = re.compile(
    r"""(?!not\b)[^\W\d][\w.-]*\s(?!\s*\|)[^\[]*?(?:[<{"']|\s(?:from|to|into)\s)|[A-Z][a-z][\w.]*\s+[\w\[(-]|break\b"""
)
_HEADER = "(Prompt: Session) { "


class Selection(Struct, frozen=True):
    written: str


def unfinished(text: str) -> bool:
    """Whether a bracket or a long string is still open."""
    if _XPATH.match(text) and not _COMMENTS.fullmatch(text.partition("\n")[0]):
        return False
    code = _OPAQUE.sub(r"\1", text)
    return '"""' in code or sum(map(code.count, "([{")) > sum(map(code.count, ")]}"))


def understand(source: Source) -> Script | Block | Expression | Selection:
    comments = _COMMENTS.match(source.text)
    text = source.text[comments.end() if comments else 0 :].strip()
    if not text:
        return ()
    if _XPATH.match(text):
        return Selection(text)
    if _FEATURE_SET.match(text):
        return parse(source)
    if _STATEMENT.match(text):
        return statements(source)
    try:
        (expression,) = parse_rule("interpolation", Span(source, 0, len(source.text.rstrip(". "))))
    except LoadError:
        if re.match(r"""[<({\d"']|not\s|\[\s*[<({\[\d"']""", text):
            raise
        return Selection(text)
    if type(expression) is Literal and type(expression.value) is str and "\n" not in text:
        return Selection(expression.value)
    words = [node for node in walk(expression) if type(node) is Reference and node.bare]
    return Selection(text) if words and "<" not in _OPAQUE.sub("", text) else expression


def statements(source: Source) -> Block:
    """Statements as they would be in a feature set, but the last needs no full stop."""
    with suppress(LoadError):
        return _body(source, "\n}")
    try:
        return _body(source, "\n.}")
    except LoadError as error:
        message = error.message
        if error.span and error.span.start >= len(_HEADER + source.text):  # at what was not typed
            message = re.sub(r"found (?:the full stop|`}`)", "found nothing more", message)
        raise AroError(message, error.hint, _moved(error.span, source)) from None


def _body(source: Source, ending: str) -> Block:
    first, *others = parse(Source(source.name, _HEADER + source.text + ending)).feature_sets
    if others:
        raise AroError("a feature set needs an entry of its own", span=_moved(others[0].span, source))
    return tuple(_moved(statement, source) for statement in first.body)


def _moved(part: Any, source: Source) -> Any:
    """A part of the tree, with its places counted in what was typed."""
    match part:
        case Span():
            start, end = (min(max(at - len(_HEADER), 0), len(source.text)) for at in (part.start, part.end))
            return Span(source, start, end)
        case Node():
            return type(part)(
                **{name: _moved(getattr(part, name), source) for name in part.__struct_fields__}
            )
        case tuple():
            return tuple(_moved(item, source) for item in part)
    return part
