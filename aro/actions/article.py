"""Parse's qualifier for a page's main content."""

from aro.actions.markup import markup
from aro.actions.parse import PAGE
from aro.extract.article_options import ARTICLE_OPTIONS
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Options
from aro.values import Value

registry = Registry()


@registry.qualifier(
    "article",
    takes=Options(ARTICLE_OPTIONS),
    example=PAGE + "Parse the <story: article> from the <page> with { images: true }.",
)
def article(value: Value, call: Call) -> Value:
    """The main content without boilerplate, as `text` and `markdown`, with the page's metadata."""
    from aro.extract.article import Article
    from aro.html.document import Document

    document, scope = markup(value, call)
    if not scope.is_document_node:
        document = Document(scope.html or "", document.base)
    return Article(document, call.argument)
