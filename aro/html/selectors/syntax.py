"""Tells CSS from XPath, and splits a CSS selector into its parts. Lexbor reads each part."""

import re
from typing import NamedTuple

_LEXEME = re.compile(r"""\\[0-9a-fA-F]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)
STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
OWN_PSEUDO_CLASSES = ("contains", "lang", "checked", "disabled", "enabled")  # which Lexbor is not asked about
_STATE = r"(?:checked|disabled|enabled)(?![\w(-])"
_FUNCTION = re.compile(
    rf":((?:is|where|not|has|contains|lang|nth-(?:last-)?(?:child|of-type))(?=\()|{_STATE})", re.I
)
_OWN = re.compile(
    rf"""{STRING} | \\. | (:{_STATE}
    | :contains\(\s*(?:(?:{STRING})\s*i?\s*|[^()"'\s][^()"']*)\)
    | :lang\(\s*(?:{STRING}|[\w-]+)\s*(?:,\s*(?:{STRING}|[\w-]+)\s*)*\))""",
    re.I | re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.DOTALL)
_XPATH = re.compile(r"\s*(?:\.{0,2}/|\(|xpath:|\.\.?\s*(?:$|\|))")
_OPERATION_AFTER_CSS = re.compile(r"(?:[\s_]|[.#@:][\w-]+)(\|)|(\|)\s")
_OPERATION_AFTER_XPATH = re.compile(r"(\|)\s*[a-z][a-z0-9-]*(?=\s|\||$)")
_COMBINATOR = re.compile(r"\s*([>+~])\s*|\s+")


class Step(NamedTuple):
    """Go by `combinator` to the elements that match `css`. The empty combinator stays where it is."""

    combinator: str
    css: str


def is_xpath(spec: str) -> bool:
    return _XPATH.match(spec) is not None


def before_operations(field: str) -> str:
    """The selector in a field, for a caller that does not know the operations' names.

    The other uses of `|` are a CSS namespace, which has no spaces, and a union of XPaths.
    """
    if field.lstrip().startswith("xpath:"):  # where `h2 | h3` is a likely union
        return field.strip()
    found = (_OPERATION_AFTER_XPATH if is_xpath(field) else _OPERATION_AFTER_CSS).search(mask(field))
    return field[: found.start(found.lastindex or 0) if found else None].strip()


def steps_of(css: str) -> list[Step]:
    """The compound selectors of a selector with no commas. The first has a combinator only if written."""
    steps, combinator, start = [], "", 0
    for gap in _COMBINATOR.finditer(mask(css)):
        if gap.start():
            steps.append(Step(combinator, css[start : gap.start()]))
        combinator, start = gap[1] or " ", gap.end()
    return [*steps, Step(combinator, css[start:])]


def split_outside(text: str, separator: str) -> list[str]:
    pieces, start = [], 0
    for masked in mask(text).split(separator):
        pieces.append(text[start : start + len(masked)].strip())
        start += len(masked) + 1
    return pieces


def mask(text: str, *, keep_outer_brackets: bool = False) -> str:
    """Blank out whatever is escaped, quoted or in brackets, keeping every position."""
    masked, depth = [], 0
    for lexeme in _LEXEME.findall(text):
        depth += lexeme in ("(", "[")
        is_kept = depth == 0 or (keep_outer_brackets and depth == 1 and lexeme in ("(", ")"))
        masked.append(lexeme if is_kept and len(lexeme) == 1 else "_" * len(lexeme))
        depth -= lexeme in (")", "]")
    return "".join(masked)


def split_functions(compound: str) -> tuple[str, list[tuple[str, str]]]:
    """The part that looks at one element alone, and the names and arguments of those that look further."""
    masked, plain, functions, position = mask(compound, keep_outer_brackets=True), "", [], 0
    for found in _FUNCTION.finditer(masked):
        end = masked.index(")", found.end()) if masked.startswith("(", found.end()) else found.end() - 1
        functions.append((found[1].lower(), compound[found.end() + 1 : end]))
        plain, position = plain + compound[position : found.start()], end + 1
    return plain + compound[position:] or "*", functions


def without_own_pseudo_classes(css: str) -> str:
    """With one that Lexbor knows in place of each that is well formed."""
    return _OWN.sub(lambda found: ":root" if found[1] else found[0], css)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[2] or chr(min(int(escape[1], 16), 0x10FFFF)), text)


def split_nth(argument: str) -> tuple[str, str]:
    """The two halves of `2n of .row`."""
    formula, *among = re.split(r"\s+of\b\s*", argument, maxsplit=1, flags=re.I)
    return formula, "".join(among)
