"""Reshapes inline content into what Markdown can express: notation, images, breaks and emphasis."""

from itertools import takewhile

from turbohtml import Element, Node, Text

from aro.html.tags import BLOCKS
from aro.html.text import TEX, script_sign

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_SOURCE_SETS = ("srcset", "data-srcset")
_EMPHASIS = "b, del, em, i, s, strike, strong"
_UNWRITTEN = "abbr, bdi, big, cite, dfn, font, ins, label, mark, small, span, time, u, var"
_ONE_PARAGRAPH = f"{_EMPHASIS}, a, code, dt, h1, h2, h3, h4, h5, h6, kbd, q, samp"


def spell_notation(copy: Element) -> None:
    """As `aro.html.text` does for plain text."""
    for element in copy.select("math, rt, sub, sup"):
        if element.tag == "math":
            _spell_formula(element)
        elif element.tag == "rt":
            if len(element):
                element.insert_before(Text("("))
                element.insert_after(Text(")"))
        elif sign := script_sign(element.tag, _character_before(element), element.text):
            element.insert_before(Text(sign))


def _spell_formula(formula: Element) -> None:
    drawn = formula.parent.next_sibling if formula.parent is not None else None
    if isinstance(drawn, Element) and drawn.has_class("katex-html"):
        drawn.extract()
    if (tex := formula.select_one(TEX)) is not None and tex.text:
        code = Element("code")
        code.text = " ".join(tex.text.split())
        formula.replace_with(code)
    else:
        formula.remove("annotation, annotation-xml")


def _character_before(node: Node) -> str:
    for _ in range(20):  # steps past comments, empty elements and wrappers
        before = node.previous_sibling
        step = node.parent if before is None else before
        if step is None or (isinstance(step, Element) and (step.tag in BLOCKS or step.tag == "br")):
            break
        if isinstance(before, (Element, Text)) and before.text:
            return before.text[-1]
        node = step
    return ""


def load_images(copy: Element) -> None:
    """Give each image the source that a script or the browser would, and drop those with none."""
    for image in copy.select("img"):
        source = next(filter(None, map(image.attr, _LAZY_SOURCES)), image.attr("src"))
        if not source or source.startswith("data:"):
            source = _first_candidate(image) or source
        if source is None:
            image.extract()
        else:
            image.attrs["src"] = source


def _first_candidate(image: Element) -> str | None:
    holders = [image]
    if isinstance(picture := image.parent, Element) and picture.tag == "picture":
        holders += picture.select("source")[:1]
    sets = ((holder.attr(name) or "").split() for holder in holders for name in _SOURCE_SETS)
    return next((words[0].rstrip(",") for words in sets if words and not words[0].startswith("data:")), None)


def split_paragraphs(copy: Element) -> None:
    """Two line breaks end a paragraph. Where none can end, they count as one."""
    for second in reversed(copy.select("br + br")):
        between = list(takewhile(lambda node: not isinstance(node, Element), second.previous_siblings))
        if any(node.text.strip() for node in between) or second.closest("pre"):
            continue
        first = (between[-1] if between else second).previous_sibling
        if isinstance(first, Element) and not second.closest(_ONE_PARAGRAPH):
            first.tag = "p"
        second.extract()


def bare_emphasis(copy: Element) -> None:
    """Marks beside punctuation depend on the next character, which turbohtml seeks only in adjoining text."""
    punctuated = []
    for element in copy.select(_EMPHASIS):
        text = element.text
        if not text.strip() and not element.select_one("img"):
            element.unwrap()
        elif not (text[:1] + text[-1:]).isalnum():
            punctuated.append(element)
    for element in punctuated:
        element.strip_tags(_UNWRITTEN)
        # From the outside in, so that no node is moved twice.
        for wrapper in reversed(list(takewhile(_is_unwritten, element.ancestors))):
            wrapper.unwrap()
        for side in ("previous_sibling", "next_sibling"):
            while _is_unwritten(near := getattr(element, side)):
                near.unwrap()
    copy.normalize()


def _is_unwritten(node: Node | None) -> bool:
    return isinstance(node, Element) and node.matches(_UNWRITTEN)
