"""Guesses of `aro new` that would look right in the preview, and give wrong records."""

import pytest

from tests.suggest.test_unaided import NAMES, PROSE, cards, shop

HEADLINE = "Join the club this week and get a free chart"


@pytest.fixture
def records(aro, serve):
    """What the script written for the first page stores for the last."""

    def run(*pages):
        aro("new", aro.write("page.html", pages[0]), "--base", "https://shop.test/", "-o", "s.aro")
        aro("run", "s.aro", "--url", serve({"/": pages[-1]}).url, "-o", "out.jsonl")
        return aro.records()

    return run


@pytest.mark.parametrize("slide", [HEADLINE, '<img src="/club.jpg">'])
@pytest.mark.parametrize(
    "pager", ['<a href="?p=2">Next</a>', '<a data-test="pager-next-link" href="/2"><svg></svg></a>']
)
def test_the_next_slide_is_not_the_next_page(aro, slide, pager):
    page = f'<div class="slide next"><a href="/club">{slide}</a></div>{shop(after=pager)}'
    script = aro("new", "-", "--base", "https://shop.test/", input=page).stdout
    assert "Follow the <Listing>" in script and ".next" not in script


@pytest.mark.parametrize("label", [HEADLINE, "<h2>Knots</h2>"])
@pytest.mark.parametrize(("href", "is_followed"), [("/other-guide", False), ("/guide/2", True)])
def test_a_next_link_with_a_headline_must_continue_the_page(aro, href, is_followed, label):
    page = shop(after=f'<a rel="next" href="{href}">{label}</a>')
    script = aro("new", "-", "--base", "https://shop.test/guide", input=page).stdout
    assert ("Follow the <Listing>" in script) == is_followed


@pytest.mark.parametrize("href", ["/blog/seite/2", "/archive?cursor=abc"])
def test_words_for_screen_readers_are_no_headline(aro, href):
    pager = f'<a rel=next href="{href}">Next <span class=sr-only>page of results, showing 11 to 20</span></a>'
    script = aro("new", "-", "--base", "https://shop.test/blog/", input=shop(after=pager)).stdout
    assert "a[rel~=next]" in script


@pytest.mark.parametrize("href", ["?slide=2", "/landing-page-2"])
def test_a_pager_beats_a_slide_with_a_numbered_address(aro, href):
    links = f'<a class=next href="{href}">{HEADLINE}</a><a rel=next href="/page/2">Next</a>'
    script = aro("new", "-", "--base", "https://shop.test/", input=shop(after=links)).stdout
    assert "a[rel~=next]" in script


def test_it_says_when_the_address_is_a_stand_in(aro):
    assert "--base URL" in aro("new", "-", input=shop()).stderr
    assert "--base URL" not in aro("new", "-", "--base", "https://shop.test/", input=shop()).stderr


def facts(n, labels=("Maker", "Finish")):
    return "<div>" + "".join(f"<div>{label}: <div>{label} {n}</div></div>" for label in labels) + "</div>"


def test_a_fact_is_named_and_found_by_the_label_around_it(records):
    later = cards(lambda n: facts(n, ["Finish"]))
    record = records(shop(cards(facts)), shop(later))[1]
    assert (record["maker"], record["finish"]) == (None, "Finish 1")


def test_facts_with_different_labels_are_not_one_field(records):
    found = records(shop(cards(lambda n: facts(n, ["Maker" if n % 2 else "Finish"]))))
    assert "text" not in found[0]


def test_numbers_after_a_label_or_without_a_leading_zero(records):
    record = records(shop(cards(lambda n: f"<p>Pages: 12{n}</p><p class=score>.{n}25</p>")))[1]
    assert (record["pages"], record["score"]) == (121, 0.125)


def test_a_name_from_a_test_attribute(records):
    found = records(shop(cards(lambda n: f'<span data-ui="product-brand">Maker {"ABCDEF"[n]}</span>')))
    assert found[1]["brand"] == "Maker B"


def test_a_card_whose_wrapper_is_named_like_a_button(records):
    rows = "".join(
        f'<li><div class="tile cta-enabled"><img src="/{n}.jpg"><a href="/{n}">{name}</a><b>${n}.50</b>'
        for n, name in enumerate(NAMES)
    )
    assert [record["title"] for record in records(shop(rows))] == NAMES


def test_a_caption_an_avatar_and_a_link_in_a_sentence_are_not_the_storys_own(records):
    rows = "".join(
        f'<article><h2><a href="/{n}">{name}</a></h2><img class="avatar" src="/u{n}.jpg">'
        f"<figure><figcaption>Picture {n}. {PROSE[3:-4]}</figcaption></figure>"
        f'<div>{PROSE[3:-4]} <a href="https://other.test/{n}">Harbour {"ABCDEF"[n]}</a></div></article>'
        for n, name in enumerate(NAMES)
    )
    assert records(f"<main>{rows}</main>")[0].keys() == {"title", "caption", "description", "url", "avatar"}


def story(design, name, address=None):
    address = address or f"all-about-{name.lower().replace(' ', '-')}"
    return (
        f'<div class="{design}"><img src="/{address}.jpg"><h3><a href="/news/{address}">{name}</a></h3>'
        f'<p class="{design}__summary">Read about {address[-4:]} and more.</p></div>'
    )


@pytest.mark.parametrize("address", ["the-great-storm", "c62gz8o"])
def test_the_lead_story_is_a_row_and_a_promotion_is_not(records, address):
    above = story("promo", "Subscribe", "join") + story("lead", "The storm", address)
    rest = "".join(story("card", name) for name in NAMES)
    found = records(f"<main><h1>News</h1><section>{above}</section><div>{rest}</div></main>")
    assert [record["title"] for record in found] == ["The storm", *NAMES]
    assert found[0]["summary"] == f"Read about {address[-4:]} and more."


def test_a_link_to_more_is_no_row(records):
    rows = "".join(
        f'<p class="post"><a href="/{n}">{name}</a> <span class="date">{n + 1} May 2026</span></p>'
        for n, name in enumerate(NAMES)
    )
    found = records(f'<main>{rows}<p class="post"><a href="/all">More articles...</a></p></main>')
    assert [record["title"] for record in found] == NAMES


def test_a_template_among_the_rows_is_no_row(records):
    template = cards().partition("</li>")[0].replace("/p/0", "").replace(NAMES[0], "Shop with us")
    more = cards().replace("/p/", "/q/").replace("</a></h3>", " II</a></h3>")
    assert len(records(shop(template * 2 + cards() + more))) == 2 * len(NAMES)


def test_rows_that_are_links_and_rows_that_have_one(records):
    lead = '<a class="lead" href="/news/the-great-storm"><img src="/s.jpg"><h3>The storm</h3></a>'
    rest = "".join(story("card", name) for name in NAMES)
    found = records(f"<main><h1>News</h1>{lead}<div>{rest}</div></main>")
    assert found[0]["url"].endswith("/the-great-storm") and found[1]["url"].endswith("-lantern")
