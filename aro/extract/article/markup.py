"""What a page's markup says by itself, with no model: enough to read a plain page."""

from functools import cached_property

from aro.extract.article import boilerplate, story, threads
from aro.extract.article.boilerplate import HEADINGS, is_paragraph
from aro.extract.article.outline import Block, Outline, one_line
from aro.extract.article.phrases import COPYRIGHT

_FEW_STYLES = 20
_LONG = 1000


class Markup:
    """Sets of numbers are sets of blocks."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.everything = set(outline.span(0))

    @cached_property
    def is_plain(self) -> bool:
        """The model learnt from pages that templates built, which have many more styles of box."""
        outline, styles, most = self._outline, set(), _FEW_STYLES
        if not outline.images and not outline.unread:
            most *= 2  # No logo, menu, footer or pop-up: a document, whose styles are those of its text.
        elif len(outline.images) > 1 and outline.prose(_LONG) > _LONG:
            most //= 2
        for box in range(len(outline.labels)):
            styles.add(outline.style(box))
            if len(styles) > most:
                return False
        return True

    @cached_property
    def apart(self) -> set[int]:
        return boilerplate.declared(self._outline) | boilerplate.named(self._outline) | self._within("button")

    @cached_property
    def comments(self) -> set[int]:
        return threads.comment_blocks(self._outline)

    @cached_property
    def posts(self) -> dict[int, threads.Post]:
        return threads.find_posts(self._outline)

    @cached_property
    def unclaimed(self) -> set[int]:
        return self.everything - self.apart or self.everything

    @cached_property
    def links(self) -> set[int]:
        """The blocks that are little but a link, headings and sentences aside."""
        blocks = self._outline.blocks
        linked = {index for index in self.unclaimed if blocks[index].is_link} - self._within(*HEADINGS)
        return {index for index in linked if not _is_sentence(blocks[index])}

    @cached_property
    def content(self) -> set[int]:
        """The article with the headline; else `<main>`; else the articles, if most of the page; else all."""
        outline = self._outline
        if self._headed_article:
            return self._headed_article
        if main := self.unclaimed & outline.inside(boilerplate.landmarks(outline, "main")):
            return main | self.unclaimed & boilerplate.headline(outline)
        articles = self.unclaimed & self._within("article") - self.comments
        if 2 * outline.size(articles) > outline.size(self.unclaimed - self.comments):
            headlines = self.unclaimed & self._within("h1")
            introduction = range(min(headlines, default=min(articles)), min(articles))
            return articles | headlines | self.unclaimed.intersection(introduction) - self.links
        return self._between_menus()

    def _between_menus(self) -> set[int]:
        """Links before the text are a menu, and so are those after it unless it leads up to them."""
        outline, blocks = self._outline, self.unclaimed
        headline = min(blocks & self._within("h1"), default=0)
        top = {index for index in blocks if index < headline}
        if 2 * len(top & self.links) > len(top) and not any(is_paragraph(outline, index) for index in top):
            blocks = blocks - top
        if 3 * outline.size(blocks & self.links) >= outline.size(blocks):
            return blocks
        text = sorted(blocks - self.links)
        if (
            len(text) > 1
            and text[-1] - 1 in self.links
            and COPYRIGHT.search(outline.blocks[text[-1]].text[:40])
        ):
            text.pop()
        first, last = text[0], text[-1]
        if one_line(outline.blocks[last].text).endswith(":") or last in self._within(*HEADINGS):
            last = len(outline.blocks)
        return blocks & outline.inside(self.posts) | {index for index in blocks if first <= index <= last}

    @cached_property
    def _headed_article(self) -> set[int]:
        """The `<article>` with the page's only `<h1>` and some text, unless posts or entries follow it."""
        outline, articles = self._outline, self._outline.tagged("article")
        if not articles or len(headlines := outline.tagged("h1")) != 1:
            return set()
        box = outline.enclosing(articles)[min(headlines)]
        blocks = self.unclaimed.intersection(outline.span(box)) if box else set()
        has_replies = any(outline.starts[post] not in self.comments for post in self.posts.keys() - {box})
        if has_replies or not any(is_paragraph(outline, index) for index in blocks):
            return set()
        return set() if sum(map(self._is_entry, articles - {box})) > 2 else blocks

    def _is_entry(self, article: int) -> bool:
        """Whether it is like an entry of a live blog. A teaser has a link, and a comment is marked as one."""
        span = self._outline.span(article)
        is_free = span.start in self.unclaimed and span.start not in self.comments
        return is_free and not any(self._outline.blocks[index].linked for index in span)

    @property
    def may_be_story(self) -> bool:
        """Whether the page has a headline and no code."""
        return bool(self._outline.tagged("h1")) and not self._outline.tagged("pre")

    @cached_property
    def is_thread(self) -> bool:
        """Whether the page is mostly posts. An article is no post, however many comments it has."""
        outline, posts = self._outline, self.posts
        if len(posts) < 2:
            return False
        text = self.unclaimed - self._within(*HEADINGS)
        openers = [box for box in posts if outline.starts[box] not in self.comments]
        if self.comments and all(outline.tags[box] == "article" for box in openers):
            return outline.size(text - self.comments) < 40
        in_posts = outline.inside(posts)
        return 2 * outline.size(text - in_posts) < outline.size(in_posts) and not self.has_cards

    @cached_property
    def has_cards(self) -> bool:
        """Whether the content is a run of linked titles, with a few lines to each."""
        outline, content = self._outline, self.content - self.comments
        titles = {index for index in content & self._within(*HEADINGS, "li") if outline.blocks[index].is_link}
        if len(titles) > 2 and self.may_be_story:
            content -= story.extras(outline, content)
        count = len(titles & content)
        return count > 2 and len(content) < 5 * count + 3 and outline.size(content) < 400 * count

    def _within(self, *tags: str) -> set[int]:
        return self._outline.inside(self._outline.tagged(*tags))


def _is_sentence(block: Block) -> bool:
    """Such as "See A and B.", which has words and a full stop of its own."""
    text = one_line(block.text)
    return text.endswith(".") and not text.endswith("..") and len(text) > block.linked + 4
