"""The parts that a page's own markup sets apart from its content."""

import re

from aro.article.outline import Outline

_SHORT = 300
_NOTE = re.compile(r"note|admonition|callout|topic")
_NAVIGATION = re.compile(r" nav(?:bar|igation|header|footer)?(?!\S)")
_NAMED = re.compile(
    r"""[\s#_-] (?: nav(?:bar|igation|header|footer)? | menu | sidebar | footer | masthead | breadcrumbs?
    | cookies? | consent | share | sharing | social | related | recommended | newsletter | subscribe | signup
    | ads? | advert\w* | promo | sponsored | popup | modal | pagination | pager | skip | copyright
    ) (?! [a-z] )""",
    re.VERBOSE | re.IGNORECASE,
)


def landmarks(outline: Outline, tag: str) -> set[int]:
    """The boxes with this tag, or with the role that stands for it."""
    return outline.tagged(tag) | {box for box, role in outline.roles.items() if role == tag}


def page_header(outline: Outline) -> set[int]:
    """The blocks of a header that is the page's, and not that of an article or a section."""
    headers = outline.inside(landmarks(outline, "header"))
    return headers and headers - outline.inside(
        landmarks(outline, "main") | outline.tagged("article", "section")
    )


def menus(outline: Outline) -> set[int]:
    """The blocks of navigation that is marked by a class instead of a `<nav>`."""
    return outline.inside(box for box in outline.named(_NAVIGATION) if _is_short(outline, box))


def declared(outline: Outline) -> set[int]:
    """The blocks of menus, headers, footers, asides and small forms. A form round a whole page is not
    small.
    """
    asides = {box for box in landmarks(outline, "aside") if not _NOTE.search(outline.labels[box])}
    footers = {
        box
        for box in landmarks(outline, "footer")
        if outline.tags[outline.parents[box]] not in ("blockquote", "figure")
    }
    forms = {box for box in outline.tagged("form") if _is_short(outline, box)}
    return outline.inside(asides | footers | forms) | menus(outline) | page_header(outline)


def _is_short(outline: Outline, box: int) -> bool:
    blocks = outline.span(box)
    if len(blocks) > _SHORT or outline.size(blocks) > _SHORT:
        return False
    return not any(outline.tags[outline.blocks[index].box] == "h1" for index in blocks)


def named(outline: Outline) -> set[int]:
    """The blocks of boxes with names such as `sidebar`. One that holds most of the page only mentions it."""
    if not (candidates := outline.named(_NAMED)):
        return set()
    sizes = outline.running_sizes()
    # An id counts only as a whole: manuals make one of each heading, such as `#shared-menu-items`.
    boxes = {
        box
        for box in candidates
        if _NAMED.search(outline.labels[box].partition("#")[0])
        or _NAMED.fullmatch(outline.labels[box].split()[-1])
        if sizes[outline.ends[box]] - sizes[outline.starts[box]] < 0.6 * sizes[-1]
    }
    return outline.inside(boxes)
