"""Which blocks are kept: the model's choice, held to what the markup and the options say."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aro.article import furniture, structured, threads
from aro.article.furniture import HEADINGS
from aro.article.outline import read
from aro.article.writing import Passage, one_line
from aro.html.document import Document, Node
from aro.html.tags import names

if TYPE_CHECKING:
    from aro.article.model import Model, Verdict

NEVER_MAIN = names("nav footer dialog")
# The model learnt from pages that templates built. One with fewer styles of box is read by its markup.
_FEW_STYLES = 20
_REPEATS_MATTER = names("dd dt h1 h2 h3 h4 h5 h6 pre td th")


class Selection:
    """The main content of a page."""

    skipped = NEVER_MAIN

    def __init__(self, document: Document, options: Mapping[str, Any], model: "Model | None" = None) -> None:
        self.outline = read(document, self.skipped, options.get("exclude", ()))
        self._document = document
        self._options = options
        self._model = model
        self._all = set(self.outline.span(0))
        self._leaning = bool(options.get("precision")) - bool(options.get("recall"))

    @cached_property
    def passages(self) -> list[Passage]:
        return threads.passages(self.outline, self.kept, self._quoted)

    @cached_property
    def kept(self) -> list[int]:
        if not self._all:
            return []
        kept = self._chosen()
        if self._options.get("keep-header"):
            kept |= furniture.page_header(self.outline)
        return self._without_repeats(sorted(kept))

    @cached_property
    def page_type(self) -> str:
        if not self._all:
            return "product" if structured.product(self._document) else "article"
        return self._plain_type() if self._is_plain else self._verdict.page_type

    def is_product(self) -> bool:
        return bool(structured.product(self._document)) if self._is_plain else self.page_type == "product"

    @property
    def quality(self) -> float:
        if not self.kept:
            return 0.0
        return self._verdict.quality(self.kept, certain=self._by_markup if self._is_plain else set())

    def images(self) -> list[tuple[Node, int]]:
        """The images among the kept blocks, each with the block that it is next to."""
        outline, kept, box_of = self.outline, set(self.kept), self.outline.box_finder()
        chrome = (
            set()
            if self._options.get("keep-header")
            else {node.mem_id for node in outline.elements[0].css("body > header img, aside img")}
        )
        apart = self._apart
        found = []
        for image, after in outline.images:
            box = box_of(image)
            if outline.tags[box] == "figure" or (
                len(outline.span(box)) == 1 and after not in apart and outline.tags[box] == "div"
            ):
                box = outline.parents[box]
            beside = [
                index
                for index in (after, after - 1, after + 1)
                if index in kept and index in outline.span(box)
            ]
            if beside and image.mem_id not in chrome and image.attrs.get("width") not in ("0", "1"):
                found.append((image, beside[0]))
        return found

    @cached_property
    def _verdict(self) -> "Verdict":
        from aro.article.model import Verdict, shipped

        return Verdict(self._model or shipped(), self.outline, self._document)

    @cached_property
    def _is_plain(self) -> bool:
        styles = set()
        for label in self.outline.labels:
            styles.add(label.partition(" #")[0])
            if len(styles) > _FEW_STYLES:
                return False
        return True

    @cached_property
    def _apart(self) -> set[int]:
        return furniture.declared(self.outline) | furniture.named(self.outline)

    @cached_property
    def _comments(self) -> set[int]:
        return threads.comment_blocks(self.outline)

    @cached_property
    def _posts(self) -> dict[int, threads.Post]:
        return threads.find_posts(self.outline)

    @cached_property
    def _is_forum(self) -> bool:
        return self._has_thread() if self._is_plain else self.page_type == "forum"

    @cached_property
    def _quoted(self) -> dict[int, threads.Post]:
        """The posts that are written as quotations."""
        if not self._all:
            return {}
        if self._is_forum:
            return self._posts
        if not self._options.get("comments"):
            return {}
        starts, area = self.outline.starts, self._comments
        return {box: post for box, post in self._posts.items() if starts[box] in area}

    def _chosen(self) -> set[int]:
        kept = set(self._by_markup) if self._is_plain else self._by_model()
        if self._is_forum:
            return (
                kept - (self._all_in_posts() - threads.said(self.outline, kept)) if self._is_plain else kept
            )
        if self._options.get("comments"):
            return kept - self._comments | threads.said(self.outline, self._comments)
        body = kept - self._comments
        return body if self._is_plain and body else body if self.outline.size(body) > 300 else kept

    def _all_in_posts(self) -> set[int]:
        return self.outline.inside(self._posts)

    @cached_property
    def _by_markup(self) -> set[int]:
        outline, blocks = self.outline, self.outline.blocks
        content = self._all - self._apart or self._all
        if self._leaning < 0:
            return content
        main = content & outline.inside(furniture.landmarks(outline, "main"))
        articles = content & outline.inside(outline.tagged("article"))
        titles = content & outline.inside(outline.tagged("h1"))
        if not main and 2 * outline.size(articles) > outline.size(content - self._comments):
            main = articles | titles
        content = main or content
        content = content - outline.inside(outline.tagged("button")) or content
        links = {
            index
            for index in content
            if blocks[index].is_link and outline.tags[blocks[index].box] not in HEADINGS
        }
        if 3 * outline.size(links) > outline.size(content):
            return content
        if self._leaning:
            return content - links
        # Links before the text and after it are a menu; those within it belong to it.
        first, last = min(content - links), max(content - links)
        if main or one_line(blocks[last].text).endswith(":") or outline.tags[blocks[last].box] in HEADINGS:
            last = len(blocks)
        return {index for index in content if first <= index <= last}

    def _by_model(self) -> set[int]:
        outline = self.outline
        likely = self._verdict.likely(self._leaning)
        kept = set(likely)
        if self.page_type == "documentation" and self._leaning <= 0:
            # A manual has no advertisements between its paragraphs, and no line of it can be spared.
            kept |= set(self._verdict.body()) - self._apart - outline.inside(outline.tagged("button"))
        for box, tag in enumerate(outline.tags):
            if (
                tag in ("pre", "tr")
                and 1 < len(span := outline.span(box)) < 200
                and (tag == "pre" or self.page_type in ("article", "documentation"))
            ):
                if 2 * len(kept.intersection(span)) >= len(span):
                    kept.update(span)
        return kept | self._headline(likely[0])

    def _headline(self, first: int) -> set[int]:
        """The `<h1>` that stands over the content."""
        outline = self.outline
        over = [box for box in outline.tagged("h1") if outline.starts[box] <= first]
        if not over or first - outline.starts[max(over)] > 12:
            return set()
        return set(outline.span(max(over)))

    def _has_thread(self) -> bool:
        outline = self.outline
        # An article with a byline is no post, however many comments it has.
        posts = [box for box in self._posts if outline.labels[box] != "article" or len(outline.span(box)) < 4]
        rest = self._all - self._apart - outline.inside([*posts, *outline.tagged(*HEADINGS)])
        beside_comments = outline.inside(
            box
            for box in posts
            if outline.starts[box] not in self._comments and outline.tags[box] != "article"
        )
        if self._comments and not beside_comments:
            rest = self._all - self._apart - self._comments - outline.inside(outline.tagged(*HEADINGS))
            return len(posts) > 1 and outline.size(rest) < 40
        return (
            len(posts) > 1
            and outline.size(rest) < outline.size(outline.inside(posts)) / 2
            and not self._has_cards()
        )

    def _has_cards(self) -> bool:
        outline = self.outline
        content = self._by_markup
        titles = [
            index
            for index in content & outline.inside(outline.tagged(*HEADINGS, "li"))
            if outline.blocks[index].is_link
        ]
        return (
            len(titles) > 2
            and len(content) < 5 * len(titles) + 3
            and outline.size(content) < 400 * len(titles)
        )

    def _plain_type(self) -> str:
        if structured.product(self._document):
            return "product"
        if self._is_forum:
            return "forum"
        guess = self._verdict.page_type
        if self._has_cards():
            return guess if guess in ("collection", "documentation") else "listing"
        if self.outline.tagged("pre") and not self.outline.tagged("article"):
            return "documentation"
        return (
            guess
            if guess in ("documentation", "service") and not self.outline.tagged("article")
            else "article"
        )

    def _without_repeats(self, kept: list[int]) -> list[int]:
        """A paragraph is said once. Code, cells, definitions and short lines may well recur."""
        outline = self.outline
        texts = [outline.blocks[index].text.strip() for index in kept]
        if len(set(texts)) == len(texts):
            return kept
        exempt = outline.inside(outline.tagged(*_REPEATS_MATTER))
        posts, seen, found = outline.nearest(self._quoted), set(), []
        shortest = 100 if self._has_cards() else 30
        for index, text, before in zip(kept, texts, ["", *texts], strict=False):
            key = posts[index], text
            is_paragraph = len(text) > shortest or (
                text == before and outline.tags[outline.blocks[index].box] == "p"
            )
            if key not in seen or index in exempt or not is_paragraph:
                found.append(index)
            seen.add(key)
        return found


class WholePage(Selection):
    """All of a page but its navigation, header, footer, asides and small forms."""

    skipped = names("nav dialog")

    @cached_property
    def _is_forum(self) -> bool:
        return self._has_thread()

    def is_product(self) -> bool:
        return structured.product(self._document) is not None

    def _chosen(self) -> set[int]:
        kept = self._all - furniture.declared(self.outline) or self._all
        return kept - furniture.named(self.outline) or kept if self._leaning > 0 else kept
