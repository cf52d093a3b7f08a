"""The parts that a page's own markup sets apart from its content."""

import re

from aro.extract.article.outline import Outline
from aro.html.tags import names
from aro.values import has_digit

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SHORT = 300
_PARAGRAPH = 80  # Bytes outside links.
_NOTE = re.compile(r"note|admonition|callout|topic")
_NAVIGATION = re.compile(r" nav(?:bar|igation|header|footer)?(?!\S)")
_NAMED = re.compile(
    r"""[\s#_-] (?: nav(?:bar|igation|header|footer)? | menu | sidebar | footer | masthead | breadcrumbs?
    | cookies? | consent | share | sharing | social | related | recommended | newsletter | subscribe | signup
    | ads? | advert\w* | promo | sponsored | popup | modal | pagination | pager | skip | copyright
    ) (?! [a-z] )""",
    re.VERBOSE | re.IGNORECASE,
)
_TAXONOMY = re.compile(r" (?:category|tag)-\S+")  # Blogs give a post a class for each of its subjects.
_SUBJECTS = names("consent cookie cookies copyright menu modal pagination sharing social")
_BRAND = re.compile(r"logo|brand|site[_-]?(?:title|name)", re.IGNORECASE)
_HOME = re.compile(r"/|(?:https?:)?//[^/?#]+/?")
_PRICE = re.compile(r"\s*(?:[A-Z]{0,3}[$£¥€₹] ?\d[\d.,^ ]*|\d[\d.,^\s]*(?:[$£¥€₹円]|[A-Z]{3}))\s*")


def is_paragraph(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    text = block.text.strip()
    return len(text.encode()) - block.linked > _PARAGRAPH and outline.tags[block.box] not in HEADINGS


def landmarks(outline: Outline, tag: str) -> set[int]:
    """The boxes with this tag, or with the role that stands for it."""
    return outline.tagged(tag) | {box for box, role in outline.roles.items() if role == tag}


def page_header(outline: Outline) -> set[int]:
    """The blocks of a header that is the page's, and not that of an article or a section."""
    headers = outline.inside(landmarks(outline, "header"))
    return headers and headers - outline.inside(
        landmarks(outline, "main") | outline.tagged("article", "section")
    )


def headline(outline: Outline) -> set[int]:
    """The blocks of the page's only `<h1>`, if that is in the page's header and is not the site's name."""
    if len(boxes := outline.tagged("h1")) != 1:
        return set()
    (box,) = boxes
    if outline.blocks[outline.starts[box]].is_link or is_site_name(outline, box):
        return set()
    return page_header(outline).intersection(outline.span(box))


def is_site_name(outline: Outline, heading: int) -> bool:
    """Whether the heading is named like a logo, or links to the home page."""
    first = outline.blocks[outline.starts[heading]]
    if _BRAND.search(outline.labels[heading] + outline.labels[outline.parents[heading]] + first.label):
        return True
    link = outline.elements[heading].css_first("a[href]") if first.linked else None
    return link is not None and _HOME.fullmatch(link.attrs.sget("href")) is not None


def menus(outline: Outline) -> set[int]:
    """The blocks of navigation that is marked by a class instead of a `<nav>`."""
    return outline.inside(box for box in outline.named(_NAVIGATION) if _is_short(outline, box))


def declared(outline: Outline) -> set[int]:
    """The blocks of menus, headers, footers, asides and small forms."""
    asides = {box for box in landmarks(outline, "aside") if not _NOTE.search(outline.labels[box])}
    footers = {
        box
        for box in landmarks(outline, "footer")
        if outline.tags[outline.parents[box]] not in ("blockquote", "figure")
    }
    forms = {
        box for box in outline.tagged("form") if _is_short(outline, box) and not _has_price(outline, box)
    }
    header = page_header(outline) - headline(outline)
    return outline.inside(asides | footers | forms) | menus(outline) | header


def _has_price(outline: Outline, form: int) -> bool:
    """A product's price and stock are often in the form that adds it to the cart."""
    return any(is_price(outline, index) for index in outline.span(form))


def is_price(outline: Outline, index: int) -> bool:
    block = outline.blocks[index]
    is_named = "price" in block.label + outline.labels[block.box]
    return bool(_PRICE.fullmatch(block.text[:40])) or (is_named and has_digit(block.text))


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
        if _NAMED.search(_TAXONOMY.sub("", outline.labels[box].partition("#")[0]))
        or _NAMED.fullmatch(outline.labels[box].split()[-1])
        if sizes[outline.ends[box]] - sizes[outline.starts[box]] < 0.6 * sizes[-1]
    }
    content = outline.inside(landmarks(outline, "main") | outline.tagged("article", "section"))
    subjects = {box for box in boxes if outline.starts[box] in content and _names_its_subject(outline, box)}
    return outline.inside(boxes - subjects)


def _names_its_subject(outline: Outline, box: int) -> bool:
    """Whether the box is about menus or cookies, say, and is not a menu or a notice of cookies."""
    classes = _TAXONOMY.sub("", outline.labels[box].partition("#")[0])
    found = {name[1:].lower() for name in _NAMED.findall(classes)}
    is_titled = outline.tags[box] == "section" and found <= _SUBJECTS.intersection(_heading(outline, box))
    if not (found == {"menu"} or (is_titled if found else has_own_slug(outline, box))):
        return False
    blocks = outline.blocks[outline.starts[box] : outline.ends[box]][:_SHORT]
    if any(outline.tags[block.box] in ("button", "form") for block in blocks):
        return False
    text = [block for block in blocks if outline.tags[block.box] not in HEADINGS]
    return 2 * sum(block.linked for block in text) < sum(len(block.text.strip()) for block in text)


def has_own_slug(outline: Outline, box: int) -> bool:
    """Whether the box's id only repeats its heading, as the ids of a manual's sections do."""
    words = _heading(outline, box)
    return bool(words) and words == _words(outline.labels[box].partition(" #")[2])


def _heading(outline: Outline, box: int) -> list[str]:
    first = outline.blocks[outline.starts[box]]
    return _words(first.text[:_SHORT]) if outline.tags[first.box] in HEADINGS else []


def _words(text: str) -> list[str]:
    """Without the numbers that sections are given."""
    return re.findall(r"[^\W\d_]+", text.lower())
