"""Which of an element's names make a good selector: those that its author chose, for what it holds."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from aro.extract.cues import split_name
from aro.html.document import Node
from aro.html.tags import names

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,79}")
_VALUE = re.compile(r"[A-Za-z][\w:./ -]{0,59}", re.ASCII)
_TOOL = re.compile(
    r"(?:css|sc|svelte|astro|emotion|framer)-(?!\w*(?:text|title|content))\w{5,}|jss\d|ng-|x\d\w{4}"
)
_SHADE = re.compile(r"(?:text|bg|border)-[a-z]+-[1-9][05]0?")  # a colour, as in `text-green-700`
_NUMBERED = re.compile(r"\d{3}|[-_]\d+$")
# Digits among letters: `8f3a`, `kf83j`, `xk29`.
_MIXED = re.compile(r"\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]|(?:^|[-_])(?:\d+[A-Za-z]{3}|[^\Waeiouy_\d]{2,}\d\d)")
_HASH = re.compile(r"(?:[A-Z][a-z]?){2}[A-Z]|[^aeiouy\d]{6}|^[A-Za-z]{3,4}[A-Z]{2}$")
# Pairs of letters that words hardly have, and runs of consonants. A name with two, like `qzkwe`, is random.
_RARE_PAIR = re.compile(
    r"(?=q[^u]|j[^aeious]|[bcdfghkmpqrtvw]x|x[bdghjknqvwz]|[bcdfgjkmpvwx]z|z[bcdfgjkmqrsvwx]|[bcdfghjkpvwxy]q"
    r"|v[bdfhkmptw]|[cfghkmpvwy]j|[bfgjkpw]v|[fgp]k|w[gmu]|f[bdghmnw]|uu|ii|yy|hh)"
    r"|[^aeiouy]{4,}"
)
_ACRONYM = re.compile(r"(?:EAN|HTML|ID|ISBN|No|SKU|UPC|URL)(?![a-z])")
# What CSS Modules and styled-components keep of the author's name: `Card_title__x8Kq2`, `Card__Title-sc-1x8`.
_STEM = re.compile(
    r"([A-Za-z][A-Za-z-]+_{1,3}[A-Za-z][\w-]*?_)_(?![a-z]{5})[\w-]{5}$"
    r"|([A-Za-z][\w-]{4,}?)-sc-\w+-\d+$|(_[A-Za-z-]{3,}_)\w{5}_\d+$"
    r"|([A-Za-z]{4,}(?:[-_]+[A-Za-z]{3,})*?(?:_+|--))(?=[a-z_-]*[A-Z])(?=[A-Za-z_-]*\d)[\w-]{5,10}$"
)
# Random letters in both cases: `comASk`, `Card-bFycXm`, `Jx-z`, and `Card_title__Mr4i`.
_RANDOM = re.compile(
    r"(?:^|[-_])(?=[a-z]{1,5}[A-Z])(?=[A-Za-z]{5,7}$)(?:[a-z]{1,2}[A-Z]|\w*[A-Z][a-z]?(?![a-z]))"
    r"|^(?=.*[A-Z])\w{2}-\w$|__(?=\w*[A-Z\d])(?![A-Z][a-z]{3})\w{4}$"
)
_STATE = re.compile(
    r"(?:is|has|no|not|with|tag|category|format|status)-|.*--"
    r"|(?:.*[-_])?(?:active|current|selected|open|odd|even|first|last|hidden|visible|show|lazy\w*|loaded)$"
    r"|(?:(?:in|out-?of)-?stock|sold-?out|featured|sticky|purchasable|(?:shipping-)?taxable)$"
)
# Words for how an element looks or is laid out, as CSS frameworks use them.
_LOOKS = names(
    """absolute align auto b base baseline between bg black block blue bold border bottom box break
    capitalize center centered clear clearfix col color cols column columns container cursor d dark
    decoration desktop display div element elementor end fixed flex float fluid font fs full fw gap gray
    green grey grid group grow h has height inline inner inside italic justify l large layout leading
    left lg light m margin max mb md me medium middle min ml mobile module mr ms mt muted mx my none normal
    nowrap offset order outer overflow p padding pb pe pl pointer position pr primary print ps pt pull px py
    r red regular relative right rounded row s sans secondary self semibold serif shadow shrink size sm
    small space spacing span start style t tight top tracking transition u underline uppercase w weight
    white wide widget width wp wrap wrapper x xl xs xxl y z text"""
)
# Words that fit too many things to say what this one is.
_GENERAL = names(
    "a body btn button card cell content field heading item label li link list main page paragraph section "
    "text ul value disc decimal unstyled"
)
_TAGS_WITH_MEANING = names("address article blockquote caption cite dl figcaption h1 main ol table time")
_NAMING_ATTRIBUTES = names(
    """itemprop property name rel data-testid data-test-id data-test data-qa data-cy data-hook data-component
    data-role data-automation-id data-auto-id data-selenium data-field data-label data-th data-ui"""
)
_SYNONYMS = (
    names("title name headline"),
    names("author byline creator writer"),
    names("date published time"),
    names("description summary"),
    names("image img photo"),
)

CONTACT_SCHEMES = {"phone": "tel:", "email": "mailto:"}

# How little a name says about what the element holds.
NAMED, MEANINGFUL, GENERAL, LOOKS, BARE = 0.0, 2.0, 3.0, 4.0, 4.5


class Name(NamedTuple):
    """A simple selector. `risk` is how likely it is to differ on the next page, and how hard to read."""

    css: str
    words: frozenset[str]
    vagueness: float
    risk: float


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether the name may differ on the next page, or after the site's next release."""
    if _SHADE.fullmatch(name):
        return False
    if not _PLAIN.fullmatch(name) or _TOOL.match(name) or _NUMBERED.search(name) or _STEM.match(name):
        return True
    name = _ACRONYM.sub(lambda found: found[0].lower(), name)
    parts = (part for part in re.split("[-_]+", name) if len(part) > 4)
    return bool(_MIXED.search(name) or _RANDOM.search(name)) or any(map(_is_random, parts))


def _is_random(part: str) -> bool:
    is_short = part.islower() and len(part) < 9
    return bool(_HASH.search(part)) or (is_short and len(_RARE_PAIR.findall(part)) > 1)


@lru_cache(maxsize=8192)
def words_of(name: str) -> frozenset[str]:
    """In lower case and in the singular."""
    return frozenset(map(_singular, split_name(name)))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def topic_of(field: str) -> frozenset[str]:
    """The words by which a page may call a field."""
    words = words_of(field) - {"of", "the", "in"}
    return words.union(*(group for group in _SYNONYMS if group & words))


def tag_name(node: Node) -> Name:
    tag = node.tag if node.tag and _PLAIN.fullmatch(node.tag) else "*"
    if tag == "h1":
        return Name(tag, frozenset({"headline"}), MEANINGFUL, 0)
    if "-" in tag or tag in ("time", "title"):
        return Name(tag, words_of(tag), MEANINGFUL, 0.1)
    return Name(tag, frozenset(), GENERAL if tag in _TAGS_WITH_MEANING else BARE, 0.1)


def names_of(node: Node) -> Iterator[Name]:
    """Apart from its tag."""
    attributes = node.attributes
    for attribute, value in attributes.items():
        if attribute in _NAMING_ATTRIBUTES and value and _is_name(attribute, value):
            tag = node.tag if node.tag in ("meta", "a") and attribute in ("name", "property", "rel") else ""
            css = f"{tag}[{attribute}={value if _PLAIN.fullmatch(value) else css_string(value)}]"
            yield _judged(css, value, 0.1 if attribute == "itemprop" else 0.25)
    for name in dict.fromkeys((attributes.get("class") or "").split()):
        if found := _class_name(name):
            yield found
    if (name := attributes.get("id") or "") and not is_generated(name):
        yield _judged(f"#{name}", name, 0.35)
    for name, scheme in CONTACT_SCHEMES.items() if node.tag == "a" else ():
        if (attributes.get("href") or "").startswith(scheme):
            yield _judged(f"a[href^='{scheme}']", name, 0.35)


def _is_name(attribute: str, value: str) -> bool:
    if attribute == "rel":
        return value in ("author", "canonical", "next", "tag")
    return bool(_VALUE.fullmatch(value)) and not is_generated(re.sub("[:./ ]", "-", value))


@lru_cache(maxsize=8192)
def _class_name(name: str) -> Name | None:
    if not is_generated(name):
        return _judged(f".{name}", name, 2.5 if _STATE.match(name.lower()) else 0.2)
    found = _STEM.match(name) if _PLAIN.fullmatch(name) else None
    stem = found[found.lastindex or 0] if found else ""
    return _judged(f"[class*={stem}]", stem, 0.5) if stem and not is_generated(stem) else None


def _judged(css: str, name: str, risk: float) -> Name:
    words = words_of(name)
    telling = {word for word in words if len(word) > 1 and word not in _LOOKS and f"{word}s" not in _LOOKS}
    if (not telling and name != "text") or name.startswith(("items-", "align-")) or _SHADE.fullmatch(name):
        return Name(css, frozenset(), LOOKS, risk + 0.5)
    return Name(
        css,
        words,
        MEANINGFUL if telling - _GENERAL else GENERAL,
        risk + len(name) / 400 + 0.3 * name.startswith("js-"),
    )


def css_string(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"
