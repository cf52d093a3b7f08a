"""Tells a page that is empty until its scripts have run."""

import re

_MAX_LINKS = 2
_MAX_TEXT = 80
# Every branch ends at the end of the text, if no sooner, so nothing is scanned twice.
_TOKEN = re.compile(
    r"<(?P<unseen>script|style|noscript|template|title|svg)\b(?P<attributes>[^>]*).*?(?:</(?P=unseen)\s*>|\Z)"
    r"|<!--.*?(?:-->|\Z)"
    r"|<(?P<tag>[\w-]*)[^>]*>?"
    r"|(?P<text>[^<]+)",
    re.I | re.S,
)
_CONTENT = frozenset(
    {"img", "video", "audio", "canvas", "iframe", "frame", "embed", "object", "form", "input"}
)
_EMPTY_ROOT = re.compile(
    r"""<(?:div|main)\s[^<>]{0,200}?\bid=["']?_*(?:app|root|next|nuxt)\b[^<>]{0,200}>\s*</""", re.I
)
_PLACEHOLDER = re.compile(r"\bloading\b|\b(?:enable|requires?|needs?) javascript", re.I)


def looks_like_shell(html: str | bytes) -> bool:
    """Whether a page has scripts, and next to no visible text or links. Bytes are UTF-8."""
    source = html.encode(errors="replace") if isinstance(html, str) else html
    # Most pages are settled here. Their links are thickest past the middle, far from a long <head>.
    first = source.find(b"<a ", len(source) // 2)
    if (first >= 0 and source.find(b"<a ", first + 3) >= 0) or b"<script" not in source:
        return False
    text = source.decode(errors="replace")
    scripted, links, visible = False, 0, ""
    for token in _TOKEN.finditer(text):
        tag = (token["tag"] or "").lower()
        links += tag == "a"
        if token["unseen"] == "script" and "json" not in token["attributes"].replace(".json", ""):
            scripted = True
        elif words := (token["text"] or "").strip():
            visible += f"{words} "
        if tag in _CONTENT or links > _MAX_LINKS or len(visible) > _MAX_TEXT:
            return False
    # A few words are a small page, unless they say "loading" or are beside an app's empty root element.
    return scripted and bool(
        not (visible or links) or _PLACEHOLDER.search(visible) or _EMPTY_ROOT.search(text)
    )
