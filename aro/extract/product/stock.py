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
    return IN_STOCK if _invites_an_order(layout) else None


def speaks_of_stock(layout: Layout) -> bool:
    return any(
        layout.distance(box) < 2.5 and (is_marked or state == OUT_OF_STOCK)
        for box, state, is_marked in _remarks(layout)
    )


def _invites_an_order(layout: Layout) -> bool:
    """By a way to reach the seller, a field for the quantity, or a button that waits for a choice of size."""
    for match, box in layout.own_matches(words.CONTACT_SELLER):
        if not box.is_hidden and len("".join(layout.line_around(match))) < 15:
            return True
    fields = [box for box in layout.boxes if box.tag in ("input", "select") and not box.is_foreign]
    if any(buy_buttons(layout)):
        return any(box.tag == "select" or box.attributes.get("type") == "radio" for box in fields)
    for match, box in layout.own_matches(words.BUY):  # any element can be made a button
        if layout.distance(box) < _NEAR and len("".join(layout.line_around(match))) < 10:
            return True
    return any(words.QUANTITY_NAME.search(f"{box.names} {box.attributes.get('name')}") for box in fields)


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
            line = before + match[0] + after
            if words.PARTLY.search(before + after) and (state == OUT_OF_STOCK or "stock" not in line):
                continue
            if words.SOME_DAY.search(before) or (state == IN_STOCK and words.SOLD_OUT.search(line)):
                continue
            label = layout.text[max(match.start() - 25, 0) : match.start()]
            is_named = any(words.STOCK_NAME.search(outer.names) for outer in near)
            is_marked = is_named or words.STOCK_LABEL.search(label) is not None
            is_terse = len(before.rpartition(":")[2] + after) <= 16
            if state == IN_STOCK and not (is_marked or is_terse):
                continue
            yield box, OUT_OF_STOCK if _NONE_LEFT.search(before + match[0]) else state, is_marked
