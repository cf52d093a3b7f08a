"""The options of `Parse <...: article>`, which are also flags of the commands that read pages."""

from aro.errors import AroError
from aro.shapes import SWITCH, Option, Shape, is_text
from aro.values import Value, listed


def _selectors(value: Value) -> list[str]:
    from aro.html.selectors import selector

    for css in listed(value):
        if selector(css).attribute:
            raise AroError("only elements can be left out, not attributes", 'Remove the "@" and its name.')
        selector(css).require_nodes(css)
    return listed(value)


_SELECTORS = Shape(
    "a CSS selector, or a list of them", lambda value: all(map(is_text, listed(value))), _selectors
)

ARTICLE_OPTIONS = {
    "precision": Option(SWITCH, "Favour precision: drop text that may not be main content."),
    "recall": Option(SWITCH, "Favour recall: keep text that may be main content."),
    "comments": Option(SWITCH, "Keep readers' comments."),
    "images": Option(SWITCH, "Keep images in the Markdown."),
    "keep-header": Option(SWITCH, "Keep the page's own header."),
    "exclude": Option(_SELECTORS, "Leave out what this CSS selector, or any in a list, matches."),
}
