"""What stands in and after an article and is no part of it: bylines, teasers, appeals, credits, comments."""

from aro.extract.article import phrases, trailers
from aro.extract.article.boilerplate import HEADINGS, is_paragraph
from aro.extract.article.outline import Outline, one_line

_LINE = 120  # Characters.
_EDGE = 3  # Blocks at either end of an article, which is where a site speaks for itself.
_DATA = ("li", "dt", "dd", "td", "th")


def extras(outline: Outline, kept: set[int], *, keep_comments: bool = False) -> set[int]:
    """The blocks among and after an article's `kept` ones that are not its text."""
    order = sorted(kept)
    opening = next((index for index in order if is_paragraph(outline, index)), None)
    if opening is None:
        return set()
    story = trailers.Story(outline, order, opening)
    code = outline.inside(outline.tagged("pre"))
    found = story.sign_up_boxes().union(story.unlabelled_teasers())
    for index in range(order[0], order[-1] + 1):
        block = outline.blocks[index]
        is_long = len(block.text.strip()) - block.linked > _LINE
        if is_long or index in found or index in code or outline.tags[block.box] in _DATA:
            continue
        if len(text := one_line(block.text)) > 3 * _LINE:
            continue
        if phrases.ASIDE.match(text):
            found.add(index)
        elif label := phrases.ELSEWHERE.match(text):
            if label.end() == len(text):
                found.update(story.teasers_under(index))
                if index + 1 not in kept:
                    found.add(index)
            elif 2 * block.linked > len(text) - label.end():
                found.add(index)
        elif block.linked and _is_promotion(outline, index, text):
            found.add(index)
        elif index > opening:
            found.update(story.trailer_under(index, text, keep_comments=keep_comments))
    rest = [index for index in order if index not in found and index not in code]
    return found | _bylines(outline, rest, opening) | _appeals(outline, rest, story)


def _is_promotion(outline: Outline, index: int, text: str) -> bool:
    """Whether a paragraph with a link is a shouted headline, or a call to subscribe."""
    block = outline.blocks[index]
    if text.isupper():
        return outline.tags[block.box] == "p" and text.count(" ") > 3 and block.linked >= len(text)
    return (
        "ewsletter" in text and outline.tags[block.box] not in HEADINGS and _is_appeal(outline, index, text)
    )


def _appeals(outline: Outline, order: list[int], story: trailers.Story) -> set[int]:
    """Calls to subscribe or follow, notices of affiliate links, and the lines that sign a story off."""
    found, last = set(), order[-_EDGE:]
    for index in {*order[:_EDGE], *last}:
        block = outline.blocks[index]
        is_italic = block.label.split()[:1] in (["em"], ["i"])
        if len(text := one_line(block.text)) > (3 if is_italic else 2) * _LINE:
            continue
        signs_off = index in last and (
            phrases.SIGN_OFF.match(text) or (is_italic and phrases.BIOGRAPHY.match(text))
        )
        if (signs_off and story.is_news) or _is_appeal(outline, index, text):
            found.add(index)
    return found and found - outline.inside(outline.tagged("blockquote", *HEADINGS, *_DATA))


def _is_appeal(outline: Outline, index: int, text: str) -> bool:
    """An appeal does not count if it is quoted, only ends a paragraph of news, or answers a FAQ."""
    appeal = phrases.APPEAL.search(text)
    if appeal is None or text.rfind(". ", 0, appeal.start()) > _LINE / 2 or phrases.SPEECH.search(text):
        return False
    return not (index and phrases.QUESTION.match(one_line(outline.blocks[index - 1].text)))


def _bylines(outline: Outline, order: list[int], opening: int) -> set[int]:
    """The author, date and reading time, which have fields of their own. They may follow a summary."""
    found: set[int] = set()
    for index in order[: 2 * _EDGE]:
        block = outline.blocks[index]
        text = one_line(block.text)
        if outline.tags[block.box] in ("p", "div", "header", "address") and len(text) < 2 * _LINE:
            is_placed_as_date = index < opening or index - 1 in found
            if phrases.BYLINE.match(text) or (
                is_placed_as_date and phrases.DATE.match(text) and not _dates_an_entry(outline, index, order)
            ):
                found.add(index)
                continue
        if index > opening and is_paragraph(outline, index):
            break
    return found


def _dates_an_entry(outline: Outline, date: int, order: list[int]) -> bool:
    """Each entry of a live blog or a diary has a date, and they are marked up alike."""
    style = outline.labels[outline.blocks[date].box]
    later = (outline.blocks[index] for index in order[:30] if index > date + 1)
    return any(
        outline.labels[block.box] == style and phrases.DATE.match(one_line(block.text[:_LINE]))
        for block in later
    )


def captions(outline: Outline, kept: set[int]) -> set[int]:
    """The captions of pictures, unless there are so many that the page is a gallery."""
    found = {after for _, after in outline.images if after in kept and _is_caption(outline, after)}
    return found if found and 4 * outline.size(found) < outline.size(kept) else set()


def _is_caption(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    names, box = block.label, block.box
    while box and len(outline.span(box)) <= 2:
        names, box = names + outline.labels[box], outline.parents[box]
    if outline.tags[block.box] in HEADINGS or len(text := one_line(block.text)) > 3 * _LINE:
        return False
    names = names.lower()
    return ("caption" in names and "quote" not in names) or bool(phrases.ENDS_WITH_CREDIT.search(text))


def embedded_posts(outline: Outline, kept: list[int]) -> set[int]:
    """The tweets that the text quotes. With their links and dates, they look like boilerplate."""
    quotes = (box for box in outline.tagged("blockquote") if kept[0] < outline.starts[box] <= kept[-1])
    return outline.inside(box for box in quotes if "tweet" in outline.labels[box])
