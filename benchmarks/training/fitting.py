"""Fit the article model. Each part learns from what earlier parts said of sites that they had not seen."""

from collections.abc import Callable, Iterator
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

from aro.extract.article.features import chances
from aro.extract.article.forest import LEAVES, LEVELS, Forest, levels
from aro.extract.article.model import PAGE_TYPES, quality_signs, summary, threshold, type_signs
from aro.extract.article.tokens import BUCKETS, Array, Tokens
from benchmarks.training.examples import Example

FOLDS = 4
FEWEST_SITES = 5  # A word gets a weight only if this many sites use it, so no one site is learnt by heart.
TREES = 224
BOOSTING = {
    "objective": "cross_entropy", "boost_from_average": False, "num_leaves": LEAVES, "learning_rate": 0.11,
    "extra_trees": True, "feature_fraction": 0.3, "min_data_in_leaf": 100, "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 100, "num_threads": 1, "force_col_wise": True, "deterministic": True, "verbose": -1,
}  # fmt: skip


def fit(examples: list[Example]) -> dict[str, Array]:
    weights = _word_lists(examples)
    features: list[Any] = [None] * len(examples)
    for seen, unseen in _folds(examples):
        lists = _word_lists([examples[n] for n in seen])
        for n in unseen:
            features[n] = examples[n].page.looks(**lists)
    weights["masks"], weights["leaves"] = _forest(examples, features)
    unseen_chances = _unseen_chances(examples, features)
    real = [
        (example, chance)
        for example, chance in zip(examples, unseen_chances, strict=True)
        if not example.altered
    ]
    return weights | _page_types(real) | {"quality": _quality(real)}


def _folds(examples: list[Example]) -> Iterator[tuple[Array, Array]]:
    folds = np.array([example.site // 1000 % FOLDS for example in examples])
    for fold in range(FOLDS):
        yield (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]


def _unseen_chances(examples: list[Example], features: list[Array]) -> list[Array]:
    found = {}
    for seen, unseen in _folds(examples):
        forest = Forest(*_forest([examples[n] for n in seen], [features[n] for n in seen]))
        found |= {n: chances(forest(features[n])) for n in unseen}
    return [found[n] for n in range(len(examples))]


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


def _common(buckets: list[Array], examples: list[Example], size: int) -> Array:
    by_site: dict[int, list[Array]] = {}
    for example, found in zip(examples, buckets, strict=True):
        by_site.setdefault(example.site, []).append(found)
    sites = np.bincount(
        np.concatenate([np.unique(np.concatenate(found)) for found in by_site.values()]), minlength=size
    )
    return (sites >= FEWEST_SITES).nonzero()[0]


def _bags(tokens: list[Tokens], examples: list[Example]) -> tuple[Any, Array]:
    """A row for each string and a column for each common word, and those words."""
    common = _common([found.buckets for found in tokens], examples, BUCKETS)
    counts = np.concatenate([found.counts for found in tokens])
    values = (counts + 1.0).repeat(counts) ** -0.5
    buckets = np.concatenate([found.buckets for found in tokens])
    return sparse.csr_array((values, buckets, np.append(0, counts.cumsum())), (len(counts), BUCKETS))[
        :, common
    ], common


def _word_lists(examples: list[Example]) -> dict[str, Array]:
    """Weights for words: in one element's names, in the names of all that hold a block, and in its text."""
    examples = [example for example in examples if not example.altered]
    wanted = np.concatenate([example.wanted for example in examples])
    weights = np.concatenate([np.sqrt(example.weights / example.page.count) for example in examples]) * 10
    holders = sparse.block_diag([_holders(example) for example in examples], format="csr")
    names, named = _bags([example.page.names for example in examples], examples)
    words, worded = _bags([example.page.words for example in examples], examples)
    held = holders.T @ weights
    lists = {name: np.zeros(BUCKETS, np.float16) for name in ("names", "paths", "words")}
    lists["names"][named] = _logistic(
        names.dot, names.T.dot, len(named), holders.T @ (weights * wanted) / held, np.sqrt(held), 8
    )
    lists["paths"][named] = _logistic(
        lambda values: holders @ (names @ values),
        lambda errors: names.T @ (holders.T @ errors),
        len(named),
        wanted,
        weights,
        20,
    )
    lists["words"][worded] = _logistic(words.dot, words.T.dot, len(worded), wanted, weights, 2)
    return lists


def _holders(example: Example) -> Any:
    """For each block, a mark at every box that holds it and at its own inline elements."""
    page = example.page
    blocks = np.arange(page.count)[:, None]
    return sparse.coo_array(
        np.hstack([(page.starts <= blocks) & (blocks < page.ends), blocks == blocks.T])
    ).astype(float)


def _forest(examples: list[Example], features: list[Array]) -> tuple[Array, Array]:
    data = lightgbm.Dataset(
        levels(np.hstack(features)).T.astype(np.float32),
        np.concatenate([example.wanted for example in examples]),
        weight=np.concatenate([example.weights for example in examples]),
        params={"bin_construct_sample_cnt": 20_000},
    )
    trees = lightgbm.train(BOOSTING, data, TREES).dump_model()["tree_info"]
    masks = np.full((len(features[0]), LEVELS, len(trees)), 2**LEAVES - 1, np.uint16)
    leaves = np.zeros((len(trees), LEAVES), np.float32)

    def place(tree: int, node: dict[str, Any], first: int) -> int:
        if "leaf_value" in node:
            leaves[tree, first] = node["leaf_value"]
            return first + 1
        middle = place(tree, node["left_child"], first)
        masks[node["split_feature"], int(node["threshold"]) + 1 :, tree] &= ~np.uint16(2**middle - 2**first)
        return place(tree, node["right_child"], middle)

    for number, tree in enumerate(trees):
        place(number, tree["tree_structure"], 0)
    return masks, leaves


def _page_types(judged: list[tuple[Example, Array]]) -> dict[str, Array]:
    examples = [example for example, _ in judged]
    signs = [type_signs(example.page, example.document) for example in examples]
    common = _common([buckets for buckets, _ in signs], examples, 3 * BUCKETS)
    bags = sparse.vstack(
        [
            sparse.csr_array((values, buckets, [0, len(buckets)]), (1, 3 * BUCKETS))
            for buckets, values in signs
        ]
    )
    shapes = np.array([summary(example.page, chance) for example, chance in judged])
    fitted = LogisticRegression(C=20, fit_intercept=False, class_weight="balanced", max_iter=300).fit(
        sparse.hstack([bags[:, common], shapes], format="csr"),
        [PAGE_TYPES.index(example.row["type"]) for example in examples],
    )
    rows = np.zeros(3 * BUCKETS, np.uint16)
    rows[common] = np.arange(len(common)) + 1
    signs_weights = np.vstack([np.zeros(len(PAGE_TYPES)), fitted.coef_.T[: len(common)]]).astype(np.float16)
    return {"type_rows": rows, "type_signs": signs_weights, "type_summary": fitted.coef_.T[len(common) :]}


def _quality(judged: list[tuple[Example, Array]]) -> Array:
    signs, scores = [], []
    for example, chance in judged:
        size, wanted = example.page.size, example.wanted
        kept = (chance >= threshold(example.page, chance)).nonzero()[0].tolist()
        signs.append(quality_signs(example.page, chance, kept))
        labelled = max(size @ wanted, sum(map(len, example.row["want"].split())))
        scores.append(2 * size[kept] @ wanted[kept] / (size[kept].sum() + labelled))
    fitted = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(
        signs * 2, [1] * len(signs) + [0] * len(signs), np.concatenate([scores, 1 - np.array(scores)])
    )
    found: Array = fitted.coef_[0]
    return found
