"""Whether the page shows that its product can be bought."""

import re
from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from aro.extract.product import words
from aro.extract.product.facts import IN_STOCK, OUT_OF_STOCK
from aro.extract.product.layout import BESIDE, FAR, Box, Layout
from aro.html.tags import names

_NONE_LEFT = re.compile(r"(?<![\d.,])0 \D{0,18}$")
_SENTENCE_END = re.compile(r"[.!] ")
_SIZE = re.compile(r"(?:X*[SML]|\d{1,2}(?:[.,]5)?)[ :(–-]+")
_SUBJECT = re.compile(r"([\w -]+?) (?:is|are|has|have)(?:n['’]t)? ")
_CONDITIONS = names("v-if v-else v-else-if v-show ng-if ng-show x-show")
_LONGEST_LABEL = 60


class _Remark(NamedTuple):
    """A short line that speaks of stock."""

    distance: float
    state: str
    is_marked: bool  # as the product's stock, by a class or a label


def shown_availability(layout: Layout) -> str | None:
    """By a line on stock, else by the button that buys, else by any remark or class near the heading."""
    remarks = sorted(_remarks(layout))
    stated = [remark.state for remark in remarks if remark.is_marked]
    if _can_be_bought(layout, remarks) and (not stated or IN_STOCK in stated):
        return IN_STOCK
    if stated:
        return stated[0]
    if remarks and remarks[0].distance < FAR:
        return remarks[0].state
    if any(buy_buttons(layout)) and _has_variants(layout):  # the button waits for a choice
        return IN_STOCK
    named = (box for box in layout.own_boxes(words.SOLD_OUT_NAME)[:10] if box.size and not box.is_hidden)
    is_named = any(layout.distance(box) < FAR and not _is_option(box) for box in named)
    return OUT_OF_STOCK if is_named else None


def plain_availability(layout: Layout) -> str | None:
    """What the line on stock says, if the button and all other remarks near the heading agree."""
    near = [remark for remark in _remarks(layout) if remark.distance < BESIDE]
    if not any(remark.is_marked for remark in near):
        return None
    state = IN_STOCK if _can_be_bought(layout, near) else OUT_OF_STOCK
    return state if all(remark.state == state for remark in near) else None


def casts_doubt(layout: Layout) -> bool:
    """By a disabled button or a line on stock in unknown words, or any word near by for "sold out"."""
    named = (box for box in layout.own_boxes(words.STOCK_NAME)[:10] if 5 < box.size < _LONGEST_LABEL)
    lines = [box for box in named if not re.search("[1-9]", layout.text_in(box))]  # no quantity or delay
    lines += (box for _, box in layout.own_matches(words.SOLD_OUT))
    lines += (box for box in buy_buttons(layout) if not words.BUY.search(_label(box, layout)))
    return any(layout.distance(box) < BESIDE and not box.is_hidden for box in lines)


def speaks_of_stock(layout: Layout) -> bool:
    near = (remark for remark in _remarks(layout) if remark.distance < BESIDE)
    return any(remark.is_marked or remark.state == OUT_OF_STOCK for remark in near)


def takes_orders(layout: Layout) -> bool:
    """By a button that buys, or in any language by a field for the quantity."""
    fields = (box for box in layout.boxes if box.tag in ("input", "select") and not box.is_foreign)
    quantities = (box for box in fields if words.QUANTITY_FIELD.search(box.attributes.get("name") or ""))
    return any(layout.distance(box) < 3.5 for box in chain(buy_buttons(layout), quantities))


def buy_buttons(layout: Layout) -> Iterator[Box]:
    for box in layout.boxes:
        if box.size < _LONGEST_LABEL and not (box.is_foreign or box.is_hidden) and _is_control(box):
            label = _label(box, layout)
            actions = " ".join(box.attributes.get(name) or "" for name in ("name", "onclick", "href"))
            is_named = words.BUY_NAME.search(box.names) or words.BUY_ACTION.search(actions)
            is_link = box.tag == "a" and box.link
            says_buy = words.BUY.search(label) and not (is_link and _leads_elsewhere(box, label, layout))
            if (is_named or says_buy) and not words.SOLD_OUT.search(label):
                yield box


def _leads_elsewhere(link: Box, label: str, layout: Layout) -> bool:
    """As "Buy a gift card" does, or a plain link far from the product."""
    is_plain = not words.BUTTON_NAME.search(link.names)
    return len(words.BUY.sub("", label)) > 10 or (is_plain and layout.distance(link) > FAR)


def _label(control: Box, layout: Layout) -> str:
    labels = (control.attributes.get(name) for name in ("value", "aria-label", "alt", "title"))
    return layout.text_in(control) or next(filter(None, labels), "")


def _is_control(box: Box) -> bool:
    if box.tag == "input":
        return (box.attributes.get("type") or "").lower() in ("submit", "button", "image")
    is_styled = not box.children and words.BUTTON_NAME.search(box.names) is not None
    return box.tag in ("button", "a") or box.attributes.get("role") == "button" or is_styled


def _can_be_bought(layout: Layout, remarks: list[_Remark]) -> bool:
    """A button much farther off than a "sold out" belongs to something else."""
    sold_out = [remark.distance for remark in remarks if remark.state == OUT_OF_STOCK]
    reach = max(min(sold_out) + 2, FAR) if sold_out else inf
    return any(layout.distance(box) < reach and not _is_disabled(box) for box in buy_buttons(layout))


def _has_variants(layout: Layout) -> bool:
    fields = (box for box in layout.boxes if box.tag in ("select", "input", "li") and not box.is_foreign)
    return any(layout.distance(box) < FAR and (box.tag == "select" or _is_option(box)) for box in fields)


def _is_option(box: Box) -> bool:
    """Whether it is about one variant, or is a message that a script may show."""
    return any(
        outer.tag in ("option", "label")
        or outer.attributes.get("type") == "radio"
        or not _CONDITIONS.isdisjoint(outer.attributes)
        or words.OPTION_NAME.search(outer.names)
        for outer in _close_around(box)
    )


def _close_around(box: Box) -> list[Box]:
    return [outer for outer in box.outwards(4) if outer is box or outer.size < 200]


def _is_disabled(button: Box) -> bool:
    return "disabled" in button.attributes or "disabled" in (button.attributes.get("class") or "").split()


def _remarks(layout: Layout) -> Iterator[_Remark]:
    for pattern, state in ((words.SOLD_OUT, OUT_OF_STOCK), (words.IN_STOCK, IN_STOCK)):
        for match, box in layout.own_matches(pattern):
            before, after = layout.line_around(match)
            distance = layout.distance(box)
            if state == OUT_OF_STOCK and distance < 1:  # an apology may go on for a few sentences
                after = _SENTENCE_END.split(after)[0]
            if box.is_hidden or len(before + after) > _LONGEST_LABEL or after.rstrip().endswith("?"):
                continue
            line = before + match[0] + after
            if words.NOT_THE_PRODUCT.search(before + after) and (
                state == OUT_OF_STOCK or "stock" not in line
            ):
                continue
            if words.SOME_DAY.search(before) or (state == IN_STOCK and words.SOLD_OUT.search(line)):
                continue
            if _is_option(box) or (state == OUT_OF_STOCK and _SIZE.fullmatch(before)):
                continue
            label = layout.text[max(match.start() - 25, 0) : match.start()]
            around = " ".join(outer.names for outer in _close_around(box))
            is_about_stock = words.STOCK_NAME.search(around) or words.STOCK_LABEL.search(label)
            is_marked = bool(is_about_stock) and not words.ALERT_NAME.search(around)
            is_marked |= state == OUT_OF_STOCK and any(map(_is_disabled, box.outwards(3)))
            if not is_marked and _is_about_something_else(line, box, layout):
                continue
            is_terse = len(before.rpartition(":")[2] + after) <= 16 and not (before and after.startswith(":"))
            if state == OUT_OF_STOCK or is_marked or is_terse:
                is_zero = _NONE_LEFT.search(before + match[0])
                yield _Remark(distance, OUT_OF_STOCK if is_zero else state, is_marked)
    for box in layout.boxes:
        is_own = box.tag in ("img", "input") and not (box.is_foreign or box.is_hidden)
        is_sign = is_own and (box.tag == "img" or _is_control(box))
        if is_sign and words.SOLD_OUT.fullmatch(_label(box, layout)) and not _is_option(box):
            yield _Remark(layout.distance(box), OUT_OF_STOCK, _is_disabled(box))


def _is_about_something_else(line: str, box: Box, layout: Layout) -> bool:
    """As "Gift wrapping is not available" is, or a "Coming soon" under the heading "Video"."""
    if subject := _SUBJECT.match(line):
        is_named = not set(subject[1].lower().split()).isdisjoint(layout.heading_text.lower().split())
        return not (is_named or words.THE_PRODUCT.search(subject[1]))
    heading = layout.heading_above(box)
    is_directly_under = heading is not None and not layout.text[heading.end : box.start].strip()
    return bool(heading and is_directly_under and words.OTHER_SECTION.fullmatch(layout.text_in(heading)))
