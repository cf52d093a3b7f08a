"""Takes needless HTML out of turbohtml's Markdown.

Once one emphasis on a page cannot be written with asterisks, turbohtml writes all of them as tags.
"""

import re

# Each match takes in the plain text before its token, which is many times faster than a search for it.
_TOKEN = re.compile(
    r"""
    (?P<plain> (?: [^\\`&*<\n]++ | \n(?!\n) | \\. | (?P<ticks>`++) .*? (?<!`)(?P=ticks)(?!`) )*+ )
    (?: (?P<blank> ^&\#160; (?:&\#160;|[ \xa0])*+ (?:\n\n|\Z) )
      | (?P<space> (?<=[^\n])&\#160; )
      | (?P<asterisk> \*(?=\S) ) | (?P<gap> \n )
      | (?P<open> <(?:em|strong)> ) (?P<lead> [ \xa0]*+ )
      | (?P<close> </(?:em|strong)> )
      | `++ | . | \Z )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MARKS = {"<em>": 1, "<strong>": 2}
_REPLACEMENTS = {"blank": "", "space": "\xa0"}


def polish(markdown: str) -> str:
    if not any(sign in markdown for sign in ("<em>", "<strong>", "&#160;")):
        return markdown
    pieces: list[str] = []
    opened: list[tuple[int, re.Match[str]]] = []
    has_marks = False  # New marks could pair up with those that the paragraph already has.
    for token in _TOKEN.finditer(markdown):
        kind, plain = token.lastgroup or "", token["plain"]
        pieces += plain, _REPLACEMENTS.get(kind, token[0][len(plain) :])
        if kind in ("asterisk", "gap"):
            has_marks = kind == "asterisk"
        elif kind == "lead":
            opened.append((len(pieces) - 1, token))
        elif kind == "close" and opened:
            index, opener = opened.pop()
            if has_marks or len(opened) > 1:
                continue
            words = plain.rstrip(" \xa0")
            trail = plain[len(words) :]
            content = "".join(pieces[index + 1 : -2]) + words
            after = trail or markdown[token.end() : token.end() + 1]
            if mark := _mark(opener, content, after, nested=bool(opened)):
                pieces[index] = opener["lead"] + mark
                pieces[-2:] = words, mark + trail
    return "".join(pieces).strip("\n")


def _mark(opener: re.Match[str], content: str, after: str, *, nested: bool) -> str | None:
    """The mark that can stand for a pair of tags, by CommonMark's flanking rules."""
    text, start = opener.string, opener.start("open")
    before = opener["lead"] or text[start - 1 : start]
    first, last = content[:1], content[-1:]
    touches_another = text.endswith(("</em>", "</strong>"), 0, start) or "*" in (before, after)
    if not content or first.isspace() or last.isspace() or touches_another:
        return None
    if nested:
        # Underscores cannot run into the asterisks round them, but do not work inside a word.
        clashes = before.isalnum() or after.isalnum() or "_" in before + content + after
        return None if clashes else "_" * _MARKS[opener["open"]]
    if (before.isalnum() and not first.isalnum()) or (after.isalnum() and not last.isalnum()):
        return None
    return "*" * _MARKS[opener["open"]]
