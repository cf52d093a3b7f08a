"""The product that a page sells."""

from aro.extract.meta_tags import MetaTags
from aro.extract.metadata import Metadata
from aro.extract.product.declared import Declared, open_graph
from aro.html.document import Document
from aro.values import Value

FIELDS = ("name", "price", "currency", "availability", "sku", "gtin", "brand", "image", "description")


def read_product(document: Document) -> dict[str, Value] | None:
    """None if the page is not about one product."""
    about = Metadata(document)
    addresses = [url for url in (document.url, about.canonical_url) if url]
    sources = Declared(document, addresses, [about.title or "", document.title]).products()
    sources.append(open_graph(MetaTags(document), document.language))
    offers = [offer for facts in sources for offer in facts.offers]
    if len(sources) == 1 and not offers:
        return None
    holders = [*sources, *offers]
    found = {
        name: next(filter(None, (getattr(each, name, None) for each in holders)), None) for name in FIELDS
    }
    return found | {"name": found["name"] or about.title}
