"""Finds the repeated elements that a page is a list of."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from aro.html.tags import HEADINGS, names
from aro.suggest.unaided.boxes import Box, Step

SAMPLE = 24  # rows that are looked at closely

_FEWEST = 2
_FINALISTS = 30
_LANDMARKS = {"nav": 0.05, "footer": 0.05, "aside": 0.25, "dialog": 0.05, "header": 0.15}
_ROLES = names("navigation menu menubar banner contentinfo dialog tablist listbox")
_CHROME = names(
    """nav navbar navigation menu megamenu submenu mega dropdown footer breadcrumb breadcrumbs cookie
    cookies consent modal drawer popup minicart facet facets filter filters refinement refinements
    pagination social"""
)
_SIDE = names(
    """sidebar archives related recommended recommendations similar upsell recently viewed popular trending
    carousel slider swiper slick splide faq faqs accordion testimonials reviews comments header"""
)
_INLINE = names("b br em font i img label option span strong sup td th small button input u")


class Rows(NamedTuple):
    boxes: list[Box]
    score: float = 0  # about 20 for a dozen cards with a picture, a title and a link
    weight: float = 0  # 1 in the page's main part, and less beside it

    @property
    def is_linked(self) -> bool:
        return sum(bool(row.links) for row in self.boxes) > len(self.boxes) / 2

    @property
    def is_priced(self) -> bool:
        return sum(bool(row.links and row.prices) for row in self.boxes) > len(self.boxes) / 2


def likely_rows(boxes: list[Box], weights: list[float]) -> list[Rows]:
    """Sets of like elements, the likeliest first."""
    worths = [_worth(box) ** 1.5 if box.size else 0 for box in boxes]

    def scored(group: list[Box]) -> Rows:
        own = [weights[box.index] for box in group]
        total = sum(worths[box.index] * weight for box, weight in zip(group, own, strict=True))
        evenness = sum(own) / len(own) / max(own)  # a list is better without the like cards in a menu
        count = len(group)  # a pair is seldom a list, and a flood of links is seldom the one that is wanted
        return Rows(group, total / count**0.25 * count / (count + 1.5) * evenness**0.7, sum(own) / count)

    distinct: dict[tuple[int, ...], Rows] = {}
    for rows in sorted(map(scored, _like_elements(boxes)), key=lambda rows: -rows.score):
        if len(distinct) == _FINALISTS:
            break
        whole = _widened(rows.boxes)
        distinct.setdefault(tuple(box.index for box in whole), rows._replace(boxes=whole))
    judged = [
        rows._replace(score=rows.score * _likeness(rows.boxes) ** 0.8 * _variety(rows.boxes) ** 1.2)
        for rows in distinct.values()
    ]
    judged.sort(key=lambda rows: -rows.score)
    fuller = next((rows for rows in judged[1:] if _is_fuller(rows, judged[0])), None)
    return [fuller._replace(score=judged[0].score), *judged] if fuller else judged


def _is_fuller(rows: Rows, best: Rows) -> bool:
    """Whether these are the cards of which the best rows are whole shelves, or the best rows and more."""
    if not rows.is_linked or len(rows.boxes) <= len(best.boxes):
        return False
    outer = set(best.boxes)
    if outer <= set(rows.boxes):
        return rows.score > 0.75 * best.score and rows.weight > 0.9 * best.weight
    inner = [row for row in rows.boxes if not outer.isdisjoint(row.around())]
    if rows.score > best.score / 2 and sum(bool(row.images) for row in inner) > 2.5 * len(outer):
        return True
    # An index from A to Z: little is left of its parts once their items are taken away.
    is_index = not any(row.prices or row.images or row.tag == "tr" for row in outer) and len(inner) > 3 * len(
        outer
    )
    return is_index and sum(row.size for row in inner) > 0.8 * sum(row.size for row in outer)


def sample(rows: list[Box]) -> list[Box]:
    return rows[:: -(-len(rows) // SAMPLE)]


def _like_elements(boxes: list[Box]) -> Iterator[list[Box]]:
    """Those that are reached by the same steps from the top, and those with the same class anywhere."""
    paths: dict[tuple[int, Step], int] = {}
    path_of = [0] * len(boxes)
    groups: dict[object, list[Box]] = defaultdict(list)
    for box in boxes[1:]:
        assert box.parent
        path = path_of[box.index] = paths.setdefault((path_of[box.parent.index], box.step), len(paths) + 1)
        if not box.size or box.tag in _INLINE or box.tag in HEADINGS:
            continue
        groups[path].append(box)
        if box.texts > 1:
            for name in ("", *box.classes[:4]) if box.tag == "article" else box.classes[:4]:
                group = groups[box.tag, name]
                if group and group[-1].holds(box):
                    group.pop()
                group.append(box)
    return (group for group in groups.values() if len(group) >= _FEWEST)


def prominence(boxes: list[Box]) -> list[float]:
    """For each box, from 1 in the page's main part down to nearly 0 in its menus."""
    page = boxes[0]
    main = next((box for box in boxes if box.tag == "main" and box.size > page.size / 10), None)
    title = next((box for box in boxes if box.tag == "h1" and box.size), None)
    weights = [1.0] * len(boxes)
    for box in boxes[1:]:
        assert box.parent
        own = 1.0
        # A wrapper of the whole page often has a class such as `sidebar-left`.
        is_part = box.size < 0.7 * page.size or (box.tag in ("nav", "footer") and not box.headings)
        if box.children and is_part and not (main and box.holds(main)):
            if box.tag in _LANDMARKS:
                own = _LANDMARKS[box.tag]
            elif box.node.attrs.get("role") in _ROLES:
                own = 0.1
            elif (
                box.tag != "table"
                and not (title and box.holds(title))
                and not (main and box.size > 0.6 * main.size and main.holds(box))
            ):
                own = 0.15 if box.words & _CHROME else 0.45 if box.words & _SIDE else 1
        weights[box.index] = min(weights[box.parent.index], own, 0.3 if box.hidden else 1)
    for box in boxes:
        if main and not main.holds(box):
            weights[box.index] *= 0.4
        if title and box.end < title.index < len(boxes) * 0.7:
            weights[box.index] *= 0.5
    return weights


def _worth(box: Box) -> float:
    """How much it looks like one record: more than a link in a menu, and less than a part of the page."""
    worth = (min(box.size, 200) / 200) ** 0.5
    if box.texts > 1 and (box.size > 15 or box.prices or box.tag == "tr"):
        worth += 0.3 + 0.6 * bool(box.headings) + bool(box.prices) + 0.4 * bool(box.times)
    elif box.size < 25:
        worth *= 0.5
    worth += 0.6 * bool(box.images and box.links)
    if box.tag == "tr":
        worth += 0.5 * (len(box.children) > 1)
    elif box.tag == "p":
        worth *= (1 if box.texts > 1 and len(box.own_text) < box.size / 4 else 0.3) if box.links else 0.05
    elif not box.links and not box.prices:
        worth *= 0.3
    if box.headings > 3 or box.size > 2500 or box.links > 25:
        worth *= 0.3
    return float(worth)


def _widened(rows: list[Box]) -> list[Box]:
    """The largest elements that still hold one row each."""
    while True:
        parents = [row.parent for row in rows if row.parent]
        is_apart = all(one.end < other.index for one, other in pairwise(parents))
        if len(parents) < len(rows) or not is_apart or len({parent.tag for parent in parents}) > 1:
            return rows
        rows = parents


def _likeness(rows: list[Box]) -> float:
    """How much of their structure the rows share, from 0 to 1."""
    shapes = [{box.step for box in islice(row.inside(), 1, 200)} or {row.step} for row in sample(rows)]
    counts = Counter(step for shape in shapes for step in shape)
    usual = {step for step, count in counts.items() if count > len(shapes) / 2}
    return sum(len(shape & usual) / len(shape | usual) for shape in shapes) / len(shapes)


def _variety(rows: list[Box]) -> float:
    """The share of rows that say something new. A page may hold its list twice, for two sizes of screen."""
    some = rows[:400]
    texts = {" ".join(row.node.text().split()) for row in some}
    links = [next((box.href for box in row.inside() if box.href), None) for row in some]
    repeats = Counter(Counter(filter(None, links)).values())
    twice = repeats[2] if repeats[2] > len(some) / 3 else 0
    return min(len(texts), len(some) - twice) / len(some)
