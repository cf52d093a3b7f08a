"""The selectors that lead to an element, each with a cost: the lower, the likelier it holds on other pages.

A selector is as telling as its most telling name, and as fragile as all of its parts together.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2
from typing import NamedTuple

from aro.html.selectors.syntax import Step
from aro.html.tags import names
from aro.html.text import text_of
from aro.suggest.index import PageIndex, Path, letters
from aro.suggest.names import BARE, GENERAL, MEANINGFUL, NAMED, Name, quoted, tag_name, words_of

_LEVELS = 14
_LABEL_LEVELS = 5
_LONGEST_LABEL = 40
_HEADINGS = names("h2 h3 h4 h5 h6")
_LABEL_TAGS = _HEADINGS | names("b dt label legend strong summary th")
_LABEL_WORDS = names("head header heading key label term title")
_LABEL = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ./-](?=[^\W\d_]))*(?:-\d\d\b)?")
_POSITION = 2.0


class Candidate(NamedTuple):
    cost: float
    path: Path


class _Part(NamedTuple):
    path: Path
    vagueness: float
    risk: float


class Candidates:
    """For one element, or for the first items of a list. `topic` are the words of the field's name."""

    def __init__(
        self,
        page: PageIndex,
        targets: Sequence[int],
        scope: int,
        topic: frozenset[str],
        values: Sequence[str] = (),
    ) -> None:
        """`values` are the `letters` of texts that belong to this page alone, and so name nothing."""
        self._page, self._targets, self._scope, self._topic = page, targets, scope, topic
        self._values = [value for value in values if len(value) > 3]
        self._is_list = len(targets) > 1
        self._core = page.common_ancestor(targets)
        self._above = list(page.ancestors(targets[0], scope))

    def ranked(self) -> list[Candidate]:
        """They are only guesses: each still has to be tried."""
        costs: dict[Path, float] = {}
        for path, vagueness, risk in self._parts():
            costs[path] = min(vagueness + risk, costs.get(path, vagueness + risk))
        return sorted(Candidate(cost, path) for path, cost in costs.items())

    def _parts(self) -> Iterator[_Part]:
        own = self._own()
        yield from own
        inner = own[:5] + [part for part in own[5:] if part.path[0].css == self._tag(self._targets[0]).css]
        tails = [inner]
        for level, ancestor in enumerate(self._above[:_LEVELS]):
            anchors = self._anchors(ancestor)
            for anchor in anchors:
                yield from (_joined(anchor, " ", tail) for each in tails for tail in each)
                yield from (_joined(anchor, ">", tail, 0.05) for tail in self._direct(level, inner))
            if level < 4 or any(anchor.vagueness < MEANINGFUL for anchor in anchors):
                near = [*anchors[:1], *anchors[-1:]] if level < 2 else anchors[:1]
                tails.append(
                    [_joined(each, " " if level else ">", tail) for each in near for tail in inner[:2]]
                )
        yield from self._labelled(inner)
        if self._scope and len(self._above) < _LEVELS:
            for tail in self._direct(len(self._above), inner):
                yield _Part((Step(">", tail.path[0].css), *tail.path[1:]), tail.vagueness, tail.risk + 0.4)
        yield from self._by_position(inner)

    def _direct(self, level: int, inner: list[_Part]) -> list[_Part]:
        """From the child of the ancestor at `level` down to the target, by each tag on the way."""
        for ancestor in self._above[:level]:
            inner = [
                _joined(self._part(self._tag(ancestor)), ">", tail, 0.1) for tail in inner[:1] + inner[-1:]
            ]
        return inner

    def _own(self) -> list[_Part]:
        first, *others = self._targets
        found = self._names(first)
        for other in others[:20]:
            found = [name for name in found if name in self._page.names(other)]
        tag = self._tag(first)
        tags = sorted({self._tag(each).css for each in self._targets})
        if len(tags) > 1:
            return [*map(self._part, found), *self._unions()]
        parts = [self._part(name) for name in (*found, tag)]
        for name in found[:3]:
            if name.css[0] in ".[" and tag.css != "*":
                both = self._part(name._replace(css=tag.css + name.css, risk=name.risk + 0.1))
                parts.append(both._replace(vagueness=min(both.vagueness, self._part(tag).vagueness)))
        classes = [name for name in found if name.css[0] == "."][:3]
        parts += [
            self._part(one._replace(css=one.css + two.css, risk=one.risk + two.risk))
            for place, one in enumerate(classes)
            for two in classes[place + 1 :]
        ]
        parts.sort(key=lambda part: part.vagueness + part.risk)
        if not self._page.nodes[first].attrs.sget("class") and tag.css in ("p", "li", "div", "span"):
            parts.append(_Part((Step(" ", f"{tag.css}:not([class])"),), BARE, 0.7))
        return parts

    def _unions(self) -> Iterator[_Part]:
        """For items of several kinds, such as headings and the lines below them."""
        tags = [self._part(self._tag(each)) for each in self._targets]
        named = [self._part([*self._names(each), self._tag(each)][0]) for each in self._targets]
        for parts in (named, tags):
            kinds = {part.path[0].css: part for part in parts}
            vagueness, risk = max(part.vagueness for part in parts), sum(part.risk for part in kinds.values())
            yield _Part((Step(" ", f":is({', '.join(kinds)})"),), vagueness, risk + 0.3)

    def _anchors(self, ancestor: int) -> list[_Part]:
        """A name says less about the target, the more else its element holds."""
        found = self._names(ancestor)[:3] if self._page.tags[ancestor] not in ("html", "body") else []
        parts = [self._part(name) for name in (*found, self._tag(ancestor))]
        return [part._replace(vagueness=part.vagueness + self._distance(ancestor)) for part in parts]

    def _distance(self, ancestor: int) -> float:
        size = self._page.text.size
        core = self._page.parents[self._core] if self._is_list and self._core in self._targets else self._core
        return 0.1 + 0.3 * log2(max(1, (size(ancestor) + 10) / (size(core) + 10)))

    def _names(self, element: int) -> list[Name]:
        found = (name for name in self._page.names(element) if not self._is_value(name))
        return sorted(found, key=lambda name: self._vagueness(name) + name.risk)

    def _is_value(self, name: Name) -> bool:
        """As in `.author-jane-doe`."""
        return any(value in letters(name.css) for value in self._values) and len(name.words) > 1

    def _tag(self, element: int) -> Name:
        return tag_name(self._page.nodes[element])

    def _part(self, name: Name) -> _Part:
        return _Part((Step(" ", name.css),), self._vagueness(name), name.risk)

    def _vagueness(self, name: Name) -> float:
        if name.css in _HEADINGS and "headline" in self._topic:
            return NAMED + 0.5 if self._scope else MEANINGFUL
        return NAMED if name.words & self._topic else name.vagueness

    def _labelled(self, inner: list[_Part]) -> Iterator[_Part]:
        """`th:contains('Price') + td`, `h2:contains('Contents') + ul li` and `li:contains('ISBN') span`."""
        page = self._page
        for level, element in enumerate([self._targets[0], *self._above][:_LABEL_LEVELS]):
            tag = self._part(self._tag(element))
            tails = [_joined(tag, " ", tail) for tail in inner] if level else inner
            for gap, before in enumerate(self._before(element)):
                for label in self._labels(before, before):
                    label = label._replace(vagueness=label.vagueness + self._distance(element))
                    if not gap:
                        yield from (_joined(label, "+", tail, 0.3 * self._is_list) for tail in tails)
                    if gap or self._is_list:
                        yield from (
                            _joined(label, "~", tail, 0.1 if self._is_list else 0.5) for tail in tails
                        )
                if page.tags[before] in _HEADINGS:
                    break
            opening = next((each for each in page.children(element) if page.text.size(each)), None)
            if opening and page.text.starts[opening] == page.text.starts[element]:
                source = element if page.holds(opening, self._targets[0]) else opening
            else:
                source = element
            for label in self._labels(element, source) if level or not self._is_list else ():
                label = label._replace(
                    vagueness=label.vagueness + self._distance(element), risk=label.risk + 0.2
                )
                yield from (_joined(label, " ", tail) for tail in inner) if level else [label]

    def _before(self, element: int) -> Iterator[int]:
        for _ in range(4):
            if not (element := self._page.previous.get(element, 0)):
                return
            yield element

    def _labels(self, element: int, source: int) -> Iterator[_Part]:
        """Selectors for `element`, by the label that `source` is or starts with."""
        page = self._page
        is_whole = not page.holds(source, self._targets[0])
        if not 0 < page.text.size(source) <= (_LONGEST_LABEL if is_whole else 5 * _LONGEST_LABEL):
            return
        text = text_of(page.nodes[source])
        found = _LABEL.match(text)
        if (
            not found
            or len(found[0]) > _LONGEST_LABEL
            or any(each in letters(found[0]) for each in self._values)
        ):
            return
        has_colon = text[found.end() :].lstrip().startswith((":", "："))
        is_named = bool(words_of(found[0]) & self._topic)
        is_marked = page.tags[source] in _LABEL_TAGS or any(
            name.words & _LABEL_WORDS for name in page.names(source)
        )
        is_cell = page.tags[source] == "td" and source not in page.previous
        if not (has_colon or (is_whole and (is_named or is_marked or is_cell))):
            return
        if found[0] not in " ".join(page.nodes[source].text().split()):
            return
        is_sure = has_colon or page.tags[source] in ("th", "dt")
        vagueness = (
            NAMED if is_named else MEANINGFUL - 0.7 if is_sure else MEANINGFUL if self._is_list else GENERAL
        )
        risk = 0.5 + 0.15 * found[0].count(" ") + (0 if is_named or is_sure else 1)
        for name in (self._tag(element), *self._names(element)[:1]):
            css = f"{name.css}:contains({quoted(found[0])})"
            yield _Part((Step(" ", css),), vagueness, risk + name.risk + 0.3 * (name.css == "div"))

    def _by_position(self, inner: list[_Part]) -> Iterator[_Part]:
        """The last resort, which always gives an answer for one element."""
        chain = [self._targets[0], *self._above]
        tail: _Part | None = None
        for level, element in enumerate(chain):
            is_fixed = self._page.holds(element, self._targets[-1])
            step = self._placed(element) if is_fixed else self._part(self._tag(element))
            tail = _joined(step, ">", tail) if tail else step
            if level < _LEVELS:
                short = [_joined(step, " ", each) for each in inner] if level and is_fixed else []
                for each in (tail, *short):
                    yield each
                    for ancestor in islice(chain, level + 1, level + 4):
                        combinator = ">" if ancestor == chain[level + 1] else " "
                        yield from (
                            _joined(anchor, combinator, each) for anchor in self._anchors(ancestor)[:2]
                        )
        if tail and len(chain) < 10 * _LEVELS:
            yield tail._replace(path=(Step(">" if self._scope else " ", tail.path[0].css), *tail.path[1:]))

    def _placed(self, element: int) -> _Part:
        page, tag = self._page, self._tag(element).css
        like = [
            each for each in page.children(page.parents[element]) if page.tags[each] == page.tags[element]
        ]
        if len(like) == 1:
            return _Part((Step(" ", tag),), BARE, 0.2)
        risk = _POSITION / (2 if tag in ("td", "th") or element == like[0] else 1)
        return _Part((Step(" ", f"{tag}:nth-of-type({like.index(element) + 1})"),), BARE, risk)


def _joined(outer: _Part, combinator: str, inner: _Part, risk: float = 0) -> _Part:
    path = (*outer.path, Step(combinator, inner.path[0].css), *inner.path[1:])
    return _Part(path, min(outer.vagueness, inner.vagueness), outer.risk + inner.risk + risk)
