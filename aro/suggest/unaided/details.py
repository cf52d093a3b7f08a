"""What the pages behind a list's rows add to its records."""

from collections.abc import Sequence

from msgspec.structs import replace

from aro.extract.product import FIELDS
from aro.html.content import main_element
from aro.html.document import Document
from aro.suggest.draft import Draft, Embedded, Field, data_fields
from aro.suggest.unaided.boxes import boxes_of
from aro.suggest.unaided.fields import FieldFinder
from aro.suggest.unaided.kinds import ARTICLE_FIELDS, ARTICLE_PROSE, declares_product, product_on, prose_size

_LONG_TEXTS = ("description", "text")  # of which a row has only the start, or something else


def detail_draft(documents: Sequence[Document], known: Sequence[Field]) -> Draft | None:
    """`known` are the fields that the rows have already."""
    names = {field.name for field in known}
    draft = _whole_draft(documents, is_priced="price" in names)
    names |= {"published_date"} if "date" in names else set()
    fields = tuple(
        replace(field, name=f"full_{field.name}") if field.name in names else field
        for field in draft.fields
        if field.name not in names or field.name in _LONG_TEXTS
    )
    return replace(draft, fields=fields) if fields else None


def _whole_draft(documents: Sequence[Document], *, is_priced: bool) -> Draft:
    """Pages that are neither products nor articles are compared as if each were a row."""
    mains = [boxes_of(main_element(document.root)) for document in documents]
    is_prose = all(prose_size(boxes) > ARTICLE_PROSE for boxes in mains)  # which a product's reviews are too
    if all(
        declares_product(each) or ((is_priced or is_prose) and _shows_product(each)) for each in documents
    ):
        return Draft(data_fields(name for name in FIELDS if name != "name"), data=Embedded("product", ""))
    if is_prose:
        return Draft(data_fields(ARTICLE_FIELDS), data=Embedded("article", ""))
    return Draft(FieldFinder([boxes[0] for boxes in mains], documents[0].language).of_pages())


def _shows_product(document: Document) -> bool:
    """A job or a flat has a price too, but no code."""
    product = product_on(document)
    return bool(product and product["sku"] and product["availability"])
