"""A shop whose pages are empty shells. One shared script fetches each page's JSON and draws it."""

import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.harness.storefront import PRODUCTS_PER_LISTING, random_words

# As on a real site, a browser may keep the shared files.
NGINX_RULES = "location /assets/ { expires 1h; }"

_SHELL = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Shop</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="/assets/shop.css"><script defer src="/assets/shop.js"></script></head>
<body><div id="app"></div></body></html>
"""
_STYLE = """.menu { display: flex; flex-wrap: wrap; gap: 1rem; list-style: none; }
.card { display: inline-block; width: 12rem; }
"""


@contextmanager
def site(listings: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "api").mkdir()
        (folder / "assets").mkdir()
        (folder / "assets/shop.css").write_text(_STYLE)
        shutil.copy(Path(__file__).with_suffix(".js"), folder / "assets/shop.js")
        for page, data in _pages(listings):
            (folder / f"{page}.html").write_text(_SHELL)
            (folder / f"api/{page}.json").write_text(json.dumps(data))
        yield folder


def _pages(listings: int) -> Iterator[tuple[str, dict[str, object]]]:
    for listing in range(listings):
        products = range(listing * PRODUCTS_PER_LISTING, (listing + 1) * PRODUCTS_PER_LISTING)
        yield f"listing-{listing}", {"products": list(products), "listings": listings}
        for number in products:
            yield f"product-{number}", _product(number)


def _product(number: int) -> dict[str, object]:
    chance = random.Random(number)
    words = partial(random_words, chance)
    return {
        "number": number,
        "title": words(4),
        "cents": chance.randrange(100, 99_999),
        "stock": chance.randrange(50),
        "brand": words(1),
        "description": words(60),
        "reviews": [{"title": words(3), "text": words(50)} for _ in range(8)],
        "related": [chance.randrange(number + 1) for _ in range(6)],
    }
