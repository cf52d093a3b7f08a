import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.extract.product import FIELDS, read_product
from aro.html.document import Document
from aro.values import Unreadable

URL = "https://shop.test/p/kettle"
BUY = "<button>Add to cart</button>"
PROSE = f"<p>{'It boils a litre in three minutes. ' * 15}</p>"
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
        "<p class=price>£20.42 + VAT</p><p class=price>£24.50</p>",
        "<p class=price-including-tax>£24.50</p><p class=price-excluding-tax>£20.42</p>",
        "<p class=price>£24.50/each</p><p class=price>£30.00</p>",
        "<dl><dt>Shipping<dd>£3.00<dt>List price<dd>£30.00<dt>Price<dd>£24.50<dt>Weight<dd>1.00 KGS</dl>",
        "<p class=price>£24.50</p><p class=price>Approximately €23.10</p>",
        f"<select>{''.join(f'<option>{n}' for n in range(99))}</select><p>£24.50</p>",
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
        (30, "<p class=price>€27.00</p>", 27),
        (30, "<p class=price>€27.00</p><p>Charged as £30.00</p>", 30),
        (30, "<p class=price><b class=x>£30.00</b> <b class=sale>£24.50</b></p>", 24.5),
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
        ("", "InStock"),
        ("<p class=stock>Ddim ar gael</p>", None),
        ("<p class='stock out-of-stock'>Ddim ar gael</p>", "OutOfStock"),
        ("<p>Šobrīd nav pieejams</p>", "OutOfStock"),
        ("<p>Sold out</p><a class=btn href=/gift>Buy a gift card</a>", "OutOfStock"),
        (f"<p class=stock>Leeds: out of stock</p><p class=stock>York: in stock</p>{BUY}", "InStock"),
        (f"<p class=back-in-stock>Email me when available</p>{BUY}", "InStock"),
        (BUY, "InStock"),
        ("<button disabled>Sold out</button>", "OutOfStock"),
        ("<button disabled>Add to cart</button>", "InStock"),
        ("<button class=add-to-cart disabled>Wedi gwerthu</button>", None),
        ("<select><option>S<option>M, sold out</select><button disabled>Add to cart</button>", "InStock"),
        (f"<p>Availability: Out of stock</p>{BUY}", "OutOfStock"),
        (f"<p class=stock hidden>Out of stock</p><span class=badge>Sold out</span>{BUY}", "InStock"),
        (f"<p class=stock>Not available for pickup</p>{BUY}", "InStock"),
        ("<p class=stock>0 in stock</p>", "OutOfStock"),
        ("<p class=stock>10 in stock</p>", "InStock"),
        ("<p>Currently unavailable.</p><p class=stock>It may be back in stock.</p>", "OutOfStock"),
        ("<button>Notify me when available</button>", "OutOfStock"),
    ],
)
def test_availability(body, state):
    assert shown(f"<p class=price>£24.50</p>{body}")["availability"] == state


@pytest.mark.parametrize(
    ("language", "body", "expected"),
    [
        ("de", "<p>1.299,00 €<p>Art.-Nr.: 77-1<p>Nicht auf Lager", (1299, "EUR", "77-1", "OutOfStock")),
        ("hr", "<p>270,00 kn<p>Šifra: 0771<p>Nije dostupno", (270, "HRK", "0771", "OutOfStock")),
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
        ("<p>Product code: Kettle 16</p>", "Kettle 16"),
        ("<p>SKU: KETTLE</p>", "KETTLE"),
        ("<p>SKU: 42</p>", "42"),
        ("<p>Артикул: УТ-0771</p>", "УТ-0771"),
        ("<p>SKU \u200f : \u200e K-771</p>", "K-771"),
        ("<p class=sku><b>Cod eitem</b> K-771</p>", "K-771"),
        ("<p>ID: 4821377</p>", "4821377"),
        ("<p>Rhif 4821377</p><img src=/4821377_1.jpg>", "4821377"),
        ("<p>Brand: Hob | Part #: TH 4410</p>", "TH 4410"),
        ("<p>ISBN: 9780141036144</p>", "9780141036144"),
        ("<p>Call 4821377</p><p>Code postal: 75001</p><p>Code EAN: 4006381333931</p>", None),
        ("<p>Style: CASUAL</p><p>For reference 180cm</p><p class=sku>128GB</p>", None),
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


@pytest.mark.parametrize(
    ("path", "body", "sku"),
    [
        ("kettle-48213", "", None),
        ("kettle-48213", "<input type=hidden value=48213>", "48213"),
        ("kettle-bop1026.html", "<input type=hidden value=BOP1026>", "BOP1026"),
        ("kettle/B07XJ8C8F5", "<img src=/B07XJ8C8F5.jpg>", "B07XJ8C8F5"),
        ("123456/kettle-4821377.html", "", "4821377"),
        ("view?product_id=4821377&campaign=9900112", "", "4821377"),
        ("kettle?variant=4821377", "<input type=hidden value=4821377>", None),
        ("20240131/kettle", "", None),
    ],
)
def test_an_id_in_the_address(path, body, sku):
    assert shown(f"<p class=price>£24.50</p>{body}", url=f"https://shop.test/{path}")["sku"] == sku


def test_a_declared_sku_loses_its_label():
    assert shown("", head=json_ld(kettle(sku="Art.Nr.: K-771")))["sku"] == "K-771"


@pytest.mark.parametrize(("button", "state"), [("", "OutOfStock"), (BUY, "InStock")])
def test_declared_stock_gives_way_only_if_nothing_can_be_bought(button, state):
    head = json_ld(kettle(offers=offer(20, availability="InStock")))
    assert shown(f"<p class=stock>Out of stock</p>{button}", head=head)["availability"] == state


def test_a_product_that_is_hidden_until_a_script_runs():
    product = read(f"<div hidden><h1>Copper Kettle</h1><p hidden>£3.00<p>£24.50<p>{BUY}</div>")
    assert (product["price"], product["availability"]) == (24.5, "InStock")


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


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ("<p class=price>£50.00 ex VAT</p><p class=price>£60.00 inc VAT</p>", 60),
        ("<h2>£60.00</h2><p>Ex Tax: £50.00</p>", 60),
        ("<p class=price>£59.50</p><p>50 days to return it</p>", 59.5),
        ("<p class=price>Now £39.00</p><p>Was £50.00</p>", 39),
        ("<p class=price>£50.00 + VAT</p><p>Delivery from £55.00</p>", 50),
        ("<p class=price>£50.00</p><p class=price>£60.00</p>", 50),
    ],
)
def test_a_declared_price_gives_way_only_if_it_is_before_tax_or_former(body, price):
    assert shown(body + BUY, head=json_ld(kettle(offers=offer(50))))["price"] == price


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ("<div><span>£79.00</span> <span>£19.00</span> <span>-76%</span></div>", 19),
        ("<table><tr><td>1+<td>£10.00<tr><td>10+<td>£9.00<tr><td>50+<td>£8.00</table>", 10),
        ("<div><span>€100.00</span> <span>£86.00</span></div>", 100),
        ("<p class=price>£79.00</p><p class=price>Lowest price in the last 30 days: £69.00</p>", 79),
        ("<p class=price>€100.00 IVA esclusa</p><p class=price>€122.00 IVA inclusa</p>", 122),
        ("<p class=price>1,800円（税込1,980円）</p>", 1980),
    ],
)
def test_one_of_several_prices(body, price):
    assert shown(body + BUY)["price"] == price


@pytest.mark.parametrize(
    ("body", "price"),
    [
        (f"<div>{'It boils. ' * 30}<br><br>Price: £34.95<br>It whistles.</div>", 34.95),
        ("<div class=price><b>350 zł</b><small>Do negocjacji</small></div>", 350),
        ("<p class=price-normal>£100.00</p><p class=price>Ex tax: £95.24</p>", 100),
        ("<p class=price>£100.00</p><p class=price>Heb TAW £83.33</p>", 100),
        ("<p class=price>£21.90</p><p class=price>£18.62</p>", 18.62),
        ("<div>Was £39.00</div><div>£29.00</div><div>Arbedwch £10.00</div>", 29),
        ("<div>Hen bris £39.00</div><div>£29.00</div><div>Arbedwch £10.00</div>", 29),
        ("<div>1 299:-</div><div>Ord. pris 1 599:-</div>", 1299),
        ("<b class=price-rrp>£9.99</b><b>£7.49</b>", 7.49),
        ("<p><span>PVP</span> <span>34,95 €</span></p>", 34.95),
        ("<table><tr><th>希望小売価格<td>5,500円<tr><th>販売価格<td>3,980円</table>", 3980),
        ("<p class=preco><b>12x</b> de <b>R$ 83,25</b></p><p class=preco>R$ 999,00</p>", 999),
        (f"{PROSE}<table class=prices><tr><td>1+<td>£1.20<tr><td>10+<td>£0.98</table>", 1.2),
        (f"{PROSE}<p class=price>£899</p><label>2 years <span class=price>£79</span></label>", 899),
        ("<p>SKU: K-771</p><p>Price on request</p><p>Smallest order £25.00</p>", None),
    ],
)
def test_prices_in_unusual_markup(body, price):
    assert shown(body + BUY)["price"] == price


def test_cards_without_links_are_neighbours():
    cards = "".join(
        f"<div class=slide><img src=/m.jpg>Big blue mug <b class=price>£{n}</b></div>" for n in "345"
    )
    assert shown(f"{PROSE}<p>£59.00</p>{BUY}<div>{cards}</div>")["price"] == 59


@pytest.mark.parametrize(
    ("declared", "body", "price"),
    [
        (1999, "<p class=price>£19.99</p>", 19.99),
        (1, "<p class=price>£1 299.00</p>", 1299),
        (16.512, "<p class=price>£16.51</p>", 16.51),
        (49.99, "<p class=price>£19.99</p>", 19.99),
        (199, "<p>Gift wrap <b class=price>£4.00</b></p>", 199),
        (17, "<p class=price>£90.00</p><div class=related><b itemprop=price>£17.00</b></div>", 90),
    ],
)
def test_miswritten_data(declared, body, price):
    assert shown(body + BUY, head=json_ld(kettle(offers=offer(declared))))["price"] == price


@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("<p>Stock: 0</p>", "OutOfStock"),
        ("<p>0 units in stock</p>", "OutOfStock"),
        ("<p class=availability>3-5 diwrnod</p>", "InStock"),
        ("<input type=submit value='Sold out' disabled>", "OutOfStock"),
        (
            f"<div class=error>This item is not available. {'Sorry. ' * 9}</div>",
            "OutOfStock",
        ),
        (f"<p>Sold out</p>{PROSE * 30}{BUY}", "OutOfStock"),
        (f"<ul><li>S <b class=stock>Out of stock</b><li>M</ul>{BUY}", "InStock"),
        (f"<p class=stock v-if=gone>Out of stock</p>{BUY}", "InStock"),
        ("<p>Sold out</p><p>First available: May</p>", "OutOfStock"),
    ],
)
def test_other_ways_to_show_stock(body, state):
    assert shown(f"<p class=price>£24.50</p>{body}")["availability"] == state


@pytest.mark.parametrize(
    ("declared", "body", "state"),
    [
        ("InStock", "<button disabled>Sold out</button>", "OutOfStock"),
        ("OutOfStock", f"<p class=stock>In stock</p>{BUY}", "InStock"),
        ("OutOfStock", BUY, "OutOfStock"),
    ],
)
def test_declared_stock_against_a_plain_page(declared, body, state):
    assert shown(body, head=json_ld(kettle(offers=offer(20, availability=declared))))["availability"] == state


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Service Unavailable</h1>",
        "<h1>Not found</h1><p>This page is no longer available.</p>",
        "<h1>Shipping costs</h1><table><tr><td>UK<td class=price>£3.95</table>",
        "<h1>Your cart</h1><p>Total <b class=price>£20.00</b></p>",
        "<h1>News</h1><p class=price>£30.99</p>" + json_ld({"@type": "NewsArticle", "headline": "News"}),
        json_ld({"@type": "WebPage", "isPartOf": {"@type": "Product", "productID": "daily:basic"}}),
        json_ld({"@type": ["NewsArticle", "Product"], "name": "The Daily", "productID": "basic"}),
        "<meta property=og:type content=product><h1>Mugs</h1>"
        + "".join(f"<a href=/p/{n}><img src=/m.jpg>Mug £{n}.00</a>" for n in range(1, 10)),
    ],
)
def test_a_shops_or_papers_other_pages(body):
    assert read(body) is None


def test_a_field_for_the_quantity_is_a_sign_of_a_product():
    body = f"{PROSE}<p>£59.00</p>"
    assert shown(body) is None
    assert shown(f"{body}<input name=qty><button>Prynu</button>")["price"] == 59


def test_an_id_in_a_script_counts_if_the_page_shows_it():
    script = '<script>track({name: "Copper Kettle", id: "K-77-B", price: "24.50"})</script>'
    assert shown(f"<p>Rhif K-77-B</p>{script}")["sku"] == "K-77-B"
    assert shown(script)["sku"] is None


def test_names_and_descriptions_are_tidied():
    product = shown("", head=json_ld(kettle(name="Copper Kettle — Shop", description="It%20boils.")))
    assert (product["name"], product["description"]) == ("Copper Kettle", "It boils.")
    product = read(
        "<h1><span class=sr-only>About</span> Copper Kettle</h1><p class=price>£24.50</p>"
        "<p class=image-description>The kettle on a stove, seen from above.</p>"
        f"<div class=consent><p class=description>{'We use cookies. ' * 9}</p></div>",
        "<meta name=description content='It boils.'>",
    )
    assert (product["name"], product["description"]) == ("Copper Kettle", "It boils.")


PRICED = f"<p class=price>£24.50</p>{BUY}"


@pytest.mark.parametrize(
    ("rows", "sku"),
    [
        ("<tr><td>1200g<td>4006381333931<td>KT-7731", "KT-7731"),
        ("<tr><td>1200g<td>4006381333931<td>", None),
        ("<tr><td>1200g<td><td>KT-7731<tr><td>1500g<td><td>KT-7732", None),
    ],
)
def test_a_code_is_below_the_header_of_its_column(rows, sku):
    assert shown(f"{PRICED}<table><thead><tr><th>Weight<th>EAN<th>SKU<tbody>{rows}</table>")["sku"] == sku


@pytest.mark.parametrize("rows", ["<tr><td>A4-500<td>Blue", "<tr><td>Weight<td>2 kg<tr><td>Colour<td>Blue"])
def test_a_code_may_be_beside_its_label_in_a_row_of_headers(rows):
    assert shown(f"{PRICED}<table><tr><th>SKU<th>KT-7731{rows}</table>")["sku"] == "KT-7731"


@pytest.mark.parametrize(("own", "sku"), [("", None), ("<meta itemprop=sku content=KT-7731>", "KT-7731")])
def test_microdata_in_teasers_is_not_the_products(own, sku):
    teasers = CARDS.replace("<p>SKU: ", "<p itemprop=sku>")
    item = f"<h1 itemprop=name>Copper Kettle</h1>{PRICED}{own}{PROSE}<div>{teasers}</div>"
    assert read(f'<main itemscope itemtype="https://schema.org/Product">{item}</main>')["sku"] == sku


def test_the_price_of_a_pack_beats_a_declared_price_per_kilogram():
    declared = json_ld(kettle(offers=offer("4.90")))
    assert shown(f"{PRICED}<p>(£4.90 / kg)</p>", head=declared)["price"] == 24.5
    assert shown(f"<p class=price>£4.90 / kg</p>{BUY}<p>Delivery £3.50</p>", head=declared)["price"] == 4.9


def test_a_specified_price_per_kilogram_comes_last():
    prices = [{"price": 4.9, "referenceQuantity": {"value": 1, "unitCode": "KGM"}}, {"price": 24.5}]
    assert read("", json_ld(kettle(offers={"@type": "Offer", "priceSpecification": prices})))["price"] == 24.5


def test_a_category_that_declares_its_range_of_prices_is_no_product():
    declared = json_ld(kettle(offers={"@type": "AggregateOffer", "lowPrice": 24.5, "highPrice": 40}))
    cards = "".join(CARDS.replace("/p/", f"/p/{row}") for row in range(5))
    assert shown(f"<div>{cards}</div>", head=declared) is None
    assert shown(f"{PRICED}<div>{cards}</div>", head=declared)["price"] == 24.5


def parsed(aro, *bodies):
    """Each page's price, SKU and availability, by the command."""
    head = '<title>Copper Kettle</title><link rel=canonical href="https://shop.test/12-home/87-kettle.html">'
    aro.write("pages.json", json.dumps([f"{head}<h1>Copper Kettle</h1>{body}" for body in bodies]))
    script = """(Start: Shopper takes <pages>) {
        Read the <bodies> from <pages>.
        for each <body> in <bodies> {
            Parse the <found: product> from the <body>.
            Store the <found> into the <product-repository>.
        }
    }"""
    aro.run(script, "--pages", "pages.json", "-o", "out.jsonl")
    return [(row["price"], row["sku"], row["availability"]) for row in aro.records()]


def test_more_ways_to_say_that_nothing_is_left(aro):
    lines = [
        "This product isn't available",
        "Avise-me quando chegar",
        "Prévenez-moi lorsque le produit est disponible",
        "Slut på lager",
        "没有现货",
        "Vendu",
        "Quantity available: 0",
        "<table><tr><th>在庫数<td>0</table>",
    ]
    pages = [f"<p class=price>£24.50</p><div>{line}</div>" for line in lines]
    assert parsed(aro, *pages) == [(24.5, None, "OutOfStock")] * len(lines)


def test_lines_that_do_not_say_that_nothing_is_left(aro):
    lines = [f'<p class="stock {name}">Sold out</p>' for name in ("w-condition-invisible", "t4s-d-none")]
    lines += ["<p>Vendu par Hob</p>", "<p>Quantity available: 10</p>", "<p>Avise-me se o preço baixar</p>"]
    pages = [f"<p class=price>£24.50</p>{line}" for line in lines]
    assert parsed(aro, *pages) == [(24.5, None, "InStock")] * len(lines)


def test_a_remark_on_something_else_does_not_sell_the_product_out(aro):
    lines = {
        "<p>Gift wrapping isn't available for this item.</p>": False,
        "<p>The old glass model is no longer sold.</p>": False,
        "<p>Want the red one? <a href=/w>Join the waitlist</a></p>": False,
        "<h3>Video</h3><p>Coming soon</p>": False,
        "<p>The kettle is no longer sold.</p>": True,
        "<button>Join the waitlist</button>": True,
        "<p>Coming soon</p>": True,
    }
    found = parsed(aro, *(f"<p class=price>£24.50</p>{line}" for line in lines))
    assert [availability == "OutOfStock" for *_, availability in found] == list(lines.values())


def test_stock_that_is_declared_in_the_shops_own_words(aro):
    terms = ("No longer available", "Nicht lieferbar", "OutStock")
    pages = [json_ld(kettle(offers=offer(20, availability=term))) for term in terms]
    assert parsed(aro, *pages) == [(20, None, "OutOfStock")] * len(terms)


def test_codes_of_common_platforms(aro):
    codes = {
        "<input type=hidden name=id_product value=87>": "87",
        "<input type=hidden name=id_category value=12>": None,
        "<p>UGS : 48213</p>": "48213",
        "<p>Tuotetunnus (SKU): 48213</p>": "48213",
        "<p>SKU: <span itemprop=sku>N/D</span></p>": None,
        "<p>Артикул: <span itemprop=sku>Н/Д</span></p>": None,
    }
    assert [sku for _, sku, _ in parsed(aro, *(PRICED + code for code in codes))] == list(codes.values())


def test_prices_that_are_not_the_usual_one(aro):
    used, bulk = offer(12, itemCondition="UsedCondition"), offer(22, eligibleQuantity={"minValue": 10})
    prices = {
        json_ld(kettle(offers=[used, bulk, offer(30)])): 30,
        json_ld(kettle(offers=used)): 12,
        f"{json_ld(kettle(offers=offer(0)))}<p class=price>Free</p>{PROSE * 9}<div>{PRICED}</div>": 0,
        f"{json_ld(kettle(offers=offer(0)))}{PRICED}": 24.5,
        f"<p class=ribbon>For students <b>starting at £19</b></p><p>From £24</p>{BUY}": 24,
        f"<p class=price>KSh 2,499</p>{BUY}": 2499,
    }
    assert [price for price, _, _ in parsed(aro, *prices)] == list(prices.values())
