"""Refuses pages that would keep the parser busy for minutes. Nothing can interrupt it once it has begun.

The HTML tree builder searches its stack of open elements for most tags, reopens unclosed formatting
elements in every block, and compares each attribute with the ones before it. Few pages are big or odd
enough for that to matter. Those few get a rehearsal that follows the stack and adds up the work.
"""

import re
from collections import Counter

from aro.errors import AroError
from aro.html import stack
from aro.html.stack import ATTRIBUTE, COMMENT, FLAGS, FREE_STEPS, MAX_DEPTH, MAX_NAMES
from aro.html.tags import FORMATTING, REST_OF_TAG, VOID

_HARMLESS_LENGTH = 500_000
_WINDOW = 4096
_SHORT_TAG = 4 * stack.STEPS_PER_CHARACTER  # too short for its attributes to cost more than its share
_TIDY_DEPTH = 64
_MOST_REOPENED = FREE_STEPS // stack.STEPS_TO_REOPEN
_MOST_REOPENED_UNSEEN = 4 * _MOST_REOPENED  # higher, since it also counts tags that are closed

_CROWDED_TAG = re.compile(rf"<[a-zA-Z] (?:{ATTRIBUTE.pattern}){{{_WINDOW // 4}}}", FLAGS)
# Gives the name of a formatting tag that is not soon closed, and nothing for <html> and <body>.
_ODD_TAG = re.compile(
    rf"""<(?=[bcefhinstuBCEFHINSTU]) (?i: (?:html|body) [\s/]
    | ({"|".join(sorted(FORMATTING))}) [\s/] (?! (?-i:[^<]*+<(?!!)){{1,12}}? /\1> ) )""",
    FLAGS,
)
# Gives a formatting tag that has attributes, or nothing if they are not plainly written.
_STYLED_TAG = re.compile(
    rf"""<(?=[bcefinstuBCEFINSTU]) (?= (?i:{"|".join(sorted(FORMATTING))}) [\s/] )
    ( \w++ (?: \s++ [\w-]++ = (?: "[^"<]*+" | [\w\#+-]++ ) )++ > )?""",
    FLAGS,
)
# Comments and scripts match too, so that the tags in them do not; but they give nothing.
_TAG = re.compile(
    rf"""<(?: {COMMENT} | script[\s>] [^<]*+ (?: <(?!/?(?i:script)[\s/>]|!--) [^<]*+ )*+ (?=</script>)
    | ( /?[a-zA-Z] {REST_OF_TAG} ) )""",
    FLAGS,
)
_ALONE = VOID | {"/script"}
_NAME = re.compile(r"/?[^\s/]+", FLAGS)

# A page may go to two parsers in a row. A cache would hash each page, which costs more than most tests.
_cleared = [""]


class TooCostly(AroError):
    pass


def refuse_hostile(text: str) -> None:
    if len(text) <= _WINDOW or text is _cleared[0]:
        return
    if reason := _obstacle(text):
        raise TooCostly(
            f"this HTML would take too long to parse: {reason}",
            "The page is broken or hostile. Exclude it from the crawl, or read its body as plain text.",
        )
    _cleared[0] = text


def _obstacle(text: str) -> str | None:
    """Each test here costs several times the one before, and clears most of the pages that reach it."""
    brackets = text.count("<")
    is_small = len(text) <= _HARMLESS_LENGTH // 8 and (brackets // 2) ** 2 <= _MOST_REOPENED
    odd = [] if is_small else _ODD_TAG.findall(text)
    roots = odd.count("")
    unclosed = len(odd) - roots
    # The attributes of repeated <html> and <body> tags pile up on one element.
    if roots > 8 or _has_crowded_tag(text):
        return stack.obstacle(text)
    if (brackets // 2) ** 2 > _MOST_REOPENED_UNSEEN and _has_many_styles(text, brackets):
        unclosed = brackets  # an end tag that was seen may be in an attribute, or be another element's
    may_be_deep = unclosed * brackets > _MOST_REOPENED or _has_many_tags(text, brackets)
    if not may_be_deep and len(text) <= _HARMLESS_LENGTH:
        return None
    tags = _TAG.findall(text)
    if may_be_deep:
        unread = brackets - len(tags)  # what looks like a comment or a script may hold tags after all
        may_be_deep = (
            unread * brackets > FREE_STEPS
            or min(unread, unclosed) * brackets > _MOST_REOPENED
            or not _is_tidy(tags)
        )
    return stack.obstacle(text) if may_be_deep or _has_many_attributes(tags) else None


def _has_crowded_tag(text: str) -> bool:
    """A tag with thousands of attributes is the last one to start in its window."""
    starts = (text.rfind("<", edge - _WINDOW, edge) for edge in range(_WINDOW, len(text), _WINDOW))
    return any(start >= 0 and _CROWDED_TAG.match(text, start) for start in starts)


def _has_many_styles(text: str, brackets: int) -> bool:
    """Of formatting tags that are alike, the parser reopens only three."""
    counts = Counter(_STYLED_TAG.findall(text))
    reopened = sum(min(count, 3) if tag else count for tag, count in counts.items())
    return reopened * brackets > _MOST_REOPENED_UNSEEN


def _has_many_tags(text: str, brackets: int) -> bool:
    if brackets <= MAX_DEPTH:
        return False
    start_tags = brackets - text.count("</")
    return start_tags > MAX_DEPTH or start_tags * (brackets - start_tags // 2) > FREE_STEPS


def _has_many_attributes(tags: list[str]) -> bool:
    counts = Counter(tags)
    long_tags = (tag for tag in counts if len(tag) > _SHORT_TAG)
    steps = sum(counts[tag] * len(ATTRIBUTE.findall(tag)) ** 2 for tag in long_tags)
    return steps > FREE_STEPS or len(set(ATTRIBUTE.findall(">".join(counts)))) > MAX_NAMES


def _is_tidy(tags: list[str]) -> bool:
    """Whether every tag is closed in order, and none is deep."""
    named = ((tag, _NAME.match(tag)) for tag in set(tags))
    names = {tag: name[0] for tag, name in named if name and name[0].lower() not in _ALONE}
    closers = {name: f"/{name}" for name in names.values() if not name.startswith("/")}
    awaited = [""]
    for name in filter(None, map(names.get, tags)):
        if name in closers:
            awaited.append(closers[name])
        elif len(awaited) > _TIDY_DEPTH or awaited.pop() != name:
            return False
    return len(awaited) <= _TIDY_DEPTH
