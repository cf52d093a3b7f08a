"""Takes needless HTML out of turbohtml's Markdown.

Once one emphasis on a page cannot be written with asterisks, turbohtml writes all of them as tags.
"""

import re

_TOKEN = re.compile(
    r"""
      \\. | (?P<ticks>`++) .*? (?<!`)(?P=ticks)(?!`)        # Escapes and code stay as they are.
    | (?P<blank> ^(?:&\#160;|[ \xa0])*+ (?<=;) (?:\n\n|\Z) )
    | (?P<space> (?<=[^\n])&\#160; )
    | (?P<asterisk> \*(?=\S) ) | (?P<gap> \n(?=\n) )
    | <(?P<open>em|strong)>(?P<lead>[ \xa0]*)
    | (?P<trail>(?<![ \xa0])[ \xa0]++)?</(?P<close>em|strong)>
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MARKS = {"em": 1, "strong": 2}


def polish(markdown: str) -> str:
    if not any(sign in markdown for sign in ("<em>", "<strong>", "&#160;")):
        return markdown
    pieces: list[str] = []
    opened: list[tuple[int, re.Match[str]]] = []
    done = 0
    has_marks = False  # New marks could pair up with those that the paragraph already has.
    for token in _TOKEN.finditer(markdown):
        pieces += (
            markdown[done : token.start()],
            "" if token["blank"] else "\xa0" if token["space"] else token[0],
        )
        done = token.end()
        if token["asterisk"] or token["gap"]:
            has_marks = bool(token["asterisk"])
        elif token["open"]:
            opened.append((len(pieces) - 1, token))
        elif token["close"] and opened:
            index, opener = opened.pop()
            if has_marks or len(opened) > 1:
                continue
            if mark := _mark(opener, "".join(pieces[index + 1 : -1]), token, nested=bool(opened)):
                pieces[index] = opener["lead"] + mark
                pieces[-1] = mark + (token["trail"] or "")
    return ("".join(pieces) + markdown[done:]).strip("\n")


def _mark(opener: re.Match[str], content: str, closer: re.Match[str], *, nested: bool) -> str | None:
    """The mark that can stand for a pair of tags, by CommonMark's flanking rules."""
    text = opener.string
    before = opener["lead"] or text[opener.start() - 1 : opener.start()]
    after = closer["trail"] or text[closer.end() : closer.end() + 1]
    first, last = content[:1], content[-1:]
    touches_another = text.endswith(("</em>", "</strong>"), 0, opener.start()) or "*" in (before, after)
    if not content or first.isspace() or last.isspace() or touches_another:
        return None
    if nested:
        # Underscores cannot run into the asterisks round them, but do not work inside a word.
        clashes = before.isalnum() or after.isalnum() or "_" in before + content + after
        return None if clashes else "_" * _MARKS[opener["open"]]
    if (before.isalnum() and not first.isalnum()) or (after.isalnum() and not last.isalnum()):
        return None
    return "*" * _MARKS[opener["open"]]
