"""What a page says about itself."""

from functools import cached_property

from aro import urls
from aro.html.document import Document
from aro.values import Fields


class Metadata(Fields):
    """Each field is worked out when it is first read. It is null, or an empty list, if the page does not
    say.
    """

    noun = "the metadata"
    names = (
        *("url", "title", "description", "author", "published_date", "image", "site_name"),
        *("keywords", "categories", "canonical_url", "language"),
    )

    def __init__(self, document: Document) -> None:
        self.document = document

    def _meta(self, name: str) -> str | None:
        tag = self.document.root.css_first(f"meta[name='{name}' i], meta[property='{name}' i]")
        return (tag and tag.attrs.sget("content").strip()) or None

    @cached_property
    def url(self) -> str | None:
        return self.document.url or self.canonical_url

    @cached_property
    def title(self) -> str | None:
        return self._meta("og:title") or self.document.title or None

    @cached_property
    def description(self) -> str | None:
        return self._meta("description")

    @cached_property
    def author(self) -> str | None:
        return self._meta("author")

    @cached_property
    def published_date(self) -> str | None:
        return self._meta("article:published_time")

    @cached_property
    def image(self) -> str | None:
        href = self._meta("og:image")
        return href and urls.resolve(href, self.document.base)

    @cached_property
    def site_name(self) -> str | None:
        return self._meta("og:site_name")

    @cached_property
    def keywords(self) -> list[str]:
        return [word.strip() for word in (self._meta("keywords") or "").split(",") if word.strip()]

    @cached_property
    def categories(self) -> list[str]:
        return list(filter(None, [self._meta("article:section")]))

    @cached_property
    def canonical_url(self) -> str | None:
        link = self.document.root.css_first("link[rel~=canonical i][href]")
        return link and urls.resolve(link.attrs.sget("href"), self.document.base)

    @cached_property
    def language(self) -> str | None:
        return self.document.language
