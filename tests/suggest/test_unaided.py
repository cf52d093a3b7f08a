"""What `aro new` makes of a page when it is given no examples."""

import json

import pytest

from aro.errors import AroError
from aro.html.document import Document
from aro.suggest.paging import next_page, similar_pages
from tests.suggest.test_script import written

NAMES = ["Brass lantern", "Coil of rope", "Oak barrel", "Tide clock", "Canvas sail", "Iron anchor"]
MENU = (
    "<nav><ul>"
    + "".join(f'<li><a href="/c/{n}">Department number {n}</a>' for n in range(40))
    + "</ul></nav>"
)
PROSE = "<p>The harbour was dredged in spring, and the boats that had waited all winter came in, slowly.</p>"


def cards(extra=lambda n: "", price=lambda n: f"${n + 1}.50"):
    return "".join(
        f'<li class="card css-1x9k2p"><a href="/p/{n}"><img src="/{n}.jpg"></a>'
        f'<h3><a href="/p/{n}">{name}</a></h3>'
        f'<div class="price">{price(n)}</div>{extra(n)}<button>Add to cart</button></li>'
        for n, name in enumerate(NAMES)
    )


def shop(rows=None, after=""):
    return f"<html lang=en>{MENU}<main><h1>Chandlery</h1><ul>{rows or cards()}</ul></main>{after}"


def column(script, name):
    return [record[name] for record in script.records]


def test_cards_and_not_the_menu():
    script = written(shop())
    assert column(script, "title") == NAMES
    assert script.records[0] == {
        "title": "Brass lantern",
        "price": 1.5,
        "url": "https://shop.test/p/0",
        "image": "https://shop.test/0.jpg",
    }
    assert "css-1x9k2p" not in script.text


def test_like_cards_in_a_menu_and_advertisements_among_the_rows_are_left_out():
    teaser = '<li class="card"><h3><a href="/sale">Our summer sale</a></h3><div class="price">$1</div></li>'
    advertisement = '<li class="card css-1x9k2p"><a href="/ad">Get our free catalogue today</a></li>'
    script = written(shop(cards() + advertisement, f"<footer><ul>{teaser}</ul></footer>"))
    assert column(script, "title") == NAMES


def test_the_price_is_the_one_to_pay():
    rows = cards(price=lambda n: "<del>$30</del> <ins>$20</ins>" if n % 2 else "<span>$10</span>")
    assert column(written(shop(rows)), "price") == [10, 20] * 3


def test_fields_are_named_and_typed():
    def extra(n):
        tags = "".join(f'<span class="tag">t{each}</span>' for each in range(n % 3 + 1))
        return (
            f'<time datetime="2024-03-0{n + 1}">lately</time><p class="card__brand">Maker {n}</p>'
            f'<p class="sku">10{n}</p><dl><dt>Weight:</dt><dd>{n + 2}</dd></dl><div>{tags}</div>'
        )

    record = written(shop(cards(extra))).records[1]
    wanted = {"date": "2024-03-02", "brand": "Maker 1", "sku": "101", "weight": 3, "tags": ["t0", "t1"]}
    assert {name: record.get(name) for name in wanted} == wanted


def test_rows_that_are_split_over_the_lines_of_a_grid():
    items = cards().replace("<li", "<div").replace("</li>", "</div>\n").splitlines()
    grid = "".join(f'<div class="row">{"".join(items[n : n + 2])}</div>' for n in (0, 2, 4))
    assert column(written(f"<main>{grid}</main>"), "title") == NAMES


def test_a_table_with_links_keeps_them():
    rows = "".join(f'<tr><td><a href="/p/{n}">{name}</a><td>{n}<td>€{n}.20' for n, name in enumerate(NAMES))
    script = written(f"<table><tr><th>Item<th>In stock<th>Unit price{rows}</table>")
    assert script.records[1] == {
        "item": NAMES[1],
        "in_stock": 1,
        "unit_price": 1.2,
        "url": "https://shop.test/p/1",
    }


@pytest.mark.parametrize("cell", ["{}", '<a href="/{0}">{0}</a>'])
def test_columns_that_are_headed_by_a_sign(cell):
    rows = "".join(f"<tr><td>{n + 1}<td>{cell.format(name)}<td>{n}.5" for n, name in enumerate(NAMES))
    record = written(f"<table><tr><th>#<th>Item<th>%{rows}</table>").records[1]
    assert (record["number"], record["percent"]) == (2, 1.5)


def test_a_directory_of_links():
    links = "".join(f'<li><a href="/{n}">{name}</a>' for n, name in enumerate(NAMES))
    assert column(written(f"{MENU}<main><h1>Index</h1><ul>{links}</ul></main>"), "title") == NAMES


def test_the_numbers_of_a_table_are_in_the_language_of_its_page():
    rows = "".join(f"<tr><td>{name}<td>{n + 1}.200" for n, name in enumerate(NAMES))
    assert column(written(f"<html lang=de><table><tr><th>Ware<th>Menge{rows}</table>"), "menge")[0] == 1200


def test_an_index_gives_its_entries_and_not_its_letters():
    def part(letter):
        entries = "".join(f'<li><a href="/{letter}{n}">{letter}-language {n}</a>' for n in range(8))
        return f"<div><h2>{letter}</h2><ul>{entries}</ul></div>"

    assert len(written(f"<main>{''.join(map(part, 'ABCDE'))}</main>").records) == 40


def test_rows_whose_headings_stand_before_them():
    rows = "".join(
        f'<h2><a href="/{n}">All about the {name}</a></h2><div class="blurb"><p>{name} {PROSE[3:]}'
        f'<a href="/by/{n}">Writer {n}</a></div>'
        for n, name in enumerate(NAMES)
    )
    record = written(f"<main>{rows}</main>").records[1]
    assert (record["title"], record["url"]) == (f"All about the {NAMES[1]}", "https://shop.test/1")


def test_a_price_for_subscribers_is_not_the_price():
    rows = cards(
        price=lambda n: f'<p class="once">${n + 10}</p><p class="plan">Subscribe for <b>${n + 5}</b></p>'
    )
    assert column(written(shop(rows)), "price")[0] == 10


def test_a_title_that_only_the_picture_has():
    rows = "".join(
        f'<li><a href="/{n}"><img src="/{n}.jpg" alt="{name}"></a><p>({n}00 likes)</p><b>${n + 1}</b>'
        for n, name in enumerate(NAMES)
    )
    assert column(written(shop(rows)), "title") == NAMES


def test_a_long_table_and_not_its_introduction():
    rows = "".join(f"<tr><td>{1900 + n}<td>The winner of prize number {n}" for n in range(80))
    dated = '<meta property="article:published_time" content="2024-03-01">'
    assert len(written(f"{dated}<main>{PROSE * 15}<table><tr><th>Year<th>Winner{rows}</table>").records) == 80


def test_the_rows_of_a_table_and_not_the_links_in_its_cells():
    def cell(n):
        return f'<td><span class="person"><a href="/{n}">The winner with the number {n}</a></span>'

    rows = "".join(f"<tr><td>{1900 + n}" + "".join(cell(6 * n + m) for m in range(6)) for n in range(30))
    headers = "".join(f"<th>{name}" for name in ("Year", *NAMES))
    assert column(written(f"<table><tr>{headers}{rows}</table>"), "year") == list(range(1900, 1930))


def test_spans_shift_no_column_in_a_table_with_links():
    rows = "".join(f'<tr><td><a href="/{n}">{name}</a><td>red<td>large' for n, name in enumerate(NAMES))
    last = '<tr><td colspan=2><a href="/x">Gift card</a><td>small'
    assert (
        column(written(f"<table><tr><th>Item<th>Colour<th>Size{rows}{last}</table>"), "size")[-1] == "small"
    )


def test_a_column_called_id_loses_no_row():
    rows = "".join(f"<tr><td>7<td>{name}" for name in NAMES)
    assert column(written(f"<table><tr><th>ID<th>Name{rows}</table>"), "item_id") == ["7"] * 6


def item_list(price):
    products = [
        {"@type": "Product", "name": name, "url": f"/p/{n}", "sku": f"S{n}", "offers": {"price": price(n)}}
        for n, name in enumerate(NAMES)
    ]
    data = {
        "@type": "ItemList",
        "itemListElement": [{"@type": "ListItem", "item": each} for each in products],
    }
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_structured_data_is_preferred():
    script = written(shop(after=item_list(lambda n: f"{n + 1}.500")))
    assert "structured" in script.text
    assert script.records[0] == {"title": NAMES[0], "price": 1.5, "url": "https://shop.test/p/0", "sku": "S0"}


def test_data_whose_prices_are_not_the_shown_ones_is_not():
    script = written(shop(after=item_list(lambda n: 100 * n + 150)))
    assert column(script, "price")[:2] == [1.5, 2.5]


@pytest.mark.parametrize(
    "holder",
    ['<script id="state" type="application/json">%s</script>', "<script>window.state = %s;</script>"],
)
def test_the_data_of_a_page_that_javascript_builds(holder):
    data = {"menu": [{"name": f"M{n}", "url": f"/m{n}"} for n in range(20)]}
    data["page"] = {"results": [{"name": name, "stock": n} for n, name in enumerate(NAMES)]}
    script = written(f'<div id="app"></div>{holder % json.dumps(data)}<script src="app.js"></script>')
    assert script.records[0] == {"title": NAMES[0], "stock": 0}


def test_a_product_and_not_its_neighbours():
    data = {"@type": "Product", "name": "Sextant", "sku": "X1", "offers": {"price": "99.00"}}
    script = written(
        f'<script type="application/ld+json">{json.dumps(data)}</script>'
        f"<main><h1>Sextant</h1><p class=price>$99.00</p><h2>See also</h2><ul>{cards()}</ul></main>"
    )
    assert [(record["name"], record["price"]) for record in script.records] == [("Sextant", 99)]


def test_an_article_and_not_its_teasers():
    teasers = cards(price=lambda n: "")
    script = written(f"<article><h1>Dredging</h1>{PROSE * 20}</article><aside><ul>{teasers}</ul></aside>")
    assert column(script, "title") == ["Dredging"]


def test_a_list_that_is_written_as_an_article():
    parts = "".join(f"<h2>{n}. {name}</h2>{PROSE * 3}" for n, name in enumerate(NAMES, 1))
    script = written(f"<article><h1>Six things</h1>{parts}</article>")
    assert column(script, "title") == [f"{n}. {name}" for n, name in enumerate(NAMES, 1)]


@pytest.mark.parametrize("html", ["<h1>Hello</h1>", MENU, "<frameset></frameset>", "<div>" * 400 + "deep"])
def test_nothing_to_take(html):
    with pytest.raises(AroError, match="found no list"):
        written(html)


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?p=1">Previous</a> <a rel="next" href="?p=3">3</a>',
        '<link rel="next" href="?p=3">',
        '<li class="pager-prev"><a href="?p=1">‹</a><li class="pager-next"><a href="?p=3">›</a>',
        '<a aria-label="Next page" href="?p=3"><svg></svg></a>',
        '<a href="?p=1">Zurück</a><a href="?p=3">Weiter »</a>',
        '<div class="pagination"><b class="current">2</b><a href="?p=3">3</a><a href="?p=4">4</a>',
        '<a class="next" href="#s">Next</a><a href="/about">Next steps</a><a href="?p=3">Older posts</a>',
    ],
)
def test_the_next_page(pager):
    assert next_page(Document(pager, "https://shop.test/?p=2"))[1] == "https://shop.test/?p=3"


@pytest.mark.parametrize("href", ["#", "?p=2", "https://other.test/?p=3", "javascript:more()", "/logout"])
def test_no_next_page(href):
    assert next_page(Document(f'<a class="next" href="{href}">Next</a>', "https://shop.test/?p=2")) is None


def test_similar_pages():
    hrefs = ["/", "/about/team/", "/books/", "/books/tides/", "/books/salt/#top", "//other.test/books/x/"]
    page = Document("".join(f'<a href="{href}">x</a>' for href in hrefs), "https://shop.test/books/salt/")
    assert similar_pages(page) == ["https://shop.test/books/tides/"]


def towns(numbers, head="<th>Town<th>People", cell="Town {0}"):
    rows = "".join(f"<tr><td>{cell.format(n)} on the river<td>{n}" for n in numbers)
    return f"<table><tr>{head}{rows}</table>"


@pytest.mark.parametrize(
    "html",
    [
        f"<div>{towns(range(8))}</div><div>{towns(range(8, 15))}</div>",
        f"<table><tr><td>{towns(range(8))}<td>{towns(range(8, 15))}</table>",
        "<table><tr><th>Town<th>People<th>Town<th>People"
        + "".join(f"<tr><td>Town {n}<td>{n}<td>Town {n + 8}<td>{n + 8}" for n in range(7))
        + "<tr><td>Town 7<td>7<td><td></table>",
    ],
)
def test_a_table_in_two_halves(html):
    assert sorted(column(written(html), "people")) == list(range(15))


def test_a_table_with_other_headers_is_no_half():
    link = "<a href=/{0}>Town {0}</a>"
    html = towns(range(12), cell=link) + towns(range(50, 56), "<th>Town<th>Bridges", link)
    assert column(written(html), "people") == list(range(12))


def test_a_glossary():
    terms = "".join(f"<dt>{name}<dd>Thing {n} of a ship" for n, name in enumerate(NAMES))
    record = written(f"{MENU}<main><dl>{terms}</dl></main>").records[1]
    assert record == {"term": NAMES[1], "definition": "Thing 1 of a ship"}


def test_a_list_of_plain_texts():
    items = "".join(f"<li>{name}" for name in NAMES)
    assert column(written(f"{MENU}<main><h1>Kit</h1><ul>{items}</ul></main>"), "title") == NAMES


def test_a_value_between_fixed_words():
    rows = cards(lambda n: f"<span>by <small class=author>Writer {n}</small> <a href=/a>(about)</a></span>")
    assert column(written(shop(rows)), "author")[1] == "Writer 1"


def test_an_amount_is_named_by_its_label():
    rows = cards(lambda n: f"<dl><dt>Salary<dd>£3{n},000<dt>Days<dd>{n}</dl>", lambda n: "")
    record = written(shop(rows)).records[1]
    assert (record["salary"], record["days"]) == (31000, 1)


def test_a_very_long_list_is_counted_whole_and_previewed_in_part():
    rows = "".join(
        f'<li><a href="/p/{n}"><h3>Thing number {n}</h3></a><p class=price>${n}.50' for n in range(1900)
    )
    script = written(shop(rows))
    assert (script.count, len(script.records)) == ("1,900 records", 500)


def test_a_span_at_the_end_of_a_very_long_table_is_seen():
    table = towns(range(2000), cell="<a href=/{0}>Town {0}</a>")
    script = written(table.replace("</table>", "<tr><td rowspan=2>Twin town<td>1<tr><td>2</table>"))
    assert script.count.startswith("at least")
    assert script.records[-1]["town"] == "Twin town" and ": table>" in script.text


TWO_LINES = "<table>" + "".join(
    f"<tr class=story><td class=rank>{n + 1}.<td class=title><a href=/{n}>All about the {name}</a>"
    f"<tr><td><td><span class=score>{n + 4} points</span> by <a class=author href=/u{n}>Writer {n}</a>"
    for n, name in enumerate(NAMES)
)


def test_a_record_on_two_rows_of_a_table():
    assert column(written(TWO_LINES), "author") == [f"Writer {n}" for n in range(6)]


def test_examples_on_two_rows_though_one_is_also_in_another_record():
    script = written(TWO_LINES, {"title": [f"All about the {NAMES[1]}"], "points": ["5"]})
    assert column(script, "points") == [4, 5, 6, 7, 8, 9]


def test_a_label_of_something_else_does_not_name_the_price():
    assert column(written(shop(cards(price=lambda n: f"<b>Maker:</b><i>${n}</i>"))), "price")[1] == 1


def test_words_are_no_sku():
    assert "sku" not in written(shop(cards(lambda n: f"<p class=sku-feature>{n}00 lumens</p>"))).records[0]


def test_first_columns_that_are_in_a_table_of_their_own():
    names = "".join(f"<tr><td><a href=/{n}>{name}</a>" for n, name in enumerate(NAMES))
    figures = "".join(f"<tr><td>{n}<td>{10 - n}<td>{3 * n}" for n in range(6))
    script = written(
        f"<main><h1>League</h1><div><table class=fixed><tr><th>Team{names}</table>"
        f"<div><table class=scores><tr><th>Won<th>Lost<th>Points{figures}</table></div></div></main>"
    )
    assert script.records[1] == {
        "team": NAMES[1],
        "url": "https://shop.test/1",
        "won": 1,
        "lost": 9,
        "points": 3,
    }


def test_a_directory_gives_phone_numbers_and_email_addresses():
    rows = "".join(
        f'<div class="entry"><h3>{name} and Sons</h3><p class="address">{n + 3} Quay Street</p>'
        f'<a href="tel:0100{n}">Call</a> <a href="mailto:hi@{n}.test?subject=Hello">Write</a></div>'
        for n, name in enumerate(NAMES)
    )
    record = written(f"<main>{rows}</main>").records[1]
    assert (record["phone"], record["email"]) == ("01001", "hi@1.test")


def test_a_link_that_shares_a_row_is_no_email_address():
    script = written(shop(cards(lambda n: f'<a href="mailto:?subject=Item{n}">Share</a>')))
    assert "email" not in script.records[0]


def test_a_ranked_guide_with_prices_is_no_product():
    parts = (
        f"<h2>{n}. {name}</h2><p><b>Price:</b> ${n}.50</p>{PROSE * 3}" for n, name in enumerate(NAMES, 1)
    )
    script = written(f"<main><h1>Our favourite gear</h1>{''.join(parts)}</main>")
    assert column(script, "price") == [n + 0.5 for n in range(1, 7)]
    assert script.records[0]["description"].startswith("The harbour")


def test_the_one_thing_that_structured_data_describes():
    job = {"title": "Rigger", "datePosted": "2024-03-01", "hiringOrganization": {"name": "Quay Ltd"}}
    data = json.dumps([{"@type": "WebSite", "name": "Jobs"}, {"@type": "JobPosting", **job}])
    script = written(f'<script type="application/ld+json">{data}</script><h1>Rigger</h1>')
    assert script.records == [
        {"title": "Rigger", "date_posted": "2024-03-01", "hiring_organization": "Quay Ltd"}
    ]
