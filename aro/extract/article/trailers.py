"""Whole sections that a site adds to a story: teasers, comments, notices and sign-up boxes."""

import re
from functools import cached_property

from aro.extract.article import phrases
from aro.extract.article.boilerplate import HEADINGS, is_paragraph
from aro.extract.article.outline import Outline, one_line
from aro.values import has_digit

_SUMMARY = 400  # Characters in a teaser's summary, at most.
_CARD = 6  # Blocks of a teaser or a sign-up box, at most.
_HOST = re.compile(r"(?:https?:)?(//[^/?#]+)")


class Story:
    """The `kept` blocks of an article, in order. `opening` is its first paragraph."""

    def __init__(self, outline: Outline, kept: list[int], opening: int) -> None:
        self._outline = outline
        self._kept = kept
        self._opening = opening

    def teasers_under(self, label: int) -> range:
        """A label such as "Related", with the teasers or the links after it."""
        outline, blocks = self._outline, self._outline.blocks
        if label < self._opening:
            return range(0)
        box = self._box_from(label)
        if teasers := self._teasers(box or self._under_heading(label), least=2):
            return teasers
        if box and not any(is_paragraph(outline, index) for index in box):
            return box if 5 * sum(blocks[index].is_link for index in box) >= len(box) else range(0)
        if box and self._tag(label) in HEADINGS:
            return range(0)
        end = label + 1
        while end < len(blocks) and blocks[end].is_link and self._tag(end) == self._tag(label + 1):
            card = self._box_from(end)
            end = card.stop if card and not any(is_paragraph(outline, index) for index in card) else end + 1
        return range(label, end) if end > label + 1 else range(0)

    @cached_property
    def is_news(self) -> bool:
        """Whether the text is an `<article>` or has a byline, unlike the introduction to a listing."""
        lines = map(self._line, range(max(self._opening - _CARD, 0), self._opening))
        return bool(self._article) or any(
            phrases.BYLINE.match(line) or phrases.DATE.match(line) for line in lines
        )

    def unlabelled_teasers(self) -> range:
        """The teasers that follow the box with the headline and the text."""
        outline = self._outline
        box = max((box for box in outline.tagged("h1") if outline.starts[box] < self._opening), default=0)
        if not box or self._second_paragraph is None:
            return range(0)
        while outline.ends[box] <= self._second_paragraph:
            box = outline.parents[box]
        after = range(max(outline.ends[box], outline.ends[self._article or box]), self._kept[-1] + 1)
        return self._own_teasers(after) if after and self.is_news else range(0)

    def trailer_under(self, label: int, text: str, *, keep_comments: bool) -> range:
        """The comments, notice or front-page teasers that this line introduces, if any."""
        if phrases.LATEST.match(text):
            section = self._box_from(label) or self._under_heading(label)
            return self._own_teasers(section) if self._follows_text(label) else range(0)
        notice = phrases.NOTICE.match(text)
        if not notice and (keep_comments or not phrases.DISCUSSION.match(text)):
            return range(0)
        box = self._box_from(label)
        section = box or self._under_heading(label)
        if self._tag(label) not in HEADINGS:
            # It may be a count of the comments, at the top of the box with the text.
            is_text = sum(is_paragraph(self._outline, n) for n in box) > 1 and not self._has_signed_posts(box)
            if is_text or not self._follows_text(label):
                return range(label, label + 1)
        elif has_digit(text) and self._numbered_headings <= {label}:
            return section
        if self._is_chapter(label) or self._text_end >= section.stop:
            return range(0)
        is_sure = notice and not notice["topic"]
        return section if box or is_sure or self._has_signed_posts(section) else range(0)

    def sign_up_boxes(self) -> set[int]:
        """The small boxes that ask for an email address."""
        outline, found = self._outline, set[int]()
        for form in outline.tagged("form"):
            box = outline.span(outline.parents[form])
            if (
                self._opening < box.start <= self._kept[-1]
                and len(box) <= _CARD
                and sum(is_paragraph(outline, index) for index in box) < 2
                and outline.elements[form].css_first("input[type=email]")
            ):
                found.update(box)
        return found

    def _own_teasers(self, section: range) -> range:
        """With no sure label, teasers must lead to the site's own pages. A digest or a ranking links out."""
        outline, teasers = self._outline, self._teasers(section, least=3)
        title = next((n for n in teasers if outline.blocks[n].is_link and self._is_title(n)), None)
        if title is None:
            return teasers
        link = outline.elements[outline.blocks[title].box].css_first("a[href]")
        if link is None or not (host := _HOST.match(link.attrs.sget("href"))):
            return teasers
        own = outline.elements[0].css("link[rel=canonical], nav a, header a")
        return teasers if any(host[1] in node.attrs.sget("href") for node in own) else range(0)

    def _teasers(self, section: range, least: int) -> range:
        """The start of the section, as far as each paragraph is the summary of a linked page."""
        blocks, text_box = self._outline.blocks, self._parent(self._opening)
        end, count = section.start, 0
        titles: list[int] = []
        for index in section:
            block = blocks[index]
            if self._tag(index) in HEADINGS and self._line(index).startswith("1. "):
                return range(0)  # A ranking is content, wherever it links to.
            if block.is_link:
                if self._is_title(index):
                    titles.append(index)
            elif is_paragraph(self._outline, index):
                # Among the story's own paragraphs, only a linked heading makes one a summary.
                if self._parent(index) == text_box:
                    is_summary = any(self._tag(link) in HEADINGS for link in titles)
                else:
                    is_summary = bool(titles) or self._ends_card(index, section)
                if not is_summary or len(block.text.strip()) > _SUMMARY:
                    break
                end, count, titles = index + 1, count + 1, []
        else:
            end = section.stop
        return range(section.start, end) if count >= least else range(0)

    def _is_title(self, link: int) -> bool:
        """Links such as "Buy now", or the time of a live blog's entry, name no other page."""
        line = self._line(link)
        return (self._tag(link) in HEADINGS or len(line.encode()) > 11) and not phrases.DATE.match(line)

    def _ends_card(self, index: int, section: range) -> bool:
        """Whether the paragraph is in a box with a title, and ends with a link such as "Read more"."""
        if self._outline.starts[self._parent(index)] <= section.start:
            return False
        words = (node for node in reversed(self._outline.blocks[index].nodes) if node.text().strip())
        last = next(words, None)
        return last is not None and last.parent is not None and last.parent.tag == "a"

    def _has_signed_posts(self, section: range) -> bool:
        """Whether several paragraphs each have a box of their own, that starts with a line such as a name."""
        outline = self._outline
        starts = {outline.starts[self._parent(index)] for index in section if is_paragraph(outline, index)}
        names = [n for n in starts if n > section.start and self._tag(n) not in HEADINGS]
        return sum(not is_paragraph(outline, index) for index in names) > 1

    def _is_chapter(self, label: int) -> bool:
        """In a tutorial, "Comments" may be one of several chapters, whose headings are marked up alike."""
        first, *others = self._headings_by_style.get(self._style(label)) or [label]
        if first != label:
            return first < label
        return bool(others) and self._parent_style(others[0]) == self._parent_style(label)

    def _follows_text(self, index: int) -> bool:
        """One paragraph may be just a summary or an introduction."""
        return self._second_paragraph is not None and self._second_paragraph < index

    @cached_property
    def _article(self) -> int:
        """The innermost `<article>` around the first paragraph, or else 0."""
        outline = self._outline
        return max(
            (box for box in outline.tagged("article") if self._opening in outline.span(box)), default=0
        )

    @cached_property
    def _second_paragraph(self) -> int | None:
        return next((n for n in self._kept if n > self._opening and is_paragraph(self._outline, n)), None)

    @cached_property
    def _text_end(self) -> int:
        """The last paragraph in the same box as the first."""
        box = self._parent(self._opening)
        return next(
            n for n in reversed(self._kept) if self._parent(n) == box and is_paragraph(self._outline, n)
        )

    @cached_property
    def _headings_by_style(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index in self._kept:
            if self._tag(index) in HEADINGS and not phrases.ELSEWHERE.match(self._line(index)):
                found.setdefault(self._style(index), []).append(index)
        return found

    @cached_property
    def _numbered_headings(self) -> set[int]:
        return {n for n in self._kept if self._tag(n) in HEADINGS and self._line(n)[:1].isdigit()}

    def _under_heading(self, first: int) -> range:
        """A heading and what follows it in its box, up to one of its rank or above. Empty if no heading."""
        if (tag := self._tag(first)) not in HEADINGS:
            return range(0)
        end = self._outline.ends[self._parent(first)]
        peers = HEADINGS[: HEADINGS.index(tag) + 1]
        return range(first, next((n for n in range(first + 1, end) if self._tag(n) in peers), end))

    def _box_from(self, first: int) -> range:
        """The smallest box of several blocks around `first`. Empty unless it starts there."""
        span = self._outline.span(self._parent(first))
        return span if span.start == first else range(0)

    def _parent(self, index: int) -> int:
        """The smallest box that holds the block and others."""
        outline = self._outline
        box = outline.blocks[index].box
        while box and len(outline.span(box)) == 1:
            box = outline.parents[box]
        return box

    def _line(self, index: int) -> str:
        return one_line(self._outline.blocks[index].text)

    def _tag(self, index: int) -> str:
        return self._outline.tags[self._outline.blocks[index].box]

    def _style(self, index: int) -> str:
        return self._outline.style(self._outline.blocks[index].box)

    def _parent_style(self, index: int) -> str:
        return self._outline.style(self._parent(index))
