"""The trees of one page. Each is built when it is first needed, and only once."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aro.html.document import Document
    from aro.html.markdown import MarkdownPage


class ParsedPage:
    """Selectors need Lexbor's tree, and Markdown needs turbohtml's. Either can list the page's links."""

    __slots__ = ("_document", "_html", "_is_xml", "_markdown", "_url")

    def __init__(self, html: bytes, url: str | None, *, is_xml: bool = False) -> None:
        """`html` is UTF-8."""
        self._html, self._url, self._is_xml = html, url, is_xml
        self._document: Document | None = None
        self._markdown: MarkdownPage | None = None

    @property
    def document(self) -> "Document":
        if self._document is None:
            import aro.html.document

            self._document = aro.html.document.Document(self._html, self._url, xml=self._is_xml)
        return self._document

    @property
    def markdown(self) -> "MarkdownPage":
        if self._markdown is None:
            import aro.html.markdown

            self._markdown = aro.html.markdown.MarkdownPage(self._html.decode(errors="replace"), self._url)
        return self._markdown

    def any_tree(self, *, prefer_markdown: bool = False) -> "Document | MarkdownPage":
        """For `hrefs` and `base`: a tree that exists already, else the preferred one."""
        return self._document or self._markdown or (self.markdown if prefer_markdown else self.document)
