"""Finds the repeated elements that a page is a list of."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from aro.html.tags import HEADINGS, names
from aro.suggest.unaided.boxes import Box, Step, page_title
from aro.suggest.unaided.prominence import SHOWN
from aro.suggest.unaided.roles import main_links

SAMPLE = 24  # rows that are looked at closely

_FEWEST = 2
_FINALISTS = 30
_MOST_COMPARED = 250
_MOST_SECTIONS = _MOST_LEADS = 3
_UNDER_TITLE = 2.2  # the factor for a grid that follows the title
_OWN_NAME = re.compile(r"-.+-|\d{4}|\d[a-z]+\d")  # a title or an id, at the end of an address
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

    @property
    def is_table(self) -> bool:
        return any(row.tag == "tr" for row in self.boxes)

    @property
    def are_cards(self) -> bool:
        """Whether they are more than the items of a list in a text."""
        cards = (row.images or row.headings or (row.children[1:] and not row.own_text) for row in self.boxes)
        return self.is_linked and sum(map(bool, cards)) > len(self.boxes) / 2 and not self.are_passages

    @property
    def are_passages(self) -> bool:
        """Whether they are the blocks of a text. Its links are in its sentences, and not on a heading."""
        some = sample(self.boxes) if self.boxes else []
        return sum(map(_is_passage, some)) > len(some) / 2


def _is_passage(row: Box) -> bool:
    if row.size < 250 or not row.headings or row.times or row.prices or row.tag in ("tr", "li", "article"):
        return False
    links = [box for box in islice(row.inside(), 200) if box.href]
    return all(link.parent and link.parent.own_text and link.parent.tag not in HEADINGS for link in links)


class Look:
    """What most of some rows are like."""

    def __init__(self, rows: list[Box]) -> None:
        some = sample(rows)
        counts = Counter(step for row in some for step in row.steps)
        self._usual = {step for step, count in counts.items() if count > len(some) / 2}
        self._weight = median(row.weight for row in some)

    def likeness(self, row: Box) -> float:
        """How much of the usual structure it shares, from 0 to 1."""
        steps = row.steps
        return len(steps & self._usual) / len(steps | self._usual)

    def fits(self, row: Box, least: float) -> bool:
        return row.weight > 0.6 * self._weight and self.likeness(row) >= least

    def among(self, rows: list[Box]) -> list[Box]:
        """Without the odd ones, if they are few: a layout class is also on a banner or a footer."""
        alike = [row for row in rows if self.fits(row, 0.2)] if len(rows) < _MOST_COMPARED else rows
        return alike if len(alike) > 0.6 * len(rows) else rows


def likely_rows(boxes: list[Box]) -> list[Rows]:
    """Sets of like elements, the likeliest first."""
    worths = [_worth(box) ** 1.5 * box.weight if box.size else 0 for box in boxes]

    def scored(group: list[Box]) -> Rows:
        count, weights = len(group), [box.weight for box in group]
        weight = sum(weights) / count
        evenness = weight / max(weights)  # a list is better without the like cards in a menu
        # A pair is seldom a list, and a flood of links is seldom the one that is wanted.
        total = sum(worths[box.index] for box in group) / count**0.25 * count / (count + 1.5)
        return Rows(group, total * evenness**0.7, weight)

    distinct: dict[tuple[int, ...], Rows] = {}
    for rows in sorted(map(scored, _like_elements(boxes)), key=lambda rows: -rows.score):
        if len(distinct) == _FINALISTS:
            break
        alike = Look(rows.boxes).among(rows.boxes)
        rows = scored(alike) if _FEWEST <= len(alike) < len(rows.boxes) else rows
        whole = _widened(rows.boxes)
        distinct.setdefault(tuple(box.index for box in whole), rows._replace(boxes=whole))
    judged = [rows._replace(score=rows.score * _quality(rows)) for rows in distinct.values()]
    first = _first_section(boxes)

    def rank(rows: Rows) -> float:
        """A few goods or categories under the title come before the wordier promotions below them."""
        is_grid = all(
            row.parent is rows.boxes[0].parent
            and row.links
            and row.images
            and row.size < (400 if row.prices else 40)
            for row in rows.boxes
        )
        return rows.score * (_UNDER_TITLE if is_grid and rows.boxes[0].index in first else 1)

    judged.sort(key=rank, reverse=True)
    fuller = next((rows for rows in judged[1:] if _is_fuller(rows, judged[0])), None)
    return [fuller._replace(score=judged[0].score), *judged] if fuller else judged


def _first_section(boxes: list[Box]) -> range:
    """The places that follow the page's title, before another heading, a long text or a few pictures."""
    start = title.end + 1 if (title := page_title(boxes)) else len(boxes)
    size = 0
    for box in (box for box in boxes[start:] if box.weight > SHOWN):
        size += len(box.own_text) + 100 * (box.tag == "img")
        if box.tag in HEADINGS or size > 400:
            return range(start, box.index + 1)
    return range(start, len(boxes))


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
    is_plain = not (best.is_table or any(row.prices or row.images for row in outer))
    is_index = is_plain and len(inner) > 3 * len(outer)
    return is_index and sum(row.size for row in inner) > 0.8 * sum(row.size for row in outer)


def like_sections(best: Rows, others: list[Rows], boxes: list[Box]) -> list[list[Box]]:
    """A hub shows one kind of thing in sections of several designs. Their links tell the kind.

    The lead stories above the list are too few to be found as rows, so they are found by their headings.
    """
    sections, seen = [best.boxes], targets(best.boxes)
    kind = _story_depth(seen)
    if best.is_priced or not kind or best.is_table:
        return sections
    covered = covered_by(best.boxes)
    for rows in others:
        if len(sections) == _MOST_SECTIONS or rows.score < best.score / 10:
            break
        own = covered_by(rows.boxes)
        if rows.weight > 0.8 * best.weight and own.isdisjoint(covered) and rows.is_linked:
            new = targets(rows.boxes) - seen
            is_single = all(row.headings < 3 and row.links < 8 and not row.own_text for row in rows.boxes)
            if is_single and len(new) > max(0.7 * len(rows.boxes), 2) and _story_depth(new) == kind:
                sections.append(rows.boxes)
                seen, covered = seen | new, covered | own
    above = (box for box in boxes[: best.boxes[0].index] if box.index not in covered)
    cards = (
        _card_of(box) for box in above if box.tag in HEADINGS and box.link and box.weight > 0.8 * best.weight
    )
    leads = [card for card in cards if card.images and _story_depth(targets([card]) - seen) == kind]
    return [*sections, leads] if 0 < len(leads) <= _MOST_LEADS else sections


def _card_of(heading: Box) -> Box:
    """The smallest element around it that has a picture, unless that has another heading too."""
    card = heading
    while not card.images and card.parent and card.parent.headings == 1:
        card = card.parent
    return card


def covered_by(rows: list[Box]) -> set[int]:
    """The indexes of the rows and of all that is in them."""
    return {index for row in rows for index in range(row.index, row.end + 1)}


def targets(rows: list[Box]) -> set[str]:
    return {link.href for link in main_links(rows[:_MOST_COMPARED]).values()}


def _story_depth(hrefs: set[str]) -> int | None:
    """The number of folders, if most addresses have that many and end in a long name, as a story's does."""
    paths = [re.sub(r"^(?:\w+:)?//[^/]*|[?#].*", "", href).strip("/") for href in hrefs]
    depths = Counter(path.count("/") + 1 for path in paths if _OWN_NAME.search(path.rpartition("/")[2]))
    return next((depth for depth, count in depths.most_common(1) if count > 0.6 * len(paths)), None)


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
            for name in ("", *box.names) if box.tag == "article" else box.names:
                group = groups[box.tag, name]
                if group and group[-1].holds(box):
                    group.pop()
                group.append(box)
    return (group for group in groups.values() if len(group) >= _FEWEST)


def _worth(box: Box) -> float:
    """How much it looks like one record: more than a link in a menu, and less than a part of the page."""
    worth = (min(box.size, 200) / 200) ** 0.5
    if box.texts > 1 and (box.size > 15 or box.prices or box.tag == "tr"):
        worth += 0.3 + 0.6 * bool(box.headings) + bool(box.prices) + 0.4 * bool(box.times)
    elif box.headings and box.images:
        worth += 0.6
    elif box.size < 25 and not box.images:
        worth *= 0.5
    worth += 0.6 * bool(box.images and box.links)
    if box.tag == "tr":
        worth += 0.5 * (len(box.children) > 1)
    elif box.tag == "p":
        worth *= (1 if box.texts > 1 and len(box.own_text) < box.size / 4 else 0.3) if box.links else 0.05
    elif not box.links and not box.prices:
        worth *= 0.3
    if box.headings > 3 or box.size > 2500 or box.links > 25 or box.listed > 0.8 * box.size:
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


def _quality(rows: Rows) -> float:
    """A shop's goods are wanted before its promotions, which are otherwise just as good cards."""
    look, some = Look(rows.boxes), sample(rows.boxes)
    likeness = sum(map(look.likeness, some)) / len(some)
    is_goods = sum(bool(row.prices and row.links and row.images) for row in some) > 0.7 * len(some)
    shelves = sum(map(_is_shelf, some)) / len(some)
    return float(
        likeness**0.8 * _variety(rows.boxes) ** 1.2 * (1.8 if is_goods else 1) * (1 - 0.9 * shelves) ** 2
    )


def _is_shelf(row: Box) -> bool:
    """Whether it has the pictures of several things. A product may have one for each colour."""
    if row.images < 3 or (row.prices and (row.prices < 5 or row.headings == 1)) or row.tag == "tr":
        return False
    return len({box.href for box in islice(row.inside(), 300) if box.href and box.images and box.size}) > 2


def _variety(rows: list[Box]) -> float:
    """The share of rows that say something new. A page may hold its list twice, for two sizes of screen."""
    some = rows[:400]
    texts = {" ".join(row.node.text().split()) for row in some}
    links = [next((box.href for box in row.inside() if box.href), None) for row in some]
    repeats = Counter(Counter(filter(None, links)).values())
    copies = sum((times - 1) * repeats[times] for times in (2, 3, 4))
    return min(len(texts), len(some) - (copies if copies > len(some) / 3 else 0)) / len(some)
