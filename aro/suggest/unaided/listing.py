"""From a page's likeliest rows to a draft that takes them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from aro.html.document import Document
from aro.html.selectors import selector
from aro.html.tags import names
from aro.html.text import text_of
from aro.suggest.candidates import Candidates
from aro.suggest.draft import Draft, Field
from aro.suggest.index import ROOT, index_of, written
from aro.suggest.unaided import types
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.fields import FieldFinder
from aro.suggest.unaided.naming import noun_for
from aro.suggest.unaided.rows import sample
from aro.suggest.unaided.tables import table_draft

_FEWEST_HEADINGS = 5
_ROW_WORDS = names(
    "article book card entry event hentry item job listing post product result story teaser tile"
)


def listing_draft(document: Document, boxes: list[Box], rows: list[Box]) -> Draft | None:
    """`rows` are some of the page's `boxes`."""
    if rows[0].tag == "tr" and (draft := table_draft(document, boxes, rows)):
        return draft
    choices = [found for level in _levels(rows) if (found := _row_selector(document, level))]
    if not choices:
        return None
    css = min(choices)[1]
    selected = {node.mem_id for node in selector(css).nodes(document.root)}
    rows = [box for box in boxes if box.node.mem_id in selected]
    filled = [row for row in rows if row.size]
    if not filled or not (fields := FieldFinder(sample(filled), document.language).of_rows()):
        return None
    noun = noun_for(filled[0]) or ("product" if any(field.name == "price" for field in fields) else None)
    each = _without_strays(css, rows, fields)
    if lines := _second_lines(sample(filled), boxes, selected):
        more = FieldFinder(lines, document.language).of_second_lines()
        fields += tuple(field for field in more if all(field.name != known.name for known in fields))
    return Draft(fields, each, noun=noun)


def _second_lines(rows: list[Box], boxes: list[Box], selected: set[int]) -> list[Box]:
    """A table may give each record a second row, for its details."""
    after = [boxes[row.end + 1] for row in rows if row.tag == "tr" and row.end + 1 < len(boxes)]
    lines = [box for box in after if box.tag == "tr" and box.size and box.node.mem_id not in selected]
    return lines if len(lines) == len(rows) else []


def _levels(rows: list[Box]) -> Iterator[list[Box]]:
    """The rows, and the wrappers inside them that hold just as much."""
    for _ in range(4):
        yield rows
        inner = [
            child
            for row in rows
            for child in row.children
            if (child.size, child.links, child.images) == (row.size, row.links, row.images)
        ]
        if len(inner) != len(rows):
            return
        rows = inner


def _row_selector(document: Document, rows: list[Box]) -> tuple[float, str] | None:
    """With its cost. The rows are a guess, so a plain selector that is nearly right beats a fragile one."""
    page = index_of(document.root)
    wanted = {page.number(row.node) for row in rows}
    best: tuple[float, str] | None = None
    for cost, path in Candidates(
        page, [page.number(row.node) for row in sample(rows)], ROOT, _ROW_WORDS
    ).ranked():
        if best and cost >= best[0]:
            break
        # A label belongs to this page, and strays are better left out later, by their lack of a title.
        cost += 3 * any(":has(" in step.css or ":contains(" in step.css for step in path)
        found = page.select(path)
        shared = len(wanted.intersection(found))
        missed, extra = 1 - shared / len(wanted), (len(found) - shared) / len(wanted)
        if missed < 0.3 and extra < 0.5 and not any(map(page.holds, found, found[1:])):
            stray = sum(page.is_aside(each) for each in found if each not in wanted)
            choice = cost + 12 * missed + 8 * extra + 2 * bool(stray), written(path)
            best = min(best or choice, choice)
    return best


def _without_strays(css: str, rows: list[Box], fields: tuple[Field, ...]) -> str:
    """An advertisement or a spacer among the rows has neither a title nor a price."""
    parts = {field.name: field.selector.partition("@")[0] for field in fields if "./" not in field.selector}
    needed = [parts[name] for name in ("title", "price") if name in parts]
    if "title" not in parts or needed[0] in ("", ":scope"):
        return css

    def having(*selectors: str) -> list[bool]:
        return [any(selector(each).nodes(row.node) for each in selectors) for row in rows[:500]]

    if all(wanted := having(*needed)):
        return css
    plain = (
        each for each in (needed[0], "a", *parts.values()) if each and not re.search(":nth|:scope", each)
    )
    return f"{css}:has({next((each for each in plain if having(each) == wanted), ', '.join(needed))})"


def heading_draft(document: Document, boxes: list[Box]) -> Draft | None:
    """A list that is written as an article: numbered or linked headings, each followed by its text."""
    groups: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for box in boxes:
        if box.tag in ("h2", "h3", "h4") and box.size and box.parent:
            is_numbered = re.match(r"#?\d{1,3}[.):] ", text_of(box.node))
            if (is_numbered or box.links) and any(each.tag == "p" for each in box.parent.children[:50]):
                groups[box.parent.index, box.tag].append(box)
    headings = max(groups.values(), key=len, default=[])
    if len(headings) < _FEWEST_HEADINGS or not headings[0].parent:
        return None
    siblings = [box for box in headings[0].parent.children if box.tag == headings[0].tag]
    if not (found := _row_selector(document, headings) or _row_selector(document, siblings)):
        return None
    fields = [Field("title", ":scope"), Field("description", "~ p")]
    if all(heading.links for heading in headings):
        fields.append(Field("url", "a@href", types.URL))
    return Draft(tuple(fields), found[1])


def definitions_draft(document: Document, boxes: list[Box]) -> Draft | None:
    """A glossary: each `dt`, with the `dd` that follows it."""
    terms = [box.before for box in boxes if box.tag == "dd" and box.before and box.before.tag == "dt"]
    if len(terms) < _FEWEST_HEADINGS or not (found := _row_selector(document, terms)):
        return None
    return Draft((Field("term", ":scope"), Field("definition", "+ dd")), found[1], noun="term")
