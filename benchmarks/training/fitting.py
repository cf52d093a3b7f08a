"""Fit the article model. Each part learns from what earlier parts said of sites that they had not seen."""

from collections.abc import Callable, Iterator
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

from aro.extract.article.features import chances, features
from aro.extract.article.forest import LEAVES, LEVELS, Forest, levels
from aro.extract.article.model import PAGE_TYPES, quality_signs, summary, threshold, type_chances, type_signs
from aro.extract.article.tokens import BUCKETS, Array, Tokens
from benchmarks.training import cues
from benchmarks.training.examples import Example

FOLDS = 4
FEWEST_SITES = 5  # A word gets a weight only if this many sites use it, so no one site is learnt by heart.
TREES = 384
FIRST_TREES = 64
DRAFT_TREES = 80
LEAST_COST = 2  # Blocks that matter less are sampled, which makes training three times as fast.
BOOSTING = {
    "objective": "cross_entropy", "boost_from_average": False, "num_leaves": LEAVES, "learning_rate": 0.12,
    "extra_trees": True, "feature_fraction": 0.3, "min_data_in_leaf": 40, "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 200, "num_threads": 1, "force_col_wise": True, "deterministic": True, "verbose": -1,
}  # fmt: skip


def fit(examples: list[Example]) -> dict[str, Array]:
    looks = _unseen_features(examples)
    drafts = _unseen_chances(examples, looks)
    costs = [example.costs(chance) for example, chance in zip(examples, drafts, strict=True)]
    masks, leaves = _forest(examples, looks, costs, TREES)
    return _linear_parts(examples) | _in_two(masks, leaves) | {"quality": _quality(examples, drafts)}


def _in_two(masks: Array, leaves: Array) -> dict[str, Array]:
    return {
        "masks": masks[..., :FIRST_TREES],
        "leaves": leaves[:FIRST_TREES],
        "later_masks": masks[..., FIRST_TREES:],
        "later_leaves": leaves[FIRST_TREES:],
    }


def _linear_parts(examples: list[Example]) -> dict[str, Array]:
    real = [example for example in examples if not example.altered]
    return _word_lists(real) | _page_types(real) | {"cues": cues.table(cues.IN_NAMES)}


def _folds(examples: list[Example]) -> Iterator[tuple[Array, Array]]:
    folds = np.array([example.site // 1000 % FOLDS for example in examples])
    for fold in range(FOLDS):
        yield (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]


def _unseen_features(examples: list[Example]) -> list[Array]:
    found = {}
    for seen, unseen in _folds(examples):
        weights = _linear_parts([examples[n] for n in seen])
        for n in unseen:
            page = examples[n].page
            found[n] = features(page, weights, type_chances(page, weights))
    return [found[n] for n in range(len(examples))]


def _unseen_chances(examples: list[Example], looks: list[Array]) -> list[Array]:
    found = {}
    for seen, unseen in _folds(examples):
        known = [examples[n] for n in seen]
        costs = [example.costs() for example in known]
        forest = Forest(*_forest(known, [looks[n] for n in seen], costs, DRAFT_TREES))
        found |= {n: chances(forest(looks[n])) for n in unseen}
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


def _bags(tokens: list[Tokens], examples: list[Example], kinds: Array) -> tuple[Any, Any]:
    """A row for each string and a column for each common word or kind of cue; and each bucket's columns."""
    common, cued = _common([found.buckets for found in tokens], examples, BUCKETS), kinds.nonzero()[0]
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


def _word_lists(examples: list[Example]) -> dict[str, Array]:
    """Weights for words: in one element's names, in the names of all that hold a block, and in its text."""
    pages = [example.page for example in examples]
    wanted = np.concatenate([example.wanted for example in examples])
    weights = np.concatenate([np.sqrt(example.costs() / example.page.count) for example in examples]) * 10
    holders = sparse.block_diag([_holders(example) for example in examples], format="csr")
    names, named = _bags([page.names for page in pages], examples, cues.table(cues.IN_NAMES))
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
    return {name: found.astype(np.float16) for name, found in lists.items()}


def _holders(example: Example) -> Any:
    """For each block, a mark at every box that holds it and at its own inline elements."""
    page = example.page
    blocks = np.arange(page.count)[:, None]
    return sparse.coo_array(
        np.hstack([(page.starts <= blocks) & (blocks < page.ends), blocks == blocks.T])
    ).astype(float)


def _forest(
    examples: list[Example], looks: list[Array], costs: list[Array], count: int
) -> tuple[Array, Array]:
    cost = np.concatenate(costs)
    sample = np.random.default_rng(0).random(len(cost)) * LEAST_COST < cost
    data = lightgbm.Dataset(
        np.hstack([levels(found) for found in looks]).T[sample].astype(np.float32),
        np.concatenate([example.wanted for example in examples])[sample],
        weight=np.maximum(cost[sample], LEAST_COST),
        params={"bin_construct_sample_cnt": 20_000},
    )
    trees = lightgbm.train(BOOSTING, data, count).dump_model()["tree_info"]
    masks = np.full((len(looks[0]), LEVELS, len(trees)), 2**LEAVES - 1, np.uint16)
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


def _page_types(examples: list[Example]) -> dict[str, Array]:
    signs = [type_signs(example.page) for example in examples]
    common = _common([buckets for buckets, _ in signs], examples, 3 * BUCKETS)
    bags = sparse.vstack(
        [
            sparse.csr_array((values, buckets, [0, len(buckets)]), (1, 3 * BUCKETS))
            for buckets, values in signs
        ]
    )
    shapes = np.array([summary(example.page) for example in examples])
    fitted = LogisticRegression(C=20, fit_intercept=False, max_iter=100, tol=3e-4).fit(
        sparse.hstack([bags[:, common], shapes], format="csr"),
        [PAGE_TYPES.index(example.page_type) for example in examples],
        [_type_weight(example) for example in examples],
    )
    rows = np.zeros(3 * BUCKETS, np.uint16)
    rows[common] = np.arange(len(common)) + 1
    signs_weights = np.vstack([np.zeros(len(PAGE_TYPES)), fitted.coef_.T[: len(common)]]).astype(np.float16)
    return {"type_rows": rows, "type_signs": signs_weights, "type_summary": fitted.coef_.T[len(common) :]}


def _type_weight(example: Example) -> float:
    """Articles are most of the data. A page with only passages labelled is merely taken to be one."""
    if example.known is not None:
        return 0.3
    return 0.6 if example.page_type == "article" else 1.5


def _quality(examples: list[Example], drafts: list[Array]) -> Array:
    signs, scores = [], []
    for example, chance in zip(examples, drafts, strict=True):
        if not example.labelled_size:
            continue
        size, wanted = example.page.size, example.wanted
        kept = (chance >= threshold(example.page, chance)).nonzero()[0].tolist()
        signs.append(quality_signs(example.page, chance, kept))
        labelled = max(size @ wanted, example.labelled_size)
        scores.append(2 * size[kept] @ wanted[kept] / (size[kept].sum() + labelled))
    fitted = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(
        signs * 2, [1] * len(signs) + [0] * len(signs), np.concatenate([scores, 1 - np.array(scores)])
    )
    found: Array = fitted.coef_[0]
    return found
