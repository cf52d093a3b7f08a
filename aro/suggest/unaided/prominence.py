"""How near each element is to what its page is about."""

from aro.html.tags import names
from aro.suggest.unaided.boxes import Box, page_title

SHOWN = 0.35  # the weight above which a box is content, and not a menu or the like

_LANDMARKS = {"nav": 0.05, "footer": 0.05, "aside": 0.25, "dialog": 0.05, "header": 0.15}
_ROLES = names("navigation menu menubar banner contentinfo dialog tablist listbox")
_CHROME = names(
    """nav navbar navigation menu megamenu submenu mega dropdown footer breadcrumb breadcrumbs cookie
    cookies consent modal drawer popup minicart pagination social"""
)
_FILTERS = names("facet facets filter filters refinement refinements")
_SIDE = names(
    """sidebar archives related recommended recommendations similar upsell recently viewed popular trending
    faq faqs accordion testimonials reviews comments header"""
)
_CAROUSELS = names("carousel slider swiper slick splide")


def weigh(boxes: list[Box]) -> None:
    """Gives each box its weight, from 1 in the page's main part down to nearly 0 in its menus."""
    page = boxes[0]
    main = next((box for box in boxes if box.tag == "main" and box.size > page.size / 10), None)
    title = page_title(boxes)
    for box in boxes[1:]:
        assert box.parent
        own = 1.0
        # A wrapper of the whole page often has a class such as `sidebar-left`.
        is_part = box.size < 0.7 * page.size or (box.tag in ("nav", "footer") and not box.headings)
        if box.children and is_part and not (main and box.holds(main)):
            if box.tag in _LANDMARKS:
                own = _LANDMARKS[box.tag]
            elif box.node.attrs.get("role") in _ROLES:
                own = 0.1
            elif (
                box.tag != "table"
                and not (title and box.holds(title))
                and not (main and box.size > 0.6 * main.size and main.holds(box))
            ):
                own = _by_name(box, is_in_main=bool(main and main.holds(box)))
        box.weight = min(box.parent.weight, own, 0.3 if box.hidden else 1)
    for box in boxes:
        if main and not main.holds(box):
            box.weight *= 0.4
        if title and box.end < title.index < len(boxes) * 0.7:
            box.weight *= 0.5


def _by_name(box: Box, *, is_in_main: bool) -> float:
    """What is called `filter` may hold the results too, and a carousel may be a shop's only shelf."""
    has_goods = min(box.images, box.prices, box.links) > 2
    has_cards = has_goods or min(box.images, box.headings, box.links) > 3
    # The parts of a widget repeat its name, and it was judged whole.
    words = box.words - box.parent.words if box.parent and box.parent.weight < 1 else box.words
    if words & _CHROME:
        return 0.6 if is_in_main and (has_goods or min(box.images, box.links, box.texts) > 3) else 0.15
    if words & _FILTERS and not has_cards:
        return 0.15
    if words & _SIDE:
        return 0.45
    return 1 if not words & _CAROUSELS else 0.6 if has_goods else 0.45
