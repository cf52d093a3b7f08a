"""Fit the article model. Each part learns from what earlier parts said of sites that they had not seen."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from aro.extract.article.features import features, with_types
from aro.extract.article.model import (
    PAGE_TYPES,
    Model,
    quality_signs,
    summary,
    threshold,
    type_chances,
    type_signs,
)
from aro.extract.article.network import predict
from aro.extract.article.tokens import BUCKETS, Array
from benchmarks.training.examples import Example
from benchmarks.training.networks import fit_networks
from benchmarks.training.word_lists import common_buckets, fit_word_lists

FOLDS = 4
NETWORKS = 6
STEPS = 2000
DRAFT_STEPS = 500
SUMMARY_SCALE = 0.4  # Smaller inputs make the penalty on their weights stronger.


def fit(examples: list[Example]) -> dict[str, Array]:
    pages, everything = [example.page for example in examples], range(len(examples))

    def word_lists(numbers: Sequence[int]) -> dict[str, Array]:
        return fit_word_lists([examples[n] for n in numbers if not examples[n].altered])

    def page_types(numbers: Sequence[int]) -> dict[str, Array]:
        return _fit_page_types([examples[n] for n in numbers], [untyped[n] for n in numbers])

    def networks(numbers: Sequence[int], count: int = 1, steps: int = DRAFT_STEPS) -> dict[str, Array]:
        wanted = np.concatenate([examples[n].wanted for n in numbers])
        blocks = np.hstack([looks[n] for n in numbers]).T
        return fit_networks(blocks, wanted, np.concatenate([costs[n] for n in numbers]), count, steps)

    untyped = _on_unseen_sites(examples, word_lists, lambda model, n: features(pages[n], model))
    types = _on_unseen_sites(examples, page_types, lambda model, n: type_chances(pages[n], untyped[n], model))
    looks = list(map(with_types, untyped, types))
    costs = [example.costs() for example in examples]
    drafts = _on_unseen_sites(examples, networks, lambda model, n: predict(model, looks[n]))
    costs = list(map(Example.costs, examples, drafts))
    return (
        word_lists(everything)
        | page_types(everything)
        | networks(everything, NETWORKS, STEPS)
        | {"quality": _fit_quality(examples, drafts)}
    )


def _on_unseen_sites(
    examples: list[Example], train: Callable[[list[int]], Model], apply: Callable[[Model, int], Array]
) -> list[Array]:
    """For each example, the answer of a model that was trained on other sites."""
    folds = [example.site // 1000 % FOLDS for example in examples]
    models = [train([n for n, fold in enumerate(folds) if fold != unseen]) for unseen in range(FOLDS)]
    return [apply(models[fold], n) for n, fold in enumerate(folds)]


def _fit_page_types(examples: list[Example], looks: list[Array]) -> dict[str, Array]:
    signs = [type_signs(example.page) for example in examples]
    common = common_buckets([buckets for buckets, _ in signs], examples, 3 * BUCKETS)
    bags = sparse.vstack(
        [
            sparse.csr_array((values, buckets, [0, len(buckets)]), (1, 3 * BUCKETS))
            for buckets, values in signs
        ]
    )
    shapes = np.array([summary(example.page, own) for example, own in zip(examples, looks, strict=True)])
    mean = shapes.mean(axis=0)
    fitted = LogisticRegression(C=20, max_iter=200, tol=3e-4).fit(
        sparse.hstack([bags[:, common], (shapes - mean) * SUMMARY_SCALE], format="csr"),
        [PAGE_TYPES.index(example.page_type) for example in examples],
        [_type_weight(example) for example in examples],
    )
    of_signs, of_shapes = np.split(fitted.coef_.T, [len(common)])
    of_shapes = of_shapes * SUMMARY_SCALE
    rows = np.zeros(3 * BUCKETS, np.uint16)
    rows[common] = np.arange(len(common)) + 1
    return {
        "type_rows": rows,
        "type_signs": np.vstack([np.zeros(len(PAGE_TYPES)), of_signs]).astype(np.float16),
        "type_summary": of_shapes,
        "type_bias": fitted.intercept_ - mean @ of_shapes,
    }


def _type_weight(example: Example) -> float:
    """Articles are most of the data. A page with only passages labelled is merely taken to be one."""
    if example.known is not None or example.altered:
        return 0.3
    return 0.6 if example.page_type == "article" else 1.5


def _fit_quality(examples: list[Example], drafts: list[Array]) -> Array:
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
