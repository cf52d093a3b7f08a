"""What a page's markup adds to the text of a number or a price."""

import re
from weakref import WeakKeyDictionary

from aro.html.document import Document, Node
from aro.html.text import STRUCK, text_of, text_parts
from aro.html.visibility import is_struck
from aro.html.xml_tree import is_xml
from aro.values.numerals import Number
from aro.values.prices import Unclear, read_price
from aro.values.prices.marked import RAISED, SEAM, Marked

_META = "meta[property$=':price:currency'], meta[name$=':price:currency'], [itemprop=priceCurrency]"
_IN_JSON_LD = re.compile(r'"priceCurrency"\s*:\s*"([A-Za-z]{3})"')
_JOINED = re.compile(rf"(\d+ ?)[{SEAM}{RAISED}]( ?\d+)")
_MOST_SEAMS = 20
_declared: WeakKeyDictionary[Document, set[str]] = WeakKeyDictionary()


def joined_digits(node: Node) -> list[str]:
    """Each run of digits in the node's text that comes from two elements, such as `2499` or `10 150`."""
    text = Marked.of((part, "", False) for part, _ in text_parts(node)).text
    return [before + after for before, after in _JOINED.findall(text)[:_MOST_SEAMS]]


def price_in(node: Node, language: str | None) -> Number | None:
    try:
        return read_price(marked(text_of(node), node), language)
    except Unclear:
        return None


def marked(text: str, node: Node) -> Marked:
    """`text` is the node's, or what other operations have made of that."""
    if node.tag == "script" or is_xml(node):  # data, which may have spare decimals
        return Marked(" ".join(text.split()))
    whole = _marked(node)
    if text == text_of(node):
        return whole
    for found in list(_JOINED.finditer(whole.text))[:_MOST_SEAMS]:
        text = text.replace(found[1] + found[2], found[0])
    return Marked(" ".join(text.split()), is_shown=True)


def _marked(node: Node) -> Marked:
    """What is struck through is left out, unless the selector asked for just that."""
    holder: Node | None = node if node.is_element_node else node.parent
    while holder is not None and holder.is_element_node and not is_struck(holder):
        holder = holder.parent
    is_wanted = holder is not None and holder.is_element_node
    return Marked.of(
        (text, hints, hints.endswith(STRUCK) and not is_wanted) for text, hints in text_parts(node)
    )


def declared_currencies(document: Document) -> set[str]:
    """The currencies that the page's Open Graph tags, microdata and JSON-LD give for its prices."""
    if document not in _declared:
        codes = {node.attributes.get("content") or node.text() for node in document.root.css(_META)}
        for script in document.root.css("script[type*='ld+json' i]"):
            codes.update(_IN_JSON_LD.findall(script.text()))
        _declared[document] = codes
    return _declared[document]
