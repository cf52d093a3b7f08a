"""A shop as static files: listings that link to products and to the listings near them."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

PRODUCTS_PER_LISTING = 19
FIRST_LISTING = "listing-0.html"

_WORDS = [
    "oak",
    "brass",
    "linen",
    "kettle",
    "lamp",
    "stool",
    "woven",
    "folding",
    "harbour",
    "garden",
    "small",
    "deep",
    "blue",
    "grey",
    "with",
    "for",
]
_MENU = "".join(
    f'<li class="menu-item"><a class="menu-link" href="/aisle-{number}.html">Aisle {number}</a></li>\n'
    for number in range(60)
)
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title} | Shop</title>
<link rel="stylesheet" href="/shop.css"><script>window.tracking = {tracking};</script></head>
<body><header><nav><ul class="menu">{menu}</ul></nav></header>
<main>{main}</main>
<footer><ul class="menu">{menu}</ul></footer></body></html>
"""


@contextmanager
def site(listings: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for listing in range(listings):
            products = range(listing * PRODUCTS_PER_LISTING, (listing + 1) * PRODUCTS_PER_LISTING)
            nearby = range(max(listing - 5, 0), min(listing + 6, listings))
            Path(folder, f"listing-{listing}.html").write_text(_listing(products, nearby))
            for number in products:
                Path(folder, f"product-{number}.html").write_text(_product(number))
        yield Path(folder)


def random_words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, k=count)).capitalize()


def _listing(products: range, nearby: range) -> str:
    pager = "".join(f'<a href="listing-{number}.html">{number + 1}</a> ' for number in nearby)
    return _page("Products", f'{"".join(map(_card, products))}<div class="pager">{pager}</div>')


def _product(number: int) -> str:
    chance = random.Random(number)
    words = partial(random_words, chance)
    title = words(4)
    reviews = "".join(f'<li class="review"><h4>{words(3)}</h4><p>{words(50)}.</p></li>\n' for _ in range(8))
    main = f"""<div class="product"><img src="/images/{number}.jpg" alt="{title}"><h1>{title}</h1>
<p class="price">${chance.randrange(100, 99_999) / 100:.2f}</p>
<p class="stock">{chance.randrange(50)} in stock</p>
<table><tr><th>Code</th><td class="sku">SKU-{number:06}</td></tr>
<tr><th>Brand</th><td class="brand">{words(1)} &amp; Co</td></tr></table></div>
<section id="description"><h2>Description</h2><p>{words(30)}, "{words(2)}". {words(30)}.</p></section>
<ul class="reviews">{reviews}</ul>
<aside>{"".join(_card(chance.randrange(number + 1)) for _ in range(6))}</aside>"""
    return _page(title, main)


def _card(number: int) -> str:
    return f"""<article class="card">
<a href="product-{number}.html"><img src="/images/{number}.jpg" alt=""></a>
<h3><a href="product-{number}.html">Product {number}</a></h3>
<form action="/basket">
<button class="button primary" name="add" value="{number}">Add</button></form></article>
"""


def _page(title: str, main: str) -> str:
    return _PAGE.format(title=title, tracking=list(range(400)), menu=_MENU, main=main)
