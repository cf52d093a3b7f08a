"""Train the model behind `Parse <a: article>`, or measure it on sites that it has not seen.

DATA is JSON Lines, perhaps in .xz, with each page's `url`, `html`, `type`, and its main text as `want`.
Needs lightgbm, scikit-learn and scipy.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aro.extract.article import Article
from aro.extract.article.model import PAGE_TYPES, WEIGHTS, Model
from aro.extract.article.tokens import Array
from aro.html.document import Document
from benchmarks.harness import report
from benchmarks.training.examples import Example, examples, load, word_f1
from benchmarks.training.fitting import fit

FOLDS = 5


class Result(NamedTuple):
    page_type: str
    f1: float
    type_is_right: bool
    quality: float


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training.article", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--cross-validate", action="store_true", help="print scores, and write no weights")
    arguments = parser.parse_args()
    rows = load(arguments.data)
    prepared = [example for row in rows for example in examples(row)]
    if arguments.cross_validate:
        print(_summary(list(_held_out(rows, prepared))))
    else:
        _save(fit(prepared))


def _save(weights: dict[str, Array]) -> None:
    layout = np.dtype([(name, part.dtype, part.shape) for name, part in weights.items()], align=True)
    np.save(WEIGHTS, np.array(tuple(weights.values()), layout))


def _held_out(rows: list[dict[str, Any]], prepared: list[Example]) -> Iterator[Result]:
    for fold in range(FOLDS):
        model = Model(fit([example for example in prepared if example.site % FOLDS != fold]))
        for row in rows:
            if row["site"] % FOLDS == fold:
                article = Article(Document(row["html"]), {}, model=model)
                f1 = word_f1(article.text, row["want"])
                yield Result(row["type"], f1, article.page_type == row["type"], article.extraction_quality)


def _summary(results: list[Result]) -> str:
    lines = []
    for name in (*PAGE_TYPES, "all"):
        own = [result[1:3] for result in results if name in (result.page_type, "all")]
        lines.append([name, str(len(own)), *(f"{mean:.3f}" for mean in np.mean(own, axis=0))])
    f1, quality = np.array([(result.f1, result.quality) for result in results]).T
    return (
        f"{report.table(['Type', 'Pages', 'Word F1', 'Type right'], lines)}\n\n"
        f"extraction_quality against F1: correlation {np.corrcoef(f1, quality)[0, 1]:.2f}, "
        f"mean error {abs(f1 - quality).mean():.3f}."
    )


if __name__ == "__main__":
    main()
