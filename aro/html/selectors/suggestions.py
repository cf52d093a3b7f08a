"""What a selector that finds nothing may have been meant to be."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice, product

from aro.errors import AroError
from aro.html.document import Node
from aro.html.selectors import selector, split_pipes
from aro.html.selectors.nodes import picker
from aro.html.selectors.syntax import mask

# Only names that need no escape, so nothing that a page says can be more than a name.
_NAME = re.compile(r"-?[^\W\d][\w-]{0,79}")
_PART = re.compile(rf"(?:[.#]|(?<![^\s>+~,])){_NAME.pattern}")
_MOST_NAMES = 5000
_MOST_PARTS = 8
_MOST_TRIES = 30


def names_in(scope: Node) -> list[str]:
    """The classes and ids at or below a node, as `.price` and `#rates`."""
    names: dict[str, None] = {}
    for node in scope.css("[class], [id]"):
        attributes = node.attributes
        names.update((f".{name}", None) for name in (attributes.get("class") or "").split())
        names[f"#{attributes.get('id') or ''}"] = None
        if len(names) > _MOST_NAMES:
            break
    return [name for name in names if _NAME.fullmatch(name, 1)]


def suggestion(written: str, scope: Node) -> str | None:
    """`written` with the nearest classes and ids in place of its own, if that finds something in `scope`."""
    css = selector(split_pipes(written)[0]).css
    start = written.index(css)
    masked = mask(css)
    parts = [part for part in _PART.finditer(css) if masked[part.start() : part.end()] == part[0]]
    if not 0 < len(parts) <= _MOST_PARTS or _finds(written, scope):
        return None
    beside = scope.parent if css.startswith(("+", "~")) else None
    names = names_in(beside or scope)
    for choice in islice(_fewest_changes([_choices(part, names) for part in parts]), _MOST_TRIES):
        mended = written
        for part, name in reversed([*zip(parts, choice, strict=True)]):
            mended = mended[: start + part.start()] + name + mended[start + part.end() :]
        if _finds(mended, scope):
            return mended
    return None


def _choices(part: re.Match[str], names: list[str]) -> list[str]:
    """The part itself, then what it may be a slip for, likeliest first."""
    own = part[0]
    if own in names or own in ("#text", "#unknown"):
        return [own]
    is_tag, word = own[0] not in ".#", own.lstrip(".#").lower()
    words = list(dict.fromkeys(name[1:].lower() for name in names))
    # Tags are short and alike, so `time` is no slip for `.title`.
    near = get_close_matches(word, words, cutoff=0.8 if is_tag else 0.7)
    if not is_tag:
        near += [longer for longer in words if word in re.split("[-_]+", longer)][:2]
    similar = [name for each in dict.fromkeys(near) for name in names if name[1:].lower() == each]
    needless = is_tag and part.string.startswith((".", "#"), part.end())
    return [own, *similar[:3], *[""] * needless]


def _fewest_changes(choices: list[list[str]]) -> Iterator[list[str]]:
    ranks = product(*(range(len(each)) for each in choices))
    changed = sorted(islice(ranks, 1, 5000), key=lambda rank: (sum(map(bool, rank)), sum(rank)))
    return ([each[index] for each, index in zip(choices, rank, strict=True)] for rank in changed)


def _finds(written: str, scope: Node) -> bool:
    try:
        chosen = selector(split_pipes(written)[0])
        if chosen.attribute is None and re.search(r"(?<![^\s>])#(text|unknown)$", chosen.css):
            return bool(picker(chosen.css).nodes(scope))
    except AroError:  # a page's own name may make no selector, and that must not fail the page
        return False
    return chosen.first(scope) is not None
