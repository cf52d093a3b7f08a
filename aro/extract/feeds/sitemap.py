"""One sitemap: a urlset, an index, a list of URLs or a feed, gzipped or not. Its content says which."""

import gzip
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import TypedDict
from xml.parsers.expat import ExpatError

from aro import urls
from aro.errors import AroError
from aro.extract.feeds.fields import address
from aro.extract.feeds.source import as_utf8, other_kind
from aro.extract.feeds.xml import Xml
from aro.extract.feeds.xml_feed import ROOTS, xml_feed
from aro.files.formats.expat import parser_for
from aro.values.dates import feed_date

MAX_BYTES = 50 * 2**20  # as the protocol says
MAX_NESTING = 100
_PIECE = 2**16


class Listed(TypedDict):
    url: str
    lastmod: str | None


class Sitemap:
    """Iterating gives its URLs one by one, and raises at the first error."""

    def __init__(self, source: bytes | str, url: str | None) -> None:
        self._url = url
        data = as_utf8(_unpacked(source), None, "sitemap")
        document = Xml(data, "sitemap")
        self.is_index = document.root == "sitemapindex"
        self.unusable = 0  # entries so far that are not web addresses
        self._entries: Iterator[tuple[str | None, str | None]]
        if self.is_index or document.root == "urlset":
            self._entries = _locations(document)
        elif document.root in ROOTS:
            entries = xml_feed(*document.tree(), url)["entries"]
            self._entries = ((entry["link"], entry["updated"] or entry["published"]) for entry in entries)
        elif re.match(rb"\s*https?://", data, re.I):
            found = re.finditer(r"\S[^\r\n]*", data.decode())
            lines = (line[0].partition("\t")[0].rstrip() for line in found)
            self._entries = ((line if "://" in line else None, None) for line in lines)
        else:
            raise other_kind(data, "sitemap")

    def __iter__(self) -> Iterator[Listed]:
        for location, lastmod in self._entries:
            url = address(location, self._url)
            if url and urls.is_web(url):
                yield {"url": urls.redact(url), "lastmod": feed_date(lastmod)}
            else:
                self.unusable += 1


def _unpacked(source: bytes | str) -> bytes | str:
    if isinstance(source, bytes) and source.startswith(b"\x1f\x8b"):
        try:
            source = gzip.GzipFile(fileobj=BytesIO(source)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise AroError("the sitemap's gzip data is damaged or truncated") from None
    if len(source) > MAX_BYTES:
        raise AroError(f"the sitemap is larger than the limit of {MAX_BYTES // 2**20} MiB")
    return source


def _locations(document: Xml) -> Iterator[tuple[str | None, str | None]]:
    """Each `loc` and `lastmod`. No tree is built, since extensions make up most of a large sitemap."""
    prefix = document.tag.removesuffix(document.root)
    loc, lastmod = f"{prefix}loc", f"{prefix}lastmod"
    found: list[tuple[str | None, str | None]] = []
    fields: dict[str, str] = {}
    texts: list[str] = []
    depth = 0

    def start(name: str, attributes: object) -> None:
        nonlocal depth
        depth += 1
        texts.clear()
        if depth > MAX_NESTING:
            raise AroError(f"the sitemap's tags are nested over {MAX_NESTING} deep")

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        if depth == 2 and name in (loc, lastmod):
            fields[name] = "".join(texts)
        elif depth == 1:
            found.append((fields.pop(loc, None), fields.pop(lastmod, None)))

    parser = parser_for(start, end, texts.append, interned=False)
    document.refuse_open_cdata()
    text = document.repaired()
    for offset in range(0, len(text), _PIECE):
        try:
            parser.Parse(text[offset : offset + _PIECE], offset + _PIECE >= len(text))
        except ExpatError as error:
            yield from found
            raise document.fault(error) from None
        yield from found
        found.clear()
