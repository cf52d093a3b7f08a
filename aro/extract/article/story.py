"""What stands in and after an article and is no part of it: pointers to other pages, credits, comments."""

import re

from aro.extract.article.boilerplate import HEADINGS
from aro.extract.article.outline import Outline, one_line
from aro.values import has_digit

_PARAGRAPH = 80  # Bytes outside links.
_LINE = 120
_DATA = ("li", "dt", "dd", "td", "th")
_ELSEWHERE = re.compile(
    r"""\W* (?: related (?:\s\w+)? | recommended (?:\sfor\syou)? | most\s(?:read|popular) | trending
    | (?:read|see|watch)\s(?:also|more|next) | also\sread | don.t\smiss | (?:up|what\sto\sread)\snext
    | (?:more|other|recommended|similar)\s(?:news|stories|articles|posts|headlines)
    | more (?:\s(?:from|on|in)\s[^:]+)? | you\s(?:may|might)\s(?:also\s)?(?:like|enjoy|be\sinterested\sin)
    | (?:lesen\ssie|lies|siehe)\sauch | auch\sinteressant | mehr\s(?:zum\sthema|themen|lesen) | weiterlesen
    | (?:ähnliche|weitere|verwandte|beliebte)\s(?:artikel|beiträge|themen|meldungen)
    | das\s(?:\w+\s)?könnte\s(?:dich|sie|euch)\s(?:auch\s)?interessieren
    | (?:[àa]\s)?(?:lire|voir)\s(?:aussi|également) | sur\sle\smême\ssujet
    | (?:lea|lee|leia|veja)\stambi?[ée][nm] | (?:te|le)\spuede\sinteresar | leggi\sanche | lees\sook
    | läs\s(?:också|mer) | (?:czytaj|zobacz)\s(?:także|też) | читайте\sтакже | 関連記事 | 相关(?:新闻|阅读)
    ) \s* (?:[:：]|\W*$)""",
    re.VERBOSE | re.IGNORECASE,
)
# "Comment" alone labels an opinion piece.
_DISCUSSION = re.compile(
    r"""\W* (?: (?:\d+\s|no\s|readers?.?\s)?comments | 1\scomment | comment\w*\s(?:policy|rules|guidelines)
    | leave\sa\s(?:comment|reply) | join\sthe\s(?:discussion|conversation) | have\syour\ssay
    | (?:\d+\s)?(?:kommentare|commentaires|comentarios|commenti|комментарии) ) [\W\d]*$""",
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(
    r"""\W* (?: (?:advertisement|anzeige|werbung|publicité|publicidad|(?:story|article)\scontinues\sbelow)\W*$
    | (?: (?:photo|image|picture)s?(?:\s(?:credits?|source))? | credits? | fotos? | (?:titel|beitrags)bild
    | bild(?:quelle)? | tags | tagged | filed\sunder | schlagw[oö]rte?r? | share\sthis(?:\s\w+)? ) \s?: )""",
    re.VERBOSE | re.IGNORECASE,
)


def extras(outline: Outline, kept: set[int], *, keep_comments: bool = False) -> set[int]:
    """The blocks among and after an article's `kept` ones that are not its text."""
    blocks, order = outline.blocks, sorted(kept)
    opening = next((index for index in order if is_paragraph(outline, index)), None)
    if opening is None:
        return set()
    found: set[int] = set()
    code = outline.inside(outline.tagged("pre"))
    headings = sorted((box for box in outline.tagged(*HEADINGS) if outline.starts[box] in kept), reverse=True)
    first_of_style = {_style(outline, box): outline.starts[box] for box in headings}
    numbered = {start for box in headings if blocks[start := outline.starts[box]].text.lstrip()[:1].isdigit()}
    for index in range(order[0], order[-1] + 1):
        block = blocks[index]
        is_long = len(block.text.strip()) - block.linked > _LINE
        if is_long or index in found or index in code or outline.tags[block.box] in _DATA:
            continue
        if len(text := one_line(block.text)) > 3 * _LINE:
            continue
        if _ASIDE.match(text):
            found.add(index)
        elif label := _ELSEWHERE.match(text):
            if label.end() == len(text):
                found.update(_teasers(outline, index, opening))
            elif 2 * block.linked > len(text) - label.end():
                found.add(index)
        elif index > opening and not keep_comments and _DISCUSSION.match(text):
            # In a tutorial, "Comments" may be one of several chapters.
            is_chapter = first_of_style.get(_style(outline, block.box), index) < index
            section = _section(outline, index)
            # A count, as in "3 comments", is a sure sign unless the chapters are numbered too.
            if len(section) == 1 and has_digit(text) and numbered <= {index}:
                found.update(_under_heading(outline, index))
            elif not is_chapter and len(section) > 1:
                found.update(section)
    return found


def is_paragraph(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    text = block.text.strip()
    return len(text.encode()) - block.linked > _PARAGRAPH and outline.tags[block.box] not in HEADINGS


def _style(outline: Outline, box: int) -> str:
    return outline.labels[box].partition(" #")[0]


def _teasers(outline: Outline, label: int, opening: int) -> range:
    """A label such as "Related", with the links after it. Empty if ordinary text follows it."""
    blocks, end = outline.blocks, label + 1
    if label < opening or not any(block.is_link for block in blocks[end : end + 2]):
        return range(0)
    section = _section(outline, label)
    if len(section) > 1 and 5 * sum(blocks[index].is_link for index in section) >= len(section):
        return section
    while end < len(blocks) and blocks[end].is_link:
        end = _section(outline, end).stop  # A teaser starts with its link.
    return range(label, end)


def _under_heading(outline: Outline, first: int) -> range:
    """A heading and what follows it in its box, up to one of the same rank or above. Empty if no heading."""
    box = outline.blocks[first].box
    if (tag := outline.tags[box]) not in HEADINGS:
        return range(0)
    end = outline.ends[outline.parents[box]]
    peers = HEADINGS[: HEADINGS.index(tag) + 1]
    later = (index for index in range(first + 1, end) if outline.tags[outline.blocks[index].box] in peers)
    return range(first, next(later, end))


def _section(outline: Outline, first: int) -> range:
    """The smallest box of several blocks around `first`, if it starts there. Else that block alone."""
    box = outline.blocks[first].box
    while box and len(outline.span(box)) == 1:
        box = outline.parents[box]
    span = outline.span(box)
    return span if span.start == first else range(first, first + 1)
