"""Signs in a page's markup that a list has more rows than it shows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from aro.html import list_signs
from aro.html.document import Node, previous_element
from aro.html.text import text_of
from aro.html.visibility import is_hidden

_LOADS = re.compile(list_signs.LOADS)
# These also unfold a text or open a menu, so they need a longer list beside them.
_SHOWS = re.compile(rf"\W*(?:{list_signs.SHOWS})(?: \w+)?[\W\d]*(?:\(.*\))?")
_UNFOLDS = re.compile(
    r"deta[il]l|info|option|filter|facet|about|descr|specs|feature|image|photo|collaps|expand|toggle", re.I
)
_NAMED = re.compile(r"load[-_]?more", re.I)
_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]{0,40}", re.ASCII)
_ENDLESS = re.compile(list_signs.ENDLESS, re.I)
_WATCHES_SCROLLING = re.compile(list_signs.WATCHES_SCROLLING)
_REQUESTS = re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:get|ajax|post)|\baxios\b")
_ADDS_ROWS = re.compile(r"insertAdjacentHTML|\.append(?:Child)?\(|innerHTML\s*\+=")
_CONTROLS = (
    "button, a, [role=button], input[type=button], input[type=submit], [onclick], [class*=more], [id*=more]"
)
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "disabled"})
_ASIDE = frozenset({"nav", "aside", "header", "footer", "select", "details"})
_NO_ROW = frozenset({"script", "style", "option", "br", "td", "th", "input", "label", "button", "span"})
_FEW_ROWS, _SOME_ROWS = 3, 5
_LEVELS = 3  # how far a control may be wrapped
_NEAR = 1000  # characters of a script
_MOST_SEARCHED = 300  # elements


def load_more_control(root: Node) -> str | None:
    """A selector for the control that adds to a list. A link to a next page is none, as Follow takes that."""
    for control in root.css(_CONTROLS):
        attributes = control.attrs
        if not re.match(r"\s*(?:#|javascript:|$)", attributes.sget("href")):
            continue
        written = text_of(control) or attributes.sget("value") or attributes.sget("aria-label")
        label = written.lower()
        if len(label) > 60 or _holds_control(control):
            continue
        names = f"{attributes.sget('id')} {attributes.sget('class')}"
        unfolds = (
            _UNFOLDS.search(f"{label} {names}")
            or "aria-expanded" in attributes
            or "aria-haspopup" in attributes
        )
        if _LOADS.search(label) or _NAMED.search(names):
            follows_list = any(_rows_before(control, _FEW_ROWS, siblings=4))
        elif _SHOWS.fullmatch(label) and not unfolds:
            follows_list = any(map(_are_records, _rows_before(control, _SOME_ROWS, siblings=2)))
        else:
            continue
        if follows_list and not any(map(_is_out_of_use, _lineage(control))):
            return _selector_for(control, written, root)
    return None


def scrolls_endlessly(root: Node) -> bool:
    """By what libraries name such a list, or by an inline script that adds what it fetches on a scroll."""
    names = (
        f"{' '.join(node.attributes)} {node.attrs.sget('id')} {node.attrs.sget('class')}"
        for node in root.css("body [class], body [id], [data-infinite-scroll], [infinite-scroll]")
    )
    scripts = (script.text() for script in root.css("script:not([src])"))
    return (
        any(map(_ENDLESS.search, names))
        or bool(root.css("[hx-get][hx-trigger*=revealed][hx-swap*=end]"))
        or any(map(_loads_on_scroll, scripts))
    ) and any(len(_rows_of(node)) >= _SOME_ROWS for node in root.css("body, body :has(> :nth-child(5))"))


def _loads_on_scroll(code: str) -> bool:
    """The signs must be near each other, since a large script has all of them somewhere."""
    watches = islice(_WATCHES_SCROLLING.finditer(code), 20)
    around = (code[max(0, watch.start() - _NEAR) : watch.end() + _NEAR] for watch in watches)
    return any(_REQUESTS.search(part) and _ADDS_ROWS.search(part) for part in around)


def _holds_control(element: Node) -> bool:
    return any(inner.mem_id != element.mem_id for inner in element.css("a, button, input"))


def _lineage(node: Node | None) -> Iterator[Node]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _is_out_of_use(element: Node) -> bool:
    classes = element.attrs.sget("class").split()
    return is_hidden(element) or "disabled" in element.attrs or not _HIDING_CLASSES.isdisjoint(classes)


def _kind(element: Node) -> tuple[str | None, str]:
    return element.tag, re.sub(r"\d+", "", "".join(element.attrs.sget("class").split()[:1]))


def _rows_of(container: Node) -> list[Node]:
    """Its children of the commonest kind. Plain paragraphs are prose."""
    children = [
        child
        for child in container.iter()
        if child.is_element_node and child.tag not in _NO_ROW and _kind(child) != ("p", "")
    ]
    commonest = Counter(map(_kind, children)).most_common(1)
    return [child for child in children if _kind(child) == commonest[0][0]]


def _rows_before(control: Node, least: int, *, siblings: int) -> Iterator[list[Node]]:
    """The lists that end just before a control. One that is in a row belongs to that row."""
    for holder in islice(_lineage(control), _LEVELS + 1):
        if holder.tag in ("body", *_ASIDE) or holder.parent is None:
            return
        around = _rows_of(holder.parent)
        is_row = len(around) >= _SOME_ROWS and any(row.mem_id == holder.mem_id for row in around)
        if is_row and text_of(holder) != text_of(control):
            return
        before = list(islice(_elements_before(holder), siblings))
        beside = [around] if {row.mem_id for row in around[-2:]} & {each.mem_id for each in before} else []
        inside = (
            _rows_of(element)
            for sibling in before
            if sibling.tag not in _ASIDE
            for element in sibling.css("*")[:_MOST_SEARCHED]
        )
        yield from (rows for rows in (*beside, *inside) if len(rows) >= least)


def _elements_before(element: Node) -> Iterator[Node]:
    node = previous_element(element)
    while node is not None:
        if node.tag not in ("script", "style", "br"):
            yield node
        node = previous_element(node)


def _are_records(rows: list[Node]) -> bool:
    """Not a menu, a filter's choices, or a list that is only folded."""
    in_aside = any(each.tag in _ASIDE for each in _lineage(rows[0]))
    return not (in_aside or rows[0].css("[type=checkbox], [type=radio]") or _is_out_of_use(rows[-1]))


def _selector_for(control: Node, label: str, root: Node) -> str:
    """Only plain names and words, so that nothing a page says can be more than a selector."""
    tag = control.tag if _PLAIN_NAME.fullmatch(control.tag or "") else "*"
    classes = sorted(control.attrs.sget("class").split(), key=lambda name: "more" not in name.lower())
    names = [f"#{control.attrs.sget('id')}", *(f"{tag}.{name}" for name in classes)]
    for name in names:
        if _PLAIN_NAME.fullmatch(re.split("[#.]", name, maxsplit=1)[1]) and len(root.css(name)) == 1:
            return name
    words = max(re.findall(r"[^\W\d]+(?: [^\W\d]+)*", label), key=len, default="")
    if not words:
        return str(tag)
    attribute = "value" if control.attrs.sget("value") == label else "aria-label"
    return f"{tag}:contains('{words}')" if text_of(control) else f"{tag}[{attribute}*='{words}']"
