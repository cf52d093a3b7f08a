"""Boosted trees, run on all blocks at once.

Each tree has at most 16 leaves. `masks[feature, level]` holds, for every tree, the leaves that such a value
leaves within reach. The lowest leaf that survives all features is the one that the tree arrives at
(QuickScorer; Lucchese and others, 2015).
"""

import numpy as np

from aro.extract.article.tokens import Array

LEVELS = 32
LEAVES = 16
_BATCH = 4096  # Blocks times trees. Keeps the work in the processor's cache.


def levels(features: Array) -> Array:
    """Features from 0 to 1, as whole numbers."""
    found: Array = (features * LEVELS).clip(0, LEVELS - 1).astype(np.uint8)
    return found


class Forest:
    def __init__(self, masks: Array, leaves: Array) -> None:
        # Levels that no tree tells apart share a row, so that less memory is read.
        is_new = np.ones(masks.shape[:2], bool)
        is_new[:, 1:] = (masks[:, 1:] != masks[:, :-1]).any(axis=2)
        self._masks, self._rows = masks[is_new], is_new.cumsum() - 1
        self._features = np.arange(len(masks))[:, None] * LEVELS
        self._leaves = leaves.ravel()
        self._trees = np.arange(len(leaves), dtype=np.uint16) * LEAVES

    def __call__(self, features: Array) -> Array:
        """The sum of the trees, for each column of `features`."""
        rows = self._rows.take(levels(features) + self._features)
        # About a third of the features are the same all through a page.
        varies = (rows != rows[:, :1]).any(axis=1)
        common, rows = np.bitwise_and.reduce(self._masks[rows[~varies, 0]]), rows[varies]
        sums, step = [], max(1, _BATCH // len(self._trees))
        for start in range(0, rows.shape[1], step):
            alive = common & np.bitwise_and.reduce(self._masks.take(rows[:, start : start + step], axis=0))
            lowest = np.bitwise_count(~alive & (alive - 1))
            sums.append(self._leaves.take(lowest + self._trees).sum(axis=1))
        return np.concatenate(sums)
