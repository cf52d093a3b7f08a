"""Weights for the words in a page's text and in the names of its elements."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from aro.extract.article.tokens import BUCKETS, Array, Tokens
from benchmarks.training import cues
from benchmarks.training.examples import Example

FEWEST_SITES = 5  # A word gets a weight only if this many sites use it, so no one site is learnt by heart.


def _logistic(
    forward: Callable[[Array], Array],
    backward: Callable[[Array], Array],
    size: int,
    wanted: Array,
    weights: Array,
    penalty: float,
) -> Array:
    def loss(values: Array) -> tuple[float, Array]:
        scores = forward(values)
        total = weights @ (np.logaddexp(0, scores) - wanted * scores) + penalty * values @ values / 2
        return total, backward(weights * (special.expit(scores) - wanted)) + penalty * values

    found: Array = optimize.minimize(
        loss, np.zeros(size), jac=True, method="L-BFGS-B", options={"maxiter": 30}
    ).x
    return found


def common_buckets(buckets: list[Array], examples: list[Example], size: int) -> Array:
    by_site: dict[int, list[Array]] = {}
    for example, found in zip(examples, buckets, strict=True):
        by_site.setdefault(example.site, []).append(found)
    sites = np.bincount(
        np.concatenate([np.unique(np.concatenate(found)) for found in by_site.values()]), minlength=size
    )
    return (sites >= FEWEST_SITES).nonzero()[0]


def _bags(tokens: list[Tokens], examples: list[Example], kinds: Array) -> tuple[Any, Any]:
    """A row for each string and a column for each common word or kind of cue; and each bucket's columns."""
    common, cued = common_buckets([found.buckets for found in tokens], examples, BUCKETS), kinds.nonzero()[0]
    places = (
        np.append(common, cued),
        np.append(np.arange(len(common)), kinds[cued] + np.intp(len(common) - 1)),
    )
    columns = sparse.csr_array((np.ones(len(places[0])), places), (BUCKETS, places[1].max() + 1))
    counts = np.concatenate([found.counts for found in tokens])
    values = (counts + 1.0).repeat(counts) ** -0.5
    buckets = np.concatenate([found.buckets for found in tokens])
    bags = sparse.csr_array((values, buckets, np.append(0, counts.cumsum())), (len(counts), BUCKETS))
    return bags @ columns, columns


def fit_word_lists(examples: list[Example]) -> dict[str, Array]:
    """Weights for words: in one element's names, in the names of all that hold a block, and in its text."""
    pages = [example.page for example in examples]
    wanted = np.concatenate([example.wanted for example in examples])
    weights = np.concatenate([np.sqrt(example.costs() / example.page.count) for example in examples]) * 10
    holders = sparse.block_diag([_holders(example) for example in examples], format="csr")
    name_cues = cues.table(cues.IN_NAMES)
    names, named = _bags([page.names for page in pages], examples, name_cues)
    words, worded = _bags([page.words for page in pages], examples, cues.table(cues.IN_TEXT))
    held = holders.T @ weights + 1e-9
    focus = np.concatenate([np.append(page.focus, np.ones(page.count)) for page in pages])
    lists = {
        "names": named @ _logistic(
            names.dot, names.T.dot, names.shape[1], holders.T @ (weights * wanted) / held, np.sqrt(held), 8
        ),
        "paths": named @ _logistic(
            lambda values: holders @ (focus * (names @ values)),
            lambda errors: names.T @ (focus * (holders.T @ errors)),
            names.shape[1], wanted, weights, 20,
        ),
        "words": worded @ _logistic(words.dot, words.T.dot, words.shape[1], wanted, weights, 2),
    }  # fmt: skip
    return {name: found.astype(np.float16) for name, found in lists.items()} | {"cues": name_cues}


def _holders(example: Example) -> Any:
    """For each block, a mark at every box that holds it and at its own inline elements."""
    page = example.page
    blocks = np.arange(page.count)[:, None]
    return sparse.coo_array(
        np.hstack([(page.starts <= blocks) & (blocks < page.ends), blocks == blocks.T])
    ).astype(float)
