"""Chooses how much of a page to read: what it shows, or also what it hides."""

import re
from collections.abc import Sequence

from aro.extract.article.outline import Outline
from aro.html.document import Document, Node

_LITTLE = 600
_NOSCRIPT = re.compile(r"<(/?)noscript\b")


def read(document: Document, skipped: frozenset[str], exclude: Sequence[str] = ()) -> Outline:
    """The page as it is shown. If that is next to nothing, also what waits for a script or is mislabelled."""

    def outline_of(root: Node, tags: frozenset[str]) -> Outline:
        return Outline(root, tags, _matching(root, exclude) if exclude else ())

    shown = outline_of(document.root, skipped | {"hidden", "noscript"})
    if shown.prose(_LITTLE) > _LITTLE:
        return shown
    kinds = {node.tag for node in shown.unread if len(node.text()) > _LITTLE}
    if not kinds:
        return shown
    root = document.root
    if "noscript" in kinds:
        root = Document("<!doctype html>" + _NOSCRIPT.sub(r"<\1div", root.html or "")).root
    enough = _LITTLE + 8 * shown.prose()
    everything = outline_of(root, frozenset())
    if everything.prose(enough) <= enough:
        return shown
    fuller = (outline_of(root, tags) for tags in (skipped | {"hidden"}, skipped))
    return next((outline for outline in fuller if outline.prose(enough) > enough), everything)


def _matching(root: Node, selectors: Sequence[str]) -> set[int]:
    from aro.html.selectors import selector

    return {node.mem_id for css in selectors for node in selector(css).nodes(root)}
