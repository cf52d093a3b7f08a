"""What a page's markup says by itself, with no model: enough to read a plain page."""

from functools import cached_property

from aro.extract.article import boilerplate, story, threads
from aro.extract.article.boilerplate import HEADINGS
from aro.extract.article.outline import Block, Outline, one_line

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
        styles = set()
        is_illustrated = len(self._outline.images) > 1 and self._outline.prose(_LONG) > _LONG
        most = _FEW_STYLES // 2 if is_illustrated else _FEW_STYLES
        for label in self._outline.labels:
            styles.add(label.partition(" #")[0])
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
            return articles | self.unclaimed & self._within("h1")
        if 3 * outline.size(self.links) >= outline.size(self.unclaimed):
            return self.unclaimed
        # Links before the text are a menu, and so are those after it unless it leads up to them.
        first, last = min(self.unclaimed - self.links), max(self.unclaimed - self.links)
        if one_line(outline.blocks[last].text).endswith(":") or last in self._within(*HEADINGS):
            last = len(outline.blocks)
        in_posts = self.unclaimed & outline.inside(self.posts)
        return in_posts | {index for index in self.unclaimed if first <= index <= last}

    @cached_property
    def _headed_article(self) -> set[int]:
        """The `<article>` that holds the page's only `<h1>` and some text, unless that opens a thread."""
        outline, articles = self._outline, self._outline.tagged("article")
        if not articles or len(headlines := outline.tagged("h1")) != 1:
            return set()
        box = outline.enclosing(articles)[min(headlines)]
        blocks = self.unclaimed.intersection(outline.span(box)) if box else set()
        has_replies = any(outline.starts[post] not in self.comments for post in self.posts.keys() - {box})
        return blocks if not has_replies and any(story.is_paragraph(outline, n) for n in blocks) else set()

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
        if self.may_be_story:
            content -= story.extras(outline, content)
        titles = sum(outline.blocks[index].is_link for index in content & self._within(*HEADINGS, "li"))
        return titles > 2 and len(content) < 5 * titles + 3 and outline.size(content) < 400 * titles

    def _within(self, *tags: str) -> set[int]:
        return self._outline.inside(self._outline.tagged(*tags))


def _is_sentence(block: Block) -> bool:
    """Such as "See A and B.", which has words and a full stop of its own."""
    text = one_line(block.text)
    return text.endswith(".") and not text.endswith("..") and len(text) > block.linked + 4
