"""The trained model: which blocks are main content, what kind of page it is, and how sure that is."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np

from aro.extract.article.features import chances, features, with_types
from aro.extract.article.network import predict
from aro.extract.article.outline import Outline
from aro.extract.article.page import Page, head_of, ranks
from aro.extract.article.tokens import BUCKETS, Array
from aro.html.document import Document

WEIGHTS = Path(__file__).with_name("weights.npy")
PAGE_TYPES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
_MOST = 0.8  # The share of the kept text that an article's own box holds.
_SURE = 0.85  # The probability that a block after that box needs.
_SENTENCE, _PARAGRAPH = 20, 50  # Prose, as `Page` measures it.
_STRICTNESS = {-1: 0.4, 0: 1.0, 1: 1.6}  # By leaning.

Model: TypeAlias = Mapping[str, Array]


@cache
def shipped() -> Model:
    record = np.load(WEIGHTS)  # One plain record loads many times as fast as an archive.
    return {name: record[name] for name in record.dtype.names}


class Prediction:
    def __init__(self, model: Model, outline: Outline, document: Document) -> None:
        self._model = model
        self._page = Page(outline, head_of(document))
        self._looks = features(self._page, model)
        self._types = type_chances(self._page, self._looks, model)
        self.page_type = PAGE_TYPES[int(self._types.argmax())]

    @cached_property
    def chance(self) -> Array:
        """For each block, the probability that it is main content."""
        return predict(self._model, with_types(self._looks, self._types))

    def likely(self, leaning: int) -> list[int]:
        """The blocks to keep, at least one. A `leaning` of 1 asks for precision, and -1 for recall."""
        least = threshold(self._page, self.chance) * _STRICTNESS[leaning]
        found: list[int] = (self.chance >= min(least, self.chance.max())).nonzero()[0].tolist()
        return found

    def trailing_doubts(self, kept: list[int]) -> set[int]:
        """The doubtful blocks after the smallest box that holds most of the `kept` text.

        A text in several boxes goes on to its last paragraph that is sure, or is marked up like the rest.
        """
        page, mass = self._page, np.zeros(self._page.count)
        mass[kept] = (page.size * self.chance**2)[kept]
        held = page.totals(mass)[0]
        end = page.ends[(held >= _MOST * held[0]) & (page.ends - page.starts > 1)].min(initial=page.count)
        is_sure = self.chance >= _SURE
        is_usual = page.peers == np.bincount(page.peers, mass).argmax()
        goes_on = (is_sure | is_usual) & (mass > 0) & (page.prose > _PARAGRAPH)
        end = (goes_on.nonzero()[0] + 1).max(initial=end)
        return {index for index in kept if index >= end and not is_sure[index]}

    def like_most(self, kept: list[int]) -> list[int]:
        """The blocks that are marked up like several `kept` paragraphs, where most such text is kept."""
        page = self._page
        # Any bare <p> has peers all over the page, so its parent has to be alike too.
        alike = ranks(page.peers + page.styles[page.parents[page.box]])
        peers = alike[kept]
        held = np.bincount(peers, page.size[kept], page.count)
        paragraphs = np.bincount(peers, page.prose[kept] > _SENTENCE, page.count)
        is_content = (paragraphs > 1) & (2 * held > np.bincount(alike, page.size, page.count))
        found: list[int] = is_content[alike].nonzero()[0].tolist()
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
        return float(chances(quality_signs(self._page, chance, kept) @ self._model["quality"]))


def threshold(page: Page, chance: Array) -> float:
    """A block raises the expected F1 if its chance is above half of that F1."""
    order = (-chance).argsort()
    mass = (chance * page.size)[order].cumsum()
    return float((2 * mass / (page.size[order].cumsum() + mass[-1])).max()) / 2


def type_chances(page: Page, looks: Array, weights: Model) -> Array:
    """The probability of each of the `PAGE_TYPES`."""
    buckets, values = type_signs(page)
    scores = values @ weights["type_signs"].take(weights["type_rows"][buckets], axis=0)
    scores += summary(page, looks) @ weights["type_summary"] + weights["type_bias"]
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


def summary(page: Page, looks: Array) -> Array:
    """The mean features of the page's text. Links count for little."""
    mass = (page.size * (1.05 - page.links)).astype(np.float32)
    found: Array = np.einsum("fb,b", looks, mass / mass.sum())
    return found


def quality_signs(page: Page, chance: Array, kept: list[int]) -> Array:
    mass = chance * page.size
    size = page.size[kept].sum() + 1
    expected = 2 * mass[kept].sum() / (size + mass.sum())
    odds = np.log((expected + 0.01) / (1.01 - expected))
    return np.array([odds, expected, np.log(min(size, 3000)), page.prose[kept].sum() / size, 1])
