"""Takes needless HTML and blank lines out of turbohtml's Markdown.

Once one emphasis on a page cannot be written with asterisks, turbohtml writes all of them as tags.
"""

import re

# Each match takes in the plain text before its token, which is many times faster than a search for it.
_TOKEN = re.compile(
    r"""
    (?P<plain> (?: [^\\`&*~<\n]++ | \n(?!\n) | \\. | (?P<ticks>`++) .*? (?<!`)(?P=ticks)(?!`) )*+ )
    (?: (?P<blank> ^&\#160; (?:&\#160;|[ \xa0])*+ (?:\n\n|\Z) )
      | (?P<space> (?<=[^\n])&\#160; )
      | (?P<mark> \*(?=\S) | ~~ ) | (?P<surplus> \n(?=\n\n) ) | (?P<gap> \n )
      | (?P<open> <(?:em|strong|del|s|strike)> ) (?P<lead> [ \xa0]*+ )
      | (?P<close> </(?:em|strong|del|s|strike)> )
      | `++ | . | \Z )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MARKS = {"<em>": "*", "<strong>": "**", "<del>": "~~", "<s>": "~~", "<strike>": "~~"}
_CLOSERS = tuple(tag.replace("<", "</") for tag in _MARKS)
_OPENER = re.compile("|".join(_MARKS))
# Punctuation that means nothing to Markdown.
_PUNCTUATION = re.compile(r"[^\w\s\\`*~\[\]()<>&;#|+=-]{0,4}")
_REPLACEMENTS = {"blank": "", "surplus": "", "space": "\xa0"}


def polish(markdown: str) -> str:
    if not (_OPENER.search(markdown) or "&#160;" in markdown or "\n\n\n" in markdown):
        return markdown
    pieces: list[str] = []
    opened: list[tuple[int, re.Match[str]]] = []
    has_marks = False  # New marks could pair up with those that the paragraph already has.
    for token in _TOKEN.finditer(markdown):
        kind, plain = token.lastgroup or "", token["plain"]
        pieces += plain, _REPLACEMENTS.get(kind, token[0][len(plain) :])
        if kind in ("mark", "gap"):
            has_marks = kind == "mark"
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
            if marked := _marked(opener, content, after, nested=bool(opened)):
                pieces[index:] = [opener["lead"] + marked + trail]
    return "".join(pieces).strip("\n")


def _marked(opener: re.Match[str], content: str, after: str, *, nested: bool) -> str | None:
    """The content between marks that can stand for its tags, by CommonMark's flanking rules."""
    text, start, mark = opener.string, opener.start("open"), _MARKS[opener["open"]]
    before = opener["lead"] or text[start - 1 : start]
    first, last = content[:1], content[-1:]
    touches_another = text.endswith(_CLOSERS, 0, start) or not {"*", "~"}.isdisjoint((before, after))
    if not content or first.isspace() or last.isspace() or touches_another:
        return None
    if mark == "~~":
        if "~" in content:
            return None
    elif nested:
        # Underscores cannot run into the asterisks around them, but do not work inside a word.
        clashes = before.isalnum() or after.isalnum() or "_" in before + content + after
        mark = mark.replace("*", "_")
        return None if clashes else mark + content + mark
    # A mark cannot stand between a letter and punctuation, so the punctuation goes outside it.
    head = tail = ""
    core = content
    if (before.isalnum() and not first.isalnum()) or (after.isalnum() and not last.isalnum()):
        head, tail = _leading_punctuation(content), _leading_punctuation(content[::-1])[::-1]
        core = content.removeprefix(head).removesuffix(tail)
        if ((head or before.isalnum()) and not core[:1].isalnum()) or (
            (tail or after.isalnum()) and not core[-1:].isalnum()
        ):
            return None
    return head + mark + core + mark + tail


def _leading_punctuation(text: str) -> str:
    found = _PUNCTUATION.match(text)
    return found[0] if found else ""
