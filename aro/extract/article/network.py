"""Several small neural networks, whose answers are averaged."""

from collections.abc import Mapping

import numpy as np

from aro.extract.article.features import chances
from aro.extract.article.tokens import Array

LAYERS = 3
_BATCH = 48  # Blocks. For more, OpenBLAS starts threads, which compete with the worker processes.


def predict(weights: Mapping[str, Array], features: Array) -> Array:
    """A probability for each column of `features`. Each layer has a matrix and a bias for each network."""
    scores = []
    for start in range(0, features.shape[1], _BATCH):
        values = features[:, start : start + _BATCH]
        for layer in range(LAYERS):
            values = weights[f"matrix{layer}"] @ (np.maximum(values, 0) if layer else values)
            values += weights[f"bias{layer}"]
        scores.append(values[:, 0])
    found: Array = chances(np.concatenate(scores, axis=1)).mean(axis=0)
    return found
