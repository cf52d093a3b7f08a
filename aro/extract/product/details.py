"""The codes, brand, picture and description that a page shows."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from aro.extract.product import words
from aro.extract.product.facts import Facts, Offer, amount_of, availability_of, filled, gtin_of, overlap
from aro.extract.product.layout import Layout
from aro.html.images import image_address
from aro.html.text import text_of

# It has a digit or is in capitals, and is no decimal number.
_CODE = (
    r"(?!\d+\.\d\d?\b(?!\.))(?=[\w./-]{0,30}\d|[A-Z]+-[A-Z])"
    r"[A-Za-z0-9][A-Za-z0-9_./-]{1,38}[A-Za-z0-9](?![\w%]|[.,]\d)"
)
_LABELLED_CODE = re.compile(rf"\.?(?: [^\W\d]{{2,12}}(?= ?[:\n]))?[\s:：#№.]{{1,6}}({_CODE})|(?<=#)({_CODE})")
# A code that has spaces in it, or only capitals, has to fill the rest of its line.
_LABELLED_LINE = re.compile(r"\.? ?[:：]\s?([A-Z]{4,20}|[A-Z\d]{1,8}(?: (?:\d[A-Z\d-]{1,9})){1,3})(?=\n|\Z)")
_LABELLED_GTIN = re.compile(r"[\s:：#]{1,6}(\d[\d-]{6,16}\d)")
_LABELLED_NAME = re.compile(r"(?: ?[:：]\s?|\n)([^\n:：|]{2,40})(?=\n|\Z| \|)")
_NUMBER_IN_ADDRESS = re.compile(r"(?<!\d)\d{5,}")
_DECORATION = re.compile(r"(?i)logo|icon|badge|flag|sprite|rating|\.svg")
_NEAR = 3.0


def loose_properties(layout: Layout, language: str | None) -> Facts:
    """Microdata properties near the heading, which pages often leave outside any item."""
    found: dict[str | None, str | None] = {}
    for box in sorted((box for box in layout.boxes if "itemprop" in box.attributes), key=layout.distance):
        if not (box.is_foreign or box.is_struck) and layout.distance(box) < _NEAR:
            written = box.attributes.get("content") or box.attributes.get("href")
            is_shown = box.attributes["itemprop"] == "sku" and box.size < 42
            found.setdefault(
                box.attributes["itemprop"], layout.text_in(box) if is_shown and not written else written
            )
    price, currency = amount_of(found.get("price"), language), found.get("priceCurrency")
    offer = Offer(price, currency, availability_of(found.get("availability")))
    return Facts(sku=filled(found.get("sku")), offers=[offer] if price or offer.availability else [])


def labelled_sku(layout: Layout) -> str | None:
    codes = _after(layout, words.SKU_LABEL, _LABELLED_LINE, _LABELLED_CODE)
    named = (layout.text_in(box) for box in layout.own_boxes(words.SKU_NAME) if box.size < 42)
    return next(filter(filled, codes), None) or next(
        (text for text in named if re.fullmatch(_CODE, text)), None
    )


def sku_in_markup(layout: Layout) -> str | None:
    """From `data-sku` or a form's field, as shops mark the product for their own scripts."""
    found: dict[str, float] = {}
    for box in (box for box in layout.boxes if not box.is_foreign):
        named = [*box.attributes.items(), (box.attributes.get("name") or "", box.attributes.get("value"))]
        for name, value in named:
            if value and words.SKU_FIELD.fullmatch(name) and re.fullmatch(_CODE, value):
                found[value] = min(layout.distance(box), found.get(value, _NEAR))
    near = [code for code, distance in found.items() if distance < _NEAR]
    return near[0] if len(near) == 1 else None  # several are those of variants


def part_number(layout: Layout) -> str | None:
    return next(_after(layout, words.PART_LABEL, _LABELLED_CODE, starts_line=True), None)


def listing_number(layout: Layout, addresses: list[str]) -> str | None:
    """A long number in the page's address, if the page uses it for the product too."""
    parts = (urlsplit(address) for address in addresses)
    numbers: list[str] = [
        number for part in parts for number in _NUMBER_IN_ADDRESS.findall(f"{part.path}?{part.query}")
    ]
    for number in numbers[::-1][:5]:
        if any(layout.own_matches(re.compile(rf"(?<![\w.,/-]){number}(?![\w/-])"))):
            return number
        in_picture = re.compile(rf"(?<!\d){number}(?!\d)").search
        for box in layout.boxes:
            values = box.attributes.values()
            if not box.is_foreign and (number in values or in_picture(box.attributes.get("src") or "")):
                return number
    return None


def labelled_gtin(layout: Layout) -> str | None:
    return next(filter(None, map(gtin_of, _after(layout, words.GTIN_LABEL, _LABELLED_GTIN))), None)


def shown_brand(layout: Layout) -> str | None:
    named = (
        layout.text_in(box)
        for box in layout.own_boxes(words.BRAND_NAME)
        if 2 < box.size < 40 and layout.distance(box) < _NEAR
    )
    labelled = _after(layout, words.BRAND_LABEL, _LABELLED_NAME, starts_line=True)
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
    distance, address = min(ranked, key=lambda each: each[0], default=(_NEAR, ""))
    return address if distance < _NEAR else None


def shown_description(layout: Layout) -> str | None:
    for box in layout.own_boxes(words.DESCRIPTION_NAME):
        holds_more = box.has_price or (layout.heading is not None and box.holds(layout.heading))
        if box.size > 25 and not holds_more:
            return text_of(box.node) or None
    return None


def _after(
    layout: Layout, label: re.Pattern[str], *values: re.Pattern[str], starts_line: bool = False
) -> Iterator[str]:
    """The values that follow a label, the nearest to the heading first."""
    found = []
    for match, box in layout.own_matches(label):
        before = layout.line_around(match, 20)[0]
        if (starts_line and before) or words.NOT_THIS_CODE.search(before[-14:]):
            continue
        after = next(filter(None, (value.match(layout.text, match.end()) for value in values)), None)
        if after and not (starts_line and _is_menu(box.link, after)):
            found.append((layout.distance(box) + box.is_hidden, (after[1] or after[2]).strip()))
    return (text for _, text in sorted(found, key=lambda each: each[0]))


def _is_menu(link: str | None, after: re.Match[str]) -> bool:
    return link is not None and after[0].startswith("\n")
