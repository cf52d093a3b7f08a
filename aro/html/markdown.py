"""HTML to Markdown."""

import turbohtml

from aro.html.document import Node


def to_markdown(node: Node, base: str | None) -> str:
    return turbohtml.parse(node.html or "").to_markdown()
