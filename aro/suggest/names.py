"""Tells the classes and ids that a site's author chose from those that a program made up."""

import re
from functools import lru_cache

from aro.html.document import Node

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,59}")
_TOOL = re.compile(
    r"(?:css|sc|jsx|svelte|emotion|styled|astro|jss|ng-tns|data-v)-?[\w-]*\d|(?:css|sc)-\w{5,}"
)
_NUMBERED = re.compile(r"\d{3}|[-_]\d+$")


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether the name may differ on the next page, or after the site's next release."""
    if not _PLAIN.fullmatch(name) or _TOOL.match(name) or _NUMBERED.search(name):
        return True
    return any(map(_is_hash, re.split("[-_]+", name)))


def _is_hash(part: str) -> bool:
    if len(part) < 5:
        return False
    return bool(
        re.search(r"\d[A-Za-z]+\d|^\d+[A-Za-z]{3}|[A-Za-z]\d+[A-Za-z]{2}|(?:[A-Z][a-z]?){3}[A-Z]", part)
    )


def stable_classes(node: Node) -> list[str]:
    return [name for name in dict.fromkeys(node.attrs.sget("class").split()) if not is_generated(name)]
