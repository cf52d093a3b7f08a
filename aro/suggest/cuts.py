"""The operations that turn a text of the page into the value that the user gave as an example."""

import re
from collections.abc import Callable
from typing import NamedTuple

from aro import urls
from aro.errors import AroError
from aro.html.document import Document, Node
from aro.html.text import text_of
from aro.suggest.index import letters
from aro.suggest.names import CONTACT_SCHEMES
from aro.values.numerals import as_number

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"\d+|[^\W\d_]+|\S")
_LONGEST_AFFIX = 30
LONGEST_TYPED = 80
_CODES = frozenset({"code", "ean", "gtin", "id", "isbn", "phone", "postcode", "sku", "zip"})
_MONEY = frozenset({"price", "cost", "amount", "total", "fee"})


class Cut(NamedTuple):
    operations: tuple[str, ...]
    cost: float


def is_number(example: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(example))


def is_day(example: str) -> bool:
    return bool(_ISO_DAY.fullmatch(example))


def is_same(text: str, example: str) -> bool:
    """Copying may change spaces, bullets and case. It does not turn 12.50 into 1250."""
    if not (plain := letters(example)):
        return text.split() == example.split()
    return letters(text) == plain and (
        not plain.isdigit() or _DIGITS.findall(text) == _DIGITS.findall(example)
    )


def cut(text: str, example: str, topic: frozenset[str], document: Document) -> Cut | None:
    """None if the example cannot be had from the text."""
    if len(text) <= LONGEST_TYPED and (typed := _typed(text, example, topic, document)):
        return typed
    if is_same(text, example):
        has_signs = example in text and text.replace(example, "").strip(" .!?:")
        trimmed = _trimmed(text, example) if has_signs else None
        return Cut(trimmed.operations if trimmed else (), 0 if text == example else 0.1)
    return _trimmed(text, example)


def price_cut(node: Node, example: str, topic: frozenset[str], document: Document) -> Cut | None:
    """For an element with several prices, of which only its markup tells the one to pay."""
    if not topic & _MONEY or len(text := text_of(node)) > LONGEST_TYPED:
        return None
    from aro.extract.shop_text import price_in
    from aro.values.prices import Marked, read_price

    language = document.language
    wanted = (
        as_number(example) if is_number(example) else _read(lambda: read_price(Marked(example), language))
    )
    is_it = wanted is not None and _read(lambda: price_in(node, language)) == wanted
    return Cut(("price",), len(letters(text)) / 100) if is_it else None


def contact_operations(scheme: str) -> tuple[str, ...]:
    """What leaves only the number or the address of a `tel:` or `mailto:` link."""
    return (rf'replace /^{scheme}|\?.*/ ""',)


def link_cut(href: str, example: str, document: Document) -> Cut | None:
    """A saved page has no address, so there the end of the example has to do."""
    href = href.strip()
    if href == example:
        return Cut(("url",) if document.base and urls.resolve(href, document.base) == href else (), 0)
    if scheme := next(filter(href.startswith, CONTACT_SCHEMES.values()), None):
        address = href.partition("?")[0].removeprefix(scheme)
        return Cut(contact_operations(scheme), 1) if address == example else None
    if "://" not in example or not (tail := href.lstrip("./")):
        return None
    is_it = urls.resolve(href, document.base) == example if document.base else example.endswith(f"/{tail}")
    return Cut(("url",), 0) if is_it else None


def _typed(text: str, example: str, topic: frozenset[str], document: Document) -> Cut | None:
    language = document.language
    if is_day(example) and text != example:
        from aro.values.dates import read_date
        from aro.values.dates.context import Context

        if (found := _read(lambda: read_date(text, Context(language)).isoformat())) == example:
            return Cut(("date",), 0.2)
        return Cut(("find /\\d{4}-\\d\\d-\\d\\d/",), 0.2) if found and text.startswith(example) else None
    if not is_number(example) or (text == example and "." not in example and not topic & _MONEY):
        return None  # Whole numbers may be codes, which keep their zeros.
    if example.isdigit() and (topic & _CODES or (len(example) > 6 and not topic & _MONEY)):
        is_only_number = _DIGITS.findall(text) == [example]
        return Cut(("find /\\d+/",), _spare(text)) if is_only_number else None
    from aro.values.numbers import read_number
    from aro.values.prices import Marked, currency_sign, read_price

    wanted, shown = as_number(example), Marked(text, is_shown=True)
    is_money = topic & _MONEY or _read(lambda: currency_sign(shown, language)[0])
    if is_money and _read(lambda: read_price(shown, language)) == wanted:
        return Cut(("price",), len(letters(text)) / 100)
    if _read(lambda: read_number(text, language)) == wanted and (example not in text or _span(text, example)):
        return Cut(("number",), _spare(text))
    return None


def _spare(text: str) -> float:
    """The cost of reading a number out of other words."""
    spare = sum(map(str.isalpha, text))
    return 1.2 + spare / 50 if spare else 0


def _read(reader: Callable[[], object]) -> object:
    from aro.values.prices import Unclear

    try:
        return reader()
    except (AroError, ValueError, Unclear):
        return None


def _span(text: str, example: str) -> tuple[int, int] | None:
    """Where the example is in the text, as whole words or numbers."""
    opening = r"(?<!\d)(?<!\d[.,])" if example[0].isdigit() else r"(?<![A-Za-z])" * example[0].isalpha()
    closing = r"(?![.,]?\d)" if example[-1].isdigit() else r"(?![A-Za-z])" * example[-1].isalpha()
    tokens = _TOKEN.findall(example)
    for gap, parts in ((r"\s*+", tokens), (r"[\W_]*+", filter(str.isalnum, tokens))):
        found = re.search(opening + gap.join(map(re.escape, parts)) + closing, text, re.IGNORECASE)
        if found and is_same(found[0], example):
            return found.span()
    return None


def _trimmed(text: str, example: str) -> Cut | None:
    """`replace` rather than `find`, since it leaves a text alone that lacks the label or the ending."""
    if not (span := _span(text, example)):
        return None
    before, after = text[: span[0]], text[span[1] :]
    value, cost = text[slice(*span)], 1.0 + min(3, len(before + after) / 40)
    for start in _openings(before):
        for end in _endings(after):
            source = "|".join(filter(None, (start.source, end.source)))
            if re.sub(source, "", text) == value:
                return Cut((f'replace /{source}/ ""',), cost + start.cost + end.cost)
    return None


class _Pattern(NamedTuple):
    source: str
    cost: float


def _openings(before: str) -> list[_Pattern]:
    if not before:
        return [_Pattern("", 0)]
    tokens = list(_TOKEN.finditer(before))
    tails = [before[token.start() :] for token in tokens[:-4:-1]]
    found = [
        _Pattern(rf"^.*?{_marker(before, tail)}", 1 + tail.isdigit()) for tail in tails if tail != before
    ]
    if before.rstrip().endswith(":") and len(tails) > 1:  # the label, and not just any colon
        found = found[1:] + found[:1]
    is_fixed = len(before) <= _LONGEST_AFFIX and (len(tokens) <= 3 or not _DIGITS.search(before))
    return [_Pattern(f"^{_literal(before)}", 0.2 * len(tokens))] * is_fixed + found


def _marker(before: str, tail: str) -> str:
    return " " * before.removesuffix(tail).endswith(" ") + _literal(tail)


def _endings(after: str) -> list[_Pattern]:
    if not after:
        return [_Pattern("", 0)]
    tokens = list(_TOKEN.finditer(after))
    heads = [after[: token.end() + after.startswith(" ", token.end())] for token in tokens[:3]]
    found = [_Pattern(f"{_literal(head)}.*", 1) for head in heads if head != after]
    is_fixed = len(after) <= _LONGEST_AFFIX and (len(tokens) <= 3 or not _DIGITS.search(after))
    whole = [_Pattern(f"{_literal(after)}$", 0.2 * len(tokens))] * is_fixed
    return found[:1] + whole + found[1:] if after.lstrip()[:1] in ",(" else whole + found


def _literal(text: str) -> str:
    """A pattern for the text, with any number in place of its own."""
    escaped = re.sub(r"[\\^$.|?*+()\[\]{}/]", r"\\\g<0>", text)
    escaped = _DIGITS.sub(r"\\d+", escaped)
    return "".join(sign if sign.isprintable() and sign not in "\"'" else "." for sign in escaped)
