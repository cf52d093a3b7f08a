"""What a selector that finds nothing may have been meant to be."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain, islice, product

from aro.errors import AroError
from aro.html.document import Node
from aro.html.selectors import selector
from aro.html.selectors.nodes import picker
from aro.html.selectors.syntax import STRING, before_operations, is_xpath, mask, split_outside
from aro.html.xml_tree import attributes_of, is_xml, name_of

# Only names that need no escape, so nothing that a page says can be more than a name.
_NAME = re.compile(r"-?[^\W\d][\w-]{0,79}")
_PART = re.compile(rf"(?:[.#]|(?<![^\s>+~,])){_NAME.pattern}")
_XML_NAME = re.compile(rf"(?:{_NAME.pattern}[:|])?{_NAME.pattern}")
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
    """`written` with the nearest names in place of its own, if that finds something in `scope`."""
    spec = before_operations(written)
    if _finds(written, scope):
        return None
    repaired = chain(_with_written_names(spec, scope), _xpath_typos(spec, scope) if is_xpath(spec) else ())
    for each in islice(repaired, _MOST_TRIES):
        if _finds(each, scope):
            return written.replace(spec, each, 1)
    return None if is_xpath(spec) else _css_suggestion(written, split_outside(spec, "@")[0], scope)


def _with_written_names(spec: str, scope: Node) -> Iterator[str]:
    """XML's names in the case, and with the prefix, that the document gives them."""
    if not is_xml(scope):
        return
    elements = scope.css("*")[:_MOST_NAMES]
    names = dict.fromkeys(name for each in elements for name in (name_of(each), *attributes_of(each)))
    known = {name.rpartition(":")[2].lower(): name for name in reversed(names) if _XML_NAME.fullmatch(name)}

    def repaired(word: re.Match[str]) -> str:
        if word[0].replace("|", ":") in names:
            return word[0]
        name = known.get(re.split("[:|]", word[0])[-1].lower(), word[0])
        return name if is_xpath(spec) or spec[: word.start()].endswith("@") else name.replace(":", "|")

    yield re.sub(rf"{STRING}|{_XML_NAME.pattern}", repaired, spec)


def _xpath_typos(spec: str, scope: Node) -> Iterator[str]:
    yield re.sub(
        r"(\btable(?:\[[^]]*])*)/tr\b", r"\1/*/tr", spec
    )  # A parser adds <tbody>, as a browser does.
    yield re.sub(r"(?:\btext\(\)|(?<=\[)\.)(?=\s*=)", "normalize-space()", spec)
    yield re.sub(r"\bcontains\(\s*text\(\)", "contains(.", spec)
    yield re.sub(r"@class\s*=\s*(['\"][\w-]+['\"])", r"has-class(\1)", spec)
    yield re.sub(r"^\./(?!/)", ".//", spec)
    names = names_in(scope)
    for value in islice(re.finditer(r"@(class|id)\s*[=,]\s*['\"]([\w-]+)", spec), _MOST_PARTS):
        words = [name[1:] for name in names if name[0] == ("." if value[1] == "class" else "#")]
        for near in get_close_matches(value[2], words, cutoff=0.7):
            yield spec[: value.start(2)] + near + spec[value.end(2) :]


def _css_suggestion(written: str, css: str, scope: Node) -> str | None:
    start = written.index(css)
    masked = mask(css)
    parts = [part for part in _PART.finditer(css) if masked[part.start() : part.end()] == part[0]]
    if not 0 < len(parts) <= _MOST_PARTS:
        return None
    beside = scope.parent if css.startswith(("+", "~")) else None
    names = names_in(beside or scope)
    for choice in islice(_fewest_changes([_choices(part, names) for part in parts]), _MOST_TRIES):
        repaired = written
        for part, name in reversed([*zip(parts, choice, strict=True)]):
            repaired = repaired[: start + part.start()] + name + repaired[start + part.end() :]
        if _finds(repaired, scope):
            return repaired
    return None


def _choices(part: re.Match[str], names: list[str]) -> list[str]:
    """The part itself, then what it may be a typo of, likeliest first."""
    own = part[0]
    if own in names or own in ("#text", "#unknown"):
        return [own]
    is_tag, word = own[0] not in ".#", own.lstrip(".#").lower()
    words = list(dict.fromkeys(name[1:].lower() for name in names))
    # Tags are short and alike, so `time` is not a typo of `.title`.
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
    spec = before_operations(written)
    try:
        return (picker(spec) if spec.endswith("#unknown") else selector(spec)).first(scope) is not None
    except AroError:  # a page's own name may make no selector, and that must not fail the page
        return False
