"""The codes that a page gives its product: after a label, in its markup, or in its address."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit

from aro.extract.product import words
from aro.extract.product.facts import code_of, filled, gtin_of, words_of
from aro.extract.product.layout import NEAR, Box, Layout

_CAPITAL = r"[A-ZΑ-ΩЀ-Я\d]"
_CHARACTER = r"[A-Za-zΑ-ΩЀ-џ\d]"
_MEASURE = r"\d{1,3}(?:\.\d\d?|[a-z]{1,3}|[GT]B)\b(?![./-]\w)|\d\d?[./]\d\d?[./]20\d\d\b"
# It has a digit or is in capitals, and is no price, size or date.
_CODE = (
    rf"(?!{_MEASURE})(?=[\w./-]{{0,30}}\d|[A-Z]+-[A-Z])"
    rf"{_CHARACTER}(?:{_CHARACTER}|[_./-]){{1,38}}{_CHARACTER}(?![\w%]|[.,]\d)"
)
_SLUG = r"[a-z]+(?:[-_][a-z]+)+"
_GAP = r"[\s:：#№.ª\u200e\u200f]"
_LABELLED_CODE = re.compile(
    rf"\.?(?: [^\W\d]{{2,12}}(?= ?[:\n]))?(?: [-–])?(?:{_GAP}{{1,8}}|(?<=[#№]))({_CODE})"
)
# A code that has spaces in it, is short or has no digit has to fill the rest of its line.
_LABELLED_LINE = re.compile(
    rf"(?:\.? ?[:：]\s?|\s(?=.{{0,20}}\d\d))(?!.{{0,30}}\b(?:EAN|UPC|ISBN)\b)"
    rf"((?:{_CAPITAL}[./+-]?){{2,20}}(?: (?:{_CAPITAL}[./+-]?){{1,12}}){{0,3}}|{_SLUG})(?<!\.)$",
    re.MULTILINE,
)
_LABELLED_WORDS = re.compile(
    r" ?[:：]\s?(?=.{0,20}\d)([^\W\d][\w./+-]{0,14}(?: [\w./+-]{1,14}){1,2})$", re.MULTILINE
)
_LABELLED_GTIN = re.compile(rf"{_GAP}{{1,8}}(\d[\d-]{{6,16}}\d)")
_ENDS_IN_CODE = re.compile(rf"(?:\D{{0,25}}[\s:：#])?[(\[]?({_CODE}|{_SLUG})[)\]]?")
_LONG_CODE = re.compile(rf"(?<![\w.,/-])(?=[A-Z\d.-]{{0,12}}\d{{5}}){_CODE}")
_ADDRESS_PART = re.compile(r"[A-Za-z\d]{5,30}")
_HAS_DIGITS = re.compile(r"\d{4}|^(?=.*[A-Z].*\d)[A-Z\d]{8,}$")
_NUMBER = re.compile(r"\d{5,}")
_DATE = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?")
_MOST_TRIED = 8


def labelled_sku(layout: Layout) -> str | None:
    forms = (_LABELLED_LINE, _LABELLED_CODE, _LABELLED_WORDS)
    codes = layout.after_label(words.SKU_LABEL, *forms, unless=words.NOT_THIS_CODE)
    boxes = (box for box in layout.own_boxes(words.SKU_NAME) if box.size < 50 and not box.has_price)
    named = (_ENDS_IN_CODE.fullmatch(layout.text_in(box)) for box in boxes if box is not layout.heading)
    return next(filter(filled, codes), None) or next((found[1] for found in named if found), None)


def labelled_gtin(layout: Layout) -> str | None:
    return next(filter(None, map(gtin_of, layout.after_label(words.GTIN_LABEL, _LABELLED_GTIN))), None)


def part_number(layout: Layout) -> str | None:
    return next(layout.after_label(words.PART_LABEL, _LABELLED_LINE, _LABELLED_CODE, starts_line=True), None)


def sku_in_markup(layout: Layout) -> str | None:
    """From `data-sku` or a form's field, as shops mark the product for their own scripts."""
    marked = _marked(layout, words.SKU_FIELD)
    near = {code for code, box in marked if re.fullmatch(_CODE, code) and layout.distance(box) < NEAR}
    return near.pop() if len(near) == 1 else None  # several are those of variants


def _marked(layout: Layout, field: re.Pattern[str]) -> Iterator[tuple[str, Box]]:
    """The values of the product's attributes and form fields of that name."""
    for box in (box for box in layout.boxes if not box.is_foreign):
        named = [*box.attributes.items(), (box.attributes.get("name") or "", box.attributes.get("value"))]
        yield from ((value, box) for name, value in named if value and field.fullmatch(name))


def of_neighbours(layout: Layout) -> set[str]:
    """SKUs in teasers that are no items of their own, so that microdata gives them to the product."""
    own, others = set(), set()
    for box in (box for box in layout.boxes if box.attributes.get("itemprop") == "sku"):
        item = next((outer for outer in box.outwards() if "itemscope" in outer.attributes), None)
        if code := code_of(box.attributes.get("content") or layout.text_in(box)):
            if not box.is_foreign:
                own.add(code)
            elif item and not item.is_foreign:
                others.add(code)
    return others - own if len(others) > 1 else set()


def shown_id(layout: Layout) -> str | None:
    """A long code on a short line near the heading: after a bare `ID` or `#`, or repeated in the markup."""
    found = []
    for match, box in layout.own_matches(_LONG_CODE)[:200]:
        before, after = layout.line_around(match)
        is_in_heading = layout.heading is not None and layout.heading.holds(box)
        if len(before) > 25 or len(after) > 40 or is_in_heading or box.is_hidden or box.has_price:
            continue
        if not (words.NOT_THIS_CODE.search(before) or gtin_of(match[0])) and layout.distance(box) < NEAR:
            found.append((layout.distance(box), match[0], before))
    for _, code, label in sorted(found)[:_MOST_TRIED]:
        if words.ID_LABEL.search(label) or (len(code) > 5 and _is_in_markup(code, layout)):
            return code
    return None


def id_in_address(layout: Layout, addresses: list[str]) -> str | None:
    """A code in the page's address that the page uses for the product too."""
    written = islice(_address_codes(layout, addresses), _MOST_TRIED)
    codes = dict.fromkeys(form for code in written for form in (code, code.upper()))
    return next((code for code in codes if layout.shows(code) or _is_in_markup(code, layout)), None)


def long_id_in_address(layout: Layout, addresses: list[str]) -> str | None:
    """A number so long that it needs no other evidence."""
    numbers = (code for code in _address_codes(layout, addresses) if code.isdigit() and len(code) > 5)
    return next((number for number in numbers if not _DATE.fullmatch(number)), None)


def short_id_in_address(layout: Layout, addresses: list[str]) -> str | None:
    """A number of any length, if the markup calls it the product's id."""
    numbers = {number for url in addresses for number in re.findall(r"[/=_-](\d+)\b", url)}
    return next((code for code, _ in _marked(layout, words.ID_FIELD) if code in numbers), None)


def _address_codes(layout: Layout, addresses: list[str]) -> Iterator[str]:
    """The last first, since categories come before the product. What the name has is a model or a size."""
    in_name = words_of(layout.heading_text)
    for address in map(urlsplit, addresses):
        ids = (value for key, value in parse_qsl(address.query) if words.ID_PARAMETER.fullmatch(key))
        for part in reversed(_ADDRESS_PART.findall(" ".join([unquote(address.path), *ids]))):
            if _HAS_DIGITS.search(part) and re.fullmatch(_CODE, part) and part.lower() not in in_name:
                yield from dict.fromkeys([part, *reversed(_NUMBER.findall(part))])


def _is_in_markup(code: str, layout: Layout) -> bool:
    """As the whole of an attribute, or in the name of a picture."""
    in_picture = re.compile(rf"(?<!\d){re.escape(code)}(?!\d)").search
    return any(
        code in box.attributes.values() or (box.tag == "img" and in_picture(box.attributes.get("src") or ""))
        for box in layout.boxes
        if not box.is_foreign
    )
