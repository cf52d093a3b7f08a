"""The trained model: which blocks are main content, what kind of page it is, and how sure that is."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from aro.extract.article.features import chances, features
from aro.extract.article.forest import Forest
from aro.extract.article.outline import Outline
from aro.extract.article.page import KIND_COUNT, Page, head_of
from aro.extract.article.tokens import BUCKETS, Array
from aro.html.document import Document

WEIGHTS = Path(__file__).with_name("weights.npy")
PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
_SETTLED = 2.0  # In log odds.


class Model:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self._first = Forest(weights["masks"], weights["leaves"])
        self._later = Forest(weights["later_masks"], weights["later_leaves"])

    def scores(self, looks: Array) -> Array:
        """The first trees settle most blocks, and the later ones see only the rest."""
        scores = self._first(looks)
        if len(doubtful := (abs(scores) < _SETTLED).nonzero()[0]):
            scores[doubtful] += self._later(looks.take(doubtful, axis=1))
        return scores


@cache
def shipped() -> Model:
    record = np.load(WEIGHTS)  # One plain record loads many times as fast as an archive.
    return Model({name: record[name] for name in record.dtype.names})


class Prediction:
    def __init__(self, model: Model, outline: Outline, document: Document) -> None:
        self._model = model
        self._page = Page(outline, head_of(document))
        self._types = type_chances(self._page, model.weights)
        self.page_type = PAGE_TYPES[int(self._types.argmax())]

    @cached_property
    def chance(self) -> Array:
        """For each block, the probability that it is main content."""
        return chances(self._model.scores(features(self._page, self._model.weights, self._types)))

    def likely(self, leaning: int) -> list[int]:
        """The blocks to keep, at least one. A `leaning` of 1 asks for precision, and -1 for recall."""
        least = threshold(self._page, self.chance) * (1.0, 1.6, 0.4)[leaning]
        found: list[int] = (self.chance >= min(least, self.chance.max())).nonzero()[0].tolist()
        return found

    def body(self) -> range:
        """The blocks of the one box that is mostly content and has most of it, if there is one."""
        size, mass = self._page.totals(self._page.size, self._page.size * self.chance)
        fit = 2 * mass / (size + mass[0])
        best = fit.argmax()
        return range(self._page.starts[best], self._page.ends[best]) if fit[best] > 0.6 else range(0)

    def quality(self, kept: list[int], certain: set[int]) -> float:
        """The F1 that the `kept` blocks can be expected to reach, where the markup vouches for some."""
        chance = self.chance.copy()
        chance[list(certain)] = np.maximum(chance[list(certain)], 0.9)
        return float(chances(quality_signs(self._page, chance, kept) @ self._model.weights["quality"]))


def threshold(page: Page, chance: Array) -> float:
    """A block raises the expected F1 if its chance is above half of that F1."""
    order = (-chance).argsort()
    mass = (chance * page.size)[order].cumsum()
    return float((2 * mass / (page.size[order].cumsum() + mass[-1])).max()) / 2


def type_chances(page: Page, weights: Mapping[str, Array]) -> Array:
    """The probability of each of the `PAGE_TYPES`."""
    buckets, values = type_signs(page)
    scores = values @ weights["type_signs"].take(weights["type_rows"][buckets], axis=0)
    scores += summary(page) @ weights["type_summary"]
    odds: Array = np.exp(scores - scores.max())
    return odds / float(odds.sum())


def type_signs(page: Page) -> tuple[Array, Array]:
    """The words in a page's names, its text and its head, and the weight of each."""
    bags: list[Array] = []
    for tokens in (page.names, page.words, page.head):
        bags.append(tokens.buckets + len(bags) * BUCKETS)
    words = np.concatenate(bags, dtype=np.int32)
    words.sort()
    is_first = np.ones(len(words), bool)
    is_first[1:] = words[1:] != words[:-1]
    words = words[is_first]
    sizes = np.bincount(words // BUCKETS)
    return words, ((sizes + 10) ** -0.5).repeat(sizes)


def summary(page: Page) -> Array:
    """The shape of the page's text, in a few numbers. Links count for little."""
    chance = 1 - 0.9 * page.links
    mass = chance * page.size
    total = mass.sum()
    kinds = np.bincount(page.kinds[page.box], mass, KIND_COUNT) / total
    shares = (
        np.array([page.links, page.endings, chance, page.size > 200, page.size < 40, page.copies > 1]) @ mass
    )
    characters = page.characters[1:5] @ chance
    sizes = np.log1p([total, chance.sum()]) / 5
    return np.concatenate([np.sqrt(kinds), np.sqrt(shares / total), np.sqrt(characters / total), sizes, [1]])


def quality_signs(page: Page, chance: Array, kept: list[int]) -> Array:
    mass = chance * page.size
    size = page.size[kept].sum() + 1
    expected = 2 * mass[kept].sum() / (size + mass.sum())
    odds = np.log((expected + 0.01) / (1.01 - expected))
    return np.array([odds, expected, np.log(min(size, 3000)), page.prose[kept].sum() / size, 1])
