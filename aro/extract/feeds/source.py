"""From a body to UTF-8, and what to say when it is the wrong kind of thing."""

import re
from codecs import BOM_UTF8

from aro.errors import AroError, shorten
from aro.html.decoding import binary_kind, decode

_DECLARATION = re.compile(r"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)[^>]*>""")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|meta|title|link|script|h1|div|p|a)[\s>]", re.I)


class OtherKind(AroError):
    """The document is no broken feed or sitemap, but something else."""


class IsPage(OtherKind):
    """It is HTML, which may lead to what was wanted."""


def as_utf8(source: bytes | str, charset: str | None, noun: str) -> bytes:
    """Feeds often claim UTF-8 when they are not, and the reverse, so the bytes settle that much."""
    if isinstance(source, str):
        return source.encode(errors="ignore").removeprefix(BOM_UTF8)
    if kind := binary_kind(source):
        raise OtherKind(f"this is {kind}, not a {noun}")
    if (
        source[:2].count(0) == 1
    ):  # UTF-16 with no BOM: the first character is ASCII, so it shows the byte order
        return source.decode("utf-16-le" if source[0] else "utf-16-be", "replace").encode()
    text = source.decode("utf-8-sig", "replace")
    if "\ufffd" not in text and not ("\x1b" in text and "\x1b$" in text):  # ISO-2022-JP is all ASCII
        return source.removeprefix(BOM_UTF8)
    faults = text.count("\ufffd")
    if faults * 2 < len(text) - len(text.encode("ascii", "ignore")) and "\0" not in text[:4]:
        return text.encode()
    declared = _DECLARATION.match(text)
    labels = (label for label in (charset, declared and declared[1]) if label and "utf" not in label.lower())
    body = source[declared.end() if declared else 0 :]
    return decode(body, next(labels, None), sniff_markup=False).encode()


def other_kind(data: bytes, noun: str) -> AroError:
    start = data.lstrip()[:1000].decode(errors="ignore")
    if not start:
        return AroError(f"the {noun} is empty")
    if (_HTML.search(start) and not start.startswith("<?xml")) or "<html" in start:
        return IsPage(f"this is an HTML page, not a {noun}")
    return OtherKind(f"this is not a {noun}: it starts {shorten(' '.join(start.split()))!r}")
