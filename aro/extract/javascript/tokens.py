"""Splits JavaScript into tokens, well enough to tell code from strings and comments."""

import re

# Each pattern also matches its unclosed form, so no text is searched twice.
_TOKEN = re.compile(
    r"""
    (?: [\s\ufeff]++ | (?: // | <!-- ) [^\n\r]*+ | /\* .*? (?: \*/ | \Z ) )*+
    (?: (?P<string> " (?: [^"\\\n]++ | \\\r\n | \\. )*+ " | ' (?: [^'\\\n]++ | \\\r\n | \\. )*+ '
                  | ` (?: [^`\\]++ | \\. )*+ ` )
      | (?P<unclosed> ["'] (?: [^\\\n]++ | \\\r\n | \\. )*+ | ` .*+ )
      | (?P<number> 0[xX]\w++ | \.?[0-9] (?: [eE][-+] | [\w.] )*+ )
      | (?P<word> [\w$]++ )
      | (?P<sign> [=!]==? | => | \.\.\. | \|\|=? | \?\?=? | [-+*]= | \+\+ | -- | . )
      | (?P<end> \Z ) )
    """,
    re.VERBOSE | re.DOTALL,
)
_REGEX = re.compile(r"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?)*+/?")
_BEFORE_OPERAND = frozenset({"return", "typeof", "case", "in", "of", "void", "delete", "else", "throw"})
_ESCAPE = re.compile(
    r"\\(?:u\{(\w+)\}|u(.{0,4})|x(.{0,2})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|.))", re.DOTALL
)
_CHARACTERS = dict(zip("nrtbfv", "\n\r\t\b\f\v", strict=True))
_CHARACTERS |= dict.fromkeys(("\n", "\r", "\r\n", "\u2028", "\u2029"), "")
_PLACEHOLDER = re.compile(r"(?:[^\\$]++|\\.|\$(?!\{))*+\$\{", re.DOTALL)


class Tokens:
    """A cursor. `kind`, `text` and `start` describe the token that it is on."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.kind, self.text, self.previous = "sign", "", ""
        self.start = self._end = self._gap = 0
        self.advance()

    def advance(self) -> None:
        found = _TOKEN.match(self.source, self._end)
        assert found and found.lastgroup
        before, self.previous, self._gap = self.kind, self.text, self._end
        self.kind = kind = found.lastgroup
        self.text = found[kind]
        self.start, self._end = found.span(kind)
        if self.text == "/" and (
            self.previous in _BEFORE_OPERAND
            or (before == "sign" and self.previous not in (")", "]", "++", "--"))
        ):
            regex = _REGEX.match(self.source, self.start)
            assert regex
            self.kind, self.text, self._end = "regex", regex[0], regex.end()

    def take(self, text: str) -> bool:
        if self.text != text:
            return False
        self.advance()
        return True

    def jump(self, position: int) -> None:
        """Go past a value that was read by other means."""
        self.text, self._end = "]", position
        self.advance()

    @property
    def starts_line(self) -> bool:
        return "\n" in self.source[self._gap : self.start]


def string_value(token: str) -> str | None:
    """None for a template with placeholders, and for a malformed escape."""
    if token[0] == "`" and _PLACEHOLDER.match(token):
        return None
    if "\\" not in token:
        return token[1:-1]
    try:
        units = _ESCAPE.sub(_character, token[1:-1])
    except (ValueError, OverflowError):
        return None
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    braced, wide, narrow, octal, other = escape.groups()
    if other:
        return _CHARACTERS.get(other, other)
    if octal:
        return chr(int(octal, 8))
    digits = braced or wide or narrow or ""
    if not re.fullmatch(f"[0-9a-fA-F]{'+' if braced else '{4}' if wide else '{2}'}", digits):
        raise ValueError(escape[0])
    return chr(int(digits, 16))
