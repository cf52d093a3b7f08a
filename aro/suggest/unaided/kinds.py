"""The signs that a page is a product, a list or an article."""

from collections import defaultdict

from aro.extract.json_ld import entities, sole_product, types_of
from aro.extract.meta_tags import MetaTags
from aro.html.document import Document
from aro.suggest.unaided.boxes import Box, Step
from aro.suggest.unaided.rows import covered_by
from aro.values import Value

ARTICLE_FIELDS = ("title", "author", "published_date", "url", "text")
ARTICLE_PROSE = 1200  # characters in paragraphs that make a page an article


def declares_product(document: Document) -> bool:
    """A list may describe each of its products, or all of them as one."""
    if product := sole_product(document):
        offers = product.get("offers")
        return "sku" in product or not (type(offers) is dict and "AggregateOffer" in types_of(offers))
    in_microdata = len(document.root.css("[itemtype$='/Product']")) == 1
    return in_microdata or MetaTags(document).is_product


def product_on(document: Document) -> dict[str, Value] | None:
    from aro.extract.product import read_product

    return read_product(document)


def declares_list(document: Document) -> bool:
    kinds = {kind for each in entities(document) for kind in types_of(each)}
    return bool(
        {"CollectionPage", "ItemList", "product.group"} & {*kinds, *MetaTags(document).meta("og:type")}
    )


def declares_article(document: Document) -> bool:
    if declares_list(document):
        return False
    kinds = [kind for each in entities(document) for kind in types_of(each)]
    is_dated = any(MetaTags(document).meta("article:published_time"))
    return is_dated or sum(kind.endswith(("Article", "BlogPosting")) for kind in kinds) == 1


def prose_size(boxes: list[Box]) -> int:
    return sum(box.size for box in paragraphs_of(boxes, []))


def paragraphs_of(boxes: list[Box], rows: list[Box]) -> list[Box]:
    """The longest run of them outside the rows."""
    inside = covered_by(rows)
    runs: dict[tuple[Step, ...], list[Box]] = defaultdict(list)
    for box in boxes:
        is_paragraph = box.size > 80 if box.tag == "p" else len(box.own_text) > 300
        if is_paragraph and box.index not in inside:
            runs[tuple(each.step for each in box.around())].append(box)
    return max(runs.values(), key=lambda run: sum(box.size for box in run), default=[])
