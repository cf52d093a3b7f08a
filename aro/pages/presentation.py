"""A page as Markdown, text, JSON, CSV, XML or TEI."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from msgspec import Struct

from aro.effects import HTML
from aro.errors import AroError
from aro.extract.article import Article
from aro.files.formats import Layout, format_named
from aro.html.decoding import binary_kind
from aro.html.document import Document
from aro.http.response import Response
from aro.values import json_text

EXTENSIONS = {"markdown": "md", "text": "txt", "json": "json", "csv": "csv", "xml": "xml", "tei": "xml"}
READABLE = (*HTML, "text/*", "application/json", "application/*+json", "application/xml", "application/*+xml")
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


class NothingToShow(AroError):
    """Nothing went wrong, but there is no page to show."""


class Presentation(Struct, frozen=True):
    format: str = "markdown"
    main: bool = False
    language: str | None = None
    options: dict[str, Any] = {}  # of the article
    raw_csv: bool = False

    def article(self, response: Response) -> Article:
        article = Article(document_of(response), self.options, main=self.main)
        if self.language:
            found = (article.field("language") or "").lower().replace("_", "-")
            wanted = self.language.lower().replace("_", "-")
            if found and not f"{found}-".startswith(f"{wanted}-") and not wanted.startswith(f"{found}-"):
                raise NothingToShow(f"its language is {found}, not {wanted}")
        if not article.field("text" if self.format == "text" else "markdown"):
            raise NothingToShow(
                "it holds no text", "If JavaScript builds the page, try --render or --javascript."
            )
        return article

    def piece(self, article: Article) -> str:
        """One page, to stand alone or be `joined` with others."""
        match self.format:
            case "markdown" | "text":
                return str(article.field(self.format))
            case "json":
                return json_text(article)
            case "tei":
                from aro.pages.tei import tei

                return _DECLARATION + tei(article)
        fields = {name: article.field(name) for name in article.names if name != "markdown"}
        layout = Layout(name="doc", raw=self.raw_csv)
        written = format_named(self.format).write([fields] if self.format == "csv" else fields, layout)
        return written.decode().rstrip("\r\n")

    def joined(self, pieces: Iterable[tuple[str, str]]) -> Iterator[str]:
        """The lines of one document, from each page's URL and piece."""
        root = {"xml": "docs", "tei": "teiCorpus"}.get(self.format)
        if root:
            from aro.pages.tei import CORPUS_START

            yield _DECLARATION + (CORPUS_START if self.format == "tei" else f"<{root}>")
        for index, (url, piece) in enumerate(pieces):
            if root or (self.format == "csv" and index):
                yield piece.partition("\n")[2]  # without its own declaration or header
            elif self.format == "markdown":
                yield f"<!-- {url.replace('--', '-%2D')} -->\n\n{piece}\n"
            elif self.format == "text":
                yield f"==> {url} <==\n\n{piece}\n"
            else:
                yield piece
        if root:
            yield f"</{root}>"


def document_of(response: Response) -> Document:
    """A page's document. Plain text is taken as it stands, and anything else is refused."""
    kind = binary_kind(response.content)
    if kind or "\0" in response.text[:1024].strip("\0"):
        hint = "To keep such a file, use Download in a script."
        raise NothingToShow(f"it is {kind or response.media_type or 'binary data'}, not a page", hint)
    if response.is_html:
        return response.document
    return Document(f"<pre>{escape(response.text)}</pre>", response.url or None)
