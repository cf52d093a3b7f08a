import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.extract.product import FIELDS, read_product
from aro.html.document import Document
from aro.values import Unreadable

URL = "https://shop.test/p/kettle"
BUY = "<button>Add to cart</button>"
CARDS = "".join(
    f'<div class="c"><a href="/p/{n}"><img src="/{n}.jpg">Mug {n}</a><span class="price">£{n}.00</span>'
    f"<p class=stock>Out of stock</p><p>SKU: M-{n}00</p>{BUY}</div>"
    for n in (3, 4)
)


def read(body, head="", url=URL, language="en-GB"):
    html = f"<html lang={language}><title>Copper Kettle | Shop</title>{head}<body>{body}"
    return read_product(Document(html, url))


def shown(body, **options):
    return read(f"<main><h1>Copper Kettle</h1>{body}</main>", **options)


def json_ld(*things):
    return f'<script type="application/ld+json">{json.dumps(things)}</script>'


def kettle(**fields):
    return {"@type": "Product", "name": "Copper Kettle", **fields}


def offer(price, **fields):
    return {"@type": "Offer", "price": price, "priceCurrency": "GBP", **fields}


def test_json_ld_gives_every_field():
    product = kettle(
        sku=7731,
        gtin13="4006381333931",
        brand={"@id": "#maker"},
        image=[{"@type": "ImageObject", "url": "/k.jpg"}],
        description="<p>Boils &amp; whistles.</p>",
        offers=offer("24.50", availability="https://schema.org/SoldOut"),
    )
    page = json_ld({"@type": "WebPage", "mainEntity": product}, {"@id": "#maker", "name": "Hob"})
    assert read("", page) == {
        "name": "Copper Kettle",
        "price": 24.5,
        "currency": "GBP",
        "availability": "OutOfStock",
        "sku": "7731",
        "gtin": "4006381333931",
        "brand": "Hob",
        "image": "https://shop.test/k.jpg",
        "description": "Boils & whistles.",
    }


def test_the_page_alone_gives_every_field():
    assert shown(
        f"""<img src="/logo.png"><img src="/k.jpg" alt="Copper Kettle"><p>£24.50</p>{BUY}
        <div class="description">It boils a litre in three minutes.</div>
        <table><tr><th>Brand<td>Hob<tr><th>Item no.<td>K-77<tr><th>EAN<td>4006381333931</table>"""
    ) == {
        "name": "Copper Kettle",
        "price": 24.5,
        "currency": "GBP",
        "availability": "InStock",
        "sku": "K-77",
        "gtin": "4006381333931",
        "brand": "Hob",
        "image": "https://shop.test/k.jpg",
        "description": "It boils a litre in three minutes.",
    }


@pytest.mark.parametrize(
    "markup",
    [
        """<div itemscope itemtype="https://schema.org/Product"><b itemprop=name>Copper Kettle</b>
        <p itemprop=offers itemscope itemtype="https://schema.org/Offer"><meta itemprop=price content=24.50>
        <meta itemprop=priceCurrency content=EUR></div>""",
        """<div vocab="https://schema.org/" typeof=Product><b property=name>Copper Kettle</b>
        <p property=offers typeof=Offer><meta property=price content=24.50>
        <meta property=priceCurrency content=EUR></div>""",
        "<meta property=product:price:amount content=24,50><meta property=og:price:currency content=EUR>",
        "<meta itemprop=price content=24.50><meta itemprop=priceCurrency content=EUR>",
        """<script>window.s = {cart: [], items: [{name: "Mug", price: 3.5},
        {name: "Copper Kettle", price: {value: 24.5, currency: "EUR"}}]};</script>""",
        """<script type="application/json">{"title": "Copper Kettle", "handle": "kettle", "price": 2450,
        "currency": "EUR"}</script>""",
    ],
)
def test_each_kind_of_data(markup):
    product = shown(markup)
    assert (product["price"], product["currency"], product["availability"]) == (24.5, "EUR", None)


@pytest.mark.parametrize(
    "prices",
    [
        "<p class=price><del>£30.00</del> <ins>£24.50</ins></p>",
        "<s>£30.00</s><b class=price>£24.50</b>",
        "<span class=price-old>£30.00</span><span class=price>£24.50</span>",
        "<span class=price-old>£24.50</span>",
        "<div class=price><span class=a>£30.00</span> <span class=b>£24.50</span></div>",
        "<p>RRP: £30.00</p><p>Our price: £24.50</p><p>You save £5.50</p>",
        "<p class=price>Was £30.00, now £24.50</p>",
        "<p class=price>Regular price £24.50</p>",
        "<p>Free delivery over £50</p><p>£24.50</p><p>or 3 payments of £8.17</p>",
        "<p class=price><span>£</span><span>24</span><sup>50</sup></p>",
        "<p class=price>£24.50 – £39.00</p>",
        "<p class=price>£20.42 excl. VAT</p><p class=price>£24.50 incl. VAT</p>",
        "<p class=price>£24.50</p><p class=price>£12.25/kg</p>",
        "<p class=price>Used from £19.00</p><p class=price>£24.50</p>",
        "<p class=price hidden>£19.00</p><p class=price>£24.50</p>",
        "<select><option>Large (+£4.00)</select><p>£24.50</p>",
        f"<div>{CARDS}</div><p class=price>£24.50</p>",
    ],
)
def test_the_price_to_pay(prices):
    assert shown(prices + BUY)["price"] == 24.5


@pytest.mark.parametrize(
    "others",
    [
        f"<div>{CARDS}</div>",
        "<div class=related-products><span class=price>£3.00</span> SKU: M-300</div>",
        "<h2>You may also like</h2><div>Mug <span class=price>£3.00</span></div>",
        "<div><h3><a href=/p/mug>Mug</a></h3><span class=price>£3.00</span></div>",
        json_ld({"@type": "ItemList", "itemListElement": [kettle(name="Mug", sku="M3", offers=offer(3))]}),
        json_ld(kettle(name="Mug", url="/p/mug", sku="M3", offers=offer(3))),
    ],
)
def test_neighbours_lend_nothing(others):
    cart = "<header><span class=price>£9.00</span></header>"
    product = read(
        f"{cart}<main><h1>Copper Kettle</h1><p>Price on request</p>{others}</main>", json_ld(kettle())
    )
    assert product == dict.fromkeys(FIELDS) | {"name": "Copper Kettle"}


@pytest.mark.parametrize(
    ("declared", "body", "price"),
    [
        (30, "<del>£30.00</del><p class=price>£24.50</p>", 24.5),
        (20.42, "<p class=price>£24.50</p>", 24.5),
        ("1.299", "<p class=price>£1,299</p>", 1299),
        (30, "<p>Free delivery over £25</p>", 30),
        (30, "<p class=price>€27.00</p>", 30),
        (0, "<p class=price>Call us</p>", None),
        (0, "<p class=price>£24.50</p>", 24.5),
        (0, "<p class=price>Free</p>", 0),
    ],
)
def test_data_against_what_is_shown(declared, body, price):
    assert shown(body, head=json_ld(kettle(offers=offer(declared))))["price"] == price


@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("", "", (25, "M", "InStock")),
        ("", "<p class=price>£30.00</p>", (30, "L", "InStock")),
        ("?size=S&utm_source=x", "", (20, "S", "OutOfStock")),
    ],
)
def test_variants(query, body, expected):
    variants = [
        kettle(sku=size, offers=offer(price, availability=state, url=f"{URL}?size={size}"))
        for size, price, state in [("L", 30, "InStock"), ("S", 20, "OutOfStock"), ("M", 25, "InStock")]
    ]
    group = kettle(hasVariant=variants) | {"@type": "ProductGroup"}
    product = shown(body, head=json_ld(group), url=URL + query)
    assert (product["price"], product["sku"], product["availability"]) == expected


@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("", None),
        (BUY, "InStock"),
        ("<button disabled>Sold out</button>", "OutOfStock"),
        ("<button disabled>Add to cart</button>", None),
        ("<select><option>S<option>M, sold out</select><button disabled>Add to cart</button>", "InStock"),
        (f"<p>Availability: Out of stock</p>{BUY}", "OutOfStock"),
        (f"<p class=stock hidden>Out of stock</p><span class=badge>Sold out</span>{BUY}", "InStock"),
        (f"<p class=stock>Not available for pickup</p>{BUY}", "InStock"),
        ("<p class=stock>0 in stock</p>", "OutOfStock"),
        ("<p class=stock>10 in stock</p>", "InStock"),
        ("<p>Currently unavailable.</p><p class=stock>It may be back in stock.</p>", "OutOfStock"),
        ("<button>Notify me when available</button>", "OutOfStock"),
        ("<a href=/mail>Contact seller</a>", "InStock"),
    ],
)
def test_availability(body, state):
    assert shown(f"<p class=price>£24.50</p>{body}")["availability"] == state


@pytest.mark.parametrize(
    ("language", "body", "expected"),
    [
        ("de", "<p>1.299,00 €<p>Art.-Nr.: 77-1<p>Nicht auf Lager", (1299, "EUR", "77-1", "OutOfStock")),
        ("fr", "<p>Prix : 24€50<p>Réf. : K77<p>En stock", (24.5, "EUR", "K77", "InStock")),
        ("ru", "<p>Цена: 4 490 ₽<p>Артикул: 0771<p>Нет в наличии", (4490, "RUB", "0771", "OutOfStock")),
        (
            "ja",
            "<p>2,450円<p>商品番号：K77<p><button>カートに入れる</button>",
            (2450, "JPY", "K77", "InStock"),
        ),
    ],
)
def test_other_languages(language, body, expected):
    product = shown(body, language=language)
    assert tuple(product[name] for name in ("price", "currency", "sku", "availability")) == expected


@pytest.mark.parametrize(
    ("body", "sku"),
    [
        *(
            (f"<p>{label}: K-771", "K-771")
            for label in (
                *("SKU No", "Best.-Nr.", "Varunummer", "Productcode", "Numéro d'article", "Nr artykułu"),
                *("Obj. číslo", "Kat. br.", "Termékkód", "Kode produk", "Кат. №", "ID товара", "产品编号"),
                *("Réf. produit", "Cod produs", "Número de artículo", "رقم المنتج", "Tuotenumero"),
            )
        ),
        ("<p>Art.-Nr.: 104 552 17</p>", "104 552 17"),
        ("<p>SKU: KETTLE</p>", "KETTLE"),
        ("<p>SKU: K771 2 left</p>", "K771"),
        (f"<form data-product-sku=K-771>{BUY}</form>{CARDS}", "K-771"),
        ("<input type=hidden name=sku value=K-771>", "K-771"),
        ("<b data-sku=K-771-S>S</b><b data-sku=K-771-M>M</b>", None),
    ],
)
def test_ways_to_give_a_sku(body, sku):
    assert shown(f"<p class=price>£24.50</p>{body}")["sku"] == sku


def test_the_shown_sku_wins_over_one_that_is_shown_nowhere():
    head = json_ld(kettle(sku="90017", offers=offer(20)))
    assert shown("<p>SKU: K-771", head=head)["sku"] == "K-771"
    assert shown("<p>Ref: K-771<p>Our number is 90017", head=head)["sku"] == "90017"


def test_products_of_one_name_are_variants():
    sizes = [
        kettle(sku="K-1-S", offers=offer(20, availability="OutOfStock")),
        kettle(sku="K-1-M", offers=offer(20, availability="InStock")),
    ]
    product = shown("<p>Ref. K-1</p>", head=json_ld(*sizes))
    assert (product["sku"], product["availability"]) == ("K-1", "InStock")


def test_the_number_in_the_address_is_a_sku_only_if_the_page_uses_it():
    url, price = "https://shop.test/kettle-48213", "<p class=price>£24.50</p>"
    assert shown(price, url=url)["sku"] is None
    assert shown(f"{price}<input type=hidden value=48213>", url=url)["sku"] == "48213"


def test_what_is_not_a_value_is_null():
    data = kettle(sku="N/A", gtin13="4006381333932", brand="{{ brand }}")
    body = '<p>Promo code: SAVE10</p><script>p = {name: "Copper Kettle", price: 2450}</script>'
    assert shown(body, head=json_ld(data)) == dict.fromkeys(FIELDS) | {"name": "Copper Kettle"}


@pytest.mark.parametrize(
    "body",
    [
        "",
        f"<h1>Mugs</h1><div>{CARDS}</div>",
        f"<h1>Mugs</h1><p>{'Filter by size. ' * 50}<p>Red <b class=price>£3</b><p>Blue <b class=price>£4</b>",
        json_ld(*(kettle(name=f"Copper Kettle no. {n}", url=f"/p/{n}", offers=offer(n)) for n in (1, 2, 3))),
        "<h1>Copper Kettle</h1><p>The firm, which made £4 million last year, closed on Friday.</p>",
    ],
)
def test_pages_with_no_single_product(body):
    assert read(body) is None


KEYS = st.sampled_from(
    [
        "@id",
        "@type",
        "name",
        "price",
        "offers",
        "sku",
        "url",
        "image",
        "brand",
        "hasVariant",
        "priceSpecification",
        "variants",
        "currency",
    ]
)
LEAVES = st.sampled_from([None, True, 0, -1, 1e300, 10**400, "Product", "Copper Kettle", "http://[", "1,2.3"])
DATA = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, DATA))
def test_any_data_gives_fields_of_the_right_types(fields):
    script = f"<script>x = {json.dumps(kettle(handle='k', **fields))}</script>"
    product = shown(f"<p class=stock>In stock</p>{script}", head=json_ld(kettle(**fields)))
    price = product.pop("price")
    assert price is None or (type(price) in (int, float) and price >= 0)
    assert all(value is None or (type(value) is str and value) for value in product.values())


def test_offers_that_refer_to_themselves_are_refused():
    loop = {"@id": "#o", "offers": [{"@id": "#o"}] * 500}
    with pytest.raises(Unreadable, match="offers have over"):
        read("", json_ld(kettle(offers={"@id": "#o"}), loop | {"@type": "Service"}))
