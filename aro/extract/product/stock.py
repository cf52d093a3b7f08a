"""Whether the page shows that its product can be bought."""

import re
from collections.abc import Iterator

from aro.extract.product import words
from aro.extract.product.facts import IN_STOCK, OUT_OF_STOCK
from aro.extract.product.layout import Box, Layout

_NONE_LEFT = re.compile(r"(?<![\d.,])0 \D{0,12}$")
_LONGEST_LABEL = 60
_NEAR = 4.0


def shown_availability(layout: Layout) -> str | None:
    """By a line on stock, else by the button that buys, else by any remark near the heading."""
    remarks = sorted(_remarks(layout), key=lambda remark: layout.distance(remark[0]))
    if stated := next((state for _, state, is_about_stock in remarks if is_about_stock), None):
        return stated
    if any(not _is_disabled(button) for button in buy_buttons(layout)):
        return IN_STOCK
    if remarked := next((state for box, state, _ in remarks if layout.distance(box) < _NEAR), None):
        return remarked
    return IN_STOCK if any(words.CONTACT_SELLER.search(label) for _, label in _controls(layout)) else None


def buy_buttons(layout: Layout) -> Iterator[Box]:
    for box, label in _controls(layout):
        is_named = words.BUY_NAME.search(box.names) and not words.SOLD_OUT.search(label)
        is_plain_link = box.tag == "a" and box.link and not words.BUTTON_NAME.search(box.names)
        if is_named or (words.BUY.search(label) and not (is_plain_link and layout.distance(box) > _NEAR)):
            yield box


def _controls(layout: Layout) -> Iterator[tuple[Box, str]]:
    for box in layout.boxes:
        if box.size < _LONGEST_LABEL and not (box.is_foreign or box.is_hidden) and _is_control(box):
            labels = (box.attributes.get(name) for name in ("value", "aria-label", "alt", "title"))
            yield box, layout.text_in(box) or next(filter(None, labels), "")


def _is_control(box: Box) -> bool:
    if box.tag == "input":
        return (box.attributes.get("type") or "").lower() in ("submit", "button", "image")
    is_styled = not box.children and words.BUTTON_NAME.search(box.names) is not None
    return box.tag in ("button", "a") or box.attributes.get("role") == "button" or is_styled


def _is_disabled(button: Box) -> bool:
    return "disabled" in button.attributes or "disabled" in (button.attributes.get("class") or "").split()


def _remarks(layout: Layout) -> Iterator[tuple[Box, str, bool]]:
    """Each short line that speaks of stock, and whether it is marked as the product's stock."""
    for pattern, state in ((words.SOLD_OUT, OUT_OF_STOCK), (words.IN_STOCK, IN_STOCK)):
        for match, box in layout.own_matches(pattern):
            before, after = layout.line_around(match)
            if box.is_hidden or len(before + after) > _LONGEST_LABEL or after.rstrip().endswith("?"):
                continue
            near = [outer for outer in box.outwards(4) if outer is box or outer.size < 200]
            if any(
                outer.tag in ("option", "label") or words.OPTION_NAME.search(outer.names) for outer in near
            ):
                continue
            if words.PARTLY.search(before + after) and state == OUT_OF_STOCK:
                continue
            if state == IN_STOCK and words.SOLD_OUT.search(before + match[0] + after):
                continue
            label = layout.text[max(match.start() - 25, 0) : match.start()]
            is_named = any(words.STOCK_NAME.search(outer.names) for outer in near)
            is_marked = is_named or words.STOCK_LABEL.search(label) is not None
            if state == IN_STOCK and not is_marked and len(before + after) > 12:
                continue
            yield box, OUT_OF_STOCK if _NONE_LEFT.search(before + match[0]) else state, is_marked
