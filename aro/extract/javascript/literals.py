"""Reads a JavaScript literal as a value. What only running the script could tell is never guessed."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from aro.errors import AroError, shorten
from aro.extract.javascript.tokens import Tokens, string_value
from aro.values import Unreadable, Value, json_text, lenient_json, parse_json

MAX_DEPTH = 200
CODE = object()  # an expression that is not data

_WORDS = {"true": True, "false": False, **dict.fromkeys(("null", "undefined", "NaN", "Infinity"))}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ENDS = frozenset({",", ";", ")", "]", "}", ""})


class Data(NamedTuple):
    value: Value  # or CODE
    omitted: int  # how many of its parts are code


class LiteralReader:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._omitted = 0
        self._inside = False  # whether an object or an array has been entered
        self._may_be_json = True  # a failed try costs as much as the whole script, so there is only one

    def read(self) -> Data:
        """The expression at the cursor. If it is code, the cursor stops somewhere inside it."""
        tokens, self._omitted, self._inside = self._tokens, 0, False
        value = self._json() if self._may_be_json and tokens.text in ("{", "[") else CODE
        if value is CODE:
            value = self._sum(0)
        is_new_statement = tokens.starts_line and (tokens.kind == "word" or tokens.text == "--")
        return Data(value if tokens.text in _ENDS or is_new_statement else CODE, self._omitted)

    def _json(self) -> Value:
        try:
            value, end = lenient_json.DECODER.raw_decode(self._tokens.source, self._tokens.start)
            value = lenient_json.well_formed(value)
        except (ValueError, RecursionError):
            self._may_be_json = False
            return CODE
        self._tokens.jump(end)
        return value

    def _sum(self, depth: int) -> Value:
        """Long texts are often written in pieces."""
        pieces = [self._operand(depth)]
        while type(pieces[-1]) is str and self._tokens.take("+"):
            pieces.append(self._operand(depth))
        if len(pieces) == 1:
            return pieces[0]
        return "".join(pieces) if type(pieces[-1]) is str else CODE

    def _operand(self, depth: int) -> Value:
        tokens = self._tokens
        kind, text = tokens.kind, tokens.text
        if depth > MAX_DEPTH:
            raise Unreadable(f"the JavaScript data is nested over {MAX_DEPTH} deep")
        if text in _ENDS or kind == "unclosed":
            raise self._malformed("a value" if kind != "unclosed" else "a closing quote")
        tokens.advance()
        if kind == "string":
            return CODE if (string := string_value(text)) is None else string
        if kind == "number":
            return _number(text)
        if text in _WORDS:
            return _WORDS[text]
        if text in ("{", "["):
            self._inside = True
            return self._object(depth + 1) if text == "{" else self._array(depth + 1)
        if text == "(":
            return self._parenthesised(depth + 1)
        if text in ("!", "-", "+", "void"):
            return _prefixed(text, self._operand(depth + 1))
        if text in ("JSON", "Object", "$", "jQuery") and tokens.take("."):
            text += f".{tokens.text}"
            tokens.advance()
        if text in _CALLS and tokens.take("("):
            return _called(text, self._parenthesised(depth + 1))
        return CODE

    def _parenthesised(self, depth: int) -> Value:
        tokens = self._tokens
        value = CODE if tokens.text == ")" else self._sum(depth)
        if tokens.take(")"):
            return value
        if not self._inside:
            return CODE  # a function here may hold the assignment that is looked for
        self._skip_code()
        while tokens.take(","):
            self._skip_code()
        if not tokens.take(")"):
            raise self._malformed("`)`")
        return CODE

    def _array(self, depth: int) -> list[Value]:
        tokens, items = self._tokens, []
        while not tokens.take("]"):
            items.append(None if tokens.text == "," else self._member(depth))
            if not tokens.take(",") and tokens.text != "]":
                raise self._malformed("`,` or `]`")
        return items

    def _object(self, depth: int) -> dict[str, Value]:
        tokens, fields = self._tokens, {}
        while not tokens.take("}"):
            if tokens.text in _ENDS:
                raise self._malformed("a key")
            if (key := self._key()) is not None:
                tokens.advance()
            if key is not None and tokens.take(":"):
                fields[key] = self._member(depth)
            else:  # a method, a shorthand, a spread or a computed key
                if key is not None and tokens.text in ("(", ",", "}"):
                    fields[key] = None
                elif key is not None and key not in ("get", "set", "async"):
                    raise self._malformed("`:`")
                self._omitted += 1
                self._skip_code()
            if not tokens.take(",") and tokens.text != "}":
                raise self._malformed("`,` or `}`")
        return fields

    def _key(self) -> str | None:
        kind, text = self._tokens.kind, self._tokens.text
        if kind == "number":
            return str(number) if type(number := _number(text)) in (int, float) else None
        return string_value(text) if kind == "string" else text if kind == "word" else None

    def _member(self, depth: int) -> Value:
        tokens = self._tokens
        value = self._sum(depth)
        if value is not CODE:
            if tokens.text in _ENDS:
                return value
            if tokens.kind != "sign" and tokens.text not in ("in", "instanceof"):
                raise self._malformed("`,`")
        self._omitted += 1
        self._skip_code()
        return None

    def _skip_code(self) -> None:
        """Go to the end of the expression that the cursor is in."""
        tokens = self._tokens
        closers: list[str] = []
        while closers or tokens.text not in _ENDS:
            if tokens.text in _CLOSERS:
                closers.append(_CLOSERS[tokens.text])
            elif tokens.text in (")", "]", "}", "") and (closer := closers.pop()) != tokens.text:
                raise self._malformed(f"`{closer}`")
            tokens.advance()

    def _malformed(self, expected: str) -> AroError:
        rest = self._tokens.source[self._tokens.start :][:100]
        place = f"at {json_text(shorten(rest, 40))}" if rest else "at its end"
        return Unreadable(f"the JavaScript data is malformed: expected {expected} {place}")


def _number(written: str) -> Value:
    digits = written.replace("_", "").removesuffix("n")
    with suppress(ValueError):
        if re.fullmatch("0[0-7]+", digits):
            return int(digits, 8)
        if digits[:2].lower() in ("0x", "0o", "0b"):
            return int(digits, 0) if len(digits) < 1000 else None
        if digits.isdigit():
            return int(digits)
        if not math.isfinite(number := float(digits)):
            return None
        # Minifiers write 1000 as 1e3.
        return int(number) if "." not in digits and number.is_integer() and number < 2**53 else number
    return CODE


def _prefixed(operator: str, operand: Value) -> Value:
    if operand is CODE:
        return CODE
    if operator == "!":
        return CODE if operand is None else operand in (False, "")  # None may stand for Infinity
    if operator == "void" or operand is None:
        return None
    return (-operand if operator == "-" else operand) if type(operand) in (int, float) else CODE


def _from_base64(text: str) -> str:
    from base64 import b64decode

    return b64decode(text + "=" * (-len(text) % 4), validate=True).decode("latin-1")


# Built-in functions that only decode their argument.
_CALLS: dict[str, Callable[[str], Value]] = {
    **dict.fromkeys(
        ("JSON.parse", "$.parseJSON", "jQuery.parseJSON"),
        lambda text: parse_json(text, "the argument of JSON.parse"),
    ),
    "decodeURIComponent": lambda text: unquote(text, errors="strict"),
    "atob": _from_base64,
    "Object.freeze": str,
}


def _called(name: str, argument: Value) -> Value:
    if name == "Object.freeze":
        return argument
    with suppress(ValueError):
        return _CALLS[name](argument) if type(argument) is str else CODE
    return CODE


def read_literal(source: str) -> Data:
    """The one expression that `source` consists of."""
    tokens = Tokens(source)
    literal = LiteralReader(tokens).read()
    tokens.take(";")
    if literal.value is CODE or tokens.kind != "end":
        hint = 'To read what a script assigns, name it, as in `with "window.store"`.'
        raise Unreadable(f"this is not a JavaScript literal: {json_text(shorten(source.strip()))}", hint)
    return literal
