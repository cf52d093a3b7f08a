"""Parse's qualifiers for what a page says about itself."""

from typing import TYPE_CHECKING

from aro.actions.markup import markup
from aro.actions.parse import PAGE
from aro.registry import Registry
from aro.runtime.call import Call
from aro.values import Value

if TYPE_CHECKING:
    from aro.html.document import Node

registry = Registry()


@registry.qualifier("metadata", example=PAGE + "Parse the <about: metadata> from the <page>.")
def metadata(value: Value, call: Call) -> Value:
    """The page's `url`, `title`, `description`, `author`, `published_date`, `image`, `site_name`, `keywords`,
    `categories`, `canonical_url` and `language`. Missing values are null, or an empty list.
    """
    from aro.extract.metadata import Metadata

    return Metadata(markup(value, call)[0])


@registry.qualifier("product", example=PAGE + "Parse the <item: product> from the <page>.")
def product(value: Value, call: Call) -> Value:
    """The `name`, `price`, `currency`, `availability`, `sku`, `gtin`, `brand`, `image` and `description` of
    the product that the page sells. Missing values are null. Pages with no product are counted in the
    summary."""
    from aro.extract.product import FIELDS, read_product

    found = read_product(markup(value, call)[0])
    if found is None:
        call.note("pages with no single product, whose fields were read as null")
    return found or dict.fromkeys(FIELDS)


@registry.qualifier("json-ld", example=PAGE + "Parse the <things: json-ld> from the <page>.")
def json_ld(value: Value, call: Call) -> list[Value]:
    """The objects in the page's JSON-LD blocks, with lists and `@graph` flattened. A block that cannot be
    read is skipped, and counted in the summary.
    """
    return json_ld_in(markup(value, call)[0].root, call)


def json_ld_in(scope: "Node", call: Call) -> list[Value]:
    from aro.extract.json_ld import read_blocks

    entities, unreadable = read_blocks(scope)
    for _ in range(unreadable):
        call.note("JSON-LD blocks that could not be read")
    return entities
