"""Decides what a page is: a list, a product or an article."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from aro.errors import AroError
from aro.extract.json_ld import entities, types_of
from aro.extract.meta_tags import MetaTags
from aro.html.content import main_element
from aro.html.document import Document, root_element
from aro.html.selectors import selector
from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.unaided.boxes import Box, Step, boxes_of
from aro.suggest.unaided.data import DataList, data_lists
from aro.suggest.unaided.fields import FieldFinder
from aro.suggest.unaided.listing import definitions_draft, heading_draft, listing_draft
from aro.suggest.unaided.roles import price_in
from aro.suggest.unaided.rows import Rows, likely_rows, prominence
from aro.values import Value
from aro.values.numerals import as_number

_WEAK, _DOUBTFUL, _STRONG = 1.2, 4.0, 10.0  # scores of rows
_FEWEST_PLAIN = 6  # of a list that is only links, or only texts
_MANY_CARDS = 8  # more than an article has as teasers
_PROSE = 1200  # characters in paragraphs that make a page an article
_ARTICLE_FIELDS = ("title", "author", "published_date", "url", "text")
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
    weights = prominence(boxes)
    shown = [box for box in boxes if weights[box.index] > 0.35]
    ranked = likely_rows(boxes, weights)
    likely = [rows for rows in ranked if rows.score >= _WEAK]
    best = likely[0] if likely else Rows([])
    yield _product(document, best)
    is_article = _is_article(document, shown, best)
    if is_article and (likely or _declares_article(document)):
        yield heading_draft(document, shown) or _article(document)
    for rows in likely[:4]:
        draft = listing_draft(document, boxes, rows.boxes)
        if draft and rows.score < _DOUBTFUL and not draft.data:
            draft = replace(draft, notes=(f"These rows may not be the page's main content. {_RENDER_HINT}",))
        yield draft and (_as_data(document, draft, rows.boxes) or draft)
    found = max(data_lists(document, None), key=lambda each: each.size * len(each.columns), default=None)
    yield found.draft if found else None
    yield heading_draft(document, shown)
    yield definitions_draft(document, shown)
    if _prose(shown, []) < _PROSE:
        plain = (
            rows
            for rows in ranked
            if rows.weight > 0.9 and len(rows.boxes) >= _FEWEST_PLAIN
            if rows.is_linked or rows.boxes[0].tag == "li"
        )
        yield from (listing_draft(document, boxes, rows.boxes) for rows in islice(plain, 2))
    yield _article(document) if is_article else None


def detail_draft(documents: Sequence[Document], known: Sequence[Field]) -> Draft | None:
    """What the pages behind a list's rows add to the `known` fields. Each page is treated as a row."""
    names = {field.name for field in known}
    if all(_declares_product(each) or ("price" in names and _shows_product(each)) for each in documents):
        from aro.extract.product import FIELDS

        facts = (Field(name, "", path=(name,), may_be_absent=True) for name in FIELDS if name != "name")
        draft = Draft(tuple(facts), data=Embedded("product", ""))
    elif all(_prose(boxes_of(main_element(document.root)), []) > _PROSE for document in documents):
        draft = _article(documents[0])
        names |= {"published_date"} if "date" in names else set()
    else:
        mains = [boxes_of(main_element(document.root))[0] for document in documents]
        draft = Draft(FieldFinder(mains, documents[0].language).of_pages())
    fields = tuple(field for field in draft.fields if field.name not in names)
    return Draft(fields, data=draft.data) if fields else None


def _declares_product(document: Document) -> bool:
    """A list may describe each of its products, or all of them as one."""
    products = [each for each in entities(document) if {"Product", "ProductGroup"} & set(types_of(each))]
    if len({str(each.get("name")) for each in products}) == 1:
        offers = products[0].get("offers")
        return "sku" in products[0] or not (type(offers) is dict and "AggregateOffer" in types_of(offers))
    in_microdata = len(document.root.css("[itemtype$='/Product']")) == 1
    return in_microdata or MetaTags(document).is_product


def _read_product(document: Document) -> dict[str, Value] | None:
    from aro.extract.product import read_product

    return read_product(document)


def _shows_product(document: Document) -> bool:
    """A job or a flat has a price too, but no code."""
    product = _read_product(document)
    return bool(product and product["sku"] and product["availability"])


def _product(document: Document, rows: Rows) -> Draft | None:
    """A short list of products is no product, though its first row looks like one."""
    is_shelf = rows.is_priced and rows.weight > 0.5
    if is_shelf and len(rows.boxes) > 3 * _MANY_CARDS and rows.weight > 0.9:
        return None
    if (is_shelf or rows.score > _STRONG or _declares_list(document)) and not _declares_product(document):
        return None
    product = _read_product(document)
    if not product or (product["price"] is None and not product["sku"]):
        return None
    return Draft((), data=Embedded("product", ""), noun="product")


def _declares_list(document: Document) -> bool:
    kinds = {kind for each in entities(document) for kind in types_of(each)}
    return bool(
        {"CollectionPage", "ItemList", "product.group"} & {*kinds, *MetaTags(document).meta("og:type")}
    )


def _declares_article(document: Document) -> bool:
    if _declares_list(document):
        return False
    kinds = [kind for each in entities(document) for kind in types_of(each)]
    is_dated = any(MetaTags(document).meta("article:published_time"))
    return is_dated or sum(kind.endswith(("Article", "BlogPosting")) for kind in kinds) == 1


def _is_article(document: Document, boxes: list[Box], rows: Rows) -> bool:
    """Lists come with an introduction, and articles with teasers. The more prominent of the two counts."""
    prose = _prose(boxes, rows.boxes if rows.is_linked or any(row.tag == "tr" for row in rows.boxes) else [])
    if prose < (_PROSE if rows.boxes else _PROSE / 4) or (rows.is_priced and rows.weight > 0.3):
        return False
    is_cards = (
        rows.is_linked and sum(bool(row.images or row.headings) for row in rows.boxes) > len(rows.boxes) / 2
    )
    if is_cards and len(rows.boxes) >= _MANY_CARDS and rows.weight > 0.9 and not _declares_article(document):
        return False
    if rows.weight > 0.9 and sum(row.size for row in rows.boxes if row.tag == "tr") > prose:
        return False
    is_teasers = len(rows.boxes) < 5 or rows.weight < 0.5
    per_point = 100 if _declares_article(document) else 1200 if is_cards and not is_teasers else 200
    return prose / per_point > rows.score


def _prose(boxes: list[Box], rows: list[Box]) -> int:
    """The characters of the longest run of paragraphs outside the rows."""
    inside = {index for row in rows for index in range(row.index, row.end + 1)}
    runs = Counter[tuple[Step, ...]]()
    for box in boxes:
        is_paragraph = box.size > 80 if box.tag == "p" else len(box.own_text) > 300
        if is_paragraph and box.index not in inside:
            runs[tuple(each.step for each in box.around())] += box.size
    return max(runs.values(), default=0)


def _article(document: Document) -> Draft:
    fields = tuple(Field(name, "", path=(name,)) for name in _ARTICLE_FIELDS)
    notes = () if _declares_article(document) else (f"The page has text, but no list. {_RENDER_HINT}",)
    return Draft(fields, data=Embedded("article", ""), noun="article", notes=notes)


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
