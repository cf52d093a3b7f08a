"""What a page's markup says about how an element is shown. Style sheets are not read."""

import re

from aro.html.document import Node, previous_element
from aro.html.tags import names

MAY_HIDE = "[style], [hidden], dialog"
FOR_SCREEN_READERS = names("sr-only screen-reader-text visually-hidden visuallyhidden")
_OPENER = ":is(button, [role=button], [aria-controls], [aria-expanded]):not([aria-haspopup])"
_LINKS_MEASURED = 10
_TITLES = names("h2 h3 h4 h5 h6 dt")
_STRUCK = names("del s strike")
_IMPORTANT = re.compile(r"!\s*important\s*$")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
# React sends parts of a page hidden, and then moves them into place.
STREAMED_ID = re.compile(r"S:[0-9a-f]+")


def may_be_hidden(attributes: dict[str, str | None]) -> bool:
    """A quick test before `is_hidden` and `is_invisible`, for any element but a `<dialog>`."""
    style = (attributes.get("style") or "").lower()
    return "hidden" in attributes or "none" in style or "hidden" in style or "collapse" in style


def is_hidden(element: Node) -> bool:
    attributes = element.attrs
    is_closed = element.tag == "dialog" and "open" not in attributes
    if element.tag in ("html", "body") or STREAMED_ID.fullmatch(attributes.sget("id")):
        return False  # hidden only while the page loads
    style = _inline_style(element)
    if "display" not in style and (is_closed or "hidden" in attributes):
        return attributes.sget("hidden").lower() != "until-found"
    return style.get("display") == "none" or style.get("content-visibility") == "hidden"


def is_closed_answer(element: Node) -> bool:
    """Whether a hidden element is opened by the question or title just before it, and is no menu."""
    before = previous_element(element)
    if before is None or (control := before.css_first(_OPENER)) is None:
        return False
    if control.text().rstrip().endswith(("?", "？", "؟")):
        return True
    is_named = "id" in element.attrs and control.attrs.get("aria-controls") == element.attrs.sget("id")
    is_accordion = before.tag in _TITLES and "aria-expanded" in control.attrs
    return (is_named or is_accordion) and not _is_menu(element)


def _is_menu(element: Node) -> bool:
    """It has fields, or a list of links that make up a third of its text. An answer may have a few too."""
    if element.css_first("input, select") is not None:
        return True
    links = element.css("li > a")
    linked = sum(len(link.text(strip=True)) for link in links[:_LINKS_MEASURED])
    return len(links) > _LINKS_MEASURED or (bool(links) and 3 * linked >= len(element.text(strip=True)))


def is_invisible(element: Node, inherited: bool) -> bool:
    """Unlike `display`, `visibility` can be turned on again further in."""
    visibility = _inline_style(element).get("visibility") if element.tag not in ("html", "body") else None
    return visibility in ("hidden", "collapse") or (inherited and visibility != "visible")


def is_struck(element: Node) -> bool:
    style = _inline_style(element)
    decoration = style.get("text-decoration-line") or style.get("text-decoration", "")
    return element.tag in _STRUCK or "line-through" in decoration


def _inline_style(element: Node) -> dict[str, str]:
    source = element.attrs.sget("style").lower()
    if "display" not in source and "visibility" not in source and "decoration" not in source:
        return {}  # most styles set nothing that this module reads
    usual: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _COMMENT.sub(" ", source).split(";"):
        name, _, written = declaration.partition(":")
        value, is_important = _IMPORTANT.subn("", written)
        if value := value.strip():
            (important if is_important else usual)[name.strip()] = value
    return usual | important
