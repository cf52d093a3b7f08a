"""A page's main content, and what is known about it."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from aro.extract.article import structured
from aro.extract.article.markdown import as_markdown, escaped, images_alone
from aro.extract.article.outline import Passage, one_line
from aro.extract.article.selection import Selection, WholePage
from aro.extract.article.text import as_text
from aro.html.content import readable
from aro.html.document import Document
from aro.values import Fields, Value

if TYPE_CHECKING:
    from aro.extract.article.model import Model
    from aro.extract.metadata import Metadata

_EXCERPT = 200
_THIN = 400  # With less text than this, the page may be waiting for a script.


def _from_metadata(name: str) -> property:
    return property(lambda article: getattr(article._metadata, name))


class _Fallback(NamedTuple):
    text: str
    quality: float


class Article(Fields):
    """Without `main`, the content is the whole page without boilerplate. Training passes a `model`."""

    noun = "an article"
    names = (
        *("url", "title", "description", "author", "published_date", "image", "site_name", "keywords"),
        *("categories", "excerpt", "canonical_url", "language", "page_type", "extraction_quality"),
        *("fingerprint", "word_count", "char_count", "text", "markdown"),
    )

    url = _from_metadata("url")
    title = _from_metadata("title")
    description = _from_metadata("description")
    author = _from_metadata("author")
    published_date = _from_metadata("published_date")
    image = _from_metadata("image")
    site_name = _from_metadata("site_name")
    keywords = _from_metadata("keywords")
    categories = _from_metadata("categories")
    canonical_url = _from_metadata("canonical_url")
    language = _from_metadata("language")

    def __init__(
        self,
        document: Document,
        options: Mapping[str, Any],
        *,
        main: bool = True,
        model: "Model | None" = None,
    ) -> None:
        self._document = readable(document)
        self._options = options
        self._selection_type = Selection if main else WholePage
        self._model = model

    @cached_property
    def text(self) -> str:
        details = "\n".join(f"{name}: {value}" for name, value in self._details.items())
        return _joined(self._fallback.text if self._fallback else self._body(), details)

    @cached_property
    def markdown(self) -> str:
        selection, base = self._selection, self._document.base
        images = selection.images() if self._options.get("images") else []
        if self._fallback or not selection.passages:
            text = escaped(self._fallback.text) if self._fallback else ""
            body = _joined(text, images_alone([image for image, _ in images], base))
        else:
            body = as_markdown(selection.outline, selection.passages, base, images)
        return _joined(
            body, "\n".join(f"- **{name}:** {escaped(value)}" for name, value in self._details.items())
        )

    @property
    def page_type(self) -> str:
        return self._selection.page_type

    @cached_property
    def extraction_quality(self) -> float:
        return self._fallback.quality if self._fallback else round(self._selection.quality, 2)

    @cached_property
    def excerpt(self) -> str:
        """The start of the first real paragraph."""
        lines = self.text.split("\n")
        line = one_line(
            next((line for line in lines if len(line.encode()) > 80), None) or max(lines, key=len)
        )
        return line if len(line) <= _EXCERPT else re.sub(r"\s\S{0,30}$", "", line[: _EXCERPT - 1]) + "…"

    @cached_property
    def fingerprint(self) -> str:
        from aro.extract.article.fingerprint import simhash

        return simhash(self.text)

    @cached_property
    def word_count(self) -> int:
        from aro.extract.article.fingerprint import words

        return len(words(self.text))

    @property
    def char_count(self) -> int:
        return len(self.text)

    @cached_property
    def _metadata(self) -> "Metadata":
        from aro.extract.metadata import Metadata

        return Metadata(self._document)

    @cached_property
    def _selection(self) -> Selection:
        return self._selection_type(self._document, self._options, self._model)

    @cached_property
    def _shown(self) -> str:
        return as_text(self._selection.outline, self._selection.passages)

    def _body(self) -> str:
        """The text that is shown, less an article's headline if `title` has that."""
        outline, passages = self._selection.outline, self._selection.passages
        for heading in self._selection.first_headings():
            if one_line(as_text(outline, [Passage(heading)])).rstrip(" ¶#") == self.title:
                rest = [index for index in passages[0].blocks if index not in heading]
                return as_text(outline, [passages[0]._replace(blocks=rest), *passages[1:]]) or self._shown
        return self._shown

    @cached_property
    def _fallback(self) -> _Fallback | None:
        """What JSON-LD or Open Graph says, where the page shows far less. It would undo an `exclude`."""
        if self._options.get("exclude") or not self._is_thin():
            return None
        if len(body := structured.body(self._document)) > 2 * len(self._shown):
            return _Fallback(body, 0.8)
        is_blank = len(self._shown) < 12 or (
            len(self._shown) < 120
            and "JavaScript" in self._shown
            and not self._selection.outline.tagged("h1")
        )
        return _Fallback(self.description, 0.2) if is_blank and self.description else None

    def _is_thin(self) -> bool:
        """A few blocks usually settle it, and then the Markdown needs no text to be written."""
        blocks, passages = self._selection.outline.blocks, self._selection.passages
        sizes = (len(one_line(blocks[index].text)) for passage in passages for index in passage.blocks)
        return all(size <= _THIN for size in accumulate(sizes)) and len(self._shown) <= _THIN

    @cached_property
    def _details(self) -> dict[str, Value]:
        if not self._selection.is_product():
            return {}
        return structured.product_details(
            self._document, self._fallback.text if self._fallback else self._shown
        )


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
