"""Train the model behind `Parse <a: article>`, or measure it on sites that it has not seen.

DATA is JSON Lines, perhaps in .xz, with each page's `url` and `html`. A page has its `type` and its main
text as `want`, or else lists of passages that the main text is `with` and `without`.
Needs scikit-learn, scipy and torch.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aro.extract.article import Article
from aro.extract.article.model import PAGE_TYPES, WEIGHTS
from aro.extract.article.tokens import Array
from aro.html.document import Document
from benchmarks.harness import report
from benchmarks.training.examples import Example, examples, load
from benchmarks.training.fitting import fit
from benchmarks.training.scores import passage_f1, run_overlap, word_f1

FOLDS = 5


class Result(NamedTuple):
    row: dict[str, Any]
    text: str
    page_type: str
    quality: float


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training.article", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA")
    parser.add_argument("--cross-validate", action="store_true", help="print scores, and write no weights")
    arguments = parser.parse_args()
    rows = [row for path in arguments.data for row in load(path)]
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
        model = fit([example for example in prepared if example.site % FOLDS != fold])
        for row in rows:
            if row["site"] % FOLDS == fold:
                article = Article(Document(row["html"]), {}, model=model)
                yield Result(row, article.text, article.page_type, article.extraction_quality)


def _is_news(row: dict[str, Any]) -> bool:
    """The data has no such type, so this is an article that says it is news, or is short and dated."""
    is_brief = len(row["want"]) < 5000 and bool(row.get("date"))
    return row["type"] == "article" and (is_brief or "NewsArticle" in row["html"])


def _summary(results: list[Result]) -> str:
    whole = [result for result in results if "want" in result.row]
    f1 = np.array([word_f1(result.text, result.row["want"]) for result in whole])
    types = np.array([result.row["type"] for result in whole])
    is_right = types == [result.page_type for result in whole]
    lines = []
    for name in (*PAGE_TYPES, "all"):
        own = np.isin(types, PAGE_TYPES if name == "all" else name)
        lines.append([name, str(own.sum()), f"{f1[own].mean():.3f}", f"{is_right[own].mean():.3f}"])
    quality = np.array([result.quality for result in whole])
    news = [run_overlap(text, row["want"]) for row, text, *_ in whole if _is_news(row)]
    precision, recall = np.mean(news, axis=0)
    parts = [
        report.table(["Type", "Pages", "Word F1", "Type right"], lines),
        f"extraction_quality against F1: correlation {np.corrcoef(f1, quality)[0, 1]:.2f}, "
        f"mean error {abs(f1 - quality).mean():.3f}.",
        f"{len(news)} news-like pages, by runs of words: precision {precision:.3f}, recall {recall:.3f}, "
        f"F1 {2 * precision * recall / (precision + recall):.3f}.",
    ]
    if partial := [
        passage_f1(text, row["with"], row["without"]) for row, text, *_ in results if "with" in row
    ]:
        parts.append(f"{len(partial)} pages with labelled passages: F1 {np.mean(partial):.3f}.")
    return "\n\n".join(parts)


if __name__ == "__main__":
    main()
