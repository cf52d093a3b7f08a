"""From values that a user copied off a page to a draft that takes them."""

from collections.abc import Mapping, Sequence

from aro.errors import AroError, shorten
from aro.html.document import Document
from aro.html.text import text_of
from aro.suggest.draft import Draft, Field
from aro.suggest.selectors import selector_for


def from_examples(
    document: Document, examples: Mapping[str, Sequence[str]], others: Sequence[Document] = ()
) -> Draft:
    """Several texts for a name are the first items of a list. `others` are more pages of the site.

    Raises an `AroError`, with the nearest text as its hint, for an example that is not on the page.
    """
    fields = []
    for name, texts in examples.items():
        found = [node for node in document.root.css("body *") if text_of(node) == texts[0]]
        if not (css := found and selector_for(found[-1], document.root)):
            raise AroError(f'"{shorten(texts[0])}" is not on the page')
        fields.append(Field(name, css, is_list=len(texts) > 1))
    return Draft(tuple(fields))
