"""Bytes to text, in the order of the HTML Standard: byte-order mark, header, declaration, detector."""

import codecs
import re
from collections.abc import Iterable

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BOM_STARTS = tuple(_BOMS)
_SIGNATURES = {
    b"%PDF-": "a PDF",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"), "an image"),
    **dict.fromkeys((b"PK\x03\x04", b"\x1f\x8b\x08"), "a compressed file"),
}
_SIGNATURE_STARTS = tuple(_SIGNATURES)
_LABEL = re.compile(r"[a-z0-9_.:-]{1,40}")
_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_META = re.compile(rb"<meta\s[^<>]*charset[^<>]*>", re.IGNORECASE)
# The two usual ways to declare UTF-8.
_UTF8_META = re.compile(
    rb"""<meta\s+ (?: charset=["']? | http-equiv=["']?content-type["']?\s+content=["']text/html;\s*charset= )
    utf-8 ["'\s>]""",
    re.IGNORECASE | re.VERBOSE,
)
_PRESCAN = 1024  # The detector looks for <meta> in this many bytes.
# Where Python's codec of the same name is missing, or smaller than the web's encoding.
_ENCODERS = {
    "Big5": "big5hkscs",
    "EUC-KR": "cp949",
    "ISO-8859-8-I": "iso-8859-8",
    "Shift_JIS": "cp932",
    "replacement": "utf-8",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}


def binary_kind(body: bytes) -> str | None:
    """What a body is, if it is plainly no text."""
    if body.startswith(_SIGNATURE_STARTS):
        return next(kind for start, kind in _SIGNATURES.items() if body.startswith(start))
    return None


def decode(body: bytes, charset: str | None, *, sniff_markup: bool = True) -> str:
    """Decode as a browser would; this never fails. `<meta>` counts only with `sniff_markup`."""
    for bom, codec in _BOMS.items():
        if body.startswith(bom):
            return body[len(bom) :].decode(codec, "replace")
    return body.decode(_codec(charset or "") or _sniff(body, sniff_markup), "replace")


def as_utf8(body: bytes, charset: str | None, *, sniff_markup: bool = True) -> bytes:
    """The text of `decode` as UTF-8, without a copy if it is that already. Invalid bytes may remain."""
    if body.startswith(_BOM_STARTS):
        return decode(body, charset).encode()
    codec = _codec(charset or "") or _sniff(body, sniff_markup)
    return body if codec == "utf-8" else body.decode(codec, "replace").encode()


def page_encoding(body: bytes, charset: str | None) -> str:
    """A label for the encoding in which a page was read."""
    codec = "utf-8" if body.startswith(_BOM_STARTS) else _codec(charset or "") or _sniff(body, True)
    return codec.replace("_", "-").removeprefix("whatwg-")


def writing_encoding(labels: Iterable[str]) -> tuple[str, str]:
    """For forms and queries: the standard name of the first known encoding, and Python's codec for it."""
    from turbohtml.detect import detect

    label = next(filter(_codec, labels), "utf-8").strip(" \t\r\n\f\"'")
    # As in a form, UTF-16 in a <meta> stands for UTF-8.
    name = detect(f'<meta charset="{label}">'.encode()).encoding or "UTF-8"
    return name, _ENCODERS.get(name, name)


def _codec(label: str) -> str | None:
    """The codec for a label of the Encoding Standard. Python's own names include `hex` and `utf-7`."""
    label = label.strip(" \t\r\n\f\"'").lower()
    if label in ("utf-8", ""):
        return label or None
    if not _LABEL.fullmatch(label):
        return None

    import turbohtml.detect  # noqa: F401 (registers the whatwg-* codecs)

    try:
        return codecs.lookup(f"whatwg-{label}").name
    except LookupError:
        return None


def _sniff(body: bytes, sniff_markup: bool) -> str:
    meta = _META.search(body, 0, _PRESCAN) if sniff_markup else None
    if meta and _UTF8_META.match(meta[0]) and body.find(b"<!--", 0, meta.start()) < 0:
        return "utf-8"  # Most pages end here, and never load the detector.
    if not meta and (codec := _xml_codec(body)):
        return codec

    from turbohtml.detect import detect

    if not sniff_markup:
        body = b" " * _PRESCAN + body
    found = detect(body)
    if sniff_markup and not meta and found.encoding != "UTF-8" and (late := _META.search(body)):
        # Browsers start again when they meet a declaration beyond the prescan.
        found = detect(late[0] + body)
    return "utf-8" if found.encoding == "UTF-8" else found.codec or "utf-8"


def _xml_codec(body: bytes) -> str | None:
    declaration = _XML_DECLARATION.match(body, 0, _PRESCAN)
    codec = _codec(declaration[1].decode()) if declaration else None
    # A declaration that could be read as ASCII is wrong if it says UTF-16.
    return codec if codec and b"<?".decode(codec) == "<?" else None
