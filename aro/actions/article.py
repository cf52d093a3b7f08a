"""Parse's qualifier for a page's main content."""

from aro.actions.markup import markup
from aro.actions.parse import PAGE
from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import SWITCH, Option, Options, Shape, is_text
from aro.values import Value, listed

registry = Registry()


def _selectors(value: Value) -> list[str]:
    from aro.html.selectors import selector

    for css in listed(value):
        if selector(css).attribute:
            raise AroError("only elements can be left out, not attributes", 'Remove the "@" and its name.')
    return listed(value)


_SELECTORS = Shape(
    "a CSS selector, or a list of them", lambda value: all(map(is_text, listed(value))), _selectors
)

ARTICLE_OPTIONS = {
    "precision": Option(SWITCH, "Leave out what is doubtful."),
    "recall": Option(SWITCH, "Keep what is doubtful."),
    "comments": Option(SWITCH, "Keep readers' comments."),
    "images": Option(SWITCH, "Keep images in the Markdown."),
    "keep-header": Option(SWITCH, "Keep the page's own header."),
    "exclude": Option(_SELECTORS, "Leave out what this CSS selector, or any in a list, matches."),
}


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
