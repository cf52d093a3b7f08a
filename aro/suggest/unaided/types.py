"""Chooses the operations that give a column of texts its type."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from aro.errors import AroError
from aro.extract.cues import MONEY
from aro.suggest.labels import LABEL
from aro.suggest.literals import quoted
from aro.values import has_digit
from aro.values.prices import Marked, Unclear, read_price

# A value on a later page that cannot be read is counted, and does not cost that page its other records.
DATE = ("date", "default null")
NUMBER = ("number", "default null")
PRICE = ("price",)
URL = ("url",)

_NUMERAL = re.compile(r"\(?[-−]?(?!0\d)\.?\d[\d.,]{0,11}\)?")
_OUT_OF = re.compile(r"\D*\d[\d.,]* ?(?:out of|/) ?\d")
# Written as `(72)` or `#6`. `3 beds` is a count too, in a field of that name.
_COUNTS = ("reviews", "comments", "rank")
_CODES = re.compile(
    r"(?:^|_)(?:id|sku|isbn|ean|gtin\d*|mpn|code|zip|postcode|phone|tel|version|model)(?:_|$)"
)


def operations_for(name: str, texts: Sequence[str], language: str | None) -> tuple[str, ...]:
    """None, unless every text that is not blank can be read."""
    texts = list(dict.fromkeys(filter(None, texts)))
    if not texts or _CODES.search(name) or any(len(text) > 50 for text in texts):
        return ()
    numeric = list(filter(has_digit, texts))  # "Sold out" or a dash may replace a price
    if len(numeric) > len(texts) / 2 and all(_is_amount(text, language) for text in numeric):
        return PRICE
    if name == "rating" and all(map(_OUT_OF.match, texts)):
        return (r"find /\d+(?:[.,]\d+)?/", *NUMBER)
    is_count = name in _COUNTS or all(re.fullmatch(rf"[\d.,]+ {re.escape(name)}?s?", text) for text in texts)
    if (name and is_count and numeric) or all(map(_NUMERAL.fullmatch, texts)):
        from aro.values.numbers import read_number

        return NUMBER if _reads(texts, lambda text: read_number(text, language)) else ()
    return DATE if numeric and _looks_dated(numeric[0], language) and are_dates(texts, language) else ()


def shared_label(texts: Sequence[str]) -> str:
    """The words with which all of them start, as in `Model: X2`."""
    labels = {found[0] if (found := LABEL.match(text)) else "" for text in texts if text}
    return labels.pop() if len(labels) == 1 and len(set(texts)) > 2 else ""


def after_label(name: str, texts: Sequence[str], language: str | None) -> tuple[str, ...]:
    """Cuts off a label that all of them start with, and types the rest."""
    label = shared_label(texts)
    rest = [text.removeprefix(label) for text in texts]
    return (*without_label(texts), *(operations_for(name, rest, language) if label else ()))


def without_label(texts: Sequence[str]) -> tuple[str, ...]:
    label = shared_label(texts) or next(
        (by for by in ("By ", "by ") if all(each.startswith(by) for each in texts)), ""
    )
    return (f'replace /^{label}/ ""',) if label else ()


def _looks_dated(text: str, language: str | None) -> bool:
    """A quick test. To be sure that a text is no date, the reader has to load every language."""
    from aro.values.dates import first_date

    has_day = len(re.findall(r"\d+", text)) > 1
    return text.endswith(" ago") or (has_day and first_date(text, language) is not None)


def for_compute(operations: tuple[str, ...], language: str | None) -> tuple[str, ...]:
    """The same for a value in data, where a number does not know its page's language."""
    if operations in (NUMBER, PRICE) and language:
        return (f"{operations[0]} {quoted(language)}",)
    return operations[:1] if operations in (NUMBER, PRICE, DATE) else ()


def are_dates(texts: Sequence[str], language: str | None) -> bool:
    from aro.values.dates import Context, read_date

    context = Context(language, now=lambda: datetime.now(UTC))
    return _reads(texts, lambda text: read_date(text, context))


def _is_amount(text: str, language: str | None) -> bool:
    """One amount to pay, and not a range, a saving or a sentence."""
    if not MONEY.search(text) or len(re.findall(r"\d[\d.,\s]*", text)) > 1 or sum(map(str.isalpha, text)) > 4:
        return False
    try:
        return read_price(Marked(text), language) is not None
    except Unclear:
        return False


def _reads(texts: Sequence[str], read: Callable[[str], object]) -> bool:
    try:
        return all(read(text) is not None for text in texts)
    except AroError:
        return False
