"""The elements besides `<a href>` by which a browser gets to another page. Both trees share these rules."""

from collections.abc import Callable

from aro.html.refresh import read_refresh

NAVIGATING_TAGS = ("area", "iframe", "link", "meta", "frame")
PAGE_RELATIONS = frozenset(("next", "prev", "previous"))


def destination(tag: str | None, attribute: Callable[[str], str | None]) -> str | None:
    """The link that an element holds, as written."""
    if tag == "link":
        is_page = not PAGE_RELATIONS.isdisjoint((attribute("rel") or "").lower().split())
        return attribute("href") if is_page else None
    if tag == "meta":
        is_refresh = (attribute("http-equiv") or "").lower() == "refresh"
        return read_refresh(attribute("content") or "")[1] if is_refresh else None
    if tag in ("frame", "iframe"):
        source = attribute("src")
        return None if source in ("", "about:blank") else source
    href = attribute("href")
    return attribute("xlink:href") if href is None else href
