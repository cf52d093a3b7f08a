"""Which blocks are kept: the model's choice, constrained by the markup and the options."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aro.extract.article import boilerplate, disclosures, repeats, story, threads
from aro.extract.article.markup import Markup
from aro.extract.article.outline import Passage
from aro.extract.article.reading import read
from aro.extract.json_ld import sole_product
from aro.html.document import Document, Node
from aro.html.tags import names

if TYPE_CHECKING:
    from aro.extract.article.model import Model, Prediction

NEVER_MAIN = names("nav footer dialog")
_HEADLINE_REACH = 12  # Blocks of byline and buttons that may separate a headline from its text.


class Selection:
    """The main content of a page."""

    skipped = NEVER_MAIN

    def __init__(self, document: Document, options: Mapping[str, Any], model: "Model | None" = None) -> None:
        self.outline = read(document, self.skipped, options.get("exclude", ()))
        self._markup = Markup(self.outline)
        self._document = document
        self._options = options
        self._model = model
        self._leaning = bool(options.get("precision")) - bool(options.get("recall"))

    @cached_property
    def passages(self) -> list[Passage]:
        return threads.passages(self.outline, self._kept, self._quoted)

    @cached_property
    def page_type(self) -> str:
        markup = self._markup
        if not markup.is_plain:
            return self._prediction.page_type
        if sole_product(self._document):
            return "product"
        if markup.is_thread:
            return "forum"
        if markup.has_cards:
            if sum(boilerplate.is_price(self.outline, index) for index in markup.content) > 2:
                return "collection"
            guess = self._prediction.page_type
            return guess if guess in ("collection", "documentation") else "listing"
        if self.outline.tagged("article") or not self.outline.blocks:
            return "article"
        if self.outline.tagged("pre"):
            return "documentation"
        guess = self._prediction.page_type
        return guess if guess in ("documentation", "service") else "article"

    @property
    def quality(self) -> float:
        if not self._kept:
            return 0.0
        return self._prediction.quality(self._kept, self._markup.content if self._markup.is_plain else set())

    def is_product(self) -> bool:
        if self._by_markup:
            return sole_product(self._document) is not None
        return self.page_type == "product"

    def first_headings(self) -> list[list[int]]:
        """The blocks of each heading that an article starts with, perhaps after a date or a label."""
        outline, opening = self.outline, self.passages[0].blocks[:3] if self.passages else []
        tags = ("h1",) if self._by_markup else ("h1", "h2")
        boxes = [box for box in outline.tagged(*tags) if outline.starts[box] in opening]
        return [list(outline.span(box)) for box in sorted(boxes)] if boxes and self._is_story else []

    def images(self) -> list[tuple[Node, int]]:
        """The images among the kept blocks, each with the block that it is next to."""
        outline, kept, box_of = self.outline, set(self._kept), self.outline.box_finder()
        unwanted = "footer img, aside img, img[width='1'], img[width='0']"
        if not self._options.get("keep-header"):
            unwanted += ", body > header img"
        left_out = {image.mem_id for image in outline.elements[0].css(unwanted)}
        found = []
        for image, after in outline.images:
            box = box_of(image)
            # Its caption may have been dropped.
            if outline.tags[box] == "figure" or (
                len(outline.span(box)) == 1 and outline.starts[box] not in self._markup.apart
            ):
                box = outline.parents[box]
            near = (after, after - 1, after + 1)
            beside = [index for index in near if index in kept and index in outline.span(box)]
            if (beside or not kept) and image.mem_id not in left_out:
                found.append((image, beside[0] if beside else 0))
        return found

    @property
    def _by_markup(self) -> bool:
        return self._markup.is_plain

    @cached_property
    def _prediction(self) -> "Prediction":
        from aro.extract.article.model import Prediction, shipped

        return Prediction(self._model or shipped(), self.outline, self._document)

    @property
    def _is_forum(self) -> bool:
        return self._markup.is_thread if self._by_markup else self.page_type == "forum"

    @cached_property
    def _is_story(self) -> bool:
        """A plain page is judged without the model, which would take longer than all the rest."""
        markup = self._markup
        if not self._by_markup:
            return self.page_type == "article"
        return markup.may_be_story and not (markup.is_thread or markup.has_cards or self.is_product())

    @cached_property
    def _quoted(self) -> dict[int, threads.Post]:
        """The posts that are written as quotations."""
        markup, starts = self._markup, self.outline.starts
        if self._is_forum:
            return markup.posts
        if self._options.get("comments"):
            return {box: post for box, post in markup.posts.items() if starts[box] in markup.comments}
        return {}

    @cached_property
    def _kept(self) -> list[int]:
        kept = self._chosen()
        kept = kept | disclosures.titles_of(self.outline, kept)
        if self._options.get("keep-header"):
            kept = kept | boilerplate.page_header(self.outline)
        return self._without_repeats(sorted(kept))

    def _chosen(self) -> set[int]:
        outline, markup = self.outline, self._markup
        kept = self._marked_up() if self._by_markup else self._likely()
        if self._is_forum:
            return kept - threads.trimmings(outline, markup.posts) if self._by_markup else kept
        if self._leaning >= 0 and self._is_story:
            kept = (
                kept - story.extras(outline, kept, keep_comments=bool(self._options.get("comments"))) or kept
            )
        body = kept - markup.comments
        if self._options.get("comments"):
            return body | markup.comments - threads.trimmings(outline, markup.posts)
        # Where the model finds little but comments, they are what the page is for.
        is_little = markup.comments and outline.size(body) < min(600, outline.size(kept) / 2)
        if (
            is_little
            and not self._by_markup
            and not any(boilerplate.is_paragraph(outline, index) for index in body)
        ):
            return kept
        return body or kept

    def _marked_up(self) -> set[int]:
        markup = self._markup
        if self._leaning < 0:
            return markup.unclaimed
        return markup.content - markup.links if self._leaning and not markup.has_cards else markup.content

    def _likely(self) -> set[int]:
        outline = self.outline
        likely = self._prediction.likely(self._leaning)
        kept = set(likely)
        if self.page_type == "article" and self._leaning >= 0:
            kept -= self._prediction.trailing_doubts(likely)
            if not self._options.get("images"):
                kept -= story.captions(outline, kept)
        if self.page_type == "article" and self._leaning <= 0:
            kept |= story.embedded_posts(outline, likely)
        if self.page_type == "forum" and self._leaning <= 0:
            # By its own words, a post such as "Thanks!" or a bare link looks like boilerplate.
            kept.update(self._prediction.like_most(likely))
        if self.page_type == "documentation" and self._leaning <= 0:
            # A manual has no advertisements between its paragraphs, and no line of it can be spared.
            menus = boilerplate.menus(outline)
            if gaps := set(self._prediction.body()) - kept - menus:
                kept |= gaps - self._markup.apart
            kept = kept - menus or kept
        # A listing of code, or a row of a table, is kept whole.
        for box in outline.tagged("pre", "tr") if self.page_type in ("article", "documentation") else ():
            span = outline.span(box)
            if 1 < len(span) < 200 and 2 * len(kept.intersection(span)) >= len(span):
                kept.update(span)
        reach = range(likely[0] - _HEADLINE_REACH, likely[0] + 1)
        headline = max((box for box in outline.tagged("h1") if outline.starts[box] in reach), default=0)
        if headline and not boilerplate.is_site_name(outline, headline):
            kept.update(outline.span(headline))
        return kept

    def _without_repeats(self, kept: list[int]) -> list[int]:
        texts = {index: self.outline.blocks[index].text.strip() for index in kept}
        if len(set(texts.values())) == len(kept):
            return kept
        is_patterned = self._markup.has_cards if self._by_markup else self.page_type == "documentation"
        found = repeats.paragraphs(self.outline, texts, self._quoted, short=100 if is_patterned else 30)
        if not self._by_markup and not is_patterned:
            found |= repeats.copies(self.outline, texts, self._quoted)
        return [index for index in kept if index not in found]


class WholePage(Selection):
    """All of a page but its navigation, header, footer, asides and small forms."""

    skipped = names("nav dialog panel")
    _by_markup = True

    def first_headings(self) -> list[list[int]]:
        return []

    def _chosen(self) -> set[int]:
        kept = self._markup.everything - boilerplate.declared(self.outline) or self._markup.everything
        return kept - self._markup.apart or kept if self._leaning > 0 else kept
