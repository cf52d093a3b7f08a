"""Shortens a page's very long lists. Their first rows say as much as all of them, in far less time."""

import re
from collections import Counter
from copy import copy

from aro.html.document import Document, Node
from aro.http.response import Response

KEPT = 500  # of like siblings
_SMALL_PAGE = 100_000  # bytes
_SPANNING = "[rowspan], [colspan]"


def shortened(page: Response) -> Response:
    """The page itself, unless it has a list that is over twice as long as what is kept."""
    if not page.is_html or len(page.content) < _SMALL_PAGE or not _crowded(page.document):
        return page
    short = copy(page)
    short.set_content(page.content)  # for a tree of its own
    surplus = [child for parent in _crowded(short.document) for child in _surplus(parent)]
    if not surplus:
        return page
    for child in surplus:
        child.decompose(recursive=False)
    short.rewrite(short.document.root.html or "")
    return short


def _crowded(document: Document) -> list[Node]:
    parents = (node.parent for node in document.root.css("body *:first-child:not(:last-child)"))
    return [parent for parent in parents if parent and sum(1 for _ in parent.iter()) > 2 * KEPT]


def _surplus(parent: Node) -> list[Node]:
    """Rows of another kind stay, and so do those whose cells span, since they decide how a table is read."""
    spanning = {cell.parent.mem_id for cell in parent.css(_SPANNING) if cell.parent}
    seen = Counter[tuple[str | None, str]]()
    surplus = []
    for child in parent.iter():
        kind = child.tag, re.sub(r"\d+", "", child.attrs.sget("class"))
        seen[kind] += 1
        if seen[kind] > KEPT and child.mem_id not in spanning and child.tag not in ("a", "script"):
            surplus.append(child)
    return surplus
