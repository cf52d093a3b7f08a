"""Where a page keeps its content."""

from aro.html.document import Node

MAIN = ("main:not([hidden], [data-frame] *)", "article:not([hidden], [data-frame] *)", "body")


def main_element(scope: Node) -> Node:
    """The first `<main>`, else the first `<article>`, else `<body>`, else all of `scope`."""
    return next(filter(None, map(scope.css_first, MAIN)), scope)
