"""Rewrites the names in a CSS selector as a tree stores them. `g|id` and `g\\:id` both mean `<g:id>`."""

import re

from aro.html.selectors.syntax import STRING, unescaped
from aro.html.xml_tree import stored_name

_ESCAPE = r"\\[0-9a-fA-F]{1,6}\s?|\\."
_WORD = rf"(?:[\w-]|[^\0-\x7f]|{_ESCAPE})++"  # A range up to U+10FFFF would take 18 ms to compile.
_NAME = rf"(?:(?P<prefix>{_WORD}|\*)\|(?!=))?(?P<name>{_WORD}|\*)"
_TAG = re.compile(
    rf"""(?P<attribute>\[(?:{STRING}|\\.|[^]])*+]) | :nth-[\w-]+\([^)]*?(?:\sof\b|\))
    | :(?:lang|dir|[\w-]*contains)\((?:{STRING}|\\.|[^)])*+\) | [.\#:]{_WORD} | {_NAME}""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(
    rf"\[\s*{_NAME}(?P<test>\s*[~|^$*]?=\s*(?:{STRING}|{_WORD}))?(?P<rest>.*)]", re.DOTALL
)


def for_html(css: str) -> str:
    return _TAG.sub(lambda part: _rewritten(part, None), css) if "|" in css else css


def for_xml(css: str, known: frozenset[str]) -> str:
    """`known` are the document's names that have a prefix."""
    return _TAG.sub(lambda part: _rewritten(part, known), css)


def _rewritten(part: re.Match[str], known: frozenset[str] | None) -> str:
    if part["name"]:
        choices = _spellings(part, known)
    elif part["attribute"] and (attribute := _ATTRIBUTE.fullmatch(part[0])):
        # HTML ignores the case of some attributes' values, unless `s` follows.
        flag = attribute["rest"].strip() or ("s" if attribute["test"] and known is not None else "")
        choices = [f"[{name}{attribute['test'] or ''} {flag}]" for name in _spellings(attribute, known)]
    else:
        return part[0]
    return choices[0] if len(choices) == 1 else f":is({', '.join(choices) or ':not(*)'})"


def _spellings(found: re.Match[str], known: frozenset[str] | None) -> list[str]:
    prefix, name = found["prefix"], found["name"]
    is_prefixed = prefix not in (None, "*")
    if known is None:
        return [rf"{prefix}\:{name}" if is_prefixed and name != "*" else name]
    if name == "*" and not is_prefixed:
        return [name]
    prefix, name = unescaped(prefix or ""), unescaped(name)
    if name == "*":
        names = [each for each in sorted(known) if each.startswith(f"{prefix}:")]
    elif prefix == "*":
        names = [name, *(each for each in sorted(known) if each.endswith(f":{name}"))]
    else:
        names = [f"{prefix}:{name}" if prefix else name]
    return [
        re.sub(r"[^\w-]|^[\d-]", lambda sign: f"\\{ord(sign[0]):06x}", stored_name(each)) for each in names
    ]
