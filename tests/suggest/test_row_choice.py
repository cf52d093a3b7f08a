"""Which of a page's lists `aro new` takes, and what it leaves out of it."""

import pytest

from tests.suggest.test_script import written
from tests.suggest.test_unaided import MENU, NAMES, PROSE, cards, column, shop

PLACES = ["harbour", "lighthouse", "boatyard", "fish market"]


def promotions(count=7):
    return "".join(
        f'<div class="promo"><a href="/offer{n}"><img src="/o{n}.jpg"><h3>Plan your voyage, part {n}</h3></a>'
        f"<p>Everything that a sailor needs in season {n}, chosen by those who go to sea.</p></div>"
        for n in range(count)
    )


def stories(names, row):
    return "".join(
        row.format(href=f"/news/all-about-{name.lower().replace(' ', '-')}", title=f"All about the {name}")
        for name in names
    )


def hub(after=""):
    first = stories(NAMES, '<div class="story"><img src="/a.jpg"><h2><a href="{href}">{title}</a></h2></div>')
    second = stories(PLACES, '<li class="brief"><h3><a href="{href}">{title}</a></h3><i>Today</i>')
    return f"{MENU}<main><h1>News</h1><section>{first}</section><ol>{second}</ol>{after}</main>"


def test_the_sections_of_a_hub_are_one_list():
    script = written(hub())
    assert column(script, "title") == [f"All about the {name}" for name in NAMES + PLACES]
    assert column(script, "url")[-1] == "https://shop.test/news/all-about-fish-market"


def test_a_section_that_the_next_page_would_repeat_is_left_out():
    assert len(written(hub('<a rel="next" href="?p=2">Next</a>')).records) == len(NAMES)


def test_goods_in_a_carousel_and_not_the_promotions():
    script = written(f'<main>{promotions()}<div class="carousel"><ul>{cards()}</ul></div></main>')
    assert column(script, "title") == NAMES


def test_results_inside_their_filter():
    page = f'<main><div class="filter"><ul>{cards()}</ul></div>{promotions(5)}{PROSE * 3}</main>'
    assert column(written(page), "title") == NAMES


def test_an_advertisement_with_a_heading_and_an_amount_is_no_row():
    advertisement = '<li><aside><h4>Get $130 back</h4><b><a href="/card">Apply now</a></b></aside></li>'
    rows = cards().replace(' class="card css-1x9k2p"', "").replace("</li>", "</li>" + advertisement, 1)
    assert column(written(shop(rows)), "title") == NAMES


def test_the_tiles_and_not_the_shelves_that_hold_them():
    def shelf(number):
        tiles = (f'<a class="tile" href="/{number}/{name}"><img src="/t.jpg">{name}</a>' for name in NAMES)
        return f'<section class="shelf"><h2>Department {number}</h2>{"".join(tiles)}</section>'

    assert len(written(f"<main>{''.join(map(shelf, range(4)))}</main>").records) == 4 * len(NAMES)


def test_a_short_list_above_a_long_text():
    assert len(written(f"<main><h1>Ropes</h1>{promotions(4)}<div>{PROSE * 90}</div></main>").records) == 4


def test_it_says_so_when_a_page_has_only_side_matter():
    script = written(
        f'{MENU}<h1>Ropes</h1><div id="results"></div><div class="related">{promotions(4)}</div>'
    )
    assert "--render" in script.notes[0]


def test_a_ranked_guide_whose_parts_are_in_blocks_of_their_own():
    def part(number, name):
        links = "".join(f'<li><a href="/buy/{number}/{n}">See the price at shop {n}</a>' for n in range(5))
        return f"<div><h2>{number}. {name}</h2></div><div><p>Why the {name} wins.</p><ul>{links}</ul></div>"

    parts = "".join(part(*each) for each in enumerate(NAMES, 1))
    script = written(f"<main><h1>Gear</h1><div><h2>How we test</h2></div>{parts}</main>")
    assert script.records[1] == {"title": f"2. {NAMES[1]}", "description": f"Why the {NAMES[1]} wins."}
    assert len(script.records) == len(NAMES)


@pytest.mark.parametrize(("title", "count"), [("The best gear of the year", 6), ("A year at sea", 1)])
def test_headings_without_numbers_are_a_list_if_the_title_says_so(title, count):
    parts = "".join(f"<h2>{name}</h2>{PROSE * 3}" for name in NAMES)
    assert len(written(f"<article><h1>{title}</h1>{parts}</article>").records) == count


def test_a_lead_story_of_another_design_has_its_fields_too():
    lead = '<article><div><h2><a href="/storm">The storm</a></h2><p class="dek">It blew.</p></div></article>'
    rest = "".join(
        f'<article><h3><a href="/{n}">{name}</a></h3><p class="dek">Part {n} of the log.</p></article>'
        for n, name in enumerate(NAMES)
    )
    assert written(f"<main>{lead}{rest}</main>").records[0] == {
        "title": "The storm",
        "description": "It blew.",
        "url": "https://shop.test/storm",
    }


def test_neither_a_count_nor_a_subject_is_the_title():
    rows = "".join(
        f'<div class="app"><a href="/p/{n}">{name[:5]}</a> <a href="/p/{n}#reviews">(1{n}4 user reviews)</a>'
        f' <a href="/topics/{n % 3}">Navigation and seamanship {n % 3}</a></div>'
        for n, name in enumerate(NAMES)
    )
    script = written(f"<main>{rows}</main>")
    assert column(script, "title") == [name[:5].strip() for name in NAMES]
    assert column(script, "url")[1] == "https://shop.test/p/1"


def test_fields_are_named_by_their_values():
    def extra(n):
        texts = (f"4.{n} out of 5 stars", f"{n + 70} reviews", f"By Writer {'ABCDEF'[n]}", f"Model: X{n}")
        return "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip("biuq", texts, strict=True))

    record = written(shop(cards(extra))).records[1]
    wanted = {"rating": 4.1, "reviews": 71, "author": "Writer B", "model": "X1"}
    assert {name: record.get(name) for name in wanted} == wanted


def test_the_name_in_a_cell_that_has_a_rank_and_no_header():
    rows = "".join(
        f"<tr><td><i>{n}</i><a href=/{n}>{name}</a><td>{n}<td>{9 - n}" for n, name in enumerate(NAMES)
    )
    assert column(written(f"<table><tr><th><th>Won<th>Lost{rows}</table>"), "title") == NAMES


@pytest.mark.parametrize("name", ["qzkwe", "card-bxvqa", "tile_UCJ1nUFwhh"])
def test_a_random_class_is_not_used(name):
    script = written(shop(cards().replace("card css-1x9k2p", name)))
    assert column(script, "title") == NAMES
    assert name not in script.text


def test_the_blocks_of_a_text_are_no_rows():
    passage = f'{PROSE * 3}<p>It is told in <a href="/log/{{0}}">the log</a> of that year.</p>'
    blocks = "".join(f'<div class="block"><h2>{name}</h2>{passage.format(name)}</div>' for name in NAMES)
    assert column(written(f"<main><h1>A year at sea</h1>{blocks}</main>"), "title") == ["A year at sea"]


def tiles(names, price=""):
    return "".join(
        f'<a class="tile" href="/c/{name[:3]}"><img src="/{name[:3]}.jpg"><span>{name}</span>{price}</a>'
        for name in names
    )


@pytest.mark.parametrize(
    ("names", "price", "promoted"), [(NAMES[:3], "<b>$9.00</b>", 7), (NAMES + PLACES, "", 3)]
)
def test_a_grid_under_the_title_and_not_the_promotions_below(names, price, promoted):
    page = (
        f"<main><h1>Shop</h1><div>{tiles(names, price=price)}</div><div>{promotions(promoted)}</div></main>"
    )
    assert column(written(page), "title") == names


COPIES = [
    f'<ul class="hidden md:grid">{cards()}</ul><ul class="md:hidden">{cards()}</ul>',
    f"<ul>{cards()}{cards().replace('card ', 'card slide-cloned ')}</ul>",
]


@pytest.mark.parametrize("examples", [{}, {"title": ["Oak barrel"], "price": ["3.50"]}])
@pytest.mark.parametrize("rows", COPIES)
def test_copies_for_another_screen_or_a_carousel_are_left_out(rows, examples):
    assert column(written(f"<main>{rows}</main>", examples), "title") == NAMES


def test_rows_without_links_may_repeat():
    day = "".join(f'<li class="slot"><h3>{name}</h3><p>Room {n}</p>' for n, name in enumerate(NAMES))
    script = written(f"<ul>{day}</ul><ul>{day}</ul>", {"title": ["Oak barrel"], "room": ["Room 2"]})
    assert column(script, "title") == NAMES * 2


def test_a_row_that_comes_again_is_pointed_out():
    script = written(shop(cards() + cards().partition("</li>")[0]))
    assert any(note.startswith("The page repeats 1 row.") for note in script.notes)


def test_labels_that_repeat_are_no_glossary():
    facts = "<dl><dt>Berth<dd>B{0}<dt>Owner<dd>Crew {0}</dl>"
    script = written("".join(f"<div><h3>{name}</h3>{facts.format(n)}</div>" for n, name in enumerate(NAMES)))
    assert script.records[1] == {"title": "Coil of rope", "berth": "B1", "owner": "Crew 1"}
