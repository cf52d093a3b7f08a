"""Where a page keeps its content."""

from aro.html.document import Node


def main_element(scope: Node) -> Node:
    """The first `<main>`, else the first `<article>`, else `<body>`, else all of `scope`."""
    return (
        scope.css_first("main:not([hidden], [data-frame] *)")
        or scope.css_first("article:not([hidden], [data-frame] *)")
        or scope.css_first("body")
        or scope
    )
