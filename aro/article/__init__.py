"""A page's main content, and what is known about it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from aro.article.fingerprint import simhash, words
from aro.article.outline import Outline
from aro.article.writing import Passage, as_markdown, as_text
from aro.html.document import Document
from aro.values import Fields, Value

_METADATA = (
    "url",
    "title",
    "description",
    "author",
    "published_date",
    "image",
    "site_name",
    "keywords",
    "categories",
    "canonical_url",
    "language",
)


class Article(Fields):
    noun = "an article"
    names = (
        *_METADATA[:9],
        "excerpt",
        *_METADATA[9:],
        "page_type",
        "extraction_quality",
        "fingerprint",
        "word_count",
        "char_count",
        "text",
        "markdown",
    )
    page_type = "article"
    extraction_quality = 0.5

    def __init__(self, document: Document, options: Mapping[str, Any], *, main: bool = True) -> None:
        self._document = document
        self._outline = Outline(
            document.root, frozenset({"nav", "footer", "aside", "header", "hidden", "noscript"})
        )
        self._passages = [Passage(list(self._outline.span(0)))] if self._outline.blocks else []

    def __getattr__(self, name: str) -> Value:
        if name not in _METADATA:
            raise AttributeError(name)
        from aro.html.metadata import Metadata

        return getattr(Metadata(self._document), name)

    @cached_property
    def text(self) -> str:
        return as_text(self._outline, self._passages)

    @cached_property
    def markdown(self) -> str:
        return as_markdown(self._outline, self._passages, self._document.base, [])

    excerpt = property(lambda self: self.text[:200])
    fingerprint = property(lambda self: simhash(self.text))
    word_count = property(lambda self: len(words(self.text)))
    char_count = property(lambda self: len(self.text))
