"""Decides what a page is: a list, a product or an article."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from aro.errors import AroError
from aro.extract.shop_text import price_in
from aro.html.document import Document, root_element
from aro.html.selectors import selector
from aro.suggest.draft import Draft, Embedded, data_fields
from aro.suggest.paging import next_page
from aro.suggest.unaided.boxes import Box, boxes_of
from aro.suggest.unaided.data import DataList, data_lists, sole_record
from aro.suggest.unaided.kinds import (
    ARTICLE_FIELDS,
    ARTICLE_PROSE,
    declares_article,
    declares_list,
    declares_product,
    paragraphs_of,
    product_on,
    prose_size,
)
from aro.suggest.unaided.listing import listing_draft
from aro.suggest.unaided.outlines import definitions_draft, heading_draft, listed_headings, numbered_headings
from aro.suggest.unaided.prominence import SHOWN, weigh
from aro.suggest.unaided.rows import Rows, like_sections, likely_rows
from aro.values.numerals import as_number

_WEAK, _DOUBTFUL, _STRONG = 1.2, 4.0, 10.0  # scores of rows
_FEWEST_PLAIN = 6  # of a list that is only links, or only texts
_MANY_CARDS = 8  # more than an article has as teasers
_RENDER_HINT = "If JavaScript builds what you want, add --render."


def without_examples(document: Document) -> Draft:
    """Raises an AroError if the page has nothing to take."""
    if document.is_xml:
        raise AroError("this is XML, not a web page", "Read a feed with `aro feed`, or give an --example.")
    if draft := next(filter(None, _drafts(document)), None):
        return draft
    hint = f'{_RENDER_HINT} Otherwise, say what to take, as in --example title="The Salt Road".'
    raise AroError("found no list, table, product or article on this page", hint)


def _drafts(document: Document) -> Iterator[Draft | None]:
    """Each way to read the page, the best first."""
    boxes = boxes_of(document.root.css_first("body") or root_element(document.root))
    weigh(boxes)
    shown = [box for box in boxes if box.weight > SHOWN]
    ranked = likely_rows(boxes)
    likely = [rows for rows in ranked if rows.score >= _WEAK]
    best = likely[0] if likely else Rows([])
    yield _product(document, best)
    is_article = _is_article(document, shown, best)
    numbered = numbered_headings(shown)
    if is_article or not (best.are_cards or best.is_table or _are_in_rows(numbered, best)):
        yield heading_draft(document, shown, numbered)
    if is_article and (likely or declares_article(document)):
        yield heading_draft(document, shown, listed_headings(shown)) or _article(document)
    for rows in likely[:4]:
        sections = like_sections(rows, ranked, boxes)
        if sections[1:] and next_page(document):
            sections = [rows.boxes]  # the others would come again on each page
        draft = listing_draft(document, boxes, *sections)
        is_doubtful = _is_doubtful(rows) and not (rows.weight > 0.9 and next_page(document))
        if draft and (len(draft.all_fields) < 2 or (is_doubtful and not draft.data)):
            draft = replace(draft, notes=(f"These rows may not be the page's main content. {_RENDER_HINT}",))
        yield draft and (_as_data(document, draft, rows.boxes) or draft)
    found = max(data_lists(document, None), key=lambda each: each.size * len(each.columns), default=None)
    yield found.draft if found else None
    yield heading_draft(document, shown, listed_headings(shown))
    yield definitions_draft(document, shown)
    if prose_size(shown) < ARTICLE_PROSE:
        plain = (
            rows
            for rows in ranked
            if rows.weight > 0.9 and len(rows.boxes) >= _FEWEST_PLAIN
            if rows.is_linked or rows.boxes[0].tag == "li" or rows.boxes[0].headings
        )
        yield from (listing_draft(document, boxes, rows.boxes) for rows in islice(plain, 2))
    yield _article(document) if is_article else sole_record(document)


def _are_in_rows(headings: list[Box], rows: Rows) -> bool:
    """Whether the rows are the elements around these headings, and so have more to give."""
    around = set(rows.boxes)
    return len(around) < 2 * len(headings) and all(not around.isdisjoint(box.around()) for box in headings)


def _is_doubtful(rows: Rows) -> bool:
    """A page whose list is made by JavaScript still has promotions and tips."""
    if rows.is_priced and all(row.images for row in rows.boxes):
        return rows.score < _DOUBTFUL
    is_beside = rows.weight <= 0.5 or rows.boxes[0].tag in ("ul", "ol", "p")
    return rows.score < (_STRONG * 0.7 if is_beside else _DOUBTFUL)


def _product(document: Document, rows: Rows) -> Draft | None:
    """A short list of products is no product, though its first row looks like one."""
    is_shelf = rows.is_priced and rows.weight > 0.5
    if is_shelf and len(rows.boxes) > 3 * _MANY_CARDS and rows.weight > 0.9:
        return None
    if (is_shelf or rows.score > _STRONG or declares_list(document)) and not declares_product(document):
        return None
    product = product_on(document)
    if not product or (product["price"] is None and not product["sku"]):
        return None
    return Draft((), data=Embedded("product", ""), noun="product")


def _is_article(document: Document, boxes: list[Box], rows: Rows) -> bool:
    """Lists come with an introduction, and articles with teasers. The more prominent of the two counts."""
    are_records = rows.is_table or (rows.is_linked and not rows.are_passages)
    paragraphs = paragraphs_of(boxes, rows.boxes if are_records else [])
    prose = sum(box.size for box in paragraphs)
    if prose < (ARTICLE_PROSE if rows.boxes else ARTICLE_PROSE / 4) or (rows.is_priced and rows.weight > 0.3):
        return False
    if rows.are_cards and rows.weight > 0.5 and not declares_article(document):
        # A shop puts its text for search engines below the list.
        is_first = len(rows.boxes) > 3 and rows.boxes[-1].end < paragraphs[len(paragraphs) // 4].index
        if is_first or (len(rows.boxes) >= _MANY_CARDS and rows.weight > 0.9):
            return False
    if rows.weight > 0.9 and sum(row.size for row in rows.boxes if row.tag == "tr") > prose:
        return False
    is_teasers = len(rows.boxes) < 5 or rows.weight < 0.5
    if declares_article(document) or rows.are_passages:
        prose_per_point = 100
    else:
        prose_per_point = 1200 if rows.are_cards and not is_teasers else 200
    return prose / prose_per_point > rows.score


def _article(document: Document) -> Draft:
    notes = () if declares_article(document) else (f"The page has text, but no list. {_RENDER_HINT}",)
    return Draft(data_fields(ARTICLE_FIELDS), data=Embedded("article", ""), noun="article", notes=notes)


def _as_data(document: Document, shown: Draft, rows: list[Box]) -> Draft | None:
    """The same records from the page's data, if it has them all, with their links and their prices."""
    fields = {field.name: selector(field.selector) for field in shown.fields if not shown.data}
    titled = {title: row for row in rows if "title" in fields and (title := fields["title"].first(row.node))}

    def is_as_good(found: DataList) -> bool:
        places = {" ".join(str(title).split()): place for place, title in enumerate(found.columns["title"])}
        if len(titled.keys() & places.keys()) < 0.9 * len(titled) or len(found.columns) < len(fields):
            return False
        if any(name in fields and name not in found.columns for name in ("price", "url", "date")):
            return False
        # Data may count in cents, or hold the price before a discount.
        return all(
            price_in(cell, document.language) == as_number(found.columns["price"][places[title]])
            for title, row in titled.items()
            if "price" in fields and title in places
            for cell in fields["price"].nodes(row.node)[:1]
        )

    found = next(filter(is_as_good, data_lists(document, next(iter(titled)))), None) if titled else None
    return replace(found.draft, noun=shown.noun) if found else None
