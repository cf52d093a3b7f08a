"""The selectors that lead to an element, each with a cost: the lower, the likelier it holds on other pages.

A selector is as descriptive as its best name, and as fragile as all of its parts together.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from math import inf, log2
from typing import NamedTuple

from aro.html.selectors.syntax import Step
from aro.suggest.index import PageIndex, Path, letters
from aro.suggest.labels import SUBHEADINGS, Label, label_in, siblings_before
from aro.suggest.names import BARE, GENERAL, MEANINGFUL, NAMED, Name, css_string, is_generated, tag_name

_LEVELS = 14
_LABEL_LEVELS = 5
_DEEPEST = 200
_SAMPLE = 20  # of a long list's items
_POSITION = 2.0
_COMMON_TAGS = ("div", "li", "p", "span", "tr")


class Part(NamedTuple):
    """A selector, or a piece of one."""

    path: Path
    vagueness: float
    risk: float

    @property
    def cost(self) -> float:
        return self.vagueness + self.risk

    def then(self, combinator: str, inner: "Part", risk: float = 0) -> "Part":
        path = (*self.path, Step(combinator, inner.path[0].css), *inner.path[1:])
        return Part(path, min(self.vagueness, inner.vagueness), self.risk + inner.risk + risk)

    def plus(self, vagueness: float = 0, risk: float = 0) -> "Part":
        return Part(self.path, self.vagueness + vagueness, self.risk + risk)

    def narrowed(self, condition: str, risk: float) -> "Part":
        """With a condition on its first element."""
        (combinator, css), *rest = self.path
        return Part((Step(combinator, css + condition), *rest), self.vagueness, self.risk + risk)


def _simple(css: str, vagueness: float, risk: float) -> Part:
    return Part((Step(" ", css),), vagueness, risk)


_SCOPE = Part((), BARE, 0.4)  # leaves a leading combinator


class Candidates:
    """For one element, or for items of a list. `topic` has the words of the field's name.

    `values` are the `letters` of texts that belong to this page alone, and so can name nothing.
    """

    def __init__(
        self,
        page: PageIndex,
        targets: Sequence[int],
        scope: int,
        topic: frozenset[str],
        values: Sequence[str] = (),
    ) -> None:
        self._page, self._targets, self._scope, self._topic = page, targets, scope, topic
        self._sample = targets[:: 1 + len(targets) // _SAMPLE]
        self._values = [value for value in values if len(value) > 3]
        self._is_list = len(targets) > 1
        self._core = page.common_ancestor(targets)
        self._above = list(page.ancestors(targets[0], scope))

    def ranked(self) -> list[tuple[float, Path]]:
        """The cheapest first. They are guesses: each still has to be tried."""
        own = self._own()
        inner = list(dict.fromkeys([*own[:4], *own[-2:]]))
        costs: dict[Path, float] = {}
        for path, vagueness, risk in (
            *own,
            *self._anchored(inner),
            *self._labelled(inner),
            *self._placed(inner),
        ):
            costs[path] = min(vagueness + risk, costs.get(path, inf))
        return sorted((cost, path) for path, cost in costs.items())

    def _own(self) -> list[Part]:
        """By the target's own names, the best first. The last are by its tag alone."""
        page, first = self._page, self._targets[0]
        names = [
            name for name in self._names(first) if all(name in page.names(each) for each in self._sample)
        ]
        parts = list(map(self._part, names))
        if len({page.tags[each] for each in self._targets}) > 1:
            return [*parts, *self._unions()]
        tag = self._tag(first)
        for name in (name for name in names[:3] if name.css[0] in ".[" and tag.path[0].css != "*"):
            parts.append(
                _simple(
                    tag.path[0].css + name.css, min(self._vagueness(name), tag.vagueness), name.risk + 0.1
                )
            )
        classes = [name for name in names if name.css[0] == "."][:3]
        parts += [self._part(one).narrowed(two.css, two.risk) for one, two in combinations(classes, 2)]
        parts.sort(key=lambda part: part.cost)
        parts += self._by_content([*parts[:1], tag]) if self._is_list else ()
        return [*parts, *self._without_more_classes(tag), tag]

    def _without_more_classes(self, tag: Part) -> Iterator[Part]:
        """What tells an element from its siblings may be only the classes that it lacks."""
        page, first = self._page, self._targets[0]
        if not (classes := page.nodes[first].attrs.sget("class")):
            if page.tags[first] in _COMMON_TAGS:
                yield tag.narrowed(":not([class])", 0.6)
        elif self._scope and len(classes) < 40 and not any(map(is_generated, classes.split(" "))):
            peers = page.of_shape(first)[: 3 * _SAMPLE]
            if any(set(page.names(first)) < set(page.names(each)) for each in peers):
                yield tag.narrowed(f"[class={css_string(classes)}]", 1.5)

    def _by_content(self, parts: list[Part]) -> Iterator[Part]:
        """`tr:has(td)` leaves out a row of headers."""
        page, first = self._page, self._targets[0]
        inside = islice(filter(page.text.size, range(first + 1, page.ends[first])), _SAMPLE)
        signs = dict.fromkeys(
            name.css for each in inside for name in [*self._names(each), tag_name(page.nodes[each])][:1]
        )
        shared = (css for css in signs if all(page.within(page.matching(css), each) for each in self._sample))
        for css in sorted(shared, key=lambda css: len(page.matching(css)))[:3]:
            yield from (part.narrowed(f":has({css})", 0.8) for part in parts)

    def _unions(self) -> Iterator[Part]:
        """For items of several kinds, such as headings and the lines below them."""
        tags = [self._tag(each) for each in self._sample]
        named = [[*map(self._part, self._names(each)), self._tag(each)][0] for each in self._sample]
        for parts in (named, tags):
            risks = {part.path[0].css: part.risk for part in parts}
            yield _simple(
                f":is({', '.join(risks)})", max(part.vagueness for part in parts), sum(risks.values()) + 0.3
            )

    def _anchored(self, inner: list[Part]) -> Iterator[Part]:
        """Below one or two of the ancestors."""
        tails, direct = list(inner), inner
        for level, ancestor in enumerate(self._above[:_LEVELS]):
            anchors = self._anchors(ancestor)
            for anchor in anchors:
                yield from (anchor.then(" ", tail) for tail in tails)
                yield from (anchor.then(">", tail, 0.05) for tail in direct)
            if level < 4 or anchors[0].vagueness < MEANINGFUL:
                middles = [anchors[0], anchors[-1]] if level < 2 else anchors[:1]
                tails += [
                    each.then(" " if level else ">", tail)
                    for each in middles
                    for tail in (inner[0], inner[-1])
                ]
            direct = [self._tag(ancestor).then(">", tail, 0.25) for tail in (direct[0], direct[-1])]
        if self._scope and len(self._above) <= _LEVELS:
            yield from (_SCOPE.then(">", tail) for tail in direct)

    def _anchors(self, ancestor: int) -> list[Part]:
        """A name says less about the target, the more else its element holds."""
        names = self._names(ancestor)[:3] if self._page.tags[ancestor] not in ("html", "body") else []
        distance = self._distance(ancestor)
        return [part.plus(distance) for part in (*map(self._part, names), self._tag(ancestor))]

    def _distance(self, ancestor: int) -> float:
        size = self._page.text.size
        return 0.1 + 0.3 * log2(max(1, (size(ancestor) + 10) / (size(self._core) + 10)))

    def _labelled(self, inner: list[Part]) -> Iterator[Part]:
        for level, element in enumerate([self._targets[0], *self._above][:_LABEL_LEVELS]):
            tails = [self._tag(element).then(" ", tail) for tail in inner] if level else inner
            yield from self._after_label(element, tails)
            for holder in self._with_label(element) if level or not self._is_list else ():
                yield from (holder.then(" ", tail) for tail in inner) if level else [holder]

    def _after_label(self, element: int, tails: list[Part]) -> Iterator[Part]:
        """`th:contains('Price') + td`, or `h2:contains('Parts') ~ ul li` for a list that may be in groups."""
        page = self._page
        for gap, before in enumerate(siblings_before(page, element)):
            for label in self._label_parts(before, label_in(page, before, self._topic, alone=True), element):
                if not gap:
                    yield from (label.then("+", tail, 0.3 * self._is_list) for tail in tails)
                if gap or self._is_list:
                    yield from (label.then("~", tail, 0.1 if self._is_list else 0.5) for tail in tails)
                if self._is_list and page.tags[before] in SUBHEADINGS:
                    in_section = f":not({label.path[0].css} ~ {page.tags[before]} ~ *)"
                    yield from (label.then("~", tail.narrowed(in_section, 0.7)) for tail in tails[-1:])

    def _with_label(self, element: int) -> Iterator[Part]:
        """`li:contains('ISBN')`, where the label is the first thing in the element."""
        page = self._page
        child = next((each for each in page.children(element) if page.text.size(each)), element)
        is_apart = page.text.starts[child] == page.text.starts[element] and not page.holds(
            child, self._targets[0]
        )
        label = label_in(
            page, child if is_apart else element, self._topic, alone=is_apart and child != element
        )
        return (part.plus(risk=0.2) for part in self._label_parts(element, label, element))

    def _label_parts(self, element: int, label: Label | None, around: int) -> Iterator[Part]:
        page = self._page
        if not label or page.tags[element] == "title":
            return
        if any(
            value in letters(label.text) or value.startswith(letters(label.text)) for value in self._values
        ):
            return
        vagueness = (
            NAMED
            if label.is_named
            else MEANINGFUL - 0.4
            if label.is_sure
            else MEANINGFUL
            if self._is_list
            else GENERAL
        )
        risk = 0.5 + 0.15 * label.text.count(" ") + (not (label.is_named or label.is_sure))
        if not label.is_sure and page.names(element) and page.are_alike(element, self._targets[0]):
            risk += 3  # the heading of a group, which is content
        for name in (tag_name(page.nodes[element]), *self._names(element)[:1]):
            css = f"{name.css}:contains({css_string(label.text)})"
            yield _simple(
                css, vagueness + self._distance(around), risk + name.risk + 0.3 * (name.css == "div")
            )

    def _placed(self, inner: list[Part]) -> Iterator[Part]:
        """By position: the last resort, which gives an answer for any one element."""
        chain = [self._targets[0], *self._above][:_DEEPEST]
        tail: Part | None = None
        for level, element in enumerate(chain):
            is_fixed = self._page.holds(element, self._targets[-1])
            step = self._position(element, onward=not is_fixed)
            tail = step.then(">", tail) if tail else step
            short = [step.then(" ", each) for each in (inner[0], inner[-1])] if level and is_fixed else []
            for each in (tail, *short) if level < _LEVELS else ():
                yield each
                for gap, ancestor in enumerate(chain[level + 1 : level + 4]):
                    yield from (
                        anchor.then(" " if gap else ">", each) for anchor in self._anchors(ancestor)[:2]
                    )
        if tail:
            yield _SCOPE.then(">", tail) if self._scope else tail

    def _position(self, element: int, *, onward: bool) -> Part:
        """With `onward`, also the like siblings that come after it."""
        page, tag = self._page, self._tag(element)
        siblings = list(page.children(page.parents[element]))
        if tag.path[0].css == "*" and not onward:
            return tag.narrowed(f":nth-child({siblings.index(element) + 1})", _POSITION)
        like = [each for each in siblings if page.tags[each] == page.tags[element]]
        if onward and element != like[0]:
            return tag.narrowed(f":nth-of-type(n+{like.index(element) + 1})", _POSITION)
        if onward or len(like) == 1:
            return tag.plus(risk=0.1)
        is_steady = page.tags[element] in ("td", "th") or element == like[0]
        return tag.narrowed(f":nth-of-type({like.index(element) + 1})", _POSITION / (1 + is_steady))

    def _names(self, element: int) -> list[Name]:
        """The best first, and none such as `.author-jane-doe`."""
        found = (name for name in self._page.names(element) if not self._is_value(name))
        return sorted(found, key=lambda name: self._vagueness(name) + name.risk)

    def _is_value(self, name: Name) -> bool:
        return any(value in letters(name.css) for value in self._values) and not name.words <= self._topic

    def _tag(self, element: int) -> Part:
        return self._part(tag_name(self._page.nodes[element]))

    def _part(self, name: Name) -> Part:
        return _simple(name.css, self._vagueness(name), name.risk)

    def _vagueness(self, name: Name) -> float:
        if name.css in SUBHEADINGS and "headline" in self._topic:
            return NAMED + 0.5 if self._scope else MEANINGFUL
        return NAMED if name.words & self._topic else name.vagueness
