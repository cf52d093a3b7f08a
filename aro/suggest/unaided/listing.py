"""From a page's likeliest rows to a draft that takes them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from aro.html.document import Document
from aro.html.selectors import selector
from aro.html.selectors.syntax import split_outside
from aro.suggest.draft import Draft, Field
from aro.suggest.names import css_string
from aro.suggest.selectors import without_copies
from aro.suggest.unaided.boxes import Box
from aro.suggest.unaided.fields import FieldFinder
from aro.suggest.unaided.naming import noun_for
from aro.suggest.unaided.row_selector import row_selector
from aro.suggest.unaided.rows import Look, sample
from aro.suggest.unaided.tables import table_draft

_MORE = re.compile(r"(?:(?:see|show|view|load) (?:all|more)|more|older)(?: \w+){0,2}\W*", re.IGNORECASE)
_MOST_CHECKED = 500


def listing_draft(document: Document, boxes: list[Box], *sections: list[Box]) -> Draft | None:
    """Each section has rows of one design, which are some of the page's `boxes`."""
    if sections[0][0].tag == "tr" and (draft := table_draft(document, boxes, sections[0])):
        return draft
    parts = [row_selector(document, boxes, rows) for rows in sections]
    if not parts[0]:
        return None
    css = without_copies(", ".join(dict.fromkeys(filter(None, parts))), document.root)
    selected = {node.mem_id for node in selector(css).nodes(document.root)}
    rows = [box for box in boxes if box.node.mem_id in selected]
    if sections[1:] and any(one.holds(other) for one, other in pairwise(rows)):
        return listing_draft(document, boxes, *sections[:-1])
    filled = _like_the_sections([row for row in rows if row.size], sections)
    if not filled or not (fields := FieldFinder(sample(filled), document.language).of_rows()):
        return None
    noun = noun_for(filled[0]) or ("product" if any(field.name == "price" for field in fields) else None)
    each = _without_fillers(_without_strays(css, rows, fields), filled, fields)
    if lines := _second_lines(sample(filled), boxes, selected):
        more = FieldFinder(lines, document.language).of_second_lines()
        fields += tuple(field for field in more if all(field.name != known.name for known in fields))
    return Draft(fields, each, noun=noun)


def _like_the_sections(rows: list[Box], sections: Sequence[list[Box]]) -> list[Box]:
    """The selector may also match an advertisement, which has no say in the fields."""
    meant = {each for section in sections for row in section for each in (row, *row.children)}
    looks = [Look(section) for section in sections]
    odd = {row for row in rows if row not in meant and not any(look.fits(row, 0.2) for look in looks)}
    return [row for row in rows if row not in odd] if len(odd) < len(rows) / 2 else rows


def _second_lines(rows: list[Box], boxes: list[Box], selected: set[int]) -> list[Box]:
    """A table may give each record a second row, for its details."""
    after = [boxes[row.end + 1] for row in rows if row.tag == "tr" and row.end + 1 < len(boxes)]
    lines = [box for box in after if box.tag == "tr" and box.size and box.node.mem_id not in selected]
    return lines if len(lines) == len(rows) else []


def _without_fillers(css: str, rows: list[Box], fields: tuple[Field, ...]) -> str:
    """A link to more, and a template that a script copies, look like rows. Only their titles tell."""
    if not (title := next((selector(each.selector) for each in fields if each.name == "title"), None)):
        return css
    rows = rows[:_MOST_CHECKED]
    titles = {row: title.first(row.node) or "" for row in rows}
    unlinked = [titles[row] for row in rows if not row.links and row.node.css_first("a[href='']")]
    fillers = unlinked if len(set(unlinked)) == 1 and 1 < len(unlinked) < len(rows) / 5 else []
    if rows[-1].texts == 1 and rows[0].texts > 1 and _MORE.fullmatch(titles[rows[-1]]):
        fillers.append(titles[rows[-1]])
    for text in dict.fromkeys(filter(None, fillers)):
        if all((text in row.node.text()) == (titles[row] == text) for row in rows):
            css = _narrowed(css, f":not(:contains({css_string(text)}))")
    return css


def _narrowed(css: str, condition: str) -> str:
    return (f":is({css})" if split_outside(css, ",")[1:] else css) + condition


def _without_strays(css: str, rows: list[Box], fields: tuple[Field, ...]) -> str:
    """An advertisement or a spacer among the rows has neither a title nor a price."""
    parts = {field.name: field.selector.partition("@")[0] for field in fields if "./" not in field.selector}
    needed = [parts[name] for name in ("title", "price") if name in parts]
    if "title" not in parts or needed[0] in ("", ":scope"):
        return css

    def having(*selectors: str) -> list[bool]:
        return [any(selector(each).nodes(row.node) for each in selectors) for row in rows[:_MOST_CHECKED]]

    if all(wanted := having(*needed)):
        return css
    signs = (needed[0], "a", re.sub(r":nth-[\w-]+\(\d+\)", "", needed[0]), *parts.values())
    plain = (each for each in signs if each and not re.search(":nth|:scope", each))
    sign = min((each for each in plain if having(each) == wanted), key=lambda each: "," in each, default="")
    return _narrowed(css, f":has({sign or ', '.join(needed)})")
