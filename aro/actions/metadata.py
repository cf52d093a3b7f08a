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
    `categories`, `canonical_url` and `language`. What the page does not say is null, or an empty list.
    """
    from aro.extract.metadata import Metadata

    return Metadata(markup(value, call)[0])


@registry.qualifier("json-ld", example=PAGE + "Parse the <things: json-ld> from the <page>.")
def json_ld(value: Value, call: Call) -> list[Value]:
    """The objects in the page's JSON-LD blocks, with lists and `@graph` flattened. A block that cannot be
    read is skipped and counted.
    """
    return json_ld_in(markup(value, call)[0].root, call)


def json_ld_in(scope: "Node", call: Call) -> list[Value]:
    from aro.extract.json_ld import read_blocks

    entities, unreadable = read_blocks(scope)
    for _ in range(unreadable):
        call.note("JSON-LD blocks that could not be read")
    return entities
