"""Puts the parts that React streams at the end of a page where its script would put them."""

import re
from itertools import islice

from turbohtml import Comment, Document, Element, Node

from aro.html.content import main_of
from aro.html.visibility import STREAMED_ID

_DEEPEST = 400
_LONGEST_FALLBACK = 100
_MOST_NESTED = 10
_MARKER = re.compile("[BS]:")
_PLACE = re.compile(r"(.*)[BP](:[0-9a-f]+)")


def place_streamed(page: Document) -> bool:
    """Whether anything was moved. The part `S:n` replaces the boundary `B:n`, or the placeholder `P:n`."""
    places = {
        f"{found[1]}S{found[2]}": template
        for template in page.select("template[id]")
        if (found := _PLACE.fullmatch(template.attr("id") or ""))
    }
    # A table's rows come in a hidden table of their own.
    parts = page.select("[id*='S:']" if places else "div[hidden][id*='S:']")
    moved = False
    for part in parts:
        name = part.attr("id") or ""
        place = places.pop(name, None)
        if place is None and STREAMED_ID.fullmatch(name) and "hidden" in part.attrs and not moved:
            place = _waiting_main(page, part)
        if place is not None and _can_take(place, part):
            for fallback in _fallback(place):
                fallback.extract()
            for child in list(part):
                place.insert_before(child)
            place.extract()
            part.extract()
            moved = True
    return moved


def _can_take(place: Element, part: Element) -> bool:
    around = list(islice(place.ancestors, _DEEPEST))
    return (
        len(around) < _DEEPEST and part not in around and any(isinstance(each, Document) for each in around)
    )


def _fallback(place: Element) -> list[Node]:
    """What stands after a boundary's template, up to the comment that closes it."""
    nodes: list[Node] = []
    node, depth = place.next_sibling, 0
    if "P:" in (place.attr("id") or ""):
        return nodes
    while node is not None and depth < _MOST_NESTED:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if depth < 0:
                return nodes
        elif isinstance(node, Element) and not depth and _MARKER.search(node.attr("id") or ""):
            break
        nodes.append(node)
        node = node.next_sibling
    # Something has taken the comments out, so only a notice such as "Loading" is known to be a fallback.
    return nodes[:1] if nodes and len(nodes[0].text) < _LONGEST_FALLBACK else []


def _waiting_main(page: Document, part: Element) -> Element | None:
    """With no template to go by, a part belongs in a main element that has next to nothing."""
    main = main_of(page.select_one)
    if (
        main is None
        or main.tag == "body"
        or not len(main.text.strip()) < min(_LONGEST_FALLBACK, len(part.text))
    ):
        return None
    if part in main.ancestors or main in part.ancestors:
        return None
    if not main.select_one("h1"):
        main.clear()
    main.append(place := Element("template"))
    return place
