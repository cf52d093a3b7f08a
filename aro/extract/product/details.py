"""The name, brand, picture and description that a page shows."""

import re

from aro.extract.product import words
from aro.extract.product.facts import (
    Facts,
    Offer,
    amount_of,
    availability_of,
    code_of,
    filled,
    overlap,
)
from aro.extract.product.layout import FAR, NEAR, Box, Layout
from aro.html.images import image_address
from aro.html.text import text_of

_LABELLED_NAME = re.compile(r"(?: ?[:：]\s?|\n)([^\n:：|]{2,40})(?=\n|\Z| \|)")
_DECORATION = re.compile(r"(?i)logo|icon|badge|flag|sprite|rating|\.svg")


def loose_properties(layout: Layout) -> Facts:
    """Microdata properties near the heading, which pages often leave outside any item."""
    found: dict[str | None, str | None] = {}
    for box in sorted((box for box in layout.boxes if "itemprop" in box.attributes), key=layout.distance):
        if not (box.is_foreign or box.is_struck) and layout.distance(box) < NEAR:
            written = box.attributes.get("content") or box.attributes.get("href")
            is_shown = box.attributes["itemprop"] == "sku" and box.size < 42
            found.setdefault(
                box.attributes["itemprop"], layout.text_in(box) if is_shown and not written else written
            )
    price, currency = amount_of(found.get("price"), layout.language), found.get("priceCurrency")
    offer = Offer(price, currency, availability_of(found.get("availability")))
    return Facts(sku=code_of(found.get("sku")), offers=[offer] if price or offer.availability else [])


def shown_name(layout: Layout, title: str | None) -> str | None:
    """The heading, without the parts that are only for screen readers."""
    if (heading := layout.heading) is None:
        return None
    name = whole = text_of(heading.node)
    for part in heading.children:
        if part.is_hidden or words.UNSEEN_NAME.search(part.names):
            name = name.replace(text_of(part.node), "", 1).strip()
    return (name or whole) if heading.tag == "h1" or overlap(whole, title) >= 0.7 else None


def shown_brand(layout: Layout) -> str | None:
    named = (
        layout.text_in(box)
        for box in layout.own_boxes(words.BRAND_NAME)
        if 2 < box.size < 40 and layout.distance(box) < NEAR and not _holds_more(box, layout)
    )
    labelled = layout.after_label(words.BRAND_LABEL, _LABELLED_NAME, starts_line=True)
    return filled(next(labelled, None) or next(named, None))


def shown_image(layout: Layout, name: str | None) -> str | None:
    """The nearest picture, those that are described as the product first."""
    ranked = []
    for box in layout.boxes:
        if box.tag == "img" and not (box.is_foreign or box.is_hidden):
            address = image_address(box.attributes.get("src") or "", "src", box.node)
            width = box.attributes.get("width") or ""
            is_small = re.fullmatch(r"\d\d?", width) or _DECORATION.search(f"{box.names} {address}")
            if address and not (is_small or address.startswith("data:")):
                ranked.append((layout.distance(box) - 4 * overlap(box.attributes.get("alt"), name), address))
    distance, address = min(ranked, key=lambda each: each[0], default=(NEAR, ""))
    return address if distance < NEAR else None


def shown_description(layout: Layout, summary: str | None) -> str | None:
    """Captions are named as descriptions too, so the page's `summary` beats a short one."""
    shortest = 100 if summary else 25
    for box in layout.own_boxes(words.DESCRIPTION_NAME):
        is_notice = any(words.NOTICE_NAME.search(outer.names) for outer in box.outwards(4))
        is_near = layout.distance(box) < FAR + 1
        if box.size > shortest and is_near and not (is_notice or _holds_more(box, layout)):
            return text_of(box.node) or summary
    return summary


def _holds_more(box: Box, layout: Layout) -> bool:
    return box.has_price or layout.holds_heading(box)
