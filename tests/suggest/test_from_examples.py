"""Selectors that are learned from one page give the right values on another."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.html.document import Document
from aro.html.selectors import selector
from aro.suggest.examples import from_examples
from aro.suggest.index import letters
from aro.suggest.names import is_generated
from aro.suggest.selectors import selector_for, selector_for_all
from tests.suggest.test_script import written


def draft(html, *others, url=None, **examples):
    texts = {name: [value] if type(value) is str else value for name, value in examples.items()}
    return from_examples(Document(html, url), texts, [Document(other) for other in others])


def specs(html, *others, **examples):
    found = draft(html, *others, **examples)
    return found.rows, *(field.spec for field in found.fields)


def repeated(template, *rows):
    return "".join(template.format(*row) for row in rows)


BOOKS = [("Tides", "4.50", 1), ("Moss", "12.00", 2), ("Kites", "7.25", 3), ("Salt", "9.99", 4)]
CARDS = repeated('<div class="card"><h3><a href="/b/{2}">{0}</a></h3><p class="price">£{1}</p></div>', *BOOKS)
FACTS = "<table><tr><th>Pages<td>212<tr><th>ISBN<td>978-3-16<tr><th>Weight<td>340<tr><th>Year<td>1998</table>"

ONE_VALUE = [
    ('<p class="css-1x9f3k mt-2 author">Ann Lee</p>', "author", "Ann Lee", ".author"),
    ('<p class="x"><span itemprop=author>Ann Lee</span>', "author", "ann  lee", "[itemprop=author]"),
    ('<p>Hi<p class="Byline_name__x8Kq2">Ann Lee', "author", "Ann Lee", "[class*=Byline_name_]"),
    ('<p>Hi<p class="author-ann-lee credit">Ann Lee', "author", "Ann Lee", ".credit"),
    ('<meta name=author content="Ann Lee"><p>Hi<p>Ann Lee', "author", "Ann Lee", "meta[name=author]@content"),
    ("<nav><b class=name>Tides</b></nav><h1>Tides</h1><p>" + "word " * 9, "title", "Tides", "h1"),
    (FACTS, "code", "978-3-16", "th:contains('ISBN') + td"),
    (FACTS, "weight", "340", "th:contains('Weight') + td"),
    ("<dl><dt>From<dd>Peru<dt>Colour<dd>Red<dt>Size<dd>L</dl>", "x", "Red", "dt:contains('Colour') + dd"),
    ("<li>Size: L<li>Hue: Red<li>Fit: Slim", "x", "Red", "li:contains('Hue') | replace /^Hue: / \"\""),
    ("<p class=by>By Ann Lee</p>", "author", "Ann Lee", '.by | replace /^By / ""'),
    ("<p class=by>— Ann Lee</p>", "author", "Ann Lee", '.by | replace /^— / ""'),
    ("<p class=by>8 May 2023 by Ann Lee</p>", "author", "Ann Lee", '.by | replace /^.*? by / ""'),
    ("<p class=cost>Now £1,299.00</p>", "price", "1299", ".cost | price"),
    ("<p class=cost>12,50 €</p>", "price", "12.5", ".cost | price"),
    ("<p class=sum>1250</p><p class=cost>£12.50</p>", "x", "12.50", ".cost | price"),
    ("<p class=cost>£12.50</p>", "price", "£12.50", ".cost"),
    ("<p class=stock>In stock (22 left)</p>", "stock", "22", ".stock | number"),
    ("<p class=ref>Item no. 4417</p>", "sku", "4417", r".ref | find /\d+/"),
    ("<p class=zip>90210</p>", "zip", "90210", ".zip"),
    ("<p class=when>8 March 2024</p>", "day", "2024-03-08", ".when | date"),
    ("<p class=stars>★★★</p>", "rating", "★★★", ".stars"),
    ('<p class=stars data-rating="4"></p>', "rating", "4", ".stars@data-rating"),
    ('<p class="stars Three"></p>', "rating", "Three", '.stars@class | replace /^stars / ""'),
    ('<img class=cover src="/c/1.jpg">', "image", "https://a.test/c/1.jpg", ".cover@src | url"),
    ("<h1>茶の本</h1><p class=by>著者：岡倉天心</p>", "author", "岡倉天心", '.by | replace /^著者：/ ""'),
]  # fmt: skip


@pytest.mark.parametrize(("html", "name", "text", "spec"), ONE_VALUE)
def test_one_value(html, name, text, spec):
    assert specs(html, **{name: text}) == (None, spec)


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li>Home<li>Shop</ul><ul class=parts><li>Nut<li>Bolt<li>Pin</ul><ul><li>Help</ul>",
        "<div class=kit><h4>A</h4><ul><li>Nut<li>Bolt</ul><h4>B</h4><ul><li>Pin</ul></div>",
        "<ul><li>Huts</ul><h2>Parts</h2><ul><li>Nut<li>Bolt<li>Pin</ul><h2>Care</h2><ul><li>Oil</ul>",
        "<h2>Parts</h2><p>Nut<p>Bolt<p>Pin<h2>Care</h2><p>Oil",
        "<div class=kit><p>A<p>B<p>C<p>Nut<p>Bolt<p>Pin</div>",
        "<p>Hi<p class=kit>Nut<br>Bolt<br>Pin</p>",
        "<ol class=phone><li>Nut<li>Bolt<li>Pin</ol><ol class=desk><li>Nut<li>Bolt<li>Pin</ol>",
    ],
)  # fmt: skip
def test_a_list_has_all_its_items_and_no_others(html):
    found = draft(html, parts=["Nut", "Bolt"])
    assert (found.rows, found.notes, found.fields[0].is_list) == (None, (), True)
    assert selector(found.fields[0].selector).values(Document(html).root) == ["Nut", "Bolt", "Pin"]


def test_a_list_that_starts_otherwise_is_pointed_out():
    found = draft("<ul class=parts><li>Nut<li>Bolt<li>Pin<li>Cog</ul>", parts=["Nut", "Pin"])
    assert "`parts`" in found.notes[0]


def test_rows():
    assert specs(CARDS, title="Moss", price="12") == (".card", "h3", ".price | price")
    assert specs(CARDS + "<div class=card><h3>Sold out</h3></div>", price="4.50")[0] == ".card"
    assert specs(CARDS, title="Tides") == (".card", "h3")
    assert specs(CARDS, title=["Tides", "Moss"]) == (None, "h3")
    table = "<table class=stock><tr><th>Title<th>Cost" + repeated("<tr><td>{0}<td>{1}", *BOOKS) + "</table>"
    found = draft(table, title="Tides", cost="4.50")
    rows = selector(found.rows).nodes(Document(table).root)
    assert [[selector(field.selector).first(row) for field in found.fields] for row in rows] == [
        [title, cost] for title, cost, _ in BOOKS
    ]


def test_a_late_row_with_a_common_value():
    html = repeated("<li class=item><b>Lamp {0}</b><i class=stock>In stock</i>", *zip(range(400)))
    assert specs(html, name="Lamp 390", stock="In stock") == (".item", "b", ".stock")


def test_placeholders_are_no_rows():
    html = CARDS + "<div class=card><h3></h3></div>" * 4
    assert len(selector(draft(html, title="Tides").rows).nodes(Document(html).root)) == len(BOOKS)


def test_rows_in_several_sections():
    html = (
        f"<div class=top>{CARDS[: CARDS.index('</div>')]}</div></div><main><section>{CARDS}</section></main>"
    )
    assert specs(html, title="Tides", price="4.50")[0] == ".card"


def test_rows_that_are_several_siblings():
    html = "<dl class=shelf>" + repeated("<dt>{0}<dd><b class=price>£{1}</b>", *BOOKS) + "</dl>"
    assert specs(html, title="Tides", price="4.50")[1:] == (":scope", "+ dd .price | price")


def test_a_list_in_each_row():
    html = repeated("<article><h2>{0}</h2><a class=tag>x{2}</a> <a class=tag>y{2}</a></article>", *BOOKS)
    assert specs(html, title="Tides", tags=["x1", "y1"]) == ("article", "h2", ".tag")


def test_a_page_is_not_its_neighbours():
    html = f'<main><h1>Moss</h1><p class="price">£12.00</p></main><section>{CARDS}</section>'
    assert specs(html, title="Moss", price="12.00")[:2] == (None, "h1")
    posts = "<article><h1>Tides</h1><i>Ann</i></article>" + "<article><h3>Moss</h3><i>Bo</i></article>" * 4
    assert specs(posts, author="Ann")[0] is None
    assert specs(FACTS, pages="212", weight="340")[0] is None
    assert specs("<div class=story><p>One day<p>Then another<p>And a third</div>", lead="One day")[0] is None


def test_other_pages_settle_a_choice():
    page = "<h1>{}</h1><b class='{}'>{}</b><p class=seller>{}</p>"
    first, other = page.format("Tides", "maker", "Acme", "Acme"), page.format("Moss", "", "New", "Bolt & Co")
    assert specs(first, title="Tides", maker="Acme")[2] == ".maker"
    assert specs(first, other, other, title="Tides", maker="Acme")[2] != ".maker"
    assert specs(first, "<h1>About us</h1>", title="Tides", maker="Acme")[2] == ".maker"


def test_text_that_is_not_on_the_page():
    with pytest.raises(AroError, match="is not on the page") as caught:
        draft("<h1>The Salt Road</h1><p>The Last Ferry", title="The Salt Raod")
    assert caught.value.hint == 'The nearest text is "The Salt Road".'
    with pytest.raises(AroError, match="is not on the page"):
        draft("<p>1250 sold", price="12.50")


def scraped(aro, serve, first, second, *examples):
    aro.write("first.html", first)
    aro("new", "first.html", *(word for each in examples for word in ("--example", each)), "-o", "s.aro")
    aro("run", "s.aro", "--url", serve({"/": second}).url, "-o", "out.jsonl")
    return aro.records()


def test_values_in_structured_data(aro, serve):
    def page(name, sku, *makers):
        data = {
            "@type": "Product",
            "sku": sku,
            "offers": {"price": "3.50"},
            "brand": [{"name": each} for each in makers],
        }
        return f'<h1>{name}</h1><script type="application/ld+json">{json.dumps(data)}</script>'

    first, second = page("Tea", "T-1", "Ann", "Bob"), page("Jam", "J-2", "Cy")
    found = scraped(
        aro, serve, first, second, "name=Tea", "sku=T-1", "price=3.50", "makers=Ann", "makers=Bob"
    )
    assert found == [{"name": "Jam", "sku": "J-2", "price": 3.5, "makers": ["Cy"]}]


def test_rows_in_a_script(aro, serve):
    def page(books):
        items = [{"title": title, "offer": {"cents": number}} for title, _, number in books]
        return f"<h1>Shop</h1><script>window.store = {json.dumps({'items': items})};</script>"

    found = scraped(aro, serve, page(BOOKS[:2]), page(BOOKS[2:]), "title=Moss", "cents=2")
    assert found == [{"title": "Kites", "cents": 3}, {"title": "Salt", "cents": 4}]


def test_what_is_cut_away_stays_text(aro, serve):
    page = '<p class=by>a/b "${{x}}" (it\'s) \\ {0} [*|?]</p>'
    assert scraped(aro, serve, page.format("Ann Lee"), page.format("Bo"), "by=Ann Lee") == [{"by": "Bo"}]


def test_generated_names():
    made_up = "css-1x9f3k sc-bdVaJa Card_title__x8Kq2 jsx-3812 post-1742 _3xk9 price-8f3a kXyZab w-1/2"
    chosen = "price product_pod card__title productTitle h2 lengths card__title--large itemSKU"
    assert list(filter(is_generated, f"{made_up} {chosen}".split())) == made_up.split()


TREES = st.recursive(
    st.sampled_from(["Size:", "It's", "12", "x", ""]),
    lambda inner: st.builds(
        lambda tag, name, children: f'<{tag} class="{name}">{"".join(children)}</{tag}>',
        st.sampled_from(["div", "span", "b", "h2", "my-tag", "o:p"]),
        st.sampled_from(["", "a", "name", "css-1x9f3k", "row name", "1st", "a:b"]),
        st.lists(inner, max_size=4),
    ),
    max_leaves=15,
)


@given(st.lists(TREES, min_size=1, max_size=3), st.data())
def test_any_element_gets_a_selector_that_finds_it(trees, data):
    root = Document(f"<p>{'</p>'.join(trees)}").root
    node = data.draw(st.sampled_from(root.css("body *")))
    css = selector_for(node, root)
    assert "css-" not in css
    assert selector(css).nodes(root)[0].mem_id == node.mem_id
    like = [each for each in node.parent.iter() if each.tag == node.tag]
    if css := selector_for_all(like, root):
        assert [each.mem_id for each in selector(css).nodes(root)] == [each.mem_id for each in like]


@given(st.lists(TREES, min_size=1, max_size=4), st.data())
def test_any_example_is_given_back(trees, data):
    html = f"<p>x</p>{''.join(trees)}"
    root = Document(html).root
    text = data.draw(st.sampled_from(sorted(set(selector("body *").values(root)) - {""})))
    found = draft(html, value=text)
    scopes = selector(found.rows).nodes(root) if found.rows else [root]
    [field] = found.fields
    values = [letters(selector(field.selector).first(scope) or "") for scope in scopes]
    assert any(letters(text) in value if field.operations else letters(text) == value for value in values)


@pytest.mark.parametrize("first", ["1 nut", "1 <b>nut</b>"])
def test_a_list_between_line_breaks_with_markup_in_its_items(first):
    html = f"<h1>Kit</h1><p class=parts>{first}<br>2 bolts<br><br>3 <a href=/pins>steel</a> pins</p>"
    script = written(html, {"parts": ["1 nut", "2 bolts"]})
    assert script.records == [{"parts": ["1 nut", "2 bolts", "3 steel pins"]}]


@pytest.mark.parametrize("number", [3, 1800])
def test_an_example_anywhere_in_a_very_long_list(number):
    rows = "".join(
        f'<li class=thing><a href="/p/{n}"><h3>Thing {n} of the shop</h3></a><p>${n}.50' for n in range(1900)
    )
    script = written(f"<ul>{rows}</ul>", {"title": [f"Thing {number} of the shop"]})
    assert (script.count, script.records[0]) == ("1,900 records", {"title": "Thing 0 of the shop"})


def test_an_example_far_down_a_long_list_is_not_cut_out_of_an_earlier_row():
    titles = ["Brass lamp", *(f"Thing {n} of the shop" for n in range(1900)), "lamp"]
    rows = "".join(f'<li class=thing><a href="/p/{n}"><h3>{each}</h3></a>' for n, each in enumerate(titles))
    assert written(f"<ul>{rows}</ul>", {"title": ["lamp"]}).records[0] == {"title": "Brass lamp"}


@pytest.mark.parametrize("example", ["4.50", "£4.50"])
def test_a_sale_price_as_the_example_gives_every_rows_price(example):
    cards = CARDS.replace("£4.50", "<del>£6.00</del> <ins>£4.50</ins>")
    script = written(cards, {"title": ["Tides"], "price": [example]})
    assert [record["price"] for record in script.records] == [4.5, 12, 7.25, 9.99]


def test_rows_are_not_selected_by_being_in_stock():
    rows = CARDS.replace('"card"', '"product instock"')
    assert draft(rows, title="Tides", price="4.50").rows == ".product"


def test_an_address_in_a_mailto_link():
    rows = repeated(
        '<li class="card"><h3>{0}</h3><a href="/">Map</a><a href="mailto:a{2}@b.test">Write</a>', *BOOKS
    )
    script = written(rows, {"name": ["Tides"], "contact": ["a1@b.test"]})
    assert script.records[1] == {"name": "Moss", "contact": "a2@b.test"}
