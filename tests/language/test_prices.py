import json

from tests.support.command import entry

SHOP = """<html lang="de"><meta property="product:price:currency" content="CAD">
<p id=cents>$<span>24</span><span class=cents>99</span>
<p id=raised>42 <sup>95</sup>
<p id=split><span>19</span><span>,</span><span>90</span> €
<p id=footnote>$24<sup>1</sup>
<p id=struck><del>30,00 €</del> <ins>24,00 €</ins>
<p id=styled><span style="text-decoration: line-through">9 €</span> ausverkauft
<p id=classed><span class="price--old">30 €</span> <span>24 €</span>
<p id=joined><span>1</span><span>299</span> €
<p id=place data-lat="52.520" data-label="1.299 €" title="52.520"><meta itemprop=price content="19.990">
"""
FIELDS = {
    "#cents | price": 24.99,
    "#cents | trim | price": 24.99,
    "#cents | currency": "CAD",
    "#cents | number | default null": None,
    "#raised | price": 42.95,
    "#split | price": 19.9,
    "#split | number": 19.9,
    "#footnote | price": 24,
    "#struck | price": 24,
    "#struck | currency": "EUR",
    "#struck del | price": 30,
    "#styled | price": None,
    "#classed | price": 24,
    "#joined | price": None,
    "#place@data-lat | number": 52.52,
    "#place@data-label | price": 1299,
    "#place@title | number": 52520,
    "[itemprop=price]@content | number": 19.99,
    "[itemprop=price]@content | price": 19.99,
    "[itemprop=price]@content | currency": "CAD",
}


def record(html, fields):
    members = ", ".join(f"f{index}: {json.dumps(field)}" for index, field in enumerate(fields))
    return f"Parse the <result: record> from {json.dumps(html, ensure_ascii=False)} with {{ {members} }}."


def test_a_field_s_markup_and_page_settle_its_price(aro):
    assert dict(zip(FIELDS, aro.value(record(SHOP, FIELDS)).values(), strict=True)) == FIELDS


def test_number_refuses_the_digits_of_two_elements(aro):
    script = entry(record("<p><b>10</b> <b>150</b>", ["p | number"]))
    assert "two elements" in aro.run(script, code=1).stderr


def test_an_unclear_price_is_counted(aro):
    assert "several prices" in aro.run(entry('Compute the <cost: price> from "$30 $20".')).stderr
