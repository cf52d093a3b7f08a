"""What a page says about itself."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from aro import urls
from aro.extract.byline import Byline
from aro.extract.headline import Headline, headline
from aro.extract.meta_tags import MetaTags
from aro.html.content import main_element
from aro.html.document import Document
from aro.html.text import text_of
from aro.values import Fields

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8})*(?!\w)")
_SAMPLE = 2000  # Characters of text to tell its language by.
_SURE = 0.5


class Metadata(Fields):
    """Each field is worked out when first read. Missing values are null, or an empty list."""

    noun = "the metadata"
    names = (
        *("url", "title", "description", "author", "published_date", "image", "site_name"),
        *("keywords", "categories", "canonical_url", "language"),
    )

    def __init__(self, document: Document) -> None:
        self._document = document
        self._meta_tags = MetaTags(document)

    @cached_property
    def url(self) -> str | None:
        return self._document.url or self.canonical_url

    @cached_property
    def title(self) -> str | None:
        return self._headline.text

    @cached_property
    def description(self) -> str | None:
        tags = self._meta_tags.meta("description", "og:description", "twitter:description", "dc.description")
        return _first(tags, self._meta_tags.of_work("description"))

    @cached_property
    def author(self) -> str | None:
        return self._byline.author(self.site_name)

    @cached_property
    def published_date(self) -> str | None:
        return self._byline.published(self.url, self.language)

    @cached_property
    def image(self) -> str | None:
        tags = self._meta_tags.meta("og:image", "og:image:url", "twitter:image", "twitter:image:src")
        return self._address(chain(tags, self._meta_tags.of_work("image")))

    @cached_property
    def site_name(self) -> str | None:
        meta_tags = self._meta_tags
        return _first(
            meta_tags.meta("og:site_name"),
            meta_tags.of_type("WebSite", "name"),
            meta_tags.of_work("publisher"),
            meta_tags.meta("application-name"),
        )

    @cached_property
    def keywords(self) -> list[str]:
        tags = self._meta_tags.meta("article:tag", "keywords", "news_keywords")
        lines = chain(tags, self._meta_tags.of_work("keywords"))
        return _distinct(word.strip() for line in lines for word in re.split("[,;，、]", line))

    @cached_property
    def categories(self) -> list[str]:
        meta_tags = self._meta_tags
        return _distinct(
            chain(meta_tags.meta("article:section"), meta_tags.of_work("articleSection", "category"))
        )

    @cached_property
    def canonical_url(self) -> str | None:
        links = self._document.root.css("link[rel~=canonical i]")
        return self._address(
            chain((link.attrs.sget("href") for link in links), self._meta_tags.meta("og:url"))
        )

    @cached_property
    def language(self) -> str | None:
        meta_tags = self._meta_tags
        declared = chain(
            [self._document.language or ""],
            meta_tags.meta("content-language", "og:locale", "dc.language"),
            meta_tags.of_work("inLanguage"),
        )
        tag = _first(found[0].replace("_", "-") for found in map(_LANGUAGE_TAG.match, declared) if found)
        return tag or _detected_language(text_of(main_element(self._document.root))[:_SAMPLE])

    @cached_property
    def _headline(self) -> Headline:
        return headline(self._document, self._meta_tags, self.site_name)

    @cached_property
    def _byline(self) -> Byline:
        return Byline(self._meta_tags, self._document.root, self._headline.heading)

    def _address(self, hrefs: Iterable[str]) -> str | None:
        """The first web address. With no base to resolve against, a relative one stays as it is written."""
        base = self._document.base
        for href in filter(None, map(str.strip, hrefs)):
            url = urls.resolve(href, base)
            if url and urls.is_web(url):
                return url
            if not url and not base:
                return href
        return None


def _first(*sources: Iterable[str]) -> str | None:
    return next(chain(*sources), None)


def _distinct(texts: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for text in filter(None, texts):
        spellings.setdefault(text.casefold(), text)
    return list(spellings.values())


def _detected_language(text: str) -> str | None:
    from babel.core import get_global
    from turbohtml.detect import detect_language

    found = detect_language(text)
    if found.language is None or found.confidence < _SURE:
        return None
    # The detector gives three-letter codes, but pages declare the two-letter ones where they exist.
    return str(get_global("language_aliases").get(found.language, found.language)).replace("_", "-")
