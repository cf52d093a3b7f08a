"""The shape of a feed, whatever its format, and the kinds of text in it."""

import re
from html import escape, unescape
from typing import Any

from aro import urls

Feed = dict[str, Any]
Entry = dict[str, Any]

_RELATIVE_LINK = re.compile(
    r"""=(?:(?<=\shref=)|(?<=\ssrc=)|(?<=\s(?:srcset|poster)=))(?!["']?(?:https?|mailto|data):)""",
    re.IGNORECASE,
)
# Most addresses are so plain that a URL parser would give them back unchanged.
_PLAIN_URL = re.compile(r"https?://(?:[a-z0-9]++[.-])*+[a-z]++/(?:[A-Za-z0-9_/-]++|(?<!/)\.)*+")
_REFERENCE = re.compile(r"&#?\w{1,32};")


def address(href: str | None, base: str | None) -> str | None:
    """Absolute if that is possible. A `javascript:` URL gives nothing."""
    if not href or not (href := href.strip()):
        return None
    if _PLAIN_URL.fullmatch(href):
        return href
    url = urls.resolve(href, base) or (None if base or ":" in href else href)
    return None if url and url.startswith(("javascript:", "vbscript:", "data:")) else url


def enclosure(href: str | None, media_type: str | None, length: object, base: str | None) -> list[Entry]:
    size = int(str(length)) if re.fullmatch("[0-9]{1,18}", str(length)) else None
    url = address(href, base)
    return [{"url": url, "type": media_type or None, "length": size}] if url else []


def line(text: str | None) -> str | None:
    return (text and " ".join(text.split())) or None


def html_as_line(html: str) -> str | None:
    if "<" not in html:
        return line(unescape(html))
    from aro.html.document import Document
    from aro.html.text import text_of

    return text_of(Document(html).root) or None


def untyped_as_line(text: str) -> str | None:
    """RSS does not say whether a title is HTML. `Vec<T>` is not, and `<b>New</b>` is."""
    if "</" in text and "></" not in text:
        return html_as_line(text)
    if "&" in text:
        text = _REFERENCE.sub(lambda found: unescape(found[0]), text)
    return " ".join(text.split()) or None


def text_as_html(text: str) -> str:
    return escape(text, quote=False) if "<" in text or unescape(text) != text else text


def with_absolute_links(html: str | None, base: str | None) -> str | None:
    if not html or not (html := html.strip()):
        return None
    if not base or not _RELATIVE_LINK.search(html):
        return html
    from aro.html.turbo import parse_fragment

    fragment = parse_fragment(html)
    fragment.rewrite_links(lambda href: urls.resolve(href, base))
    return fragment.inner_html
