"""Formats a script, and verifies that only its layout changed."""

import re
from contextlib import suppress

from aro.errors import AroError, LoadError, Source
from aro.syntax.items import Item, items
from aro.syntax.layout import Layout
from aro.syntax.nodes import meaning
from aro.syntax.parser import parse


def formatted(text: str, name: str) -> str:
    """Every line ends as the first one does, and a BOM is removed."""
    source = Source.as_saved(name, text)
    tree = parse(source)
    written = items(source)
    result = Source(name, Layout(written).text)
    with suppress(LoadError):
        if result.text == source.text or (
            meaning(parse(result)) == meaning(tree) and _comments(items(result)) == _comments(written)
        ):
            return result.text.replace("\n", "\r\n") if re.match(r"[^\n]*\r\n", text) else result.text
    raise AroError(
        f"{name} is left as it is, because formatting it would change its meaning",
        "Look for a name or field that is spelled like a keyword, such as `a` or `.break`.",
    )


def _comments(found: list[Item]) -> list[tuple[int, list[str]]]:
    """Each comment's place among the tokens, and its lines."""
    return [
        (place, [line.strip() for line in item.span.text.split("\n")])
        for place, item in enumerate(found)
        if item.kind == "COMMENT"
    ]
